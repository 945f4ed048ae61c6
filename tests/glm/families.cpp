#include "tables.hpp"

namespace {

/// Its value is the integral of (t - y) / variance(t) from y to the mean, and its derivatives are those of its value.
template <class L>
void check_is_half_deviance(const L& loss, const std::vector<double>& targets) {
  using Eigen::ArrayXd;
  const ArrayXd z = ArrayXd::LinSpaced(13, -3, 3);
  const ArrayXd mean = z.unaryExpr([](double score) { return rl::detail::mean_at(L::link, score); });
  const double h = 1e-5;
  for (const double target : targets) {
    CAPTURE(target);
    const ArrayXd y = ArrayXd::Constant(z.size(), target);
    const auto value = [&](const ArrayXd& at) -> ArrayXd { return loss.value(at, y); };
    const auto slope = [&](const ArrayXd& at) -> ArrayXd { return loss.derivative(at, y); };
    CHECK(test::error(slope(z), (value(z + h) - value(z - h)) / (2 * h)) < 1e-8);
    CHECK(test::error(ArrayXd(loss.curvature(z, y)), (slope(z + h) - slope(z - h)) / (2 * h)) < 1e-8);
    const ArrayXd growth = L::link == rl::Link::log ? mean : ArrayXd(mean * (1 - mean));
    CHECK(test::error(slope(z), (mean - y) * growth / ArrayXd(loss.variance(mean))) < 1e-12);
    // At the target it is zero, and next to it nothing cancels. At the end of the range it tends to zero.
    const double best =
        std::clamp(L::link == rl::Link::log ? std::log(target) : std::log(target / (1 - target)), -200.0, 200.0);
    const ArrayXd at = ArrayXd::Constant(z.size(), best);
    CHECK(value(at).abs().maxCoeff() < 1e-20);
    if (std::abs(best) < 200) CHECK(test::error(value(at + 1e-7), ArrayXd(loss.curvature(at, y)) * 1e-14 / 2) < 1e-6);
  }
}

}  // namespace

TEST_CASE("each family's loss is half its unit deviance") {
  check_is_half_deviance(rl::PoissonLoss{}, {0, 1, 40});
  check_is_half_deviance(rl::GammaLoss{}, {0.01, 1, 40});
  for (const double power : {1.0, 1.01, 1.5, 1.7})
    check_is_half_deviance(rl::TweedieLoss{.power = power}, {0, 0.3, 40});
  check_is_half_deviance(rl::TweedieLoss{.power = 2}, {0.3, 40});
  for (const double theta : {0.1, 1e4}) check_is_half_deviance(rl::NegativeBinomialLoss{.theta = theta}, {0, 1, 40});
  check_is_half_deviance(rl::BinomialLoss{}, {0, 0.2, 0.999, 1});
}

TEST_CASE("a target outside a loss's range is refused with its row") {
  const MatrixXd X{{1}, {2}, {4}};
  const auto fit = [&](const auto& loss, double last) {
    return rl::LinearEstimator{.loss = loss}.fit(X, VectorXd{{0.5, 0.25, last}});
  };
  CHECK_REJECTS(fit(rl::GammaLoss{}, 0), "y(2) is 0");
  CHECK_REJECTS(fit(rl::TweedieLoss{}, -1), "y(2) is -1");
  CHECK_REJECTS(fit(rl::TweedieLoss{.power = 2}, 0), "y(2) is 0");
  CHECK_REJECTS(fit(rl::NegativeBinomialLoss{}, -1), "y(2) is -1");
  CHECK_REJECTS(fit(rl::BinomialLoss{}, 3), "y(2) is 3");
  CHECK_REJECTS(fit(rl::TweedieLoss{.power = 3}, 1), "power");
  CHECK_REJECTS(fit(rl::NegativeBinomialLoss{.theta = 0}, 1), "theta");
  CHECK_REJECTS(fit(rl::QuantileLoss{.quantile = 1}, 1), "quantile");
}

TEST_CASE("under the log link, the units of y and the size of the offset only move the intercept") {
  const test::Portfolio data(200);
  const auto check = [&](const auto& loss) {
    const rl::LinearEstimator estimator{.loss = loss};
    const auto plain = estimator.fit(data.X, data.amounts, {.offset = data.offset});
    for (const double unit : {1e-60, 1e60}) {
      const auto scaled = estimator.fit(data.X, VectorXd(unit * data.amounts), {.offset = data.offset.array() + 300});
      CHECK(scaled.report().status == Status::converged);
      CHECK(test::error(scaled.coef(), plain.coef()) < 1e-8);
      CHECK(test::error(scaled.intercept(), plain.intercept() + std::log(unit) - 300) < 1e-10);
    }
  };
  check(rl::PoissonLoss{});
  check(rl::GammaLoss{});
  check(rl::TweedieLoss{});
}

