// The `races` preset runs these under ThreadSanitizer.

#include <atomic>
#include <ridgeline/ridgeline.hpp>
#include <thread>

#include "support/test.hpp"

namespace {

/// Four threads do `work` at once, and each must get the bits that one gets alone.
void check_repeats_in_threads(const std::function<MatrixXd()>& work) {
  const MatrixXd alone = work();
  std::array<MatrixXd, 4> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (MatrixXd& result : results) threads.emplace_back([&] { result = work(); });
  for (std::thread& thread : threads) thread.join();
  for (const MatrixXd& result : results) CHECK(result == alone);
}

struct Refusal {};

/// The squared loss, until it has been called too often.
struct TiringLoss {
  std::atomic<int>* calls_left;

  [[nodiscard]] auto value(const auto& score, const auto& target) const {
    if (--*calls_left < 0) throw Refusal();
    return rl::SquaredLoss::value(score, target);
  }
  static auto derivative(const auto& score, const auto& target) { return score - target; }
};

}  // namespace

TEST_CASE("threads may fit the same estimator to the same data at once") {
  const test::Data data = test::binary_data(6000, 24, 1, 0.5);
  const test::Csr sparse = data.X.sparseView();
  const rl::Ridge<> ridge;
  const rl::LogisticRegression<> logistic{.lambda = 0.01, .l1_ratio = 0.5};
  check_repeats_in_threads([&] { return test::parameters(ridge.fit(data.X, data.y, {.threads = 2})); });
  check_repeats_in_threads([&] { return test::parameters(ridge.fit(sparse, data.y, {.threads = 2})); });
  check_repeats_in_threads([&] { return test::parameters(logistic.fit(data.X, data.y, {.threads = 2})); });
  check_repeats_in_threads([&] { return test::parameters(logistic.fit(sparse, data.y, {.threads = 2})); });
}

TEST_CASE("threads may predict with one model at once") {
  const test::Data data = test::binary_data(6000, 24, 2);
  const auto classifier = rl::Pipeline{rl::Standardizer{}, rl::LogisticRegression{}}.fit(data.X, data.y);
  const auto process = rl::GaussianProcess{.kernel = rl::GaussianKernel{.length_scale = 5}}.fit(
      MatrixXd(data.X.topRows(150)), VectorXd(data.y.head(150)));
  check_repeats_in_threads([&] { return classifier.predict_proba(data.X); });
  check_repeats_in_threads([&] { return MatrixXd(process.predict_marginal(MatrixXd(data.X.topRows(600))).variance); });
}

TEST_CASE("an exception from a loss, a kernel or a callback leaves a threaded fit as it was thrown") {
  const test::Data data = test::regression_data(20000, 8, 3);
  const int allowed = GENERATE(0, 30, 200);
  std::atomic<int> calls_left = allowed;
  const rl::LinearEstimator tiring{.loss = TiringLoss{&calls_left}};
  CHECK_THROWS_AS(tiring.fit(data.X, data.y, {.threads = 2}), Refusal);

  calls_left = 100 * allowed;
  const auto kernel = [&](const VectorXd& x, const VectorXd& z) {
    return --calls_left < 0 ? throw Refusal() : x.dot(z);
  };
  CHECK_THROWS_AS(
      rl::KernelRidge{.kernel = kernel}.fit(MatrixXd(data.X.topRows(400)), VectorXd(data.y.head(400)), {.threads = 2}),
      Refusal);

  const int threads_before = rl::detail::max_threads();
  calls_left = 1000000;
  CHECK_THROWS_AS(
      tiring.fit(data.X, data.y, {.threads = 3, .on_iteration = [](const rl::Progress&) { throw Refusal(); }}),
      Refusal);
  CHECK(rl::detail::max_threads() == threads_before);
  CHECK(test::error(tiring.fit(data.X, data.y).coef(), rl::Ridge{.lambda = 0}.fit(data.X, data.y).coef()) < 1e-8);
}
