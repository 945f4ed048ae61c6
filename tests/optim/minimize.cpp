#include <ridgeline/optim/minimize.hpp>
#include <ridgeline/optim/newton.hpp>

#include "functions.hpp"

TEST_CASE("LBFGS and Newton find the bottom of Rosenbrock's valley") {
  const VectorXd x0 = GENERATE(Eigen::Vector2d(-1.2, 1), Eigen::Vector2d(0, 5), Eigen::Vector2d(30, -40));
  const auto gradient_only = [](const VectorXd& x, VectorXd& g) { return test::Rosenbrock{}(x, g); };
  for (const rl::Minimum& result :
       {rl::minimize(gradient_only, x0), rl::minimize(gradient_only, x0, rl::LBFGS{.memory = 3}),
        rl::minimize(test::Rosenbrock{}, x0, rl::Newton{}), rl::minimize(gradient_only, x0, rl::Newton{})}) {
    CAPTURE(result.report.solver);
    CHECK(result.report.status == Status::converged);
    CHECK(result.report.iterations < 300);
    CHECK(test::error(result.x, VectorXd::Ones(2)) < 1e-7);
  }
}

TEST_CASE("Newton solves a quadratic in one step whatever its scaling") {
  const auto result = rl::minimize(test::Bowl{Eigen::Vector3d(1e-12, 1, 1e6)}, VectorXd::Zero(3), rl::Newton{});
  CHECK(result.report.iterations == 1);
  CHECK(result.report.jitter == 0);
  CHECK(test::error(result.x, VectorXd::Ones(3)) < 1e-15);
}

TEST_CASE("Newton damps a Hessian that is not positive definite") {
  // At 0.1 the double well x^4 / 4 - x^2 / 2 curves down, and a plain step heads for its maximum at 0.
  const auto well = [](const VectorXd& x, VectorXd& g) {
    g[0] = x[0] * x[0] * x[0] - x[0];
    return std::pow(x[0], 4) / 4 - x[0] * x[0] / 2;
  };
  const VectorXd x0 = VectorXd::Constant(1, 0.1);
  CHECK(rl::minimize(well, x0, rl::Newton{.max_iterations = 1}, {.warn = nullptr}).report.jitter > 0.97);
  CHECK(test::error(rl::minimize(well, x0, rl::Newton{}).x[0], 1.0) < 1e-8);
}

TEST_CASE("LBFGS goes on where values differ only by rounding") {
  const test::Bowl bowl{VectorXd::LinSpaced(30, 1, 1000)};
  const auto raised = [&](const VectorXd& x, VectorXd& g) { return 1e8 + bowl(x, g); };
  const auto result = rl::minimize(raised, VectorXd::Zero(30), rl::LBFGS{.tolerance = 1e-10});
  CHECK(result.report.status == Status::converged);
  CHECK(test::error(result.x, VectorXd::Ones(30)) < 1e-10);
}

TEST_CASE("the line search backs out of a region where the function is undefined") {
  const auto barrier = [](const VectorXd& x, VectorXd& g) {
    g[0] = 100 - 1 / x[0];
    return 100 * x[0] - std::log(x[0]);
  };
  CHECK(test::error(rl::minimize(barrier, VectorXd::Constant(1, 0.5)).x[0], 0.01) < 1e-9);
}

TEST_CASE("minimize names each way of ending short and warns") {
  std::string warning;
  const rl::MinimizeOptions listen{.warn = [&](std::string_view text) { warning = text; }};
  const VectorXd x0 = Eigen::Vector2d(-1.2, 1);
  const auto ending = [&](auto f, const rl::LBFGS& method) {
    const Status status = rl::minimize(f, x0, method, listen).report.status;
    CHECK(warning.find(to_string(status)) != std::string::npos);
    return status;
  };
  const auto slope = [](const VectorXd& x, VectorXd& g) {
    g.setOnes();
    return x.sum();
  };
  const auto wrong_gradient = [](const VectorXd& x, VectorXd& g) {
    g = -x;
    return x.squaredNorm();
  };
  CHECK(ending(test::Rosenbrock{}, {.max_iterations = 3}) == Status::max_iterations);
  CHECK(ending(slope, {}) == Status::diverged);
  CHECK(ending(wrong_gradient, {}) == Status::stalled);

  const auto three_steps = [](const rl::Progress& progress) { return progress.iteration < 3; };
  const auto stopped = rl::minimize(test::Rosenbrock{}, x0, rl::LBFGS{}, {.on_iteration = three_steps});
  CHECK(stopped.report.status == Status::cancelled);
  CHECK(stopped.report.iterations == 3);
}

TEST_CASE("minimize rejects bad starts and settings") {
  const test::Rosenbrock f;
  CHECK_REJECTS(rl::minimize(f, VectorXd()), "x0 is empty");
  CHECK_REJECTS(rl::minimize(f, Eigen::Vector2d(0, test::nan)), "x0(1) is NaN");
  CHECK_REJECTS(rl::minimize(f, Eigen::Vector2d(1e200, 0)), "not finite at the starting point");
  CHECK_REJECTS(rl::minimize(f, VectorXd::Zero(2), rl::LBFGS{.memory = 0}), "memory must be >= 1");
  CHECK_REJECTS(rl::minimize(f, VectorXd::Zero(2), rl::Newton{.tolerance = -1}), "tolerance must be >= 0");
  const auto resizing = [](const VectorXd&, VectorXd& g) { return (g = VectorXd::Ones(5)).sum(); };
  CHECK_REJECTS(rl::minimize(resizing, VectorXd::Zero(2)), "the gradient has 5 entries but x has 2");
}
