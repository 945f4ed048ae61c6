#pragma once

#include <ridgeline/engine/inference_request.hpp>
#include <ridgeline/general/fit.hpp>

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

  /// The model of a share, as a classifier between two sorted `classes`: the share is the probability of the second.
  template <class Label>
  [[nodiscard]] LinearClassifier<double, Label> classifier(std::vector<Label> classes) const {
    if (model_.link() != Link::logistic) detail::reject("only the model of a share makes a classifier");
    LinearClassifier<double, Label> made(std::move(classes), model_.coef(),
                                         Eigen::VectorXd::Constant(1, model_.intercept()), Link::logistic,
                                         model_.report());
    return detail::Access::with_origin(std::move(made), detail::Origin{detail::Access::origin(model_).input});
  }

  friend std::ostream& operator<<(std::ostream& out, const GLMSummary& s);

 private:
  template <Loss L>
  friend struct GLMInference;

  explicit GLMSummary(CoefficientTable table) : CoefficientTable(std::move(table)) {}

  /// The variance of a target at each of some means.
  using Variance = detail::FunctionRef<Eigen::ArrayXd(const Eigen::ArrayXd&)>;

  static GLMSummary of(const detail::InferenceRequest& request, Variance variance, bool estimates_dispersion,
                       const FitOptions& options);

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
    const L2Statement<L, Auto> statement{.loss = loss, .fit_intercept = fit_intercept, .optimizer = exact_fit};
    auto request = InferenceRequest::of(statement, X, checked_response(statement, X, y), *this, options);
    if (link_of<L> == Link::logistic) request.weighting = Weighting::precision;
    const auto variance = [&](const Eigen::ArrayXd& mean) { return Eigen::ArrayXd(loss.variance(mean)); };
    return GLMSummary::of(request, variance, estimates, options);
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/glm_inference.ipp>
#endif
