// Problems large enough that `Auto` leaves its exact small-problem solvers.

#include <ridgeline/ridgeline.hpp>

#include "support/allocations.hpp"
#include "support/logistic.hpp"

namespace {

template <class Stored>
double squares_violation(const Stored& X, const VectorXd& y, const rl::LinearRegressor<double>& model, double l1,
                         double l2) {
  const VectorXd residual = (model.predict(X) - y) / static_cast<double>(X.rows());
  return std::max(test::kkt_violation(model.coef(), X.transpose() * residual, l1, l2), std::abs(residual.sum()));
}

VectorXd sparse_target(const test::Csr& X) {
  test::Random random(9);
  const VectorXd w = random.normal(X.cols(), 1);
  return X * w + random.normal(X.rows(), 1);
}

VectorXd noisy_labels(const VectorXd& y) {
  return (y.array() - y.mean() + test::uniform(y.size(), -6, 6, 3).array() > 0).cast<double>();
}

}  // namespace

TEST_CASE("tall dense least squares is exact at each level of conditioning") {
  auto [X, y] = test::regression_data(12000, 300, 1);
  const auto [closeness, solver] =
      GENERATE(std::pair(1.0, "Cholesky"), std::pair(1e-3, "Cholesky"), std::pair(1e-8, "QR"));
  // Mixing two columns changes the coefficients in a known way, and not the fitted values.
  const VectorXd fitted = rl::LeastSquares{}.fit(X, y).predict(X);
  X.col(1) = X.col(0) + closeness * X.col(1);
  const auto model = rl::LeastSquares{}.fit(X, y);
  CHECK(model.report().solver.starts_with(solver));
  CHECK(model.report().status == Status::converged);
  CHECK(model.report().rank == 300);
  CHECK(test::error(model.predict(X), fitted) < 1e-7);
  CHECK(squares_violation(X, y, model, 0, 0) < 1e-7);
}

TEST_CASE("a tall dense lasso converges where a float Gram matrix is enough and where it is not") {
  auto [X, y] = test::regression_data(12000, 300, 1);
  X.col(1) = X.col(0) + GENERATE(1.0, 1e-4) * X.col(1);
  const auto model = rl::Lasso{.lambda = 1e-6}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  CHECK(squares_violation(X, y, model, 1e-6, 0) < 1e-9);
}

TEST_CASE("large sparse ridge closes its duality gap") {
  const bool wide = GENERATE(false, true);
  test::Csr X = test::sparse_matrix(wide ? 2500 : 8000, wide ? 9000 : 2500, 12, 2);
  const VectorXd y = sparse_target(X);
  const auto model = rl::Ridge{.lambda = 0.5}.fit(X, y);
  CHECK(model.report().solver == "conjugate gradients");
  CHECK(model.report().status == Status::converged);
  const VectorXd residual = model.predict(X) - y;
  const double gap = (X.transpose() * residual + 0.5 * model.coef()).squaredNorm() / 0.5;
  CHECK(gap <= 1e-8 * model.report().objective);
  CHECK(std::abs(residual.mean()) < 1e-7);
}

TEST_CASE("large sparse least squares takes the least norm in the user's units") {
  const test::Csr base = test::sparse_matrix(9000, 2100, 10, 3);
  const VectorXd y = sparse_target(base);
  const auto full = rl::LeastSquares{}.fit(base, y);
  CHECK(full.report().rank == 2100);
  CHECK(squares_violation(base, y, full, 0, 0) < 1e-10);

  test::Csc X = base;
  X.conservativeResize(9000, 2101);
  X.col(2100) = 3 * test::Csc(base).col(0);
  const auto copied = rl::LeastSquares{}.fit(X, y);
  CHECK(copied.report().status == Status::converged);
  CHECK_FALSE(copied.report().rank.has_value());
  CHECK(test::error(copied.coef()[0], full.coef()[0] / 10) < 1e-6);
  CHECK(test::error(copied.coef()[2100], 3 * full.coef()[0] / 10) < 1e-6);
}

