#include <Eigen/QR>
#include <ridgeline/online/recursive_least_squares.hpp>
#include <ridgeline/regression/ridge.hpp>

#include "support/allocations.hpp"
#include "support/test.hpp"

namespace {

/// The filter's objective at its minimum, by QR in long double. The intercept is last.
VectorXd faded_fit(const MatrixXd& X, const VectorXd& y, double lambda, double forgetting, bool has_intercept = true) {
  using Wide = Eigen::MatrixX<long double>;
  const Index n = X.rows();
  const Index p = X.cols();
  const Wide origin = X.bottomRows(1).cast<long double>() * (has_intercept ? 1 : 0);
  Wide A = Wide::Zero(n + p, p + (has_intercept ? 1 : 0));
  Wide b = Wide::Zero(n + p, 1);
  for (Index i = 0; i < n; ++i) {
    const long double root = std::pow(forgetting, static_cast<double>(n - 1 - i) / 2);
    A.row(i).setConstant(root).head(p) = root * (X.row(i).cast<long double>() - origin);
    b(i) = root * y[i];
  }
  A.block(n, 0, p, p).diagonal().setConstant(std::sqrt(lambda * std::pow(forgetting, static_cast<double>(n))));
  Wide w = A.householderQr().solve(b);
  if (has_intercept) w(p) -= (origin * w.topRows(p))(0);
  return w.cast<double>();
}

void feed(auto& filter, const test::Data& data) {
  for (Index i = 0; i < data.y.size(); ++i) filter.update_one(data.X.row(i), data.y[i]);
}

}  // namespace

TEST_CASE("the recursive filter holds the minimum of its objective after every row") {
  const auto [X, y] = test::regression_data(70, 3, 1);
  const double forgetting = GENERATE(1.0, 0.9);
  const bool has_intercept = GENERATE(true, false);
  const rl::RecursiveOptions options{
      .features = 3, .lambda = 0.3, .forgetting = forgetting, .fit_intercept = has_intercept};
  rl::RecursiveLeastSquares<3> fixed(options);
  rl::RecursiveLeastSquares<Eigen::Dynamic, float> dynamic(options);
  CHECK(fixed.predict_one(X.row(0)) == 0);
  for (Index t = 1; t <= X.rows(); ++t) {
    fixed.update_one(std::array{X(t - 1, 0), X(t - 1, 1), X(t - 1, 2)}, y[t - 1]);
    dynamic.update_one(X.row(t - 1), y[t - 1]);
    const VectorXd want = faded_fit(X.topRows(t), y.head(t), 0.3, forgetting, has_intercept);
    REQUIRE(test::error(test::parameters(fixed.model()).topRows(want.size()), want) < 1e-12);
    REQUIRE(test::error(test::parameters(dynamic.model()).topRows(want.size()), want) < 1e-6);
  }
  CHECK(test::error(fixed.predict_one(X.row(4)), fixed.model().predict_one(X.row(4))) < 1e-14);
}

TEST_CASE("with a window the filter is Ridge on the last rows, and an outlying row leaves no trace") {
  auto [X, y] = test::regression_data(90, 3, 2);
  X.row(30) *= 1e12;
  y[30] = -1e12;
  const Index window = GENERATE(1, 2, 3, 10, 17);
  rl::RecursiveLeastSquares<3> filter({.lambda = 0.5, .window = window});
  for (Index t = 1; t <= X.rows(); ++t) {
    filter.update_one(X.row(t - 1), y[t - 1]);
    const Index n = std::min(t, window);
    if (t > 30 && t - n <= 30) continue;
    CAPTURE(window, t);
    const auto batch = rl::Ridge{.lambda = 0.5}.fit(MatrixXd(X.middleRows(t - n, n)), VectorXd(y.segment(t - n, n)));
    REQUIRE(test::error(test::parameters(filter.model()), test::parameters(batch)) < 1e-11);
  }
}

TEST_CASE("the filter's variance is that of least squares") {
  const test::Data data = test::regression_data(40, 3, 3);
  rl::RecursiveLeastSquares<3> filter({.lambda = 0, .window = GENERATE(0, 40)});
  CHECK(filter.variance(data.X.row(0)) == test::inf);
  feed(filter, data);
  const MatrixXd A = test::with_ones(data.X);
  const double noise = (A * faded_fit(data.X, data.y, 0, 1) - data.y).squaredNorm() / 36;
  const double leverage = A.row(5).dot(test::times(A.transpose(), A).ldlt().solve(A.row(5).transpose()));
  CHECK(test::error(filter.variance(data.X.row(5)), noise * leverage) < 1e-11);
  CHECK(test::error(filter.variance(data.X.row(5), rl::Noise::included), noise * (1 + leverage)) < 1e-11);
}

