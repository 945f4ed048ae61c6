#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/models/model_of.hpp>
#include <ridgeline/optim/newton.hpp>

#include "support/logistic.hpp"

static_assert(std::same_as<rl::ModelOf<rl::LogisticRegression<rl::Newton>, float, std::string>,
                           rl::LinearClassifier<float, std::string>>);

TEST_CASE("logistic regression meets its optimality conditions under every penalty") {
  const auto [lambda, l1_ratio, p] =
      GENERATE(std::tuple(0.0, 0.0, 6), std::tuple(1e-2, 0.0, 6), std::tuple(1e-2, 1.0, 20), std::tuple(1e-2, 0.5, 20),
               std::tuple(1e-6, 0.0, 300), std::tuple(1e-3, 1.0, 300));
  const bool intercept = GENERATE(true, false);
  CAPTURE(lambda, l1_ratio, p, intercept);
  const auto [X, y] = test::binary_data(120, p, 1, 0.6);
  const VectorXd s = test::uniform(120, 0.2, 3, 2);
  const rl::LogisticRegression<> estimator{.lambda = lambda, .l1_ratio = l1_ratio, .fit_intercept = intercept};
  for (const auto& model :
       {estimator.fit(X, y, {.weights = s}), estimator.fit(test::Csr(X.sparseView()), y, {.weights = s})}) {
    CHECK(model.report().status == Status::converged);
    CHECK(test::logistic_violation(X, y, s, model, lambda * l1_ratio, lambda * (1 - l1_ratio), intercept) < 1e-9);
    const MatrixXd logs = model.predict_log_proba(X);
    double objective =
        lambda * (l1_ratio * model.coef().cwiseAbs().sum() + (1 - l1_ratio) * model.coef().squaredNorm() / 2);
    for (Index i = 0; i < 120; ++i) objective -= s[i] * logs(i, static_cast<Index>(y[i])) / s.sum();
    CHECK(test::error(model.report().objective, objective) < 1e-12);
  }
}

TEST_CASE("logistic regression gives Table 4.2 of The Elements of Statistical Learning") {
  const test::Csv heart(test::source_file("tests/data/tables/saheart.csv"));
  const MatrixXd X = heart.columns({"sbp", "tobacco", "ldl", "famhist", "obesity", "alcohol", "age"});
  const auto model = rl::LogisticRegression{.lambda = 0}.fit(X, VectorXd(heart.columns({"chd"})));
  VectorXd got(8);
  got << model.intercept(), model.coef();
  const test::Json table = test::Json(test::source_file("tests/data/textbook.json"))["table_4_2"];
  CHECK((got - table["coef"].matrix()).cwiseAbs().maxCoeff() <= 0.0005);
  CHECK(test::entrywise_error(got, table["recomputed"]["coef"].matrix()) < 1e-9);
}

TEST_CASE("labels may be of any ordered type") {
  const test::Data data = test::binary_data(40, 3, 3);
  const auto numeric = rl::LogisticRegression{}.fit(data.X, data.y);
  const auto check = [&](auto first, auto second) {
    std::vector<decltype(first)> labels;
    for (const double y : data.y) labels.push_back(y > 0 ? second : first);
    const auto model = rl::LogisticRegression{}.fit(data.X, labels);
    CHECK(model.coef() == numeric.coef());
    CHECK((model.classes()[0] == first && model.classes()[1] == second));
    CHECK((model.predict_one(data.X.row(0)) == (numeric.predict(data.X)[0] > 0 ? second : first)));
  };
  enum class Answer { no, yes };
  check(false, true);
  check("ham", "spam");
  check(Answer::no, Answer::yes);
  CHECK(rl::LogisticRegression{}.fit(data.X, 5 * data.y.cast<int>()).classes() == std::vector{0, 5});
  CHECK(rl::LogisticRegression{}.fit(data.X, data.y.array() > 0).coef() == numeric.coef());
}

