#include <ridgeline/optim/minimize.hpp>

#include "functions.hpp"

namespace {

/// A function that counts its calls, and notes any outside its box.
struct Boxed {
  std::function<double(const VectorXd&, VectorXd&)> f;
  VectorXd start, lower, upper;
  double least;  ///< by SciPy 1.17's L-BFGS-B with ftol = 0 and gtol = 1e-8
  int by_scipy;  ///< its evaluations then
  int calls = 0;
  bool has_left = false;

  double operator()(const VectorXd& x, VectorXd& gradient) {
    ++calls;
    has_left = has_left || (x.array() < lower.array() || x.array() > upper.array()).any();
    return f(x, gradient);
  }
};

double chained_valleys(const VectorXd& x, VectorXd& gradient) {
  const Index m = x.size() - 1;
  const Eigen::ArrayXd head = x.head(m);
  const Eigen::ArrayXd valley = x.tail(m).array() - head.square();
  gradient.setZero().head(m) = -400 * head * valley - 2 * (1 - head);
  gradient.tail(m).array() += 200 * valley;
  return (100 * valley.square() + (1 - head).square()).sum();
}

/// A loaded string, which sags onto a floor.
double string_energy(const VectorXd& x, VectorXd& gradient) {
  const Index m = x.size() - 1;
  gradient = 2 * x;
  gradient.head(m) -= x.tail(m);
  gradient.tail(m) -= x.head(m);
  const double stretch = x.dot(gradient) / 2;
  gradient.array() += 0.01;
  return stretch + 0.01 * x.sum();
}

/// It has no value below zero.
double entropy(const VectorXd& x, VectorXd& gradient) {
  const Eigen::ArrayXd cost = Eigen::ArrayXd::LinSpaced(x.size(), -2, 6);
  gradient = x.array().log() + 1 + cost + (x.sum() - 3);
  return (x.array() * (x.array().log() + cost)).sum() + std::pow(x.sum() - 3, 2) / 2;
}

std::vector<Boxed> boxed_problems() {
  const auto all = [](Index n, double value) -> VectorXd { return VectorXd::Constant(n, value); };
  return {{chained_valleys, VectorXd{{-1.2, 1}}, all(2, -2), VectorXd{{0.5, 2}}, 0.25, 30},
          {chained_valleys, all(25, 3), all(25, 2), all(25, 4), 9201.877285348, 7},
          {chained_valleys, all(20, -1), all(20, -1.5), all(20, 0.8), 15.89998513402, 100},
          {chained_valleys, all(10, -1), all(10, -5), all(10, 5), 0, 55},
          {string_energy, all(100, 0), all(100, -3), all(100, test::inf), -2.05, 84},
          {entropy, all(30, 0.5), all(30, 0.01), all(30, 0.6), -7.386410445002, 66}};
}

}  // namespace

TEST_CASE("minimize stays within its bounds, and needs about as many evaluations as L-BFGS-B") {
  const auto check = [](const auto& optimizer) {
    int calls = 0;
    int by_scipy = 0;
    for (Boxed& f : boxed_problems()) {
      const auto result = rl::minimize(f, f.start, optimizer, {.lower = f.lower, .upper = f.upper});
      CAPTURE(result.report.solver, f.least);
      CHECK(result.report.status == Status::converged);
      CHECK(std::abs(result.report.objective - f.least) < 1e-9 * std::max(std::abs(f.least), 1.0));
      CHECK(!f.has_left);
      calls += f.calls;
      by_scipy += f.by_scipy;
    }
    CHECK(calls <= 1.5 * by_scipy);  // in all: on one winding valley, the first step decides much
  };
  check(rl::LBFGS{});
  check(rl::Auto{});
}

TEST_CASE("within bounds too, Auto does not depend on the variables' units") {
  const VectorXd units{{GENERATE(1e-7, 1.0, 1e6), 1e3}};
  const auto f = [&](const VectorXd& x, VectorXd& gradient) {
    const double value = test::Rosenbrock{}(x.cwiseQuotient(units), gradient);
    gradient = gradient.cwiseQuotient(units);
    return value;
  };
  const VectorXd upper = VectorXd{{0.5, 2}}.cwiseProduct(units);
  const auto result = rl::minimize(f, VectorXd{{-1.2, 1}}.cwiseProduct(units), rl::Auto{}, {.upper = upper});
  CHECK(result.report.status == Status::converged);
  CHECK(test::error(result.x.cwiseQuotient(units), VectorXd{{0.5, 0.25}}) < 1e-5);
}

TEST_CASE("within bounds too, a high start does not loosen Auto's test") {
  const auto f = [](const VectorXd& x, VectorXd& gradient) {
    gradient[0] = std::exp(x[0]) - 2;
    return std::exp(x[0]) - 2 * x[0];
  };
  const auto result = rl::minimize(f, VectorXd{{GENERATE(60.0, 100.0)}}, rl::Auto{},
                                   {.lower = VectorXd{{-10}}, .upper = VectorXd{{200}}});
  CHECK(result.report.status == Status::converged);
  CHECK(std::abs(result.x[0] - std::numbers::ln2) < 1e-5);
}

TEST_CASE("bounds that cannot be kept are refused") {
  const VectorXd zero = VectorXd::Zero(2);
  const VectorXd one = VectorXd::Ones(2);
  CHECK(rl::minimize(test::Rosenbrock{}, one, rl::Auto{}, {.lower = zero, .upper = zero}).x == zero);
  CHECK_REJECTS(rl::minimize(test::Rosenbrock{}, zero, rl::Auto{}, {.lower = one, .upper = zero}), "no x(0)");
  CHECK_REJECTS(rl::minimize(test::Rosenbrock{}, zero, rl::LBFGS{}, {.lower = VectorXd::Ones(3)}), "3 entries");
  CHECK_REJECTS(rl::minimize(test::Rosenbrock{}, zero, rl::GradientDescent{}, {.lower = one}), "LBFGS");
}
