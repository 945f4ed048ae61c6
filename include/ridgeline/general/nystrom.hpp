#pragma once

#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/kernel_regressor.hpp>

namespace ridgeline {
namespace detail {

struct Landmarks {
  ErasedKernel kernel;
  Samples samples;
  Matrix lower;  ///< the Cholesky factor of their kernel matrix

  /// A row for each of `some` queries.
  [[nodiscard]] Matrix features(const Samples& queries, Range some) const;
  /// For one row. It allocates nothing if the kernel works in place.
  void write_features(const Line& x, VectorMap out) const;
};

Landmarks choose_landmarks(ErasedKernel kernel, const Samples& samples, int count, std::uint64_t seed,
                           const FitOptions& options);

}  // namespace detail

/// x becomes L^-1 k(landmarks, x), where L L' is the kernel matrix of the landmarks.
template <class Kernel, class Item = void>
class NystromMap {
  using State = detail::Landmarks;

 public:
  NystromMap() = default;

  [[nodiscard]] Kernel kernel() const { return state().kernel.template as<Kernel>(); }
  [[nodiscard]] Eigen::Index inputs() const { return state().samples.features(); }
  [[nodiscard]] Eigen::Index outputs() const { return state().lower.rows(); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    return detail::numbered_names("nystrom", outputs(), of_inputs, inputs());
  }

  template <KernelInput Data>
  [[nodiscard]] Eigen::MatrixX<detail::ResultOf<Data>> transform(const Data& X) const {
    using namespace detail;
    const Samples queries = queries_of<Item>(X);
    check_features(queries.features(), inputs());
    return gather_blocks<ResultOf<Data>>(queries.size(), outputs(),
                                         [&](Range some) { return state().features(queries, some); });
  }

 private:
  friend detail::Access;
  friend detail::OneRowAccess;

  void write_one(detail::ConstVectorMap x, detail::VectorMap out, double /*input_epsilon*/) const
    requires std::is_void_v<Item>
  {
    state().write_features(detail::one_line(x, state().samples), out);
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
    const FitScope scope(options);
    return Access::make<decltype(fit(X))>(
        choose_landmarks(erased_kernel<ItemOf<Data>>(kernel), samples_of(X), count, seed, options));
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/nystrom.ipp>
#endif
