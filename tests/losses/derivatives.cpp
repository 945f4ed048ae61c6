#include <ridgeline/losses/absolute_loss.hpp>
#include <ridgeline/losses/hinge_loss.hpp>
#include <ridgeline/losses/huber_loss.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/losses/poisson_loss.hpp>
#include <ridgeline/losses/softmax_loss.hpp>
#include <ridgeline/losses/sparsemax_loss.hpp>
#include <ridgeline/losses/squared_margin_loss.hpp>

#include "support/test.hpp"

namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
constexpr double nudge = 1e-6;

template <class L>
void check_one_score(const L& loss, const ArrayXd& y) {
  const ArrayXd z = test::uniform(y.size(), -3, 3, 1);
  const ArrayXd ahead = z + nudge;
  const ArrayXd behind = z - nudge;
  const auto slope = [&](const ArrayXd& high, const ArrayXd& low) -> MatrixXd { return (high - low) / (2 * nudge); };
  CHECK(ArrayXd(loss.value(z, y)).minCoeff() >= 0);
  CHECK(test::error(ArrayXd(loss.derivative(z, y)), slope(loss.value(ahead, y), loss.value(behind, y))) < 1e-8);
  if constexpr (rl::detail::HasCurvature<L>) {
    CHECK(test::error(ArrayXd(loss.curvature(z, y)), slope(loss.derivative(ahead, y), loss.derivative(behind, y))) <
          1e-8);
  } else if constexpr (rl::detail::HasProx<L>) {
    const auto cost = [&](const ArrayXd& v) -> ArrayXd { return loss.value(v, y) + (v - z).square() / (2 * 0.8); };
    const ArrayXd v = loss.prox(z, y, 0.8);
    CHECK((cost(v) < cost(v + 1e-4).min(cost(v - 1e-4))).all());
  }
}

template <class L>
void check_multiclass(const L& loss) {
  const ArrayXXd z = test::Random(2).normal(40, 4);
  const ArrayXd y = test::uniform(40, 0, 4, 3).array().floor();
  const ArrayXXd a = loss.curvature(z, y);
  for (Index k = 0; k < 4; ++k) {
    ArrayXXd ahead = z;
    ArrayXXd behind = z;
    ahead.col(k) += nudge;
    behind.col(k) -= nudge;
    CHECK(test::error(loss.derivative(z, y).col(k), (loss.value(ahead, y) - loss.value(behind, y)) / (2 * nudge)) <
          1e-8);
    ArrayXXd hessian = a.colwise() * (-a.col(k) / a.rowwise().sum());
    hessian.col(k) += a.col(k);
    CHECK(test::error(hessian, (loss.derivative(ahead, y) - loss.derivative(behind, y)) / (2 * nudge)) < 1e-8);
  }
}

}  // namespace

TEST_CASE("each loss's derivatives match finite differences, and each prox is a minimum") {
  const ArrayXd numbers = test::uniform(60, -2, 2, 4);
  check_one_score(rl::AbsoluteLoss{}, numbers);
  check_one_score(rl::HuberLoss{.delta = 0.7}, numbers);
  check_one_score(rl::PoissonLoss{}, (2 * numbers.abs()).floor());
  check_one_score(rl::HingeLoss{}, numbers.sign());
  check_one_score(rl::SquaredHingeLoss{}, numbers.sign());
  check_one_score(rl::SquaredMarginLoss{}, numbers.sign());
  check_multiclass(rl::SoftmaxLoss{});
  check_multiclass(rl::SparsemaxLoss{});
}

TEST_CASE("the multiclass losses give known values, at extreme scores too") {
  const ArrayXXd z{{1, 0.5}, {1, 0.5}, {1e9 + 1, 1e9 + 0.5}, {50, 0}, {900, 0}};
  const ArrayXd y{{0, 1, 0, 0, 1}};
  CHECK(test::error(rl::SparsemaxLoss::value(z, y), ArrayXd{{0.0625, 0.5625, 0.0625, 0, 900}}) < 1e-18);
  const double close = std::log1p(std::exp(-0.5));
  CHECK(test::entrywise_error(rl::SoftmaxLoss::value(z, y), ArrayXd{{close, close + 0.5, close, std::exp(-50), 900}}) <
        1e-14);
}

TEST_CASE("a value and a derivative that are computed together keep their digits") {
  using rl::detail::JointForm;
  const ArrayXd z{{-700, -40, -1, -1e-305, 0, 1e-17, 0.3, 40, 700}};
  for (const double sign : {-1.0, 1.0}) {
    ArrayXd slopes = z;
    const ArrayXd values = JointForm<rl::LogisticLoss>::differentiate(slopes, ArrayXd::Constant(z.size(), sign));
    for (Index i = 0; i < z.size(); ++i) {
      CHECK(test::error(values[i], std::log1p(std::exp(-sign * z[i]))) < 1e-13);
      CHECK(test::error(slopes[i], -sign / (1 + std::exp(sign * z[i]))) < 1e-13);
    }
  }

  const ArrayXd counts{{0, 1, 3, 1e9, 1e9}};
  const ArrayXd logs{{-30, 2, 1.1, std::log(1e9) + 1e-3, 1}};
  ArrayXd slopes = logs;
  const ArrayXd values = JointForm<rl::PoissonLoss>::differentiate(slopes, counts);
  for (Index i = 0; i < counts.size(); ++i) {
    const double excess = logs[i] - std::log(counts[i]);
    CHECK(test::error(values[i], counts[i] > 0 ? counts[i] * (std::expm1(excess) - excess) : std::exp(logs[i])) <
          1e-10);
    CHECK(test::error(slopes[i], std::exp(logs[i]) - counts[i]) < 1e-10);
  }
}
