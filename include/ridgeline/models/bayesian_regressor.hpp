#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/kernels/samples.hpp>
#include <ridgeline/losses/squared_loss.hpp>
#include <ridgeline/models/interval.hpp>
#include <ridgeline/models/linear_posterior.hpp>
#include <ridgeline/models/linear_regressor.hpp>

namespace ridgeline {
namespace detail {

/// What a `BayesianRegressor` is made of.
struct BayesianFit {
  LinearPosterior posterior;
  double lambda;
  double noise;
  Report report;
};

/// The same after more rows.
BayesianFit with_more_rows(const BayesianFit& old, const Samples& rows, Matrix targets, const FitOptions& options);

}  // namespace detail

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
    for (Eigen::Index i = 0; added == Noise::included && i < variance.size(); ++i) variance[i] += noise_;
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
    for (Index at = 0; options.offset.size() > 0 && at < draws.size(); ++at) draws(at) += options.offset[at % X.rows()];
    return as_result<Eigen::MatrixX<Scalar>>(draws);
  }

  /// The posterior with more observations and the same parameters, in O(p^2) for each.
  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] BayesianRegressor updated(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    check_no_start(options, "an update");
    check_features(X.cols(), this->coef().size());
    check_not_empty(X.rows(), X.cols());
    Access::origin(*this).input.check_same(InputForm::of(X, options.offset));
    const Samples rows = samples_of(X);
    BayesianFit fit =
        with_more_rows({posterior_, lambda_, noise_, this->report()}, rows, checked_targets(y, X.rows()), options);
    return Access::with_origin(BayesianRegressor(std::move(fit.posterior), lambda_, noise_, std::move(fit.report)),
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

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/posterior/bayesian_regressor.ipp>
#endif
