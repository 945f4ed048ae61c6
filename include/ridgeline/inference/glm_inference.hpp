#pragma once

#include <ridgeline/engine/family.hpp>
#include <ridgeline/engine/inference_request.hpp>
#include <ridgeline/general/fit.hpp>
#include <ridgeline/losses/logistic_loss.hpp>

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

  friend std::ostream& operator<<(std::ostream& out, const GLMSummary& s);

 protected:
  LinearRegressor<double> model_;

 private:
  template <Loss L>
  friend struct GLMInference;

  explicit GLMSummary(CoefficientTable table) : CoefficientTable(std::move(table)) {}

  static GLMSummary of(const detail::InferenceRequest& request, const detail::Family& family,
                       FromData<bool> estimate_dispersion, const FitOptions& options);

  double deviance_ = 0;
  double null_deviance_ = 0;
  double dispersion_ = 1;
  double residual_freedom_ = 0;
  std::vector<DroppedLevel> dropped_;
};

/// The same for two classes, whose deviance is minus twice the log likelihood.
template <std::floating_point Scalar, class Label>
class LogisticSummary : public GLMSummary {
 public:
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the same coefficients, with their classes
  [[nodiscard]] LinearClassifier<Scalar, Label> model() const { return classifier_; }

  friend std::ostream& operator<<(std::ostream& out, const LogisticSummary& s) {
    return out << static_cast<const GLMSummary&>(s) << "Log odds of "
               << detail::describe_label<Label>(s.classifier_.classes()[1], 1) << '\n';
  }

 private:
  friend detail::Access;

  LogisticSummary(GLMSummary summary, std::vector<Label> classes) : GLMSummary(std::move(summary)) {
    using namespace detail;
    const Eigen::Index p = model_.inputs();
    Solution solution{checked_start(model_, p, 1), model_.report()};
    classifier_ =
        make_classifier<Scalar>(std::move(classes), std::move(solution), Link::logistic, Access::origin(model_));
  }

  LinearClassifier<Scalar, Label> classifier_;
};

/// A generalized linear model without a penalty, with standard errors from the expected information, tests and
/// intervals. The loss is half a unit deviance, and has `variance(mean)`; or it is `LogisticLoss`, for two classes.
///
///     std::cout << ridgeline::GLMInference{.loss = ridgeline::PoissonLoss{}}.fit(X, counts, {.offset = log_years});
///
/// It rejects by name the columns that are constant or dependent, or have no finite estimate.
template <Loss L = SquaredLoss>
struct GLMInference {
  static_assert(detail::IsFamily<L>,
                "GLMInference needs a regression loss with a member `variance(mean)`, or LogisticLoss");

  [[no_unique_address]] detail::ByName by_name{};
  L loss{};
  /// Empty for x0, x1, ... Those of absorbed columns may be left out.
  Names names{};
  bool fit_intercept = true;
  /// Left out, they are `clustered` if the fit is given groups, and else `classical`.
  FromData<StandardErrors> errors = detail::left_out(StandardErrors::classical);
  /// The positions of a `MixedMatrix`'s categoricals to treat as fixed effects. They are fitted, but get no terms, and
  /// nor does the intercept.
  std::vector<Eigen::Index> absorb{};
  /// The trials of a share are always `precision`.
  FromData<Weighting> weighting = detail::left_out(Weighting::precision);
  /// Whether to estimate it also for a loss that fixes it at 1, as quasi-Poisson regression does. With an estimate the
  /// tests are t, and else z. Left out, it is estimated where Pearson's test finds it above 1 at the 0.001 level,
  /// unless every share is 0 or 1.
  FromData<bool> estimate_dispersion = detail::left_out(false);
  /// Of the intervals.
  double level = 0.95;

  template <DesignMatrix Data, Targets Y>
    requires(detail::task_of<L> == Task::regression)
  [[nodiscard]] GLMSummary fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return summarize(X, detail::checked_response(statement(), X, y), options);
  }

  template <DesignMatrix Data, Labels Y>
    requires(detail::task_of<L> != Task::regression)
  [[nodiscard]] LogisticSummary<detail::ScalarOf<Data>, detail::LabelOf<Y>> fit(const Data& X, const Y& y,
                                                                                const FitOptions& options = {}) const {
    const auto response = detail::checked_response(statement(), X, y);
    return detail::Access::make<decltype(fit(X, y))>(summarize(X, response, options), response.classes);
  }

 private:
  [[nodiscard]] detail::L2Statement<L, Auto> statement() const {
    return {.loss = loss, .fit_intercept = fit_intercept, .optimizer = detail::exact_fit, .name = "LogisticInference"};
  }

  [[nodiscard]] GLMSummary summarize(const DesignMatrix auto& X, const auto& response,
                                     const FitOptions& options) const {
    using namespace detail;
    auto request = InferenceRequest::of(statement(), X, response, *this, options);
    if (link_of<L> == Link::logistic && task_of<L> == Task::regression) request.weighting.value = Weighting::precision;
    return GLMSummary::of(request, Family::of(loss), estimate_dispersion, options);
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/glm_inference.ipp>
#endif
