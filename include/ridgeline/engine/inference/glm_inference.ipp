#pragma once

#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/engine/inference/estimation.hpp>
#include <ridgeline/engine/inference/information.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/inference/glm_inference.hpp>

namespace ridgeline {
namespace detail {

struct FittedRows {
  Wald::Rows rows;
  Eigen::ArrayXd pearson;  ///< each residual over its standard deviation
  bool is_binary;          ///< Such targets cannot vary more than their means imply.
};

/// With m the mean and m' its slope, a row has the information m'^2 / variance, and the gradient (m - y) m' / variance.
inline FittedRows fitted_rows(const Estimation& fit, const Family& family) {
  const Problem& problem = fit.problem();
  if (problem.loss->properties().task == Task::binary) {
    // Under the logistic link these are the loss's own derivatives, which keep their digits at any score.
    const Wald::Rows rows = fit.observed_rows();
    const Eigen::ArrayXd information = rows.information;
    return {rows, (information > 0).select(rows.slopes.array() / information.sqrt(), 0.0), true};
  }
  const RowLoss targets = problem.row_loss();
  const Eigen::ArrayXd y = targets.targets();
  Eigen::ArrayXd scores = flat(problem.scores_at(fit.solution().parameters));
  for (Index i = 0; i < scores.size(); ++i) scores[i] += targets.offset(i);
  const Link link = problem.loss->properties().link;
  Eigen::ArrayXd mean = scores;
  for (double& z : mean) z = mean_at(link, z);
  const Eigen::ArrayXd deviation = family.variance(mean).sqrt();
  const Eigen::ArrayXd response = (deviation > 0).select(slopes_of_mean(link, scores) / deviation, 0.0);
  const Eigen::ArrayXd residual = (deviation > 0).select((mean - y) / deviation, 0.0);
  return {{response.square(), response * residual}, residual, link == Link::logistic && (y == 0 || y == 1).all()};
}

}  // namespace detail

RIDGELINE_INLINE GLMSummary GLMSummary::of(const detail::InferenceRequest& request, const detail::Family& open_family,
                                           FromData<bool> estimate_dispersion, const FitOptions& options) {
  using namespace detail;
  if (open_family.has_dispersion) estimate_dispersion = true;
  Estimation fit(request, options, estimate_dispersion);
  const Family family = fit.scale() ? open_family.at_scale(*fit.scale()) : open_family;
  const auto [rows, residuals, is_binary] = fitted_rows(fit, family);
  const double total_weight = fit.problem().rows->total_weight();
  const double pearson = total_weight * fit.problem().design().weights().dot(residuals.square().matrix());
  const bool estimates = estimate_dispersion.is_given ? estimate_dispersion.value
                                                      : !is_binary && is_overdispersed(pearson, fit.residual_freedom());
  const double dispersion = estimates ? pearson / fit.residual_freedom() : 1.0;
  if (estimates || !estimate_dispersion.is_given) fit.note(used_dispersion(dispersion, estimates));

  GLMSummary summary(fit.table(fit.estimates(fit.wald(rows), dispersion), fit.test_freedom(estimates)));
  summary.model_ = fit.regressor(family.loss);
  summary.deviance_ = 2 * total_weight * fit.solution().report.objective;
  summary.null_deviance_ = 2 * total_weight * fit.solution().null_value;
  summary.dispersion_ = dispersion;
  summary.residual_freedom_ = fit.residual_freedom();
  summary.dropped_ = fit.dropped();
  return summary;
}

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const GLMSummary& s) {
  using detail::padded;
  out << static_cast<const CoefficientTable&>(s) << "\nDeviance " << padded(s.deviance_, 6) << " on "
      << padded(s.residual_freedom_, 12) << " degrees of freedom, against " << padded(s.null_deviance_, 6)
      << " with no features\n";
  for (const UsedSetting& setting : s.settings()) out << setting << '\n';
  if (s.model_.report().status != Status::converged)
    out << "The fit ended as " << s.model_.report().status << ", so these figures may be wrong\n";
  if (!s.dropped_.empty())
    out << "Absorbed levels dropped for lack of a finite effect: " << std::to_string(s.dropped_.size()) << '\n';
  return out;
}

}  // namespace ridgeline
