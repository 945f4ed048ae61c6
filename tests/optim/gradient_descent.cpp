#include <ridgeline/optim/check_gradient.hpp>
#include <ridgeline/optim/gradient_descent.hpp>
#include <ridgeline/optim/history.hpp>
#include <ridgeline/optim/minimize.hpp>
#include <ridgeline/optim/penalized.hpp>

#include "functions.hpp"

namespace {

template <class F, class Method>
rl::History trace(F f, const VectorXd& x0, const Method& method) {
  rl::History history{.keep_iterates = true};
  static_cast<void>(rl::minimize(f, x0, method, {.on_iteration = history.recorder(), .warn = nullptr}));
  return history;
}

const test::Bowl narrow_bowl{Eigen::Vector3d(1, 4, 50)};

double log_sum_exp(const VectorXd& x, VectorXd& gradient) {
  const VectorXd shifted = x - VectorXd::LinSpaced(x.size(), -3, 3);
  const double sum = shifted.array().exp().sum() + (-2 * shifted.array()).exp().sum();
  gradient = (shifted.array().exp() - 2 * (-2 * shifted.array()).exp()) / sum;
  return std::log(sum);
}

}  // namespace

TEST_CASE("gradient descent takes the textbook's steps") {
  const Eigen::Vector3d x0(0.5, 0, 0);
  const auto g = [](const VectorXd& x) -> VectorXd { return narrow_bowl.d.array() * (x.array() - 1); };
  const auto first_three = [&](const rl::StepSize& step, double momentum = 0) {
    return trace(narrow_bowl, x0, rl::GradientDescent{.step = step, .momentum = momentum, .max_iterations = 3})
        .iterates;
  };
  const auto heavy = first_three(0.01, 0.7);
  CHECK(test::error(heavy[0], x0 - 0.01 * g(x0)) < 1e-15);
  CHECK(test::error(heavy[2], heavy[1] - 0.01 * g(heavy[1]) + 0.7 * (heavy[1] - heavy[0])) < 1e-15);

  const auto exact = first_three(rl::StepSize::exact());
  const VectorXd d = g(exact[0]);
  CHECK(test::error(exact[1], exact[0] - d.squaredNorm() / d.dot(narrow_bowl.d.cwiseProduct(d)) * d) < 1e-9);

  const auto spectral = first_three(rl::StepSize::barzilai_borwein());
  const VectorXd s = spectral[1] - spectral[0];
  const VectorXd change = g(spectral[1]) - g(spectral[0]);
  CHECK(test::error(spectral[2], spectral[1] - s.dot(change) / change.squaredNorm() * g(spectral[1])) < 1e-14);

  CHECK(test::error(first_three(rl::StepSize::smooth())[0], x0 - g(x0) / 50) < 1e-5);
}

TEST_CASE("gradient descent contracts at the rates that the condition number sets") {
  const double kappa = GENERATE(5.0, 50.0);
  const test::Bowl bowl{Eigen::Vector3d(1, 2, kappa)};
  const auto rate = [&](const rl::StepSize& step, double momentum = 0) {
    const auto x =
        trace(bowl, VectorXd::Zero(3), rl::GradientDescent{.step = step, .momentum = momentum, .tolerance = 1e-9})
            .iterates;
    const auto distance = [&](std::size_t t) { return (x[t].array() - 1).matrix().norm(); };
    const std::size_t half = x.size() / 2;
    return std::pow(distance(x.size() - 1) / distance(half), 1.0 / static_cast<double>(x.size() - 1 - half));
  };
  CHECK(test::error(rate(rl::StepSize::smooth(kappa)), 1 - 1 / kappa) < 1e-4);
  CHECK(test::error(rate(rl::StepSize::strongly_convex(1, kappa)), (kappa - 1) / (kappa + 1)) < 1e-4);
  const double root = (std::sqrt(kappa) - 1) / (std::sqrt(kappa) + 1);
  CHECK(test::error(rate(4 / std::pow(std::sqrt(kappa) + 1, 2), root * root), root) < 0.07);  // it has a factor t
}

