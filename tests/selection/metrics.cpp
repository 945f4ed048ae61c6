#include <ridgeline/classification/softmax_regression.hpp>
#include <ridgeline/classification/sparsemax_regression.hpp>
#include <ridgeline/selection/metrics.hpp>
#include <sstream>

#include "support/test.hpp"

TEST_CASE("the regression metrics equal sums worked by hand") {
  const VectorXd y{{1, 2, 6}};
  const VectorXd guess{{2, 2, 3}};
  const VectorXd w{{2, 1, 1}};
  CHECK(rl::mean_squared_error(y, guess, w) == 11.0 / 4);
  CHECK(rl::mean_absolute_error(y, guess, w) == 5.0 / 4);
  CHECK(test::error(rl::r_squared(y, guess, w), 1 - 11.0 / 17) < 1e-15);
  CHECK_FALSE(rl::r_squared(VectorXd::Constant(3, 0.1), guess).is_defined());
  CHECK_REJECTS(rl::mean_squared_error(y, guess.head(2)), "there are 2 predictions");
  CHECK_REJECTS(rl::mean_squared_error(y, VectorXd{{1, test::nan, 2}}), "predicted(1) is NaN");
}

TEST_CASE("the classification metrics equal counts made by hand, and say when they are undefined") {
  const std::vector<std::string> y{"no", "no", "yes", "yes", "yes"};
  const std::vector<std::string> guess{"no", "yes", "yes", "no", "no"};
  const VectorXd w{{1, 2, 4, 1, 2}};
  CHECK(rl::confusion_matrix(y, guess, w).counts == MatrixXd{{1, 2}, {3, 4}});
  CHECK(rl::accuracy(y, guess, w) == 0.5);
  CHECK(rl::precision(y, guess, "yes", w).value() == 4.0 / 6);
  CHECK(rl::recall(y, guess, "yes", w).value() == 4.0 / 7);
  CHECK(rl::f1(y, guess, "yes", w).value() == 8.0 / 13);
  CHECK(test::error(rl::log_loss(std::vector{0, 1}, MatrixXd{{0.5, 0.5}, {0.75, 0.25}}, {0, 1}), 1.5 * std::log(2)) <
        1e-15);
  const std::vector<std::string> never(5, "no");
  CHECK(rl::f1(y, never, "yes").value() == 0);
  CHECK_REJECTS(rl::f1(never, guess, "yes").value(), "no row is of class \"yes\"");
  std::ostringstream shown;
  shown << rl::precision(y, never, "yes");
  CHECK(shown.str() == "undefined (no row is predicted as class \"yes\")");
}

TEST_CASE("the AUC is the weighted share of pairs in the right order") {
  const auto [X, y] = test::binary_data(80, 1, 1);
  const VectorXd scores = (2 * X.array()).round();
  const VectorXd w = test::uniform(80, 0, 2, 2);
  double right = 0;
  for (Index at = 0; at < Index{80} * 80; ++at) {
    const Index i = at / 80;
    const Index j = at % 80;
    if (y[i] > y[j]) right += w[i] * w[j] * (scores[i] > scores[j] ? 1 : scores[i] == scores[j] ? 0.5 : 0);
  }
  CHECK(test::error(rl::roc_auc(y, scores, 1, w), right / w.dot(y) / (w.sum() - w.dot(y))) < 1e-14);
  CHECK_FALSE(rl::roc_auc(VectorXd::Ones(80), scores, 1).is_defined());
}

TEST_CASE("the AUC of a model does not depend on whether its probabilities saturate") {
  const Index classes = GENERATE(2, 3);
  const auto [X, labels] = test::multiclass_data(200, 4, classes, 1);
  const MatrixXd distant = 1e6 * X;
  const auto check = [&, &truth = labels](const auto& model) {
    // So far out, a class's odds are set by its lead over the strongest other.
    const MatrixXd z = model.decision_function(distant);
    double mean = 0;
    for (Index k = 0; k < classes; ++k) {
      MatrixXd others = z;
      others.col(k).setConstant(-test::inf);
      mean += rl::roc_auc(truth, VectorXd(z.col(k) - others.rowwise().maxCoeff()), static_cast<double>(k)) /
              static_cast<double>(classes);
    }
    CHECK(test::error(rl::score(model, distant, labels, rl::Metric::roc_auc), mean) < 1e-12);
  };
  check(rl::SoftmaxRegression{}.fit(X, labels));
  check(rl::SparsemaxRegression{}.fit(X, labels));
}
