#include <ridgeline/models/model_of.hpp>
#include <ridgeline/optim/lbfgs.hpp>
#include <ridgeline/optim/newton.hpp>
#include <ridgeline/regression/ridge.hpp>

#include "oracle.hpp"

static_assert(std::same_as<rl::ModelOf<rl::Ridge<rl::LBFGS>, float>, rl::LinearRegressor<float>>);

TEST_CASE("ridge equals its closed form when tall and when wide") {
  const bool wide = GENERATE(false, true);
  const bool intercept = GENERATE(true, false);
  const double lambda = GENERATE(1e-9, 0.5, 1e6);
  CAPTURE(wide, intercept, lambda);
  auto [X, y] = test::regression_data(wide ? 12 : 50, wide ? 45 : 7, 1, 0.6);
  if (GENERATE(false, true)) {
    X.row(1) = X.row(0);
    X.col(1) = X.col(0);
  }
  const VectorXd s = test::uniform(X.rows(), 0.2, 3, 2);
  const VectorXd want = test::ridge_by_svd(X, y, s, lambda, intercept);
  const double objective = s.dot(VectorXd(test::times(test::with_ones(X), want) - y).cwiseAbs2()) +
                           lambda * want.head(X.cols()).squaredNorm();
  const rl::Ridge<> ridge{.lambda = lambda, .fit_intercept = intercept};
  for (const auto& model : {ridge.fit(X, y, {.weights = s}), ridge.fit(test::Csr(X.sparseView()), y, {.weights = s})}) {
    CAPTURE(model.report().solver);
    CHECK(test::error(model.coef(), want.head(X.cols())) < 1e-9);
    CHECK(test::error(test::parameters(model), want) < 1e-9);
    CHECK(test::error(model.report().objective, objective) < 1e-9);
    CHECK(model.report().status == Status::converged);
  }
}

TEST_CASE("wide ridge is right beside a huge column") {
  // So large a column is all but unpenalized, which an intercept also is.
  auto [X, y] = test::regression_data(15, 60, 3);
  const VectorXd want = test::ridge_by_svd(X.rightCols(59), y, VectorXd::Ones(15), 2, true);
  X.col(0).setConstant(1e12);
  const auto model = rl::Ridge{.lambda = 2, .fit_intercept = false}.fit(X, y);
  CHECK(test::error(model.coef().tail(59), want.head(59)) < 1e-10);
  CHECK(test::error(1e12 * model.coef()[0], want[59]) < 1e-10);
  CHECK(model.report().status == Status::converged);
}

TEST_CASE("the columns of a matrix target are fitted independently") {
  const bool wide = GENERATE(false, true);
  const auto [X, y] = test::regression_data(30, wide ? 50 : 5, 4);
  MatrixXd Y(30, 3);
  Y << y, 1e-9 * y.reverse(), VectorXd::Constant(30, 4);
  const auto model = rl::Ridge{}.fit(X, Y);
  double objective = 0;
  for (Index k = 0; k < 3; ++k) {
    const auto one = rl::Ridge{}.fit(X, VectorXd(Y.col(k)));
    CHECK(test::error(test::parameters(model).col(k), test::parameters(one)) < 1e-12);
    CHECK(test::error(model.predict(X).col(k), one.predict(X)) < 1e-12);
    CHECK(test::error(model.predict_one(X.row(0))[k], one.predict(X)[0]) < 1e-12);
    objective += one.report().objective;
  }
  CHECK(test::error(model.report().objective, objective) < 1e-12);
}

TEST_CASE("ridge by a named optimizer reaches the same optimum") {
  const auto [X, y] = test::regression_data(80, 6, 5);
  const bool intercept = GENERATE(true, false);
  const rl::FitOptions weighted{.weights = test::uniform(80, 0, 3, 6)};
  const auto exact = rl::Ridge{.lambda = 3, .fit_intercept = intercept}.fit(X, y, weighted);
  for (const auto& model :
       {rl::Ridge{.lambda = 3, .fit_intercept = intercept, .optimizer = rl::LBFGS{}}.fit(X, y, weighted),
        rl::Ridge{.lambda = 3, .fit_intercept = intercept, .optimizer = rl::Newton{}}.fit(X, y, weighted)}) {
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(test::parameters(model), test::parameters(exact)) < 1e-7);
    CHECK(test::error(model.report().objective, exact.report().objective) < 1e-12);
  }
}
