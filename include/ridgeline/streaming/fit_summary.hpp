#pragma once

#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/streaming/summary.hpp>
#include <ridgeline/general/path.hpp>

// The squared loss on rows that have been summed up: the ordinary solvers run on a few stand-in rows.

namespace ridgeline::detail {

/// Whether a `Summary` holds all that the statement's problem needs.
template <class Request>
inline constexpr bool is_summable = requires { requires Request::loss_properties.is_quadratic; };

template <class Stated>
inline constexpr bool is_summable<PathStatement<Stated>> = is_summable<Stated>;

template <class Stated>
constexpr void check_can_stream() {
  static_assert(Stated::is_auto,
                "rows that are not all in memory need the optimizer Auto; for SGD on them, see OnlineLearner");
  static_assert(Stated::loss_properties.smoothness != Smoothness::kinked && Stated::loss_properties.allows_newton,
                "rows that are not all in memory need a smooth loss, with `curvature` if it is multiclass; for "
                "another, see OnlineLearner");
  static_assert(Stated::penalty_kind != PenaltyKind::custom,
                "rows that are not all in memory need an ElasticNetPenalty or a GroupLassoPenalty; for another, see "
                "OnlineLearner");
}

inline void check_no_weights(const FitOptions& options) {
  if (options.weights.size() > 0) reject("give the weights with each chunk of rows, and not in the options of the fit");
  if (options.offset.size() > 0) reject("give the offset with each chunk of rows, and not in the options of the fit");
}

/// The statement's problem on the summary's stand-in rows. They are centred already, so it has no intercept.
template <class Stated>
Problem summary_problem(const Stated& statement, const Summary& summary) {
  check_can_stream<Stated>();
  statement.check();
  if (summary.rows() == 0) reject("there are no rows, or all weights are zero");
  auto [X, Y, resolutions] = summary.sufficient_statistics(statement.fit_intercept);
  const Vector weights = Vector::Constant(X.rows(), summary.total_weight() / static_cast<double>(X.rows()));
  auto design = design_over(DenseView(std::make_shared<const Matrix>(std::move(X))), weights, false, epsilon);
  design->set_resolutions(std::move(resolutions));
  return statement.erased().problem(design, std::move(Y), 0);
}

template <class Scalar, int Outputs, class Stated>
LinearRegressor<Scalar, Outputs> fit_summary(const Stated& statement, const Summary& summary,
                                             const FitOptions& options) {
  const FitScope scope(options);
  const Problem problem = summary_problem(statement, summary);
  const Matrix start = checked_start(options.start, problem.rows->features(), problem.outputs());
  Solution solution = detail::solve(problem, erased(statement.optimizer), start, options.on_iteration);
  if (statement.fit_intercept) summary.set_intercepts(solution.parameters);
  return make_model<Scalar, Outputs>(statement, std::vector<double>(), std::move(solution), options.warn);
}

template <class Scalar, int Outputs, class Stated>
ModelPath<LinearRegressor<Scalar>> fit_summary(const PathStatement<Stated>& path, const Summary& summary,
                                               const FitOptions& options) {
  const FitScope scope(options);
  const auto add_intercepts = [&](Solution& solution) {
    if (path.statement.fit_intercept) summary.set_intercepts(solution.parameters);
  };
  if (summary.outputs() > 1) reject("a path needs one output, but y has ", summary.outputs(), " columns");
  return follow_path<Scalar, 1>(path, summary_problem(path.statement, summary), std::vector<double>(), options,
                                add_intercepts);
}

}  // namespace ridgeline::detail
