#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

TEST_CASE("a pipeline is its steps in turn, and cross-validation refits them all in each fold") {
  const auto [X, y] = test::regression_data(40, 2, 1);
  const VectorXd w = test::uniform(40, 0.5, 2, 2);
  const rl::Pipeline pipeline{rl::Standardizer{}, rl::PolynomialFeatures{}, rl::Ridge{.lambda = 5}};
  const auto result = rl::cross_validate(pipeline, X, y, rl::KFold{.folds = 2, .shuffle = false}, {.weights = w});
  const MatrixXd Z = rl::Standardizer{}.fit(MatrixXd(X.topRows(20)), {.weights = w.head(20)}).transform(X);
  const MatrixXd squares = rl::PolynomialFeatures{}.fit(Z).transform(Z);
  const VectorXd predicted = rl::Ridge{.lambda = 5}
                                 .fit(MatrixXd(squares.topRows(20)), VectorXd(y.head(20)), {.weights = w.head(20)})
                                 .predict(squares);
  const double second = rl::mean_squared_error(y.tail(20), predicted.tail(20), w.tail(20));
  CHECK(test::error(result.scores[1][1], second) < 1e-12);
  CHECK(test::error(result.mean(rl::Metric::mean_squared_error),
                    (w.head(20).sum() * result.scores[1][0] + w.tail(20).sum() * second) / w.sum()) < 1e-12);
  const auto model = pipeline.fit(X, y);
  CHECK(model.names({"a", "b"}).back() == "b^2");
  CHECK(test::error(model.predict_one(X.row(3)), model.predict(X)[3]) < 1e-14);
}

TEST_CASE("a class that a fold cannot train on is named, and an undefined score is left out of the mean") {
  const MatrixXd X = VectorXd::LinSpaced(12, 0, 11);
  const rl::KFold runs{.folds = 3, .shuffle = false};
  CHECK_REJECTS(rl::cross_validate(rl::SoftmaxRegression{}, X, std::vector{0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 2, 2}, runs),
                "in fold 2, no training row is of class 2");
  const MatrixXd signs{{-1}, {-1}, {-1}, {-1}, {-1}, {1}, {-1}, {1}, {-1}, {1}, {-1}, {1}};
  const auto result =
      rl::cross_validate(rl::LogisticRegression{}, signs, VectorXd(signs), runs, {.metrics = {rl::Metric::f1}});
  CHECK_FALSE(result.scores[0][0].is_defined());
  CHECK(result.mean().value() == 1);
  MatrixXd broken = X;
  broken(9) = test::nan;
  CHECK_REJECTS(rl::cross_validate(rl::Ridge{}, broken, VectorXd(X)), "X(9, 0) is NaN");
}

TEST_CASE("a grid search finds the degree that made the data") {
  const MatrixXd X = test::uniform(60, -2, 2, 1);
  const VectorXd y = X.array().cube().matrix() + 0.3 * test::Random(2).normal(60, 1);
  const auto make = [](int degree, double lambda) {
    return rl::Pipeline{rl::PolynomialFeatures{.degree = degree}, rl::Ridge{.lambda = lambda}};
  };
  const auto candidates = rl::grid(make, std::vector{1, 3, 15}, std::vector{1e-3, 1e3});
  for (const rl::Metric metric : {rl::Metric::r_squared, rl::Metric::mean_squared_error}) {
    const auto search = rl::grid_search(candidates, X, y, rl::KFold{}, {.metrics = {metric}});
    CHECK(search.best == 2);
    CHECK(search.model.predict(X) == make(3, 1e-3).fit(X, y).predict(X));
  }
}

