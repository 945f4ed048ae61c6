#include "tables.hpp"

namespace {

/// Whether a proximal gradient step would leave the coefficients where they are.
template <class L>
void check_within_bounds(const L& loss, const rl::ElasticNetPenalty& penalty, const test::Data& data, bool is_sparse) {
  const rl::LinearEstimator estimator{.loss = loss, .penalty = penalty};
  const auto model = is_sparse ? estimator.fit(test::Csr(data.X.sparseView()), data.y) : estimator.fit(data.X, data.y);
  const VectorXd g = test::loss_gradient(loss, model, data.X, data.y, VectorXd::Zero(data.y.size()));
  const VectorXd& w = model.coef();
  const VectorXd moved = rl::soft_threshold(
      VectorXd(w - g.head(w.size()) - penalty.lambda * (1 - penalty.l1_ratio) * w), penalty.lambda * penalty.l1_ratio);
  CAPTURE(model.report().solver, data.X.rows(), data.X.cols(), is_sparse, penalty.lambda, penalty.l1_ratio);
  CHECK(model.report().status == Status::converged);
  CHECK((w.array() >= penalty.lower.array() && w.array() <= penalty.upper.array()).all());
  CHECK((moved.cwiseMax(penalty.lower).cwiseMin(penalty.upper) - w).cwiseAbs().maxCoeff() < 1e-4);
  CHECK(std::abs(g[w.size()]) < 1e-4);
}

/// The conditions of the optimum, from the loss's gradient `G`: a group that is not zero pulls as hard as its weight,
/// and one that is zero no harder.
double group_violation(const MatrixXd& W, const MatrixXd& G, const Eigen::VectorXi& groups, double lambda) {
  double worst = 0;
  for (int group = -1; group <= groups.maxCoeff(); ++group) {
    const VectorXd members = (groups.array() == group).cast<double>();
    const MatrixXd own = members.asDiagonal() * W;
    const MatrixXd pull = members.asDiagonal() * G;
    const double weight = group < 0 ? 0 : lambda * std::sqrt(members.sum());
    worst = std::max(worst, own.isZero(0) ? pull.norm() - weight : (pull + weight * own.normalized()).norm());
  }
  return worst;
}

}  // namespace

TEST_CASE("bounded fits meet the conditions of the optimum") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const Index p = seed % 4 == 3 ? 90 : 12;
    test::Data data = test::regression_data(60, p, seed, seed % 2 == 0 ? 1 : 0.3);
    data.X.col(1) = data.X.col(0);
    data.X.col(2).setConstant(3);
    const VectorXd middle = test::uniform(p, -0.3, 0.3, seed);
    rl::ElasticNetPenalty penalty{.lambda = seed % 3 == 0 ? 0 : 0.02,
                                  .l1_ratio = static_cast<double>(seed / 3 % 3) / 2,
                                  .lower = middle.array() - 0.2,
                                  .upper = middle.array() + 0.2};
    if (seed % 5 == 0) penalty.lower.setZero();
    if (seed % 5 == 0) penalty.upper.setConstant(test::inf);
    check_within_bounds(rl::SquaredLoss{}, penalty, data, seed % 2 == 1);
    check_within_bounds(rl::HuberLoss{.delta = 1}, penalty, data, seed % 2 == 1);
    data.y = (data.y / 4).array().exp();
    check_within_bounds(rl::GammaLoss{}, penalty, data, seed % 2 == 1);
  }
}

TEST_CASE("non-negative least squares is certified on a sparse X too wide for a Gram matrix") {
  const test::Csr X = test::sparse_matrix(6000, 2500, 8, 1);
  const VectorXd y = X * test::uniform(2500, -1, 2, 2) + test::uniform(6000, -1, 1, 3);
  const auto model = rl::LinearEstimator{.penalty = {.lower = VectorXd::Zero(2500)}}.fit(X, y);
  const VectorXd gradient = X.transpose() * (model.predict(X) - y) / 6000;
  CHECK(model.report().status == Status::converged);
  CHECK(model.coef().minCoeff() == 0);
  CHECK(model.coef().cwiseMin(gradient).cwiseAbs().maxCoeff() < 1e-6);
}

