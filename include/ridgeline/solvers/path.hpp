#pragma once

#include <ridgeline/solvers/bayes/ridge_spectrum.hpp>
#include <ridgeline/solvers/l1/screened_path.hpp>
#include <ridgeline/solvers/solve.hpp>

// One problem at a falling sequence of multiples of its penalty.

namespace ridgeline::detail {

/// How far a path has come.
struct PathProgress {
  std::span<const double> lambdas;
  PathVisitor visit;
  const Latch& latch;
  std::size_t done = 0;
  bool is_cancelled = false;
  Matrix last{};

  /// Visits `fit(lambda, the last parameters)` for each penalty before the one at `end`.
  void advance_to(std::size_t end, FunctionRef<Solution(double, const Matrix&)> fit) {
    for (; done < end && !is_cancelled; ++done) {
      Solution solution = latch.run([&] { return fit(lambdas[done], last); });
      last = solution.parameters;
      is_cancelled = solution.report.status == Status::cancelled;
      visit(static_cast<Index>(done), std::move(solution));
    }
  }
};

/// The least multiple of the L1 penalty at which every coefficient that it applies to is zero: the largest ratio of
/// gradient to penalty, once the unpenalized parameters are fitted. It standardizes the rows.
template <Reach reach>
double Solvers<reach>::largest_lambda(const Problem& problem) {
  const Vector none = Vector::Zero(problem.rows->features());
  problem.rows->standardize(none);
  const RowLoss loss = problem.standardized_loss();
  Objective objective(*problem.rows, loss, {problem.penalty.l1, none});
  const Point at = unpenalized_fit(objective, NullModel(objective));
  const Vector& l1 = objective.l1();
  double multiple = 0;
  for (Index i = 0; i < at.x.size(); ++i) {
    if (l1[i % l1.size()] > 0) multiple = std::max(multiple, std::abs(at.gradient[i]) / l1[i % l1.size()]);
  }
  constexpr double rounding = 1e-12;  // of a gradient that depends on fitted coefficients
  return objective.free_features().empty() && loss.properties().is_quadratic ? multiple : multiple * (1 + rounding);
}

/// Solves `problem` with its penalty times each of `lambdas`, each from the last solution, until a fit is cancelled.
template <Reach reach>
void Solvers<reach>::follow_path(const Problem& problem, std::span<const double> lambdas, const Auto& settings,
                                 const IterationCallback& on_iteration, PathVisitor visit) {
  const Latch latch(on_iteration);
  PathProgress path{lambdas, visit, latch};
  if constexpr (reaches(reach, Algorithm::proximal_newton)) {
    const Shape shape = shape_of(*problem.rows, problem.scores, std::ssize(problem.parts), false);
    const PathMethod method = plan_path(shape, problem.loss->properties(), properties_of(problem.penalty));
    // At lambda = 0 there is no L1 term, so those fits are left to `solve`.
    const auto positive = lambdas.first(lambdas.size() - std::count(lambdas.begin(), lambdas.end(), 0.0));
    if (method != PathMethod::warm_starts && !positive.empty()) {
      problem.rows->standardize(Vector::Zero(shape.features));
      const RowLoss loss = problem.standardized_loss();
      const Subproblem part{*problem.rows, {&loss, 1}, problem.penalty};
      const Monitor fresh(settings, latch.callback(), problem.objective_factor, part.target_unit());
      const auto follow = [&](auto solver) {
        path.advance_to(positive.size(), [&](double /*lambda*/, const Matrix& /*last*/) {
          auto [monitor, parameters] = solver.next();
          verify_optimum_is_finite(part, monitor, parameters);
          return in_user_terms(part, monitor, {std::move(parameters)});
        });
      };
      method == PathMethod::screened ? follow(ScreenedPath(part, positive, fresh))
                                     : follow(L1Path(part, positive, fresh, {}));
    }
  }
  path.advance_to(lambdas.size(), [&](double lambda, const Matrix& last) {
    return solve(problem.with_penalty_times(lambda), settings, last, latch.callback());
  });
}

template <Reach reach>
void Solvers<reach>::follow_path(const Problem& problem, std::span<const double> lambdas,
                                 const NamedOptimizer& optimizer, const IterationCallback& on_iteration,
                                 PathVisitor visit) {
  const Latch latch(on_iteration);
  PathProgress{lambdas, visit, latch}.advance_to(lambdas.size(), [&](double lambda, const Matrix& last) {
    return solve(problem.with_penalty_times(lambda), optimizer, last, latch.callback());
  });
}

/// The same for ridge, with `lambdas` in any order: `problem` is its sum form at lambda = 1. A fit comes from one
/// eigendecomposition where that resolves it, and then has no report.
template <Reach reach>
void Solvers<reach>::follow_ridge_path(const Problem& problem, std::span<const double> lambdas, PathVisitor visit) {
  std::optional<RidgeSpectrum> spectrum;
  if (spectrum_is_affordable(size_of(*problem.rows))) spectrum.emplace(spectrum_of(problem));
  PathProgress{lambdas, visit, Latch({})}.advance_to(lambdas.size(), [&](double lambda, const Matrix& last) {
    if (spectrum && spectrum->resolves(lambda)) return Solution{spectrum->parameters(lambda), {}};
    return solve(problem.with_penalty_times(lambda), Auto{}, last, {});
  });
}

}  // namespace ridgeline::detail
