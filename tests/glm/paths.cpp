#include "tables.hpp"

namespace {

/// A penalty with no member `lambda`.
struct SumOfSizes {
  static double value(const MatrixXd& W) { return W.cwiseAbs().sum(); }
  static void prox(MatrixXd& W, double step) { W = rl::soft_threshold(W, step); }
};

}  // namespace

TEST_CASE("each model of a path is the estimator's fit there, and an L1 path starts where the first feature enters") {
  const test::Portfolio data(150);
  const auto check = [&](auto estimator, const auto& y, bool has_l1) {
    const auto fit_at = [&](double lambda) {
      if constexpr (requires { estimator.lambda; }) {
        estimator.lambda = lambda;
      } else {
        estimator.penalty.lambda = lambda;
      }
      return estimator.fit(data.X, y, {.weights = data.weights});
    };
    const auto path = rl::fit_path(estimator, data.X, y, {.count = 6}, {.weights = data.weights});
    REQUIRE(path.size() == 6);
    CHECK(test::error(path.lambdas()[5], 1e-3 * path.lambdas()[0]) < 1e-14);
    CAPTURE(path.model(5).report().solver);
    for (Index l = 0; l < 6; ++l) {
      CHECK(path.model(l).report().status == Status::converged);
      CHECK(test::error(path.model(l).report().objective, fit_at(path.lambdas()[l]).report().objective) < 2e-8);
    }
    CHECK(path.model(0).coef().isZero(0) == has_l1);
    CHECK(!fit_at(0.98 * path.lambdas()[0]).coef().isZero(0));
  };
  const VectorXd three = data.counts.cwiseMin(2);
  check(rl::Ridge{}, data.amounts, false);
  check(rl::LinearSVM{}, three, false);
  check(rl::SoftmaxRegression{.l1_ratio = 1}, three, true);
  check(rl::Lasso{}, data.X.numbers(), true);
  check(rl::LinearEstimator{.loss = rl::GammaLoss{}, .penalty = {.l1_ratio = 0.5}}, data.amounts, true);
  check(rl::LinearEstimator{.loss = rl::HuberLoss{.delta = 1}, .penalty = {.l1_ratio = 1}}, data.amounts, true);
  check(rl::LinearEstimator{.loss = rl::QuantileLoss{.quantile = 0.8}, .penalty = {.l1_ratio = 1}}, data.amounts, true);
  check(rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = rl::GroupLassoPenalty{}}, data.counts, true);
  check(rl::LinearEstimator{.penalty = {.l1_ratio = 1, .upper = VectorXd::Zero(10)}}, data.amounts, true);
}

TEST_CASE("the grid of an L2 penalty starts at 100 times the lasso's, and a penalty of one's own is multiplied") {
  const test::Data data = test::binary_data(80, 4, 1);
  const auto lasso = rl::fit_path(rl::LogisticRegression{.l1_ratio = 1}, data.X, data.y, {.count = 3});
  CHECK(test::error(rl::fit_path(rl::LogisticRegression{}, data.X, data.y, {.count = 1}).lambdas()[0],
                    100 * lasso.lambdas()[0]) < 1e-12);
  const auto own = rl::fit_path(rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = SumOfSizes{}}, data.X,
                                data.y, {.count = 3});
  CHECK(test::error(own.lambdas()[0], lasso.lambdas()[0]) < 1e-9);
  CHECK(test::error(own.model(2).coef(), lasso.model(2).coef()) < 1e-4);
}

TEST_CASE("PathCV's curve is the cross-validated error of the estimator at each lambda, on any number of threads") {
  const test::Portfolio data(200);
  const std::vector<double> lambdas{0.3, 0.03, 0.003};
  const auto check = [&](auto estimator, const VectorXd& y, std::optional<rl::Metric> metric, rl::Metric same,
                         double times, double plus) {
    const rl::PathCV choice{.estimator = estimator, .lambdas = lambdas, .folds = 4, .metric = metric};
    for (const int threads : {1, 2}) {
      const auto best = choice.fit(
          data.X, y,
          {.weights = data.weights, .offset = data.offset, .groups = data.groups, .threads = threads, .warn = nullptr});
      for (std::size_t l = 0; l < lambdas.size(); ++l) {
        estimator.penalty.lambda = lambdas[l];
        const auto folds = rl::GroupKFold<int>{.groups = {data.groups.begin(), data.groups.end()}, .folds = 4};
        const double want = rl::cross_validate(estimator, data.X, y, folds,
                                               {.metrics = {same}, .weights = data.weights, .offset = data.offset})
                                .mean();
        CHECK(test::error(best.curve().errors[l], plus + times * want) < 1e-6);
      }
      estimator.penalty.lambda = best.lambda();
      CHECK(best.lambda() == lambdas[best.curve().best()]);
      CHECK(test::error(best.coef(),
                        estimator.fit(data.X, y, {.weights = data.weights, .offset = data.offset}).coef()) < 1e-7);
    }
  };
  const rl::ElasticNetPenalty net{.l1_ratio = 0.5};
  check(rl::LinearEstimator{.penalty = net}, data.amounts, {}, rl::Metric::mean_squared_error, 0.5, 0);
  check(rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = rl::GroupLassoPenalty{}}, data.counts, {},
        rl::Metric::mean_deviance, 0.5, 0);
  check(rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = net}, data.labels, rl::Metric::roc_auc,
        rl::Metric::roc_auc, -1, 1);
}

