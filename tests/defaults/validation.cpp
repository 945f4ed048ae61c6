#include <ridgeline/io/csv.hpp>

#include "draws.hpp"

TEST_CASE("a pipeline refuses a feature that equals y") {
  const auto table =
      rl::parse_csv("size,price,kind\n50,150,a\n70,305,b\n80,130,a\n95,280,b\n120,145,a\n150,410,b\n60,222,a");
  const rl::Pipeline ridge{rl::ColumnEncoder{}, rl::Ridge{.lambda = 1}};
  CHECK_REJECTS(rl::cross_validate(ridge, table, table.numbers("price"), 3), "\"price\" equals y");
  CHECK_REJECTS((rl::Pipeline{rl::MixedEncoder{}, rl::LogisticRegression{}}.fit(table, table.labels("kind"))),
                "\"kind\" equals y");
  const MatrixXd X = test::noise(30, 3, 1);
  const rl::Pipeline scaled{rl::Standardizer{}, rl::LeastSquares{}};
  CHECK_REJECTS(scaled.fit(X, VectorXd(X.col(2))), "column 2 of X equals y");
  CHECK_REJECTS(scaled.fit(test::Csc(X.sparseView()), VectorXd(X.col(1))), "column 1 of X equals y");
}

TEST_CASE("under a penalty, a category's name changes no prediction, and a new one gets no effect") {
  const VectorXd y{{10, 20, 100}};
  const rl::Pipeline ridge{rl::ColumnEncoder{}, rl::Ridge{.lambda = 1}};
  const auto west = rl::parse_csv("town\nnorth\nsouth\nwest\n", {.header = true});
  const auto east = rl::parse_csv("town\nnorth\nsouth\neast\n", {.header = true});
  const auto model = ridge.fit(west, y);
  CHECK(test::error(model.predict(west), ridge.fit(east, y).predict(east)) < 1e-12);
  CHECK(test::error(model.predict(east)[2], y.mean()) < 1e-12);
  CHECK_UNREADABLE((rl::Pipeline{rl::ColumnEncoder{}, rl::LeastSquares{}}.fit(west, y).predict(east)), "has not seen");

  const auto rare = rl::parse_csv("t,y\na,1\na,2\nb,3\nb,4\na,2\nb,5\nc,9\na,1\nb,3\n");
  const rl::Pipeline pipeline{rl::ColumnEncoder{.drop = {"y"}}, rl::Ridge{.lambda = 1}};
  CHECK(rl::cross_validate(pipeline, rare, rare.numbers("y"), 3).mean(rl::Metric::mean_absolute_error) < 3.5);
}

TEST_CASE("groups that are given are used, and folds that would part them are refused") {
  const MatrixXd X = test::noise(30, 20, 3).replicate(10, 1);
  const VectorXd y = test::noise(30, 1, 4).replicate(10, 1);
  const Eigen::VectorXi groups = Eigen::VectorXi::LinSpaced(30, 0, 29).replicate(10, 1);
  CHECK_REJECTS(rl::cross_validate(rl::Ridge{.lambda = 1}, X, y, rl::KFold{.folds = 10}, {.groups = groups}),
                "part the rows");
  CHECK_REJECTS(rl::LassoCV{.folds = rl::KFold{}}.fit(X, y, {.groups = groups}), "part the rows");
  // There is nothing to learn but the rows by heart.
  const rl::ErrorCurve curve = rl::RidgeCV{}.fit(X, y, {.groups = groups}).curve();
  CHECK(curve.errors[curve.best()] > 0.7);
  CHECK(test::used(rl::Lasso{}.fit(X, y, {.groups = groups}), "lambda") >
        10 * test::used(rl::Lasso{}.fit(X, y), "lambda"));
}

