#pragma once

#include <ridgeline/engine/linalg/gram.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void add_precision(Matrix& root, double precision, const Vector& u, const Vector& gain) {
  const double growth = std::sqrt(1 + precision * u.squaredNorm());
  for (Index j = 0; j < u.size(); ++j) root.col(j) -= precision / (growth * (growth + 1)) * u[j] * gain;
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
