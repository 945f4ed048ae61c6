#pragma once

#include <ridgeline/linalg/design.hpp>
#include <ridgeline/linalg/large_cholesky.hpp>

namespace ridgeline::detail {

/// A regression on centred data in the user's units, where one penalty treats all features alike, as the smaller of two
/// systems:
///
///     primal:  gram = X' S X,              right = X' S y
///     dual:    gram = S^1/2 X X' S^1/2,    right = S^1/2 y
///
/// Centring leaves the dual a direction with nothing in it but rounding. It is given the eigenvalue `pinned`, the
/// largest.
struct CentredProblem {
  /// `design` must be standardized without a penalty, and outlive this object. `targets` has an entry for each of its
  /// rows.
  template <OnDemand = {}>
  CentredProblem(const Design& of, Vector targets)
      : design(of), s(product(of.total_weight(), of.weights())), units(zeros(of.features())), y(std::move(targets)) {
    if (design.has_intercept()) mean = dot(y, design.weights());
    add_constant(y, -mean);
    for (Index j = 0; j < units.size(); ++j) units[j] = design.scale()[j] != 0 ? 1 / design.scale()[j] : 0.0;
    const Range all = design.all_features();
    const Vector factors = is_dual() ? roots() : units;
    gram = is_dual() ? design.outer_gram(units) : copy_of(design.gram(s, all), all, all);
    for (Index j = 0; j < gram.cols(); ++j) multiply(column(gram, j), product(factors[j], factors));
    right = is_dual() ? product(factors, y) : correlations(product(s, y));
    if (!is_dual() || !design.has_intercept()) return;
    for (Index i = 0; i < gram.cols(); ++i) pinned += 2 * gram(i, i);
    if (pinned == 0) pinned = 1;
    for (Index i = 0; i < gram.cols(); ++i)
      add_scaled(column(gram, i), pinned * factors[i] / design.total_weight(), factors);
  }

  [[nodiscard]] bool is_dual() const { return design.rows() <= design.features(); }

  [[nodiscard]] Vector roots() const {
    Vector result = s;
    for (Index i = 0; i < s.size(); ++i) result[i] = std::sqrt(s[i]);
    return result;
  }

  /// X' v
  [[nodiscard]] Vector correlations(const Vector& v) const {
    return product(units, gather(design.transposed_times(to_matrix(v, v.size())), design.all_features()));
  }

  const Design& design;
  Vector s;
  Vector units;  ///< of the design's columns; zero for dead ones
  Vector y;
  double mean = 0;
  Matrix gram;  ///< its lower triangle
  Vector right;
  double pinned = 0;
};

/// The least and the greatest sum of squares of a centred feature that varies; both zero if none does.
inline std::pair<double, double> range_of_squares(const Design& design) {
  const Vector spreads = gather(design.spread(), positive_entries(design.spread()));
  if (spreads.size() == 0) return {0, 0};
  const auto [least, most] = std::minmax_element(spreads.data(), spreads.data() + spreads.size());
  return {design.total_weight() * *least * *least, design.total_weight() * *most * *most};
}

}  // namespace ridgeline::detail
