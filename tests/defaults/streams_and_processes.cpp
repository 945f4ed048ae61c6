#include <sys/wait.h>
#include <unistd.h>

#include "draws.hpp"

TEST_CASE("one wild cell does not spoil an online learner, wherever it comes") {
  const test::Plane data(20000);
  const VectorXd y = data.y.array() + 5;
  for (const Index row : {0, 1, 9, 17, 200, 19990}) {
    for (const Index column : {0, 2, 3}) {
      MatrixXd X = data.X;
      VectorXd targets = y;
      (column < 3 ? X(row, column) : targets[row]) = 1e9;
      rl::OnlineLearner learner(rl::LeastSquares{});
      learner.update(X, targets);
      CAPTURE(row, column);
      CHECK(rl::mean_squared_error(y, learner.predict(data.X)) < 0.11);  // the noise is 0.09
    }
  }
}

TEST_CASE("an online learner follows a column that has moved for good") {
  test::Plane data(20000);
  data.X.col(2).head(1000) *= 1e-6;
  rl::OnlineLearner learner(rl::LeastSquares{});
  const VectorXd y = data.y + data.X.col(2);
  learner.update(data.X, y);
  CHECK(rl::mean_squared_error(y, learner.predict(data.X)) < 0.11);
}

TEST_CASE("an online model with the log link predicts the total") {
  double sum = 0;
  for (const unsigned seed : {2, 3, 4, 5, 6, 7}) {
    const MatrixXd X = test::noise(20000, 3, seed);
    const Eigen::ArrayXd chance = (0.5 * X.col(0) - 0.25 * X.col(1)).array().exp() * std::exp(-3);
    const Eigen::ArrayXd draws = test::noise(20000, 1, seed + 10).array() / std::sqrt(12.0) + 0.5;
    const VectorXd amounts = (draws < chance).select(1000 * test::noise(20000, 1, seed + 20).array().exp(), 0);
    rl::OnlineLearner learner(rl::LinearEstimator{.loss = rl::TweedieLoss{}});
    learner.update(X, amounts);
    const double ratio = learner.predict(X).sum() / amounts.sum();
    CHECK(std::abs(ratio - 1) < (seed == 2 ? 0.05 : 0.08));  // chance alone moves a total by 4%
    sum += ratio;
  }
  CHECK(std::abs(sum / 6 - 1) < 0.025);
}

TEST_CASE("a gradient that is never written does not pass for a minimum") {
  const auto none = [](const VectorXd& x, VectorXd&) { return (x.array() - 1).square().sum(); };
  const auto partly = [](const VectorXd& x, VectorXd& gradient) {
    gradient[0] = 2 * (x[0] - 1);
    return (x.array() - 1).square().sum();
  };
  const VectorXd start = VectorXd::Zero(3);
  CHECK(rl::minimize(none, start, rl::Auto{}, {.warn = nullptr}).report.status == Status::stalled);
  CHECK(rl::minimize(none, start, rl::LBFGS{}, {.warn = nullptr}).report.status == Status::stalled);
  CHECK(rl::minimize(partly, start, rl::Auto{}, {.warn = nullptr}).report.status == Status::stalled);
}

TEST_CASE("a label from a temporary model is a copy") {
  const test::Plane data(20);
  std::vector<std::string> labels(20, "a label that is too long to be stored in place");
  labels[0] = labels[1] = "another";
  const auto model = rl::LogisticRegression{}.fit(data.X, labels);
  static_assert(!std::is_reference_v<decltype(model.with_threshold(0.1).predict_one(data.X.row(5)))>);
  const std::string& label = model.with_threshold(0.1).predict_one(data.X.row(5));
  CHECK(label == labels[5]);
}

TEST_CASE("a fit after fork does not hang") {
  const MatrixXd X = test::noise(5000, 100, 7);
  const VectorXd y = X.col(0);
  for (int round = 0; round < 3; ++round) {
    const double slope = rl::Ridge{.lambda = 1}.fit(X, y, {.threads = 2}).coef()[0];
    if (fork() == 0) {
      alarm(60);
      _exit(rl::Ridge{.lambda = 1}.fit(X, y, {.threads = 2}).coef()[0] == slope ? 0 : 1);
    }
    int status = -1;
    wait(&status);
    CHECK(status == 0);
  }
}