TEST_CASE("ridge's error curve equals refitting, by rows or by folds, tall or wide, in any units") {
  auto [X, y] = test::regression_data(20, GENERATE(4, 30), 1);
  X.col(0) *= GENERATE(1.0, 1e9);
  const bool intercept = GENERATE(true, false);
  VectorXd w = test::uniform(20, 0.5, 2, 2);
  w[5] = 0;
  const std::vector<double> lambdas{0.01, 1, 100};
  CAPTURE(X.cols(), X(0), intercept);
  const auto by_rows = rl::RidgeCV{.lambdas = lambdas, .fit_intercept = intercept}.fit(X, y, {.weights = w});
  const auto by_folds =
      rl::RidgeCV{.lambdas = lambdas, .fit_intercept = intercept, .folds = 4}.fit(X, y, {.weights = w});
  const rl::ValidationOptions options{.metrics = {rl::Metric::mean_squared_error}, .weights = w};
  for (std::size_t l = 0; l < 3; ++l) {
    const rl::Ridge ridge{.lambda = lambdas[l], .fit_intercept = intercept};
    const auto rows = rl::cross_validate(ridge, X, y, rl::LeaveOneOut{}, options);
    CHECK(test::error(by_rows.curve().errors[l], rows.mean()) < 1e-7);
    CHECK(test::error(by_rows.curve().standard_errors[l], rows.standard_error()) < 1e-7);
    CHECK(test::error(by_folds.curve().errors[l],
                      rl::cross_validate(ridge, X, y, rl::KFold{.folds = 4}, options).mean()) < 1e-7);
    // The trace of the map from targets to fitted values.
    const double trace = ridge.fit(X, MatrixXd(MatrixXd::Identity(20, 20)), {.weights = w}).predict(X).trace();
    CHECK(test::error(rl::degrees_of_freedom(ridge, X, w), trace - (intercept ? 1 : 0)) < 1e-7);
  }
  CHECK(by_rows.lambda() == lambdas[by_rows.curve().best()]);
  CHECK(by_rows.coef() ==
        rl::Ridge{.lambda = by_rows.lambda(), .fit_intercept = intercept}.fit(X, y, {.weights = w}).coef());
}

TEST_CASE("ridge's error curve equals refitting under a faint penalty, where columns are dependent or nearly so") {
  // Three indicators that add up to the intercept, and one column twice, the second time with a difference or none.
  auto [X, y] = test::regression_data(60, 6, 1);
  for (Index i = 0; i < X.rows(); ++i) X.row(i).head(3) = Eigen::RowVector3d::Unit(i % 3);
  const double difference = GENERATE(0.0, 3e-7, 1e-3);
  X.col(5) = X.col(4) + difference * X.col(5);
  const bool intercept = GENERATE(true, false);
  const std::vector<double> lambdas{1e-11, 1e-9, 1e-5};
  const auto curve = [&](const std::optional<rl::Folds>& folds) {
    return rl::RidgeCV{.lambdas = lambdas, .fit_intercept = intercept, .folds = folds}.fit(X, y, test::quiet).curve();
  };
  const rl::ValidationOptions options{.metrics = {rl::Metric::mean_squared_error}};
  for (std::size_t l = 0; l < 3; ++l) {
    CAPTURE(difference, intercept, lambdas[l]);
    const rl::Ridge ridge{.lambda = lambdas[l], .fit_intercept = intercept};
    CHECK(test::error(curve({}).errors[l], rl::cross_validate(ridge, X, y, rl::LeaveOneOut{}, options).mean()) < 1e-7);
    CHECK(test::error(curve(4).errors[l], rl::cross_validate(ridge, X, y, 4, options).mean()) < 1e-7);
  }
}

