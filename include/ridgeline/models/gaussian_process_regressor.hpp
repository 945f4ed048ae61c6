#pragma once

#include <ridgeline/models/process_model.hpp>

namespace ridgeline {

/// A Gaussian process's posterior. Copies share their data, and threads may share a model. `Item` is the type of a
/// sample that came in a list, and `void` for the rows of a matrix.
template <class Kernel, std::floating_point Scalar = double, class Item = void>
class GaussianProcessRegressor : public detail::ProcessModel<Kernel, Scalar, Item> {
  using State = detail::ProcessPosterior;

 public:
  GaussianProcessRegressor() = default;

  /// The posterior with more observations and the same parameters, in O(n^2) for each.
  template <KernelInput Data, Targets Y>
  [[nodiscard]] GaussianProcessRegressor updated(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    Samples queries = queries_of<Item>(X);
    check_features(queries.features(), this->inputs());
    return GaussianProcessRegressor(this->state().updated(observe(std::move(queries), y, options.weights), options));
  }

  /// The posterior without the rows at these positions, in O(n^2) for each. Rows count in the order in which `fit` and
  /// `updated` got them, and those that remain close up.
  [[nodiscard]] GaussianProcessRegressor without(std::vector<Eigen::Index> rows) const {
    return GaussianProcessRegressor(this->state().without(std::move(rows)));
  }

 private:
  friend detail::Access;

  explicit GaussianProcessRegressor(State state) : detail::ProcessModel<Kernel, Scalar, Item>(std::move(state)) {}
  GaussianProcessRegressor(State state, void (*solve)(State&))
      : detail::ProcessModel<Kernel, Scalar, Item>(std::move(state), solve) {}
};

}  // namespace ridgeline
