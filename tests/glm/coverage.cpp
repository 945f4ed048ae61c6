#include "tables.hpp"

namespace {

/// The share of seeded draws for which `holds(random)`. Over 400, its standard error is about 0.011.
double share_of_draws(const std::function<bool(test::Random&)>& holds) {
  constexpr int draws = 400;
  int count = 0;
  for (int seed = 0; seed < draws; ++seed) {
    test::Random random(seed);
    count += holds(random) ? 1 : 0;
  }
  return count / static_cast<double>(draws);
}

bool covers(const rl::CoefficientTable::Term& term, double truth) { return term.lower < truth && truth < term.upper; }

VectorXd autoregression(VectorXd shocks) {
  for (Index i = 1; i < shocks.size(); ++i) shocks[i] += 0.6 * shocks[i - 1];
  return shocks;
}

}  // namespace

TEST_CASE("Intervals cover where noise is shared, and classical ones do not", "[simulation]") {
  const rl::FitOptions panel{
      .groups = Eigen::VectorXi::NullaryExpr(900, [](Index i) { return static_cast<int>(i / 30); }),
      .second_groups = Eigen::VectorXi::NullaryExpr(900, [](Index i) { return static_cast<int>(i % 30); })};
  const auto shared = [&](test::Random& random) {
    VectorXd v = VectorXd(random.normal(30, 1))(panel.groups);
    v += VectorXd(random.normal(30, 1))(panel.second_groups);
    return VectorXd(v + random.normal(900, 1));
  };
  const auto coverage = [&](const rl::LeastSquaresInference& inference, const rl::FitOptions& options,
                            const auto& draw) {
    return share_of_draws([&](test::Random& random) {
      const VectorXd x = draw(random);
      return covers(inference.fit(x, VectorXd(x + draw(random)), options).terms()[1], 1);
    });
  };
  CHECK(std::abs(coverage({}, panel, shared) - 0.95) < 0.035);
  CHECK(coverage({}, {}, shared) < 0.7);
  const auto in_time = [](test::Random& random) { return autoregression(random.normal(1500, 1)); };
  CHECK(std::abs(coverage({.lags = 15}, {}, in_time) - 0.95) < 0.035);
  CHECK(coverage({}, {}, in_time) < 0.88);
}

TEST_CASE("The intervals of instruments, quantiles, softmax, marginal effects and means cover", "[simulation]") {
  constexpr Index n = 400;
  const auto check = [](const std::function<bool(test::Random&)>& holds) {
    CHECK(std::abs(share_of_draws(holds) - 0.95) < 0.035);
  };
  check([](test::Random& random) {
    MatrixXd X = random.normal(n, 3);
    const VectorXd noise = random.normal(n, 1);
    X.col(0) += 0.5 * (X.col(1) + X.col(2)) + noise;
    return covers(rl::InstrumentalInference{.endogenous = {0}, .instruments = {1, 2}}
                      .fit(X, VectorXd(2 * X.col(0) + noise))
                      .terms()[1],
                  2);
  });
  check([](test::Random& random) {
    const VectorXd x = VectorXd::LinSpaced(n, 1, 3);
    const VectorXd y = x.cwiseProduct(VectorXd(random.normal(n, 1)));
    return covers(rl::GLMInference{.loss = rl::QuantileLoss{.quantile = 0.75}}.fit(x, y).terms()[1], 0.6744897502);
  });
  check([](test::Random& random) {
    const VectorXd x = random.normal(n, 1);
    const VectorXd y = x.unaryExpr([&](double own) {
      const double drawn = random.uniform() * (1 + std::exp(own) + std::exp(-0.5 * own));
      return drawn < 1 ? 0.0 : drawn < 1 + std::exp(own) ? 1.0 : 2.0;
    });
    return covers(rl::GLMInference{.loss = rl::SoftmaxLoss{}}.fit(x, y).term("2: x0"), -0.5);
  });
  const VectorXd x = VectorXd::LinSpaced(n, -2, 2);
  const Eigen::ArrayXd p = 1 / (1 + (0.5 - x.array()).exp());
  const auto logistic = [&](test::Random& random) {
    return rl::LogisticInference{}.fit(
        x, VectorXd(p.unaryExpr([&](double own) { return random.uniform() < own ? 1.0 : 0.0; })));
  };
  check([&](test::Random& random) {
    return covers(logistic(random).marginal_effects(x).terms()[0], (p * (1 - p)).mean());
  });
  check([&](test::Random& random) {
    const rl::Interval interval = logistic(random).model().predict_interval(x);
    return interval.lower[0] < p[0] && p[0] < interval.upper[0];
  });
}
