#pragma once

#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/engine/inference/estimation.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/inference/least_squares_inference.hpp>

namespace ridgeline {

RIDGELINE_INLINE LeastSquaresSummary LeastSquaresSummary::of(const detail::InferenceRequest& request,
                                                             const FitOptions& options) {
  using namespace detail;
  Estimation fit(request, options, true);
  const Solution& solution = fit.solution();
  const auto wald = fit.wald(fit.observed_rows());
  const double noise = solution.report.objective / fit.residual_freedom();
  LeastSquaresSummary summary(fit.table(fit.estimates(wald, noise), fit.test_freedom()));
  summary.residual_ = solution.report.objective;
  summary.total_ = solution.null_value;
  summary.has_intercept_ = request.statement.fit_intercept;
  summary.is_robust_ = fit.errors() != StandardErrors::classical;
  summary.residual_freedom_ = fit.residual_freedom();
  summary.total_freedom_ = fit.observations() - (summary.has_intercept_ ? 1 : 0);
  summary.model_ = {fit.regressor(request.origin.loss), fit.absorbs() ? LinearPosterior() : summary.parts().estimates,
                    noise, fit.test_freedom()};
  if (fit.absorbs()) {
    summary.f_ = wald_statistic(wald.classical(1)) / noise;
  } else {
    summary.f_ = std::max(summary.total_ - summary.residual_, 0.0) / summary.slopes() / noise;
    const Vector leverage = wald.leverages();
    summary.leverage_.setZero(request.X.rows());
    for (Index i = 0; i < leverage.size(); ++i) summary.leverage_[fit.problem().design().kept_rows()[i]] = leverage[i];
  }
  return summary;
}

RIDGELINE_INLINE double LeastSquaresSummary::f_p_value() const {
  return detail::f_tail(f_, slopes(), residual_freedom_);
}

RIDGELINE_INLINE std::pair<double, double> LeastSquaresSummary::printed_test() const {
  const double f = is_robust_ ? detail::wald_statistic(parts().estimates) : f_;
  return {f, detail::f_tail(f, slopes(), parts().freedom)};
}

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const LeastSquaresSummary& s) {
  using detail::padded;
  const auto [f, p] = s.printed_test();
  out << static_cast<const CoefficientTable&>(s) << "\nResidual standard deviation "
      << padded(s.residual_deviation(), 4) << " on " << padded(s.residual_freedom(), 12) << " degrees of freedom\n"
      << (s.has_intercept_ ? "R^2 " : "Uncentred R^2 ") << padded(s.r_squared(), 4) << ", adjusted "
      << padded(s.adjusted_r_squared(), 4) << (s.is_robust_ ? "; robust Wald F " : "; F ") << padded(f, 4)
      << ", p-value " << detail::padded_p(p) << '\n';
  for (const UsedSetting& setting : s.settings()) out << setting << '\n';
  return out;
}

}  // namespace ridgeline
