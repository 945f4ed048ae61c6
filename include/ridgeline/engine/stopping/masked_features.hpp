#pragma once

#include <ridgeline/engine/stopping/separation.hpp>

namespace ridgeline::detail {

/// The features whose scale was set by outliers that the loss has since stopped caring about. To the other
/// rows such a feature looks constant, so a solver loses it in rounding until it is standardized on them.
class MaskedFeatures {
 public:
  MaskedFeatures() = default;

  /// Finds them at the point that `objective` last evaluated, by their variance on the rows that still have curvature.
  /// A fit `seems_separable` when one outlier's score runs off so fast that the others appear to rest. Then a row that
  /// has saturated for any output is left out.
  explicit MaskedFeatures(const Objective& objective, bool seems_separable = false) {
    constexpr double saturated = 1e-5;  // a row's curvature, relative to the mean
    constexpr double hidden = 1e-8;     // a variance that leaves a Gram matrix half its digits
    const StandardizedMatrix& matrix = objective.matrix();
    const CurvedRows rows = objective.curved(objective.iterate(), [=](const ScoredRows& some) {
      return seems_separable ? resting_rows(some) : some.loss.curvatures(some.scores);
    });
    const auto total = [](const Design&, const Curvature& curvature) {
      return as_column({curvature.mean_diagonal().sum()});
    };
    const double least = saturated * rows.reduce(by_sum, total)(0);
    const auto counted = [&](const Design& design, const Curvature& curvature) {
      Vector s = curvature.mean_diagonal();
      for (Index i = 0; i < s.size(); ++i) s[i] = s[i] > least * design.weights()[i] ? design.weights()[i] : 0.0;
      return s;
    };
    // The weighted squares and sums of the columns; and in place of the last, the counted rows and their weight.
    const Index p = matrix.features();
    const Matrix sums = rows.reduce(by_sum, [&](const Design& design, const Curvature& curvature) {
      const Vector s = counted(design, curvature);
      Matrix own(p + 1, 2);
      own.col(0) = design.gram_diagonal(s);
      own.col(1) = design.transposed_times(s).col(0);
      own(p, 0) = static_cast<double>(positive_entries(s).size());
      own(p, 1) = s.sum();
      return own;
    });
    if (sums(p, 0) == 0 || sums(p, 0) == static_cast<double>(matrix.rows())) return;

    Indices suspects;
    for (Index j = 0; j < p; ++j) {
      const double mean = matrix.has_intercept() ? sums(j, 1) / sums(p, 1) : 0.0;
      if (matrix.scale()[j] != 0 && sums(j, 0) / sums(p, 1) - mean * mean + objective.l2()[j] < hidden)
        suspects.push_back(j);
    }
    if (suspects.empty()) return;
    const Matrix moments = rows.reduce(by_moments, [&](const Design& design, const Curvature& curvature) {
      const Vector s = counted(design, curvature);
      const double weight = s.sum();
      const Index count = std::ssize(positive_entries(s));
      Matrix own = Matrix::Zero(Moments::size, std::ssize(suspects));
      for (Index at = 0; count > 0 && at < own.cols(); ++at)
        measure(design, suspects[at], s, weight, count).write(own, at);
      return own;
    });
    for (Index at = 0; at < moments.cols(); ++at) {
      const Moments found = Moments::read(moments, at);
      if (found.deviation > 0) features_.emplace_back(suspects[at], found);
    }
  }

  [[nodiscard]] bool empty() const { return features_.empty(); }

  /// `l2` is the penalty in the user's coordinates.
  void restandardize(StandardizedMatrix& matrix, const Vector& l2) const {
    for (const auto& [j, found] : features_) matrix.restandardize(j, found.mean.rounded(), found.deviation, l2[j]);
  }

 private:
  static Matrix resting_rows(const ScoredRows& some) {
    Matrix weights = unsaturated_weights(some, saturation_levels[0]);
    for (auto row : weights.rowwise()) row *= row.minCoeff() > 0 ? 1 : 0;
    return weights;
  }

  /// Of feature `j` on the `counted` rows with weight in `s`. If it is constant there, its deviation is exactly zero.
  static Moments measure(const Design& design, Index j, const Vector& s, double weight, Index counted) {
    const Compressed line = design.columns(Range{j, 1});
    double reference = 0;
    double on_zeros = weight;
    line[0].for_each([&](Index i, double z) {
      if (s[i] == 0) return;
      on_zeros -= s[i];
      if (--counted == 0 && design.has_intercept()) reference = z;
    });
    double offset = 0;
    if (design.has_intercept()) line[0].for_each([&](Index i, double z) { offset += s[i] / weight * (z - reference); });
    double squares = counted > 0 ? std::max(on_zeros, 0.0) * offset * offset : 0.0;
    line[0].for_each([&](Index i, double z) { squares += s[i] * (z - reference - offset) * (z - reference - offset); });
    return {weight, {reference, offset}, std::sqrt(squares / weight)};
  }

  std::vector<std::pair<Index, Moments>> features_;
};

}  // namespace ridgeline::detail
