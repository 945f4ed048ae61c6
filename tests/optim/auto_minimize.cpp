#include <ridgeline/ridgeline.hpp>

#include "functions.hpp"
#include "more_garbow_hillstrom.hpp"

namespace {

/// `factor` times f(x / units).
auto in_other_units(const auto& f, double factor, const VectorXd& units) {
  return [=](const VectorXd& x, VectorXd& gradient) {
    const double value = f(VectorXd(x.cwiseQuotient(units)), gradient);
    gradient = factor * gradient.cwiseQuotient(units);
    return factor * value;
  };
}

VectorXd mixed_units(Index n) {
  return VectorXd::NullaryExpr(n, [](Index j) { return std::pow(10, 5 * j % 13 - 6); });
}

constexpr auto by_value = [](const VectorXd& x, VectorXd gradient) { return (gradient = x).sum(); };
constexpr auto by_generic_value = [](const auto& x, auto gradient) { return (gradient = x).sum(); };
constexpr auto by_view = [](const VectorXd& x, Eigen::Ref<VectorXd> gradient) { return (gradient = x).sum(); };
constexpr auto by_generic_reference = [](const auto& x, auto& gradient) { return (gradient = x).sum(); };
constexpr auto by_forwarding = [](const auto& x, auto&& gradient) { return (gradient = x).sum(); };
static_assert(!rl::Differentiable<decltype(by_value)> && !rl::Differentiable<decltype(by_generic_value)>);
static_assert(rl::Differentiable<decltype(by_view)> && rl::Differentiable<decltype(by_generic_reference)> &&
              rl::Differentiable<decltype(by_forwarding)>);

}  // namespace

TEST_CASE("Auto does as well as SciPy on the functions of More, Garbow and Hillstrom, in any units") {
  const double factor = GENERATE(1.0, 1e-9, 7e11);
  for (const test::mgh::Function& f : test::mgh::functions()) {
    const VectorXd start = rl::detail::as_vector(f.start);
    const VectorXd units = factor == 1 ? VectorXd(VectorXd::Ones(start.size())) : mixed_units(start.size());
    const rl::Minimum result = rl::minimize(in_other_units(f, factor, units), start.cwiseProduct(units));
    const double value = result.report.objective / factor;
    CAPTURE(f.name, factor, value);
    CHECK(result.report.status == Status::converged);
    CHECK(value <= f.by_scipy * (1 + 1e-5) + 1e-18);
    // From these starts, two have a local minimum that the paper lists too.
    const bool is_local = f.name == std::string("trigonometric") || f.name == std::string("Freudenstein and Roth");
    const double least = is_local ? f.by_scipy : f.least;
    CHECK(std::abs(value - least) <= 1e-5 * least + 1e-18);
  }
}

TEST_CASE("Auto does not depend on units with many variables, with a penalty, or with a constant added") {
  const Index n = GENERATE(3, 500);
  const double factor = GENERATE(1e-12, 1e12);
  const double constant = GENERATE(0.0, 1e6);
  const auto f = [&](const VectorXd& x, VectorXd& gradient) {
    gradient = x.array().exp() - 2;
    return x.array().exp().sum() - 2 * x.sum() + constant;
  };
  CAPTURE(n, factor, constant);
  const VectorXd start = VectorXd::LinSpaced(n, 0, 4);
  const rl::Minimum smooth =
      rl::minimize(in_other_units(f, factor, mixed_units(n)), start.cwiseProduct(mixed_units(n)));
  CHECK(smooth.report.status == Status::converged);
  CHECK(test::error(smooth.x.cwiseQuotient(mixed_units(n)), VectorXd::Constant(n, std::log(2))) < 1e-5);
  const rl::Penalized penalized{.objective = in_other_units(f, factor, VectorXd::Constant(n, 1e7)),
                                .l1 = 0.5 * factor / 1e7};
  const rl::Minimum sparse = rl::minimize(rl::Penalized(penalized), 1e7 * start);
  CHECK(sparse.report.status == Status::converged);
  CHECK(test::error(sparse.x / 1e7, VectorXd::Constant(n, std::log(1.5))) < 1e-5);
}

