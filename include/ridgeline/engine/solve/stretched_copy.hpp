#pragma once

#include <ridgeline/engine/solution.hpp>
#include <ridgeline/engine/solve/plan.hpp>

// A default lambda stretches narrow columns by easing their penalty. But some methods need one L2 penalty for all
// columns: those for wide rows, dual ascent, and lazy SGD. Spectra and weighted word counts need these methods, so
// there a copy of the columns is stretched instead.

namespace ridgeline::detail {

inline bool can_stretch_copy(const Problem& problem) {
  return problem.stretch.size() > 0 && !problem.rows->is_pooled() && !problem.rows->is_standardized();
}

inline double unstretched_l2(const Problem& problem) {
  return problem.penalty.l2[0] * problem.stretch[0] * problem.stretch[0];
}

/// Whether `Auto` would begin with another method on the copy.
inline bool gains_by_stretched_copy(const Problem& problem, Situation situation) {
  const std::string_view on_these_rows = plan(situation)[0].name;
  const StandardizedMatrix& rows = *problem.rows;
  situation.shape.row_influence = row_influence(rows, rows.spread().cwiseProduct(problem.stretch).squaredNorm() +
                                                          rows.mean().cwiseProduct(problem.stretch).squaredNorm());
  situation.penalty.is_even = true;
  situation.penalty.l2 = unstretched_l2(problem);
  return plan(situation)[0].name != on_these_rows;
}

/// Has `solve` work on the copy, and returns the solution of `problem`.
inline Solution solve_stretched_copy(const Problem& problem, Matrix start,
                                     FunctionRef<Solution(const Problem&, const Matrix&)> solve) {
  const Index p = problem.features();
  Problem copy = problem;
  const Vector stretch = std::exchange(copy.stretch, {});
  copy.rows = problem.design().with_columns_times(stretch);
  copy.penalty = {problem.penalty.l1.cwiseProduct(stretch), Vector::Constant(p, unstretched_l2(problem))};
  for (Index k = 0; k < start.cols(); ++k) start.col(k).head(p).array() /= stretch.array();
  Solution solution = solve(copy, start);
  for (Index k = 0; k < solution.parameters.cols(); ++k) solution.parameters.col(k).head(p).array() *= stretch.array();
  return solution;
}

}  // namespace ridgeline::detail
