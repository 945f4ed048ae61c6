#include <ridgeline/engine/newton/newton.hpp>
#include <ridgeline/engine/proximal_newton/single_fit.hpp>
#include <ridgeline/engine/solve/plan.hpp>
#include <ridgeline/general/algorithms_for.hpp>
#include <ridgeline/losses/absolute_loss.hpp>
#include <ridgeline/losses/hinge_loss.hpp>
#include <ridgeline/losses/huber_loss.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/losses/softmax_loss.hpp>

#include "support/test.hpp"

namespace planning {

using namespace rl::detail;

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

constexpr ProblemShape small{.rows = 100, .features = 5};
constexpr ProblemShape tall{.rows = 60000, .features = 784};
constexpr ProblemShape tall_classes{.rows = 60000, .features = 784, .scores = 10};
constexpr ProblemShape wide{.rows = 500, .features = 20000};
constexpr ProblemShape categories{.rows = 100000, .features = 300, .stored = 500000, .is_sparse = true};
constexpr ProblemShape text{
    .rows = 100000, .features = 500000, .stored = 2000000, .is_sparse = true, .row_influence = 1e-5};

constexpr ProblemShape many_categories{.rows = 100000, .features = 1800, .stored = 500000, .is_sparse = true};

constexpr LossProperties with_straight_tail(LossProperties loss) {
  loss.has_straight_tail = true;
  return loss;
}

constexpr ProblemShape pooled(ProblemShape shape) {
  shape.is_pooled = true;
  return shape;
}

constexpr ProblemShape warm(ProblemShape shape) {
  shape.is_fresh = false;
  return shape;
}

std::vector<std::string_view> names_in_plan(const ProblemShape& shape, const LossProperties& loss,
                                            const PenaltyProperties& penalty, const Algorithms& list) {
  std::vector<std::string_view> names;
  for (const Algorithm& algorithm : plan({shape, loss, penalty, list})) names.push_back(algorithm.name);
  return names;
}

Algorithms every_algorithm() {
  return {dual_ascent_algorithm(),
          dual_cholesky_algorithm(),
          factorization_algorithm(),
          conjugate_gradients_algorithm(),
          late_factorization_algorithm(),
          row_space_algorithm(),
          newton_algorithm(),
          proximal_newton_algorithm(),
          proximal_gradient_algorithm(),
          interior_point_algorithm(),
          multipliers_algorithm()};
}

TEST_CASE("plan chooses the methods of its table") {
  struct Row {
    const char* name;
    ProblemShape shape;
    LossProperties loss;
    PenaltyProperties penalty;
    std::vector<std::string_view> methods;
  };
  const std::vector<Row> table{
      {"least squares", small, squared, none, {"factorization"}},
      {"tall ridge", tall, squared, l2, {"factorization"}},
      {"wide ridge", wide, squared, l2, {"dual cholesky", "factorization"}},
      {"wide ridge with penalty factors", wide, squared, uneven_l2, {"conjugate gradients"}},
      {"least squares on categories",
       categories,
       squared,
       none,
       {"factorization", "conjugate gradients", "late factorization"}},
      {"ridge on many categories", many_categories, squared, l2, {"conjugate gradients", "late factorization"}},
      {"least squares on them",
       many_categories,
       squared,
       none,
       {"factorization", "conjugate gradients", "late factorization"}},
      {"ridge on text", text, squared, l2, {"dual ascent", "conjugate gradients"}},
      {"weak ridge on text", text, squared, weak_l2, {"conjugate gradients"}},
      {"ridge on chunks", pooled(small), squared, l2, {"newton"}},
      {"lasso", tall, squared, l1, {"proximal newton"}},
      {"small logistic", small, logistic, l2, {"newton"}},
      {"tall logistic", tall, logistic, l2, {"newton"}},
      {"tall softmax", tall_classes, softmax, l2, {"newton"}},
      {"wide logistic", wide, logistic, l2, {"row space", "newton"}},
      {"wide logistic with penalty factors", wide, logistic, uneven_l2, {"newton"}},
      {"logistic on text", text, logistic, l2, {"dual ascent", "newton"}},
      {"weak logistic on text", text, logistic, weak_l2, {"newton"}},
      {"logistic on text, from a start", warm(text), logistic, l2, {"newton"}},
      {"logistic on chunks of text", pooled(text), logistic, l2, {"newton"}},
      {"L1 logistic", text, logistic, l1, {"proximal newton"}},
      {"Huber, which has no dual method", text, huber, l2, {"newton"}},
      {"Huber, once its tail is known", tall, with_straight_tail(huber), l2, {"newton", "interior point", "newton"}},
      {"a user's penalty", small, squared, custom, {"proximal gradient"}},
      {"ridge within bounds", tall, squared, bounds, {"proximal newton"}},
      {"median within bounds", tall, absolute, bounds, {"multipliers"}},
      {"the group lasso", text, logistic, groups, {"proximal newton"}},
      {"narrow hinge", small, hinge, l2, {"interior point", "multipliers"}},
      {"hinge on text", text, hinge, weak_l2, {"dual ascent", "interior point", "multipliers"}},
      {"L1 hinge", text, hinge, l1, {"interior point", "multipliers"}},
      {"median", tall, absolute, none, {"interior point", "multipliers"}},
      {"median under a user's penalty", tall, absolute, custom, {"multipliers"}},
      {"a loss that may have a kink", small, unknown, none, {"newton", "multipliers"}},
      {"the same on chunks", pooled(small), unknown, none, {"newton"}},
      {"a multiclass loss without curvature", small, gradient_only, l2, {"proximal gradient"}},
  };
  for (const Row& row : table) {
    CAPTURE(row.name);
    CHECK(names_in_plan(row.shape, row.loss, row.penalty, every_algorithm()) == row.methods);
  }
}

TEST_CASE("plan adds a short cut only where it pays") {
  CHECK(newton_route(tall).starts_with_lbfgs);
  CHECK_FALSE(newton_route(small).starts_with_lbfgs);
  CHECK(newton_route(categories).starts_with_lbfgs);
  CHECK_FALSE(newton_route(many_categories).starts_with_lbfgs);
  for (const ProblemShape& shape : {small, pooled(small), tall}) CHECK(newton_route(shape).factors);
  for (const ProblemShape& shape : {tall_classes, wide, text, pooled(text)}) CHECK_FALSE(newton_route(shape).factors);
  CHECK(newton_route(small).ends_with_newton);
  CHECK_FALSE(newton_route(tall).ends_with_newton);
  CHECK(drops_rare_features({text, logistic, l1}));
  CHECK(drops_rare_features({text, huber, l1}));
  CHECK_FALSE(drops_rare_features({text, squared, l1}));  // its derivative has no bound
  CHECK_FALSE(drops_rare_features({categories, logistic, l1}));

  CHECK(plan_path(tall, squared, l1) == PathMethod::continued);
  CHECK(plan_path(wide, squared, l1) == PathMethod::screened);
  CHECK(plan_path(text, logistic, l1) == PathMethod::screened);
  CHECK(plan_path(pooled(text), logistic, l1) == PathMethod::continued);
  CHECK(plan_path(tall, squared, groups) == PathMethod::continued);
  CHECK(plan_path(wide, logistic, groups) == PathMethod::screened);
  CHECK(plan_path(wide, logistic, custom) == PathMethod::warm_starts);
  CHECK(plan_path(wide, logistic, l2) == PathMethod::warm_starts);
  CHECK(plan_path(wide, hinge, l1) == PathMethod::warm_starts);
}

struct OwnLoss {
  static auto value(const auto& score, const auto& target) { return (score - target).abs(); }
  static auto derivative(const auto& score, const auto& target) { return (score - target).sign(); }
};

struct OwnMulticlassLoss {
  static constexpr rl::Task task = rl::Task::multiclass;
  static Eigen::ArrayXd value(const auto& score, const auto& target) { return rl::SoftmaxLoss::value(score, target); }
  static auto derivative(const auto& score, const auto& target) { return rl::SoftmaxLoss::derivative(score, target); }
};

template <class L, PenaltyKind kind>
void check_list(const LossProperties& loss, std::initializer_list<PenaltyProperties> penalties) {
  for (const ProblemShape& shape :
       {small, tall, tall_classes, wide, categories, text, warm(text), pooled(tall), pooled(text)}) {
    const Algorithms list = shape.is_pooled ? algorithms_for<L, kind, true>() : algorithms_for<L, kind>();
    for (const PenaltyProperties& penalty : penalties) {
      const auto names = names_in_plan(shape, loss, penalty, list);
      CHECK(names == names_in_plan(shape, loss, penalty, every_algorithm()));
      // The method of multipliers asks for a plan of its own, for the loss with its kinks rounded off.
      if (names.back() == "multipliers")
        CHECK(names_in_plan(warm(shape), {}, penalty, list) ==
              names_in_plan(warm(shape), {}, penalty, every_algorithm()));
    }
  }
}

template <class L>
void check_lists(const LossProperties& loss = properties_of_loss<L>) {
  check_list<L, PenaltyKind::even_l2>(loss, {none, weak_l2, l2});
  check_list<L, PenaltyKind::elastic_net>(loss, {none, l2, uneven_l2, l1, bounds});
  check_list<L, PenaltyKind::groups>(loss, {none, groups});
  check_list<L, PenaltyKind::prox_only>(loss, {none, custom});
}

TEST_CASE("a statement lists every algorithm that suits its problems") {
  check_lists<rl::SquaredLoss>();
  check_lists<rl::LogisticLoss>();
  check_lists<rl::SoftmaxLoss>();
  check_lists<rl::HuberLoss>(with_straight_tail(huber));
  check_lists<rl::HingeLoss>();
  check_lists<rl::AbsoluteLoss>();
  check_lists<OwnLoss>();
  check_lists<OwnMulticlassLoss>();
}

}  // namespace planning
