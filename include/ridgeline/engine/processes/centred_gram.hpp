#pragma once

#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>

namespace ridgeline::detail {

/// A regression on centred data in the user's units, where one penalty treats all features alike, as the smaller of two
/// systems:
///
///     primal:  gram = X' S X,              right = X' S y
///     dual:    gram = S^1/2 X X' S^1/2,    right = S^1/2 y
///
/// Centring leaves the dual one direction that holds only rounding. It is given the largest eigenvalue, `pinned`.
struct CentredGram {
  /// Of the problem's first output. It standardizes the rows, which must outlive this object. It may take each
  /// feature `per_deviation`, in place of the user's units.
  explicit CentredGram(const Problem& problem, bool per_deviation = false)
      : design(problem.design()),
        s(design.total_weight() * design.weights()),
        units(Vector::Zero(design.features())),
        y(problem.targets->col(0)) {
    problem.rows->standardize(Vector::Zero(design.features()));
    if (design.has_intercept()) mean = y.dot(design.weights());
    y.array() -= mean;
    for (Index j = 0; j < units.size(); ++j) units[j] = design.scale()[j] != 0 ? 1 / design.scale()[j] : 0.0;
    for (Index j = 0; per_deviation && j < units.size(); ++j) units[j] /= units[j] != 0 ? design.spread()[j] : 1.0;
    std::tie(least_squares, most_squares) = design.range_of_squares();
    if (per_deviation && most_squares > 0) least_squares = most_squares = design.total_weight();
    const Range all = design.all_features();
    const Vector factors = is_dual() ? roots() : units;
    gram = is_dual() ? design.outer_gram(units) : Matrix(design.gram(s, all).topLeftCorner(all.size, all.size));
    for (Index j = 0; j < gram.cols(); ++j) gram.col(j).array() *= factors[j] * factors.array();
    right = is_dual() ? Vector(factors.cwiseProduct(y)) : correlations(s.cwiseProduct(y));
    if (!is_dual() || !design.has_intercept()) return;
    pinned = 2 * gram.trace();
    if (pinned == 0) pinned = 1;
    for (Index i = 0; i < gram.cols(); ++i) gram.col(i) += pinned * factors[i] / design.total_weight() * factors;
  }

  [[nodiscard]] bool is_dual() const { return design.rows() <= design.features(); }

  [[nodiscard]] Vector roots() const { return s.cwiseSqrt(); }

  /// X' v
  [[nodiscard]] Vector correlations(const Vector& v) const {
    return units.cwiseProduct(gather(design.transposed_times(v), design.all_features()));
  }

  const Design& design;
  Vector s;
  Vector units;  ///< of the design's columns; zero for dead ones
  Vector y;
  double mean = 0;
  Matrix gram;  ///< its lower triangle
  Vector right;
  double pinned = 0;
  /// As `range_of_squares`, in these units.
  double least_squares = 0;
  double most_squares = 0;
};

}  // namespace ridgeline::detail
