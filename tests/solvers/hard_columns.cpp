// Columns that hide a direction from a solver: outliers, and times that differ by little.

#include <ridgeline/ridgeline.hpp>

#include "support/logistic.hpp"

namespace {

/// Events with a start and an end in milliseconds, in the first two columns. Only the duration matters.
struct Events {
  Events(Index n, Index categories) : X(n, 2 + categories), tidy(n, 2 + categories), y(n), labels(n) {
    test::Random random(4);
    std::vector<Eigen::Triplet<double>> raw;
    std::vector<Eigen::Triplet<double>> clean;
    for (int i = 0; i < n; ++i) {
      const double start = std::round(1.7e12 + 3e10 * random.uniform());
      const double duration = std::round(2000 * random.uniform());
      const auto category = static_cast<int>(2 + random.below(categories));
      raw.insert(raw.end(), {{i, 0, start}, {i, 1, start + duration}, {i, category, 1.0}});
      clean.insert(clean.end(), {{i, 0, start - 1.7e12}, {i, 1, duration}, {i, category, 1.0}});
      y[i] = duration / 500 - 2 + category % 2 + random.normal();
      labels[i] = y[i] > 0.5 ? 1 : 0;
    }
    X.setFromTriplets(raw.begin(), raw.end());
    tidy.setFromTriplets(clean.begin(), clean.end());
  }

  test::Csr X;
  test::Csr tidy;  // the start and the duration: the same span, well-conditioned
  VectorXd y;
  VectorXd labels;
};

}  // namespace

TEST_CASE("a start and an end time fit as well as a start and a duration") {
  // The penalty on the two times differs between the forms, by under 1e-4 of the objective.
  const auto agree = [](const auto& estimator, const auto& X, const auto& tidy, const VectorXd& y) {
    const rl::Report report = estimator.fit(X, y).report();
    CAPTURE(report.solver, report.iterations);
    CHECK(report.status == Status::converged);
    CHECK(test::error(report.objective, estimator.fit(tidy, y).report().objective) < 1e-4);
  };
  const Events many(8000, 2200);
  agree(rl::LogisticRegression{}, many.X, many.tidy, many.labels);
  agree(rl::Ridge{}, many.X, many.tidy, many.y);
  const Events few(300, 3);
  agree(rl::Lasso{.lambda = 1e-3}, MatrixXd(few.X), MatrixXd(few.tidy), few.y);
  agree(rl::LogisticRegression{.lambda = 1e-3, .l1_ratio = 1}, MatrixXd(few.X), MatrixXd(few.tidy), few.labels);
}

TEST_CASE("a named optimizer does not call a narrow valley converged") {
  const Events events(300, 3);
  MatrixXd X = events.X;
  X.leftCols(2) = (X.leftCols(2).array() - 1.7e12) / 1e10;
  const auto check = [&](const rl::Report& report, const rl::Report& best) {
    CHECK(best.status == Status::converged);
    CHECK(report.objective > 1.01 * best.objective);
    CHECK(report.optimality <= 1e-6);  // the gradient alone would pass
    CHECK(report.status == Status::stalled);
  };
  const rl::LBFGS loose{.tolerance = 1e-6};
  check(rl::LeastSquares{.optimizer = loose}.fit(X, events.y, test::quiet).report(),
        rl::LeastSquares{}.fit(X, events.y).report());
  check(rl::LogisticRegression{.lambda = 1e-20, .optimizer = loose}.fit(X, events.labels, test::quiet).report(),
        rl::LogisticRegression{.lambda = 1e-20}.fit(X, events.labels).report());
}

TEST_CASE("an outlier that the fit gets right changes nothing, however large") {
  const double size = GENERATE(1e6, 1e9, 1e12, 1e13, 1e15);
  const auto [lambda, l1_ratio] = GENERATE(std::pair(0.0, 0.0), std::pair(1e-3, 0.0), std::pair(1e-3, 1.0));
  const int seed = GENERATE(1, 2, 3);
  const bool intercept = GENERATE(true, false);
  CAPTURE(size, lambda, l1_ratio, seed, intercept);
  auto [X, y] = test::binary_data(200, 4, seed);
  const rl::LogisticRegression<> estimator{.lambda = lambda, .l1_ratio = l1_ratio, .fit_intercept = intercept};
  Index strongest = 0;
  const MatrixXd w = estimator.fit(X, y).coef();
  w.col(0).cwiseAbs().maxCoeff(&strongest);
  const double direction = (2 * y[0] - 1) * (w(strongest) > 0 ? 1 : -1);
  X(0, strongest) = 1e3 * direction;
  const MatrixXd want = test::parameters(estimator.fit(X, y));
  X(0, strongest) = size * direction;
  for (const auto& model : {estimator.fit(X, y), estimator.fit(test::Csr(X.sparseView()), y)}) {
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(test::parameters(model), want) < 1e-6);
  }
}

TEST_CASE("a path starts with only its unpenalized features") {
  const auto [X, y] = test::regression_data(40, 6, GENERATE(range(0, 20)));
  VectorXd factors = VectorXd::Ones(6);
  factors.head(2).setZero();
  const auto path = rl::lasso_path(X, y, {.count = 2, .min_ratio = 0.999, .penalty_factors = factors});
  CHECK(path.model(0).coef().tail(4).isZero(0));
  CHECK(!path.model(1).coef().tail(4).isZero(0));
}

TEST_CASE("one outlier does not pass for separation among several classes") {
  for (std::uint64_t seed = 11; seed < 19; ++seed) {
    auto [X, y] = test::multiclass_data(200, 3, 3, seed);
    X(7, 0) = 1e6;
    const rl::SoftmaxRegression<> plain{.lambda = 0};
    const double moderate = plain.fit(X, y).report().objective;
    for (const double outlier : {1e9, 1e12}) {
      X(7, 0) = outlier;
      const rl::Report report = plain.fit(X, y).report();
      CAPTURE(seed, outlier);
      CHECK(report.status == Status::converged);
      CHECK(test::error(report.objective, moderate) < 1e-4);
    }
  }
}
