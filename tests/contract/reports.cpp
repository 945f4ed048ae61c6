#include "estimators.hpp"

TEST_CASE("every estimator rejects bad input and names the place") {
  const std::string name = GENERATE(from_range(test::all_models));
  const bool sparse = GENERATE(false, true);
  CAPTURE(name, sparse);
  const test::Data good = test::data_for(name, 20, 4, 1, 1);
  const auto fit = [&](const MatrixXd& X, const VectorXd& y, const test::Settings& settings = {},
                       const rl::FitOptions& options = {}) {
    return test::fit(name, sparse ? test::Stored(test::Csr(X.sparseView())) : X, y, settings, options);
  };
  const auto with = [](MatrixXd A, Index i, Index j, double value) {
    A(i, j) = value;
    return A;
  };
  const VectorXd ones = VectorXd::Ones(20);
  CHECK_REJECTS(fit(with(good.X, 17, 3, test::nan), good.y), "X(17, 3) is NaN");
  CHECK_REJECTS(fit(with(good.X, 0, 1, -test::inf), good.y), "X(0, 1) is -inf");
  CHECK_REJECTS(fit(with(good.X, 5, 1, test::nan), good.y, {}, {.weights = with(ones, 5, 0, 0)}), "X(5, 1) is NaN");
  CHECK_REJECTS(fit(good.X, with(good.y, 4, 0, test::nan)), "y(4) is NaN");
  CHECK_REJECTS(fit(good.X, good.y.head(19)), "y has 19 rows but X has 20");
  CHECK_REJECTS(fit(MatrixXd(0, 4), VectorXd()), "X is empty");
  CHECK_REJECTS(fit(MatrixXd(20, 0), good.y), "X is empty");
  CHECK_REJECTS(fit(good.X, good.y, {}, {.weights = ones.head(3)}), "weights has 3 rows but X has 20");
  CHECK_REJECTS(fit(good.X, good.y, {}, {.weights = with(ones, 2, 0, -1)}), "weights(2) is -1");
  CHECK_REJECTS(fit(good.X, good.y, {}, {.weights = with(ones, 2, 0, test::nan)}), "weights(2) is NaN");
  CHECK_REJECTS(fit(good.X, good.y, {}, {.weights = 0 * ones}), "all weights are zero");
  CHECK_REJECTS(fit(good.X, good.y, {}, {.start = rl::LinearRegressor<double>(ones, 0)}),
                "start has 20 x 1 coefficients");
  CHECK_REJECTS(fit(good.X, good.y, {}, {.threads = -2}), "threads must be >= 0");
  CHECK_REJECTS(fit(good.X, good.y, {.optimizer = {.tolerance = test::nan}}), "tolerance must be >= 0, got NaN");
  CHECK_REJECTS(fit(good.X, good.y, {.optimizer = {.max_iterations = -1}}), "max_iterations must be >= 0");
  if (name == "least_squares") return;
  CHECK_REJECTS(fit(good.X, good.y, {.lambda = -1}), "lambda must be >= 0, got -1");
  CHECK_REJECTS(fit(good.X, good.y, {.lambda = test::inf}), "lambda must be finite");
}

TEST_CASE("a coefficient too large for a float model is refused") {
  const auto [X, y] = test::regression_data(10, 2, 1);
  CHECK_REJECTS(test::fit("least_squares", Eigen::MatrixXf(1e-30F * X.cast<float>()), 1e30 * y), "rescale the data");
}

TEST_CASE("a fit that is cut short says so and warns once") {
  const std::string name = GENERATE(from_range(test::all_models));
  CAPTURE(name);
  const auto [X, y] = test::data_for(name, 60, 5, 2);
  std::vector<std::string> warnings;
  const rl::FitOptions listen{.warn = [&](std::string_view text) { warnings.emplace_back(text); }};
  CHECK(test::fit(name, X, y, {}, listen).report.status == Status::converged);
  CHECK(warnings.empty());
  const rl::Report report = test::fit(name, X, y, {.optimizer = {.max_iterations = 0}}, listen).report;
  CHECK(report.status == Status::max_iterations);
  CHECK(report.optimality > 1e-8);
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0].find("max_iterations") != std::string::npos);
}

TEST_CASE("a tolerance below rounding ends soon and at the optimum") {
  const std::string name = GENERATE(from_range(test::all_models));
  CAPTURE(name);
  const auto [X, y] = test::data_for(name, 60, 5, 3);
  const test::Fit fit = test::fit(name, X, y, {.optimizer = {.tolerance = 0}}, test::quiet);
  CHECK(fit.report.status == (fit.report.optimality == 0 ? Status::converged : Status::stalled));
  CHECK(fit.report.iterations < 60);
  CHECK(test::error(fit.parameters, test::fit(name, X, y).parameters) < 1e-9);
}

TEST_CASE("on_iteration sees every iteration and can stop the fit") {
  const std::string name = GENERATE("lasso", "logistic", "logistic_l1");
  CAPTURE(name);
  const auto [X, y] = test::data_for(name, 100, 900, 4);
  std::vector<double> values;
  const auto record = [&](const rl::Progress& progress) { values.push_back(progress.objective); };
  const rl::Report report = test::fit(name, X, y, {.lambda = 0.002}, {.on_iteration = record}).report;
  REQUIRE(std::ssize(values) == report.iterations);
  CHECK(values.back() == report.objective);
  CHECK(values.front() > values.back());

  const auto stop = [](const rl::Progress&) { return false; };
  const rl::Report stopped = test::fit(name, X, y, {.lambda = 0.002}, {.on_iteration = stop}).report;
  CHECK(stopped.status == Status::cancelled);
  CHECK(stopped.iterations == 1);
}

TEST_CASE("degenerate shapes give a finite converged model") {
  const std::string name = GENERATE(from_range(test::all_models));
  const bool intercept = GENERATE(true, false);
  const Index n = test::is_regressor(name) ? GENERATE(1, 2, 7) : GENERATE(3, 7);
  const VectorXd y = VectorXd::LinSpaced(n, 0, static_cast<double>(n - 1)).unaryExpr([&](double i) {
    return test::is_regressor(name) ? i + 1 : std::fmod(i, 2);
  });
  for (const MatrixXd& X :
       std::vector<MatrixXd>{MatrixXd::Zero(n, 1), MatrixXd::Constant(n, 3, 0.1), y.replicate(1, 9)}) {
    CAPTURE(name, intercept, X);
    const test::Fit dense = test::fit(name, X, y, {.fit_intercept = intercept});
    const test::Fit sparse = test::fit(name, test::Csr(X.sparseView()), y, {.fit_intercept = intercept});
    CHECK(dense.report.status == Status::converged);
    CHECK(sparse.report.status == Status::converged);
    CHECK(dense.parameters.allFinite());
    CHECK(std::abs(dense.report.objective - sparse.report.objective) < 1e-12);
  }
}
