#pragma once

#include <ridgeline/engine/inference/estimation.hpp>
#include <ridgeline/inference/glm_summary.hpp>
#include <ridgeline/losses/quantile_loss.hpp>

namespace ridgeline::detail {

/// Hall and Sheather's half width, in quantiles, of the difference that estimates a density.
inline double quantile_bandwidth(double quantile, double observations) {
  const double z = quantile == 0.5 ? 0.0 : critical_value(std::abs(2 * quantile - 1), infinity);
  const double squared_density = std::exp(-z * z) / (2 * std::numbers::pi);
  double half =
      std::cbrt(std::pow(critical_value(0.95, infinity), 2) * 1.5 * squared_density / (2 * z * z + 1) / observations);
  while (half >= std::min(quantile, 1 - quantile)) half /= 2;
  return half;
}

/// The density of each row's target at its quantile, from how far apart the fits of two nearby quantiles are there
/// (Hendricks and Koenker, 1992). It is zero where they meet or cross.
inline Vector densities_at(const InferenceSample& sample, double quantile) {
  const double half = quantile_bandwidth(quantile, sample.observations());
  const auto scores_at = [&](double other) {
    Problem problem = sample.problem();
    problem.loss = erased_loss(QuantileLoss{.quantile = other});
    return Vector(problem.scores_at(solve(problem, exact_fit, {}, {}).parameters));
  };
  const Eigen::ArrayXd gaps = scores_at(quantile + half) - scores_at(quantile - half);
  const double rounding = 1e-7 * gaps.abs().mean() + 1e-11 * sample.problem().targets->col(0).cwiseAbs().mean();
  return (gaps > rounding).select(2 * half / gaps, 0.0);
}

/// The information of a row is that density. Classical errors allow it to differ between rows, as quantreg's "nid" do.
RIDGELINE_INLINE GLMSummary GLMSummaries::of_quantile(const InferenceRequest& request, double quantile,
                                                      const FitOptions& options) {
  using enum StandardErrors;
  if (!request.absorb.empty())
    reject("a quantile's errors cannot ", at_setting("absorb", "absorb effects"), ": keep them as categories");
  InferenceRequest own = request;
  const bool is_classical = ErrorModel(request, options).kind() == classical;
  if (is_classical) own.errors = hc0;
  InferenceSample sample(own, options);
  if (sample.errors().needs_leverages())
    reject("a quantile has no leverages for hc2 and hc3: leave out ", at_setting("errors"));
  const Estimation fit(sample, true, even_rows);
  const FittedRows rows = fit.scored_rows(request.origin.loss);
  const Eigen::ArrayXd residuals = rows.targets - rows.scores;
  // The fit passes through some rows. Their slopes lie between those of the two sides.
  const Eigen::ArrayXd sides = (residuals.abs() > 1e-9 * residuals.abs().mean()).select(residuals.sign(), 0.0);
  const Vector slopes = is_classical ? Eigen::ArrayXd::Constant(sides.size(), std::sqrt(quantile * (1 - quantile)))
                                     : Eigen::ArrayXd(0.5 - quantile - sides / 2);
  const std::optional<Wald> wald = Wald::of(fit.problem().design(), densities_at(sample, quantile), slopes);
  if (!wald)
    reject(
        "the fits of nearby quantiles meet in too many rows, as when y has few distinct values or a level has few "
        "rows");

  const double freedom = sample.test_freedom(fit.terms());
  const LinearPosterior estimates = fit.estimates(*wald, quantile * (1 - quantile));
  TableParts table = sample.table(estimates, sample.kept_terms(), freedom);
  const double n = sample.observations();
  const double pinball = rows.weights.dot((quantile * residuals).max((quantile - 1) * residuals).matrix());
  // It is that of an asymmetric Laplace noise, whose scale a precision divides.
  table.log_likelihood = n * (std::log(quantile * (1 - quantile)) - 1 - std::log(pinball / n)) +
                         (request.weighting == Weighting::frequency ? 0.0 : rows.weights.array().log().sum());
  table.parameters = fit.parameters();
  table.influence = sample.on_all_rows({residuals});

  GLMSummary summary(std::move(table));
  summary.model_ = sample.model(fit.solution(), request.origin.loss, estimates, 1, freedom, 0);
  summary.solution_.report = summary.model_.report();
  summary.deviance_ = 2 * rows.weights.sum() * fit.solution().report.objective;
  summary.null_deviance_ = 2 * rows.weights.sum() * fit.solution().null_value;
  summary.residual_freedom_ = fit.residual_freedom();
  return summary;
}

}  // namespace ridgeline::detail
