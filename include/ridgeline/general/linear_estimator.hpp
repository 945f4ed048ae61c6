#pragma once

#include <ridgeline/general/fit.hpp>

namespace ridgeline {

/// A linear model for any `Loss` and `Penalty`: minimizes, with S the sum of the weights s,
///
///     sum_i s_i loss(w.x_i + b + offset_i, y_i) / S + penalty(w).
///
///     auto model = ridgeline::LinearEstimator{.loss = ridgeline::HuberLoss{}, .penalty = {.lambda = 0.1}}.fit(X, y);
///
/// The loss's `task` decides whether it returns a `LinearRegressor`, a `LinearClassifier` or a `CoxModel`. A binary
/// loss fits more than two classes each against the rest.
template <Loss L = SquaredLoss, Penalty P = ElasticNetPenalty, Optimizer Method = Auto>
struct LinearEstimator {
  static_assert(!(detail::HasProx<L> && detail::needs_smooth_loss<Method>),
                "this loss has a kink, so it needs Auto or a stochastic optimizer");
  static_assert(std::same_as<P, ElasticNetPenalty> || !detail::is_smooth_only<Method>,
                "this penalty needs Auto, ProximalGradient or a stochastic optimizer");

  [[no_unique_address]] detail::ByName by_name{};
  L loss{};
  P penalty{};
  bool fit_intercept = true;
  /// Only for a loss that classifies.
  ClassWeights class_weights{};
  Method optimizer{};

  static void list_settings(auto& self, auto& list) {
    list("loss", self.loss)("penalty", self.penalty)("fit_intercept", self.fit_intercept);
    list("class_weights", self.class_weights)("optimizer", self.optimizer);
  }

  template <DesignMatrix Data, Targets Y>
    requires(detail::task_of<L> == Task::regression)
  [[nodiscard]] detail::RegressorOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_linear(statement(), X, y, options);
  }

  template <DesignMatrix Data, Labels Y>
    requires(detail::has_classes(detail::task_of<L>))
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_linear(statement(), X, y, options);
  }

  template <DesignMatrix Data>
    requires(detail::task_of<L> == Task::survival)
  [[nodiscard]] CoxModel fit(const Data& X, const Survival& y, const FitOptions& options = {}) const {
    return detail::fit_linear(statement(), X, y, options);
  }

  /// The same for rows that are not all in memory. It needs a smooth loss, and one of the library's penalties.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(statement(), rows, options);
  }

 private:
  friend detail::Access;

  [[nodiscard]] detail::Statement<L, Method, P> statement() const {
    return {.loss = loss,
            .penalty = penalty,
            .fit_intercept = fit_intercept,
            .class_weights = class_weights,
            .optimizer = optimizer};
  }
};

}  // namespace ridgeline
