#include <ridgeline/io/model_file.hpp>

#include "glm/tables.hpp"

namespace {

using Eigen::ArrayXd;

VectorXd noise(Index n, std::uint64_t seed) { return test::Random(seed).normal(n, 1); }

VectorXd coin_flips(const ArrayXd& log_odds, std::uint64_t seed) {
  return (test::uniform(log_odds.size(), 0, 1, seed).array() * (1 + (-log_odds).exp()) < 1).cast<double>();
}

/// The share of the rows at which the 95% band of the first curve holds the true one.
double band_coverage(const rl::AdditiveModel& model, const VectorXd& x, const ArrayXd& truth) {
  const auto [mean, variance] = model.smooth(0).effect(x);
  return ((mean.array() - (truth - truth.mean())).abs() < 1.96 * variance.array().sqrt()).cast<double>().mean();
}

const std::vector<rl::Smooth> first_column{{.column = 0}};

}  // namespace

TEST_CASE("The bands of simulated curves cover 93% to 97% on average", "[simulation]") {
  constexpr int draws = 200;
  std::array<double, 3> coverage{};
  for (int seed = 0; seed < draws; ++seed) {
    const VectorXd x = test::uniform(500, 0, 1, std::uint64_t{3} * seed);
    const ArrayXd wave = (6 * x.array()).sin();
    const ArrayXd bump = 2 * (-40 * (x.array() - 0.4).square()).exp() + x.array();
    const auto fit = [&](const ArrayXd& f) {
      return rl::Additive{.smooths = first_column}.fit(x, VectorXd(f + 0.7 * noise(500, 3 * seed + 1).array()));
    };
    coverage[0] += band_coverage(fit(wave), x, wave) / draws;
    coverage[1] += band_coverage(fit(bump), x, bump) / draws;
    const auto classes =
        rl::Additive{.loss = rl::LogisticLoss{}, .smooths = first_column}.fit(x, coin_flips(1.5 * wave, 3 * seed + 2));
    coverage[2] += band_coverage(classes, x, 1.5 * wave) / draws;
  }
  CAPTURE(coverage);
  CHECK(std::abs((coverage[0] + coverage[1] + coverage[2]) / 3 - 0.95) < 0.02);
  // A band allows for the bias of a typical curve, so it is a little wide for a very smooth one.
  for (const double share : coverage) CHECK((share > 0.93 && share < 0.98));
}

TEST_CASE("A curve's test rejects about 5% of the time where there is none, and a true line is found straight") {
  constexpr int draws = 300;
  int rejections = 0;
  int straight = 0;
  for (int seed = 0; seed < draws; ++seed) {
    const auto model = rl::Additive{.smooths = first_column}.fit(test::uniform(150, 0, 1, std::uint64_t{2} * seed),
                                                                 noise(150, 2 * seed + 1));
    REQUIRE(model.report().status == Status::converged);
    rejections += model.smooth(0).p_value < 0.05 ? 1 : 0;
    straight += model.smooth(0).freedom < 1 + 1e-5 ? 1 : 0;
  }
  CHECK(rejections > 0.02 * draws);
  CHECK(rejections < 0.09 * draws);
  CHECK(straight > draws / 2);
}

TEST_CASE("A curve does not depend on the units of its column or of y, and is straight beyond its range") {
  const VectorXd x = test::uniform(400, 0, 1, 1);
  const VectorXd y = (5 * x.array()).sin() + 0.3 * noise(400, 2).array();
  const auto model = rl::Additive{.smooths = first_column}.fit(x, y);
  for (const auto& [shift, unit] : {std::pair(1.7e9, 3e7), std::pair(0.0, 1e-100), std::pair(0.0, -1e100)}) {
    const VectorXd moved = shift + unit * x.array();
    const auto same = rl::Additive{.smooths = first_column}.fit(moved, VectorXd(shift + unit * y.array()));
    CHECK(test::error((same.predict(moved).array() - shift) / unit, model.predict(x)) < (unit > 0 ? 1e-6 : 1e-2));
  }
  CHECK(std::abs(model.smooth(0).effect(x).mean.mean()) < 1e-12);
  for (const double end : {x.minCoeff(), x.maxCoeff()}) {
    const double out = end < 0.5 ? -1 : 1;
    const VectorXd f = model.smooth(0).effect(Eigen::Vector4d(end - 1e-5 * out, end, end + out, end + 7 * out)).mean;
    CHECK(test::error((f[3] - f[1]) / 7, f[2] - f[1]) < 1e-12);
    CHECK(test::error((f[1] - f[0]) / 1e-5, f[2] - f[1]) < 1e-6);
  }
}