TEST_CASE("class weights multiply sample weights") {
  const auto [X, y] = test::binary_data(60, 3, 4);
  const VectorXd s = test::uniform(60, 0.5, 2, 5);
  const auto explicit_weights = [&](double first, double second) {
    return test::parameters(
        rl::LogisticRegression{}.fit(X, y, {.weights = s.array() * (first + (second - first) * y.array())}));
  };
  const auto given = rl::LogisticRegression{.class_weights = {1.0, 4.0}}.fit(X, y, {.weights = s});
  CHECK(test::error(test::parameters(given), explicit_weights(1, 4)) < 1e-12);
  const auto balanced = rl::LogisticRegression{.class_weights = rl::ClassWeights::balanced()}.fit(X, y, {.weights = s});
  CHECK(test::error(test::parameters(balanced), explicit_weights(1 / (s.sum() - s.dot(y)), 1 / s.dot(y))) < 1e-12);
}

TEST_CASE("the threshold setting moves predictions and not the fit") {
  const auto [X, y] = test::binary_data(60, 3, 6);
  const auto model = rl::LogisticRegression{.threshold = 0.8}.fit(X, y);
  CHECK(model.coef() == rl::LogisticRegression{}.fit(X, y).coef());
  const MatrixXd p = model.predict_proba(X);
  for (Index i = 0; i < 60; ++i) CHECK(model.predict(X)[i] == (p(i, 1) > 0.8 ? 1 : 0));
}

TEST_CASE("separation of any kind is reported by every optimizer") {
  const int seed = GENERATE(range(0, 6));
  const std::string kind = GENERATE("complete", "by an indicator", "with ties on the boundary");
  CAPTURE(seed, kind);
  auto [X, y] = test::binary_data(seed < 5 ? 80 : 6000, seed < 5 ? 4 : 70, seed);
  for (Index i = 0; i < X.rows(); ++i) {
    if (kind == "complete") y[i] = X(i, 0) + X(i, 1) > 1 ? 1 : 0;
    if (kind == "by an indicator") X(i, 0) = y[i] > 0 && i < 12 ? 1 : 0;
    if (kind != "with ties on the boundary") continue;
    if (i % 2 == 0) X(i, 0) = X(i, 1);
    if (i % 2 == 1) y[i] = X(i, 0) > X(i, 1) ? 1 : 0;
  }
  const rl::LogisticRegression<> plain{.lambda = 0};
  CHECK(plain.fit(X, y, test::quiet).report().status == Status::separable);
  CHECK(plain.fit(test::Csr(X.sparseView()), y, test::quiet).report().status == Status::separable);
  CHECK(rl::LogisticRegression{.lambda = 0, .optimizer = rl::LBFGS{}}.fit(X, y, test::quiet).report().status ==
        Status::separable);
  CHECK(rl::LogisticRegression{.lambda = 0, .optimizer = rl::Newton{}}.fit(X, y, test::quiet).report().status ==
        Status::separable);
  const auto penalized = rl::LogisticRegression{.lambda = 1e-10}.fit(X, y);
  CHECK(penalized.report().status == Status::converged);
  CHECK(test::logistic_violation(X, y, VectorXd::Ones(X.rows()), penalized, 0, 1e-10) < 1e-11);
}

