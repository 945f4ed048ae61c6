#pragma once

#include <Eigen/Core>
#include <type_traits>
#include <utility>
#include <vector>

namespace ridgeline {

/// The type that `Estimator::fit` returns for an X of `Scalar` and targets or labels of type `Label`.
///
///     ridgeline::ModelOf<ridgeline::LogisticRegression<>, float, std::string> model;
template <class Estimator, class Scalar = double, class Label = Scalar>
using ModelOf = decltype(std::declval<const Estimator&>().fit(std::declval<const Eigen::MatrixX<Scalar>&>(),
                                                              std::declval<const std::vector<Label>&>()));

}  // namespace ridgeline
