#include "support/in_chunks.hpp"
#include "tables.hpp"

TEST_CASE("a MixedMatrix fits as its indicators written out do") {
  test::Portfolio data(GENERATE(Index{150}, Index{3000}), {3, 40});
  // With a timestamp, an interaction, a level that no row has, and rows without weight.
  MatrixXd numbers = data.X.numbers();
  numbers.col(1).array() += 1e9;
  std::vector<rl::Categorical> categoricals = data.X.categoricals();
  categoricals.push_back({.codes = categoricals[0].codes, .levels = 4, .values = data.offset});
  const rl::MixedMatrix X(numbers, categoricals);
  const MatrixXd plain = test::written_out(X);
  data.weights.head(7).setZero();
  const auto check = [&](const auto& estimator, const VectorXd& y) {
    const auto got = estimator.fit(X, y, {.weights = data.weights});
    const auto want = estimator.fit(plain, y, {.weights = data.weights});
    CAPTURE(got.report().solver);
    CHECK(got.report().status == Status::converged);
    CHECK(test::error(got.report().objective, want.report().objective) < 2e-8);
    CHECK(test::error(got.coef(), want.coef()) < 1e-3);
  };
  check(rl::Ridge{}, data.amounts);
  check(rl::Lasso{.lambda = 0.02}, data.amounts);
  check(rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = {.lambda = 1e-3}}, data.counts);
  check(rl::LogisticRegression{.lambda = 3e-3, .l1_ratio = 0.5}, data.labels);
  check(rl::LinearSVM{.lambda = 1e-2}, data.labels);
  check(rl::SoftmaxRegression{.lambda = 1e-2}, data.counts.cwiseMin(2));
}

TEST_CASE("a MixedMatrix goes wherever X does, and stays compact through a Standardizer") {
  const test::Portfolio data(80);
  const MatrixXd plain = test::written_out(data.X);
  const auto model = rl::Ridge{}.fit(data.X, data.amounts);
  CHECK(test::error(model.predict(data.X), model.predict(plain)) < 1e-14);
  CHECK(test::error(model.predict_one(rl::take_rows(data.X, {5})), model.predict(plain)[5]) < 1e-14);
  CHECK(test::error(rl::KernelRidge{}.fit(data.X, data.amounts).predict(data.X),
                    rl::KernelRidge{}.fit(plain, data.amounts).predict(plain)) < 1e-10);
  CHECK(test::error(MatrixXd(rl::PolynomialFeatures{}.fit(data.X).transform(data.X)),
                    rl::PolynomialFeatures{}.fit(plain).transform(plain)) < 1e-14);

  const rl::MixedMatrix scaled = rl::Standardizer{}.fit(data.X).transform(data.X);
  const MatrixXd Z = test::written_out(scaled);
  CHECK(Z.leftCols(2).colwise().mean().cwiseAbs().maxCoeff() < 1e-14);
  CHECK(test::error(Z.rowwise() - Z.colwise().mean(), rl::Standardizer{}.fit(plain).transform(plain)) < 1e-13);
  CHECK_REJECTS(rl::Standardizer{}.fit(plain).transform(data.X), "would fill");
}

TEST_CASE("a model checks each categorical's levels, which take_rows keeps") {
  const test::Portfolio data(80);
  const auto model = rl::Ridge{}.fit(data.X, data.amounts);
  CHECK(rl::take_rows(data.X, {0}).cols() == data.X.cols());
  const rl::MixedMatrix swapped(data.X.numbers(), {data.X.categoricals()[1], data.X.categoricals()[0]});
  CHECK_REJECTS(model.predict(swapped), "categorical 0 has 5 levels but had 3");
  const Eigen::VectorXi codes{{0, -2}};
  CHECK_REJECTS(rl::MixedMatrix(MatrixXd(), {{.codes = codes}}), "code -2 in row 1");
  CHECK_REJECTS(rl::MixedMatrix(MatrixXd(), {{.codes = -codes, .levels = 2}}), "code 2 in row 1");
  CHECK_REJECTS(rl::MixedMatrix(MatrixXd::Ones(3, 1), {{.codes = -codes}}), "has 2 rows");
  CHECK_REJECTS(rl::MixedMatrix(MatrixXd::Constant(2, 1, test::nan), {{.codes = -codes}}), "X(0, 0) is");
}

TEST_CASE("many levels beside numbers in large units give the least-squares solution of least norm") {
  const Index levels = 2100;  // too many to factor
  const Index n = 3 * levels;
  const bool has_twins = GENERATE(false, true);
  const Eigen::VectorXi codes = Eigen::VectorXi::NullaryExpr(n, [&](Index i) { return static_cast<int>(i % levels); });
  const VectorXd of_level = test::uniform(levels, 0, 1e4, 1);
  MatrixXd numbers(n, 3);
  numbers << test::uniform(n, 0, 1e4, 2), of_level(codes), test::uniform(n, 0, 1, 3);
  if (has_twins) numbers.col(2) = 4 * numbers.col(0);
  const VectorXd y = test::uniform(n, 0, 1, 4) + 1e-4 * numbers.rowwise().sum();
  const rl::MixedMatrix X(numbers, {{.codes = codes}});
  const auto model = rl::LeastSquares{}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  const VectorXd residuals = y - model.predict(X);
  CHECK(test::times(numbers.transpose(), residuals).norm() < 1e-6 * numbers.norm() * residuals.norm());
  // The solution is at right angles to each direction that changes no prediction.
  const VectorXd effects = model.coef().tail(levels);
  CHECK(std::abs(effects.sum()) < 1e-5 * effects.lpNorm<1>());
  CHECK(std::abs(model.coef()[1] - of_level.dot(effects)) < 1e-5 * of_level.norm() * effects.norm());
  if (has_twins) CHECK(test::error(model.coef()[2], 4 * model.coef()[0]) < 1e-5);
}
