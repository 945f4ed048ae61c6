#include <ridgeline/engine/backtracking.hpp>
#include <ridgeline/engine/linalg/cholesky.hpp>
#include <ridgeline/engine/linalg/jitter.hpp>
#include <ridgeline/engine/minimize/line_search.hpp>

#include "support/test.hpp"

using namespace rl::detail;

TEST_CASE("backtracking takes the longest halved step that meets Armijo's condition") {
  // From x = 1, down the gradient of 5 x^2. Lengths from 0.2 on gain nothing.
  const auto falls = [](double t) { return 5 * (1 - 10 * t) * (1 - 10 * t) <= 5 - sufficient_decrease * t * 100; };
  const BacktrackingResult found = backtracking_search(1, 4, falls);
  CHECK(found.accepted);
  CHECK(found.halvings == 3);
  CHECK(found.length == 0.125);
  CHECK_FALSE(backtracking_search(1, 3, falls).accepted);
}

TEST_CASE("the jitter is the first that exceeds the most negative eigenvalue") {
  const auto factors = [](double jitter) {
    Matrix A = Matrix::Constant(2, 2, 1.003);  // with a unit diagonal, its least eigenvalue is -0.003
    A.diagonal().setConstant(1 + jitter);
    return factor_cholesky(A);
  };
  CHECK(factor_with_jitter({0, 1e-3, 1e-2, 1e-1}, factors).value_or(-1) == 1e-2);
  CHECK(factor_with_jitter(1.0 / 1024, 2, 1, factors).value_or(-1) == 1.0 / 256);
  CHECK_FALSE(factor_with_jitter({0, 1e-3}, factors).has_value());
  CHECK_FALSE(factor_with_jitter(1.0 / 1024, 2, 1.0 / 256, factors).has_value());
}

TEST_CASE("a line search comes back from an exponential's wall in a few trials") {
  for (const double rate : {20.0, 100.0, 600.0}) {
    int trials = 0;
    const auto evaluate = [&](VectorXd x) {  // its minimum is at log(1000) / rate
      ++trials;
      const double wall = std::exp(rate * x[0]) / 1000;
      const double value = wall / rate - x[0];
      return Point{.x = std::move(x), .gradient = VectorXd::Constant(1, wall - 1), .value = value};
    };
    Point at = evaluate(VectorXd::Zero(1));
    REQUIRE(wolfe_search(evaluate, at, VectorXd::Ones(1), 1) == Step::taken);
    CHECK(test::error(at.x[0], std::log(1000.0) / rate) < 0.35);
    CHECK(trials <= 4);
  }
}