TEST_CASE("the filter does not drift, even with a timestamp for a feature") {
  constexpr Index steps = 50'000;  // the benchmarks take ten million
  test::Data data = test::regression_data(steps, 3, 4);
  data.X.col(2).setLinSpaced(1.7e9, 1.7e9 + steps - 1);
  data.y.array() += 1e-3 * (data.X.col(2).array() - 1.7e9);
  rl::RecursiveLeastSquares<3> fading({.forgetting = 0.99});
  rl::RecursiveLeastSquares<3> sliding({.window = 100});
  feed(fading, data);
  feed(sliding, data);
  CHECK(test::entrywise_error(fading.coef(), faded_fit(data.X.bottomRows(5000), data.y.tail(5000), 0, 0.99).head(3)) <
        1e-10);
  CHECK(test::entrywise_error(sliding.coef(), faded_fit(data.X.bottomRows(100), data.y.tail(100), 1, 1).head(3)) <
        1e-10);
}

TEST_CASE("while its input stands still the filter keeps its coefficients, and then recovers") {
  const test::Data before = test::regression_data(400, 3, 5);
  const test::Data after = test::regression_data(600, 3, 6);
  const bool has_intercept = GENERATE(true, false);
  rl::RecursiveLeastSquares<3> filter({.forgetting = 0.9, .fit_intercept = has_intercept});
  feed(filter, before);
  test::Random random(7);
  const double level = filter.predict_one(before.X.row(0));
  const auto stand = [&](int steps) {
    for (int step = 0; step < steps; ++step) filter.update_one(before.X.row(0), level + 0.01 * random.normal());
  };
  const VectorXd known = filter.coef();
  stand(20'000);  // the weight of the earlier rows underflows after 7,000
  CHECK(test::error(filter.coef(), known) < 0.05);
  CHECK(std::abs(filter.predict_one(before.X.row(0)) - level) < 0.01);
  feed(filter, after);
  CHECK(test::error(filter.coef(), faded_fit(after.X, after.y, 0, 0.9, has_intercept).head(3)) < 1e-10);
}

TEST_CASE("a row that the filter refuses changes nothing") {
  const test::Data data = test::regression_data(20, 2, 8);
  rl::RecursiveLeastSquares<2> filter({.window = 6});
  feed(filter, data);
  auto twin = filter;
  CHECK_REJECTS(filter.update_one(std::array{1.0, test::nan}, 1), "x(1) is NaN");
  CHECK_REJECTS(filter.update_one(std::array{1.0, 1e200}, 1), "beyond the limit");
  CHECK_REJECTS(filter.update_one(std::array{1.0, 2.0}, test::inf), "y is inf");
  CHECK_REJECTS(filter.update_one(VectorXd{{1, 2, 3}}, 1), "features");
  for (auto* each : {&filter, &twin}) each->update_one(data.X.row(0), 1);
  CHECK(filter.coef() == twin.coef());
  CHECK_REJECTS(rl::RecursiveLeastSquares<2>({.forgetting = 0.9, .window = 5}), "exclude each other");
  CHECK_REJECTS(rl::RecursiveLeastSquares<Eigen::Dynamic>(), "features");
}

TEST_CASE("the filter allocates nothing after its construction") {
  const test::Data data = test::regression_data(50, 8, 9);
  const rl::RecursiveOptions options = GENERATE(rl::RecursiveOptions{.features = 8, .forgetting = 0.9},
                                                rl::RecursiveOptions{.features = 8, .window = 11});
  rl::RecursiveLeastSquares<8> fixed(options);
  rl::RecursiveLeastSquares<Eigen::Dynamic, float> dynamic(options);
  const auto tick = [&](auto& filter) {
    feed(filter, data);
    return filter.predict_one(data.X.row(0)) + filter.variance(data.X.row(0)) + filter.intercept();
  };
  double difference = 0;
  const auto taken = test::allocations_in([&] { difference = tick(fixed) - tick(dynamic); });
  SKIP_UNLESS(taken, "a watch on malloc");
  CHECK(taken->count == 0);
  CHECK(std::abs(difference) < 1e-4);
}
