#pragma once

#include <ridgeline/engine/linalg/inverse.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/streaming/chunk.hpp>

namespace ridgeline::detail {

/// A few rows that stand in for many, and how much of each column may be rounding.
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
  Summary(const Matrix& A, Index features)
      : features_(features),
        rows_(static_cast<Index>(A(A.rows() - 1, 0))),
        input_epsilon_(A(A.rows() - 1, 1)),
        moments_(gather_rows(A, Range{0, Moments::size})),
        root_(gather_rows(A, Range{Moments::size, A.cols()})) {}

  [[nodiscard]] Matrix packed() const {
    if (rows_ == 0) return {};
    Matrix A = Matrix::Zero(Moments::size + size() + 1, size());
    A.middleRows(0, Moments::size) = moments_;
    A.middleRows(Moments::size, size()) = root_;
    A(A.rows() - 1, 0) = static_cast<double>(rows_);
    A(A.rows() - 1, 1) = input_epsilon_;
    return A;
  }

  /// Those with weight.
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index outputs() const { return size() - features_; }
  [[nodiscard]] double total_weight() const { return moments_(0); }

  /// Standardizes the chunk's design.
  void add(Chunk& chunk) {
    Design& X = *chunk.design;
    const std::shared_ptr<Design> targets = chunk.target_design();
    Design& Y = *targets;
    check_memory("the summary of the rows", X.features() + Y.features(), X.features() + Y.features(), 6);
    const Joining part = join(X, X.features(), chunk.moments(Y));
    X.standardize(Vector::Zero(X.features()));
    Y.standardize(Vector::Zero(Y.features()));
    if (8 * X.rows() >= size() && size() >= least_for_gram && add_by_gram(X, Y, part)) return;

    const auto fill_block = [&](Range some, Matrix& block) {
      Matrix left;
      Matrix right;
      X.copy_rows(some, X.all_features(), left, true, X.weights().data());
      Y.copy_rows(some, Y.all_features(), right, true, X.weights().data());
      block.resize(size(), some.size);
      block.topRows(features_) = left.topRows(features_);
      block.bottomRows(Y.features()) = right.topRows(Y.features());
    };
    Matrix vectors;
    if (X.rows() <= size()) {
      fill_block({0, X.rows()}, vectors);
    } else {
      vectors = triangular_root(X.rows(), size(), fill_block);
    }
    absorb(std::move(vectors), part);
  }

  void merge(Summary other) {
    if (other.rows_ == 0) return;
    absorb(std::move(other.root_), join(other, other.features_, other.moments_));
  }

  /// At most p + K + 1 rows of equal weight, whose mean squared residual at any coefficients is that of all rows: about
  /// the best intercept if they are `centred`, and else about zero.
  [[nodiscard]] SummaryRows sufficient_statistics(bool centred) const {
    const Index count = size() + (centred ? 0 : 1);
    const double root_of_count = std::sqrt(static_cast<double>(count));
    const double arithmetic = 4 * epsilon * std::sqrt(static_cast<double>(rows_));
    Matrix A(count, size());
    Vector resolutions(size());
    for (Index j = 0; j < size(); ++j) {
      const Moments own = Moments::read(moments_, j);
      for (Index i = 0; i < size(); ++i) A(i, j) = root_(j, i) * root_of_count / unit(own);
      if (!centred) A(size(), j) = own.mean.rounded() * root_of_count;
      resolutions[j] = arithmetic + rounding_share(input_epsilon_, centred ? own.mean.hi : 0.0,
                                                   own.deviation > 0 ? own.deviation : 1.0);
    }
    return {A.leftCols(features_), A.rightCols(size() - features_), std::move(resolutions)};
  }

  /// Sets the intercepts, in the last row of `W`, to the best ones for its coefficients. The terms may dwarf their sum.
  void set_intercepts(Matrix& W) const {
    for (Index k = 0; k < W.cols(); ++k) {
      DoubleDouble sum = Moments::read(moments_, features_ + k).mean;
      for (Index j = 0; j < features_; ++j) sum.add_product(-W(j, k), Moments::read(moments_, j).mean);
      W(features_, k) = sum.rounded();
    }
  }

