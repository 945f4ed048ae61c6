#pragma once

#include <ridgeline/core/input_form.hpp>
#include <ridgeline/engine/linalg/gram.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/models/marginal.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline {
namespace detail {

/// Turns a covariance's root into that of the covariance whose inverse is larger by `precision * x x'` (Potter, 1963).
/// `u` is `root' x`, and `pull` is `root u`.
inline void add_precision(Matrix& root, double precision, const Vector& u, const Vector& pull) {
  const double growth = std::sqrt(1 + precision * u.squaredNorm());
  for (Index j = 0; j < u.size(); ++j) root.col(j) -= precision / (growth * (growth + 1)) * u[j] * pull;
}

/// `count` draws, one in each column, with the covariance `root` times its transpose.
inline Matrix draw_normal(const Vector& mean, const Matrix& root, Index count, std::uint64_t seed) {
  check_at_least("count", count, 0);
  check_memory("the sample", mean.size(), count, 3);
  Random random(seed);
  Matrix draws(mean.size(), count);
  for (Index s = 0; s < count; ++s) draws.col(s) = mean + root * Vector(random.normal(root.cols(), 1));
  return draws;
}

}  // namespace detail

/// A Gaussian over a linear function's p coefficients and then its intercept. It keeps a root of the
/// covariance, so a variance is a sum of squares: never negative, and accurate far from the origin.
class LinearPosterior {
 public:
  LinearPosterior() = default;

  /// The covariance is `root` times its transpose.
  LinearPosterior(Eigen::VectorXd mean, Eigen::MatrixXd root) : mean_(std::move(mean)), root_(std::move(root)) {
    if (mean_.size() == 0 || root_.rows() != mean_.size()) {
      detail::reject("the posterior's root has ", root_.rows(), " rows but its mean has ", mean_.size());
    }
    detail::check_finite("the posterior's mean", mean_);
    detail::check_finite("the posterior's root", root_);
  }

  [[nodiscard]] const Eigen::VectorXd& mean() const { return mean_; }
  [[nodiscard]] const Eigen::MatrixXd& root() const { return root_; }

  [[nodiscard]] Eigen::MatrixXd covariance() const {
    detail::Matrix C = detail::Matrix::Zero(root_.rows(), root_.rows());
    detail::rank_update(C.data(), C.rows(), 1, detail::rows_in(root_));
    detail::symmetrize(C);
    return C;
  }

  /// Draws, one in each column.
  [[nodiscard]] Eigen::MatrixXd sample(Eigen::Index count, std::uint64_t seed = 0) const {
    return detail::draw_normal(mean_, root_, count, seed);
  }

  /// Of the function at each row of `X`.
  template <DesignMatrix Data>
  [[nodiscard]] Marginal<double> predict_marginal(const Data& X, const PredictOptions& options = {}) const {
    using namespace detail;
    constexpr Index width = 32;  // columns of the root at a time, which bounds the memory
    check_fitted(mean_.size());
    const Index p = mean_.size() - 1;
    const auto scores = [&](const Matrix& W) {
      return linear_scores(X, gather_rows(W, Range{0, p}), gather_rows(W, Range{p, 1}).data());
    };
    Marginal<double> result{scores(mean_), Vector::Zero(X.rows())};
    check_offset(options.offset, X.rows());
    if (options.offset.size() > 0) result.mean += options.offset;
    for_blocks({0, root_.cols()}, width, [&](Range some) {
      result.variance += scores(root_.middleCols(some.first, some.size)).rowwise().squaredNorm();
    });
    check_results(result.variance);
    return result;
  }

 private:
  Eigen::VectorXd mean_;
  Eigen::MatrixXd root_;
};

}  // namespace ridgeline
