#include <ridgeline/losses/absolute_loss.hpp>
#include <ridgeline/losses/huber_loss.hpp>
#include <ridgeline/losses/softmax_loss.hpp>
#include <ridgeline/solvers/plan.hpp>

#include "support/test.hpp"

namespace planning {

using namespace rl::detail;
using enum Algorithm;

constexpr LossProperties squared = properties_of_loss<rl::SquaredLoss>;
constexpr LossProperties logistic = properties_of_loss<rl::LogisticLoss>;
constexpr LossProperties softmax = properties_of_loss<rl::SoftmaxLoss>;
constexpr LossProperties huber = properties_of_loss<rl::HuberLoss>;
constexpr LossProperties hinge = properties_of_loss<rl::HingeLoss>;
constexpr LossProperties absolute = properties_of_loss<rl::AbsoluteLoss>;
constexpr LossProperties unknown{.smoothness = Smoothness::unknown};
constexpr LossProperties gradient_only{
    .task = rl::Task::multiclass, .smoothness = Smoothness::unknown, .allows_newton = false};

constexpr PenaltyProperties none{};
constexpr PenaltyProperties weak_l2{.l2 = 1e-9};
constexpr PenaltyProperties l2{.l2 = 1e-4};
constexpr PenaltyProperties uneven_l2{.is_even = false, .l2 = 1e-4};
constexpr PenaltyProperties l1{.has_l1 = true};
constexpr PenaltyProperties custom{.is_custom = true};
constexpr PenaltyProperties bounds{.l2 = 1e-4, .has_bounds = true};
constexpr PenaltyProperties groups{.is_custom = true, .has_groups = true};

constexpr Shape small{.rows = 100, .features = 5};
constexpr Shape tall{.rows = 60000, .features = 784};
constexpr Shape tall_classes{.rows = 60000, .features = 784, .scores = 10};
constexpr Shape wide{.rows = 500, .features = 20000};
constexpr Shape categories{.rows = 100000, .features = 300, .stored = 500000, .is_sparse = true};
constexpr Shape text{.rows = 100000, .features = 500000, .stored = 2000000, .is_sparse = true, .row_influence = 1e-5};

constexpr Shape many_categories{.rows = 100000, .features = 1800, .stored = 500000, .is_sparse = true};

constexpr LossProperties with_straight_tail(LossProperties loss) {
  loss.has_straight_tail = true;
  return loss;
}

constexpr Shape pooled(Shape shape) {
  shape.is_pooled = true;
  return shape;
}

constexpr Shape warm(Shape shape) {
  shape.is_fresh = false;
  return shape;
}

TEST_CASE("plan chooses the methods of its table") {
  struct Row {
    const char* name;
    Shape shape;
    LossProperties loss;
    PenaltyProperties penalty;
    std::vector<Algorithm> methods;
  };
  const std::vector<Row> table{
      {"least squares", small, squared, none, {factorization}},
      {"tall ridge", tall, squared, l2, {factorization}},
      {"wide ridge", wide, squared, l2, {dual_cholesky, factorization}},
      {"wide ridge with penalty factors", wide, squared, uneven_l2, {conjugate_gradients}},
      {"least squares on categories", categories, squared, none, {factorization, conjugate_gradients}},
      {"ridge on many categories", many_categories, squared, l2, {conjugate_gradients, factorization}},
      {"least squares on them", many_categories, squared, none, {factorization, conjugate_gradients}},
      {"ridge on text", text, squared, l2, {dual_ascent, conjugate_gradients}},
      {"weak ridge on text", text, squared, weak_l2, {conjugate_gradients}},
      {"ridge on chunks", pooled(small), squared, l2, {newton}},
      {"lasso", tall, squared, l1, {proximal_newton}},
      {"small logistic", small, logistic, l2, {newton}},
      {"tall logistic", tall, logistic, l2, {newton}},
      {"tall softmax", tall_classes, softmax, l2, {newton_cg}},
      {"wide logistic", wide, logistic, l2, {row_space, newton_cg}},
      {"wide logistic with penalty factors", wide, logistic, uneven_l2, {newton_cg}},
      {"logistic on text", text, logistic, l2, {dual_ascent, newton_cg}},
      {"weak logistic on text", text, logistic, weak_l2, {newton_cg}},
      {"logistic on text, from a start", warm(text), logistic, l2, {newton_cg}},
      {"logistic on chunks of text", pooled(text), logistic, l2, {newton_cg}},
      {"L1 logistic", text, logistic, l1, {proximal_newton}},
      {"Huber, which has no dual method", text, huber, l2, {newton_cg}},
      {"Huber, once its tail is known", tall, with_straight_tail(huber), l2, {newton, interior_point, newton}},
      {"a user's penalty", small, squared, custom, {proximal_gradient}},
      {"ridge within bounds", tall, squared, bounds, {proximal_newton}},
      {"median within bounds", tall, absolute, bounds, {multipliers}},
      {"the group lasso", text, logistic, groups, {group_newton}},
      {"narrow hinge", small, hinge, l2, {interior_point, multipliers}},
      {"hinge on text", text, hinge, weak_l2, {dual_ascent, interior_point, multipliers}},
      {"L1 hinge", text, hinge, l1, {interior_point, multipliers}},
      {"median", tall, absolute, none, {interior_point, multipliers}},
      {"median under a user's penalty", tall, absolute, custom, {multipliers}},
      {"a loss that may have a kink", small, unknown, none, {newton, multipliers}},
      {"the same on chunks", pooled(small), unknown, none, {newton}},
      {"a multiclass loss without curvature", small, gradient_only, l2, {proximal_gradient}},
  };
  for (const Row& row : table) {
    CAPTURE(row.name);
    CHECK(plan(row.shape, row.loss, row.penalty).methods == row.methods);
  }
}

TEST_CASE("plan adds a short cut only where it pays") {
  CHECK(plan(tall, logistic, l2).starts_with_lbfgs);
  CHECK_FALSE(plan(small, logistic, l2).starts_with_lbfgs);
  CHECK(plan(categories, logistic, l2).starts_with_lbfgs);
  CHECK_FALSE(plan(many_categories, logistic, l2).starts_with_lbfgs);
  CHECK(plan(small, logistic, l2).ends_with_newton);
  CHECK_FALSE(plan(tall, logistic, l2).ends_with_newton);
  CHECK(plan(text, logistic, l1).drops_rare_features);
  CHECK(plan(text, huber, l1).drops_rare_features);
  CHECK_FALSE(plan(text, squared, l1).drops_rare_features);  // its derivative has no bound
  CHECK_FALSE(plan(categories, logistic, l1).drops_rare_features);

  CHECK(plan_path(tall, squared, l1) == PathMethod::continued);
  CHECK(plan_path(wide, squared, l1) == PathMethod::screened);
  CHECK(plan_path(text, logistic, l1) == PathMethod::screened);
  CHECK(plan_path(pooled(text), logistic, l1) == PathMethod::continued);
  CHECK(plan_path(wide, logistic, l2) == PathMethod::warm_starts);
  CHECK(plan_path(wide, hinge, l1) == PathMethod::warm_starts);
}

TEST_CASE("a program compiles every method that plan can choose for it") {
  const Shape shape =
      GENERATE(small, tall, tall_classes, wide, categories, text, warm(text), pooled(tall), pooled(text));
  const Storage storage = shape.is_pooled ? Storage::pooled : shape.is_sparse ? Storage::sparse : Storage::dense;
  for (const LossProperties& loss :
       {squared, logistic, softmax, with_straight_tail(huber), hinge, absolute, unknown, gradient_only}) {
    for (const PenaltyProperties& penalty : {none, weak_l2, l2, uneven_l2, l1, custom, bounds, groups}) {
      const PenaltyKind kind = penalty.has_groups                         ? PenaltyKind::groups
                               : penalty.is_custom                        ? PenaltyKind::custom
                               : !penalty.is_smooth() || !penalty.is_even ? PenaltyKind::elastic_net
                                                                          : PenaltyKind::even_l2;
      const auto is_compiled = [&](Algorithm method) { return reaches(reach_of(storage, loss, kind), method); };
      const std::vector<Algorithm> methods = plan(shape, loss, penalty).methods;
      CHECK(std::all_of(methods.begin(), methods.end(), is_compiled));
      // The method of multipliers asks for a plan of its own, for the loss with its kinks rounded off.
      if (methods.back() != multipliers) continue;
      const std::vector<Algorithm> inner = plan(warm(shape), {}, penalty).methods;
      CHECK(std::all_of(inner.begin(), inner.end(), is_compiled));
    }
  }
}

}  // namespace planning
