#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace {

double least_error(const rl::ErrorCurve& curve) { return curve.errors[curve.best()]; }

/// The default grid's choice is as good as that of a grid over 30 powers of ten, and its ratios are all equal.
template <class Estimator>
void check_grid_is_no_accident(Estimator estimator, const MatrixXd& X, const VectorXd& y) {
  int warnings = 0;
  const rl::ErrorCurve curve = estimator.fit(X, y, {.warn = [&](std::string_view) { ++warnings; }}).curve();
  estimator.lambdas = rl::detail::geometric_grid(1e15, 1e-30, 121);
  CHECK(least_error(curve) < 1.01 * least_error(estimator.fit(X, y, test::quiet).curve()));
  CHECK(warnings == 0);
  for (std::size_t l = 2; l < curve.lambdas.size(); ++l) {
    CHECK(test::error(curve.lambdas[l] / curve.lambdas[l - 1], curve.lambdas[1] / curve.lambdas[0]) < 1e-9);
  }
}

}  // namespace

TEST_CASE("the default grid goes on while the error could still fall") {
  auto [X, y] = test::regression_data(120, 4, 1);
  SECTION("with y in large units, where the curve starts flat") {
    check_grid_is_no_accident(rl::ElasticNetCV{}, X, GENERATE(2e4, 1e12) * y);
  }
  SECTION("with a feature in small units, which enters after a long plateau") {
    y += 5 * X.col(3);
    X.col(3) *= 1e-8;
    check_grid_is_no_accident(rl::LassoCV{}, X, y);
    check_grid_is_no_accident(rl::RidgeCV{}, X, y);
  }
  SECTION("with a year and its square, whose difference matters") {
    y += 3 * X.col(0).cwiseAbs2();
    X.col(0) = 2000 + 10 * X.col(0).array();
    X.col(1) = X.col(0).cwiseAbs2();
    check_grid_is_no_accident(rl::LassoCV{}, X, y);
  }
  SECTION("upward, with features in large units") {
    const auto wide = test::binary_data(60, 40, 2);
    check_grid_is_no_accident(rl::LogisticRegressionCV{}, 1e6 * wide.X, wide.y);
  }
}

TEST_CASE("another grid is kept as it is, with a warning if it ends too early") {
  const auto [X, y] = test::regression_data(120, 4, 1);
  std::string warning;
  const rl::FitOptions options{.warn = [&](std::string_view text) { warning += text; }};
  CHECK(rl::LassoCV{.count = 50}.fit(X, y, options).curve().lambdas.size() == 50);
  CHECK(rl::lasso_path(X, VectorXd(2e4 * y), {.l1_ratio = 0.5}, options).size() == 100);
  CHECK(rl::LassoCV{}.fit(X, test::uniform(120, 0, 1, 9), options).curve().lambdas.size() == 100);
  CHECK(warning.empty());
  CHECK(rl::ElasticNetCV{.count = 50}.fit(X, VectorXd(2e4 * y), options).curve().lambdas.size() == 50);
  CHECK(std::exchange(warning, {}).find("could still fall below lambda") != std::string::npos);
  CHECK(rl::RidgeCV{.lambdas = {0.1, 10, 1}}.fit(X.topRows(12), test::uniform(12, 0, 1, 9), options).lambda() == 10);
  CHECK(warning.find("could still fall above lambda = 10") != std::string::npos);
}