TEST_CASE("a search judges by the model's own loss, with one yardstick for all candidates") {
  const MatrixXd X = test::noise(2000, 1, 5);
  const VectorXd y =
      (X.col(0).array() + 2) * test::noise(2000, 1, 6).array();  // its mean is flat, but not its quantiles
  const auto quantile = [](double lambda) {
    return rl::LinearEstimator{.loss = rl::QuantileLoss{.quantile = 0.9}, .penalty = {.lambda = lambda}};
  };
  CHECK(rl::grid_search(rl::grid(quantile, std::vector{1e-3, 10.0}), X, y).best == 0);

  const auto huber = [](double delta) { return rl::LinearEstimator{.loss = rl::HuberLoss{.delta = delta}}; };
  const auto search = rl::grid_search(rl::grid(huber, std::vector{1.0, 0.01}), X, y);
  CHECK(test::error(search.results[1].mean().value(), search.results[0].mean().value()) < 0.02);

  const auto svm = [](double lambda) { return rl::LinearSVM{.lambda = lambda}; };
  const Eigen::VectorXi labels = (X.col(0).array() > 0).cast<int>();
  const auto by_hinge = rl::grid_search(rl::grid(svm, std::vector{1e3, 1e-3}), X, labels);
  CHECK((by_hinge.best == 1 && by_hinge.results[0].mean() > 0.9));
}

TEST_CASE("a fit that did not converge never wins a search") {
  const auto data = test::binary_data(200, 4, 1);
  const std::vector candidates{rl::LogisticRegression{.lambda = 1e-3, .optimizer = rl::LBFGS{.max_iterations = 5}},
                               rl::LogisticRegression{.lambda = 10, .optimizer = rl::LBFGS{}}};
  const auto search = rl::grid_search(candidates, data.X, data.y, 5, {.warn = nullptr});
  CHECK(search.results[0].mean() < search.results[1].mean());
  CHECK(search.best == 1);

  VectorXd counts = VectorXd::Zero(200);
  counts[3] = 1;
  const rl::PathCV poisson{.estimator = rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = {.l1_ratio = 1}}};
  CHECK_REJECTS(poisson.fit(data.X, counts), "at the end of its range");
}

TEST_CASE("the grid of separable classes ends where the error has stopped mattering") {
  MatrixXd X = test::noise(150, 4, 1);
  X.col(0).head(50).array() += 6;
  const Eigen::VectorXi labels = (X.col(0).array() > 3).cast<int>();
  CHECK(rl::LogisticRegressionCV{}.fit(X, labels).lambda() > 1e-9);
}

TEST_CASE("one row near the boundary does not draw the grid of separable classes down") {
  const double unit = GENERATE(1e-3, 1.0, 1e3);
  VectorXd x = VectorXd::Ones(101);
  x.head(50).setConstant(-1);
  x[50] = 0.02;
  const Eigen::VectorXi labels = (x.array() > 0).cast<int>();
  const MatrixXd X = unit * x;
  for (const double l1_ratio : {0.0, 1.0}) {
    const auto model = rl::LogisticRegressionCV{.l1_ratio = l1_ratio}.fit(X, labels);
    CHECK(model.predict(X) == std::vector(labels.begin(), labels.end()));
    CHECK(model.decision_function(X).cwiseAbs().maxCoeff() < 80);
  }
}

TEST_CASE("with text labels, precision, recall and F1 are means over the classes unless one is named") {
  std::vector<std::string> labels(100, "paid");
  std::fill_n(labels.begin(), 5, "default");
  const MatrixXd X = MatrixXd::Ones(100, 1);
  const auto model = rl::LogisticRegression{}.fit(X, labels);
  const double of_paid = 2 * 0.95 / 1.95;
  CHECK(test::error(rl::score(model, X, labels, rl::Metric::f1), of_paid / 2) < 1e-12);
  CHECK(test::error(rl::score(model, X, labels, rl::Metric::f1, {}, {}, "paid"), of_paid) < 1e-12);
  CHECK(rl::cross_validate(rl::LogisticRegression{}, X, labels, 5,
                           {.metrics = {rl::Metric::recall}, .positive = "default"})
            .mean() == 0);
  CHECK_REJECTS(rl::score(model, X, labels, rl::Metric::f1, {}, {}, "late"), "not one of the classes");
  CHECK(model.report().setting("positive").word == "paid");
}

TEST_CASE("a stochastic fit that ends worse than the model with no features is no success") {
  const test::Plane data(200);
  const MatrixXd X = 30 * data.X;
  int warnings = 0;
  const auto model =
      rl::Ridge{.lambda = 1, .optimizer = rl::SGD{.learning_rate = 7e-4, .batch_size = 1, .epochs = 3}}.fit(
          X, test::noise(200, 1, 9).col(0), {.warn = [&](std::string_view) { ++warnings; }});
  CHECK(rl::r_squared(test::noise(200, 1, 9).col(0), model.predict(X)) < -0.1);
  CHECK((model.report().status == Status::stalled && warnings == 1));
}
