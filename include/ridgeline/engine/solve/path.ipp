#pragma once

#include <ridgeline/engine/path.hpp>
#include <ridgeline/engine/proximal_newton/screened_path.hpp>
#include <ridgeline/engine/solve/path_progress.hpp>
#include <ridgeline/engine/solve/plan.hpp>
#include <ridgeline/engine/solve/user_terms.hpp>
#include <ridgeline/views/make_design.hpp>

namespace ridgeline::detail {

/// Whether the best fit with all penalized coefficients zero takes more than Newton's method.
inline bool start_needs_solve(const Problem& problem) {
  const PenaltyWeights& penalty = problem.penalty;

  const Vector penalized = penalty.on_features();
  bool has_bounds_alone = false;
  for (Index j = 0; j < penalized.size(); ++j)
    has_bounds_alone = has_bounds_alone || (penalized[j] == 0 && penalty.box.bounds(j));
  return has_bounds_alone || problem.loss->properties().smoothness != Smoothness::smooth;
}

/// The loss's gradient at that fit of part `k`, in the coordinates of the design, which must be standardized.
inline Matrix gradient_at_start(const Problem& problem, Index k) {
  const Vector penalized = problem.penalty.on_features();
  const RowLoss loss = problem.standardized_loss(k);
  Objective objective(*problem.rows, loss, {penalized, Vector::Zero(penalized.size())});
  if (!start_needs_solve(problem))
    return as_matrix(unpenalized_fit(objective, NullModel(objective)).gradient, problem.rows->cols()) /
           loss.coding().unit;

  Problem rest = problem.part(k);
  if (problem.rows->is_pooled()) {
    // A pool has no copy with fewer features, so bounds hold the penalized ones at zero.
    const Index p = penalized.size();
    rest.penalty = {Vector::Zero(p), Vector::Zero(p), nullptr, {Vector::Zero(p), Vector::Zero(p)}};
    for (const Index j : objective.free_features()) {
      rest.penalty.box.lower[j] = problem.penalty.box.clamp(j, -infinity);
      rest.penalty.box.upper[j] = problem.penalty.box.clamp(j, infinity);
    }
    Matrix W = solve(rest, Auto{}, {}, {}).parameters;
    loss.from_user(W, 0);
    return as_matrix(objective.evaluate(flat(problem.rows->from_user(W))).gradient, p + 1) / loss.coding().unit;
  }

  const Design& design = problem.design();
  const Indices& free = objective.free_features();
  rest.rows = free.empty() ? make_design(Matrix::Zero(design.rows(), 1), design.weights(), design.has_intercept())
                           : design.subset(free);
  rest.penalty = {Vector::Zero(rest.rows->features()), Vector::Zero(rest.rows->features())};
  if (const Box box = in_design_units(problem.penalty, design).box; !box.empty() && !free.empty())
    rest.penalty.box = {gather(box.lower, free), gather(box.upper, free)};
  const Solution fit = solve(rest, Auto{}, {}, {});
  // On a kink, only the dual variables say which of its slopes a row has.
  if (fit.duals[0].size() == design.rows()) return design.transposed_times(fit.duals[0].cwiseProduct(design.weights()));
  return design.transposed_times(rest.row_loss().derivatives(rest.scores_at(fit.parameters)));
}

/// The least multiple of a user's penalty whose proximal map takes `descent` to zero, by bisection. Zero if there is
/// none.
inline double least_zeroing_multiple(const CustomPenalty& penalty, const Matrix& descent) {
  const auto is_zeroed = [&](double exponent) {
    Matrix W = descent;
    penalty.times(std::exp2(exponent))->prox(W, Matrix::Ones(W.rows(), W.cols()));
    return W.isZero(0);
  };
  constexpr double widest = 100;  // binary exponents
  double low = -widest;
  double high = widest;
  if (!is_zeroed(high)) return 0;
  for (int bit = 0; bit < 50; ++bit) (is_zeroed((low + high) / 2) ? high : low) = (low + high) / 2;
  return std::exp2(high);
}

/// Where many targets lie on a kink, as ties do, the loss has many gradients at the start, and the one at hand may give
/// too high a `bound` on the least lambda that zeroes every coefficient. Bisection finds that to within 2%.
inline double tighten_largest_lambda(const Problem& problem, double bound) {
  constexpr double closeness = 0.98;
  const auto objective_at = [&](double lambda) {
    return solve(problem.with_own_rows().with_penalty_times(lambda), Auto{.tolerance = 1e-10}, {}, {}).report.objective;
  };
  const double at_zero = objective_at(2 * bound);
  const auto zeroes_all = [&](double lambda) { return objective_at(lambda) >= (1 - 1e-9) * at_zero; };
  double low = 1e-3 * bound;
  double high = closeness * bound;
  if (!zeroes_all(high) || zeroes_all(low)) return bound;
  while (low < closeness * high) (zeroes_all(std::sqrt(low * high)) ? high : low) = std::sqrt(low * high);
  return high / closeness;
}

RIDGELINE_INLINE double largest_lambda(const Problem& problem) {
  const StandardizedMatrix& design = *problem.rows;
  const PenaltyWeights& penalty = problem.penalty;
  const Index p = design.features();
  problem.rows->standardize(Vector::Zero(p));
  Problem apart = problem;
  apart.split_parts();
  Matrix G(p + 1, problem.outputs());
  for (Index k = 0; k < std::ssize(apart.parts); ++k)
    G.middleCols(k * apart.scores, apart.scores) = gradient_at_start(apart, k);

  double multiple = 0;
  if (penalty.custom == nullptr || penalty.groups() != nullptr) {
    const PenaltyFactory factory(penalty);
    const RowLoss loss = problem.row_loss();
    Objective objective(design, loss, factory.weights());
    multiple = factory.make(objective)->dual_norms(flat(G)).maxCoeff();
  } else {
    for (Index j = 0; j < p; ++j) G.row(j) /= design.scale()[j] > 0 ? design.scale()[j] : 1.0;
    multiple = least_zeroing_multiple(*penalty.custom, -G.topRows(p));
  }
  // A gradient that depends on fitted parameters has their error.
  const bool is_exact = problem.loss->properties().is_quadratic && penalty.custom == nullptr &&
                        (penalty.l1.array() > 0 || design.spread().array() == 0).all();
  return is_exact ? multiple : multiple * (1 + (start_needs_solve(problem) ? 1e-6 : 1e-12));
}

RIDGELINE_INLINE void follow_path(const Problem& problem, std::span<const double> lambdas,
                                  const AnyOptimizer& optimizer, const IterationCallback& on_iteration,
                                  PathVisitor visit) {
  const Latch latch(on_iteration);
  PathProgress path{lambdas, visit, latch};
  if (optimizer.is_auto()) {
    const ProblemShape shape = shape_of(*problem.rows, problem.scores, std::ssize(problem.parts), false);
    const PathMethod method = plan_path(shape, problem.loss->properties(), properties_of(problem.penalty));
    // At lambda = 0 there is no penalty, so those fits are left to `solve`.
    const auto positive = lambdas.first(lambdas.size() - std::count(lambdas.begin(), lambdas.end(), 0.0));
    if (method != PathMethod::warm_starts && !positive.empty()) {
      problem.rows->standardize(Vector::Zero(shape.features));
      const RowLoss loss = problem.standardized_loss();
      const Subproblem part{*problem.rows, {&loss, 1}, problem.penalty};
      const Monitor fresh(optimizer.settings, latch.callback(), problem.objective_factor, part.target_unit());
      const PenaltyFactory penalty(problem.penalty);
      const auto follow = [&](auto solver) {
        path.advance_to(positive.size(), [&](double /*lambda*/, const Matrix& /*last*/) {
          auto [monitor, parameters] = solver.next();
          verify_optimum_is_finite(part, monitor, parameters);
          return in_user_terms(part, monitor, {std::move(parameters)});
        });
      };
      method == PathMethod::screened ? follow(ScreenedPath(part.design(), loss, penalty, positive, fresh))
                                     : follow(ContinuedPath(part.rows, loss, penalty, positive, fresh, {}));
    }
  }
  path.advance_to(lambdas.size(), [&](double lambda, const Matrix& last) {
    return solve(problem.with_penalty_times(lambda), optimizer, last, latch.callback());
  });
}

RIDGELINE_INLINE std::vector<double> geometric_grid(double first, double ratio, int count) {
  std::vector<double> grid(count, first);
  for (int i = 1; i < count; ++i) grid[i] *= std::pow(ratio, static_cast<double>(i) / (count - 1));
  return grid;
}

RIDGELINE_INLINE std::vector<double> lambdas_of(const Grid& grid, const Problem& problem, bool is_auto) {
  if (!problem.penalty.box.holds_zero())
    reject("a path needs ", at_setting("lower"), " <= 0 <= ", at_setting("upper"), " for every feature");
  if (!grid.lambdas.empty()) return grid.lambdas;
  // Finding the first one standardizes the rows, which a named optimizer and a user's penalty must get as they are.
  const bool can_share = problem.rows->is_pooled() || (is_auto && problem.penalty.custom == nullptr);
  Problem probe = can_share ? problem : problem.with_own_rows();
  const bool has_l1 = problem.penalty.l1.sum() > 0;
  double first = has_l1 || problem.penalty.custom != nullptr ? largest_lambda(probe) : 0.0;
  if (first > 0 && has_l1 && problem.loss->properties().smoothness == Smoothness::kinked)
    first = tighten_largest_lambda(probe, first);
  if (first == 0 && !has_l1) {
    probe.penalty = {problem.penalty.on_features(), Vector::Zero(problem.rows->features()), nullptr,
                     problem.penalty.box};
    first = largest_lambda(probe);
    first = first > 0 ? 100 * first : 1.0;
  }
  return geometric_grid(first, grid.min_ratio, grid.count);
}

}  // namespace ridgeline::detail
