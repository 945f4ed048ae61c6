#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace {

struct SumOfRowNorms {
  double lambda;
  [[nodiscard]] double value(const MatrixXd& W) const { return lambda * W.rowwise().norm().sum(); }
  void prox(MatrixXd& W, double step) const {
    for (auto w : W.rowwise()) w *= w.norm() > lambda * step ? 1 - lambda * step / w.norm() : 0.0;
  }
};

/// How far each row of W is from the optimality condition of that penalty, given the loss's gradient.
double row_norm_violation(const MatrixXd& W, const MatrixXd& gradient, double lambda) {
  double worst = 0;
  for (Index j = 0; j < W.rows(); ++j) {
    worst = std::max(worst, W.row(j).isZero(0) ? gradient.row(j).norm() - lambda
                                               : (gradient.row(j) + lambda * W.row(j).normalized()).norm());
  }
  return worst;
}

}  // namespace

TEST_CASE("a penalty of one's own ties the outputs of a regression together") {
  const MatrixXd X = test::Random(1).normal(100, 6);
  const MatrixXd Y = test::times(X.leftCols(2), test::Random(2).normal(2, 3)) + test::Random(3).normal(100, 3);
  const auto model = rl::LinearEstimator{.penalty = SumOfRowNorms{0.3}}.fit(X, Y);
  CHECK(model.report().status == Status::converged);
  CHECK(row_norm_violation(model.coef(), test::times(X.transpose(), model.predict(X) - Y) / 100, 0.3) < 1e-7);

  // With two equal outputs the norm of a row is root 2 times either entry, so each is a lasso.
  const VectorXd y = Y.col(0);
  const auto joint = rl::LinearEstimator{.loss = rl::AbsoluteLoss{}, .penalty = SumOfRowNorms{0.1}}.fit(
      X, MatrixXd(y.replicate(1, 2)));
  const auto single =
      rl::LinearEstimator{.loss = rl::AbsoluteLoss{}, .penalty = {.lambda = 0.1 / std::sqrt(2), .l1_ratio = 1}}.fit(X,
                                                                                                                    y);
  CHECK(test::error(joint.report().objective, 2 * single.report().objective) < 1e-7);
}

TEST_CASE("outputs that a penalty ties together are safe from an outlying target and from an offset") {
  const MatrixXd X = test::Random(1).normal(100, 4);
  MatrixXd Y = (1024 * (X.leftCols(2) + test::Random(3).normal(100, 2))).array().round() / 1024;
  const rl::LinearEstimator huber{.loss = rl::HuberLoss{.delta = 1}, .penalty = SumOfRowNorms{0.05}};
  Y(7, 0) = 100;
  const MatrixXd mild = huber.fit(X, Y).coef();
  Y(7, 0) = 1e12;
  Y.col(1).array() += 1.7e12;
  const auto model = huber.fit(X, Y);
  CHECK(model.report().status == Status::converged);
  CHECK(test::error(model.coef(), mild) < 1e-6);
  CHECK(std::abs(model.intercept()[1] - 1.7e12) < 1);
}

TEST_CASE("a penalty of one's own ties together classes that are each fitted against the rest") {
  const auto [X, labels] = test::multiclass_data(150, 5, 3, 1);
  const rl::LinearEstimator estimator{.loss = rl::SquaredMarginLoss{}, .penalty = SumOfRowNorms{0.2}};
  const auto model = estimator.fit(X, labels);
  const MatrixXd signs = MatrixXd::NullaryExpr(
      150, 3, [&truth = labels](Index i, Index k) { return truth[i] == static_cast<double>(k) ? 1 : -1; });
  CHECK(row_norm_violation(model.coef(), 2 * test::times(X.transpose(), model.decision_function(X) - signs) / 150,
                           0.2) < 1e-7);

  rl::OnlineLearner learner(estimator, std::vector{0.0, 1.0, 2.0});
  for (int epoch = 0; epoch < 300; ++epoch) learner.update(X, labels);
  CHECK(test::error(learner.model().coef(), model.coef()) < 0.1);
}

TEST_CASE("a constrained fit in a narrow valley is not called converged, however many features it has") {
  const Index p = GENERATE(5, 2100, 5000);
  const double width = GENERATE(1e-9, 1.0);
  const MatrixXd u = test::Random(5).normal(p + 200, 2);
  test::Csc X(p + 200, p);
  for (Index i = 0; i < X.rows(); ++i) X.insert(i, 0) = u(i, 0);
  for (Index i = 0; i < X.rows(); ++i) X.insert(i, 1) = u(i, 0) + width * u(i, 1);
  for (Index j = 2; j < p; ++j) X.insert(j, j) = 1;
  // The minimum is zero, at coefficients of 1 / width.
  const auto model =
      rl::LinearEstimator{.penalty = rl::Constraint::box(-1e10, 1e10)}.fit(X, VectorXd(u.col(1)), test::quiet);
  CAPTURE(p, width, model.report().objective);
  CHECK(model.report().status == (width == 1 ? Status::converged : Status::stalled));
  CHECK((model.report().objective < 1e-9) == (width == 1));
}
