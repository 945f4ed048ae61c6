#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/engine/linalg/merge.hpp>
#include <ridgeline/losses/squared_loss.hpp>
#include <ridgeline/models/interval.hpp>
#include <ridgeline/models/linear_posterior.hpp>
#include <ridgeline/models/linear_regressor.hpp>

namespace ridgeline {

/// A linear function with a Gaussian posterior. Its coefficients and predictions are those of the posterior mean.
template <std::floating_point Scalar = double>
class BayesianRegressor : public LinearRegressor<Scalar> {
 public:
  using Linear = LinearRegressor<Scalar>;

  BayesianRegressor() = default;

  /// The report's objective is minus the log evidence.
  BayesianRegressor(LinearPosterior posterior, double lambda, double noise, Report report = {})
      : Linear(mean_of(posterior, std::move(report))),
        posterior_(std::move(posterior)),
        lambda_(lambda),
        noise_(noise) {
    detail::check_positive("lambda", lambda);
    detail::check_positive("noise", noise);
  }

  [[nodiscard]] const LinearPosterior& posterior() const& { return posterior_; }
  [[nodiscard]] LinearPosterior posterior() && { return std::move(posterior_); }
  /// With the values that tuning found, if it was asked for.
  [[nodiscard]] double lambda() const { return lambda_; }
  [[nodiscard]] double noise() const { return noise_; }
  /// The logarithm of the targets' density under the prior, which for the intercept has density 1 everywhere.
  [[nodiscard]] double log_evidence() const { return -this->report().objective; }

  template <DesignMatrix Data>
  [[nodiscard]] Marginal<Scalar> predict_marginal(const Data& X, Noise added = Noise::excluded,
                                                  const PredictOptions& options = {}) const {
    detail::check_input(*this, X, options.offset);
    auto [mean, variance] = posterior_.predict_marginal(X, options);
    if (added == Noise::included) variance.array() += noise_;
    return {detail::as_result<Eigen::VectorX<Scalar>>(mean), detail::as_result<Eigen::VectorX<Scalar>>(variance)};
  }

  /// For a new observation of weight 1 at each row; or with `Noise::excluded`, for the function there.
  template <DesignMatrix Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level = 0.95, Noise added = Noise::included,
                                          const PredictOptions& options = {}) const {
    return detail::central_interval(predict_marginal(X, added, options), level);
  }

  /// Draws of the function at the rows of `X`, one in each column.
  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixX<Scalar> sample(const Data& X, Eigen::Index count, std::uint64_t seed = 0,
                                              const PredictOptions& options = {}) const {
    using namespace detail;
    detail::check_input(*this, X, options.offset);
    const Index p = this->coef().size();
    check_features(X.cols(), p);
    check_memory("the sample", X.rows(), count, 2);
    const Matrix W = posterior_.sample(count, seed);
    Matrix draws = linear_scores(X, gather_rows(W, Range{0, p}), gather_rows(W, Range{p, 1}).data());
    if (options.offset.size() > 0) draws.colwise() += options.offset;
    return as_result<Eigen::MatrixX<Scalar>>(draws);
  }

  /// The posterior with more observations and the same parameters, in O(p^2) for each.
  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] BayesianRegressor updated(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    check_no_start(options, "an update");
    check_features(X.cols(), this->coef().size());
    check_not_empty(X.rows(), X.cols());
    const Points rows(X);
    Matrix targets = checked_targets(y, X.rows());
    check_one_output(targets, "this model has");
    const InputForm& input = Access::origin(*this).input;
    input.check_same(InputForm::of(X, options.offset));
    check_offset(options.offset, X.rows());
    if (input.has_offset) targets -= options.offset;
    const Vector weights = checked_weights(options.weights, X.rows());
    Vector mean = posterior_.mean();
    Matrix root = posterior_.root();
    Report report{.status = this->report().status, .objective = -log_evidence(), .solver = "sequential updates"};
    for (const Index i : positive_entries(weights)) {
      const Vector x = with_last(rows.vector(i), 1);
      const Vector u = root.transpose() * x;
      const Vector pull = root * u;
      const double variance = u.squaredNorm() + noise_ / weights[i];
      const double surprise = targets(i) - x.dot(mean);
      report.objective += (surprise * surprise / variance + std::log(2 * std::numbers::pi * variance)) / 2;
      mean += surprise / variance * pull;
      add_precision(root, weights[i] / noise_, u, pull);
    }
    return Access::with_origin(
        BayesianRegressor({std::move(mean), std::move(root)}, lambda_, noise_, std::move(report)),
        Access::origin(*this));
  }

 private:
  static Linear mean_of(const LinearPosterior& posterior, Report report) {
    const Eigen::Index p = posterior.mean().size() - 1;
    detail::check_fitted(p + 1);
    Linear linear(detail::converted<typename Linear::Coef>(detail::gather(posterior.mean(), detail::Range{0, p})),
                  static_cast<Scalar>(posterior.mean()[p]), Link::none, std::move(report));
    return detail::Access::with_origin(std::move(linear), detail::squared_origin());
  }

  LinearPosterior posterior_;
  double lambda_ = 1;
  double noise_ = 1;
};

}  // namespace ridgeline
