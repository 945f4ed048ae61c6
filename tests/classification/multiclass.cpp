#include <ridgeline/classification/softmax_regression.hpp>
#include <ridgeline/classification/sparsemax_regression.hpp>

#include "support/test.hpp"

namespace {

/// For both losses the derivative by the scores is the probabilities less the class's indicator.
template <class Estimator, class Stored>
void check_multiclass_optimum(const Estimator& estimator, const Stored& X, const VectorXd& y, double bound) {
  const VectorXd s = test::uniform(X.rows(), 0.2, 3, 2);
  const auto model = estimator.fit(X, y, {.weights = s});
  CAPTURE(model.report().solver, model.report().iterations, model.link() == rl::Link::softmax);
  CHECK(model.report().status == Status::converged);
  MatrixXd D = model.predict_proba(X);
  for (Index i = 0; i < D.rows(); ++i) D(i, static_cast<Index>(y[i])) -= 1;
  D = s.asDiagonal() * D / s.sum();
  const MatrixXd G = X.transpose() * D;
  const double l1 = estimator.lambda * estimator.l1_ratio;
  CHECK(test::kkt_violation(model.coef().reshaped(), G.reshaped(), l1, estimator.lambda - l1) < bound);
  CHECK((estimator.fit_intercept ? D.colwise().sum().norm() : model.intercept().norm()) < bound);
  CHECK(std::abs(model.intercept().sum()) < 1e-12);
}

}  // namespace

TEST_CASE("softmax and sparsemax regression meet their optimality conditions under every penalty") {
  const auto [lambda, l1_ratio, p] =
      GENERATE(std::tuple(0.0, 0.0, 4), std::tuple(1e-2, 0.0, 6), std::tuple(1e-2, 1.0, 20), std::tuple(1e-2, 0.5, 20),
               std::tuple(1e-4, 0.0, 200), std::tuple(3e-3, 1.0, 200));
  const bool intercept = GENERATE(true, false);
  const int classes = GENERATE(2, 4);
  CAPTURE(lambda, l1_ratio, p, intercept, classes);
  const auto [X, y] = test::multiclass_data(150, p, classes, 1, 0.6);
  const rl::SoftmaxRegression<> soft{.lambda = lambda, .l1_ratio = l1_ratio, .fit_intercept = intercept};
  const rl::SparsemaxRegression<> sparse{.lambda = lambda, .l1_ratio = l1_ratio, .fit_intercept = intercept};
  check_multiclass_optimum(soft, X, y, 1e-8);
  check_multiclass_optimum(sparse, X, y, 1e-8);
  check_multiclass_optimum(soft, test::Csr(X.sparseView()), y, 1e-8);
  check_multiclass_optimum(sparse, test::Csr(X.sparseView()), y, 1e-8);
}

TEST_CASE("multiclass fits converge on the solvers for large data") {
  const auto [n, p, density] = GENERATE(std::tuple(5000, 60, 1.0), std::tuple(1200, 1500, 0.02));
  const double l1_ratio = GENERATE(0.0, 1.0);
  CAPTURE(n, l1_ratio);
  const auto [X, y] = test::multiclass_data(n, p, 5, 3, density);
  const auto check = [&](const auto& stored) {
    check_multiclass_optimum(rl::SoftmaxRegression{.lambda = 5e-4, .l1_ratio = l1_ratio}, stored, y, 1e-5);
    check_multiclass_optimum(rl::SparsemaxRegression{.lambda = 5e-4, .l1_ratio = l1_ratio}, stored, y, 1e-5);
  };
  density < 1 ? check(test::Csr(X.sparseView())) : check(X);
}

TEST_CASE("one separable class leaves softmax regression no optimum") {
  auto [X, y] = test::multiclass_data(120, 3, 3, GENERATE(range(0, 5)));
  for (Index i = 0; i < 120; ++i) X(i, 0) = std::abs(X(i, 0)) * (y[i] == 2 ? 1 : -1);
  CHECK(rl::SoftmaxRegression{.lambda = 0}.fit(X, y, test::quiet).report().status == Status::separable);
  CHECK(rl::SparsemaxRegression{.lambda = 0}.fit(X, y).report().status == Status::converged);
}

TEST_CASE("softmax regression gives its hard cases' answers") {
  const test::Json far(test::source_file("tests/data/cases/extreme_logits.json"));
  const MatrixXd X = far["X"].matrix();
  const rl::SoftmaxRegression<> estimator{.lambda = far["options"]["lambda"].number()};
  const VectorXd y = far["y"].matrix();
  for (const auto& model : {estimator.fit(X, y), estimator.fit(test::Csr(X.sparseView()), y)}) {
    CHECK(test::entrywise_error(model.coef().transpose(), far["expect"]["coef"].matrix()) < 1e-9);
    CHECK(test::entrywise_error(model.intercept(), far["expect"]["intercept"].matrix()) < 1e-9);
    CHECK(model.predict(far["X_test"].matrix()) == std::vector<double>{0, 1, 2, 0});
    CHECK(test::error(model.predict_proba(far["X_test"].matrix()).rowwise().sum(), VectorXd::Ones(4)) < 1e-15);
    CHECK(model.predict_log_proba(far["X_test"].matrix()).allFinite());
  }
  const test::Json empty(test::source_file("tests/data/cases/class_with_zero_weight.json"));
  CHECK_REJECTS(estimator.fit(X, VectorXd(empty["y"].matrix()), {.weights = empty["weights"].matrix()}),
                "class 1 has no weight");
}
