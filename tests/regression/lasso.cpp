#include <ridgeline/optim/lbfgs.hpp>
#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/lasso_path.hpp>

#include "oracle.hpp"

TEST_CASE("the elastic net meets its optimality conditions") {
  const bool wide = GENERATE(false, true);
  const bool intercept = GENERATE(true, false);
  const double l1_ratio = GENERATE(1.0, 0.4, 0.0);
  const double lambda = GENERATE(0.3, 1e-4);
  CAPTURE(wide, intercept, l1_ratio, lambda);
  const auto [X, y] = test::regression_data(40, wide ? 400 : 15, 1, 0.5);
  const Index p = X.cols();
  const VectorXd s = test::uniform(40, 0.2, 3, 2);
  VectorXd factors = test::uniform(p, 0.5, 2, 3);
  factors[1] = factors[5] = 0;
  const rl::ElasticNet<> net{
      .lambda = lambda, .l1_ratio = l1_ratio, .fit_intercept = intercept, .penalty_factors = factors};
  const VectorXd l1 = lambda * l1_ratio * factors;
  const VectorXd l2 = lambda * (1 - l1_ratio) * factors;
  for (const auto& model : {net.fit(X, y, {.weights = s}), net.fit(test::Csr(X.sparseView()), y, {.weights = s})}) {
    const VectorXd gradient = test::squares_gradient(X, y, s, model);
    CHECK(model.report().status == Status::converged);
    CHECK(test::kkt_violation(model.coef(), gradient.head(p), l1, l2) < 1e-11);
    CHECK(std::abs(intercept ? gradient[p] : model.intercept()) < 1e-12);
    const double objective = s.dot((model.predict(X) - y).cwiseAbs2()) / (2 * s.sum()) +
                             l1.dot(model.coef().cwiseAbs()) + l2.dot(model.coef().cwiseAbs2()) / 2;
    CHECK(test::error(model.report().objective, objective) < 1e-10);
  }
}

TEST_CASE("the elastic net with no L1 term is ridge") {
  const auto [X, y] = test::regression_data(20, 30, 4);
  const auto model = rl::ElasticNet{.lambda = 0.1, .l1_ratio = 0}.fit(X, y);
  CHECK(test::error(test::parameters(model), test::ridge_by_svd(X, y, VectorXd::Ones(20), 2, true)) < 1e-12);
  const double objective = (model.predict(X) - y).squaredNorm() / 40 + 0.05 * model.coef().squaredNorm();
  CHECK(test::error(model.report().objective, objective) < 1e-12);
}

TEST_CASE("the lasso converges on copies and on strongly correlated powers") {
  const VectorXd t = VectorXd::LinSpaced(60, 0, 1);
  MatrixXd X(60, 14);
  for (Index j = 0; j < 14; ++j) X.col(j) = t.array().pow(static_cast<double>(j % 12 + 1));
  const VectorXd y = (6 * t).array().sin().matrix() + 0.1 * test::Random(5).normal(60, 1);
  const double lambda = GENERATE(1e-2, 1e-5, 1e-7);
  const auto model = rl::Lasso{.lambda = lambda}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  const VectorXd gradient = test::squares_gradient(X, y, VectorXd::Ones(60), model);
  CHECK(test::kkt_violation(model.coef(), gradient.head(14), lambda, 0) < 1e-12);
}

TEST_CASE("a warm start at the optimum needs no more work") {
  const auto [X, y] = test::regression_data(100, 2000, 6);
  const rl::Lasso<> lasso{.lambda = 0.02};
  const auto cold = lasso.fit(X, y);
  const auto warm = lasso.fit(X, y, {.start = cold});
  CHECK(cold.report().iterations > 1);
  CHECK(warm.report().iterations <= 1);
  CHECK(test::error(warm.coef(), cold.coef()) < 1e-10);
  const rl::LinearRegressor<double> far(VectorXd::Constant(2000, 1e6), -1e9);
  CHECK(test::error(lasso.fit(X, y, {.start = far}).coef(), cold.coef()) < 1e-10);
}

TEST_CASE("the lasso fits each column of a matrix target") {
  const auto [X, y] = test::regression_data(30, 8, 7);
  MatrixXd Y(30, 2);
  Y << y, y.reverse();
  const rl::Lasso<> lasso{.lambda = 0.1};
  CHECK(test::error(test::parameters(lasso.fit(X, Y)).col(1), test::parameters(lasso.fit(X, VectorXd(Y.col(1))))) <
        1e-13);
}