TEST_CASE("A basis that is left out grows to follow a fast wave, and outliers in its column do no harm") {
  const VectorXd x = test::uniform(5000, 0, 1, 1);
  for (const double speed : {4.0, 40.0, 150.0, 300.0}) {
    const VectorXd truth = (speed * x.array()).sin();
    const auto model = rl::Additive{.smooths = first_column}.fit(x, VectorXd(truth + 0.3 * noise(5000, 2)));
    CAPTURE(speed, model.smooth(0).knots.size(), model.smooth(0).freedom);
    CHECK(model.report().status == Status::converged);
    CHECK((model.predict(x) - truth).norm() / std::sqrt(5000) < 0.3 * std::sqrt((10 + speed) / 5000));
    CHECK((model.smooth(0).knots.size() == 20) == (speed < 5));
  }
  const VectorXd truth = (6 * x.array()).sin();
  for (const double far : {1e3, -1e6, 1e9}) {
    VectorXd skewed = x;
    skewed[0] = far;
    const auto model = rl::Additive{.smooths = first_column}.fit(skewed, VectorXd(truth + 0.3 * noise(5000, 2)));
    CAPTURE(far, model.smooth(0).freedom);
    CHECK(model.report().status == Status::converged);
    CHECK((model.predict(x) - truth).norm() / std::sqrt(5000) < 0.03);
  }
}

TEST_CASE("A curve that is held to a shape keeps it everywhere, and is the free one if that has the shape") {
  const VectorXd x = test::uniform(800, 0, 1, 1);
  const VectorXd grid = VectorXd::LinSpaced(2001, -1, 2);
  const auto steps = [&](const rl::AdditiveModel& model) {
    const VectorXd f = model.smooth(0).effect(grid).mean;
    return VectorXd(f.tail(2000) - f.head(2000));
  };
  const std::vector<rl::Smooth> rising{{.column = 0, .shape = rl::Shape::increasing}};
  const std::vector<rl::Smooth> falling{{.column = 0, .shape = rl::Shape::decreasing}};
  const ArrayXd plateaus = 2 * (12 * (x.array() - 0.5)).tanh();
  const VectorXd y = plateaus + 0.5 * noise(800, 2).array();
  const auto free = rl::Additive{.smooths = first_column}.fit(x, y);
  const auto held = rl::Additive{.smooths = rising}.fit(x, y);
  REQUIRE(steps(free).minCoeff() < -1e-4);
  CHECK(held.report().status == Status::converged);
  CHECK(steps(held).minCoeff() > -1e-13);
  CHECK(held.smooth(0).freedom < free.smooth(0).freedom);
  CHECK((held.predict(x) - plateaus.matrix()).norm() < (free.predict(x) - plateaus.matrix()).norm());
  CHECK(test::error(rl::Additive{.smooths = falling}.fit(x, VectorXd(-y)).predict(x), -held.predict(x)) < 1e-9);

  // Against the trend, the best curve is flat.
  for (const VectorXd& against : {y, VectorXd(x + 0.1 * noise(800, 3))}) {
    const auto flat = rl::Additive{.smooths = falling}.fit(x, against);
    CHECK(flat.report().status == Status::converged);
    CHECK((flat.predict(x).array() - against.mean()).abs().maxCoeff() < 1e-9);
    CHECK(flat.smooth(0).freedom < 1e-3);
    CHECK(test::error(flat.dispersion(), (against.array() - against.mean()).square().sum() / 799) < 1e-6);
  }

  const VectorXd steep = (2 * x.array()).exp() + 0.05 * noise(800, 4).array();
  CHECK(test::error(rl::Additive{.smooths = rising}.fit(x, steep).predict(x),
                    rl::Additive{.smooths = first_column}.fit(x, steep).predict(x)) < 1e-12);
  const auto classes = rl::Additive{.loss = rl::LogisticLoss{}, .smooths = rising}.fit(x, coin_flips(plateaus, 5));
  CHECK(classes.report().status == Status::converged);
  CHECK(steps(classes).minCoeff() > -1e-13);
}

