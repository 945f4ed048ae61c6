#pragma once

#include <ridgeline/engine/problem/hessian.hpp>
#include <ridgeline/engine/problem/problem_scale.hpp>
#include <ridgeline/views/make_design.hpp>

namespace ridgeline::detail {

/// Minimizes over the intercepts and the unpenalized `features` alone, by Newton's method, and updates `x`
/// and its `scores`. With no features it never reads X. Returns false if it finds no minimum.
inline bool minimize_unpenalized(const Objective& objective, const Indices& features, Vector& x, Matrix& scores) {
  constexpr int most_steps = 100;
  constexpr double last_step = 1e-8;  // the one after it would be below rounding
  const StandardizedMatrix& design = objective.matrix();
  Indices rows = features;
  rows.push_back(design.features());
  const Index m = std::ssize(rows);
  const Index count = m * objective.outputs();
  const Indices places = objective.places_of(features);
  const Vector first = gather(x, places);
  const Matrix base = scores;
  const Iterate here{x, scores};
  const auto evaluate = [&](Vector change) {
    for (Index i = 0; i < count; ++i) x[places[i]] = first[i] + change[i];
    scores = objective.scores_of(features, as_matrix(change, m));
    scores += base;
    const Matrix sums = objective.reduce(here, by_sum, [&](const ScoredRows& some) {
      Matrix D = some.scores;
      const double value = some.loss.differentiate_all(D);
      if (features.empty()) return with_last(some.design.intercept_gradient(D), value);
      return with_last(gather_rows(some.design.transposed_times(D), rows), value);
    });
    return Point{.x = std::move(change), .gradient = ConstVectorMap(sums.data(), count), .value = sums(count)};
  };

  const ProblemScale size(objective, here);
  Point at = evaluate(Vector::Zero(count));
  bool is_minimum = false;
  for (int step = 0; step < most_steps && !is_minimum; ++step) {
    is_minimum = at.gradient.lpNorm<Eigen::Infinity>() <= 4 * epsilon * size.derivative;
    if (is_minimum) break;
    const NewtonCurvature local(objective, here, size, at.gradient.norm());
    const auto inverse = Hessian(local.rows, objective.l2(), features).inverse();
    if (!inverse) break;
    const Vector direction = -inverse->solve(at.gradient);
    is_minimum = at.gradient.norm() <= std::sqrt(last_step) * size.derivative &&
                 size.barely_moves(objective, here, features, direction, last_step);
    if (is_minimum) {
      at = evaluate(at.x + direction);
    } else if (wolfe_search(evaluate, at, direction, 1) != Step::taken) {
      at = evaluate(at.x);
      break;
    }
  }

  return is_minimum;
}

/// The best model with all coefficients zero, and the sizes there that the stopping rules refer to. For a
/// loss that Newton's method cannot take, the intercepts are zero too.
struct NullModel {
  explicit NullModel(const Objective& objective)
      : x(Vector::Zero(objective.size())), scores(large_zeros(objective.scores().rows(), objective.outputs())) {
    const StandardizedMatrix& rows = objective.matrix();
    const LossProperties& loss = objective.loss().properties();
    // With many classes, a row for each in place of all rows saves up to a fifth of an easy fit.
    const Vector classes = rows.is_pooled() ? Vector() : objective.loss().class_weights();
    if (classes.size() > 0 && classes.minCoeff() > 0) {
      const auto few = make_design(Matrix::Zero(classes.size(), 1), classes, rows.has_intercept());
      fit_intercepts(objective, *few, objective.loss().on_classes(few->weights()));
    } else if (!rows.is_pooled()) {
      start_intercept(objective);
      fit_intercepts(objective);
    } else {
      fit_intercepts(objective, rows_of_targets(rows), objective.loss());
      // Class totals, or a mean and a variance under the squared loss, say everything. Else they only give a start.
      if ((loss.task == Task::regression && !loss.is_quadratic) || objective.loss().has_offsets())
        fit_intercepts(objective);
    }
    size.check_range();
  }

  Vector x;
  Matrix scores;
  ProblemScale size;
  bool separates = false;  ///< Even the intercepts alone have no finite optimum, as when every count is zero.

 private:
  /// From a few rows with one feature, whose targets sum up the objective's.
  void fit_intercepts(const Objective& objective, const Design& rows, const RowLoss& loss) {
    const Objective few(rows, loss, {Vector::Zero(1), Vector::Zero(1)});
    Matrix all_scores = std::exchange(scores, few.scores());
    x.setZero(few.size());
    start_intercept(few);
    fit_intercepts(few);
    const Index cols = objective.matrix().cols();
    x.setZero(objective.size());
    for (Index k = 0; k < objective.outputs(); ++k) all_scores.col(k).setConstant(x[(k + 1) * cols - 1] = scores(0, k));
    scores = std::move(all_scores);
  }

  void start_intercept(const Objective& objective) {
    const double first = objective.matrix().has_intercept() ? objective.loss().first_intercept() : 0.0;
    if (first != 0) scores.setConstant(x[objective.matrix().features()] = first);
  }

  void fit_intercepts(const Objective& objective) {
    const LossProperties& loss = objective.loss().properties();
    if (loss.smoothness != Smoothness::kinked && loss.allows_newton) minimize_unpenalized(objective, {}, x, scores);
    size = ProblemScale(objective, {x, scores});
    separates = loss.may_be_unbounded && objective.least_margin({x, scores}) > 0;
  }
};

/// The best point whose penalized coefficients are all zero, evaluated. An L1 path starts there.
inline Point unpenalized_fit(Objective& objective, const NullModel& null) {
  Vector x = null.x;
  Matrix scores = null.scores;
  if (!objective.free_features().empty()) minimize_unpenalized(objective, objective.free_features(), x, scores);
  return objective.evaluate(std::move(x), std::move(scores));
}

}  // namespace ridgeline::detail