TEST_CASE("Auto and Newton leave a saddle") {
  const auto ridge = [](const VectorXd& x, VectorXd& gradient) {
    gradient << 2 * x[0], 4 * x[1] * (x[1] * x[1] - 1);
    return x[0] * x[0] + std::pow(x[1] * x[1] - 1, 2);
  };
  const auto twist = [](const VectorXd& x, VectorXd& gradient) {
    gradient = x.reverse().array() + 4 * x.array().cube();
    return x.prod() + x.array().pow(4).sum();
  };
  const auto check = [&](const auto& optimizer) {
    CHECK(rl::minimize(ridge, Eigen::Vector2d(1, 0), optimizer).report.objective < 1e-15);
    CHECK(test::error(rl::minimize(twist, Eigen::Vector2d(0, 0), optimizer).report.objective, -0.125) < 1e-12);
  };
  check(rl::Auto{});
  check(rl::Newton{});
}

TEST_CASE("a start that is far too high does not loosen Auto's test") {
  const auto f = [](const VectorXd& x, VectorXd& gradient) {
    gradient = x.array().exp() - 2;
    return x.array().exp().sum() - 2 * x.sum();
  };
  const rl::Minimum result = rl::minimize(f, Eigen::Vector3d(0, 40, 80));
  CHECK(result.report.status == Status::converged);
  CHECK(test::error(result.x, VectorXd::Constant(3, std::log(2))) < 1e-6);
  const VectorXd sparse = rl::minimize(rl::Penalized{.objective = f, .l1 = 0.1}, Eigen::Vector2d(60, 60)).x;
  CHECK(test::error(sparse, VectorXd::Constant(2, std::log(1.9))) < 1e-6);
  CHECK(test::error(rl::minimize(f, VectorXd::LinSpaced(102, -10, 10)).x, VectorXd::Constant(102, std::log(2))) < 1e-6);
  const auto valley = [](const VectorXd& x, VectorXd& gradient) {
    const double across = x[0] + x[1] - 2;
    const double along = x[0] - x[1] - 5;
    gradient << 2e10 * across + 2 * along, 2e10 * across - 2 * along, 2 * x.tail(100);
    return 1e10 * across * across + along * along + x.tail(100).squaredNorm();
  };
  CHECK(rl::minimize(valley, VectorXd::Zero(102)).report.objective < 1e-9);
}

TEST_CASE("a warning's advice suits the optimizer") {
  std::string warning;
  const rl::MinimizeOptions options{.warn = [&](std::string_view text) { warning = text; }};
  const auto says = [&](const rl::Minimum& result, Status status, const char* words) {
    CAPTURE(warning);
    CHECK((result.report.status == status && warning.find(words) != std::string::npos));
  };
  const auto slope = [](const VectorXd& x, VectorXd& gradient) { return gradient.setOnes().dot(x); };
  const auto uphill = [](const VectorXd& x, VectorXd& gradient) { return (gradient = -x).squaredNorm(); };
  const auto shifted = [](const VectorXd& x, VectorXd& gradient) {
    return (gradient = 2 * x.array() - 3, (x.array() - 1).square().sum() + 1);
  };
  says(rl::minimize(shifted, VectorXd::Zero(2), rl::Auto{}, options), Status::stalled, "check_gradient");
  const test::Bowl bowl{VectorXd::Ones(2)};
  says(rl::minimize(slope, VectorXd::Zero(2), rl::Auto{}, options), Status::diverged, "no lower bound");
  says(rl::minimize(uphill, VectorXd::Ones(2), rl::Auto{}, options), Status::stalled, "check_gradient");
  says(rl::minimize(bowl, VectorXd::Zero(2), rl::SGD{.learning_rate = 9}, options), Status::diverged,
       "lower the learning rate");
  says(rl::minimize(bowl, VectorXd::Zero(2), rl::GradientDescent{.step = 9}, options), Status::diverged,
       "shorten the step");
}
