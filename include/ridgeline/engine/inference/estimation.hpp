#pragma once

#include <ridgeline/engine/inference/sample.hpp>

namespace ridgeline::detail {

/// Fits a sample without a penalty. The terms that the earlier ones explain are left out, as in R.
class Estimation {
 public:
  /// Each row's expected curvature by its score, and its derivative, for a weight of 1.
  struct Rows {
    Vector information;
    Vector slopes;
  };
  using RowsOf = FunctionRef<Rows(const Estimation&)>;

  /// The sample must outlive this object. If it `needs_residuals` for a dispersion, there must be more observations
  /// than parameters.
  Estimation(InferenceSample& sample, bool needs_residuals, RowsOf rows_of) : sample_(sample) {
    while (true) {
      do {
        if (needs_residuals || sample.errors().kind() != StandardErrors::classical) sample.check_spare_rows(terms());
        if (sample.effects() != nullptr) check_panel_is_long();
        solve_sample();
      } while (solution_.report.status == Status::separable && sample.drop_unbounded_rows(saturated_rows()));
      if (solution_.report.status == Status::separable) reject_separation();
      const Rows rows = rows_of(*this);
      if (sample.effects() != nullptr && !is_quadratic())
        within_ = sample.effects()->residuals(rows.information, {}).design;
      const Design& design = within_ ? *within_ : problem().design();
      sample.leave_out(dead_features(design), false);
      wald_ = Wald::of(design, rows.information, rows.slopes, within_ ? std::nullopt : solution_.report.rank);
      if (wald_) break;
      const Indices dependent = Wald::dependent(design);
      if (dependent.empty()) reject_nearly_dependent();
      sample.leave_out(dependent, true);
    }
    if (scale_) sample.note(sample.request().statement.scale->rule.used(*scale_));
  }

  [[nodiscard]] const Problem& problem() const { return sample_.problem(); }
  [[nodiscard]] const Solution& solution() const { return solution_; }
  /// That of the loss, if it was left out.
  [[nodiscard]] std::optional<double> scale() const { return scale_; }
  [[nodiscard]] const Wald& wald() const {
    return wald_.value();
  }  // NOLINT(bugprone-unchecked-optional-access): it is set

  /// The number of those that are not left out.
  [[nodiscard]] Index terms() const { return std::ssize(sample_.kept_terms()); }
  [[nodiscard]] double parameters() const { return sample_.parameters(terms()); }
  [[nodiscard]] double residual_freedom() const { return sample_.observations() - parameters(); }
  /// Under the squared loss, the objective of the absorbed effects alone.
  [[nodiscard]] double within_null_value() const { return within_null_value_; }

  /// With one score. Under the squared loss the offset has been taken off both the scores and the targets.
  [[nodiscard]] FittedRows scored_rows(const std::shared_ptr<const ModelLoss>& loss) const {
    const RowLoss rows = problem().row_loss();
    Vector scores = problem().scores_at(solution_.parameters);
    for (Index i = 0; i < scores.size(); ++i) scores[i] += rows.offset(i);
    return {loss,
            sample_.request().statement.classifies(),
            rows.properties().link,
            std::move(scores),
            rows.targets(),
            sample_.weights()};
  }

  /// The coefficients of the terms and the intercept, which is zero beside absorbed effects.
  [[nodiscard]] Vector coefficients() const {
    if (sample_.effects() == nullptr) return solution_.parameters;
    return with_last(gather(solution_.parameters, sample_.terms()), 0);
  }

  /// Those, with the kind of standard errors that was asked for.
  [[nodiscard]] LinearPosterior estimates(const Wald& wald, double dispersion) const {
    Matrix root = sample_.root(wald, terms(), dispersion, [&] { return wald.leverages(); });
    if (sample_.errors().kind() == StandardErrors::clustered)
      sample_.check_clusters_suffice(root, std::sqrt(dispersion) * wald.to_user(wald.root()), sample_.kept_terms());
    return {coefficients(), std::move(root)};
  }

 private:
  [[nodiscard]] bool is_quadratic() const { return problem().loss->properties().is_quadratic; }

  void solve_sample() {
    const ErasedStatement& statement = sample_.request().statement;
    if (statement.scale) scale_ = estimate_scale(sample_.problem(), *statement.scale);
    if (sample_.effects() != nullptr && is_quadratic()) return solve_within_effects(*sample_.effects());
    const Matrix start = checked_start(sample_.options().start, problem().features(), problem().outputs());
    solution_ = solve(problem(), statement.optimizer, start, sample_.options().on_iteration);
    if (!problem().rows->is_standardized()) problem().rows->standardize(Vector::Zero(problem().features()));
  }

