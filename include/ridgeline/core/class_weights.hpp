#pragma once

#include <initializer_list>
#include <ridgeline/core/labels.hpp>
#include <vector>

namespace ridgeline {

/// A factor on the weight of each row, by its class.
///
///     .class_weights = ridgeline::ClassWeights::balanced()   // every class weighs the same in total
///     .class_weights = {1.0, 5.0}                            // in the order of classes()
class ClassWeights {
 public:
  ClassWeights() = default;
  ClassWeights(std::initializer_list<double> factors) : ClassWeights(std::vector<double>(factors)) {}
  ClassWeights(const std::vector<double>& factors)
      : factors_(detail::to_vector({factors.data(), std::ssize(factors)})) {}
  template <class Derived>
  ClassWeights(const Eigen::MatrixBase<Derived>& factors) : factors_(factors.template cast<double>()) {}

  [[nodiscard]] static ClassWeights balanced() {
    ClassWeights weights;
    weights.balanced_ = true;
    return weights;
  }

 private:
  /// The factor of each class, given the total sample weight of each.
  friend Eigen::VectorXd factors_of(const ClassWeights& weights, const Eigen::VectorXd& totals) {
    return weights.factors(totals);
  }

  [[nodiscard]] Eigen::VectorXd factors(const Eigen::VectorXd& totals) const {
    if (balanced_) {
      Eigen::VectorXd balancing =
          detail::filled(totals.size(), detail::sum_of(totals) / static_cast<double>(totals.size()));
      for (Eigen::Index k = 0; k < totals.size(); ++k) balancing[k] /= totals[k];
      return balancing;
    }
    if (factors_.size() == 0) return detail::filled(totals.size(), 1);
    if (factors_.size() != totals.size()) {
      detail::reject("class_weights has ", factors_.size(), " entries but y has ", totals.size(), " classes");
    }
    detail::check_nonnegative("class_weights", factors_);
    return factors_;
  }

  /// Numbers that tell these settings from any others.
  friend Eigen::VectorXd numbers_of(const ClassWeights& weights) {
    return weights.balanced_ ? detail::filled(1, -1) : weights.factors_;
  }

  Eigen::VectorXd factors_;
  bool balanced_ = false;
};

namespace detail {

/// The factor of each class, given their total sample weights. Every class must be left with some weight.
template <class Label>
Vector class_factors(const std::vector<Label>& classes, const Vector& totals, const ClassWeights& by_class) {
  Vector factors = factors_of(by_class, totals);
  for (Index k = 0; k < totals.size(); ++k) {
    if (totals[k] == 0 || factors[k] == 0) reject("class ", describe_label<Label>(classes[k], k), " has no weight");
  }
  return factors;
}

/// Sample weights times class weights.
template <class Label>
Vector combined_weights(const EncodedLabels<Label>& y, const Vector& sample_weights, const ClassWeights& by_class) {
  Vector weights = checked_weights(sample_weights, y.codes.size());
  Vector totals = zeros(static_cast<Index>(y.classes.size()));
  for (Index i = 0; i < weights.size(); ++i) totals[static_cast<Index>(y.codes[i])] += weights[i];
  const Vector factors = class_factors(y.classes, totals, by_class);
  for (Index i = 0; i < weights.size(); ++i) weights[i] *= factors[static_cast<Index>(y.codes[i])];
  return weights;
}

}  // namespace detail
}  // namespace ridgeline
