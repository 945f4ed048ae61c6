#pragma once

#include <Eigen/Core>
#include <type_traits>
#include <utility>
#include <vector>

namespace ridgeline {

/// The type that `Estimator::fit` returns for an X of `Scalar` and targets or labels of type `Label`. For an X that is
/// no matrix, give its type in place of `Scalar`.
///
///     ridgeline::ModelOf<ridgeline::LogisticRegression<>, float, std::string> model;
template <class Estimator, class Scalar = double,
          class Label = std::conditional_t<std::is_arithmetic_v<Scalar>, Scalar, double>>
using ModelOf = decltype(std::declval<const Estimator&>().fit(
    std::declval<const std::conditional_t<std::is_arithmetic_v<Scalar>, Eigen::MatrixX<Scalar>, Scalar>&>(),
    std::declval<const std::vector<Label>&>()));

}  // namespace ridgeline
