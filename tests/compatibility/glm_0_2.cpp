// The names that release 0.2 adds for generalized linear models, with the order of their fields.

#include <ridgeline/io/model_file.hpp>

#include "release_0_1.hpp"

namespace release_0_2 {

TEST_CASE("release 0.2: generalized linear models") {
  using release_0_1::use;
  const Eigen::VectorXi zone = Eigen::VectorXi::NullaryExpr(40, [](Eigen::Index i) { return static_cast<int>(i % 4); });
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(40, 0, 1);
  const Eigen::VectorXd counts = (2 + (40 * x.array()).sin()).round();
  const rl::MixedMatrix X(x, {rl::Categorical{.codes = zone.array() - 1, .levels = 3, .values = {}}});
  use(X.rows(), X.cols(), X.numbers(), X.categoricals(), rl::take_rows(X, {0}), rl::MixedMatrix::Scalar{});
  use(rl::GammaLoss{}, rl::TweedieLoss{.power = 1.2}, rl::NegativeBinomialLoss{.theta = 2}, rl::BinomialLoss{},
      rl::QuantileLoss{.quantile = 0.9}, rl::GammaLoss::has_dispersion,
      rl::GroupLassoPenalty{.lambda = 1, .groups = zone}, rl::UpdateOptions{.weights = x, .offset = x},
      rl::ValidationOptions{.metrics = {}, .weights = x, .offset = x, .groups = zone, .threads = 1},
      rl::LogisticRegression{.fit_intercept = true, .penalty_factors = x, .class_weights = {}},
      rl::LogisticInference{.errors = rl::StandardErrors::hc1, .level = 0.9},
      rl::LeastSquaresInference{
          .errors = rl::StandardErrors::hc1, .absorb = {0}, .weighting = rl::Weighting::precision});

  const rl::FitOptions options{.weights = {}, .offset = x, .groups = zone, .start = {}, .warn = nullptr};
  const rl::PredictOptions same{.offset = x};
  const rl::LinearEstimator claims{.loss = rl::PoissonLoss{},
                                   .penalty = {.l1_ratio = 1, .penalty_factors = {}, .lower = {}, .upper = {}}};
  const rl::ModelPath<rl::LinearRegressor<double>> path =
      rl::fit_path(claims, X, counts, rl::PathGrid{.count = 3, .min_ratio = 0.1, .lambdas = {}}, options);
  const auto best = rl::PathCV{.estimator = claims,
                               .count = 3,
                               .min_ratio = 0.1,
                               .lambdas = {},
                               .folds = 2,
                               .metric = rl::Metric::mean_deviance,
                               .one_standard_error = false}
                        .fit(X, counts, options);
  CHECK(best.curve().lambdas == path.lambdas());
  CHECK(best.needs_offset());
  use(best.linear_predictor(X, same), rl::score(best, X, counts, rl::Metric::deviance_explained, {}, same),
      rl::pinball_loss(counts, x, 0.5), rl::Metric::pinball_loss);

  const rl::GLMSummary table = rl::GLMInference{.loss = rl::PoissonLoss{},
                                                .names = {"x"},
                                                .fit_intercept = true,
                                                .errors = rl::StandardErrors::clustered,
                                                .absorb = {0},
                                                .weighting = rl::Weighting::precision,
                                                .estimate_dispersion = true,
                                                .level = 0.9}
                                   .fit(X, counts, options);
  CHECK(table.deviance() <= table.null_deviance());
  use(table.dispersion(), table.residual_freedom(), table.dropped(), table.model(),
      rl::DroppedLevel{.categorical = 0, .level = 1, .rows = 2});
}

}  // namespace release_0_2
