#include <ridgeline/engine/linalg/conjugate_gradient.hpp>
#include <ridgeline/ridgeline.hpp>
#include <thread>

#include "support/test.hpp"

namespace progress {

using namespace test;

/// Runs `fit` with each call of `on_progress` in turn as the one that refuses, up to a few.
void check_cancels(const std::function<Status(const rl::FitOptions&)>& fit) {
  int all_calls = 0;
  bool is_on_this_thread = true;
  const auto count = [&, id = std::this_thread::get_id()](const rl::Progress&) {
    ++all_calls;
    is_on_this_thread = is_on_this_thread && std::this_thread::get_id() == id;
  };
  CHECK(fit({.on_progress = count, .warn = nullptr}) == Status::converged);
  CHECK(is_on_this_thread);
  REQUIRE(all_calls > 2);
  for (const int last : {1, 2}) {
    int calls = 0;
    CHECK(fit({.on_progress = [&](const rl::Progress&) { return ++calls < last; }, .warn = nullptr}) ==
          Status::cancelled);
    CHECK(calls == last);
  }
}

TEST_CASE("on_progress is heard in folds, paths and kinked losses, and cancels them") {
  const Data data = binary_data(200, 6, 1);
  check_cancels([&](const rl::FitOptions& options) {
    return rl::LogisticRegressionCV{}.fit(data.X, data.y, options).report().status;
  });
  check_cancels(
      [&](const rl::FitOptions& options) { return rl::LinearSVM{}.fit(data.X, data.y, options).report().status; });
  check_cancels([&](const rl::FitOptions& options) {
    const auto path = rl::lasso_path(data.X, data.y, {}, options);
    return path.model(path.size() - 1).report().status;
  });
}

TEST_CASE("on_iteration hears only the last fit of a cross-validation, and on_progress hears the folds too") {
  const Data data = binary_data(200, 6, 2);
  int iterations = 0;
  int all = 0;
  const auto model = rl::LogisticRegressionCV{}.fit(
      data.X, data.y,
      {.on_iteration = [&](const rl::Progress&) { ++iterations; }, .on_progress = [&](const rl::Progress&) { ++all; }});
  CHECK(iterations == model.report().iterations);
  CHECK(all > 5 * iterations);
}

TEST_CASE("a long step is heard from its loops, which stop once they are refused") {
  using namespace std::chrono_literals;
  int calls = 0;
  const rl::IterationCallback refuse = [&](const rl::Progress&) { return ++calls < 1; };
  const rl::detail::Heartbeat heartbeat(refuse);
  const auto slow_product = [](const VectorXd& v) -> VectorXd {
    std::this_thread::sleep_for(60ms);
    return v.cwiseProduct(VectorXd::LinSpaced(50, 1, 50));
  };
  const auto solution = rl::detail::conjugate_gradient(
      slow_product, [](const VectorXd& r) { return r; }, VectorXd::Ones(50), 50, [](const VectorXd&) { return false; });
  CHECK(calls == 1);
  CHECK(solution.steps <= 1);
}

}  // namespace progress
