#pragma once

#include <ridgeline/core/input_form.hpp>
#include <ridgeline/models/marginal.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline {
namespace detail {

class Samples;

/// Turns a covariance's root into that of the covariance whose inverse is larger by `precision * x x'` (Potter, 1963).
/// `u` is `root' x`, and `gain` is `root u`.
void add_precision(Matrix& root, double precision, const Vector& u, const Vector& gain);

/// A narrow root that gives a row the same variance, if the row has at most one of the features in `single`, as with
/// the indicators of one categorical. Their covariances with each other are then of no use.
Matrix root_for_single_levels(const Matrix& root, Range single);

/// Rejects other rows.
void check_single_levels(const Samples& rows, Range single);

/// `count` draws, one in each column, with the covariance `root` times its transpose.
Matrix draw_normal(const Vector& mean, const Matrix& root, Index count, std::uint64_t seed);

}  // namespace detail

/// A Gaussian over a linear function's p coefficients and then its intercept. It keeps a root of the
/// covariance, so a variance is a sum of squares: never negative, and accurate far from the origin.
class LinearPosterior {
 public:
  LinearPosterior() = default;

  /// The covariance is `root` times its transpose.
  LinearPosterior(Eigen::VectorXd mean, Eigen::MatrixXd root);

  [[nodiscard]] const Eigen::VectorXd& mean() const { return mean_; }
  [[nodiscard]] const Eigen::MatrixXd& root() const { return root_; }

  [[nodiscard]] Eigen::MatrixXd covariance() const;

  /// Draws, one in each column.
  [[nodiscard]] Eigen::MatrixXd sample(Eigen::Index count, std::uint64_t seed = 0) const;

  /// Of the function at each row of `X`.
  template <DesignMatrix Data>
  [[nodiscard]] Marginal<double> predict_marginal(const Data& X, const PredictOptions& options = {}) const {
    return marginal([&](const detail::Matrix& W, const double* b) { return detail::linear_scores(X, W, b); },
                    options.offset);
  }

 private:
  /// `scores(W, b)` is X W + 1 b'.
  [[nodiscard]] Marginal<double> marginal(
      detail::FunctionRef<detail::Matrix(const detail::Matrix&, const double*)> scores,
      const Eigen::VectorXd& offset) const;

  Eigen::VectorXd mean_;
  Eigen::MatrixXd root_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/posterior/linear_posterior.ipp>
#endif