TEST_CASE("one huge row does not pass for convergence") {
  VectorXd x(11);
  x << 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, 1e12;
  VectorXd y(11);
  y << 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1;
  const auto model = rl::LogisticRegression{.lambda = 0, .fit_intercept = false}.fit(MatrixXd(x), y);
  CHECK(model.report().status == Status::converged);
  CHECK(test::error(model.coef()(0), std::log(9.0)) < 1e-9);

  // With an intercept and no penalty, the rows at x = 1 have no finite optimum.
  x[10] = GENERATE(1e8, 1e12, 1e20, 1e100);
  const bool intercept = GENERATE(false, true);
  const auto [lambda, l1_ratio] = GENERATE(std::pair(0.0, 0.0), std::pair(1e-4, 0.0), std::pair(1e-4, 1.0));
  CAPTURE(x[10], intercept, lambda, l1_ratio);
  const rl::Report report = rl::LogisticRegression{.lambda = lambda, .l1_ratio = l1_ratio, .fit_intercept = intercept}
                                .fit(MatrixXd(x), y, test::quiet)
                                .report();
  if (x[10] < 1e100) {
    CHECK(report.status == (intercept && lambda == 0 ? Status::separable : Status::converged));
    CHECK(report.objective < 0.296);
  } else if (intercept && lambda == 0) {
    CHECK(report.status == Status::separable);
    y[0] = 0;  // now there is a finite optimum, though rounding hides it
    CHECK(rl::LogisticRegression{.lambda = 0}.fit(MatrixXd(x), y, test::quiet).report().status != Status::separable);
  } else {  // beside this row, the others are lost in rounding
    CHECK((report.status == Status::stalled || report.status == Status::diverged));
  }
}

TEST_CASE("copies of a column share their weight without a penalty") {
  auto [X, y] = test::binary_data(100, 3, 7);
  const MatrixXd want = test::parameters(rl::LogisticRegression{.lambda = 0}.fit(MatrixXd(X.leftCols(2)), y));
  X.col(2) = 2 * X.col(1);
  const rl::LinearClassifier<double, double> lopsided({0, 1}, Eigen::Vector3d(want(0), want(1), 0), want.row(2));
  for (const rl::Start& start : {rl::Start(), rl::Start(lopsided)}) {
    const auto model = rl::LogisticRegression{.lambda = 0}.fit(X, y, {.start = start});
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(test::parameters(model), Eigen::Vector4d(want(0), want(1) / 5, 2 * want(1) / 5, want(2))) < 1e-9);
  }
}

TEST_CASE("classifiers reject labels and class weights that cannot be used") {
  const test::Data data = test::binary_data(10, 2, 1);
  const auto fit = [&](const rl::LogisticRegression<>& estimator, const VectorXd& y) {
    return estimator.fit(data.X, y);
  };
  VectorXd y = data.y;
  CHECK_REJECTS(fit({.class_weights = {1.0, 2.0, 3.0}}, y), "class_weights has 3 entries but y has 2 classes");
  CHECK_REJECTS(fit({.class_weights = {1.0, -2.0}}, y), "class_weights(1) is -2");
  CHECK_REJECTS(fit({.class_weights = {0.0, 2.0}}, y), "class 0 has no weight");
  CHECK_REJECTS(rl::LogisticRegression{}.fit(data.X, y, {.weights = 1 - y.array()}), "class 1 has no weight");
  CHECK_REJECTS(fit({.threshold = 2}, y), "threshold");
  CHECK_REJECTS((rl::LogisticRegression{.l1_ratio = 1, .optimizer = rl::Newton{}}.fit(data.X, y)),
                "Newton needs a smooth objective");
  CHECK_REJECTS(rl::LogisticRegression{}.fit(data.X, data.X), "y must be a vector of labels");
  y[3] = 2;
  CHECK_REJECTS(fit({}, y), "needs two classes, but y has 3");
}

TEST_CASE("logistic regression on heart_scale, and on a9a if it is there, agrees with scikit-learn") {
  for (const test::Json& answer : test::Json(test::source_file("tests/data/scikit_learn.json"))["logistic"].items()) {
    const MatrixXd want = answer["parameters"].matrix();
    const bool is_bundled = answer["data"].text() == "heart_scale";
    if (!is_bundled && !test::has_reference_data()) continue;
    const MatrixXd table = test::read_libsvm(is_bundled ? test::source_file("tests/data/tables/heart_scale")
                                                        : test::reference_file("text/" + answer["data"].text()),
                                             want.size() - 1);
    const test::Csr X = table.rightCols(want.size() - 1).sparseView();
    const auto model = rl::LogisticRegression{.lambda = answer["lambda"].number()}.fit(X, VectorXd(table.col(0)));
    CHECK(test::error(test::parameters(model), want) < 1e-8);
  }
}
