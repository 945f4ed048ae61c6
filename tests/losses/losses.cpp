#include <ridgeline/losses/logistic_loss.hpp>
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
