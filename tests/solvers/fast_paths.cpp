// The shortcuts that `Auto` takes on large data must be as safe as the plain solvers.

#include <ridgeline/classification/linear_svm.hpp>
#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/classification/softmax_regression.hpp>
#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/inference/least_squares_inference.hpp>
#include <ridgeline/losses/group_lasso_penalty.hpp>
#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/selection/lasso_cv.hpp>

#include "support/allocations.hpp"
#include "support/test.hpp"

TEST_CASE("the hinge dual returns the point whose objective it reports, beside a huge entry") {
  const Index n = 200;
  MatrixXd D = MatrixXd::Zero(n, 300);
  VectorXd signs(n);
  for (Index i = 0; i < n; ++i) {
    signs[i] = i % 2 == 0 ? -1 : 1;
    D(i, 0) = signs[i] * (0.5 + 0.3 * std::sin(i));
    D(i, i + 1) = 1;
  }
  D(0, 0) = 1e15;
  const auto model = rl::LinearSVM{.lambda = 1, .fit_intercept = false}.fit(test::Csr(D.sparseView()), signs);
  const VectorXd margins = signs.cwiseProduct(test::times(D, model.coef()));
  const double objective = (1 - margins.array()).max(0).mean() + model.coef().squaredNorm() / 2;
  CHECK(model.report().status == Status::converged);
  CHECK(test::error(objective, model.report().objective) < 1e-8);
}

TEST_CASE("the logistic dual finishes where some rows are empty") {
  test::Csr X = test::sparse_matrix(5000, 40000, 50, 1);
  X.prune([](Index i, Index, double) { return i % 50 != 0; });
  X /= 7;
  const VectorXd y = (test::uniform(5000, 0, 1, 2).array() > 0.4).cast<double>();
  const rl::Report report = rl::LogisticRegression{.lambda = 1e-4}.fit(X, y).report();
  CHECK(report.status == Status::converged);
  CHECK(report.solver == "dual coordinate descent");
}

TEST_CASE("the cross-validated lasso sees the difference of a start and an end time") {
  for (const double size : {1e4, 1e6, 1e9}) {
    test::Random random(3);
    MatrixXd X = random.normal(400, 8);
    const VectorXd y = X.col(1) + X.col(2) + 0.1 * random.normal(400, 1);
    X.col(0) *= size;
    X.col(1) += X.col(0);
    VectorXd factors = VectorXd::Ones(8);
    factors.head(2).setZero();
    const rl::Splits splits = rl::KFold{}.split(y);
    const auto model = rl::LassoCV{.count = 10, .penalty_factors = factors, .folds = splits}.fit(X, y);
    double squares = 0;
    for (Index k = 0; k < splits.size(); ++k) {
      VectorXd weights = VectorXd::Ones(400);
      for (const Index i : splits[k].test) weights[i] = 0;
      const rl::Lasso last{.lambda = model.curve().lambdas.back(), .penalty_factors = factors};
      const VectorXd residuals = y - last.fit(X, y, {.weights = weights}).predict(X);
      for (const Index i : splits[k].test) squares += residuals[i] * residuals[i];
    }
    CAPTURE(size);
    CHECK(test::error(model.curve().errors.back(), squares / 400) < 1e-6);
  }
}

TEST_CASE("a very wide path does not depend on the units of X") {
  const auto [X, y] = test::regression_data(40, 12500, 4);
  const auto plain = rl::lasso_path(X, y, {.count = 4, .min_ratio = 0.1});
  const auto tiny = rl::lasso_path(MatrixXd(1e-160 * X), y, {.count = 4, .min_ratio = 0.1});
  CHECK(tiny.model(3).report().status == Status::converged);
  CHECK(test::error(tiny.model(3).report().objective, plain.model(3).report().objective) < 1e-7);
}

TEST_CASE("a very wide path stops at whichever call cancels it") {
  const auto [X, y] = test::regression_data(200, 13000, 5);
  for (int last = 3; last < 24; last += 4) {
    int calls = 0;
    const auto path =
        rl::lasso_path(X, y, {.count = 12, .min_ratio = 0.01}, {.on_iteration = [&](const rl::Progress& at) {
                         calls += calls >= last || at.optimality > 1e-8 ? 1 : 0;
                         return calls != last;
                       }});
    if (calls < last) break;
    CHECK(calls == last);
    CHECK(path.model(path.size() - 1).report().status == Status::cancelled);
  }
}

