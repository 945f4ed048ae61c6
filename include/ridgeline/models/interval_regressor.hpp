#pragma once

#include <ridgeline/models/interval.hpp>
#include <ridgeline/models/linear_posterior.hpp>
#include <ridgeline/models/linear_regressor.hpp>
#include <ridgeline/views/row_samples.hpp>

namespace ridgeline {

/// A linear or generalized linear model that knows its sampling error.
class IntervalRegressor : public LinearRegressor<double> {
 public:
  IntervalRegressor() = default;

  /// `noise` is the estimated variance or dispersion, and intervals have `freedom` degrees of freedom, which may be
  /// infinite. Without `estimates`, as after absorbing fixed effects, it has no intervals.
  IntervalRegressor(LinearRegressor<double> linear, LinearPosterior estimates, double noise, double freedom)
      : LinearRegressor<double>(std::move(linear)), state_{std::move(estimates)}, noise_(noise), freedom_(freedom) {
    if (state_.estimates.mean().size() > 0 && state_.estimates.mean().size() != coef().size() + 1)
      detail::reject("the covariance does not suit ", coef().size(), " features");
    detail::check_nonnegative("noise", noise);
    if (freedom != detail::infinity) detail::check_positive("freedom", freedom);
  }

  [[nodiscard]] double noise() const { return noise_; }
  [[nodiscard]] double residual_freedom() const { return freedom_; }

  /// Of the scores. Only the squared loss has a noise to include.
  template <DesignMatrix Data>
  [[nodiscard]] Marginal<double> predict_marginal(const Data& X, Noise added = Noise::excluded,
                                                  const PredictOptions& options = {}) const {
    if (inputs() > 0 && state_.estimates.mean().size() == 0)
      detail::reject("this model has no intervals: it has absorbed effects, or its file has no standard errors");
    if (added == Noise::included && !has_noise()) detail::reject_noise();
    detail::check_input(*this, X, options.offset);
    if constexpr (!detail::Mixed<Data>) {
      if (state_.single.size > 0) detail::check_single_levels(detail::row_samples(X), state_.single);
    }
    Marginal<double> marginal = state_.estimates.predict_marginal(X, options);
    if (added == Noise::included) marginal.variance.array() += noise_;
    detail::check_results(marginal.variance);
    return marginal;
  }

  /// Under the squared loss it is for a new observation of weight 1, or with `Noise::excluded` for the mean. Under any
  /// other it is for the mean, through the link.
  template <DesignMatrix Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level = 0.95, FromData<Noise> added = usual_noise,
                                          const PredictOptions& options = {}) const {
    if (!added.is_given && !has_noise()) added = Noise::excluded;
    return detail::through_link(detail::central_interval(predict_marginal(X, added, options), level, freedom_), link());
  }

  template <DesignMatrix Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level, const PredictOptions& options) const {
    return predict_interval(X, level, usual_noise, options);
  }

 private:
  friend detail::Access;

  struct State {
    LinearPosterior estimates{};
    double parameters = 0;   ///< their number, if the root is the classical one and so gives leverages
    detail::Range single{};  ///< If not empty, the root holds only for rows with at most one of these features.
  };

  [[nodiscard]] const State& state() const { return state_; }

  IntervalRegressor(IntervalRegressor model, detail::Range single, double parameters)
      : IntervalRegressor(std::move(model)) {
    state_.single = single;
    state_.parameters = parameters;
  }

  [[nodiscard]] bool has_noise() const {
    return detail::has_noise(detail::Access::origin<LinearRegressor>(*this), link());
  }

  State state_;
  double noise_ = 0;
  double freedom_ = 1;
};

}  // namespace ridgeline