TEST_CASE("a path starts where the first coefficient is about to enter and equals single fits") {
  const auto [X, y] = test::regression_data(50, 20, 8);
  const double l1_ratio = GENERATE(1.0, 0.5);
  const Index free = GENERATE(0, 2);
  VectorXd factors = test::uniform(20, 0.5, 2, 9);
  factors.head(free).setZero();
  const rl::FitOptions weighted{.weights = test::uniform(50, 0, 2, 10)};
  const auto path = rl::lasso_path(
      X, y, {.count = 12, .min_ratio = 0.01, .l1_ratio = l1_ratio, .penalty_factors = factors}, weighted);
  const auto single = [&](double lambda) {
    return rl::ElasticNet{.lambda = lambda, .l1_ratio = l1_ratio, .penalty_factors = factors}.fit(X, y, weighted);
  };
  REQUIRE(path.size() == 12);
  CHECK(test::error(path.lambdas()[11], path.lambdas()[0] / 100) < 1e-14);
  CHECK((path.model(0).coef().array() != 0).count() == free);
  CHECK((single(path.lambdas()[0] * (1 - 1e-6)).coef().array() != 0).count() == free + 1);
  for (Index i = 0; i < 12; ++i)
    CHECK(test::error(test::parameters(path.model(i)), test::parameters(single(path.lambdas()[i]))) < 1e-10);
  CHECK_REJECTS(path.model(12), "no model 12");
}

TEST_CASE("a path of a constant target is all zeros") {
  const auto path =
      rl::lasso_path(test::regression_data(20, 4, 1).X, VectorXd(VectorXd::Constant(20, 0.7)), {.count = 3});
  CHECK(path.lambdas() == std::vector<double>(3, 0.0));
  CHECK(test::error(test::parameters(path.model(2)), 0.7 * VectorXd::Unit(5, 4)) == 0);
  CHECK(path.model(2).report().status == Status::converged);
}

TEST_CASE("the optimality conditions hold along a lasso path on the Golub data") {
  NEEDS_REFERENCE_DATA();
  const test::Csv golub(test::reference_file("wide/golub.csv"));
  const MatrixXd X = golub.values.rightCols(7129);
  const VectorXd y = golub.columns({"class"});
  const auto path = rl::lasso_path(X, y);
  REQUIRE(path.size() == 100);
  CHECK(test::error(path.lambdas()[0], test::times(X.transpose(), y.array() - y.mean()).cwiseAbs().maxCoeff() / 72) <
        1e-13);
  for (Index i = 0; i < path.size(); ++i) {
    const auto model = path.model(i);
    const VectorXd gradient = test::squares_gradient(X, y, VectorXd::Ones(72), model);
    CHECK(model.report().status == Status::converged);
    CHECK(test::kkt_violation(model.coef(), gradient.head(7129), path.lambdas()[i], 0) < 1e-9 * path.lambdas()[i]);
    CHECK(std::abs(gradient[7129]) < 1e-12);
  }
  CHECK((path.model(99).coef().array() != 0).count() > 40);
}

TEST_CASE("penalties and paths reject bad settings") {
  const test::Data data = test::regression_data(10, 3, 1);
  const auto fit = [&](const rl::ElasticNet<>& net) { return net.fit(data.X, data.y); };
  CHECK_REJECTS(fit({.l1_ratio = 1.5}), "l1_ratio must be in [0, 1], got 1.5");
  CHECK_REJECTS(fit({.penalty_factors = VectorXd::Ones(2)}), "penalty_factors has 2 entries but X has 3 columns");
  CHECK_REJECTS(fit({.penalty_factors = Eigen::Vector3d(1, -1, 1)}), "penalty_factors(1) is -1");
  CHECK_REJECTS(rl::ElasticNet{.optimizer = rl::LBFGS{}}.fit(data.X, data.y), "LBFGS needs a smooth objective");
  CHECK_REJECTS(rl::lasso_path(data.X, data.y, {.count = 0}), "count must be >= 1");
  CHECK_REJECTS(rl::lasso_path(data.X, data.y, {.min_ratio = 0}), "min_ratio must be > 0");
  CHECK_REJECTS(rl::lasso_path(data.X, data.X), "a path needs one output");
}