TEST_CASE("a group lasso with hundreds of features in use meets its conditions, in correlated and repeated columns") {
  const Index n = 300;
  const Index p = 400;
  MatrixXd X = test::Random(1).normal(n, p);
  const double rho = GENERATE(0.0, 0.99, 1.0);
  for (Index j = 5; j < p; j += 2) X.col(j) = rho * X.col(j - 5) + std::sqrt(1 - rho * rho) * X.col(j);
  const VectorXd y = X.rowwise().sum() / 10 + test::Random(2).normal(n, 1);
  const double lambda = 0.02;
  const Eigen::VectorXi groups = Eigen::VectorXi::LinSpaced(p, 0, p - 1) / 4;
  const auto model =
      rl::LinearEstimator{.penalty = rl::GroupLassoPenalty{.lambda = lambda, .groups = groups}}.fit(X, y);
  REQUIRE(model.report().status == Status::converged);
  CHECK((model.coef().array() != 0).count() > 150);
  const VectorXd descent = test::times(X.transpose(), y - model.predict(X)) / (2 * lambda * n);
  for (Index first = 0; first < p; first += 4) {
    const VectorXd w = model.coef().segment(first, 4);
    CHECK((descent.segment(first, 4) - w.normalized()).norm() < (w.norm() > 0 ? 1e-5 : 1 + 1e-5));
  }
}

TEST_CASE("a softmax fit that begins in single precision reports the objective of double precision") {
  const auto [X, y] = test::multiclass_data(6000, 100, 10, 1);
  const int iterations = GENERATE(2, 1000);
  const auto model =
      rl::SoftmaxRegression{.lambda = 0.01, .optimizer = rl::Auto{.max_iterations = iterations}}.fit(X, y, test::quiet);
  MatrixXd slopes = model.predict_proba(X);
  double objective = 0.01 * model.coef().squaredNorm() / 2;
  for (Index i = 0; i < X.rows(); ++i) objective -= std::log(slopes(i, static_cast<Index>(y[i]))--) / 6000;
  CHECK(test::error(model.report().objective, objective) < 1e-12);
  const double gap = (test::times(X.transpose(), slopes) / 6000 + 0.01 * model.coef()).squaredNorm() / (2 * 0.01);
  CHECK((gap < 1e-8 * objective) == (iterations > 2));
  CHECK((model.report().status == Status::converged) == (iterations > 2));
}

TEST_CASE("workers and firms that form a long chain are absorbed exactly") {
  const int firms = 2500;
  const Index n = Index{20} * firms;
  const Eigen::VectorXi rows = Eigen::VectorXi::LinSpaced(n, 0, n - 1);
  const Eigen::VectorXi worker = rows / 5;
  const Eigen::VectorXi firm = ((rows.array() + 2) / 20).min(firms - 1);  // every fourth worker moves on
  const VectorXd x = test::Random(1).normal(n, 1);
  const VectorXd effects = test::Random(2).normal(n, 1);
  const VectorXd y = 3 * x + effects(worker) + 0.1 * firm.cast<double>();
  const rl::MixedMatrix X(x, {{.codes = worker}, {.codes = firm}});
  const VectorXd noisy = y + 1e-6 * test::Random(3).normal(n, 1);
  const auto summary = rl::LeastSquaresInference{.absorb = {0, 1}}.fit(X, noisy);
  CHECK(test::error(summary.model().coef()[0], 3) < 1e-7);
  CHECK((summary.model().predict(X) - y).lpNorm<Eigen::Infinity>() < 1e-5);
}

TEST_CASE("of equal rare features, those with the same penalty share one coefficient, and a cheaper one wins") {
  const Index n = 600;
  const Index words = 2000;
  const test::Csr once = test::sparse_matrix(n, words, 8, 1);
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < n; ++i) {
    for (test::Csr::InnerIterator entry(once, i); entry; ++entry) {
      for (int copy = 0; copy < 8; ++copy)
        entries.emplace_back(i, static_cast<int>(8 * entry.col()) + copy, entry.value());
    }
  }
  test::Csr X(n, 8 * words);
  X.setFromTriplets(entries.begin(), entries.end());
  VectorXd factors = VectorXd::Ones(X.cols());
  for (Index j = 5; j < X.cols(); j += 16) factors[j] = 0.9;
  const VectorXd y = (test::uniform(n, 0, 1, 2).array() > 0.5).cast<double>();
  const double lambda = 1e-3;
  const auto model = rl::LogisticRegression{.lambda = lambda, .l1_ratio = 1, .penalty_factors = factors}.fit(X, y);
  REQUIRE(model.report().status == Status::converged);
  const VectorXd w = model.coef();
  CHECK((w.array() != 0).count() > 100);
  const VectorXd gradient = X.transpose() * VectorXd((model.predict_proba(X).col(1) - y) / n);
  CHECK(test::kkt_violation(w, gradient, lambda * factors, VectorXd::Zero(w.size())) < 1e-5 * lambda);
}

TEST_CASE("one full row does not make sparse least squares form its Hessian") {
  const Index n = 4000;
  test::Csr X = test::sparse_matrix(n - 1, 2 * n, 3, 1);
  X.conservativeResize(n, 2 * n);
  for (Index j = 0; j < X.cols(); ++j) X.insert(n - 1, j) = 0.01;
  const VectorXd y = test::Random(2).normal(n, 1);
  VectorXd fitted;
  const auto used = test::allocations_in([&] { fitted = rl::LeastSquares{}.fit(X, y).predict(X); });
  SKIP_UNLESS(used, "a way to watch malloc");
  CHECK((X.transpose() * (fitted - y)).norm() < 1e-5);
  CHECK(used->peak_bytes < std::size_t{200} << 20U);  // its entries would take 770 MB
}
