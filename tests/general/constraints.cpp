#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/losses/absolute_loss.hpp>
#include <ridgeline/losses/constraint.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/losses/poisson_loss.hpp>
#include <ridgeline/optim/sgd.hpp>
#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/least_squares.hpp>

#include "support/test.hpp"

TEST_CASE("separation within an unbounded box is reported, and a bounded box has an optimum") {
  MatrixXd X = test::Random(1).normal(200, 3);
  VectorXd y = ((X.col(0) + 2 * X.col(1)).array() > 0).cast<double>();
  const auto status = [&](double high) {
    return rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = rl::Constraint::box(0, high)}
        .fit(X, y, test::quiet)
        .report()
        .status;
  };
  CHECK(status(test::inf) == Status::separable);
  CHECK(status(5) == Status::converged);
  y = test::binary_data(200, 3, 1).y;
  CHECK(status(test::inf) == Status::converged);
  X.col(2) = y.array() * (X.col(2).array() > 0).cast<double>();
  CHECK(status(test::inf) == Status::separable);
}

TEST_CASE("a narrow valley within a box is not taken for the minimum") {
  MatrixXd X = test::Random(1).normal(200, 2);
  const VectorXd y = X.col(0) + X.col(1);
  X.col(1) = X.col(0) + 1e-9 * X.col(1);
  const auto report =
      rl::LinearEstimator{.penalty = rl::Constraint::box(-test::inf, test::inf)}.fit(X, y, test::quiet).report();
  // Least squares fits these rows exactly, but gradient steps cannot follow the valley to that point.
  CHECK(rl::LeastSquares{}.fit(X, y).report().objective < 1e-9);
  CHECK(report.objective > 0.1);
  CHECK(report.status == Status::stalled);
}

TEST_CASE("offsets and units do not trouble a constrained fit") {
  auto [X, y] = test::regression_data(100, 3, 2);
  const auto check = [&](const auto& loss) {
    const rl::LinearEstimator estimator{.loss = loss, .penalty = rl::Constraint::box(0, test::inf)};
    MatrixXd raw = X;
    raw.col(0).array() += 2000;
    raw.col(1) *= 1e5;
    const rl::Report report = estimator.fit(raw, y).report();
    CHECK(report.status == Status::converged);
    CHECK(test::error(report.objective, estimator.fit(X, y).report().objective) < 1e-7);
  };
  check(rl::SquaredLoss{});
  check(rl::AbsoluteLoss{});
}

TEST_CASE("a constraint that excludes zero does not make a stochastic fit look diverged") {
  const auto [X, y] = test::regression_data(200, 3, 1);
  const auto model =
      rl::LinearEstimator{.penalty = rl::Constraint::simplex(), .optimizer = rl::SGD{.learning_rate = 1e-3}}.fit(
          3 * X, 0.01 * y);
  CHECK(model.report().status == Status::completed);
  CHECK(test::error(model.coef().sum(), 1) < 1e-12);
}

TEST_CASE("counts that are all zero have no best intercept") {
  const rl::LinearEstimator estimator{.loss = rl::PoissonLoss{}, .penalty = {.lambda = 1}};
  CHECK(estimator.fit(test::Random(1).normal(20, 2), VectorXd::Zero(20), test::quiet).report().status ==
        Status::separable);
}

TEST_CASE("least squares in an L1 ball is the lasso of that norm") {
  const auto [X, y] = test::regression_data(80, 12, 21);
  const VectorXd lasso = rl::Lasso{.lambda = 0.4}.fit(X, y).coef();
  const auto held = rl::LinearEstimator{.penalty = rl::Constraint::l1_ball(lasso.lpNorm<1>())}.fit(X, y);
  CHECK(held.report().status == Status::converged);
  CHECK(test::error(held.coef(), lasso) < 1e-6);
  CHECK((held.coef().array() == 0).count() == (lasso.array() == 0).count());
}
