#pragma once

#include <ridgeline/models/interval.hpp>
#include <ridgeline/models/linear_posterior.hpp>
#include <ridgeline/models/linear_regressor.hpp>
#include <ridgeline/views/row_samples.hpp>

namespace ridgeline {

/// A least-squares fit that knows its sampling error.
class IntervalRegressor : public LinearRegressor<double> {
 public:
  IntervalRegressor() = default;

  /// `noise` is the estimated variance, with `freedom` degrees of freedom. Without `estimates`, as after absorbing
  /// fixed effects, it has no intervals.
  IntervalRegressor(LinearRegressor<double> linear, LinearPosterior estimates, double noise, double freedom)
      : LinearRegressor<double>(std::move(linear)), state_{std::move(estimates)}, noise_(noise), freedom_(freedom) {
    if (state_.estimates.mean().size() > 0 && state_.estimates.mean().size() != coef().size() + 1)
      detail::reject("the covariance does not suit ", coef().size(), " features");
    detail::check_nonnegative("noise", noise);
    detail::check_positive("freedom", freedom);
  }

  [[nodiscard]] double noise() const { return noise_; }
  [[nodiscard]] double residual_freedom() const { return freedom_; }

  template <DesignMatrix Data>
  [[nodiscard]] Marginal<double> predict_marginal(const Data& X, Noise added = Noise::excluded,
                                                  const PredictOptions& options = {}) const {
    if (inputs() > 0 && state_.estimates.mean().size() == 0)
      detail::reject("absorbed effects have no standard errors, so this model has no intervals");
    detail::check_input(*this, X, options.offset);
    if constexpr (!detail::Mixed<Data>) {
      if (state_.single.size > 0) detail::check_single_levels(detail::row_samples(X), state_.single);
    }
    Marginal<double> marginal = state_.estimates.predict_marginal(X, options);
    if (added == Noise::included) marginal.variance.array() += noise_;
    detail::check_results(marginal.variance);
    return marginal;
  }

  /// For a new observation of weight 1 at each row; or with `Noise::excluded`, for the mean there.
  template <DesignMatrix Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level = 0.95, Noise added = Noise::included,
                                          const PredictOptions& options = {}) const {
    return detail::central_interval(predict_marginal(X, added, options), level, freedom_);
  }

 private:
  friend detail::Access;

  struct State {
    LinearPosterior estimates{};
    detail::Range single{};  ///< If not empty, the root holds only for rows with at most one of these features.
  };

  [[nodiscard]] const State& state() const { return state_; }

  IntervalRegressor(IntervalRegressor model, detail::Range single) : IntervalRegressor(std::move(model)) {
    state_.single = single;
  }

  State state_;
  double noise_ = 0;
  double freedom_ = 1;
};

}  // namespace ridgeline
