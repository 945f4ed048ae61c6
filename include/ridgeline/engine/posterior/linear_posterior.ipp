#pragma once

#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/engine/linalg/gram.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/engine/samples.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void add_precision(Matrix& root, double precision, const Vector& u, const Vector& gain) {
  const double growth = std::sqrt(1 + precision * u.squaredNorm());
  for (Index j = 0; j < u.size(); ++j) root.col(j) -= precision / (growth * (growth + 1)) * u[j] * gain;
}

RIDGELINE_INLINE Matrix root_for_single_levels(const Matrix& root, Range single) {
  // An orthonormal basis of the other rows, by Gram and Schmidt. Twice is enough, unless the row depends on the others.
  Matrix basis = Matrix::Zero(root.cols(), root.rows() - single.size);
  Index rank = 0;
  for (Index j = 0; j < root.rows(); ++j) {
    if (j >= single.first && j < single.end()) continue;
    Vector v = root.row(j);
    double length = v.stableNorm();
    for (int round = 0; round < 2 && length > 0; ++round) {
      v /= length;
      for (Index k = 0; k < rank; ++k) v -= basis.col(k).dot(v) * basis.col(k);
      length = v.norm();
    }
    if (length > 0.5) basis.col(rank++) = v / length;
  }
  // What the basis leaves of a level's row is its own. One more column can hold all those, since no two ever meet.
  Matrix narrow = products(rows_in(root), columns_in(basis));
  const Matrix rest = root - products(rows_in(narrow), rows_in(basis));
  narrow.conservativeResize(Eigen::NoChange, rank + 1);
  narrow.col(rank).setZero();
  for (Index j = single.first; j < single.end(); ++j) narrow(j, rank) = Vector(rest.row(j)).stableNorm();
  return narrow;
}

RIDGELINE_INLINE void check_single_levels(const Samples& rows, Range single) {
  for (Index i = 0; i < rows.size(); ++i) {
    Index levels = 0;
    rows.points()[i].for_each(
        [&](Index j, double x) { levels += x != 0 && j >= single.first && j < single.end() ? 1 : 0; });
    if (levels > 1)
      reject(at_row(i), " has several levels of one categorical, and a model from a file has intervals only for one");
  }
}

RIDGELINE_INLINE Matrix draw_normal(const Vector& mean, const Matrix& root, Index count, std::uint64_t seed) {
  check_at_least("count", count, 0);
  check_memory("the sample", mean.size(), count, 3);
  Random random(seed);
  Matrix draws(mean.size(), count);
  for (Index s = 0; s < count; ++s) draws.col(s) = mean + root * Vector(random.normal(root.cols(), 1));
  return draws;
}

}  // namespace ridgeline::detail

namespace ridgeline {

RIDGELINE_INLINE LinearPosterior::LinearPosterior(Eigen::VectorXd mean, Eigen::MatrixXd root)
    : mean_(std::move(mean)), root_(std::move(root)) {
  if (mean_.size() == 0 || root_.rows() != mean_.size()) {
    detail::reject("the posterior's root has ", root_.rows(), " rows but its mean has ", mean_.size());
  }
  detail::check_finite("the posterior's mean", mean_);
  detail::check_finite("the posterior's root", root_);
}

RIDGELINE_INLINE Eigen::MatrixXd LinearPosterior::covariance() const {
  detail::Matrix C = detail::Matrix::Zero(root_.rows(), root_.rows());
  detail::rank_update(C.data(), C.rows(), 1, detail::rows_in(root_));
  detail::symmetrize(C);
  return C;
}

RIDGELINE_INLINE Eigen::MatrixXd LinearPosterior::sample(Eigen::Index count, std::uint64_t seed) const {
  return detail::draw_normal(mean_, root_, count, seed);
}

RIDGELINE_INLINE Marginal<double> LinearPosterior::marginal(
    detail::FunctionRef<detail::Matrix(const detail::Matrix&, const double*)> scores,
    const Eigen::VectorXd& offset) const {
  using namespace detail;
  constexpr Index width = 32;  // columns of the root at a time, which bounds the memory
  check_fitted(mean_.size());
  const Index p = mean_.size() - 1;
  const auto scores_of = [&](const Matrix& W) {
    return scores(gather_rows(W, Range{0, p}), gather_rows(W, Range{p, 1}).data());
  };
  Marginal<double> result{scores_of(mean_), {}};
  check_offset(offset, result.mean.size());
  if (offset.size() > 0) result.mean += offset;
  result.variance.setZero(result.mean.size());
  for_blocks({0, root_.cols()}, width, [&](Range some) {
    result.variance += scores_of(root_.middleCols(some.first, some.size)).rowwise().squaredNorm();
  });
  check_results(result.variance);
  return result;
}

}  // namespace ridgeline
