#pragma once

#include <ridgeline/general/fit.hpp>
#include <ridgeline/inference/cox_summary.hpp>
#include <ridgeline/inference/glm_summary.hpp>
#include <ridgeline/losses/absolute_loss.hpp>
#include <ridgeline/losses/cox_loss.hpp>
#include <ridgeline/losses/ordinal_loss.hpp>
#include <ridgeline/losses/quantile_loss.hpp>
#include <ridgeline/losses/softmax_loss.hpp>

namespace ridgeline {

/// A generalized linear model without a penalty, with standard errors from the expected information, tests and
/// intervals. The loss is half a unit deviance, and has `variance(mean)`; or it is `LogisticLoss`, `ProbitLoss`,
/// `OrdinalLoss` or `SoftmaxLoss`, for classes; or `QuantileLoss` or `AbsoluteLoss`; or `CoxLoss`.
///
///     std::cout << ridgeline::GLMInference{.loss = ridgeline::PoissonLoss{}}.fit(X, counts, {.offset = log_years});
///
/// A column that the others explain is left out, and one that has no finite estimate is rejected by name.
template <Loss L = SquaredLoss>
struct GLMInference {
  static_assert(detail::IsFamily<L> || std::same_as<L, QuantileLoss> || std::same_as<L, AbsoluteLoss> ||
                    std::same_as<L, SoftmaxLoss> || detail::ignores_shift(detail::task_of<L>),
                "GLMInference needs a regression loss with a member `variance(mean)`, or one for quantiles, "
                "classes or hazards");

  [[no_unique_address]] detail::ByName by_name{};
  L loss{};
  /// Empty for x0, x1, ... Those of absorbed columns may be left out.
  Names names{};
  bool fit_intercept = true;
  /// Left out, they are `clustered` if the fit is given groups, and else `classical`.
  FromData<StandardErrors> errors = detail::left_out(StandardErrors::classical);
  /// Of `newey_west`. Left out, they are 4 (n / 100)^(2/9), rounded down.
  FromData<Eigen::Index> lags = detail::left_out<Eigen::Index>(0);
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
    requires(detail::has_classes(detail::task_of<L>))
  [[nodiscard]] auto fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using Scalar = detail::ScalarOf<Data>;
    using Summary =
        std::conditional_t<detail::task_of<L> != Task::binary, MulticlassSummary<Scalar, detail::LabelOf<Y>>,
                           LogisticSummary<Scalar, detail::LabelOf<Y>>>;
    const auto response = detail::checked_response(statement(), X, y);
    return detail::Access::make<Summary>(summarize(X, response, options), response.classes);
  }

  template <DesignMatrix Data>
    requires(detail::task_of<L> == Task::survival)
  [[nodiscard]] CoxSummary fit(const Data& X, const Survival& y, const FitOptions& options = {}) const {
    return detail::Access::make<CoxSummary>(request_for(X, detail::checked_response(statement(), X, y), options),
                                            options);
  }

 private:
  [[nodiscard]] detail::L2Statement<L, Auto> statement() const {
    return {.loss = loss,
            .fit_intercept = fit_intercept,
            .optimizer = detail::exact_fit,
            .name = std::same_as<L, ProbitLoss> ? "ProbitLoss" : "LogisticInference"};
  }

  [[nodiscard]] detail::InferenceRequest request_for(const DesignMatrix auto& X, const auto& response,
                                                     const FitOptions& options) const {
    using namespace detail;
    if (!IsFamily<L> && estimate_dispersion) reject("this loss has no dispersion to estimate");
    auto request = InferenceRequest::of(statement(), X, response, *this, options);
    if (link_of<L> == Link::logistic && task_of<L> == Task::regression) request.weighting.value = Weighting::precision;
    return request;
  }

  [[nodiscard]] GLMSummary summarize(const DesignMatrix auto& X, const auto& response,
                                     const FitOptions& options) const {
    using namespace detail;
    const InferenceRequest request = request_for(X, response, options);
    if constexpr (has_classes(task_of<L>) && task_of<L> != Task::binary) {
      Names classes;
      for (const auto& label : response.classes)
        classes.push_back(label_text<std::remove_cvref_t<decltype(label)>>(label, std::ssize(classes)));
      return (task_of<L> == Task::ordinal ? GLMSummaries::of_ordinal : GLMSummaries::of_softmax)(request, classes,
                                                                                                 options);
    } else if constexpr (std::same_as<L, QuantileLoss>) {
      return GLMSummaries::of_quantile(request, loss.quantile, options);
    } else if constexpr (std::same_as<L, AbsoluteLoss>) {
      return GLMSummaries::of_quantile(request, 0.5, options);
    } else {
      return GLMSummaries::of_family(request, Family::of(loss), estimate_dispersion, options);
    }
  }
};

}  // namespace ridgeline
