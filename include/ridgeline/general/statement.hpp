#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/core/survival.hpp>
#include <ridgeline/engine/statement.hpp>
#include <ridgeline/general/algorithms_for.hpp>
#include <ridgeline/losses/constraint.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/penalty.hpp>
#include <ridgeline/models/origin.hpp>
#include <ridgeline/views/erased_optimizer.hpp>
#include <ridgeline/views/make_design.hpp>
#include <ridgeline/views/open_scale.hpp>

// From an estimator's settings and a user's data to a `Problem`.

namespace ridgeline::detail {

/// All that an estimator says about its problem before it sees data. Fitting, paths, choosing lambda, streaming and
/// online learning start from this, and never ask which estimator made it. `kind` can promise that the penalty is a
/// plain L2 term.
template <Loss L, Optimizer Method, Penalty P = ElasticNetPenalty, PenaltyKind kind = kind_of<P>>
struct Statement {
  static constexpr LossProperties loss_properties = properties_of_loss<L>;
  static constexpr PenaltyKind penalty_kind = kind;
  static constexpr bool classifies = has_classes(task_of<L>);
  static constexpr bool is_auto = std::same_as<Method, Auto>;
  static constexpr Link link = link_of<L>;

  static_assert(classifies ? link != Link::log : suits_regression(link), "a loss's link must suit its task");
  static_assert(!HasNonConstMember<L>, "a loss's members must be const or static");

  L loss{};
  P penalty{};
  LambdaRule lambda_rule = LambdaRule::given;
  bool fit_intercept = true;
  ClassWeights class_weights{};
  Method optimizer{};
  /// If not zero, the objective is  sum_factor * (summed loss + penalty),  and the penalty must be an L2 term alone.
  double sum_factor = 0;
  double threshold = 0.5;  ///< of a model with the logistic link
  /// For the message when there are too many classes.
  const char* name = "this loss";
  const char* advice = "";

  InputForm input{};  ///< of the data, once that is known
  bool has_estimated_scale = false;

  [[nodiscard]] Statement given(InputForm form) const {
    Statement own = *this;
    own.input = std::move(form);
    return own;
  }

  [[nodiscard]] bool has_intercept() const { return fit_intercept || ignores_shift(task_of<L>); }

  /// What the model of this problem remembers.
  [[nodiscard]] Origin origin() const {
    if constexpr (task_of<L> == Task::multiclass || IsCoupled<L>) {
      return {input};
    } else {
      return {input, model_loss(loss)};
    }
  }

  /// Adds what was left out to a fit's report.
  void name_settings([[maybe_unused]] Report& report) const {
    if constexpr (HasLambda<P>) {
      if (lambda_rule == LambdaRule::stretched) name_assumed_lambda(report, penalty.lambda);
    }
    if constexpr (HasScale<L>) {
      if (has_estimated_scale) report.settings.push_back(ScaleOf<L>::rule().used(loss.*ScaleOf<L>::setting));
    }
  }

  /// If the loss's scale is left out, sets it to `estimate(erased())`.
  void settle_scale([[maybe_unused]] const auto& estimate) {
    if constexpr (HasScale<L>) {
      if ((loss.*ScaleOf<L>::setting).is_given) return;
      loss.*ScaleOf<L>::setting = estimate(erased());
      has_estimated_scale = true;
    }
  }

  /// For rows that come in chunks or one by one.
  void check_needs_no_search() const {
    static_assert(!IsCoupled<L>, "Cox's loss, and one with parameters of its own, need all rows in memory at once");
    if (lambda_rule == LambdaRule::cross_validated) reject_left_out("lambda");
    if constexpr (HasScale<L>) {
      if (!(loss.*ScaleOf<L>::setting).is_given) reject_left_out(ScaleOf<L>::rule().name);
    }
  }

  [[nodiscard]] static Matrix with_offset(Matrix targets, const Vector& offset) {
    return targets_with_offset(std::move(targets), offset, loss_properties);
  }

  /// Rejects the settings that are wrong for any data.
  void check() const {
    if constexpr (kind != PenaltyKind::prox_only) check_penalty(penalty);
    if constexpr (is_auto) check_stopping_rule(optimizer.tolerance, optimizer.max_iterations);
    check_fraction("threshold", threshold);
    check_class_weights();
  }

  void check_class_weights() const {
    if (!classifies && numbers_of(class_weights).size() > 0)
      reject(at_setting("class_weights"), " needs a loss that classifies");
  }

  /// What the engine takes. Rows that may be a `Pool` need further algorithms.
  template <bool may_be_pooled = false>
  [[nodiscard]] ErasedStatement erased() const {
    const auto weights = [own = penalty](Index features, const Indices& levels) {
      return penalty_weights(own, features, levels);
    };
    return {.loss = erased_loss(loss),
            .penalty = weights,
            .optimizer = detail::erased(optimizer),
            .algorithms = algorithms_for<L, kind, may_be_pooled>(),
            .fit_intercept = has_intercept(),
            .class_weights = class_weights,
            .sum_factor = sum_factor,
            .name = name,
            .advice = advice,
            .input = input,
            .lambda_rule = lambda_rule,
            .scale = open_scale(loss)};
  }

  [[nodiscard]] std::vector<TargetCoding> parts(Index columns, Index classes) const {
    return parts_of_problem(loss_properties, columns, classes, input.has_offset, name, advice);
  }

  /// Lets the loss reject its settings or these targets.
  void check_targets([[maybe_unused]] const Matrix& targets) const {
    if constexpr (HasCheck<L>) {
      for (Index k = 0; k < targets.cols(); ++k) loss.check(Vector(targets.col(k)));
    }
  }
};

/// `statement` with the penalty whose multiples make a path.
template <class Stated>
Stated at_lambda_one(Stated statement) {
  static_assert(!std::same_as<decltype(statement.penalty), Constraint>, "a Constraint has no lambda, and so no path");
  if constexpr (HasLambda<decltype(statement.penalty)>) statement.penalty.lambda = 1;
  statement.lambda_rule = LambdaRule::given;
  return statement;
}

/// The statement of an estimator whose penalty is lambda |w|^2 / 2.
template <Loss L, Optimizer Method>
using L2Statement = Statement<L, Method, ElasticNetPenalty, PenaltyKind::even_l2>;

/// Checks the statement, the size of X, and y.
template <class Stated, DesignMatrix Data, class Y>
auto checked_response(const Stated& statement, const Data& X, const Y& y) {
  statement.check();
  check_not_empty(X.rows(), X.cols());
  if constexpr (Stated::classifies) {
    auto response = encode_labels(y, X.rows());
    if constexpr (requires { statement.loss.arrange(response); }) statement.loss.arrange(response);
    return response;
  } else {
    static_assert((Stated::loss_properties.task == Task::survival) == std::same_as<Y, Survival>,
                  "CoxLoss takes a Survival as y, and no other loss does");
    Response<double> response{checked_targets(y, X.rows())};
    statement.check_targets(response.targets);
    return response;
  }
}

template <class Stated, class Y>
using ResponseOf = decltype(checked_response(std::declval<Stated>(), Matrix(), std::declval<Y>()));

/// The problem on the rows of `X` that have weight. `targets` has a row for each row of `X`.
template <class Stated, DesignMatrix Data>
Problem make_problem(const Stated& statement, const Data& X, Matrix targets, Index classes, const Vector& weights) {
  return statement.erased().problem_on(make_design(X, weights, statement.has_intercept()), std::move(targets), classes);
}

}  // namespace ridgeline::detail
