#pragma once

#include <ridgeline/engine/coupled/partial_likelihood.hpp>
#include <ridgeline/engine/inference/coupled_fit.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/engine/inference/term_names.hpp>
#include <ridgeline/engine/inference/wald_tests.hpp>
#include <ridgeline/inference/cox_summary.hpp>

namespace ridgeline {
namespace detail {

/// For each time of `own`, the share of all rows that Kaplan and Meier's estimate has lost before it. It ignores the
/// strata and the weights.
inline Vector share_lost_before(const RiskSets& own, Matrix Y) {
  const bool has_strata = (Y.col(stratum_column).array() != Y(0, stratum_column)).any();
  Y.col(stratum_column).setZero();
  const std::optional<RiskSets> merged = has_strata ? std::optional<RiskSets>(Y) : std::nullopt;
  const RiskSets& all = merged ? *merged : own;
  const Index m = all.count();
  Vector events = Vector::Zero(m);
  Vector changes = Vector::Zero(m + 1);  // in the number of other rows at risk
  for (const Index i : all.events) ++events[all.end[i]];
  for (Index i = 0; i < Y.rows(); ++i) {
    ++changes[all.first[i]];
    --changes[all.end[i]];
  }
  Vector lost(m);
  double others = 0;
  double left = 1;
  for (Index k = 0; k < m; ++k) {
    lost[k] = 1 - left;
    others += changes[k];
    left *= others / (others + events[k]);
  }
  Vector at_own(own.count());
  for (const Index i : own.events) at_own[own.end[i]] = lost[all.end[i]];
  return at_own;
}

inline TableParts cox_table(CoupledFit& fit) {
  TableParts table = fit.table({});
  table.influence =
      fit.sample.on_all_rows({-fit.rows().at(fit.scores)->gradient.cwiseQuotient(fit.design().weights())});
  return table;
}

}  // namespace detail

RIDGELINE_INLINE CoxSummary::CoxSummary(const detail::InferenceRequest& request, const FitOptions& options)
    : CoxSummary(detail::CoupledFit(request, options)) {}

/// A trend adds each column times a function g of the time. Its score and its information are the loss's own, with each
/// time's term multiplied by g or by its square.
// NOLINTNEXTLINE(cppcoreguidelines-rvalue-reference-param-not-moved)
RIDGELINE_INLINE CoxSummary::CoxSummary(detail::CoupledFit&& fit)
    : GLMSummary(detail::GLMSummaries::of_coupled(fit, detail::cox_table(fit))), model_(cox_model()) {
  using namespace detail;
  const auto& loss = static_cast<const PartialLikelihood&>(fit.rows().loss());
  const Matrix& Y = *fit.sample.problem().targets;
  const Vector scores = flat(fit.scores) + fit.rows().offsets();
  const double total = fit.design().total_weight();
  events_ =
      Y.col(event_column).dot(fit.sample.options().weights.size() > 0 ? fit.sample.weights() : Vector::Ones(Y.rows()));
  concordance_ = loss.concordance(scores);

  const Indices kept = fit.sample.kept_terms();
  const auto of_terms = [&](const Matrix& H) { return gather_rows(gather_rows(total * H, kept).transpose(), kept); };
  const Vector g = share_lost_before(loss.sets(), Y);
  const auto with_trend = loss.at(scores, g);
  trends_ = total * gather(fit.design().transposed_times(with_trend->gradient), kept);
  Matrix L = of_terms(fit.information);
  Matrix shared = of_terms(fit.hessian(with_trend));
  if (!factor_large_cholesky(L)) reject_nearly_dependent();
  for (Index j = 0; j < shared.cols(); ++j) solve_lower(L, shared.col(j));
  trend_covariance_ =
      of_terms(fit.hessian(loss.at(scores, g.cwiseAbs2()))) - products(columns_in(shared), columns_in(shared));
}

RIDGELINE_INLINE JointTest CoxSummary::proportional_hazards(const Names& names) const {
  using namespace detail;
  const Indices places = names.empty() ? identity_order(trends_.size()) : terms_named(terms(), names);
  Matrix L = gather_rows(gather_rows(trend_covariance_, places).transpose(), places);
  Vector z = gather(trends_, places);
  const bool is_defined = factor_large_cholesky(L);
  if (is_defined) solve_lower(L, z);
  return joint_test(is_defined ? z.squaredNorm() : std::nan(""), z.size(), infinity);
}

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const CoxSummary& s) {
  using namespace detail;
  out << static_cast<const CoefficientTable&>(s) << '\n'
      << padded(s.events_, 12) << " events; concordance " << padded(s.concordance_, 4) << '\n';
  s.print_ending(out, s.model_.report().status);
  NameColumn names;
  for (const auto& term : s.terms()) names.widen(term.name);
  out << '\n'
      << names("") << " hazard ratio" << padded(100 * s.parts().level, 6, 16) << "% interval   p-value of a trend\n";
  for (const auto& term : s.ratios()) {
    const int digits = ratio_digits(term.lower, term.upper);
    out << names(term.name) << padded(term.estimate, digits, 13) << padded(term.lower, digits, 13)
        << padded(term.upper, digits, 13) << padded_p(s.proportional_hazards({term.name}).p_value, 21) << '\n';
  }
  return out << "\nTest of proportional hazards: " << s.proportional_hazards() << '\n';
}

}  // namespace ridgeline