TEST_CASE("a level whose targets are all at the end of the range has no finite coefficient") {
  const test::Portfolio data(200);
  const VectorXd y =
      (data.X.categoricals()[0].codes.array() == 1).select(0.0, data.amounts / (1 + data.amounts.maxCoeff()));
  const auto check = [&](const auto& loss) {
    std::string warning;
    const auto model =
        rl::LinearEstimator{.loss = loss}.fit(data.X, y, {.warn = [&](std::string_view text) { warning = text; }});
    CHECK(model.report().status == Status::separable);
    CHECK(warning.find("column 3;") != std::string::npos);
  };
  check(rl::TweedieLoss{});
  check(rl::NegativeBinomialLoss{});
  check(rl::BinomialLoss{});
}

TEST_CASE("a quantile's fit leaves that share of the rows below it") {
  const test::Portfolio data(400);
  for (const double q : {0.1, 0.75}) {
    const auto model =
        rl::LinearEstimator{.loss = rl::QuantileLoss{.quantile = q}}.fit(data.X, data.amounts, {.offset = data.offset});
    const Eigen::ArrayXd residuals = data.amounts - model.predict(data.X, {.offset = data.offset});
    CHECK(model.report().status == Status::converged);
    CHECK((residuals < -1e-6).cast<double>().mean() <= q);
    CHECK((residuals < 1e-6).cast<double>().mean() >= q);
  }
}

TEST_CASE("a model's deviance is that of its own loss, against the best intercept's") {
  const test::Portfolio data(150);
  const rl::FitOptions options{.weights = data.weights, .offset = data.offset};
  const auto check = [&](const auto& loss, const VectorXd& y) {
    const auto model = rl::LinearEstimator{.loss = loss}.fit(data.X, y, options);
    const double null =
        rl::LinearEstimator{.loss = loss}.fit(MatrixXd(MatrixXd::Zero(150, 1)), y, options).report().objective;
    const auto metric = [&](rl::Metric which) {
      return rl::score(model, data.X, y, which, data.weights, {.offset = data.offset}).value();
    };
    CHECK(test::error(metric(rl::Metric::mean_deviance), 2 * model.report().objective) < 1e-10);
    CHECK(test::error(metric(rl::Metric::deviance_explained), 1 - model.report().objective / null) < 1e-7);
  };
  check(rl::SquaredLoss{}, data.amounts);
  check(rl::PoissonLoss{}, data.counts);
  check(rl::GammaLoss{}, data.amounts);
  check(rl::QuantileLoss{.quantile = 0.8}, data.amounts);
  check(rl::LogisticLoss{}, data.labels);
  const auto ridge = rl::Ridge{}.fit(data.X, data.amounts);
  CHECK(!rl::score(ridge, data.X, data.amounts, rl::Metric::pinball_loss).is_defined());
  CHECK(rl::pinball_loss(VectorXd{{1, 5}}, VectorXd{{3, 1}}, 0.75) == (0.25 * 2 + 0.75 * 4) / 2);
}

namespace {

/// Written as a user would, with none of the library's parts.
struct OwnPoisson {
  static constexpr rl::Link link = rl::Link::log;
  static auto value(const auto& z, const auto& y) { return z.exp() - y - y * (z - y.max(1e-300).log()); }
  static auto derivative(const auto& z, const auto& y) { return z.exp() - y; }
  static auto curvature(const auto& z, const auto& /*y*/) { return z.exp(); }
  static auto variance(const auto& mean) { return mean; }
};

}  // namespace

TEST_CASE("a loss of one's own gets a path, a choice of lambda, standard errors and a deviance") {
  const test::Portfolio data(300);
  const rl::FitOptions options{.offset = data.offset, .groups = data.groups};
  const auto results = [&](const auto& loss) {
    const rl::LinearEstimator estimator{.loss = loss, .penalty = {.l1_ratio = 0.5}};
    const auto best = rl::PathCV{.estimator = estimator, .count = 20}.fit(data.X, data.counts, options);
    const auto table =
        rl::GLMInference{.loss = loss, .errors = rl::StandardErrors::clustered}.fit(data.X, data.counts, options);
    return std::vector<MatrixXd>{
        test::parameters(rl::fit_path(estimator, data.X, data.counts, {.count = 10}, options).model(6)),
        rl::detail::as_vector(best.curve().errors), test::errors_of(table),
        VectorXd{
            {rl::score(best, data.X, data.counts, rl::Metric::mean_deviance, {}, {.offset = data.offset}).value()}}};
  };
  const auto own = results(OwnPoisson{});
  const auto ours = results(rl::PoissonLoss{});
  for (std::size_t at = 0; at < own.size(); ++at) CHECK(test::error(own[at], ours[at]) < 1e-7);
}
