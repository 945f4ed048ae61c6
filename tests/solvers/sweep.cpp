// Small random problems of every loss, with awkward columns and penalties over ten powers of ten. Each must finish, and
// report the objective that its model has. Nothing that the test finds by itself may be lower.

#include <ridgeline/engine/linalg/cone.hpp>
#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace {

MatrixXd awkward_columns(Index n, Index p, test::Random& random) {
  MatrixXd X = random.normal(n, p);
  switch (random.below(6)) {
    case 0: X = (0.03 * X).colwise() + VectorXd(random.normal(n, 1)); break;
    case 1: X = (2 * X).array().exp(); break;
    case 2: X.rightCols(p / 2) = X.leftCols(p / 2); break;
    case 3: X = (X.array() > 1.2).cast<double>(); break;
    case 4:
      for (auto column : X.colwise()) column = (column.array() + 100) * std::pow(10, 6 * random.uniform() - 2);
      break;
    default: break;
  }
  return X;
}

template <class L>
void check_random_problem(std::uint64_t seed, const L& loss = {}) {
  constexpr rl::Task task = rl::detail::task_of<L>;
  test::Random random(seed);
  const Index n = 20 + random.below(120);
  const Index p = 2 + random.below(24);
  const MatrixXd X = awkward_columns(n, p, random);
  const MatrixXd Z = rl::Standardizer{}.fit(X).transform(X);
  VectorXd y = test::times(Z, random.normal(p, 1));
  y += std::pow(10, 2 * random.uniform() - 1.5) * random.normal(n, 1);
  if (std::same_as<L, rl::PoissonLoss>) y = (y.array() / 4).min(4).exp().round();
  if (task != rl::Task::regression) {
    y = (y.array() > 0).cast<double>() + (y.array() > (task == rl::Task::multiclass ? 1 : test::inf)).cast<double>();
    y.head(3) << 0, 1, task == rl::Task::multiclass ? 2 : 1;
  }
  const double lambda = std::pow(10, 10 * random.uniform() - 8);
  const double ratio = 0.5 * static_cast<double>(random.below(3));
  const rl::LinearEstimator estimator{.loss = loss, .penalty = {.lambda = lambda, .l1_ratio = ratio}};
  const rl::Report report = estimator.fit(test::Csr(X.sparseView()), y).report();
  const auto model = estimator.fit(X, y);

  const Eigen::ArrayXd targets = task == rl::Task::binary ? VectorXd(2 * y.array() - 1) : y;
  const auto objective = [&](const MatrixXd& W) {
    const rl::detail::ScoresOf<L> scores = test::times(test::with_ones(X), W);
    const auto w = W.topRows(p).array();
    return Eigen::ArrayXd(loss.value(scores, targets)).mean() +
           lambda * (ratio * w.abs().sum() + (1 - ratio) * w.square().sum() / 2);
  };
  const MatrixXd W = test::parameters(model);
  const double value = objective(W);
  const double allowed = 1e-7 * std::max(value, 1e-6 * objective(0 * W));
  CAPTURE(seed, n, p, lambda, ratio, value, model.report().solver);
  CHECK(model.report().status == Status::converged);
  CHECK(report.status == Status::converged);
  CHECK(std::abs(model.report().objective - value) <= allowed);
  CHECK(std::abs(report.objective - value) <= allowed);
  // A step in one coefficient, with the intercept following so that the mean score stays.
  double least = value;
  for (Index at = 0; at < p * W.cols(); ++at) {
    for (const double step : {-1e-2, -1e-5, 1e-5, 1e-2}) {
      MatrixXd moved = W;
      const double change =
          step / std::max(std::sqrt((X.col(at % p).array() - X.col(at % p).mean()).square().mean()), 1e-3);
      moved(at % p, at / p) += change;
      moved(p, at / p) -= change * X.col(at % p).mean();
      least = std::min(least, objective(moved));
    }
  }
  CHECK(value - least <= allowed);
}

}  // namespace

TEST_CASE("small awkward problems converge, and report their own objective") {
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    check_random_problem<rl::SquaredLoss>(seed);
    check_random_problem(100 + seed, rl::HuberLoss{.delta = 1});
    check_random_problem<rl::AbsoluteLoss>(200 + seed);
    check_random_problem<rl::PoissonLoss>(300 + seed);
    check_random_problem<rl::LogisticLoss>(400 + seed);
    check_random_problem<rl::HingeLoss>(500 + seed);
    check_random_problem<rl::SoftmaxLoss>(600 + seed);
    check_random_problem<rl::SparsemaxLoss>(700 + seed);
  }
}

TEST_CASE("separation is found exactly where it was built in, among heavy tails") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    test::Random random(seed);
    MatrixXd X = (2 * random.normal(40, 3)).array().exp();
    VectorXd y =
        VectorXd::NullaryExpr(40, [&](Index i) { return (X(i, 0) > X(i, 1) ? 1 : 0) + (X(i, 2) > 3 ? 1 : 0); });
    // Four points in general position that occur in every class leave no direction in which none loses.
    for (Index i = 0; i < 12; ++i) {
      X.row(i) = X.row(i - i % 3);
      y[i] = static_cast<double>(i % 3);
    }
    const bool separates = seed % 2 == 0;
    for (Index i = 0; separates && i < 40; ++i) y[i] = X(i, 2) > X(39, 2) || i == 39 ? 2 : static_cast<double>(i % 2);
    if (std::set(y.begin(), y.end()).size() < 2) continue;
    CAPTURE(seed);
    CHECK(rl::SoftmaxRegression{.lambda = 0}.fit(X, y, test::quiet).report().status ==
          (separates ? Status::separable : Status::converged));
  }
}

TEST_CASE("a projection on a cone meets the conditions that define it") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    test::Random random(seed);
    const MatrixXd A = random.normal(6, 3 + static_cast<Index>(seed) / 2).colwise().normalized();
    const VectorXd target = random.normal(6, 1);
    const VectorXd d = rl::detail::project_on_cone(A, target, 1e-12).value();
    CHECK(test::times(A.transpose(), d).minCoeff() > -1e-10);
    CHECK(std::abs(d.dot(target - d)) < 1e-10);
    // Dykstra's alternating projections reach the same point, slowly.
    VectorXd alternated = target;
    VectorXd alpha = VectorXd::Zero(A.cols());
    for (Index step = 0; step < 5000 * A.cols(); ++step) {
      const Index j = step % A.cols();
      const double change = std::max(-A.col(j).dot(alternated), -alpha[j]);
      alpha[j] += change;
      alternated += change * A.col(j);
    }
    CHECK((alternated - d).norm() < 1e-5);
  }
}
