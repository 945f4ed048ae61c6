#pragma once

#include <ridgeline/models/linear_classifier.hpp>

namespace ridgeline {

/// A `LinearClassifier` that knows its support vectors. With more than two classes, `k` picks the problem of
/// one class against the rest.
template <std::floating_point Scalar, class Label>
class SVMClassifier : public LinearClassifier<Scalar, Label> {
 public:
  SVMClassifier() = default;

  SVMClassifier(LinearClassifier<Scalar, Label> linear, std::vector<std::vector<Eigen::Index>> support)
      : LinearClassifier<Scalar, Label>(std::move(linear)), support_(std::move(support)) {
    if (std::ssize(support_) != this->coef().cols()) detail::reject("support needs a list for each column of coef");
  }

  /// The training rows on or inside the margin, on which the coefficients rest, in increasing order.
  [[nodiscard]] std::vector<Eigen::Index> support(Eigen::Index k = 0) const { return support_[checked(k)]; }

  /// The distance from the boundary to a score of 1, which is 1 / |w|: half the slab's width.
  [[nodiscard]] double margin(Eigen::Index k = 0) const {
    return 1 / detail::converted<detail::Matrix>(this->coef()).col(checked(k)).norm();
  }

 private:
  [[nodiscard]] Eigen::Index checked(Eigen::Index k) const {
    if (k < 0 || k >= std::ssize(support_))
      detail::reject("the model has ", support_.size(), " boundaries, so there is no boundary ", k);
    return k;
  }

  std::vector<std::vector<Eigen::Index>> support_;
};

}  // namespace ridgeline