TEST_CASE("PathCV's default grid goes on while the error could still fall") {
  test::Portfolio data(300);
  MatrixXd X = test::written_out(data.X);
  X.col(0) *= 1e6;
  const rl::LinearEstimator estimator{.loss = rl::PoissonLoss{}, .penalty = {.l1_ratio = 1}};
  const auto best = rl::PathCV{.estimator = estimator}.fit(X, data.counts, {.offset = data.offset});
  CHECK(best.curve().lambdas.size() > 100);
  CHECK((best.coef().array() != 0).count() > 6);
}

TEST_CASE("groups follow their rows into the folds inside another split") {
  // Each row comes twice, so only folds that keep the pairs together see that the features are noise.
  const test::Data half = test::regression_data(40, 30, 1);
  const MatrixXd X = half.X.replicate(2, 1);
  const VectorXd y = test::uniform(40, 0, 1, 5).replicate(2, 1);
  const Eigen::VectorXi pairs = Eigen::VectorXi::LinSpaced(40, 0, 39).replicate(2, 1);
  const auto outer_score = [&](const rl::Folds& inner) {
    const rl::LassoCV estimator{.lambdas = {1, 1e-4}, .folds = inner};
    return rl::cross_validate(estimator, X, y, 4,
                              {.metrics = {rl::Metric::mean_squared_error}, .groups = pairs, .warn = nullptr})
        .mean()
        .value();
  };
  CHECK(outer_score(rl::GroupKFold{.folds = 10}) < 0.12);
  CHECK(outer_score(10) == outer_score(rl::GroupKFold{.folds = 10}));
  CHECK_REJECTS(outer_score(rl::KFold{.folds = 10}), "part the rows");
  CHECK_REJECTS(rl::LassoCV{.folds = rl::GroupKFold{}}.fit(X, y), "needs groups");
  CHECK(rl::RidgeCV{}.fit(X, y, {.groups = pairs}).lambda() ==
        rl::RidgeCV{.folds = 5}.fit(X, y, {.groups = pairs}).lambda());
}

TEST_CASE("a robust fit leaves a start that passes through most of its rows") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const bool is_wide = seed % 2 == 0;
    const test::Data data = test::regression_data(15, is_wide ? 30 : 10, seed);
    rl::LinearEstimator estimator{.loss = rl::QuantileLoss{.quantile = 0.7},
                                  .penalty = {.lambda = is_wide ? 0.1 : 0, .l1_ratio = 1}};
    const auto start = estimator.fit(data.X, data.y);
    estimator.penalty.lambda /= 2;
    if (!is_wide) estimator.loss.quantile = 0.1;
    const auto warm = estimator.fit(data.X, data.y, {.start = start});
    CAPTURE(seed);
    CHECK(warm.report().status == Status::converged);
    CHECK(test::error(warm.report().objective, estimator.fit(data.X, data.y).report().objective) < 2e-8);
  }
}

TEST_CASE("a test row whose loss overflows rules its lambdas out, with a warning") {
  const test::Portfolio data(100);
  MatrixXd X = data.score;
  X(5) = 1e5;
  std::string warnings;
  const rl::PathCV choice{.estimator = rl::LinearEstimator{.loss = rl::PoissonLoss{}},
                          .lambdas = {1e9, 1e-3},
                          .metric = rl::Metric::mean_squared_error};
  CHECK(choice.fit(X, data.counts, {.warn = [&](std::string_view text) { warnings += text; }}).lambda() == 1e9);
  CHECK(warnings.find("the test loss overflows") != std::string::npos);
}
