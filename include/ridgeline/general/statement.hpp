#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/general/solvers.hpp>
#include <ridgeline/linalg/make_design.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/penalty.hpp>
#include <ridgeline/models/origin.hpp>

// From an estimator's settings and a user's data to a `Problem`.

namespace ridgeline::detail {

template <Penalty P>
inline constexpr PenaltyKind kind_of = std::same_as<P, ElasticNetPenalty>   ? PenaltyKind::elastic_net
                                       : std::same_as<P, GroupLassoPenalty> ? PenaltyKind::groups
                                                                            : PenaltyKind::custom;

/// All that an estimator says about its problem before it sees data. Fitting, paths, choosing lambda, streaming and
/// online learning start from this, and never ask which estimator made it. `kind` can promise that the penalty is a
/// plain L2 term.
template <Loss L, Optimizer Method, Penalty P = ElasticNetPenalty, PenaltyKind kind = kind_of<P>>
struct Statement {
  static constexpr LossProperties loss_properties = properties_of_loss<L>;
  static constexpr PenaltyKind penalty_kind = kind;
  static constexpr bool classifies = task_of<L> != Task::regression;
  static constexpr bool is_auto = std::same_as<Method, Auto>;
  static constexpr Link link = link_of<L>;

  static_assert(classifies ? link != Link::log : suits_regression(link), "a loss's link must suit its task");
  static_assert(!HasNonConstMember<L>, "a loss's members must be const or static");

  template <Storage storage>
  using SolversOn = SolversFor<reach_of(storage, properties_of_loss<L>, kind)>;
  template <DesignMatrix Data>
  using Solvers = SolversOn<Dense<Data> ? Storage::dense : Storage::sparse>;

  L loss{};
  P penalty{};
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

  [[nodiscard]] Statement given(InputForm form) const {
    Statement own = *this;
    own.input = std::move(form);
    return own;
  }

  /// What the model of this problem remembers.
  [[nodiscard]] Origin origin() const {
    if constexpr (classifies) {
      return {input};
    } else {
      return {input, model_loss(loss)};
    }
  }

  /// The targets as `problem` takes them. An offset becomes their last column, but the squared loss only needs it
  /// subtracted.
  [[nodiscard]] static Matrix with_offset(Matrix targets, const Vector& offset) {
    if (offset.size() == 0) return targets;
    check_offset(offset, targets.rows());
    check_offset_suits(targets.cols());
    if constexpr (loss_properties.is_quadratic) {
      targets -= offset;
      check_finite("y less the offset", targets);
    } else {
      targets.conservativeResize(Eigen::NoChange, 2);
      targets.col(1) = offset;
    }
    return targets;
  }

  /// Rejects the settings that are wrong for any data.
  void check() const {
    if constexpr (kind != PenaltyKind::custom) check_penalty(penalty);
    if constexpr (is_auto) check_stopping_rule(optimizer.tolerance, optimizer.max_iterations);
    check_fraction("threshold", threshold);
    check_class_weights();
  }

  void check_class_weights() const {
    if (!classifies && numbers_of(class_weights).size() > 0) reject("class_weights needs a loss that classifies");
  }

  /// The problem on these rows. `targets` has a row for each of `rows_of_targets`; `classes` is zero in a regression.
  [[nodiscard]] Problem problem(const std::shared_ptr<StandardizedMatrix>& rows, Matrix targets, Index classes) const {
    Problem made{.rows = rows,
                 .targets = std::make_shared<const Matrix>(std::move(targets)),
                 .loss = std::make_shared<const ErasedLoss<L>>(loss),
                 .penalty = {},
                 .parts = {}};
    made.penalty = penalty_weights(penalty, made.rows->features(), input.levels);
    made.parts = parts(made.targets->cols(), classes);
    made.scores = task_of<L> == Task::multiclass ? classes : 1;
    if (sum_factor > 0) made.divide_penalty_by_weight(sum_factor);
    if (classifies && HasCheck<L>) check_targets(made.parts[0](*made.targets));
    if constexpr (kind == PenaltyKind::custom || kind == PenaltyKind::groups) {
      if (made.penalty.couples_outputs() && made.parts.size() > 1) made.join_parts();
    }
    return made;
  }

  /// A regression has a part for each column of y. A binary loss has one for the second of two classes, or one for each
  /// of more, against the rest.
  [[nodiscard]] std::vector<TargetCoding> parts(Index columns, Index classes) const {
    constexpr bool is_binary = task_of<L> == Task::binary;
    if (is_binary && classes > 2 && link != Link::none) reject(name, " needs two classes, but y has ", classes, advice);
    if (!input.has_offset) return is_binary ? codings_of_classes(classes) : codings_of_columns(columns);
    check_offset_suits(is_binary ? binary_problems(classes) : classes);
    return {{.positive_class = is_binary ? 1 : -1, .offset_column = loss_properties.is_quadratic ? -1 : 1}};
  }

  /// Lets the loss reject its settings or these targets.
  void check_targets([[maybe_unused]] const Matrix& targets) const {
    if constexpr (HasCheck<L>) {
      for (Index k = 0; k < targets.cols(); ++k) loss.check(Vector(targets.col(k)));
    }
  }
};

/// The statement of an estimator whose penalty is lambda |w|^2 / 2.
template <Loss L, Optimizer Method>
using L2Statement = Statement<L, Method, ElasticNetPenalty, PenaltyKind::even_l2>;

template <class Stated, class Y>
using ResponseOf = Response<std::conditional_t<Stated::classifies, LabelOf<Y>, double>>;

/// Checks the statement, the size of X, and y.
template <class Stated, DesignMatrix Data, class Y>
ResponseOf<Stated, Y> checked_response(const Stated& statement, const Data& X, const Y& y) {
  statement.check();
  check_not_empty(X.rows(), X.cols());
  if constexpr (Stated::classifies) {
    return encode_labels(y, X.rows());
  } else {
    Response<double> response{checked_targets(y, X.rows())};
    statement.check_targets(response.targets);
    return response;
  }
}

/// The problem on the rows of `X` that have weight. `targets` has a row for each row of `X`.
template <class Stated, DesignMatrix Data>
Problem make_problem(const Stated& statement, const Data& X, Matrix targets, Index classes, const Vector& weights) {
  std::shared_ptr<Design> design = make_design(X, weights, statement.fit_intercept);
  if (design->rows() < targets.rows()) targets = gather_rows(targets, design->kept_rows());
  return statement.problem(design, std::move(targets), classes);
}

}  // namespace ridgeline::detail