  /// Under the squared loss, the terms' coefficients are those of a fit to what the effects leave. The standard errors
  /// need that anyway.
  void solve_within_effects(const FixedEffects& effects) {
    const Design& design = problem().design();
    auto [columns, target, fits] = effects.residuals(Vector::Ones(design.rows()), *problem().targets);
    within_ = columns;
    const Problem within = sample_.request().statement.problem(columns, std::move(target), 0);
    solution_ = solve(within, exact_fit, {}, sample_.options().on_iteration);
    solution_.parameters = effects.with_effects(solution_.parameters.topRows(columns->features()), fits);
    const Eigen::ArrayXd y = problem().targets->col(0);
    const double mean = design.has_intercept() ? design.weights().dot(y.matrix()) : 0.0;
    within_null_value_ = std::exchange(
        solution_.null_value, within.objective_factor * design.weights().dot((y - mean).square().matrix()) / 2);
  }

  /// With few trials for each effect, logistic slopes are too large by about one part in that number, however many
  /// effects there are (Neyman and Scott, 1948). That is refused where it passes 7%, unless the table is so small that
  /// it is within the slopes' own errors.
  void check_panel_is_long() const {
    constexpr double least_trials = 15;
    if (!gives_share(problem().loss->properties().link)) return;
    const auto y = problem().targets->col(0).array();
    const bool has_shares = (y > 0 && y < 1).any();
    const double trials = has_shares ? problem().rows->total_weight() : sample_.observations();
    const double effects = sample_.parameters(0);
    if (trials < least_trials * effects && trials < effects * effects) {
      reject(at_setting("absorb"), " leaves only ", static_cast<float>(std::round(10 * trials / effects) / 10),
             " trials for each of its ", effects, " effects, and with fewer than ", least_trials,
             " logistic slopes come out too large: absorb coarser groups, or use least squares");
    }
  }

  /// Those whose loss no longer responds to their score.
  [[nodiscard]] Indices saturated_rows() const {
    Indices saturated;
    if (sample_.effects() == nullptr) return saturated;
    const RowLoss loss = problem().row_loss();
    const Matrix scores = problem().scores_at(solution_.parameters);
    const Vector responses = loss.curvatures(scores).cwiseMax(loss.derivatives(scores).cwiseAbs());
    const double least = 1e-4 * loss.response_unit();
    for (Index i = 0; i < responses.size(); ++i) {
      if (responses[i] <= least * problem().design().weights()[i])
        saturated.push_back(problem().design().kept_rows()[i]);
    }
    return saturated;
  }

  [[noreturn]] void reject_separation() const {
    reject(sample_.request().statement.classifies() ? "a hyperplane separates the classes"
                                                    : "the loss falls forever, as when all counts of a level are zero",
           ", so there is no finite estimate for ",
           solution_.separating.empty() ? "the intercept" : describe_columns(solution_.separating, sample_.names()));
  }

  InferenceSample& sample_;
  std::optional<double> scale_;
  Solution solution_;
  double within_null_value_ = 0;
  std::shared_ptr<Design> within_;  // what the absorbed effects leave of the terms
  std::optional<Wald> wald_;
};

/// For a fit in which all that counts is whether X has full rank.
inline constexpr auto even_rows = [](const Estimation& fit) -> Estimation::Rows {
  const Index rows = fit.problem().rows->rows();
  return {Vector::Ones(rows), Vector::Ones(rows)};
};

/// With m the mean and m' its slope, a row has the information m'^2 / variance, and the gradient (m - y) m' / variance.
inline Estimation::Rows expected_rows(const FittedRows& rows) {
  if (rows.link == Link::logistic && rows.loss->name == BinomialLoss::saved_as) {
    // These are then the loss's own derivatives, which keep their digits at any score.
    const Eigen::ArrayXd z = rows.scores;
    return {BinomialLoss::curvature(z, rows.targets.array()), BinomialLoss::derivative(z, rows.targets.array())};
  }
  if (rows.link == Link::probit && (rows.targets.array() == 0 || rows.targets.array() == 1).all())
    return {probit_information(rows.scores), ProbitShares::derivative(rows.scores, rows.targets)};
  const auto [residuals, responses] = rows.standardized();
  return {responses.square(), -responses * residuals};
}

}  // namespace ridgeline::detail
