// A user's program with a loss, a penalty, an optimizer and a kernel of its own. It is built with and without
// RIDGELINE_PRECOMPILED.

#include <cmath>
#include <cstdio>
#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;

struct OwnSquaredLoss {
  static auto value(const auto& score, const auto& target) { return (score - target).square() / 2; }
  static auto derivative(const auto& score, const auto& target) { return score - target; }
  static auto curvature(const auto& score, const auto& /*target*/) { return 0 * score + 1; }
};

struct OwnRidgePenalty {
  double lambda;
  [[nodiscard]] double value(const Eigen::MatrixXd& W) const { return lambda * W.squaredNorm() / 2; }
  void prox(Eigen::MatrixXd& W, double step) const { W /= 1 + lambda * step; }
};

struct OwnDescent {
  rl::Minimum minimize(rl::Differentiable auto& f, Eigen::VectorXd x, const rl::IterationCallback& /*callback*/) const {
    Eigen::VectorXd gradient(x.size());
    for (int step = 0; step < 200; ++step) {
      f(x, gradient.setZero());
      x -= gradient / 4;
    }
    return {x, {.status = rl::Status::completed}};
  }
};

int main() {
  // x has the mean 0 and the variance 2, and y = 2 x + 1. So a penalty of w^2 / 2 on the mean loss gives w = 4 / 3.
  const Eigen::MatrixXd x{{-2}, {1}, {1}};
  const Eigen::VectorXd y{{-3, 3, 3}};
  int faults = 0;
  const auto expect = [&](const char* what, double got, double wanted) {
    if (!(std::abs(got - wanted) < 1e-3)) faults += std::printf("%s gives %g, not %g\n", what, got, wanted);
  };
  const auto line = rl::LeastSquares{}.fit(x, y);
  if (!(std::abs(line.coef()[0] - 2) + std::abs(line.intercept() - 1) < 1e-12)) return 1;
  expect("a loss", rl::LinearEstimator{.loss = OwnSquaredLoss{}, .penalty = {.lambda = 1}}.fit(x, y).coef()[0],
         4.0 / 3);
  expect("a penalty", rl::LinearEstimator{.penalty = OwnRidgePenalty{1}}.fit(x, y).coef()[0], 4.0 / 3);
  expect("an optimizer", rl::Ridge{.lambda = 3, .optimizer = OwnDescent{}}.fit(x, y).coef()[0], 4.0 / 3);
  const auto product = [](const Eigen::VectorXd& a, const Eigen::VectorXd& b) { return a.dot(b); };
  const Eigen::VectorXd fitted = rl::KernelRidge{.kernel = product, .lambda = 3}.fit(x, y).predict(x);
  expect("a kernel", (fitted[1] - fitted[0]) / 3, 4.0 / 3);
  return faults > 0 ? 1 : 0;
}
