#include <ridgeline/classification/softmax_regression.hpp>
#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/least_squares.hpp>

#include "support/allocations.hpp"
#include "support/in_chunks.hpp"
#include "support/logistic.hpp"

TEST_CASE("logistic and softmax regression on chunks reach the in-memory optimum") {
  const bool sparse = GENERATE(false, true);
  const double l1_ratio = GENERATE(0.0, 0.5, 1.0);
  const bool intercept = GENERATE(true, false);
  CAPTURE(sparse, l1_ratio, intercept);
  VectorXd w = test::uniform(400, 0.1, 3, 2);
  w.segment(37, 37).setZero();
  const auto check = [&](const auto& estimator, const test::Data& data) {
    const auto got = estimator.fit(test::in_chunks(data.X, data.y, 37, w, sparse));
    const auto want = estimator.fit(data.X, data.y, {.weights = w});
    test::check_same(got, want, 1e-6);
    CHECK(got.classes() == want.classes());
  };
  const auto balanced = rl::ClassWeights::balanced();
  check(
      rl::LogisticRegression{
          .lambda = 0.01, .l1_ratio = l1_ratio, .fit_intercept = intercept, .class_weights = balanced},
      test::binary_data(400, 12, 1, 0.6));
  check(
      rl::SoftmaxRegression{
          .lambda = 0.01, .l1_ratio = l1_ratio, .fit_intercept = intercept, .class_weights = {1, 2, 3}},
      test::multiclass_data(400, 12, 3, 1, 0.6));
}

TEST_CASE("tall chunks and wide sparse ones reach a point where the gradient vanishes") {
  const auto [n, p, density] = GENERATE(std::tuple(30000, 150, 1.0), std::tuple(600, 3000, 0.01));
  const auto [X, y] = test::binary_data(n, p, 3, density);
  const auto model = rl::LogisticRegression{.lambda = 1e-3}.fit(test::in_chunks(X, y, n / 3 + 1, {}, density < 1));
  CHECK(model.report().status == Status::converged);
  CHECK(model.report().solver == (density < 1 ? "Newton with conjugate gradients" : "preconditioned L-BFGS"));
  CHECK(test::logistic_violation(X, y, VectorXd::Ones(n), model, 0, 1e-3) < 1e-5);
}

TEST_CASE("a regression on narrow chunks reads them once") {
  const auto [X, y] = test::regression_data(300, 20, 4);
  int passes = 0;
  const rl::Chunks rows = test::in_chunks(X, y, 64, {}, false, &passes);
  test::check_same(rl::Lasso{.lambda = 0.05}.fit(rows), rl::Lasso{.lambda = 0.05}.fit(X, y), 1e-10);
  test::check_same(rl::lasso_path(rows, {.count = 5}).model(4), rl::lasso_path(X, y, {.count = 5}).model(4), 1e-10);
  CHECK(passes == 2);
}

TEST_CASE("a penalized regression on wide chunks needs no p x p matrix") {
  const bool intercept = GENERATE(true, false);
  auto [X, y] = test::regression_data(200, 3000, 5, 0.05);
  y = 1e6 * y.array() + 1e8 * intercept;
  const rl::Chunks rows = test::in_chunks(X, y, 64, {}, true);
  const rl::Ridge<> ridge{.lambda = 20, .fit_intercept = intercept};
  const rl::ElasticNet<> net{.lambda = 5e4, .l1_ratio = 0.999999, .fit_intercept = intercept};
  test::check_same(ridge.fit(rows), ridge.fit(X, y), 1e-3);
  test::check_same(net.fit(rows), net.fit(X, y), 1e-6);
  CHECK(ridge.fit(rows).report().solver == "Newton with conjugate gradients");
}

TEST_CASE("an L1 fit to chunks with thousands of features in use keeps no Gram matrix of them") {
  const test::Csr X = test::sparse_matrix(12000, 6000, 10, 1);
  const VectorXd y = X * test::Random(2).normal(6000, 1);
  const VectorXd labels = (y.array() > 0).cast<double>();
  const auto check = [&](const auto& estimator, const VectorXd& targets) {
    const auto want = estimator.fit(X, targets);
    CHECK((want.coef().array() != 0).count() > 2500);
    const auto used = test::allocations_in(
        [&] { test::check_same(estimator.fit(rl::Chunks<>([&](const auto& add) { add(X, targets); })), want, 1e-3); });
    CHECK((!used || used->peak_bytes < 200'000'000));
  };
  check(rl::Lasso{.lambda = 5e-4}, y);
  check(rl::LogisticRegression{.lambda = 8e-5, .l1_ratio = 1}, labels);
}

