#pragma once

#include <ridgeline/engine/inference/estimation.hpp>

namespace ridgeline {

template <Loss L>
struct GLMInference;

/// What `GLMInference::fit` returns.
class GLMSummary : public CoefficientTable {
 public:
  /// It has a coefficient for every column, absorbed or not.
  [[nodiscard]] LinearRegressor<double> model() const { return model_; }
  /// Twice the summed loss, of the fit and of the best one with only the intercept and the offset.
  [[nodiscard]] double deviance() const { return deviance_; }
  [[nodiscard]] double null_deviance() const { return null_deviance_; }
  /// The factor on the loss's `variance`: Pearson's estimate, or 1.
  [[nodiscard]] double dispersion() const { return dispersion_; }
  /// The observations less the number of terms and of absorbed effects.
  [[nodiscard]] double residual_freedom() const { return residual_freedom_; }
  [[nodiscard]] std::vector<DroppedLevel> dropped() const { return dropped_; }

  template <std::same_as<GLMSummary> Summary>
  friend std::ostream& operator<<(std::ostream& out, const Summary& s) {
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

 private:
  template <Loss L>
  friend struct GLMInference;

  explicit GLMSummary(CoefficientTable table) : CoefficientTable(std::move(table)) {}

  LinearRegressor<double> model_;
  double deviance_ = 0;
  double null_deviance_ = 0;
  double dispersion_ = 1;
  double residual_freedom_ = 0;
  std::vector<DroppedLevel> dropped_;
};

/// A generalized linear model without a penalty, with standard errors from the expected information, tests and
/// intervals. The loss is half a unit deviance, and has `variance(mean)`.
///
///     std::cout << ridgeline::GLMInference{.loss = ridgeline::PoissonLoss{}}.fit(X, counts, {.offset = log_years});
///
/// It rejects by name the columns that are constant or dependent, or have no finite estimate.
template <Loss L = SquaredLoss>
struct GLMInference {
  static_assert(detail::HasVariance<L> && detail::task_of<L> == Task::regression,
                "GLMInference needs a regression loss with a member `variance(mean)`; for two classes use BinomialLoss "
                "or LogisticInference");

  [[no_unique_address]] detail::ByName by_name{};
  L loss{};
  /// Empty for x0, x1, ... Those of absorbed columns may be left out.
  Names names{};
  bool fit_intercept = true;
  StandardErrors errors = StandardErrors::classical;
  /// The positions of a `MixedMatrix`'s categoricals to treat as fixed effects. They are fitted, but get no terms, and
  /// nor does the intercept.
  std::vector<Eigen::Index> absorb{};
  /// The trials of a share are always `precision`.
  Weighting weighting = Weighting::frequency;
  /// Whether to estimate it also for a loss that fixes it at 1, as quasi-Poisson regression does. With an estimate the
  /// tests are t, and else z.
  bool estimate_dispersion = false;
  /// Of the intervals.
  double level = 0.95;

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] GLMSummary fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const bool estimates = estimate_dispersion || requires { requires L::has_dispersion; };
    const Weighting own_weighting = link_of<L> == Link::logistic ? Weighting::precision : weighting;
    Estimation fit(L2Statement<L, Auto>{.loss = loss, .fit_intercept = fit_intercept, .optimizer = exact_fit}, X, y,
                   options, {names, errors, absorb, own_weighting, level}, estimates);
    const Problem& problem = fit.problem();
    const RowLoss targets = problem.row_loss();
    Eigen::ArrayXd scores = flat(problem.scores_at(fit.solution().parameters));
    for (Index i = 0; i < scores.size(); ++i) scores[i] += targets.offset(i);

    // With m the mean and m' its slope, a row has the information m'^2 / variance, and the gradient (m - y) m' /
    // variance.
    const Eigen::ArrayXd mean = scores.unaryExpr([](double z) { return mean_at(link_of<L>, z); });
    const Eigen::ArrayXd deviation = Eigen::ArrayXd(loss.variance(mean)).sqrt();
    const Eigen::ArrayXd response = (deviation > 0).select(slope_of_mean(scores, mean) / deviation, 0.0);
    const Eigen::ArrayXd residual = (deviation > 0).select((mean - targets.targets().array()) / deviation, 0.0);
    const double total_weight = problem.rows->total_weight();
    const double pearson = total_weight * problem.design().weights().dot(residual.square().matrix());
    const double dispersion = estimates ? pearson / fit.residual_freedom() : 1.0;

    GLMSummary summary(fit.table(fit.estimates(fit.wald({response.square(), response * residual}), dispersion),
                                 estimates ? fit.test_freedom() : infinity));
    summary.model_ = fit.template model<double>();
    summary.deviance_ = 2 * total_weight * fit.solution().report.objective;
    summary.null_deviance_ = 2 * total_weight * fit.solution().null_value;
    summary.dispersion_ = dispersion;
    summary.residual_freedom_ = fit.residual_freedom();
    summary.dropped_ = fit.dropped();
    return summary;
  }

 private:
  static Eigen::ArrayXd slope_of_mean(const Eigen::ArrayXd& scores, const Eigen::ArrayXd& mean) {
    if (detail::link_of<L> == Link::logistic) return detail::sigmoid_slope(scores);
    return detail::link_of<L> == Link::log ? mean : Eigen::ArrayXd::Ones(mean.size());
  }
};

}  // namespace ridgeline
