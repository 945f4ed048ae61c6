#include <ridgeline/classification/sparsemax_regression.hpp>
#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/losses/huber_loss.hpp>
#include <ridgeline/losses/poisson_loss.hpp>
#include <ridgeline/selection/fit_path.hpp>
#include <ridgeline/streaming/accumulator.hpp>

#include "support/in_chunks.hpp"

namespace {

/// A user's loss with no curvature, whose minimum lies above the mean.
struct Expectile {
  static auto value(const auto& z, const auto& y) {
    return (z - y).square() * (0.8 - 0.6 * (z > y).template cast<double>());
  }
  static auto derivative(const auto& z, const auto& y) {
    return (z - y) * (1.6 - 1.2 * (z > y).template cast<double>());
  }
};

}  // namespace

TEST_CASE("any smooth loss on chunks reaches the in-memory optimum") {
  const bool sparse = GENERATE(false, true);
  const double l1_ratio = GENERATE(0.0, 1.0);
  CAPTURE(sparse, l1_ratio);
  const test::Data data = test::regression_data(200, 6, 3, 0.6);
  const VectorXd weights = test::uniform(200, 0.5, 2, 1);
  const auto check = [&](const auto& estimator, const VectorXd& y) {
    test::check_same(estimator.fit(test::in_chunks(data.X, y, 37, weights, sparse)),
                     estimator.fit(data.X, y, {.weights = weights}), 1e-6);
  };
  const rl::ElasticNetPenalty penalty{.lambda = 0.01, .l1_ratio = l1_ratio};
  check(rl::LinearEstimator{.loss = rl::HuberLoss{.delta = 1}, .penalty = penalty}, data.y);
  check(rl::LinearEstimator{.loss = Expectile{}, .penalty = penalty}, data.y);
  check(rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = penalty}, data.y.cwiseAbs().array().floor());

  const VectorXd classes = test::multiclass_data(200, 6, 3, 3, 0.6).y;
  check(rl::SparsemaxRegression{.lambda = 0.01, .l1_ratio = l1_ratio}, classes);
  check(rl::LinearEstimator{.loss = rl::SquaredHingeLoss{}, .penalty = penalty, .class_weights = {1.0, 2.0, 3.0}},
        classes);
}

TEST_CASE("a path on chunks is the path in memory, for any smooth loss and penalty") {
  const test::Data data = test::regression_data(150, 5, 3, 0.6);
  const auto check = [&](const auto& estimator, const VectorXd& y) {
    const auto got = rl::fit_path(estimator, test::in_chunks(data.X, y, 37), {.count = 4, .min_ratio = 0.01});
    const auto want = rl::fit_path(estimator, data.X, y, {.count = 4, .min_ratio = 0.01});
    REQUIRE(got.size() == 4);
    CHECK(test::error(got.lambdas()[0], want.lambdas()[0]) < 1e-7);
    for (Index l = 0; l < 4; ++l) test::check_same(got.model(l), want.model(l), 1e-5);
  };
  const VectorXd counts = data.y.cwiseAbs().array().floor();
  const rl::ElasticNetPenalty half_bounded{
      .l1_ratio = 1, .penalty_factors = VectorXd{{0, 0, 1, 1, 2}}, .lower = VectorXd::Constant(5, -0.01)};
  for (const rl::ElasticNetPenalty& penalty : {rl::ElasticNetPenalty{}, {.l1_ratio = 0.5}, half_bounded}) {
    check(rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = penalty}, counts);
    check(rl::LinearEstimator{.loss = Expectile{}, .penalty = penalty}, data.y);
  }
  const rl::GroupLassoPenalty groups{.groups = Eigen::VectorXi{{0, 0, 1, 1, -1}}};
  check(rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = groups}, counts);
  check(rl::SparsemaxRegression{.l1_ratio = 1}, test::multiclass_data(150, 5, 3, 3, 0.6).y);
}

TEST_CASE("a loss checks the targets of every chunk") {
  const test::Data data = test::regression_data(40, 2, 1);
  VectorXd counts = VectorXd::Ones(40);
  counts[33] = -1;
  CHECK_REJECTS(rl::LinearEstimator{.loss = rl::PoissonLoss{}}.fit(test::in_chunks(data.X, counts, 10)),
                "in the chunk that starts at row 30: y(3) is -1");
}

TEST_CASE("an accumulator serves LinearEstimator under the squared loss") {
  const test::Data data = test::regression_data(60, 4, 1);
  rl::Accumulator rows;
  rows.add(data.X, data.y);
  const rl::LinearEstimator estimator{.penalty = {.lambda = 0.1, .l1_ratio = 0.5}};
  test::check_same(estimator.fit(rows), estimator.fit(data.X, data.y), 1e-10);
}
