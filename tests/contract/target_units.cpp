#include <ridgeline/ridgeline.hpp>

#include "support/in_chunks.hpp"
#include "support/test.hpp"

TEST_CASE("an outlying target moves a robust fit no more than a mild one") {
  const auto [X, noisy] = test::regression_data(200, 4, 1);
  // Beside the stronger signal, the outlying target is not far from the other targets, but only from its own score.
  const VectorXd y = noisy + GENERATE(0.0, 1e6) * X.col(0);
  const double outlier = GENERATE(1e8, -1e15, 1e200);
  VectorXd mild_y = y;
  VectorXd outlying_y = y;
  mild_y[7] += std::copysign(100, outlier);
  outlying_y[7] += outlier;
  CAPTURE(outlier, y[0]);
  const auto check = [&](const auto& estimator) {
    const auto mild = estimator.fit(X, mild_y);
    const auto model = estimator.fit(X, outlying_y);
    CHECK(model.report().status == Status::converged);
    CHECK((model.coef() - mild.coef()).norm() < 1e-4);
    CHECK(test::error(model.report().objective, mild.report().objective + (std::abs(outlier) - 100) / 200) < 1e-9);
  };
  check(rl::LinearEstimator{.loss = rl::AbsoluteLoss{}});
  check(rl::LinearEstimator{.loss = rl::HuberLoss{.delta = 1}});
  check(rl::LinearEstimator{.loss = rl::HuberLoss{.delta = 1}, .penalty = {.lambda = 0.01, .l1_ratio = 1}});
}

TEST_CASE("an outlying target in chunks is as harmless as in memory") {
  auto [X, y] = test::regression_data(200, 4, 1);
  const rl::LinearEstimator huber{.loss = rl::HuberLoss{.delta = 1}, .penalty = {.lambda = 0.01, .l1_ratio = 0.5}};
  y[7] = 100;
  const VectorXd mild = huber.fit(X, y).coef();
  y[7] = 1e12;
  const auto model = huber.fit(test::in_chunks(X, y, 64));
  CHECK(model.report().status == Status::converged);
  CHECK(test::error(model.coef(), mild) < 1e-6);
}

TEST_CASE("the offset and the units of y do not change a fit") {
  const auto [X, unrounded] = test::regression_data(200, 4, 2);
  const VectorXd y = (1024 * unrounded).array().round() / 1024;  // so that every shift below is exact
  const auto check = [&](const auto& in_units) {
    const VectorXd plain = in_units(1.0).fit(X, y).coef();
    for (const auto& [unit, offset] : {std::pair{1.0, 1.7e12}, {1e-12, 0.0}, {1e12, 0.0}}) {
      const auto model = in_units(unit).fit(X, VectorXd(unit * y.array() + offset));
      CAPTURE(unit, offset, model.report().solver);
      CHECK(model.report().status == Status::converged);
      CHECK(test::error(model.coef() / unit, plain) < 1e-6);
    }
  };
  check([](double) { return rl::LinearEstimator{.loss = rl::AbsoluteLoss{}}; });
  check([](double unit) { return rl::LinearEstimator{.loss = rl::HuberLoss{.delta = unit}}; });
  check([](double unit) { return rl::LinearEstimator{.penalty = {.lambda = 0.1 * unit, .l1_ratio = 1}}; });
  check([](double) { return rl::LinearEstimator{.penalty = rl::Constraint::box(0, test::inf)}; });
}
