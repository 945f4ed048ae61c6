#pragma once

#include <ridgeline/core/class_weights.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Vector class_totals(const Matrix& codes, const Vector& weights, Index classes) {
  Vector totals = Vector::Zero(classes);
  for (Index i = 0; i < codes.rows(); ++i) totals[static_cast<Index>(codes(i))] += weights[i];
  return totals;
}

}  // namespace ridgeline::detail

namespace ridgeline {

RIDGELINE_INLINE Eigen::VectorXd factors_of(const ClassWeights& weights, const Eigen::VectorXd& totals) {
  const Eigen::VectorXd& given = weights.factors_;
  if (weights.balanced_) return totals.mean() / totals.array();
  if (given.size() == 0) return detail::Vector::Ones(totals.size());
  if (given.size() != totals.size()) {
    detail::reject(detail::at_setting("class_weights"), " has ", given.size(), " entries but y has ", totals.size(),
                   " classes");
  }
  detail::check_nonnegative("class_weights", given);
  return given;
}

RIDGELINE_INLINE double factor_of(const ClassWeights& weights, const Eigen::VectorXd& totals, Eigen::Index k) {
  return weights.balanced_ ? totals.mean() / totals[k] : weights.factors_.size() > 0 ? weights.factors_[k] : 1.0;
}

RIDGELINE_INLINE Eigen::VectorXd numbers_of(const ClassWeights& weights) {
  if (weights.balanced_) return Eigen::VectorXd::Constant(1, -1);
  return weights.factors_;
}

}  // namespace ridgeline

namespace ridgeline {

RIDGELINE_INLINE ClassWeights::ClassWeights(std::initializer_list<double> factors)
    : ClassWeights(std::vector<double>(factors)) {}

RIDGELINE_INLINE ClassWeights::ClassWeights(const std::vector<double>& factors)
    : factors_(detail::as_vector(factors)) {}

}  // namespace ridgeline
