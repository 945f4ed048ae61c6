#pragma once

#include <ridgeline/models/process_model.hpp>

namespace ridgeline {

/// A sparse Gaussian process's posterior, which predicts as `GaussianProcessRegressor` does. It keeps only the inducing
/// points. Copies share them, and threads may share a model.
template <class Kernel, std::floating_point Scalar = double, class Item = void>
class SparseGaussianProcessRegressor : public detail::ProcessModel<Kernel, Scalar, Item> {
 public:
  SparseGaussianProcessRegressor() = default;

  /// A matrix with a point in each row, or a list of samples.
  [[nodiscard]] auto inducing_points() const {
    const detail::Samples& points = this->state().data.samples;
    if constexpr (std::is_void_v<Item>)
      return Eigen::MatrixXd(points.matrix());
    else
      return detail::list_of<Item>(points, {0, points.size()});
  }

 private:
  friend detail::Access;

  explicit SparseGaussianProcessRegressor(detail::ProcessPosterior state)
      : detail::ProcessModel<Kernel, Scalar, Item>(std::move(state)) {}
};

}  // namespace ridgeline
