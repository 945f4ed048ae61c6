#include <ridgeline/classification/linear_svm.hpp>

#include "support/test.hpp"

namespace {

template <class Stored>
double hinge_objective(const Stored& X, const VectorXd& y, const rl::Start& model, double lambda, double power = 1) {
  const VectorXd scores = X * VectorXd(model.coef());
  const VectorXd signs = 2 * (y.array() > 0).cast<double>() - 1;
  const double loss = (1 - signs.array() * (scores.array() + model.intercept()[0])).max(0.0).pow(power).mean();
  return loss + lambda * model.coef().squaredNorm() / 2;
}

}  // namespace

TEST_CASE("the hard margin of four points is known") {
  const MatrixXd X{{0, 0}, {2, 2}, {2, 0}, {3, 0}};
  const VectorXd y{{0, 0, 1, 1}};
  const double unit = GENERATE(1e-6, 1.0, 1e6);
  const auto loss = GENERATE(rl::SVMLoss::hinge, rl::SVMLoss::squared_hinge);
  CAPTURE(unit, loss);
  const auto model = rl::LinearSVM{.lambda = 0, .loss = loss}.fit(MatrixXd(unit * X), y);
  CHECK(model.report().status == Status::converged);
  CHECK(test::entrywise_error(test::parameters(model), Eigen::Vector3d(1 / unit, -1 / unit, -1)) < 1e-7);
  CHECK(test::error(model.margin(), unit / std::sqrt(2)) < 1e-7);
  CHECK(model.support() == std::vector<Index>{0, 1, 2});
}

TEST_CASE("the hard margin is the limit of the soft one, and says when there is none") {
  auto [X, y] = test::binary_data(100, 4, GENERATE(range(0, 8)));
  std::string warning;
  const auto none = rl::LinearSVM{.lambda = 0}.fit(X, y, {.warn = [&](std::string_view text) { warning = text; }});
  CHECK(none.report().status == Status::inseparable);
  CHECK(warning.find("no hyperplane separates") != std::string::npos);
  y = (X.col(0).array() - 2 * X.col(1).array() > 0.3).cast<double>();
  const auto hard = rl::LinearSVM{.lambda = 0}.fit(X, y);
  CHECK(hard.report().status == Status::converged);
  CHECK(test::error(test::parameters(hard), test::parameters(rl::LinearSVM{.lambda = 1e-7}.fit(X, y))) < 1e-5);
  CHECK(hinge_objective(X, y, hard, 0) < 1e-14);
  CHECK(hard.support().size() <= 5);
}

TEST_CASE("only the support vectors matter") {
  auto [X, y] = test::binary_data(150, 5, 1);
  X.col(0) += 2 * y;
  const auto loss = GENERATE(rl::SVMLoss::hinge, rl::SVMLoss::squared_hinge);
  const auto model = rl::LinearSVM{.lambda = 0.01, .loss = loss}.fit(X, y);
  VectorXd kept = VectorXd::Zero(150);
  for (const Index i : model.support()) kept[i] = 1;
  CHECK(kept.sum() < 140);
  const auto again = rl::LinearSVM{.lambda = 1.5 / kept.sum(), .loss = loss}.fit(X, y, {.weights = kept});
  CHECK(test::error(test::parameters(again), test::parameters(model)) < 1e-6);
  CHECK(again.support() == model.support());
}

TEST_CASE("dual ascent and the interior-point method agree") {
  const bool intercept = GENERATE(true, false);
  const double lambda = GENERATE(1e-2, 1e-4);
  CAPTURE(intercept, lambda);
  const test::Csr X = test::sparse_matrix(1500, 700, 8, 1);
  const VectorXd y = ((X * test::uniform(700, -1, 1.2, 2) + test::uniform(1500, -1, 1, 3)).array() > 0).cast<double>();
  const rl::LinearSVM<> estimator{.lambda = lambda, .fit_intercept = intercept};
  const auto dual = estimator.fit(X, y);
  const auto primal = estimator.fit(
      X, y, {.start = rl::LinearClassifier<double, double>({0, 1}, VectorXd::Zero(700), VectorXd::Zero(1))});
  CHECK(primal.report().solver == "interior point");
  CHECK((lambda < 1e-3 || dual.report().solver == "dual coordinate descent"));
  for (const auto& model : {dual, primal}) {
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(model.report().objective, hinge_objective(X, y, model, lambda)) < 1e-12);
  }
  CHECK(test::error(dual.report().objective, primal.report().objective) < 1e-8);
}