TEST_CASE("every step rule minimizes a smooth convex function with no other setting") {
  const VectorXd want = VectorXd::LinSpaced(6, -3, 3).array() + std::log(2.0) / 3;
  const auto check = [&](const auto& method) {
    const rl::Minimum result = rl::minimize(log_sum_exp, VectorXd::Constant(6, 20), method);
    CHECK(result.report.status == Status::converged);
    CHECK(test::error(result.x, want) < 1e-7);
  };
  check(rl::GradientDescent{});
  check(rl::GradientDescent{.step = rl::StepSize::exact()});
  check(rl::GradientDescent{.step = rl::StepSize::barzilai_borwein()});
  check(rl::GradientDescent{.step = 0.4, .momentum = 0.5});
  check(rl::ProximalGradient{});
  check(rl::ProximalGradient{.accelerated = false});
}

TEST_CASE("too long a constant step ends as diverged, at a finite point") {
  for (const int most : {50, 100000}) {
    const rl::Minimum result = rl::minimize(
        narrow_bowl, VectorXd::Zero(3), rl::GradientDescent{.step = 0.05, .max_iterations = most}, {.warn = nullptr});
    CHECK(result.report.status == Status::diverged);
    CHECK(result.x.allFinite());
  }
}

TEST_CASE("proximal gradient soft-thresholds, and acceleration takes the root of the steps") {
  const test::Bowl bowl{Eigen::Vector3d(0.1, 1, 2000)};
  const rl::Penalized lasso{.objective = bowl, .l1 = 0.3, .l2 = 0.5};
  const Eigen::Vector3d want(0, 0.7 / 1.5, 1999.7 / 2000.5);
  const rl::History fast = trace(lasso, VectorXd::Zero(3), rl::ProximalGradient{.step = 1 / 2000.5});
  const rl::History plain =
      trace(lasso, VectorXd::Zero(3), rl::ProximalGradient{.step = 1 / 2000.5, .accelerated = false});
  CHECK(test::error(plain.iterates[0], Eigen::Vector3d(0, 0.7, 1999.7) / 2000.5) < 1e-15);
  CHECK(test::error(plain.iterates.back(), want) < 1e-7);
  CHECK(test::error(fast.iterates.back(), want) < 1e-7);
  CHECK(fast.iterates.back()[0] == 0);
  CHECK(20 * fast.objective.size() < plain.objective.size());
  CHECK(test::error(rl::minimize(rl::Penalized(lasso), VectorXd::Zero(3)).x, want) < 1e-7);
  CHECK_REJECTS(trace(lasso, want, rl::GradientDescent{}), "needs a smooth objective");
  CHECK_REJECTS(trace(lasso, want, rl::ProximalGradient{.step = rl::StepSize::exact()}),
                "constant step or backtracking");
  CHECK_REJECTS(trace(bowl, want, rl::GradientDescent{.step = -1}), "step must be > 0");
}

TEST_CASE("the gradient checker passes a right gradient and finds a small wrong entry") {
  const Eigen::Vector2d x(-1.2, 1);
  CHECK(rl::check_gradient(test::Rosenbrock{}, x).passed);
  CHECK(rl::check_gradient(test::Rosenbrock{}, Eigen::Vector2d(1, 1)).passed);
  const auto wrong = [](const VectorXd& v, VectorXd& gradient) {
    gradient << 2e4 * v[0], 1.01e-3 * std::cos(v[1]);
    return 1e4 * v[0] * v[0] + 1e-3 * std::sin(v[1]);
  };
  const rl::GradientCheck check = rl::check_gradient(wrong, x);
  CHECK(!check.passed);
  CHECK(check.worst == 1);
  CHECK(test::error(check.numeric[1], 1e-3 * std::cos(1.0)) < 1e-5);
}

TEST_CASE("a function with no floor diverges") {
  const auto slope = [](const VectorXd& x, VectorXd& gradient) {
    gradient.setOnes();
    return x.sum();
  };
  CHECK(rl::minimize(slope, VectorXd::Zero(2), rl::GradientDescent{}, {.warn = nullptr}).report.status ==
        Status::diverged);
}
