#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/inference/additive_model.hpp>

namespace ridgeline {

namespace detail {
AdditiveResult fit_additive(AdditiveRequest request, const FitOptions& options);
}

/// An additive or mixed model: a generalized linear model in which some columns get a curve, and some categoricals get
/// random effects. How smooth each curve is, and how far each categorical's levels vary, comes from the data, by
/// restricted maximum likelihood.
///
///     ridgeline::Additive claims{.loss = ridgeline::PoissonLoss{}, .smooths = {{.column = 0}}, .random = {1}};
///     std::cout << claims.fit(X, counts, {.offset = log_years});
///
/// The other columns are linear, with an intercept and no penalty. It takes the losses of `GLMInference`, but for
/// quantiles and softmax.
template <Loss L = SquaredLoss>
struct Additive {
  static_assert(detail::IsFamily<L> || detail::ignores_shift(detail::task_of<L>),
                "Additive needs a regression loss with a member `variance(mean)`, or LogisticLoss, ProbitLoss, "
                "OrdinalLoss or CoxLoss");

  [[no_unique_address]] detail::ByName by_name{};
  L loss{};
  std::vector<Smooth> smooths{};
  /// Positions among a `MixedMatrix`'s categoricals. One with `values` gives random slopes. All are independent.
  std::vector<Eigen::Index> random{};
  /// Of the columns of X; empty for x0, x1, ... Those of random levels may be left out.
  Names names{};
  /// One for each entry of `random`, or empty.
  Names random_names{};
  /// These three are as in `GLMInference`.
  FromData<Weighting> weighting = detail::left_out(Weighting::precision);
  FromData<bool> estimate_dispersion = detail::left_out(false);
  double level = 0.95;

  template <DesignMatrix Data, Targets Y>
    requires(detail::task_of<L> == Task::regression)
  [[nodiscard]] AdditiveRegressor fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    detail::check_not_empty(X.rows(), X.cols());
    return detail::Access::make<AdditiveRegressor>(fit_erased(X, detail::checked_targets(y, X.rows()), options));
  }

  template <DesignMatrix Data, Labels Y>
    requires(detail::has_classes(detail::task_of<L>))
  [[nodiscard]] AdditiveClassifier<detail::LabelOf<Y>> fit(const Data& X, const Y& y,
                                                           const FitOptions& options = {}) const {
    using namespace detail;
    check_not_empty(X.rows(), X.cols());
    auto response = encode_labels(y, X.rows());
    if constexpr (requires { loss.arrange(response); }) loss.arrange(response);
    auto& [codes, classes] = response;
    if (task_of<L> == Task::ordinal) row_weights(response, options.weights, {});  // every class must have weight
    if (classes.size() > 2 && task_of<L> == Task::binary)
      reject("curves and random effects need two classes, but y has ", classes.size());
    return Access::make<AdditiveClassifier<LabelOf<Y>>>(fit_erased(X, std::move(codes), options), std::move(classes));
  }

  template <DesignMatrix Data>
    requires(detail::task_of<L> == Task::survival)
  [[nodiscard]] AdditiveCoxModel fit(const Data& X, const Survival& y, const FitOptions& options = {}) const {
    using namespace detail;
    check_not_empty(X.rows(), X.cols());
    return Access::make<AdditiveCoxModel>(
        Access::make<AdditiveRegressor>(fit_erased(X, checked_targets(y, X.rows()), options)));
  }

 private:
  [[nodiscard]] detail::AdditiveResult fit_erased(const DesignMatrix auto& X, detail::Matrix y,
                                                  const FitOptions& options) const {
    return detail::fit_additive({detail::Family::of(loss), detail::as_mixed(X), std::move(y), smooths, random, names,
                                 random_names, weighting, estimate_dispersion, level},
                                options);
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/additive/additive.ipp>
#endif