TEST_CASE("A curve in few values gets the fit that they allow, and one in a constant is refused by name") {
  MatrixXd X(200, 2);
  X << test::uniform(200, 0, 2, 1).array().floor(), test::uniform(200, 0, 4, 2).array().floor();
  const VectorXd y = X.col(0).array() + X.col(1).array().square() + 1e-3 * noise(200, 3).array();
  const auto two = rl::Additive{.smooths = first_column}.fit(X, y);
  CHECK(two.smooth(0).freedom == 1);
  const auto line = rl::LeastSquaresInference{}.fit(X, y);
  CHECK(test::error(two.predict(X), line.model().predict(X)) < 1e-10);
  CHECK(test::error(two.smooth(0).statistic, std::pow(line.term("x0").statistic, 2)) < 1e-8);

  const auto four = rl::Additive{.smooths = {{.column = 1, .basis = 50}}}.fit(X, y);
  CHECK(four.report().status == Status::converged);
  CHECK(four.smooth(0).knots == std::vector<double>{0, 1, 2, 3});
  CHECK(test::error(four.predict(X), X.col(0).array() + X.col(1).array().square()) < 1e-4);

  // An exact fit has no noise to measure, and still ends well.
  for (const VectorXd& exact : {VectorXd(3 * X.col(1)), VectorXd(VectorXd::Constant(200, 5))}) {
    const auto model = rl::Additive{.smooths = {{.column = 1}}}.fit(X, exact);
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(model.predict(X), exact) < 1e-12);
  }

  X.col(0) = 2 * X.col(1);
  CHECK_REJECTS((rl::Additive{.smooths = {{.column = 1}, {.column = 0}}}.fit(X, y)), "column 0 is a combination");
  CHECK(rl::Additive{.smooths = {{.column = 1}}}.fit(X, y, test::quiet).left_out() == rl::Names{"x0"});
  X.col(0).setConstant(0.3);
  X(0, 0) = 0.1 + 0.2;
  CHECK_REJECTS((rl::Additive{.smooths = first_column, .names = {"dose", "age"}}.fit(X, y)), "\"dose\" is constant");
  CHECK_REJECTS((rl::Additive{.smooths = {{.column = 2}}}.fit(X, y)), "smooths names column 2");
  CHECK_REJECTS((rl::Additive{.smooths = {{.column = 1}, {.column = 1}}}.fit(X, y)), "column 1 twice");
  CHECK_REJECTS((rl::Additive{.smooths = {{.column = 1, .basis = 2}}}.fit(X, y)), "from 3 to 2000");
}

TEST_CASE("Without curves or random effects, Additive gives the table of GLMInference") {
  const test::Portfolio data(600);
  const rl::FitOptions options{.weights = data.weights, .offset = data.offset};
  const auto check = [&]<class L>(const L& loss, const VectorXd& y) {
    const auto model = rl::Additive<L>{.loss = loss}.fit(data.X, y, options);
    const auto want = rl::GLMInference<L>{.loss = loss}.fit(data.X, y, options);
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(test::estimates_of(model), test::estimates_of(want)) < 1e-7);
    CHECK(test::error(model.covariance(), want.covariance()) < 1e-6);
    CHECK(test::error(model.deviance(), want.deviance()) < 1e-9);
    CHECK(test::error(model.terms()[1].upper, want.terms()[1].upper) < 1e-6);
  };
  check(rl::SquaredLoss{}, data.amounts);
  check(rl::PoissonLoss{}, data.counts);
  check(rl::GammaLoss{}, data.amounts);
  check(rl::TweedieLoss{}, data.counts);
  check(rl::NegativeBinomialLoss{.theta = 3}, data.counts);
  check(rl::LogisticLoss{}, data.labels);
  check(rl::BinomialLoss{}, VectorXd(data.amounts.array() / (1 + data.amounts.array())));
}

TEST_CASE("A whole weight in an additive model counts its row that often, and an offset moves the score") {
  const test::Portfolio data(300, {3, 12});
  const VectorXd weights = test::uniform(300, 0, 3, 5).array().floor();
  std::vector<Index> repeated;
  for (Index i = 0; i < 300; ++i) repeated.resize(repeated.size() + static_cast<std::size_t>(weights[i]), i);
  const rl::Additive additive{
      .loss = rl::GammaLoss{}, .smooths = first_column, .random = {1}, .weighting = rl::Weighting::frequency};
  const auto model = additive.fit(data.X, data.amounts, {.weights = weights, .offset = data.offset});
  const auto same = additive.fit(rl::detail::gather_rows(data.X, repeated), VectorXd(data.amounts(repeated)),
                                 {.offset = data.offset(repeated).array() + 40});
  const rl::Interval interval = model.predict_interval(data.X, 0.9, {.offset = data.offset});
  const rl::Interval want = same.predict_interval(data.X, 0.9, {.offset = data.offset.array() + 40});
  CHECK(test::error(interval.lower, want.lower) < 1e-5);
  CHECK(test::error(interval.upper, want.upper) < 1e-5);
  CHECK(test::error((interval.lower.array() * interval.upper.array()).sqrt(),
                    model.predict(data.X, {.offset = data.offset})) < 1e-12);
  CHECK_REJECTS(model.predict(data.X), "fitted with an offset");
  CHECK_REJECTS(model.predict_interval(data.X, 0.9, rl::Noise::included, {.offset = data.offset}), "for the mean");
}