TEST_CASE("an offset or a unit does not trouble the SVM") {
  auto [X, y] = test::binary_data(200, 4, GENERATE(range(0, 6)));
  X.col(0) = (1e4 * X.col(0)).array().round();
  X.col(1) *= 1e-9;
  const rl::LinearSVM svm{.lambda = 1e-4};
  const auto centred = svm.fit(X, y);
  X.col(0).array() += 1.7e9;
  for (const auto& model : {svm.fit(X, y), svm.fit(test::Csr(X.sparseView()), y)}) {
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(hinge_objective(X, y, model, 1e-4), centred.report().objective) < 1e-8);
  }
}

TEST_CASE("several classes are fitted each against the rest") {
  const auto [X, y] = test::multiclass_data(90, 4, 3, 1);
  const auto model = rl::LinearSVM{.lambda = 0.01}.fit(X, y);
  for (Index k = 0; k < 3; ++k) {
    const auto own =
        rl::LinearSVM{.lambda = 0.01}.fit(X, VectorXd((y.array() == static_cast<double>(k)).cast<double>()));
    CHECK(test::error(test::parameters(model).col(k), test::parameters(own)) < 1e-12);
    CHECK(model.support(k) == own.support());
  }
  CHECK_REJECTS(model.predict_proba(X), "defines no probabilities");
  CHECK_REJECTS(model.margin(3), "no boundary 3");
  const test::Json zero(test::source_file("tests/data/cases/all_weights_zero.json"));
  CHECK_REJECTS(
      rl::LinearSVM{}.fit(zero["X"].matrix(), VectorXd(zero["y"].matrix()), {.weights = zero["weights"].matrix()}),
      "weight");
}

TEST_CASE("SVMs on heart_scale, and on a9a if it is there, agree with scikit-learn") {
  for (const test::Json& answer : test::Json(test::source_file("tests/data/scikit_learn.json"))["svm"].items()) {
    const MatrixXd want = answer["parameters"].matrix();
    const bool is_bundled = answer["data"].text() == "heart_scale";
    if (!is_bundled && !test::has_reference_data()) continue;
    const MatrixXd table = test::read_libsvm(is_bundled ? test::source_file("tests/data/tables/heart_scale")
                                                        : test::reference_file("text/" + answer["data"].text()),
                                             want.size() - 1);
    const test::Csr X = table.rightCols(want.size() - 1).sparseView();
    const VectorXd y = table.col(0);
    const bool squared = answer["model"].text() == "squared_hinge";
    const auto model = rl::LinearSVM{.lambda = answer["lambda"].number(),
                                     .loss = squared ? rl::SVMLoss::squared_hinge : rl::SVMLoss::hinge,
                                     .fit_intercept = answer["intercept"].number() != 0}
                           .fit(X, y);
    CAPTURE(answer["data"].text(), squared, answer["intercept"].number(), model.report().iterations);
    CHECK(model.report().status == Status::converged);
    const double objective = hinge_objective(X, y, model, answer["lambda"].number(), squared ? 2 : 1);
    CHECK(objective <= answer["objective"].number() * (1 + 1e-8));
    CHECK(test::error(objective, answer["objective"].number()) < 1e-6);
    CHECK(test::error(model.coef(), want.topRows(X.cols())) < 1e-3);
  }
}

TEST_CASE("an offset loses no support vector") {
  MatrixXd X = test::Random(1).normal(200, 3);
  const VectorXd y = ((X.col(0) + 2 * X.col(1) + X.col(2) / 2).array() > 0).cast<double>();
  const auto support = rl::LinearSVM{.lambda = 0}.fit(X, y).support();
  X.col(0).array() += GENERATE(1e8, 1.7e9);
  CHECK(rl::LinearSVM{.lambda = 0}.fit(X, y, test::quiet).support() == support);
}

TEST_CASE("a gap that rounding keeps open ends the fit soon") {
  MatrixXd X = test::Random(1).normal(30, 60);
  const VectorXd y = (X.col(1).array() > 0).cast<double>();
  const double least = rl::LinearSVM{}.fit(X, y).report().objective;
  X.col(0).array() += 1e9;
  const rl::Report report = rl::LinearSVM{}.fit(X, y, test::quiet).report();
  CHECK(report.iterations < 100);
  CHECK(test::error(report.objective, least) < 1e-2);
}
