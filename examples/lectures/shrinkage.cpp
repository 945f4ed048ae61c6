// Ridge on a polynomial of degree 14; and ridge and the lasso along their paths, with cross-validation.

#include <ridgeline/io/csv.hpp>

#include "figure.hpp"

namespace {

void polynomial() {
  const VectorXd x = evenly(21, 0, 20);
  const auto truth = [](const VectorXd& at) -> VectorXd { return -1.5 * at.array() + at.array().square() / 9; };
  const VectorXd y = truth(x) + 2 * normal(21);
  const VectorXd grid = evenly(400, 0, 20);
  figure("polynomial", 3);
  for (const double lambda : {0.0, 1e-2, 10.0}) {
    const rl::Pipeline pipeline{rl::Standardizer{}, rl::PolynomialFeatures{.degree = 14}, rl::Ridge{.lambda = lambda}};
    panel(text("Degree 14, λ = ", lambda), "x", "y", R"("ylim": [-12, 20])");
    draw("line", "ridge", {grid, pipeline.fit(x, y).predict(grid)});
    draw("dashed", "truth", {grid, truth(grid)});
    draw("points", "", {x, y});
  }
}

void paths() {
  const rl::Table table = rl::read_csv(RIDGELINE_EXAMPLE_DATA "/diabetes.csv");
  const rl::ColumnMap columns = rl::ColumnEncoder{.drop = {"progression"}}.fit(table);
  const MatrixXd X = rl::Standardizer{}.fit(columns.transform(table)).transform(columns.transform(table));
  const VectorXd y = table.numbers("progression");

  constexpr Index count = 100;
  const VectorXd lambdas = Eigen::pow(10, evenly(count, -2, 6).array());
  const auto path = rl::lasso_path(X, y, {.count = count, .min_ratio = 1e-4});
  VectorXd freedom(count);
  MatrixXd ridge(count, X.cols());
  MatrixXd lasso(count, X.cols());
  for (Index i = 0; i < count; ++i) {
    freedom[i] = rl::degrees_of_freedom(rl::Ridge{.lambda = lambdas[i]}, X);
    ridge.row(i) = rl::Ridge{.lambda = lambdas[i]}.fit(X, y).coef();
    lasso.row(i) = path.model(i).coef();
  }
  figure("paths", 2);
  panel("Ridge on the diabetes data", "degrees of freedom", "coefficient");
  for (Index j = 0; j < X.cols(); ++j) draw("line", columns.names()[j], {freedom, ridge.col(j)});
  panel("The lasso", "L1 norm of the coefficients", "coefficient");
  for (Index j = 0; j < X.cols(); ++j) draw("line", "", {lasso.cwiseAbs().rowwise().sum(), lasso.col(j)});
  panel("Ridge's degrees of freedom", "λ", "trace of the hat matrix", R"("xscale": "log")");
  draw("line", "", {lambdas, freedom});

  const rl::ErrorCurve curve = rl::LassoCV{.folds = 10}.fit(X, y).curve();
  const VectorXd tried = as_vector(curve.lambdas);
  const VectorXd errors = as_vector(curve.errors);
  const VectorXd spread = as_vector(curve.standard_errors);
  panel("The lasso, 10-fold cross-validation", "λ", "mean squared error", R"("xscale": "log")");
  draw("band", "one standard error", {tried, errors - spread, errors + spread});
  draw("line", "", {tried, errors});
  const auto best = static_cast<Index>(curve.best());
  const auto simplest = static_cast<Index>(curve.within_one_standard_error());
  draw("points", "least error", {tried.segment(best, 1), errors.segment(best, 1)});
  draw("rings", "largest λ within one standard error", {tried.segment(simplest, 1), errors.segment(simplest, 1)});
}

}  // namespace

int main() {
  polynomial();
  paths();
}