TEST_CASE("descent on columns solves working sets too large for a Gram matrix") {
  const test::Csr X = test::sparse_matrix(3000, 6000, 15, 4);
  const VectorXd y = sparse_target(X);
  const auto lasso = rl::Lasso{.lambda = 1e-3}.fit(X, y);
  CHECK(lasso.report().status == Status::converged);
  CHECK((lasso.coef().array() != 0).count() > 1000);
  CHECK(squares_violation(X, y, lasso, 1e-3, 0) < 1e-9);

  const VectorXd labels = noisy_labels(y);
  const auto logistic = rl::LogisticRegression{.lambda = 2e-4, .l1_ratio = 1}.fit(X, labels);
  CHECK(logistic.report().status == Status::converged);
  CHECK((logistic.coef().array() != 0).count() > 1000);
  CHECK(test::logistic_violation(X, labels, VectorXd::Ones(3000), logistic, 2e-4, 0) < 1e-9);

  const test::Data wide = test::regression_data(50, 5000, 5);
  const auto net = rl::ElasticNet{.lambda = 1, .l1_ratio = 0.001}.fit(wide.X, wide.y);
  CHECK(net.report().status == Status::converged);
  CHECK((net.coef().array() != 0).count() > 2500);
  CHECK(squares_violation(wide.X, wide.y, net, 0.001, 0.999) < 1e-5);
}

TEST_CASE("large logistic fits are within their tolerance of the optimum") {
  const auto check = [](const auto& X, const VectorXd& y, double lambda, const std::string& solver) {
    CAPTURE(X.rows(), X.cols(), lambda);
    const auto model = rl::LogisticRegression{.lambda = lambda}.fit(X, y);
    const auto tight = rl::LogisticRegression{.lambda = lambda, .optimizer = rl::Auto{.tolerance = 1e-15}}.fit(X, y);
    CHECK(model.report().solver == solver);
    CHECK(model.report().status == Status::converged);
    CHECK(test::logistic_violation(X, y, VectorXd::Ones(X.rows()), tight, 0, lambda) < 1e-8);
    CHECK(test::error(model.report().objective, tight.report().objective) < 1e-8);
  };
  const test::Data tall = test::binary_data(15000, 200, 6);
  check(tall.X, tall.y, 1e-4, "preconditioned L-BFGS");
  check(tall.X, tall.y, 0, "Newton");
  const test::Data wide = test::binary_data(80, 3000, 7);
  check(wide.X, wide.y, 1e-4, "Newton");  // in the span of the rows
  const test::Data less_wide = test::binary_data(600, 1500, 7);
  check(less_wide.X, less_wide.y, 1e-4, "Newton with conjugate gradients");
  const test::Csr sparse = test::sparse_matrix(40000, 1500, 10, 8);
  check(sparse, noisy_labels(sparse_target(sparse)), 1e-5, "Newton with conjugate gradients");
  check(sparse, noisy_labels(sparse_target(sparse)), 0, "Newton with conjugate gradients");
}

TEST_CASE("one rare indicator separates a large sparse problem") {
  test::Csr X = test::sparse_matrix(40000, 1500, 10, 8);
  const VectorXd y = noisy_labels(sparse_target(X));
  X.conservativeResize(40000, 1501);
  X.insert(17, 1500) = 1;
  CHECK(rl::LogisticRegression{.lambda = 0}.fit(X, y, test::quiet).report().status == Status::separable);
}

TEST_CASE("a fit does not copy a dense X") {
  const bool wide = GENERATE(false, true);
  const test::Data data = test::binary_data(wide ? 300 : 100000, wide ? 30000 : 90, 9);
  const Eigen::MatrixXf single = data.X.cast<float>();
  const rl::FitOptions options{.weights = test::uniform(data.X.rows(), -0.1, 1, 1).cwiseMax(0), .threads = 2};
  const auto used = test::allocations_in([&] {
    const auto fit_all = [&](const auto& X) {
      static_cast<void>(rl::LeastSquares{}.fit(X, data.y, options));
      static_cast<void>(rl::Lasso{.lambda = 0.01}.fit(X, data.y, options));
      static_cast<void>(rl::LogisticRegression{.lambda = 0.01}.fit(X, data.y, options));
    };
    fit_all(data.X);
    fit_all(single);
  });
  SKIP_UNLESS(used, "a way to watch malloc");
  CHECK(used->peak_bytes < data.X.size() * sizeof(double) / 4);
}

