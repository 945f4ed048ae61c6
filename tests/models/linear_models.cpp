#include <ridgeline/models/linear_classifier.hpp>
#include <ridgeline/models/linear_regressor.hpp>

#include "support/allocations.hpp"
#include "support/test.hpp"

TEST_CASE("a regressor predicts the same from every kind of input") {
  const bool wide = GENERATE(false, true);
  const MatrixXd X = test::regression_data(wide ? 40 : 3000, wide ? 3000 : 40, 1, 0.5).X;
  const VectorXd w = test::uniform(X.cols(), -1, 1, 2);
  const rl::LinearRegressor<double> model(w, 0.5);
  const VectorXd want = test::times(X, w).array() + 0.5;
  const test::Csr csr = X.sparseView();
  CHECK(test::error(model.predict(X), want) < 1e-14);
  CHECK(test::error(model.predict(test::RowMatrix(X)), want) < 1e-14);
  CHECK(test::error(model.predict(X.middleRows(3, 7)), want.segment(3, 7)) < 1e-14);
  CHECK(test::error(model.predict(X.row(3)), want.segment(3, 1)) < 1e-13);
  CHECK(test::error(model.predict(X.array() + 0), want) < 1e-14);
  CHECK(test::error(model.predict(X.cast<float>()), want) < 1e-6);
  CHECK(test::error(model.predict(csr), want) < 1e-14);
  CHECK(test::error(model.predict(csr.middleRows(3, 7)), want.segment(3, 7)) < 1e-14);
  CHECK(test::error(model.predict(csr.row(3)), want.segment(3, 1)) < 1e-13);
  CHECK(test::error(model.predict(test::Csc(csr)), want) < 1e-14);
  CHECK(test::error(model.predict_one(X.row(3)), want[3]) < 1e-13);
  CHECK(test::error(model.predict_one(VectorXd(X.row(3))), want[3]) < 1e-13);
  CHECK(test::error(model.predict_one(X.middleRows(3, 1)), want[3]) < 1e-13);
  CHECK(test::error(model.predict_one(csr.row(3)), want[3]) < 1e-13);
  CHECK(model.predict(X.topRows(0)).size() == 0);
}

TEST_CASE("a float model sums in double") {
  const rl::LinearRegressor<float> model(Eigen::Vector3f(1, 1, -1), 0);
  const Eigen::RowVector3f x(1e8F, 1, 1e8F);
  CHECK(model.predict(x)[0] == 1);
  CHECK(model.predict_one(x) == 1);
}

TEST_CASE("predicting one sample allocates nothing") {
  const rl::LinearRegressor<double> regressor(VectorXd::Ones(50), 1);
  const rl::LinearClassifier<double, std::string> classifier({"a label too long to be stored inline", "b"},
                                                             -MatrixXd::Ones(50, 1), VectorXd::Zero(1));
  const MatrixXd X = MatrixXd::Ones(4, 50);
  const test::Csr sparse = X.sparseView();
  double sum = 0;
  const auto used = test::allocations_in([&] {
    sum = regressor.predict_one(X.row(1)) + regressor.predict_one(sparse.row(1));
    sum += static_cast<double>(classifier.predict_one(X.row(1)).size());
  });
  SKIP_UNLESS(used, "a way to watch malloc");
  CHECK(used->count == 0);
  CHECK(sum == 51 + 51 + 36);
}

TEST_CASE("prediction rejects wrong shapes and values that are not finite") {
  const rl::LinearRegressor<double> model(Eigen::Vector2d(0, 10), 0);
  MatrixXd X = MatrixXd::Ones(3, 2);
  CHECK_REJECTS(model.predict(X.leftCols(1)), "X has 1 columns but the model was fitted on 2");
  CHECK_REJECTS(model.predict_one(X), "x must be one sample");
  CHECK_REJECTS(model.predict(1e308 * X), "the score of row 0 overflows");
  CHECK_REJECTS(rl::LinearRegressor<double>().predict(X), "not been fitted");
  CHECK_REJECTS((rl::LinearClassifier<double, int>().predict_one(X.row(0))), "not been fitted");
  X(2, 0) = test::inf;
  CHECK_REJECTS(model.predict(X), "X(2, 0) is inf");
  CHECK_REJECTS(model.predict(test::Csc(X.sparseView())), "X(2, 0) is inf");
  CHECK_REJECTS(model.predict_one(X.row(2)), "x(0) is inf");
}

TEST_CASE("a logistic model's probabilities and threshold follow its score") {
  const rl::LinearClassifier<double, int> model({3, 7}, MatrixXd::Ones(1, 1), VectorXd::Zero(1), rl::Link::logistic);
  const VectorXd z = Eigen::Vector4d(-590, 0, std::log(3.0), 9000);
  CHECK(test::error(model.predict_proba(z), MatrixXd{{1, 0}, {0.5, 0.5}, {0.25, 0.75}, {0, 1}}) < 1e-15);
  CHECK(model.predict_log_proba(z)(0, 1) == -590);
  CHECK(model.predict_log_proba(z)(3, 0) == -9000);
  CHECK(model.predict(z) == std::vector{3, 3, 7, 7});
  CHECK(model.with_threshold(0.8).predict(z) == std::vector{3, 3, 3, 7});
  CHECK(model.with_threshold(0.4).predict(z) == std::vector{3, 7, 7, 7});
  CHECK(model.with_threshold(0).predict(z) == std::vector{7, 7, 7, 7});
  CHECK(model.with_threshold(1).predict(z) == std::vector{3, 3, 3, 3});
  CHECK_REJECTS(model.with_threshold(1.5), "threshold must be in [0, 1]");
}

TEST_CASE("a classifier's parts must agree") {
  using Model = rl::LinearClassifier<double, int>;
  CHECK_REJECTS(Model({2, 1}, MatrixXd::Ones(1, 1), VectorXd::Zero(1)), "sorted");
  CHECK_REJECTS(Model({1, 2, 3}, MatrixXd::Ones(1, 2), VectorXd::Zero(2)), "does not suit 3 classes");
  CHECK_REJECTS(Model({1, 2}, MatrixXd::Ones(1, 1), VectorXd::Zero(2)), "intercept has 2 entries");
  CHECK_REJECTS(Model({1, 2}, MatrixXd::Ones(1, 1), VectorXd::Zero(1)).predict_proba(MatrixXd::Ones(1, 1)),
                "defines no probabilities");
}
