#pragma once

#include <ridgeline/core/labels.hpp>

namespace ridgeline {

/// A factor on the weight of each row, by its class.
///
///     .class_weights = ridgeline::ClassWeights::balanced()   // every class weighs the same in total
///     .class_weights = {1.0, 5.0}                            // in the order of classes()
class ClassWeights {
 public:
  ClassWeights() = default;
  ClassWeights(std::initializer_list<double> factors);
  ClassWeights(const std::vector<double>& factors);
  template <class Derived>
  ClassWeights(const Eigen::MatrixBase<Derived>& factors) : factors_(factors.template cast<double>()) {}

  [[nodiscard]] static ClassWeights balanced() {
    ClassWeights weights;
    weights.balanced_ = true;
    return weights;
  }

 private:
  friend detail::Access;

  static void archive(auto& self, auto& archive) { archive("factors", self.factors_)("balanced", self.balanced_); }

  /// The factor of each class, given the total sample weight of each.
  friend Eigen::VectorXd factors_of(const ClassWeights& weights, const Eigen::VectorXd& totals);
  /// That of class `k` alone, for settings that `factors_of` has checked.
  friend double factor_of(const ClassWeights& weights, const Eigen::VectorXd& totals, Eigen::Index k);
  /// Numbers that tell these settings from any others.
  friend Eigen::VectorXd numbers_of(const ClassWeights& weights);

  Eigen::VectorXd factors_;
  bool balanced_ = false;
};

namespace detail {

/// The summed weights of each class's rows. `codes` has each row's position among the classes.
Vector class_totals(const Matrix& codes, const Vector& weights, Index classes);

/// The factor of each class, given their total sample weights. Every class must be left with some weight.
template <class Label>
Vector class_factors(const std::vector<Label>& classes, const Vector& totals, const ClassWeights& by_class) {
  Vector factors = factors_of(by_class, totals);
  for (Index k = 0; k < totals.size(); ++k) {
    if (totals[k] == 0 || factors[k] == 0) reject("class ", describe_label<Label>(classes[k], k), " has no weight");
  }
  return factors;
}

/// Sample weights times class weights. Without classes they are left as they are, so they may be empty.
template <class Label>
Vector row_weights(const Response<Label>& y, const Vector& sample_weights, const ClassWeights& by_class) {
  if (y.classes.empty()) return sample_weights;
  Vector weights = checked_weights(sample_weights, y.targets.rows());
  const Vector factors = class_factors(y.classes, class_totals(y.targets, weights, std::ssize(y.classes)), by_class);
  for (Index i = 0; i < weights.size(); ++i) weights[i] *= factors[static_cast<Index>(y.targets(i))];
  return weights;
}

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inputs/class_weights.ipp>
#endif
