// Seeded properties: inputs that mean the same give the same model.

#include "estimators.hpp"

namespace {

/// A problem whose shape and settings follow from the seed. Its values are exact in float.
struct Trial {
  std::string name = GENERATE(from_range(test::all_models));
  int seed = GENERATE(range(0, 12));
  test::Data data = test::data_for(name, 24 + 9 * seed, seed % 3 == 2 ? 150 : 1 + seed, seed);
  test::Settings settings{.lambda = seed % 2 == 0 ? 0.05 : 0.003, .fit_intercept = seed % 4 != 3};

  Trial() {
    data.X = (data.X * 1024).array().round() / 1024;
    data.y = (data.y * 1024).array().round() / 1024;
  }

  [[nodiscard]] MatrixXd fit(const test::Stored& X, const VectorXd& y, const VectorXd& weights = {}) const {
    const test::Fit result = test::fit(name, X, y, settings, {.weights = weights});
    CAPTURE(name, seed);
    CHECK(result.report.status == Status::converged);
    return result.parameters;
  }
};

}  // namespace

TEST_CASE("storage and precision do not change the model") {
  const Trial trial;
  CAPTURE(trial.name, trial.seed);
  const auto& [X, y] = trial.data;
  const MatrixXd want = trial.fit(X, y);
  const test::Csc sparse = X.sparseView();
  CHECK(test::error(trial.fit(test::RowMatrix(X), y), want) < 1e-9);
  CHECK(test::error(trial.fit(sparse, y), want) < 1e-9);
  CHECK(test::error(trial.fit(test::Csr(sparse), y), want) < 1e-9);
  CHECK(test::error(trial.fit(Eigen::MatrixXf(X.cast<float>()), y), want) < 2e-7);
  CHECK(test::error(trial.fit(Eigen::SparseMatrix<float>(sparse.cast<float>()), y), want) < 2e-7);
}

TEST_CASE("integer weights repeat rows and zero weights drop them") {
  const Trial trial;
  CAPTURE(trial.name, trial.seed);
  auto [X, y] = trial.data;
  const VectorXd counts = test::uniform(X.rows(), 0, 4, trial.seed).array().floor();
  std::vector<Index> rows;
  for (Index i = 0; i < X.rows(); ++i) {
    rows.insert(rows.end(), static_cast<std::size_t>(counts[i]), i);
    if (counts[i] == 0) X.row(i) *= 1e300;
  }
  const MatrixXd want = trial.fit(MatrixXd(X(rows, Eigen::seqN(0, X.cols()))), y(rows));
  CHECK(test::error(trial.fit(X, y, counts), want) < 1e-8);
  CHECK(test::error(trial.fit(test::Csc(X.sparseView()), y, counts), want) < 1e-8);
}

TEST_CASE("shifting a column to a timestamp changes only the intercept") {
  Trial trial;
  CAPTURE(trial.name, trial.seed);
  trial.settings.fit_intercept = true;
  auto [X, y] = trial.data;
  const MatrixXd want = trial.fit(X, y).topRows(X.cols());
  X.col(0).array() += 1.75e9;
  CHECK(test::error(trial.fit(X, y).topRows(X.cols()), want) < 1e-8);
  CHECK(test::error(trial.fit(test::Csr(X.sparseView()), y).topRows(X.cols()), want) < 1e-8);
  if (test::is_regressor(trial.name)) CHECK(test::error(trial.fit(X, y.array() + 1e12).topRows(X.cols()), want) < 1e-8);
}

TEST_CASE("the units of the columns do not matter without a penalty") {
  const std::string name = GENERATE("least_squares", "lasso", "logistic");
  const double extreme = GENERATE(1e9, 1e150, 1e250);
  CAPTURE(name, extreme);
  const auto [X, y] = test::data_for(name, 80, 4, 1);
  const VectorXd units = (VectorXd(5) << extreme, 1, 1 / extreme, 1e3, 1).finished();
  const MatrixXd scaled = X * units.head(4).asDiagonal();
  const MatrixXd want = test::fit(name, X, y, {.lambda = 0}).parameters;
  for (const test::Stored& stored :
       std::vector<test::Stored>{scaled, test::Csc(test::Csc(X.sparseView()) * units.head(4).asDiagonal())}) {
    const test::Fit fit = test::fit(name, stored, y, {.lambda = 0});
    CHECK(fit.report.status == Status::converged);
    CHECK(test::entrywise_error(fit.parameters.cwiseProduct(units), want) < 1e-9);
  }
}

TEST_CASE("a penalized fit converges beside columns of 1e9 and 1e-9") {
  const std::string name = GENERATE(from_range(test::all_models));
  CAPTURE(name);
  // The penalty leaves a huge column free whatever its exact size, and gives a tiny one no weight.
  auto [X, y] = test::data_for(name, 80, 5, 2);
  X.col(0) *= 1e9;
  X.col(1) *= 1e-9;
  const test::Fit fit = test::fit(name, X, y);
  MatrixXd larger = X;
  larger.col(0) *= 1e4;
  const test::Fit other = test::fit(name, larger, y);
  CHECK(fit.report.status == Status::converged);
  CHECK(other.report.status == Status::converged);
  CHECK(test::error(1e4 * other.parameters(0), fit.parameters(0)) < 1e-7);
  CHECK(test::error(other.parameters.bottomRows(4), fit.parameters.bottomRows(4)) < 1e-7);
}

TEST_CASE("the target's units scale a regression") {
  const double unit = GENERATE(1e-200, 1e-9, 1e200);
  const auto [X, y] = test::regression_data(40, 6, 3);
  CHECK(test::error(test::fit("ridge", X, unit * y).parameters / unit, test::fit("ridge", X, y).parameters) < 1e-12);
  CHECK(test::error(test::fit("lasso", X, unit * y, {.lambda = 0.05 * unit}).parameters / unit,
                    test::fit("lasso", X, y).parameters) < 1e-12);
}

TEST_CASE("a fit repeats bit for bit and thread counts agree") {
  const std::string name = GENERATE(from_range(test::all_models));
  CAPTURE(name);
  const test::Data data = test::data_for(name, 5000, 70, 4);
  const test::Stored X = GENERATE(false, true) ? test::Stored(test::Csr(data.X.sparseView())) : data.X;
  const auto on = [&](int threads) {
    return test::fit(name, X, data.y, {.lambda = 1e-3}, {.threads = threads}).parameters;
  };
  const MatrixXd three = on(3);
  CHECK(on(3) == three);
  CHECK(test::error(on(1), three) < 1e-8);
}
