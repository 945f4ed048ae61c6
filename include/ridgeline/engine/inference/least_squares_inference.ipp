#pragma once

#include <ridgeline/engine/inference/estimation.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/engine/inference/wald_tests.hpp>
#include <ridgeline/inference/least_squares_inference.hpp>

namespace ridgeline {

RIDGELINE_INLINE LeastSquaresSummary LeastSquaresSummary::of(const detail::InferenceRequest& request,
                                                             const FitOptions& options) {
  using namespace detail;
  InferenceSample sample(request, options);
  std::optional<FittedRows> rows;
  const Estimation fit(sample, true, [&](const Estimation& own) {
    return expected_rows(rows.emplace(own.scored_rows(request.origin.loss)));
  });
  const bool absorbs = sample.effects() != nullptr;
  const double residual = fit.solution().report.objective;
  const double noise = residual / fit.residual_freedom();
  const LinearPosterior estimates = fit.estimates(fit.wald(), noise);
  const double freedom = sample.test_freedom(fit.terms());
  TableParts table = sample.table(estimates, sample.kept_terms(), freedom);
  const FittedRows& fitted = rows.value();  // NOLINT(bugprone-unchecked-optional-access): the fit has set it
  table.log_likelihood =
      log_likelihood_of(Family::of(SquaredLoss{}), fitted.targets, fitted.weights, residual, request.weighting);
  table.parameters = fit.parameters() + 1;
  table.influence =
      sample.on_all_rows(fitted.influence(absorbs ? Vector() : fit.wald().leverages(), noise, fit.parameters()));

  LeastSquaresSummary summary(std::move(table));
  summary.model_ = sample.model(fit.solution(), request.origin.loss, estimates, noise, freedom, fit.parameters());
  summary.residual_ = residual;
  summary.total_ = fit.solution().null_value;
  summary.within_ = absorbs ? fit.within_null_value() : summary.total_;
  summary.absorbs_ = absorbs;
  summary.has_intercept_ = request.statement.fit_intercept;
  summary.is_robust_ = sample.errors().kind() != StandardErrors::classical;
  summary.residual_freedom_ = fit.residual_freedom();
  summary.total_freedom_ = sample.observations() - (summary.has_intercept_ ? 1 : 0);
  summary.f_ = std::max(summary.within_ - residual, 0.0) / summary.slopes() / noise;
  return summary;
}

RIDGELINE_INLINE double LeastSquaresSummary::f_p_value() const {
  return detail::f_tail(f_, slopes(), residual_freedom_);
}

RIDGELINE_INLINE JointTest LeastSquaresSummary::printed_test() const {
  if (!is_robust_) return {f_, slopes(), f_p_value(), residual_freedom_};
  return detail::test_of_zeros(parts().estimates, detail::Range{0, std::ssize(parts().names)}, parts().freedom,
                               parts().most_tested);
}

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const LeastSquaresSummary& s) {
  using detail::padded;
  const JointTest test = s.printed_test();
  out << static_cast<const CoefficientTable&>(s) << "\nResidual standard deviation "
      << padded(s.residual_deviation(), 4) << " on " << padded(s.residual_freedom(), 12) << " degrees of freedom\n"
      << (s.has_intercept_ ? "R^2 " : "Uncentred R^2 ") << padded(s.r_squared(), 4) << ", adjusted "
      << padded(s.adjusted_r_squared(), 4) << (s.absorbs_ ? ", within " + padded(s.within_r_squared(), 4) : "")
      << (s.is_robust_ ? "; robust Wald F " : "; F ") << padded(test.statistic, 4) << ", p-value "
      << detail::padded_p(test.p_value) << '\n';
  s.print_ending(out, s.model_.report().status);
  return out;
}

}  // namespace ridgeline
