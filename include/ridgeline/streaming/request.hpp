#pragma once

// An estimator asks a source of rows for one fit, by its `Statement`, or for a path, by a `PathStatement`.

#include <ridgeline/engine/streaming.hpp>
#include <ridgeline/general/path.hpp>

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
  static_assert(Stated::penalty_kind != PenaltyKind::prox_only,
                "rows that are not all in memory need an ElasticNetPenalty or a GroupLassoPenalty; for another, see "
                "OnlineLearner");
}

/// The statement behind a request.
template <class Stated>
const Stated& statement_of(const Stated& statement) {
  return statement;  // NOLINT(bugprone-return-const-ref-from-parameter): a request outlives its fit
}

template <class Stated>
const Stated& statement_of(const PathStatement<Stated>& path) {
  return path.statement;
}

/// The model that a request asks for, or the models along its path.
template <class Scalar, int Outputs, class Stated, class Label>
auto answer(const Stated& statement, const Problem& problem, const std::vector<Label>& classes,
            const FitOptions& options, FunctionRef<void(Solution&)> finish) {
  const Matrix start = checked_start(options.start, problem.features(), problem.outputs());
  Solution solution = solve(problem, statement.optimizer, start, options.on_iteration);
  finish(solution);
  return make_model<Scalar, Outputs>(statement, classes, std::move(solution), options.warn);
}

template <class Scalar, int Outputs, class Stated, class Label>
auto answer(const PathStatement<Stated>& path, const Problem& problem, const std::vector<Label>& classes,
            const FitOptions& options, FunctionRef<void(Solution&)> finish) {
  if (is_summable<Stated>) check_one_output(*problem.targets, "a path needs");
  return follow_path<Scalar, is_summable<Stated> ? 1 : Outputs>(path, problem, classes, options, finish);
}

/// The same for the problem that `state` gives its argument. `classes` must be known by then.
template <class Scalar, int Outputs, class Request, class Label>
auto answer(const Request& request, FunctionRef<void(UseProblem)> state, const std::vector<Label>& classes,
            const FitOptions& options) {
  check_can_stream<std::remove_cvref_t<decltype(statement_of(request))>>();
  statement_of(request).check();
  statement_of(request).check_needs_no_search();
  const FitScope scope(options);
  decltype(answer<Scalar, Outputs>(request, Problem{}, classes, options,
                                   std::declval<FunctionRef<void(Solution&)>>())) result;
  state([&](const Problem& problem, const InputForm& input, FunctionRef<void(Solution&)> finish) {
    result = answer<Scalar, Outputs>(request.given(input), problem, classes, options, finish);
  });
  return result;
}

}  // namespace ridgeline::detail
