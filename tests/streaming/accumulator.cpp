#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/least_squares.hpp>
#include <ridgeline/streaming/accumulator.hpp>

#include "support/allocations.hpp"
#include "support/in_chunks.hpp"

namespace {

/// Chunks go to two accumulators in turn, which are then merged.
rl::Accumulator<> accumulate(const MatrixXd& X, const VectorXd& y, Index size, const VectorXd& weights = {}) {
  std::array<rl::Accumulator<>, 2> halves;
  for (Index first = 0; first < X.rows(); first += size) {
    const Index count = std::min(size, X.rows() - first);
    halves[first / size % 2].add(MatrixXd(X.middleRows(first, count)), VectorXd(y.segment(first, count)),
                                 {.weights = weights.size() > 0 ? VectorXd(weights.segment(first, count)) : weights});
  }
  halves[1].merge(halves[0]);
  return halves[1];
}

}  // namespace

TEST_CASE("an accumulator gives the in-memory regressions, in chunks of any size") {
  const Index p = GENERATE(3, 40);
  const Index size = GENERATE(1, 7, 90, 500);
  const bool intercept = GENERATE(true, false);
  CAPTURE(p, size, intercept);
  const test::Data data = test::regression_data(300, p, 1);
  const MatrixXd& X = data.X;
  const VectorXd& y = data.y;
  VectorXd w = test::uniform(300, 0.1, 3, 2);
  w.segment(7, 14).setZero();
  const rl::Accumulator rows = accumulate(X, y, size, w);
  CHECK(rows.rows() == 286);
  const auto check = [&](const auto& estimator) {
    test::check_same(estimator.fit(rows), estimator.fit(X, y, {.weights = w}), 1e-10);
  };
  check(rl::LeastSquares{.fit_intercept = intercept});
  check(rl::Ridge{.lambda = 30, .fit_intercept = intercept});
  check(rl::Lasso{.lambda = 0.1, .fit_intercept = intercept});
  check(rl::ElasticNet{.lambda = 0.1, .fit_intercept = intercept, .penalty_factors = VectorXd::LinSpaced(p, 0, 2)});

  const rl::PathOptions<> path{.count = 8, .fit_intercept = intercept};
  const auto got = rl::lasso_path(rows, path);
  const auto want = rl::lasso_path(X, y, path, {.weights = w});
  for (Index i = 0; i < 8; ++i) {
    CHECK(test::error(got.lambdas()[i], want.lambdas()[i]) < 1e-12);
    test::check_same(got.model(i), want.model(i), 1e-9);
  }
}

TEST_CASE("an accumulator keeps the certified digits of Longley's data, in chunks of any size") {
  const test::Nist longley("Longley");
  const VectorXd& want = longley.coef;
  for (Index size = 1; size <= 16; ++size) {
    const auto model = rl::LeastSquares{}.fit(accumulate(longley.X, longley.y, size));
    VectorXd got(7);
    got << model.intercept(), model.coef();
    CAPTURE(size);
    CHECK(test::entrywise_error(got, want) < 1e-12);
  }
}

TEST_CASE("an accumulator finds a duration from two timestamps") {
  const Index n = 2000;
  const Index p = GENERATE(2, 20);
  MatrixXd X = (1000 * test::regression_data(n, p, 3).X).array().round();
  const VectorXd duration = X.col(1);
  X.col(0) = VectorXd::LinSpaced(n, 0, 60000 * (n - 1)).array() + 1.7e12;
  X.col(1) += X.col(0);
  const VectorXd y = 3 * duration.array() + 5;
  for (const Index size : {1, 13, 700}) {
    const auto model = rl::LeastSquares{}.fit(accumulate(X, y, size));
    CAPTURE(p, size);
    CHECK(test::error(model.coef().head(2), Eigen::Vector2d(-3, 3)) < 1e-10);
    CHECK(test::error(model.predict(X), y) < 1e-6);
  }
}

