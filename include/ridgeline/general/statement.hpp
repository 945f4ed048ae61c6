#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/general/solvers.hpp>
#include <ridgeline/linalg/make_design.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/penalty.hpp>

// From an estimator's settings and a user's data to a `Problem`.

namespace ridgeline::detail {

/// All that an estimator says about its problem before it sees data. Fitting, paths, choosing lambda, streaming and
/// online learning start from this, and never ask which estimator made it. `kind` can promise that the penalty is a
/// plain L2 term.
template <Loss L, Optimizer Method, Penalty P = ElasticNetPenalty,
          PenaltyKind kind = std::same_as<P, ElasticNetPenalty> ? PenaltyKind::elastic_net : PenaltyKind::custom>
struct Statement {
  static constexpr LossProperties loss_properties = properties_of_loss<L>;
  static constexpr PenaltyKind penalty_kind = kind;
  static constexpr bool classifies = task_of<L> != Task::regression;
  static constexpr bool is_auto = std::same_as<Method, Auto>;
  static constexpr Link link = link_of<L>;

  static_assert(link == Link::none || classifies != (link == Link::log), "a loss's link must suit its task");
  static_assert(!HasNonConstMember<L>, "a loss's members must be const or static");

  template <Storage storage>
  using SolversOn = SolversFor<reach_of(storage, properties_of_loss<L>, kind)>;
  template <DesignMatrix Data>
  using Solvers = SolversOn<Sparse<Data> ? Storage::sparse : Storage::dense>;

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
    made.penalty = penalty_weights(penalty, made.rows->features());
    made.parts = parts(made.targets->cols(), classes);
    made.scores = task_of<L> == Task::multiclass ? classes : 1;
    if (sum_factor > 0) made.divide_penalty_by_weight(sum_factor);
    if (classifies && HasCheck<L>) check_targets(made.parts[0](*made.targets));
    if constexpr (kind == PenaltyKind::custom) {
      if (made.penalty.couples_outputs() && made.parts.size() > 1) made.join_parts();
    }
    return made;
  }

  /// A regression has a part for each column of y. A binary loss has one for the second of two classes, or one for each
  /// of more, against the rest.
  [[nodiscard]] std::vector<TargetCoding> parts(Index columns, Index classes) const {
    if (task_of<L> != Task::binary) return codings_of_columns(columns);
    if (classes > 2 && link != Link::none) reject(name, " needs two classes, but y has ", classes, advice);
    return codings_of_classes(classes);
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
