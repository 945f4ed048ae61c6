// Lazy steps on sparse rows against the plain rule, written out on whole vectors.

#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace {

/// Returns the coefficients and the intercept of the elastic net after `method`'s unshuffled epochs.
template <class Method>
VectorXd by_hand(const Method& method, const MatrixXd& X, const VectorXd& y, const VectorXd& s, double l1, double l2) {
  const MatrixXd A = test::with_ones(X);
  Eigen::ArrayXd x = VectorXd::Zero(A.cols());
  Eigen::ArrayXd sum = x;
  Eigen::ArrayXd squares = x;
  Eigen::ArrayXd penalized = x + 1;
  penalized[X.cols()] = 0;
  Index t = 0;
  for (int epoch = 0; epoch < method.epochs; ++epoch) {
    for (Index first = 0; first < A.rows(); first += method.batch_size, sum += x) {
      Eigen::ArrayXd g = 0 * x;
      for (Index i = first; i < first + method.batch_size; ++i) {
        g += s[i] / s.mean() / method.batch_size * (A.row(i).dot(x.matrix()) - y[i]) * A.row(i).transpose().array();
      }
      Eigen::ArrayXd rate = Eigen::ArrayXd::Constant(x.size(), method.learning_rate * method.schedule(t++, epoch));
      constexpr bool adaptive = std::same_as<Method, rl::AdaGrad>;
      if (adaptive) rate /= (squares += g.square()).sqrt() + 1e-8;
      x -= rate * (adaptive ? g : g + l2 * penalized * x);
      x = x.sign() * (x.abs() - rate * l1 * penalized).max(0.0);
      if (adaptive) x /= 1 + rate * l2 * penalized;
    }
  }
  return method.average ? sum / static_cast<double>(t) : x;
}

}  // namespace

TEST_CASE("lazy SGD and AdaGrad give the plain rules' iterates") {
  const auto [l1, l2] = GENERATE(std::pair(0.0, 0.0), std::pair(0.0, 1e-7), std::pair(0.0, 4.0), std::pair(0.02, 0.0),
                                 std::pair(0.02, 0.1));
  const bool average = GENERATE(false, true);
  const int batch = GENERATE(1, 4);
  CAPTURE(l1, l2, average, batch);
  const auto [X, y] = test::regression_data(120, 30, 1, 0.1);
  const VectorXd s = test::uniform(120, 0.5, 2, 2);
  const auto check = [&](const auto& method) {
    const rl::ElasticNet estimator{.lambda = l1 + l2, .l1_ratio = l1 > 0 ? l1 / (l1 + l2) : 0, .optimizer = method};
    const VectorXd want = by_hand(method, X, y, s, l1, l2);
    CHECK(test::error(test::parameters(estimator.fit(test::Csr(X.sparseView()), y, {.weights = s})), want) < 1e-9);
    CHECK(test::error(test::parameters(estimator.fit(X, y, {.weights = s})), want) < 1e-9);
  };
  for (const rl::Schedule& schedule :
       {rl::Schedule::constant(), rl::Schedule::inverse_sqrt(), rl::Schedule::per_epoch(0.9)}) {
    check(rl::SGD{.learning_rate = 0.02,
                  .batch_size = batch,
                  .epochs = 40,
                  .schedule = schedule,
                  .average = average,
                  .shuffle = false});
  }
  check(rl::SGD{.learning_rate = 0.25,
                .batch_size = batch,
                .epochs = 2,
                .schedule = rl::Schedule::inverse(),
                .average = average,
                .shuffle = false});
  check(rl::AdaGrad{.batch_size = batch, .epochs = 5, .average = average, .shuffle = false});
}

TEST_CASE("wide dense rows, which are read ahead, give the plain rule's iterates") {
  const Index p = GENERATE(63, 64, 75, 130);
  const int batch = GENERATE(1, 4);
  CAPTURE(p, batch);
  const auto [X, y] = test::regression_data(40, p, 3);
  const VectorXd s = test::uniform(40, 0.5, 2, 4);
  const rl::SGD method{.learning_rate = 0.002, .batch_size = batch, .epochs = 5, .shuffle = false};
  const rl::ElasticNet estimator{.lambda = 0.1, .l1_ratio = 0, .optimizer = method};
  const VectorXd want = by_hand(method, X, y, s, 0, 0.1);
  const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows = X;
  CHECK(test::error(test::parameters(estimator.fit(by_rows, y, {.weights = s})), want) < 1e-9);
  CHECK(test::error(test::parameters(estimator.fit(X, y, {.weights = s})), want) < 1e-9);
}
