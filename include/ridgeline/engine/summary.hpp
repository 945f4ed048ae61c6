#pragma once

#include <ridgeline/engine/chunk.hpp>

namespace ridgeline::detail {

/// A few rows that are sufficient statistics for many, and how much of each column may be rounding.
struct SummaryRows {
  Matrix X;
  Matrix Y;
  Vector resolutions;
};

/// All that the squared loss needs of any number of rows: the means of [X Y], and a triangular root of its covariance.
/// The root is updated by QR, unless Cholesky of the covariance provably keeps 9 digits.
class Summary {
 public:
  Summary() = default;

  /// From `packed`.
  Summary(const Matrix& A, Index features);

  [[nodiscard]] Matrix packed() const;

  /// Those with weight.
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index outputs() const { return size() - features_; }
  [[nodiscard]] double total_weight() const { return moments_(0); }

  /// Standardizes the chunk's design.
  void add(Chunk& chunk);

  void merge(Summary other);

  /// At most p + K + 1 rows of equal weight, whose mean squared residual at any coefficients is that of all rows: about
  /// the best intercept if they are `centred`, and else about zero.
  [[nodiscard]] SummaryRows sufficient_statistics(bool centred) const;

  /// Sets the intercepts, in the last row of `W`, to the best ones for its coefficients. The terms may dwarf their sum.
  void set_intercepts(Matrix& W) const;

 private:
  static constexpr Index least_for_gram = 16;  // columns; with fewer, QR is as quick

  /// What new rows add to the covariance: their own, with each column times its factor, and one outer product.
  struct Joining {
    Vector factors;
    Matrix shift;
  };

  [[nodiscard]] Index size() const { return moments_.cols(); }

  /// Counts in that many more rows, and leaves the root with its share of the new covariance.
  Joining join(Index rows, double input_epsilon, Index features, const Matrix& moments);

  void absorb(Matrix vectors, Joining added_rows);

  /// Later rows only add to the covariance, so an error that is small beside it now stays so.
  bool add_by_gram(const Design& X, const Design& Y, const Joining& added_rows);

  Index features_ = 0;
  Index rows_ = 0;
  double input_epsilon_ = 0;
  Matrix moments_;
  Matrix root_;  // lower
};

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/streaming/summary.ipp>
#endif
