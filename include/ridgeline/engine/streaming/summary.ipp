#pragma once

#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/linalg/inverse.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/engine/linalg/merge.hpp>
#include <ridgeline/engine/summary.hpp>

namespace ridgeline::detail {

/// Each column is kept times a power of two that brings it to about 1, as in a design.
inline double summary_unit(const Moments& column) { return reciprocal_power_of_two(column.deviation); }

RIDGELINE_INLINE Summary::Summary(const Matrix& A, Index features)
    : features_(features),
      rows_(static_cast<Index>(A(A.rows() - 1, 0))),
      input_epsilon_(A(A.rows() - 1, 1)),
      moments_(gather_rows(A, Range{0, Moments::size})),
      root_(gather_rows(A, Range{Moments::size, A.cols()})) {}

RIDGELINE_INLINE Matrix Summary::packed() const {
  if (rows_ == 0) return {};
  Matrix A = Matrix::Zero(Moments::size + size() + 1, size());
  A.middleRows(0, Moments::size) = moments_;
  A.middleRows(Moments::size, size()) = root_;
  A(A.rows() - 1, 0) = static_cast<double>(rows_);
  A(A.rows() - 1, 1) = input_epsilon_;
  return A;
}

RIDGELINE_INLINE void Summary::add(Chunk& chunk) {
  Design& X = *chunk.design;
  const std::shared_ptr<Design> targets = chunk.target_design();
  Design& Y = *targets;
  check_memory("the summary of the rows", X.features() + Y.features(), X.features() + Y.features(), 6);
  const Joining added_rows = join(X.rows(), X.input_epsilon(), X.features(), chunk.moments(Y));
  X.standardize(Vector::Zero(X.features()));
  Y.standardize(Vector::Zero(Y.features()));
  if (8 * X.rows() >= size() && size() >= least_for_gram && add_by_gram(X, Y, added_rows)) return;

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
  absorb(std::move(vectors), added_rows);
}

RIDGELINE_INLINE void Summary::merge(Summary other) {
  if (other.rows_ == 0) return;
  absorb(std::move(other.root_), join(other.rows_, other.input_epsilon_, other.features_, other.moments_));
}

RIDGELINE_INLINE SummaryRows Summary::sufficient_statistics(bool centred) const {
  const Index count = size() + (centred ? 0 : 1);
  const double root_of_count = std::sqrt(static_cast<double>(count));
  const double arithmetic = 4 * epsilon * std::sqrt(static_cast<double>(rows_));
  Matrix A(count, size());
  Vector resolutions(size());
  for (Index j = 0; j < size(); ++j) {
    const Moments own = Moments::read(moments_, j);
    for (Index i = 0; i < size(); ++i) A(i, j) = root_(j, i) * root_of_count / summary_unit(own);
    if (!centred) A(size(), j) = own.mean.rounded() * root_of_count;
    resolutions[j] = arithmetic + rounding_share(input_epsilon_, centred ? own.mean.hi : 0.0,
                                                 own.deviation > 0 ? own.deviation : 1.0);
  }
  return {A.leftCols(features_), A.rightCols(size() - features_), std::move(resolutions)};
}

RIDGELINE_INLINE void Summary::set_intercepts(Matrix& W) const {
  for (Index k = 0; k < W.cols(); ++k) {
    DoubleDouble sum = Moments::read(moments_, features_ + k).mean;
    for (Index j = 0; j < features_; ++j) sum.add_product(-W(j, k), Moments::read(moments_, j).mean);
    W(features_, k) = sum.rounded();
  }
}

RIDGELINE_INLINE Summary::Joining Summary::join(Index rows, double input_epsilon, Index features,
                                                const Matrix& moments) {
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
  rows_ += rows;
  input_epsilon_ = std::max(input_epsilon_, input_epsilon);
  const double old_root = std::sqrt(weight / (weight + moments(0)));
  const double new_root = std::sqrt(moments(0) / (weight + moments(0)));
  Joining added_rows{Vector(size()), Matrix(size(), 1)};
  Vector kept(size());
  for (Index j = 0; j < size(); ++j) {
    const Moments before = Moments::read(moments_, j);
    const Moments added = Moments::read(moments, j);
    const Moments after = Moments::read(joined, j);
    kept[j] = before.deviation > 0 ? summary_unit(after) / summary_unit(before) * old_root : 0.0;
    added_rows.factors[j] = added.deviation > 0 ? summary_unit(after) / summary_unit(added) * new_root : 0.0;
    added_rows.shift(j) =
        after.deviation > 0 ? old_root * new_root * before.distance_to(added) * summary_unit(after) : 0.0;
  }
  moments_ = std::move(joined);
  for (Index j = 0; j < size(); ++j) root_.col(j).array() *= kept.array();
  return added_rows;
}

RIDGELINE_INLINE void Summary::absorb(Matrix vectors, Joining added_rows) {
  for (Index i = 0; i < vectors.cols(); ++i) vectors.col(i).array() *= added_rows.factors.array();
  by_columns(vectors, added_rows.shift);
  absorb_vectors(root_, vectors);
}

RIDGELINE_INLINE bool Summary::add_by_gram(const Design& X, const Design& Y, const Joining& added_rows) {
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
    C.col(j) = C.col(j).cwiseProduct(added_rows.factors[j] * added_rows.factors) +
               added_rows.shift(j) * added_rows.shift.col(0);
  }
  if (rows_ > X.rows()) rank_update(C.data(), size(), 1, rows_in(root_));
  symmetrize(C);
  const auto inverse = Inverse::by_cholesky(std::move(C), error);
  if (inverse) root_ = inverse->factor();
  return inverse.has_value();
}

}  // namespace ridgeline::detail