TEST_CASE("A linear coefficient without a finite estimate is held and named, and separated classes are not converged") {
  test::Portfolio data(400, {3});
  for (Index i = 0; i < 400; ++i) data.counts[i] *= data.X.categoricals()[0].codes[i] == 1 ? 0 : 1;
  std::string said;
  const rl::FitOptions listening{.warn = [&](const rl::Message& message) { said += message.text(); }};
  const auto model =
      rl::Additive{.loss = rl::PoissonLoss{}, .smooths = first_column}.fit(data.X, data.counts, listening);
  CHECK(said.starts_with("there is no finite estimate for column 3,"));
  CHECK(model.report().status == Status::converged);
  CHECK(model.report().setting("prior_deviation").values[0] == 2.5);
  CHECK(std::abs(model.term("x3").estimate + 6) < 2);

  const VectorXd separated = (data.X.numbers().col(1).array() > 0).cast<double>();
  CHECK(rl::Additive{.loss = rl::LogisticLoss{}, .smooths = first_column}
            .fit(data.X, separated, listening)
            .report()
            .status == Status::separable);
  CHECK_REJECTS(
      (rl::Additive{.loss = rl::PoissonLoss{}, .smooths = first_column}.fit(data.X, VectorXd(VectorXd::Zero(400)))),
      "end of its range");
}

TEST_CASE("An additive fit can be cancelled at any step, and cross-validated") {
  const test::Portfolio data(400, {3, 12});
  const rl::Additive additive{.loss = rl::NegativeBinomialLoss{}, .smooths = first_column, .random = {1}};
  for (const int last : {0, 2}) {
    const auto stop = [&](const rl::Progress& progress) { return progress.iteration < last; };
    CHECK(additive.fit(data.X, data.counts, {.on_iteration = stop}).report().status == Status::cancelled);
    CHECK(additive.fit(data.X, data.counts, {.on_progress = stop}).report().status == Status::cancelled);
  }
  const auto explained = [&](const auto& estimator) {
    return rl::cross_validate(estimator, data.X, data.counts, rl::KFold{},
                              {.metrics = {rl::Metric::deviance_explained}, .offset = data.offset})
        .mean()
        .value();
  };
  // The true scores are linear, so the plain model is about as good.
  CHECK(std::abs(explained(additive) - explained(rl::LinearEstimator{.loss = rl::NegativeBinomialLoss{}})) < 0.03);
}

TEST_CASE("Splines of some columns, less their first function, have standard errors and fit the same curves") {
  const test::Data data = test::regression_data(200, 3, 1);
  const rl::SplineMap map = rl::SplineFeatures{.knots = 4, .drop_first = true, .columns = {2, 0}}.fit(data.X);
  const MatrixXd Z = map.transform(data.X);
  const MatrixXd all = rl::SplineFeatures{.knots = 4}.fit(data.X).transform(data.X);
  MatrixXd want(200, 11);
  want << all.middleCols(1, 5), data.X.col(1), all.rightCols(5);
  CHECK(Z == want);
  CHECK(map.names({"a", "b", "c"})[0] == "B1(a)");
  CHECK(map.names({"a", "b", "c"})[5] == "b");
  CHECK(rl::parse_model<rl::SplineMap>(rl::to_json(map)).transform(data.X) == Z);
  const auto summary = rl::GLMInference{}.fit(Z, data.y);
  const rl::Pipeline full{rl::SplineFeatures{.knots = 4, .columns = {0, 2}}, rl::LeastSquares{}};
  CHECK(summary.terms().size() == 12);
  CHECK(test::error(summary.model().predict(Z), full.fit(data.X, data.y).predict(data.X)) < 1e-9);
  CHECK(test::error(rl::PipelineModel(map, summary.model()).predict_one(data.X.row(7)), summary.model().predict(Z)[7]) <
        1e-13);
  CHECK_REJECTS(rl::SplineFeatures{.columns = {3}}.fit(data.X), "columns names column 3");
}

TEST_CASE("A curve follows the seasons of a real series, and gets no worse by growing in a skewed column") {
  const rl::Table air = rl::read_csv(test::source_file("examples/data/co2.csv"));
  CHECK(rl::Additive{.smooths = first_column}.fit(air.numbers("year"), air.numbers("ppm"), test::quiet).dispersion() <
        0.3 * 0.3);
  const VectorXd logarithm = 1.5 * noise(2000, 1);
  const VectorXd x = logarithm.array().exp();
  const VectorXd y = logarithm + 0.3 * noise(2000, 2);
  CHECK(rl::Additive{.smooths = first_column}.fit(x, y).dispersion() <
        1.01 * rl::Additive{.smooths = {{.column = 0, .basis = 20}}}.fit(x, y).dispersion());
}
