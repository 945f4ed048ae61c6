#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/losses/poisson_loss.hpp>
#include <ridgeline/losses/squared_loss.hpp>

#include "support/test.hpp"

using Eigen::ArrayXd;

namespace {

template <rl::Loss L>
void check_derivatives(const L& loss, const ArrayXd& y) {
  constexpr double h = 1e-6;
  const ArrayXd z = test::uniform(y.size(), -4, 4, 1);
  const ArrayXd above = z + h;
  const ArrayXd below = z - h;
  const ArrayXd slope = (loss.value(above, y) - loss.value(below, y)) / (2 * h);
  CHECK(test::error(ArrayXd(loss.derivative(z, y)), slope) < 1e-8);
  if constexpr (requires { loss.curvature(z, y); }) {
    const ArrayXd bend = (loss.derivative(above, y) - loss.derivative(below, y)) / (2 * h);
    CHECK(test::error(ArrayXd(loss.curvature(z, y)), bend) < 1e-8);
  }
}

}  // namespace

TEST_CASE("each loss's derivatives match finite differences") {
  const ArrayXd real = test::uniform(50, -3, 3, 2);
  const ArrayXd signs = real.sign();
  check_derivatives(rl::SquaredLoss{}, real);
  check_derivatives(rl::LogisticLoss{}, signs);
}

TEST_CASE("the logistic loss keeps its digits in both tails") {
  const ArrayXd z = ArrayXd::LinSpaced(281, -700, 700);
  const ArrayXd y = ArrayXd::Ones(z.size());
  const ArrayXd value = z.unaryExpr([](long double s) { return static_cast<double>(std::log1p(std::exp(-s))); });
  const ArrayXd slope = z.unaryExpr([](long double s) { return static_cast<double>(-1 / (1 + std::exp(s))); });
  CHECK(test::entrywise_error(rl::LogisticLoss::value(z, y), value) < 1e-14);
  CHECK(test::entrywise_error(rl::LogisticLoss::derivative(z, y), slope) < 1e-14);

  const ArrayXd huge = 1e300 * z.sign();
  CHECK(rl::LogisticLoss::value(huge, y).allFinite());
  CHECK(rl::LogisticLoss::derivative(huge, y).allFinite());
  CHECK(rl::LogisticLoss::curvature(huge, y).allFinite());
}

TEST_CASE("the Poisson loss keeps its digits in a close fit") {
  const double excess = GENERATE(1e-9, -1e-4, 0.1, -0.1249, 0.1251, 3.0);
  const Eigen::ArrayXd score = Eigen::ArrayXd::Constant(5, excess);
  const Eigen::ArrayXd one = Eigen::ArrayXd::Ones(5);
  const long double x = excess;
  const long double want = std::abs(x) < 1e-3 ? x * x / 2 * (1 + x / 3 * (1 + x / 4)) : std::expm1(x) - x;
  CHECK(test::error(rl::PoissonLoss::value(score, one)[0], static_cast<double>(want)) < 1e-13);
  CHECK(test::error(rl::PoissonLoss::value(score, Eigen::ArrayXd(0 * one))[0], std::exp(excess)) < 1e-15);
}