TEST_CASE("softmax coefficients without a penalty sum to zero over the classes, beside an outlier too") {
  auto [X, y] = test::multiclass_data(200, 3, 3, 11);
  X(7, 0) = 1e12;
  const rl::SoftmaxRegression<> plain{.lambda = 0};
  for (const auto& model : {plain.fit(X, y), plain.fit(test::in_chunks(X, y, 50))}) {
    CHECK(model.coef().rowwise().sum().cwiseAbs().maxCoeff() < 1e-14);
  }
}

TEST_CASE("chunks without a penalty cope with timestamps, outliers and repeated columns") {
  const bool sparse = GENERATE(false, true);
  const int trouble = GENERATE(0, 1, 2);
  CAPTURE(sparse, trouble);
  auto [X, y] = test::binary_data(300, 4, 6);
  const rl::LogisticRegression<> plain{.lambda = 0};
  if (trouble == 0) X.col(0) = 100 * X.col(0).array() + 1.7e9;
  if (trouble == 1) X(100, 1) = (y[100] > 0) == (plain.fit(X, y).coef()(1) > 0) ? 1e13 : -1e13;
  if (trouble == 2) X.col(3) = 10 * X.col(2);
  test::check_same(plain.fit(test::in_chunks(X, y, 41, {}, sparse)), plain.fit(X, y), 1e-6);
}

TEST_CASE("separation across chunks is reported") {
  auto [X, y] = test::binary_data(200, 3, 7);
  const rl::LogisticRegression<> plain{.lambda = 0};
  const VectorXd sides = (X.col(0).array() > 0.5).cast<double>();
  CHECK(plain.fit(test::in_chunks(X, sides, 30), test::quiet).report().status == Status::separable);
  X.col(2) = (X.col(2).array() > 1).cast<double>() * y.array();
  CHECK(plain.fit(test::in_chunks(X, y, 30), test::quiet).report().status == Status::separable);
}

TEST_CASE("a fit to chunks takes a start, a callback, and a class that comes late") {
  const test::Data data = test::binary_data(90, 3, 8);
  const MatrixXd& X = data.X;
  const VectorXd& y = data.y;
  std::vector<std::string> early;
  for (const double code : y) early.emplace_back(code > 0 ? "yes" : "no");
  const std::vector<std::string> late(90, "maybe");
  const rl::Chunks<std::string, float> rows([&](const auto& add) {
    add(X, early);
    add(MatrixXd(), std::vector<std::string>());
    add(X, late);
  });
  const rl::LinearClassifier<float, std::string> model = rl::SoftmaxRegression{}.fit(rows);
  CHECK(model.classes() == std::vector<std::string>{"maybe", "no", "yes"});
  CHECK(rl::SoftmaxRegression{}.fit(rows, {.start = model}).report().iterations < model.report().iterations);
  CHECK(
      rl::SoftmaxRegression{}.fit(rows, {.on_iteration = [](const rl::Progress&) { return false; }}).report().status ==
      Status::cancelled);
}

TEST_CASE("a standardizer fitted to chunks is the in-memory one") {
  const auto [X, y] = test::regression_data(100, 4, 9);
  const rl::ScalingMap got = rl::Standardizer{}.fit(test::in_chunks(X, y, 7));
  CHECK(test::error(got.center(), X.colwise().mean().transpose()) < 1e-14);
  CHECK(test::error(got.scale(), rl::Standardizer{}.fit(X).scale()) < 1e-14);
}

TEST_CASE("bad chunks are named, and so is a source that changes") {
  test::Data data = test::binary_data(100, 3, 10);
  MatrixXd& X = data.X;
  const VectorXd& y = data.y;
  const rl::LogisticRegression<> logistic;
  CHECK_REJECTS(logistic.fit(test::in_chunks(X, VectorXd::Ones(100), 30)), "at least two classes");
  CHECK_REJECTS(logistic.fit(test::in_chunks(X, y, 30, y)), "class 0 has no weight");
  CHECK_REJECTS(logistic.fit(test::in_chunks(X, y, 30, 0 * y)), "all weights are zero");
  CHECK_REJECTS(logistic.fit(test::in_chunks(X, X.col(0), 30)), "use SoftmaxRegression");
  CHECK_REJECTS(logistic.fit(test::in_chunks(MatrixXd(), VectorXd(), 30)), "X is empty");
  for (const int change : {0, 1, 2, 3}) {
    int passes = 0;
    const rl::Chunks<> drifting([&](const auto& add) {
      const double late = ++passes > 2 ? 1 : 0;
      if (change > 0 || late == 0)
        add(MatrixXd(X.array() + (change == 1 ? 1e-9 * late : 0)), VectorXd(y.array() + (change == 2 ? late : 0)),
            {.weights = VectorXd::Constant(100, change == 3 ? 1 + 3 * late : 1)});
    });
    CHECK_REJECTS(logistic.fit(drifting), "the rows changed between two passes");
  }
  X(64, 2) = test::inf;
  CHECK_REJECTS(logistic.fit(test::in_chunks(X, y, 30)), "in the chunk that starts at row 60: X(4, 2) is inf");
}
