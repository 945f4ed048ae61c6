#include "release_0_1.hpp"

namespace release_0_1 {

TEST_CASE("0.1: validation") {
  const rl::Splits splits = rl::KFold{.folds = 2, .shuffle = true, .seed = 1}.split(y);
  const rl::Split split = splits[0];
  CHECK(std::ssize(split.train) + std::ssize(split.test) == splits.rows());
  use(splits.size(), rl::Splits({0, 1}), rl::take_rows(X, split.test),
      rl::StratifiedKFold{.folds = 2, .shuffle = true, .seed = 1}.split(labels),
      rl::GroupKFold<int>{.groups = {1, 2, 3}, .folds = 2}.split(three),
      rl::TimeSeriesFolds{.folds = 2, .gap = 1}.split(y), rl::LeaveOneOut{}.split(y));
  const rl::TrainAndTest parts =
      rl::train_test_split(X, labels, rl::HoldOut{.test_share = 0.5, .stratify = true, .shuffle = true, .seed = 1});
  use(parts.X_train, parts.X_test, parts.y_train, parts.y_test);

  const rl::Pipeline pipeline{rl::Standardizer{}, rl::LogisticRegression{}};
  const rl::PipelineModel model = pipeline.fit(X, labels);
  const decltype(model)::Model& last = model.model();
  use(pipeline.steps, last, model.step<0>(), model.report(), model.classes(), model.link(), model.transform(X),
      model.names(), model.predict(X), model.decision_function(X), model.predict_proba(X), model.predict_log_proba(X),
      model.predict_one(ones), model.inputs(), model.with_threshold(0.2));
  using enum rl::Metric;
  const rl::ValidationOptions how{
      .metrics = {accuracy, log_loss, precision, recall, f1, roc_auc}, .weights = {}, .threads = 1, .warn = nullptr};
  const rl::CrossValidation result = rl::cross_validate(pipeline, X, labels, splits, how);
  use(result.metrics, result.scores, result.weights, result.reports, result.mean(accuracy).value(),
      result.standard_error().value(), printed(result));
  const rl::GridSearch search =
      rl::grid_search(rl::grid([](double lambda) { return rl::Ridge{.lambda = lambda}; }, std::vector{1.0, 2.0}), X, y);
  use(search.results, search.best, search.estimator, search.model, rl::score(search.model, X, y, r_squared).value(),
      to_string(mean_squared_error), mean_absolute_error);

  const rl::CrossValidated<rl::LinearRegressor<double>> ridge =
      rl::RidgeCV{.lambdas = {1, 2}, .fit_intercept = true, .folds = rl::Folds(2), .one_standard_error = true}.fit(X,
                                                                                                                   y);
  const rl::ErrorCurve& curve = ridge.curve();
  use(ridge.lambda(), curve.lambdas, curve.errors, curve.standard_errors, curve.best(),
      curve.within_one_standard_error());
  use(rl::LassoCV{.count = 2,
                  .min_ratio = 0.1,
                  .lambdas = {},
                  .fit_intercept = true,
                  .penalty_factors = ones,
                  .folds = splits,
                  .one_standard_error = true,
                  .optimizer = rl::Auto{}}
          .fit(X, y),
      rl::ElasticNetCV{.count = 2, .min_ratio = 0.1, .lambdas = {}, .l1_ratio = 0.5, .folds = rl::KFold{}}.fit(X, y),
      rl::LogisticRegressionCV{.count = 2,
                               .min_ratio = 0.1,
                               .lambdas = {},
                               .l1_ratio = 0,
                               .fit_intercept = true,
                               .class_weights = {},
                               .threshold = 0.5,
                               .folds = 2}
          .fit(X, labels)
          .with_threshold(0.2)
          .lambda());
}

TEST_CASE("0.1: metrics") {
  const rl::Score score = rl::r_squared(y, y);
  CHECK((score.is_defined() && score == 1 && printed(rl::Score::undefined("none")) == "undefined (none)"));
  const rl::ConfusionMatrix<int> table = rl::confusion_matrix(labels, labels);
  use(score.reason(), table.classes, table.counts, table.accuracy(), table.precision(1), table.recall(1), table.f1(1),
      printed(table));
  use(rl::mean_squared_error(y, y), rl::mean_absolute_error(y, y), rl::accuracy(labels, labels),
      rl::precision(labels, labels, 1), rl::recall(labels, labels, 1), rl::f1(labels, labels, 1),
      rl::roc_auc(labels, y, 1), rl::log_loss(labels, MatrixXd::Constant(40, 2, 0.5), {0, 1}));
}

TEST_CASE("0.1: standard errors") {
  using enum rl::StandardErrors;
  const rl::LeastSquaresSummary summary = rl::LeastSquaresInference{.names = {"a", "b"},
                                                                    .fit_intercept = true,
                                                                    .errors = hc3,
                                                                    .weighting = rl::Weighting::precision,
                                                                    .level = 0.9}
                                              .fit(X, y);
  const rl::CoefficientTable::Term term = summary.term("a");
  use(term.name, term.estimate, term.standard_error, term.statistic, term.p_value, term.lower, term.upper, classical,
      hc0, hc1, hc2, rl::Weighting::frequency);
  use(summary.terms(), summary.covariance(), summary.residual_freedom(), summary.residual_deviation(),
      summary.r_squared(), summary.adjusted_r_squared(), summary.f_statistic(), summary.f_p_value(), summary.leverage(),
      printed(summary));
  const rl::IntervalRegressor model = summary.model();
  const rl::Interval interval = model.predict_interval(X, 0.9, rl::Noise::included);
  use(interval.lower, interval.upper, model.estimates(), model.noise(), model.residual_freedom(),
      model.predict_marginal(X));
  const rl::LogisticSummary<double, int> odds =
      rl::LogisticInference{.names = {}, .fit_intercept = true, .level = 0.9}.fit(X, labels);
  CHECK(test::error(odds.deviance(), 80 * rl::score(odds.model(), X, labels, rl::Metric::log_loss).value()) < 1e-12);
  use(odds.null_deviance(), printed(odds));
}

}  // namespace release_0_1