TEST_CASE("a bound counts in the objective, binds named optimizers, and can stop a coefficient that would run off") {
  const MatrixXd X{{-2, 5}, {-1, 5}, {1, 5}, {3, 5}};
  const VectorXd y{{0, 0, 1, 1}};
  const rl::ElasticNetPenalty penalty{.lambda = 0.1, .l1_ratio = 1, .lower = VectorXd{{1, 2}}};
  const auto model = rl::LinearEstimator{.penalty = penalty}.fit(X, y);
  CHECK(model.coef() == VectorXd{{1, 2}});
  CHECK(test::error(model.report().objective, (model.predict(X) - y).squaredNorm() / 8 + 0.3) < 1e-12);
  const auto named = rl::LinearEstimator{.penalty = penalty, .optimizer = rl::ProximalGradient{}}.fit(X, y);
  CHECK(named.report().status == Status::converged);
  CHECK(test::error(test::parameters(named), test::parameters(model)) < 1e-5);
  CHECK_REJECTS((rl::LinearEstimator{.penalty = {.lower = VectorXd{{1, 2}}}, .optimizer = rl::LBFGS{}}.fit(X, y)),
                "bounds");
  CHECK_REJECTS((rl::LinearEstimator{.penalty = {.lower = VectorXd{{1, 2}}, .upper = VectorXd{{1, 1}}}}.fit(X, y)),
                "column 1");
  CHECK_REJECTS(rl::fit_path(rl::LinearEstimator{.penalty = penalty}, X, y), "lower <= 0 <= upper");

  const auto status = [&](double low, double high) {
    const rl::ElasticNetPenalty box{.lower = VectorXd::Constant(2, low), .upper = VectorXd::Constant(2, high)};
    return rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = box}.fit(X, y, test::quiet).report().status;
  };
  CHECK(status(0, test::inf) == Status::separable);
  CHECK(status(0, 3) == Status::converged);
  CHECK(status(-test::inf, 0) == Status::converged);
}

TEST_CASE("the group lasso meets the conditions of its optimum") {
  for (std::uint64_t seed = 0; seed < 18; ++seed) {
    const Index p = seed % 3 == 2 ? 120 : 14;
    test::Data data = test::multiclass_data(70, p, 3, seed, seed % 2 == 0 ? 1 : 0.4);
    data.X.col(3) *= 1e3;
    data.X.col(5) = data.X.col(4);
    Eigen::VectorXi groups =
        Eigen::VectorXi::NullaryExpr(p, [&](Index j) { return static_cast<int>(j * 7 % (p / 3)); });
    groups[0] = -1;
    const double lambda = std::pow(10, -1 - static_cast<double>(seed % 4) / 2);
    const rl::GroupLassoPenalty penalty{.lambda = lambda, .groups = groups};
    const auto fit = [&](const auto& loss, const auto& y) {
      const rl::LinearEstimator estimator{.loss = loss, .penalty = penalty};
      auto model = seed % 2 == 0 ? estimator.fit(data.X, y) : estimator.fit(test::Csr(data.X.sparseView()), y);
      CHECK(model.report().status == Status::converged);
      return model;
    };
    const auto check = [&](const MatrixXd& W, const MatrixXd& slopes) {
      CHECK(group_violation(W, test::times(data.X.transpose(), slopes) / 70, groups, lambda) < 1e-3 * lambda);
    };
    CAPTURE(seed);
    const MatrixXd indicators =
        MatrixXd::NullaryExpr(70, 3, [&](Index i, Index k) { return data.y[i] == static_cast<double>(k) ? 1 : 0; });
    const auto counts = fit(rl::PoissonLoss{}, data.y);
    check(counts.coef(), counts.predict(data.X) - data.y);
    const auto outputs = fit(rl::SquaredLoss{}, indicators);
    check(outputs.coef(), outputs.predict(data.X) - indicators);
    const auto classes = fit(rl::SoftmaxLoss{}, data.y);
    check(classes.coef(), classes.predict_proba(data.X) - indicators);
  }
}

TEST_CASE("groups of one are the lasso, and a categorical is one group") {
  const test::Portfolio data(200);
  const MatrixXd X = test::written_out(data.X);
  const auto objective = [&](const auto& loss, const auto& penalty) {
    const rl::Report report = rl::LinearEstimator{.loss = loss, .penalty = penalty}.fit(X, data.amounts).report();
    CHECK(report.status == Status::converged);
    return report.objective;
  };
  const rl::GroupLassoPenalty singles{.lambda = 0.05};
  const rl::ElasticNetPenalty lasso{.lambda = 0.05, .l1_ratio = 1};
  CHECK(test::error(objective(rl::SquaredLoss{}, singles), objective(rl::SquaredLoss{}, lasso)) < 2e-8);
  CHECK(test::error(objective(rl::QuantileLoss{}, singles), objective(rl::QuantileLoss{}, lasso)) < 2e-8);
  const rl::GroupLassoPenalty spelled{.lambda = 0.05, .groups = Eigen::VectorXi{{0, 1, 2, 2, 2, 3, 3, 3, 3, 3}}};
  const auto want = rl::LinearEstimator{.penalty = spelled}.fit(X, data.amounts);
  CHECK(test::error(rl::LinearEstimator{.penalty = singles}.fit(data.X, data.amounts).coef(), want.coef()) < 1e-7);
  CHECK(test::error(
            rl::LinearEstimator{.penalty = spelled, .optimizer = rl::ProximalGradient{}}.fit(X, data.amounts).coef(),
            want.coef()) < 1e-4);
}

