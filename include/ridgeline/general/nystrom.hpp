#pragma once

#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/kernel_regressor.hpp>

namespace ridgeline {
namespace detail {

template <class Kernel, class Samples>
struct Landmarks {
  Kernel kernel;
  Samples samples;
  Matrix lower;  ///< the Cholesky factor of their kernel matrix
};

}  // namespace detail

/// x becomes L^-1 k(landmarks, x), where L L' is the kernel matrix of the landmarks.
template <class Kernel, class Item = void>
class NystromMap {
  using State = detail::Landmarks<Kernel, detail::SamplesOf<Item>>;

 public:
  NystromMap() = default;

  [[nodiscard]] Kernel kernel() const { return state().kernel; }
  [[nodiscard]] Eigen::Index inputs() const { return detail::features_of(state().samples); }
  [[nodiscard]] Eigen::Index outputs() const { return state().lower.rows(); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    return detail::numbered_names("nystrom", outputs(), of_inputs, inputs());
  }

  template <KernelInput Data>
  [[nodiscard]] Eigen::MatrixX<detail::ResultOf<Data>> transform(const Data& X) const {
    using namespace detail;
    const auto samples = queries_of<Item>(X);
    check_features(features_of(samples), inputs());
    return gather_blocks<ResultOf<Data>>(std::ssize(samples), outputs(), [&](Range some) {
      Matrix Z = kernel_strip(state().kernel, samples, some, state().samples);
      solve_rows(state().lower, 0, Z, {0, some.size}, {0, outputs()});
      return Z;
    });
  }

 private:
  friend detail::Access;

  template <class Scalar>
    requires detail::PredictsInPlace<Kernel, Item, detail::Vector>
  void write_one(detail::ConstVectorMap x, detail::VectorMap out) const {
    detail::for_values_beside(
        state().kernel, state().samples, x,
        [&](detail::Range some, const detail::FewValues& values) { out.segment(some.first, some.size) = values; });
    detail::solve_lower(state().lower, out);
  }

  explicit NystromMap(State state) : state_(std::make_shared<const State>(std::move(state))) {}

  [[nodiscard]] const State& state() const { return detail::fitted(state_); }

  std::shared_ptr<const State> state_;
};

template <class Kernel, class Item>
inline constexpr bool detail::takes_lists<NystromMap<Kernel, Item>> = !std::is_void_v<Item>;

/// Nyström's features (Williams and Seeger, 2001). Their inner products approximate any kernel, and equal it where
/// either sample is a landmark. With `Ridge` they stand in for `KernelRidge` at O(n count^2).
template <class Kernel = GaussianKernel>
struct Nystrom {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  /// The training samples drawn as landmarks, alike among those with weight. One that adds nothing to the others is
  /// dropped.
  int count = 100;
  std::uint64_t seed = 0;

  template <KernelInput Data>
  [[nodiscard]] NystromMap<Kernel, detail::ItemOf<Data>> fit(const Data& X, const FitOptions& options = {}) const {
    using namespace detail;
    constexpr double least_pivot = 1e-12;  // relative; a smaller one would magnify rounding into a feature
    const FitScope scope(options);
    check_at_least("count", count, 1);
    check_no_start_or_offset(options, "a feature map");
    auto samples = samples_of(X);
    check_not_empty(std::ssize(samples), features_of(samples));
    check_kernel(kernel, features_of(samples));
    Indices order = positive_entries(checked_weights(options.weights, std::ssize(samples)));
    Random(seed).shuffle(order.data(), std::ssize(order));
    order.resize(std::min<std::size_t>(order.size(), count));
    samples = select_samples(std::move(samples), order);
    const auto [root, pivots] = kernel_root(kernel_matrix(kernel, samples, 3), least_pivot);
    if (pivots.empty()) reject("the kernel is zero on every landmark");
    return Access::make<decltype(fit(X))>(Landmarks<Kernel, decltype(samples)>{
        kernel, select_samples(std::move(samples), pivots), gather_rows(root, pivots)});
  }
};

}  // namespace ridgeline