TEST_CASE("a screened path on very wide data meets the optimality conditions at every lambda") {
  const auto check = [](const auto& X) {
    const Index n = X.rows();
    VectorXd truth = VectorXd::Zero(X.cols());
    truth.head(400) = test::uniform(400, -1, 1, 2);
    const VectorXd y = 1e3 * (X * truth + test::uniform(n, 50, 51, 3));
    const VectorXd weights = test::uniform(n, 0.5, 2, 4);
    VectorXd factors = test::uniform(X.cols(), 0.5, 2, 5);
    factors[7] = 0;
    const auto path = rl::lasso_path(
        X, y, {.count = 20, .min_ratio = 0.02, .l1_ratio = 0.9, .penalty_factors = factors}, {.weights = weights});
    for (Index l = 0; l < path.size(); ++l) {
      const auto model = path.model(l);
      const double lambda = path.lambdas()[l];
      const VectorXd residuals = model.predict(X) - y;
      const VectorXd weighted = residuals.cwiseProduct(weights) / weights.sum();
      const double penalty = lambda * factors.dot(0.9 * model.coef().cwiseAbs() + 0.05 * model.coef().cwiseAbs2());
      CHECK(model.report().status == Status::converged);
      CHECK(test::kkt_violation(model.coef(), X.transpose() * weighted, 0.9 * lambda * factors,
                                0.1 * lambda * factors) < 1e-3 * lambda);
      CHECK(test::error(model.report().objective, weighted.dot(residuals) / 2 + penalty) < 1e-10);
    }
  };
  check(test::regression_data(40, 13000, 1).X);
  check(test::sparse_matrix(300, 13000, 100, 1));
}

TEST_CASE("dual coordinate descent and the primal methods agree on sparse data with many private features") {
  const bool intercept = GENERATE(true, false);
  const test::Csr X = test::sparse_matrix(12000, 90000, 20, 1) / 4;
  const VectorXd y = X * test::uniform(90000, -1, 1.5, 2) + test::uniform(12000, 2, 3, 3);
  const VectorXd labels = (y.array() > 4).cast<double>();
  const auto check = [&](const auto& estimator, const VectorXd& targets) {
    const VectorXd weights = test::uniform(12000, 0.5, 2, 4);
    const auto dual = estimator.fit(X, targets, {.weights = weights});
    const auto primal = estimator.fit(X, targets, {.weights = weights, .start = dual});
    CHECK(dual.report().solver == "dual coordinate descent");
    CHECK(dual.report().status == Status::converged);
    CHECK(primal.report().solver != dual.report().solver);
    CHECK(test::error(dual.report().objective, primal.report().objective) < 1e-8);
    CHECK(test::error(test::parameters(dual), test::parameters(primal)) < 1e-3);
  };
  check(rl::Ridge{.lambda = 1, .fit_intercept = intercept}, y);
  check(rl::LogisticRegression{.lambda = 1e-5, .fit_intercept = intercept}, labels);
}

TEST_CASE("leaving out features too rare to enter keeps the optimality conditions of all") {
  const test::Csr X = test::sparse_matrix(4000, 20000, 12, 1);
  const VectorXd y = ((X * test::uniform(20000, -1, 1, 2)).array() > 0).cast<double>();
  const VectorXd weights = test::uniform(4000, 0.1, 4, 3);
  constexpr double lambda = 8e-4;
  const auto model = rl::LogisticRegression{.lambda = lambda, .l1_ratio = 1}.fit(X, y, {.weights = weights});
  const VectorXd weighted = (model.predict_proba(X).col(1) - y).cwiseProduct(weights) / weights.sum();
  CHECK(model.report().status == Status::converged);
  CHECK((model.coef().array() != 0).count() > 20);
  CHECK(test::kkt_violation(model.coef(), X.transpose() * weighted, lambda, 0) < 1e-4 * lambda);
}
