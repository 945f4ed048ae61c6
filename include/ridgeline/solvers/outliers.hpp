#pragma once

#include <cmath>
#include <ridgeline/solvers/risk.hpp>

namespace ridgeline::detail {

/// The features whose scale was set by outliers that the loss has since stopped caring about. To the other
/// rows such a feature looks constant, so a solver loses it in rounding until it is standardized on them.
template <OnDemand = {}>
class MaskedFeatures {
 public:
  MaskedFeatures() = default;

  /// At the point that `risk` last evaluated.
  explicit MaskedFeatures(const Risk& risk) {
    constexpr double saturated = 1e-5;  // a row's curvature, relative to the mean
    constexpr double hidden = 1e-8;     // a variance that leaves a Gram matrix half its digits
    const Design& design = risk.design();
    Vector s = Curvature(risk.curve(risk.scores())).mean_diagonal();
    const double least = saturated * sum_of(s);
    for (Index i = 0; i < s.size(); ++i) s[i] = s[i] > least * design.weights()[i] ? design.weights()[i] : 0.0;
    const Index counted = std::ssize(positive_entries(s));
    if (counted == 0 || counted == s.size()) return;
    multiply(s, 1 / sum_of(s));
    const Vector squares = design.gram_diagonal(s);
    const Matrix means = design.transposed_times(to_matrix(s, s.size()));
    for (Index j = 0; j < design.features(); ++j) {
      const double variance = squares[j] - (design.has_intercept() ? means(j) * means(j) : 0.0);
      if (design.scale()[j] != 0 && variance + risk.l2()[j] < hidden) measure(design, j, s, counted);
    }
  }

  [[nodiscard]] bool empty() const { return features_.empty(); }

  /// `l2` is the penalty in the user's coordinates.
  void restandardize(Design& design, const Vector& l2) const {
    for (Index i = 0; i < std::ssize(features_); ++i) {
      design.restandardize(features_[i], means_[i], deviations_[i], l2[features_[i]]);
    }
  }

 private:
  /// Records feature `j`, unless it is exactly constant on the `counted` rows that have weight in `s`.
  void measure(const Design& design, Index j, const Vector& s, Index counted) {
    const Compressed line = design.columns(Range{j, 1});
    double reference = 0;
    double on_zeros = 1;
    line[0].for_each([&](Index i, double z) {
      if (s[i] == 0) return;
      on_zeros -= s[i];
      if (--counted == 0 && design.has_intercept()) reference = z;
    });
    double offset = 0;
    if (design.has_intercept()) line[0].for_each([&](Index i, double z) { offset += s[i] * (z - reference); });
    double variance = counted > 0 ? std::max(on_zeros, 0.0) * offset * offset : 0.0;
    line[0].for_each(
        [&](Index i, double z) { variance += s[i] * (z - reference - offset) * (z - reference - offset); });
    if (!(variance > 0)) return;
    features_.push_back(j);
    means_.push_back(reference + offset);
    deviations_.push_back(std::sqrt(variance));
  }

  Indices features_;
  std::vector<double> means_;
  std::vector<double> deviations_;
};

}  // namespace ridgeline::detail