TEST_CASE("an accumulator sees the rank, and takes the least norm in the user's units") {
  const Index n = GENERATE(12, 400);
  auto [X, y] = test::regression_data(n, 20, 4);
  X.col(1) = 1000 * X.col(0);
  X.col(2).setConstant(1e9 + 0.1);
  X.col(3) = X.col(4) + X.col(5) + VectorXd::Constant(n, 1e6);
  const auto want = rl::LeastSquares{}.fit(X, y);
  for (const Index size : {1, 5, 150}) {
    const auto got = rl::LeastSquares{}.fit(accumulate(X, y, size));
    CAPTURE(n, size);
    CHECK(got.report().rank == want.report().rank);
    CHECK(test::error(got.coef(), want.coef()) < 1e-7);
  }
}

TEST_CASE("an accumulator does not mind the units") {
  const auto [X, y] = test::regression_data(200, 18, 5);
  VectorXd units = VectorXd::Ones(18);
  units.head(2) << 1e-170, 1e170;
  const auto model =
      rl::LeastSquares{}.fit(accumulate(X * units.asDiagonal(), 1e100 * y, 70, VectorXd::Constant(200, 1e-200)));
  CHECK(test::error(model.coef().cwiseProduct(units) / 1e100, rl::LeastSquares{}.fit(X, y).coef()) < 1e-11);
}

TEST_CASE("an accumulator takes sparse rows, floats and several outputs") {
  const MatrixXd X = test::regression_data(200, 30, 6, 0.3).X.cast<float>().cast<double>();
  const MatrixXd Y = test::Random(7).normal(200, 2);
  rl::Accumulator<float, Eigen::Dynamic> rows;
  rows.add(test::Csr(X.topRows(120).sparseView()), MatrixXd(Y.topRows(120)));
  rows.add(Eigen::MatrixXf(X.bottomRows(80).cast<float>()), MatrixXd(Y.bottomRows(80)));
  const rl::LinearRegressor<float, Eigen::Dynamic> model = rl::Ridge{}.fit(rows);
  CHECK(test::error(test::parameters(model), test::parameters(rl::Ridge{}.fit(X, Y))) < 1e-6);
}

TEST_CASE("rows that an accumulator rejects leave it unchanged") {
  const auto [X, y] = test::regression_data(50, 3, 8);
  rl::Accumulator rows;
  CHECK_REJECTS(rl::Ridge{}.fit(rows), "there are no rows");
  rows.add(X, y);
  MatrixXd bad = X;
  bad(4, 1) = test::nan;
  CHECK_REJECTS(rows.add(bad, y), "X(4, 1) is NaN");
  CHECK_REJECTS(rows.add(bad, y, {.weights = VectorXd::Zero(50)}), "X(4, 1) is NaN");
  CHECK_REJECTS(rows.add(MatrixXd(X.leftCols(2)), y), "X has 2 columns but the earlier rows have 3");
  CHECK_REJECTS(rows.add(X, X), "y has 3 columns");
  CHECK_REJECTS(rows.merge(accumulate(X.leftCols(2), y, 50)), "X has 2 columns");
  CHECK_REJECTS(rl::Ridge{}.fit(rows, {.weights = y}), "give the weights with each chunk");
  test::check_same(rl::Ridge{}.fit(rows), rl::Ridge{}.fit(X, y), 1e-12);
}

TEST_CASE("the memory of a fit to chunks does not grow with the rows") {
  const test::Data data = test::binary_data(500, 5, 9);
  const MatrixXd& X = data.X;
  const VectorXd& y = data.y;
  const auto peak = [&](int copies) {
    const rl::Chunks<> rows([&](const auto& add) {
      for (int copy = 0; copy < copies; ++copy) add(X, y);
    });
    return test::allocations_in([&] {
      CHECK(rl::Ridge{}.fit(rows).report().status == Status::converged);
      CHECK(rl::LogisticRegression{}.fit(rows).report().status == Status::converged);
    });
  };
  const auto few = peak(4);
  SKIP_UNLESS(few, "a way to watch malloc");
  CHECK(peak(40)->peak_bytes < few->peak_bytes * 5 / 4);
}