TEST_CASE("the lasso's, the elastic net's and logistic regression's curves equal separate fits") {
  const Index n = GENERATE(30, 400);
  auto [X, y] = test::regression_data(n, 25, 1, 0.5);
  X.col(3).array() += 1e6;
  X.col(4) = X.col(5);
  const rl::FitOptions weighted{.weights = test::uniform(n, 0.5, 2, 2)};
  const auto lasso = rl::LassoCV{.count = 12, .one_standard_error = true}.fit(X, y, weighted);
  const auto net = rl::ElasticNetCV{.count = 12, .l1_ratio = 0.3, .folds = rl::TimeSeriesFolds{.folds = 3}}.fit(
      test::Csr(X.sparseView()), y, weighted);
  const VectorXd labels = test::binary_data(n, 25, 1, 0.5).y;
  const double l1_ratio = GENERATE(0.0, 1.0);
  const auto logistic = rl::LogisticRegressionCV{.count = 12, .l1_ratio = l1_ratio}.fit(X, labels, weighted);
  const rl::ValidationOptions squared{.metrics = {rl::Metric::mean_squared_error}, .weights = weighted.weights};
  for (const std::size_t l : {0, 4, 8}) {
    CHECK(test::error(
              lasso.curve().errors[l],
              rl::cross_validate(rl::Lasso{.lambda = lasso.curve().lambdas[l]}, X, y, rl::KFold{}, squared).mean()) <
          1e-6);
    const rl::ElasticNet one{.lambda = net.curve().lambdas[l], .l1_ratio = 0.3};
    CHECK(test::error(net.curve().errors[l],
                      rl::cross_validate(one, X, y, rl::TimeSeriesFolds{.folds = 3}, squared).mean()) < 1e-6);
    const rl::LogisticRegression other{.lambda = logistic.curve().lambdas[l], .l1_ratio = l1_ratio};
    const auto losses = rl::cross_validate(other, X, labels, rl::StratifiedKFold{},
                                           {.metrics = {rl::Metric::log_loss}, .weights = weighted.weights});
    CHECK(test::error(logistic.curve().errors[l], losses.mean()) < 1e-6);
  }
  const rl::ErrorCurve& curve = lasso.curve();
  const std::size_t chosen = curve.within_one_standard_error();
  const double ceiling = curve.errors[curve.best()] + curve.standard_errors[curve.best()];
  CHECK(lasso.lambda() == curve.lambdas[chosen]);
  CHECK(curve.errors[chosen] <= ceiling);
  CHECK(std::all_of(curve.errors.begin(), curve.errors.begin() + static_cast<Index>(chosen),
                    [&](double e) { return e > ceiling; }));
  CHECK(test::error(lasso.predict(X), rl::Lasso{.lambda = lasso.lambda()}.fit(X, y, weighted).predict(X)) < 1e-7);

  const auto check_given = [](const rl::ErrorCurve& whole, const auto& curve_at) {
    const rl::ErrorCurve some = curve_at({whole.lambdas[4], whole.lambdas[8]});
    REQUIRE(some.lambdas == std::vector{whole.lambdas[4], whole.lambdas[8]});
    CHECK(test::error(some.errors[0], whole.errors[4]) < 1e-6);
    CHECK(test::error(some.errors[1], whole.errors[8]) < 1e-6);
  };
  using List = const std::vector<double>&;
  check_given(curve, [&](List given) { return rl::LassoCV{.lambdas = given}.fit(X, y, weighted).curve(); });
  check_given(net.curve(), [&](List given) {
    const rl::ElasticNetCV same{.lambdas = given, .l1_ratio = 0.3, .folds = rl::TimeSeriesFolds{.folds = 3}};
    return same.fit(test::Csr(X.sparseView()), y, weighted).curve();
  });
  check_given(logistic.curve(), [&](List given) {
    return rl::LogisticRegressionCV{.lambdas = given, .l1_ratio = l1_ratio}.fit(X, labels, weighted).curve();
  });
}

TEST_CASE("logistic regression's candidates reach a feature in small units") {
  auto [X, y] = test::binary_data(200, 3, 1);
  const auto least_error = [&] {
    const rl::ErrorCurve curve = rl::LogisticRegressionCV{}.fit(X, y).curve();
    return curve.errors[curve.best()];
  };
  const double tidy = least_error();
  X = X * Eigen::Vector3d(1e4, 1e-2, 1e-2).asDiagonal();
  CHECK(least_error() < 1.02 * tidy);
  CHECK_FALSE(
      rl::cross_validate(rl::LogisticRegression{}, X, y, 200, {.metrics = {rl::Metric::f1}}).mean().is_defined());
}

TEST_CASE("a number of folds is stratified for every classifier, and for no regressor") {
  const auto [X, y] = test::regression_data(20, 2, 1);
  const auto [Z, labels] = test::binary_data(20, 2, 1);
  const rl::LogisticRegression logistic{.lambda = 0.1};
  const rl::ValidationOptions how{.metrics = {rl::Metric::log_loss}};
  const double stratified = rl::cross_validate(logistic, Z, labels, rl::StratifiedKFold{.folds = 4}, how).mean();
  CHECK(stratified != rl::cross_validate(logistic, Z, labels, rl::KFold{.folds = 4}, how).mean().value());
  CHECK(stratified == rl::cross_validate(logistic, Z, labels, 4, how).mean().value());
  CHECK(stratified == rl::grid_search(std::vector{logistic}, Z, labels, rl::Folds(4), how).results[0].mean().value());
  CHECK(rl::cross_validate(rl::Ridge{}, X, y).mean().value() ==
        rl::cross_validate(rl::Ridge{}, X, y, rl::KFold{}).mean().value());
}

TEST_CASE("a new threshold keeps the rest of a model") {
  const auto [X, y] = test::binary_data(60, 2, 1);
  const auto model = rl::Pipeline{rl::Standardizer{}, rl::LogisticRegressionCV{.count = 4}}.fit(X, y);
  const auto cautious = model.with_threshold(0.7);
  CHECK(cautious.model().curve().errors == model.model().curve().errors);
  const VectorXd expected = (model.predict_proba(X).col(1).array() > 0.7).cast<double>();
  CHECK(cautious.predict(X) == std::vector<double>(expected.begin(), expected.end()));
  CHECK(cautious.predict(X) != model.predict(X));
}
