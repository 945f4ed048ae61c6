#pragma once

#include <ridgeline/engine/inference/estimation.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/inference/glm_inference.hpp>

namespace ridgeline {
namespace detail {

inline Eigen::ArrayXd slope_of_mean(Link link, const Eigen::ArrayXd& scores, const Eigen::ArrayXd& mean) {
  if (link == Link::logistic) return sigmoid_slope(scores);
  return link == Link::log ? mean : Eigen::ArrayXd::Ones(mean.size());
}

}  // namespace detail

RIDGELINE_INLINE GLMSummary GLMSummary::of(const detail::InferenceRequest& request, Variance variance,
                                           bool estimates_dispersion, const FitOptions& options) {
  using namespace detail;
  Estimation fit(request, options, estimates_dispersion);
  const Problem& problem = fit.problem();
  const RowLoss targets = problem.row_loss();
  Eigen::ArrayXd scores = flat(problem.scores_at(fit.solution().parameters));
  for (Index i = 0; i < scores.size(); ++i) scores[i] += targets.offset(i);

  // With m the mean and m' its slope, a row has the information m'^2 / variance, and the gradient (m - y) m' /
  // variance.
  const Link link = problem.loss->properties().link;
  Eigen::ArrayXd mean = scores;
  for (double& z : mean) z = mean_at(link, z);
  const Eigen::ArrayXd deviation = variance(mean).sqrt();
  const Eigen::ArrayXd response = (deviation > 0).select(slope_of_mean(link, scores, mean) / deviation, 0.0);
  const Eigen::ArrayXd residual = (deviation > 0).select((mean - targets.targets().array()) / deviation, 0.0);
  const double total_weight = problem.rows->total_weight();
  const double pearson = total_weight * problem.design().weights().dot(residual.square().matrix());
  const double dispersion = estimates_dispersion ? pearson / fit.residual_freedom() : 1.0;

  GLMSummary summary(fit.table(fit.estimates(fit.wald({response.square(), response * residual}), dispersion),
                               estimates_dispersion ? fit.test_freedom() : infinity));
  summary.model_ = fit.regressor();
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
      << " with no features; dispersion " << padded(s.dispersion_, 4) << '\n';
  if (s.model_.report().status != Status::converged)
    out << "The fit ended as " << s.model_.report().status << ", so these figures may be wrong\n";
  if (!s.dropped_.empty())
    out << "Absorbed levels dropped for lack of a finite effect: " << std::to_string(s.dropped_.size()) << '\n';
  return out;
}

}  // namespace ridgeline
