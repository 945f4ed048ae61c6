#pragma once

#include <ridgeline/classification/fit_classifier.hpp>
#include <ridgeline/losses/penalty.hpp>
#include <ridgeline/regression/fit_regressor.hpp>
#include <ridgeline/solvers/any_loss.hpp>

namespace ridgeline {

/// A linear model for any `Loss` and `Penalty`: minimizes, with S the sum of the weights s,
///
///     sum_i s_i loss(w.x_i + b, y_i) / S + penalty(w).
///
///     auto model = ridgeline::LinearEstimator{.loss = ridgeline::HuberLoss{}, .penalty = {.lambda = 0.1}}.fit(X, y);
///
/// The loss's `task` decides whether it returns a `LinearRegressor` or a `LinearClassifier`. A binary loss fits
/// more than two classes each against the rest.
template <Loss L = SquaredLoss, Penalty P = ElasticNetPenalty, Optimizer Method = Auto>
struct LinearEstimator {
  static_assert(!(detail::HasProx<L> && detail::needs_smooth_loss<Method>),
                "this loss has a kink, so it needs Auto or a stochastic optimizer");
  static_assert(std::same_as<P, ElasticNetPenalty> || !detail::is_smooth_only<Method>,
                "a penalty of your own needs Auto, ProximalGradient or a stochastic optimizer");

  [[no_unique_address]] detail::ByName by_name{};
  L loss{};
  P penalty{};
  bool fit_intercept = true;
  Method optimizer{};

  template <DesignMatrix Data, Targets Y>
    requires(detail::task_of<L> == Task::regression)
  [[nodiscard]] detail::RegressorOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const UserPenalty owner(penalty);
    const auto solve_all = [&](Design& design, const Matrix& targets) {
      const auto loss_of = [&](Index k) {
        check_loss(loss, to_vector(column(targets, k)));
        return BoundLoss(loss, design.weights(), gather(column(targets, k), design.kept_rows()));
      };
      return solve_each(design, targets.cols(), loss_of, owner.weights(design.features()), optimizer, options);
    };
    return fit_regressor(X, y, fit_intercept, options, solve_all, link_of<L>);
  }

  template <DesignMatrix Data, Labels Y>
    requires(detail::task_of<L> != Task::regression)
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const UserPenalty owner(penalty);
    const auto solve_all = [&](Design& design, const Vector& codes, Index classes) {
      const PenaltyWeights weights = owner.weights(design.features());
      if constexpr (task_of<L> == Task::binary) {
        if (classes > 2 && link_of<L> != Link::none) reject("this loss needs two classes, but y has ", classes);
        check_loss(loss, signs_of_problem(codes, 0, classes));
        const auto loss_of = [&](Index k) {
          return BoundLoss(loss, design.weights(), signs_of_problem(codes, k, classes));
        };
        return solve_each(design, binary_problems(classes), loss_of, weights, optimizer, options);
      } else {
        check_loss(loss, codes);
        const BoundLoss bound(loss, design.weights(), codes, classes);
        const Matrix start = checked_start(options.start, design.features(), classes);
        Solution solution = solve_one(design, bound, weights, optimizer, start, options.on_iteration);
        if (HasCurvature<L>)
          centre_classes(solution.parameters, weights.custom != nullptr || sum_of(weights.l1) + sum_of(weights.l2) > 0);
        return solution;
      }
    };
    return fit_classifier(X, y, fit_intercept, {}, link_of<L>, options, solve_all);
  }
};

}  // namespace ridgeline
