#include "draws.hpp"
#include "support/in_chunks.hpp"

TEST_CASE("the lasso and the elastic net cross-validate a lambda that is left out") {
  const test::Plane data(400);
  const VectorXd small = data.y / 10;
  const auto lasso = rl::Lasso{}.fit(data.X, small);
  CHECK(rl::r_squared(small, lasso.predict(data.X)) > 0.96);
  CHECK(test::error(test::used(lasso, "lambda"), rl::LassoCV{}.fit(data.X, small).lambda()) < 1e-12);
  CHECK(test::error(rl::ElasticNet{}.fit(data.X, small).coef(), rl::ElasticNetCV{}.fit(data.X, small).coef()) < 1e-6);

  MatrixXd Y(400, 2);
  Y << small, 1e6 * small;
  const std::vector<double> lambdas = rl::Lasso{}.fit(data.X, Y).report().setting("lambda").values;
  CHECK(test::error(lambdas.at(1), 1e6 * lambdas.at(0)) < 1e-9);

  rl::Accumulator rows;
  rows.add(data.X, small);
  CHECK_REJECTS(rl::Lasso{}.fit(rows), "lambda to be given");
  CHECK_REJECTS(rl::OnlineLearner(rl::Lasso{}), "lambda to be given");
  CHECK(rl::fit_path(rl::Lasso{}, rows).size() == 100);
}

TEST_CASE("a default L2 penalty stretches a narrow column to a range of 1, and leaves the others alone") {
  const MatrixXd x = 1e-4 * VectorXd::LinSpaced(8, 1, 8);
  CHECK(rl::LogisticRegression{}.fit(x, std::vector{0, 0, 0, 1, 0, 1, 1, 1}).predict_proba(x)(7, 1) > 0.96);

  const test::Plane data(50);
  MatrixXd narrow = data.X;
  narrow.col(1) *= 1e-3;
  MatrixXd stretched = narrow;
  stretched.col(1) /= narrow.col(1).maxCoeff() - narrow.col(1).minCoeff();
  const VectorXd want = rl::Ridge{.lambda = 1}.fit(stretched, data.y).predict(stretched);
  CHECK(test::error(rl::Ridge{}.fit(narrow, data.y).predict(narrow), want) < 1e-9);
  CHECK(test::error(rl::Ridge{}.fit(test::Csr(narrow.sparseView()), data.y).predict(narrow), want) < 1e-7);
  rl::Accumulator rows;
  rows.add(narrow.topRows(20), data.y.head(20));
  rows.add(narrow.bottomRows(30), data.y.tail(30));
  CHECK(test::error(rl::Ridge{}.fit(rows).predict(narrow), want) < 1e-9);

  const Eigen::VectorXi labels = (data.y.array() > 0).cast<int>();
  const rl::Chunks<int> chunks([&](const auto& add) {
    add(narrow.topRows(20), labels.head(20));
    add(narrow.bottomRows(30), labels.tail(30));
  });
  const MatrixXd scores = rl::LogisticRegression{.lambda = 1e-4}.fit(stretched, labels).decision_function(stretched);
  CHECK(test::error(rl::LogisticRegression{}.fit(chunks).decision_function(narrow), scores) < 1e-4);
  CHECK(test::error(rl::Ridge{}.fit(data.X, data.y).coef(), rl::Ridge{.lambda = 1}.fit(data.X, data.y).coef()) < 1e-12);
  CHECK(rl::Ridge{}.fit(data.X, data.y).report().solver == "small Cholesky");
}

TEST_CASE("narrow columns get the same method and the same model as stretched ones") {
  const auto check = [](const auto& left_out, const auto& given, const MatrixXd& X, const auto& as_input) {
    const VectorXd ranges = X.colwise().maxCoeff() - X.colwise().minCoeff();
    const MatrixXd stretched = X * ranges.cwiseInverse().asDiagonal();
    const VectorXd y = (X.leftCols(40).rowwise().sum().array() > X.leftCols(40).mean() * 40).cast<double>();
    rl::FitOptions options{.weights = test::uniform(X.rows(), 0.5, 2, 3)};
    options.weights[7] = 0;
    const auto model = left_out.fit(as_input(X), y, options);
    const auto want = given.fit(as_input(stretched), y, options);
    CHECK(model.report().solver == want.report().solver);
    CHECK(test::error(model.report().objective, want.report().objective) < 1e-7);
    CHECK(test::error(ranges.asDiagonal() * model.coef(), want.coef()) < 1e-3);
  };
  // Each column's extremes are in the first rows, which have weight.
  MatrixXd X = test::uniform(Index{60} * 900, 0, 1, 1).reshaped(60, 900).cwiseMax(0.8).array() - 0.8;
  X.row(0).setZero();
  X.row(1).setConstant(0.2);
  X *= test::uniform(900, 0.01, 1, 2).asDiagonal();
  const auto dense = [](const MatrixXd& rows) { return rows; };
  const auto sparse = [](const MatrixXd& rows) { return test::Csr(rows.sparseView()); };
  check(rl::Ridge{}, rl::Ridge{.lambda = 1}, X, dense);
  check(rl::LogisticRegression{}, rl::LogisticRegression{.lambda = 1e-4}, X, dense);
  check(rl::LinearSVM{}, rl::LinearSVM{.lambda = 1e-4}, X, sparse);
  check(rl::LogisticRegression{.optimizer = rl::SGD{}}, rl::LogisticRegression{.lambda = 1e-4, .optimizer = rl::SGD{}},
        X, sparse);
}

