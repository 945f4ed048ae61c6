#include <ridgeline/classification/perceptron.hpp>
#include <ridgeline/online/online_learner.hpp>

#include "support/test.hpp"

TEST_CASE("the perceptron takes the steps worked out by hand") {
  const MatrixXd X{{1, 0}, {0, 2}, {2, 1}};
  const VectorXd y{{1, 0, 1}};
  // After each row: (1, 0 | 1), (1, -2 | 0), and, as the third scores 0, (3, -1 | 1).
  const auto last = rl::Perceptron{.epochs = 1, .shuffle = false}.fit(X, y);
  CHECK(test::parameters(last) == Eigen::Vector3d(3, -1, 1));
  CHECK((last.report().mistakes == 3 && last.report().status == Status::converged));
  const auto mean = rl::Perceptron{.epochs = 3, .average = true, .shuffle = false}.fit(X, y);
  CHECK(test::error(test::parameters(mean), Eigen::Vector3d(23, -9, 8) / 9) < 1e-15);
  // With a margin of 1, the second row, at -1, is a mistake again.
  CHECK(test::parameters(rl::Perceptron{.margin = 1, .epochs = 2, .shuffle = false}.fit(X, y)) ==
        Eigen::Vector3d(3, -3, 0));

  const auto many = rl::Perceptron{.fit_intercept = false, .epochs = 1, .shuffle = false}.fit(
      X, VectorXd{{2, 1, 0}}, {.weights = VectorXd{{1, 1, 3}}});
  CHECK(many.coef() == MatrixXd{{5, -6, 1}, {1, -1, 0}});
}

TEST_CASE("the perceptron keeps to Novikoff's bound") {
  const int seed = GENERATE(range(0, 10));
  MatrixXd X = test::Random(seed).normal(300, 5);
  const VectorXd y = X.col(0).array().sign();
  X.col(0) += 0.2 * y;
  const double bound = X.rowwise().squaredNorm().maxCoeff() / X.col(0).cwiseAbs2().minCoeff();
  const rl::Perceptron estimator{.fit_intercept = false, .epochs = 1000, .seed = 7};
  const auto model = estimator.fit(X, y);
  CHECK(model.report().status == Status::converged);
  CHECK(static_cast<double>(model.report().mistakes.value()) <= bound);
  CHECK(model.predict(X) == std::vector(y.begin(), y.end()));
  CHECK(estimator.fit(test::Csr(X.sparseView()), y).coef() == model.coef());
}

TEST_CASE("the perceptron claims nothing on data that it cannot separate") {
  const auto [X, y] = test::multiclass_data(100, 3, 3, 1);
  const auto model = rl::Perceptron{.epochs = 5}.fit(X, y);
  CHECK((model.report().status == Status::completed && model.report().iterations == 5));
  const std::vector<double> guess = model.predict(X);
  CHECK(model.report().objective ==
        static_cast<double>((VectorXd::Map(guess.data(), 100).array() != y.array()).count()));
  CHECK_REJECTS(rl::Perceptron{.margin = -1}.fit(X, y), "margin must be >= 0");
}

TEST_CASE("a perceptron whose scores overflow has diverged") {
  const auto [unit, y] = test::multiclass_data(30, 3, 3, 1);
  const MatrixXd X = unit * 1e300;
  int warnings = 0;
  const auto warn = [&](std::string_view) { ++warnings; };
  const auto model = rl::Perceptron{}.fit(X, y, {.warn = warn});
  CHECK((model.report().status == Status::diverged && model.coef().isZero() && warnings == 1));

  rl::OnlineLearner learner(rl::Perceptron{}, std::vector{0.0, 1.0, 2.0}, {.warn = warn});
  learner.update(X, y);
  CHECK((learner.model().report().status == Status::diverged && learner.model().coef().isZero() && warnings == 2));
  CHECK_REJECTS(learner.update(unit, y), "diverged");
}
