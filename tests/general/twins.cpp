// A named estimator and the LinearEstimator with the same objective run the same code.

#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace {

void check_same_bits(const auto& named, const auto& general) {
  CAPTURE(named.report().solver);
  CHECK(named.report().status == Status::converged);
  CHECK(test::parameters(named) == test::parameters(general));
  CHECK(named.report().objective == general.report().objective);
  CHECK(named.report().iterations == general.report().iterations);
  CHECK(named.report().solver == general.report().solver);
}

/// Ridge's objective is twice the summed loss, so its lambda is the other's times the total weight.
void check_ridge_twins(const auto& X, const VectorXd& y, double lambda, const rl::FitOptions& options = {}) {
  const double total = options.weights.size() > 0 ? options.weights.sum() : static_cast<double>(y.size());
  const auto named = rl::Ridge{.lambda = lambda}.fit(X, y, options);
  const auto general = rl::LinearEstimator{.penalty = {.lambda = lambda / total}}.fit(X, y, options);
  CHECK(named.report().solver == general.report().solver);
  CHECK(test::error(test::parameters(named), test::parameters(general)) < 1e-12);
}

void check_all_twins(const auto& X, const VectorXd& y, const VectorXd& two, const VectorXd& three) {
  const rl::FitOptions options{.weights = test::uniform(y.size(), 0.5, 2, 1)};
  const auto check = [&](const auto& named, const auto& general, const VectorXd& target) {
    check_same_bits(named.fit(X, target, options), general.fit(X, target, options));
  };
  const VectorXd prices = 1e6 + 1e3 * y.array();
  const VectorXd factors = test::uniform(X.cols(), 0.5, 2, 2);
  check(rl::Lasso{.lambda = 50, .penalty_factors = factors},
        rl::LinearEstimator{.penalty = {.lambda = 50, .l1_ratio = 1, .penalty_factors = factors}}, prices);
  check(rl::ElasticNet{.lambda = 0.1}, rl::LinearEstimator{.penalty = {.lambda = 0.1, .l1_ratio = 0.5}}, y);

  const rl::ClassWeights balanced = rl::ClassWeights::balanced();
  for (const double l1_ratio : {0.0, 1.0}) {
    const rl::ElasticNetPenalty penalty{.lambda = 0.02, .l1_ratio = l1_ratio};
    check(rl::LogisticRegression{.lambda = 0.02, .l1_ratio = l1_ratio, .class_weights = {1.0, 3.0}},
          rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = penalty, .class_weights = {1.0, 3.0}}, two);
    check(rl::SoftmaxRegression{.lambda = 0.02, .l1_ratio = l1_ratio, .class_weights = balanced},
          rl::LinearEstimator{.loss = rl::SoftmaxLoss{}, .penalty = penalty, .class_weights = balanced}, three);
    check(rl::SparsemaxRegression{.lambda = 0.02, .l1_ratio = l1_ratio},
          rl::LinearEstimator{.loss = rl::SparsemaxLoss{}, .penalty = penalty}, three);
  }
  check(rl::LinearSVM{.lambda = 0.02}, rl::LinearEstimator{.loss = rl::HingeLoss{}, .penalty = {.lambda = 0.02}},
        three);
  check(rl::LinearSVM{.lambda = 0.02, .loss = rl::SVMLoss::squared_hinge},
        rl::LinearEstimator{.loss = rl::SquaredHingeLoss{}, .penalty = {.lambda = 0.02}}, two);

  check_ridge_twins(X, prices, 3, options);
  const auto plain = rl::LeastSquares{}.fit(X, y, options);
  CHECK(test::parameters(plain) == test::parameters(rl::LinearEstimator{}.fit(X, y, options)));
}

}  // namespace

TEST_CASE("twins agree bit for bit, dense and sparse, tall and wide") {
  const auto [n, p] = GENERATE(std::pair(120, 8), std::pair(40, 300));
  CAPTURE(n, p);
  const auto [X, y] = test::regression_data(n, p, 1, 0.4);
  const VectorXd two = test::binary_data(n, p, 1, 0.4).y;
  const VectorXd three = test::multiclass_data(n, p, 3, 1, 0.4).y;
  check_all_twins(X, y, two, three);
  check_all_twins(test::Csr(X.sparseView()), y, two, three);
}

TEST_CASE("the short cuts for text serve LinearEstimator too") {
  const test::Csr X = test::sparse_matrix(8000, 40000, 30, 1);
  const VectorXd y = X * test::uniform(X.cols(), -1, 1, 2);
  const VectorXd labels = (y.array() > 0).cast<double>();

  const auto logistic = rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = {.lambda = 1e-3}}.fit(X, labels);
  CHECK(logistic.report().solver == "dual coordinate descent");
  check_same_bits(rl::LogisticRegression{.lambda = 1e-3}.fit(X, labels), logistic);

  const auto hinge = rl::LinearEstimator{.loss = rl::HingeLoss{}, .penalty = {.lambda = 1e-3}}.fit(X, labels);
  CHECK(hinge.report().solver == "dual coordinate descent");
  check_same_bits(rl::LinearSVM{.lambda = 1e-3}.fit(X, labels), hinge);

  // Most words are too rare to enter at this penalty.
  const rl::ElasticNetPenalty l1{.lambda = 1e-3, .l1_ratio = 1};
  check_same_bits(rl::LogisticRegression{.lambda = 1e-3, .l1_ratio = 1}.fit(X, labels),
                  rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = l1}.fit(X, labels));
  check_ridge_twins(X, y, 64);
}

TEST_CASE("class weights multiply the weights of their rows, under any loss that classifies") {
  const auto [X, y] = test::binary_data(80, 3, 2);
  const VectorXd by_row = 1 + 4 * y.array();
  rl::LinearEstimator estimator{.loss = rl::ExponentialLoss{}};
  const MatrixXd expected = test::parameters(estimator.fit(X, y, {.weights = by_row}));
  estimator.class_weights = {1.0, 5.0};
  CHECK(test::parameters(estimator.fit(X, y)) == expected);

  const rl::LinearEstimator regression{.class_weights = {1.0, 5.0}};
  CHECK_REJECTS(regression.fit(X, y), "class_weights needs a loss that classifies");
  CHECK_REJECTS(rl::OnlineLearner(regression).update(X, y), "class_weights needs a loss that classifies");
}
