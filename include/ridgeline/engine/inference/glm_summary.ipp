#pragma once

#include <ridgeline/engine/inference/estimation.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/inference/glm_summary.hpp>

namespace ridgeline {
namespace detail {

/// Gives a table what its marginal effects need of a linear model.
inline void add_scores(const LinearRegressor<double>& model, TableParts& table) {
  table.scores = [model](const MixedMatrix& X, const Vector& offset) {
    return model.linear_predictor(X, {.offset = offset});
  };
  table.spread = [root = table.estimates.root(), columns = table.columns](const MixedMatrix& X, const Vector& weights) {
    Vector sums = Vector::Zero(X.cols());
    for (Index i = 0; i < X.rows(); ++i) for_each_in_row(X, i, [&](Index j, double x) { sums[j] += weights[i] * x; });
    return Vector(root.transpose() * with_last(gather(sums, columns), weights.sum()));
  };
}

RIDGELINE_INLINE GLMSummary GLMSummaries::of_family(const InferenceRequest& request, const Family& open_family,
                                                    FromData<bool> estimate_dispersion, const FitOptions& options) {
  if (open_family.has_dispersion) estimate_dispersion = true;
  const auto family_of = [&](const Estimation& fit) {
    const std::optional<double> scale = fit.scale();
    return scale ? open_family.at_scale(*scale) : open_family;
  };
  InferenceSample sample(request, options);
  const Estimation fit(sample, estimate_dispersion,
                       [&](const Estimation& own) { return expected_rows(own.scored_rows(family_of(own).loss)); });
  const Family family = family_of(fit);
  const FittedRows rows = fit.scored_rows(family.loss);
  const double pearson = rows.weights.dot(rows.standardized()[0].square().matrix());
  const bool estimates_dispersion =
      estimate_dispersion.is_given
          ? estimate_dispersion.value
          : !is_binary(family, rows.targets) && is_overdispersed(pearson, fit.residual_freedom());
  const double dispersion = estimates_dispersion ? pearson / fit.residual_freedom() : 1.0;
  if (estimates_dispersion || !estimate_dispersion.is_given)
    sample.note(used_dispersion(dispersion, estimates_dispersion));

  const bool absorbs = sample.effects() != nullptr;
  const double twice_weight = 2 * fit.problem().rows->total_weight();
  const double deviance = twice_weight * fit.solution().report.objective;
  const double freedom = sample.test_freedom(fit.terms(), estimates_dispersion);
  const LinearPosterior estimates = fit.estimates(fit.wald(), dispersion);
  TableParts table = sample.table(estimates, sample.kept_terms(), freedom);
  IntervalRegressor model = sample.model(fit.solution(), family.loss, estimates, dispersion, freedom, fit.parameters());
  table.log_likelihood = log_likelihood_of(family, rows.targets, rows.weights, deviance, request.weighting);
  table.parameters = fit.parameters() + (family.has_dispersion || fit.scale() ? 1 : 0);
  table.influence =
      sample.on_all_rows(rows.influence(absorbs ? Vector() : fit.wald().leverages(), dispersion, fit.parameters()));
  if (!absorbs) add_scores(model, table);

  GLMSummary summary(std::move(table));
  summary.solution_ = {checked_start(model, model.inputs(), 1), model.report()};
  summary.origin_ = Access::origin(model);
  summary.model_ = std::move(model);
  summary.deviance_ = deviance;
  summary.null_deviance_ = twice_weight * fit.solution().null_value;
  summary.dispersion_ = dispersion;
  summary.residual_freedom_ = fit.residual_freedom();
  if (absorbs) summary.dropped_ = sample.effects()->dropped();
  return summary;
}

}  // namespace detail

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const GLMSummary& s) {
  using detail::padded;
  out << static_cast<const CoefficientTable&>(s) << "\nDeviance " << padded(s.deviance_, 6) << " on "
      << padded(s.residual_freedom_, 12) << " degrees of freedom, against " << padded(s.null_deviance_, 6)
      << " with no features\n";
  s.print_ending(out, s.solution_.report.status);
  if (!s.dropped_.empty())
    out << "Absorbed levels dropped for lack of a finite effect: " << std::to_string(s.dropped_.size()) << '\n';
  return out;
}

}  // namespace ridgeline