TEST_CASE("Huber's delta is 1.345 robust standard deviations of the fit's own residuals") {
  const test::Plane data(401);
  VectorXd small = data.y / 1000;
  small.head(40).array() += 0.5;
  const rl::LinearEstimator huber{.loss = rl::HuberLoss{}};
  const auto model = huber.fit(data.X, small);
  CHECK(std::abs(model.intercept()) < 2e-4);
  VectorXd sizes = (small - model.predict(data.X)).cwiseAbs();
  std::sort(sizes.begin(), sizes.end());
  CHECK(test::error(test::used(model, "delta"), 1.345 * sizes[200] / 0.6745) < 1e-5);

  const rl::LinearEstimator sparse{.loss = rl::HuberLoss{}, .penalty = {.l1_ratio = 1}};
  CHECK(test::error(test::used(rl::fit_path(sparse, data.X, small, {.count = 3}).model(1), "delta"),
                    test::used(model, "delta")) < 1e-5);
  CHECK(std::abs(rl::PathCV{.estimator = sparse, .count = 20}.fit(data.X, small, test::quiet).intercept()) < 2e-4);
  CHECK_REJECTS(rl::OnlineLearner(huber), "delta to be given");

  // Most rows lie exactly on a line, so the scale would fall to zero.
  VectorXd exact = data.X.col(0);
  exact.head(40).array() += 5;
  CHECK(test::error(huber.fit(data.X, exact).coef(), Eigen::Vector3d(1, 0, 0)) < 1e-5);
}

TEST_CASE("the negative binomial's theta is that of MASS::glm.nb") {
  const VectorXd counts{{0, 0, 1, 2, 40, 0, 3, 14, 0, 1, 0, 60, 2, 0, 5, 32}};
  MatrixXd X = MatrixXd::Zero(16, 1);
  X.bottomRows(8).setOnes();
  CHECK(test::error(test::used(rl::LinearEstimator{.loss = rl::NegativeBinomialLoss{}}.fit(X, counts), "theta"),
                    0.25453) < 1e-4);
  const auto summary = rl::GLMInference{.loss = rl::NegativeBinomialLoss{}}.fit(X, counts);
  CHECK(test::error(summary.terms()[1].standard_error, 1.00442279) < 1e-4);

  // Counts that vary less than Poisson's get its fit.
  const VectorXd even{{3, 4, 3, 4, 3, 4, 3, 4, 6, 7, 6, 7, 6, 7, 6, 7}};
  CHECK(test::error(rl::GLMInference{.loss = rl::NegativeBinomialLoss{}}.fit(X, even).covariance(),
                    rl::GLMInference{.loss = rl::PoissonLoss{}}.fit(X, even).covariance()) < 1e-5);
}

TEST_CASE("a path under a kinked loss has one empty model, also with ties") {
  const MatrixXd X = test::noise(200, 3, 5);
  const VectorXd y = ((3 * X.col(0) + test::noise(200, 1, 6)).array() - 2).max(0);
  const auto path = rl::fit_path(rl::LinearEstimator{.loss = rl::QuantileLoss{}, .penalty = {.l1_ratio = 1}}, X, y);
  CHECK(path.model(0).coef().norm() < 1e-9);
  CHECK(path.model(1).coef().norm() > 1e-3);
}

TEST_CASE("measurements are no classes") {
  const test::Plane data(400);
  CHECK_REJECTS(rl::SoftmaxRegression{}.fit(data.X, data.y), "no classes");
  CHECK_REJECTS(rl::LinearDiscriminant{}.fit(data.X, VectorXd((10 * data.y).array().round() / 10)), "no classes");
  CHECK_REJECTS(rl::LinearSVM{}.fit(data.X, Eigen::VectorXi::LinSpaced(400, 0, 199)), "no classes");
}
