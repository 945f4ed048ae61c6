#pragma once

#include <ridgeline/engine/column_extremes.hpp>
#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/problem/coupled_rows.hpp>
#include <ridgeline/engine/statement.hpp>
#include <ridgeline/views/make_design.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix targets_with_offset(Matrix targets, const Vector& offset, const LossProperties& loss) {
  if (offset.size() == 0) return targets;
  check_offset(offset, targets.rows());
  if (loss.task != Task::survival) check_offset_suits(targets.cols());
  if (loss.is_quadratic) {
    targets -= offset;
    check_finite("y less the offset", targets);
  } else {
    targets.conservativeResize(Eigen::NoChange, targets.cols() + 1);
    targets.rightCols(1) = offset;
  }
  return targets;
}

RIDGELINE_INLINE std::vector<TargetCoding> parts_of_problem(const LossProperties& loss, Index columns, Index classes,
                                                            bool has_offset, const char* name, const char* advice) {
  if (loss.is_coupled) {
    if (loss.task != Task::survival && columns > (has_offset ? 2 : 1))
      reject("a loss with parameters of its own needs one output, but y has ", columns);
    return {{.offset_column = has_offset ? columns - 1 : -1}};
  }
  const bool is_binary = loss.task == Task::binary;
  if (is_binary && classes > 2 && loss.link != Link::none)
    reject(at_setting("estimator", name), " needs two classes, but y has ", classes,
           *advice != 0 ? compose(": use ", at_setting("estimator", advice)) : Message());
  if (!has_offset) return is_binary ? codings_of_classes(classes) : codings_of_columns(columns);
  check_offset_suits(is_binary ? binary_problems(classes) : classes);
  return {{.positive_class = is_binary ? 1 : -1, .offset_column = loss.is_quadratic ? -1 : 1}};
}

RIDGELINE_INLINE void name_assumed_lambda(Report& report, double lambda) {
  report.settings.push_back(
      {.name = "lambda", .values = {lambda}, .source = "assumed, with narrow columns stretched to a range of 1"});
}

RIDGELINE_INLINE void reject_left_out(const char* name) {
  reject("rows in chunks or in updates need ", at_setting(name), " to be given, since estimating it takes all at once");
}

inline void stretch_narrow_columns(Problem& problem, const Matrix& extremes) {
  constexpr double least_range = 1e-152;  // whose square, times a default lambda, is still a normal double
  const bool was_even = (problem.penalty.l2.array() == problem.penalty.l2[0]).all();
  Vector stretch = Vector::Ones(problem.features());
  for (Index j = 0; j < extremes.cols(); ++j) {
    const double range = extremes(0, j) + extremes(1, j);
    if (range >= 1 || problem.rows->spread()[j] == 0 ||
        equal_but_for_rounding(-extremes(1, j), extremes(0, j), epsilon))
      continue;
    if (range < least_range)
      reject(at_column(j), " of X has a range of ", range, ", too small to stretch: rescale it, or give ",
             at_setting("lambda"));
    stretch[j] = 1 / range;
    problem.penalty.l1[j] *= range;
    problem.penalty.l2[j] *= range * range;
  }
  if (was_even && stretch.maxCoeff() > 1) problem.stretch = std::move(stretch);
}

RIDGELINE_INLINE Problem ErasedStatement::problem(const std::shared_ptr<StandardizedMatrix>& rows, Matrix targets,
                                                  Index classes) const {
  const LossProperties& properties = loss->properties();
  const Index columns = targets.cols();
  if (const bool is_joint = properties.task == Task::multiclass; classes > 2)
    check_class_memory(classes, rows->is_pooled() ? 0 : rows->rows(), is_joint ? 7 : 0, rows->features(),
                       is_joint ? 24 : 4);
  Problem made{.rows = rows,
               .targets = std::make_shared<const Matrix>(std::move(targets)),
               .loss = loss,
               .penalty = penalty(rows->features(), input.levels),
               .parts = parts_of_problem(properties, columns, classes, input.has_offset, name, advice),
               .algorithms = algorithms,
               .scores = properties.task == Task::multiclass ? classes : 1};
  if (properties.is_coupled)
    made.coupled =
        std::make_shared<const CoupledRows>(*loss, *made.targets, made.design().weights(),
                                            input.has_offset ? Vector(made.targets->rightCols(1)) : Vector());
  if (lambda_rule == LambdaRule::stretched)
    stretch_narrow_columns(made, extremes.size() > 0 ? extremes : column_extremes(made.design()));
  if (sum_factor > 0) made.divide_penalty_by_weight(sum_factor);
  if (classifies() && properties.has_check) loss->check(made.parts[0](*made.targets));
  if (made.penalty.couples_outputs() && made.parts.size() > 1) made.join_parts();
  return made;
}

RIDGELINE_INLINE Problem ErasedStatement::problem_on(const std::shared_ptr<Design>& design, Matrix targets,
                                                     Index classes) const {
  return problem(design, kept_rows_of(std::move(targets), *design), classes);
}

}  // namespace ridgeline::detail