  [[nodiscard]] double input_epsilon() const { return input_epsilon_; }

 private:
  static constexpr Index least_for_gram = 16;  // columns; with fewer, QR is as quick

  /// What new rows add to the covariance: their own, with each column times its factor, and one outer product.
  struct Joining {
    Vector factors;
    Matrix shift;
  };

  /// Each column is kept times a power of two that brings it to about 1, as in a design.
  static double unit(const Moments& column) { return reciprocal_power_of_two(column.deviation); }

  [[nodiscard]] Index size() const { return moments_.cols(); }

  /// Counts in the rows of `other`, and leaves the root with its share of the new covariance.
  Joining join(const auto& other, Index features, const Matrix& moments) {
    const double weight = rows_ > 0 ? total_weight() : 0.0;
    if (weight + moments(0) == infinity) reject("the sum of the weights overflows");
    Matrix joined = rows_ > 0 ? moments_ : Matrix::Zero(Moments::size, moments.cols());
    by_moments(joined, moments);
    for (Index j = 0; j < joined.cols(); ++j) {
      if (!std::isfinite(joined(1, j) + joined(3, j))) reject(at_column(j), " of [X y] is too large to sum");
    }
    if (rows_ == 0) {
      features_ = features;
      moments_ = Matrix::Zero(Moments::size, moments.cols());
      root_ = Matrix::Zero(size(), size());
    }
    rows_ += other.rows();
    input_epsilon_ = std::max(input_epsilon_, other.input_epsilon());
    const double old_root = std::sqrt(weight / (weight + moments(0)));
    const double new_root = std::sqrt(moments(0) / (weight + moments(0)));
    Joining part{Vector(size()), Matrix(size(), 1)};
    Vector kept(size());
    for (Index j = 0; j < size(); ++j) {
      const Moments before = Moments::read(moments_, j);
      const Moments added = Moments::read(moments, j);
      const Moments after = Moments::read(joined, j);
      kept[j] = before.deviation > 0 ? unit(after) / unit(before) * old_root : 0.0;
      part.factors[j] = added.deviation > 0 ? unit(after) / unit(added) * new_root : 0.0;
      part.shift(j) = after.deviation > 0 ? old_root * new_root * before.distance_to(added) * unit(after) : 0.0;
    }
    moments_ = std::move(joined);
    for (Index j = 0; j < size(); ++j) root_.col(j).array() *= kept.array();
    return part;
  }

  void absorb(Matrix vectors, Joining part) {
    for (Index i = 0; i < vectors.cols(); ++i) vectors.col(i).array() *= part.factors.array();
    by_columns(vectors, part.shift);
    absorb_vectors(root_, vectors);
  }

  /// Later rows only add to the covariance, so an error that is small beside it now stays so.
  bool add_by_gram(const Design& X, const Design& Y, const Joining& part) {
    constexpr double error = 1e-7;
    const Index outputs = Y.features();
    const Range all = X.all_features();
    Matrix weighted = Y.times(Matrix::Identity(outputs + 1, outputs));
    for (Index k = 0; k < outputs; ++k) weighted.col(k).array() *= X.weights().array();
    Matrix C = Matrix::Zero(size(), size());
    C.block(0, 0, features_, features_) = X.gram(X.weights(), all).block(0, 0, features_, features_);
    C.block(features_, 0, outputs, features_) = gather_rows(X.transposed_times(weighted), all).transpose();
    C.block(features_, features_, outputs, outputs) = gather_rows(Y.transposed_times(weighted), Y.all_features());
    for (Index j = 0; j < size(); ++j) {
      C.col(j) = C.col(j).cwiseProduct(part.factors[j] * part.factors) + part.shift(j) * part.shift.col(0);
    }
    if (rows_ > X.rows()) rank_update(C.data(), size(), 1, rows_in(root_));
    symmetrize(C);
    const auto inverse = Inverse::by_cholesky(std::move(C), error);
    if (inverse) root_ = inverse->factor();
    return inverse.has_value();
  }

  Index features_ = 0;
  Index rows_ = 0;
  double input_epsilon_ = 0;
  Matrix moments_;
  Matrix root_;  // lower
};

}  // namespace ridgeline::detail
