#pragma once

#include <cstdint>
#include <ridgeline/core/random.hpp>
#include <ridgeline/linalg/gram.hpp>
#include <ridgeline/linalg/scores.hpp>
#include <ridgeline/models/marginal.hpp>

namespace ridgeline {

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
    detail::check_finite("the posterior's mean", detail::to_matrix(mean_, mean_.size()));
    detail::check_finite("the posterior's root", root_);
  }

  [[nodiscard]] const Eigen::VectorXd& mean() const { return mean_; }
  [[nodiscard]] const Eigen::MatrixXd& root() const { return root_; }

  template <detail::OnDemand = {}>
  [[nodiscard]] Eigen::MatrixXd covariance() const {
    Eigen::MatrixXd C = detail::zeros(root_.rows(), root_.rows());
    detail::rank_update(C.data(), C.rows(), 1, detail::rows_in(root_));
    detail::symmetrize(C);
    return C;
  }

  /// Draws, one in each column.
  [[nodiscard]] Eigen::MatrixXd sample(Eigen::Index count, std::uint64_t seed = 0) const {
    using namespace detail;
    check_at_least("count", count, 0);
    check_memory("the sample", mean_.size(), count);
    Random random(seed);
    Matrix draws(mean_.size(), count);
    for (Index s = 0; s < count; ++s)
      assign(column(draws, s), plus(mean_, 1, times(root_, random.normal(root_.cols(), 1))));
    return draws;
  }

  /// Of the function at each row of `X`.
  template <DesignMatrix Data>
  [[nodiscard]] Marginal<double> predict_marginal(const Data& X) const {
    using namespace detail;
    constexpr Index width = 32;  // columns of the root at a time, which bounds the memory
    check_fitted(mean_.size());
    const Index p = mean_.size() - 1;
    const auto scores = [&](const Matrix& W) {
      return linear_scores(X, gather_rows(W, Range{0, p}), gather_rows(W, Range{p, 1}).data());
    };
    Marginal<double> result{to_vector(scores(to_matrix(mean_, p + 1))), zeros(X.rows())};
    for_blocks({0, root_.cols()}, width, [&](Range some) {
      Matrix parts = scores(to_matrix({&root_(0, some.first), (p + 1) * some.size}, p + 1));
      multiply(parts, parts);
      for (Index k = 0; k < some.size; ++k) add_scaled(result.variance, 1, column(parts, k));
    });
    check_results(result.variance);
    return result;
  }

 private:
  Eigen::VectorXd mean_;
  Eigen::MatrixXd root_;
};

}  // namespace ridgeline
