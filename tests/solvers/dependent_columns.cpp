// L1 fits on text, where rare words and pairs repeat each other's columns, and a support can outnumber the rows.

#include <ridgeline/ridgeline.hpp>

#include "support/logistic.hpp"

namespace {

/// Short documents of unit length, over words that follow Zipf's law and hashed pairs of them.
test::Csr documents(Index rows) {
  constexpr Index words = 20000;
  constexpr Index pairs = 100003;
  constexpr Index longest = 14;
  const VectorXd draws = test::uniform(rows * longest, 0, 1, 1);
  std::vector<Eigen::Triplet<double>> entries;
  for (Index i = 0; i < rows; ++i) {
    Index before = 0;
    for (Index k = 0; k < 2 + i % (longest - 1); ++k) {
      const auto word = static_cast<Index>(std::pow(words, draws[i * longest + k]));
      entries.emplace_back(i, word, std::log(1 + word));
      if (k > 0) entries.emplace_back(i, words + (7919 * before + word) % pairs, std::log(1 + word * before));
      before = word;
    }
  }
  test::Csr X(rows, words + pairs);
  X.setFromTriplets(entries.begin(), entries.end());
  for (Index i = 0; i < rows; ++i) X.row(i) /= X.row(i).norm();
  return X;
}

}  // namespace

TEST_CASE("L1 fits on text converge where the columns in use are dependent") {
  const Index rows = 5000;
  const test::Csr X = documents(rows);
  const VectorXd scores = X * test::uniform(X.cols(), -5, 5, 2) + test::uniform(rows, -1, 1, 3);
  const VectorXd y = (scores.array() > 0).cast<double>();
  const double largest = (X.transpose() * (y.array() - y.mean()).matrix()).cwiseAbs().maxCoeff() / rows;
  const double lambda = GENERATE(1e-2, 1e-3) * largest;
  const rl::Auto settings{.tolerance = 1e-6};

  const auto logistic = rl::LogisticRegression{.lambda = lambda, .l1_ratio = 1, .optimizer = settings}.fit(X, y);
  CHECK(logistic.report().status == Status::converged);
  CHECK(test::logistic_violation(X, y, VectorXd::Ones(rows), logistic, lambda, 0) < 1e-3 * lambda);

  const auto lasso = rl::Lasso{.lambda = lambda, .optimizer = settings}.fit(X, y);
  CHECK(lasso.report().status == Status::converged);
  CHECK(test::kkt_violation(lasso.coef(), X.transpose() * (lasso.predict(X) - y) / rows, lambda, 0) < 1e-3 * lambda);
}

TEST_CASE("rows that an early step misclassifies do not stall an L1 softmax fit on text") {
  const Index rows = 5000;
  const test::Csr X = documents(rows);
  const Eigen::ArrayXd scores = X * test::uniform(X.cols(), -5, 5, 2) + test::uniform(rows, -1, 1, 3);
  const VectorXd y = (scores > 1).cast<double>() + 2 * (scores.abs() <= 1).cast<double>();
  const Eigen::ArrayXd is_first = (y.array() == 0).cast<double>();
  const double lambda = 1e-3 * (X.transpose() * (is_first - is_first.mean()).matrix()).cwiseAbs().maxCoeff() / rows;
  const auto model =
      rl::SoftmaxRegression{.lambda = lambda, .l1_ratio = 1, .optimizer = rl::Auto{.tolerance = 1e-6}}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  const MatrixXd probabilities = model.predict_proba(X);
  for (Index k = 0; k < 3; ++k) {
    const VectorXd residual = probabilities.col(k).array() - (y.array() == static_cast<double>(k)).cast<double>();
    CHECK(test::kkt_violation(model.coef().col(k), X.transpose() * residual / rows, lambda, 0) < 1e-3 * lambda);
  }
}