TEST_CASE("the group lasso is certified beside a timestamp, in a group of its own or with ordinary features") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    test::Data data = test::binary_data(200, 6, seed);
    const double spread = seed % 2 == 0 ? 3e7 : 3e10;  // a year, in seconds or milliseconds
    data.X.col(0) = spread * (data.X.col(0).array() + 50);
    const Eigen::VectorXi groups{{seed % 3 == 0 ? 3 : 0, 0, 0, 1, 1, 2}};
    const rl::GroupLassoPenalty penalty{.lambda = seed % 4 < 2 ? 0.003 : 0.1, .groups = groups};
    // The timestamp's coefficient is so small that it costs next to nothing, as if it were free.
    // A column of zeros takes its place in its group, which so keeps its weight.
    MatrixXd plain(200, 7);
    plain << data.X, VectorXd::Zero(200);
    plain.col(0) = data.X.col(0).array() / spread - 50;
    const rl::GroupLassoPenalty without{.lambda = penalty.lambda,
                                        .groups = Eigen::VectorXi{{-1, 0, 0, 1, 1, 2, groups[0]}}};
    const auto check = [&](const auto& loss) {
      const auto model = rl::LinearEstimator{.loss = loss, .penalty = penalty}.fit(data.X, data.y);
      CAPTURE(seed, model.report().iterations, model.report().optimality);
      CHECK(model.report().status == Status::converged);
      const auto want = rl::LinearEstimator{.loss = loss, .penalty = without}.fit(plain, data.y);
      CHECK(test::error(model.report().objective, want.report().objective) < 1e-7);
    };
    check(rl::SquaredLoss{});
    check(rl::LogisticLoss{});
  }
}

TEST_CASE("the group lasso follows the units of y") {
  const test::Data data = test::regression_data(60, 6, 1);
  const auto coef = [&](double unit) -> VectorXd {
    const rl::GroupLassoPenalty penalty{.lambda = 0.1 * unit, .groups = Eigen::VectorXi{{0, 0, 1, 1, 2, -1}}};
    const auto model = rl::LinearEstimator{.penalty = penalty}.fit(data.X, VectorXd(unit * data.y));
    CHECK(model.report().status == Status::converged);
    return model.coef() / unit;
  };
  for (const double unit : {1e-170, 1e150}) CHECK(test::error(coef(unit), coef(1)) < 1e-7);
}

TEST_CASE("a very wide path of groups meets the conditions of the optimum on all features") {
  constexpr Index p = 12600;
  test::Data data = test::regression_data(30, p, 1);
  data.X.col(1) *= 30;
  data.X.col(2).setConstant(3);
  Eigen::VectorXi groups = Eigen::VectorXi::NullaryExpr(p, [](Index j) { return static_cast<int>(j % 90); });
  groups[0] = -1;
  const auto path = rl::fit_path(rl::LinearEstimator{.penalty = rl::GroupLassoPenalty{.groups = groups}}, data.X,
                                 data.y, {.count = 4, .min_ratio = 0.02});
  CHECK(path.model(0).coef().tail(p - 1).isZero(0));
  for (Index l = 0; l < path.size(); ++l) {
    const auto model = path.model(l);
    const VectorXd gradient = data.X.transpose() * (model.predict(data.X) - data.y) / 30;
    CHECK(model.report().status == Status::converged);
    CHECK(group_violation(model.coef(), gradient, groups, path.lambdas()[l]) < 1e-3 * path.lambdas()[l]);
  }
}

TEST_CASE("the group lasso is certified on a sparse X too wide for a Gram matrix") {
  const test::Csr X = test::sparse_matrix(1500, 3000, 10, 1);
  const VectorXd y = X * test::uniform(3000, -1, 1, 2);
  const Eigen::VectorXi groups = Eigen::VectorXi::NullaryExpr(3000, [](Index j) { return static_cast<int>(j / 6); });
  const auto model = rl::LinearEstimator{.penalty = rl::GroupLassoPenalty{.lambda = 1e-3, .groups = groups}}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  CHECK((model.coef().array() != 0).count() > 1100);
  CHECK(group_violation(model.coef(), X.transpose() * (model.predict(X) - y) / 1500, groups, 1e-3) < 1e-6);
}

TEST_CASE("a classifier's penalty factor is a change of its feature's units") {
  const test::Data data = test::binary_data(80, 3, 1);
  const VectorXd factors{{4, 1, 0.25}};
  const MatrixXd scaled = data.X * factors.cwiseSqrt().cwiseInverse().asDiagonal();
  const auto check = [&](auto estimator) {
    const MatrixXd want = estimator.fit(scaled, data.y).decision_function(scaled);
    estimator.penalty_factors = factors;
    CHECK(test::error(estimator.fit(data.X, data.y).decision_function(data.X), want) < 1e-5);
  };
  check(rl::LogisticRegression{.lambda = 0.1});
  check(rl::SoftmaxRegression{.lambda = 0.1});
  check(rl::SparsemaxRegression{.lambda = 0.1});
  check(rl::LinearSVM{.lambda = 0.1});
  check(rl::LogisticRegressionCV{.lambdas = {0.1}});
}
