#include <ridgeline/models/model_of.hpp>
#include <ridgeline/regression/kernel_ridge.hpp>
#include <ridgeline/regression/ridge.hpp>
#include <set>

#include "support/allocations.hpp"
#include "support/test.hpp"

TEST_CASE("kernel ridge with a linear kernel is ridge, with weights and several outputs") {
  const bool intercept = GENERATE(false, true);
  const auto [X, y] = test::regression_data(300, 4, 1);
  MatrixXd Y(300, 2);
  Y << y, X.col(0).array().sin() + 100;
  rl::FitOptions options{.weights = test::uniform(300, 0.1, 3, 2)};
  options.weights[7] = 0;
  const auto dual =
      rl::KernelRidge{.kernel = rl::LinearKernel{}, .lambda = 2, .fit_intercept = intercept}.fit(X, Y, options);
  const auto primal = rl::Ridge{.lambda = 2, .fit_intercept = intercept}.fit(X, Y, options);
  CHECK(dual.report().status == Status::converged);
  CHECK(test::error(dual.predict(X), primal.predict(X)) < 1e-10);
  CHECK(test::error(dual.predict_one(X.row(3)), primal.predict_one(X.row(3))) < 1e-10);
  CHECK(test::error(dual.report().objective, primal.report().objective) < 1e-10);
}

TEST_CASE("the closed form of leave-one-out equals refitting") {
  const Index n = GENERATE(25, 257);
  const auto [X, y] = test::regression_data(n, 2, 1);
  const rl::KernelRidge estimator{
      .kernel = rl::GaussianKernel{.length_scale = 1}, .lambda = 0.3, .fit_intercept = GENERATE(false, true)};
  VectorXd weights = test::uniform(n, 0.5, 2, 2);
  weights[3] = 0;
  const VectorXd left_out = estimator.leave_one_out(X, y, {.weights = weights});
  for (const Index i : {Index{0}, Index{3}, n / 2, n - 1}) {
    VectorXd others = weights;
    others[i] = 0;
    CHECK(test::error(left_out[i], estimator.fit(X, y, {.weights = others}).predict_one(X.row(i))) < 1e-10);
  }
}

TEST_CASE("kernel ridge on sets, strings and a user's type is ridge on their features") {
  const MatrixXd indicators{{1, 1, 0}, {0, 1, 1}, {0, 0, 1}, {1, 0, 0}};
  const VectorXd y{{1, 2, 4, -1}};
  const VectorXd want = rl::Ridge{.fit_intercept = false}.fit(indicators, y).predict(indicators);
  const std::vector<std::set<int>> sets{{0, 1}, {1, 2}, {2}, {0}};
  CHECK(test::error(rl::KernelRidge{.kernel = rl::IntersectionKernel{}, .lambda = 1}.fit(sets, y).predict(sets), want) <
        1e-14);
  const std::vector<const char*> strings{"ab", "cb", "c", "a"};
  const auto spelling = rl::KernelRidge{.kernel = rl::SpectrumKernel{.length = 1}, .lambda = 1}.fit(strings, y);
  CHECK(test::error(spelling.predict_one("ba"), want[0]) < 1e-14);
  struct Row {
    Index number;
  };
  const auto own = [&](Row a, Row b) { return indicators.row(a.number).dot(indicators.row(b.number)); };
  const std::vector<Row> rows{{0}, {1}, {2}, {3}};
  CHECK(test::error(rl::KernelRidge{.kernel = own, .lambda = 1}.fit(rows, y).predict(rows), want) < 1e-14);
}

TEST_CASE("a kernel system that rounding spoils, or that is no kernel's, says so") {
  auto [X, y] = test::regression_data(30, 2, 1);
  const auto negative = [](const VectorXd& x, const VectorXd& z) { return -10 * x.dot(z); };
  CHECK_REJECTS(rl::KernelRidge{.kernel = negative}.fit(X, y), "not positive semi-definite");
  CHECK_REJECTS(rl::KernelRidge{.lambda = -1}.fit(X, y), "lambda must be >= 0");
  CHECK_REJECTS(rl::KernelRidge{}.fit(X, y).predict(X.leftCols(1)), "X has 1 columns");
  CHECK_REJECTS(rl::KernelRegressor<rl::GaussianKernel>().predict(X), "not been fitted");
  X.col(0).array() += 1.7e9;
  const rl::Report report = rl::KernelRidge{.kernel = rl::LinearKernel{}, .lambda = 1}.fit(X, y, test::quiet).report();
  CHECK(report.status == Status::stalled);
  CHECK(report.jitter > 0);
}

TEST_CASE("a kernel fit holds one matrix, and one too large is refused at once") {
  const auto [X, y] = test::regression_data(1500, 3, 1);
  const MatrixXd huge = MatrixXd::Zero(3000000, 1);
  CHECK_REJECTS(rl::KernelRidge{}.fit(huge, huge), "3000000 x 3000000 and needs 72000.0 GB");
  CHECK_REJECTS(rl::KernelRidge{}.fit(huge, huge), "Nystrom");
  const auto used = test::allocations_in([&] { static_cast<void>(rl::KernelRidge{}.fit(X, y, {.threads = 2})); });
  SKIP_UNLESS(used, "a way to watch malloc");
  CHECK(static_cast<double>(used->peak_bytes) < 1.35 * 8 * 1500 * 1500);
}

TEST_CASE("a list of vectors is the matrix of them, and tiny weights do no harm") {
  const auto [X, y] = test::regression_data(100, 2, 1);
  const std::vector<Eigen::Vector2d> list(X.rowwise().begin(), X.rowwise().end());
  const rl::FitOptions options{.weights = (-VectorXd::LinSpaced(100, 0, 70)).array().exp()};
  const rl::ModelOf<rl::KernelRidge<>, std::vector<Eigen::Vector2d>> model = rl::KernelRidge{}.fit(list, y, options);
  CHECK(model.report().status == Status::converged);
  CHECK(model.predict(list) == rl::KernelRidge{}.fit(X, y, options).predict(X));
}
