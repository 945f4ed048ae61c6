#include <ridgeline/engine/kernels/kernel_term.hpp>
#include <ridgeline/regression/gaussian_process.hpp>

#include "support/test.hpp"

namespace {

template <class Kernel, class Data>
void check_evidence_gradient(const Kernel& kernel, const Data& X, const VectorXd& y, Index features) {
  rl::GaussianProcess<Kernel> process{.kernel = kernel, .noise = 0.3};
  const rl::FitOptions options{.weights = test::uniform(y.size(), 0.5, 2, 1)};
  const rl::Evidence evidence = process.evidence(X, y, options);
  const std::type_identity<rl::detail::ItemOf<Data>> samples;
  auto parameters = rl::detail::KernelRules<Kernel>::term(process.kernel, samples)->parameters(features);
  parameters.add("noise", process.noise, {}, rl::detail::Role::noise);
  REQUIRE(std::ssize(parameters.list) == evidence.gradient.size());
  for (Index j = 0; j < evidence.gradient.size(); ++j) {
    double& value = *parameters.list[j].value;
    const double given = value;
    const auto at = [&](double step) {
      value = given * std::exp(step);
      return process.fit(X, y, options).log_evidence();
    };
    const double slope = (at(1e-5) - at(-1e-5)) / 2e-5;
    CAPTURE(evidence.names[j], slope, evidence.gradient[j]);
    CHECK(evidence.value == at(0));
    CHECK(std::abs(evidence.gradient[j] - slope) < 1e-6 * (1 + std::abs(slope)));
  }
}

/// A wave with noise of variance 0.01.
test::Data wave(Index n) {
  const MatrixXd x = test::uniform(n, 0, 30, 1);
  return {x, x.array().sin().matrix() + 0.1 * test::Random(2).normal(n, 1)};
}

}  // namespace

TEST_CASE("the evidence's gradient matches finite differences for every kernel") {
  const auto [X, y] = test::regression_data(140, 2, 1);
  const auto own = [](const VectorXd& x, const VectorXd& z) { return 1 + x[0] * z[0]; };
  check_evidence_gradient(
      rl::GaussianKernel{.length_scale = {1, 2}} * rl::PeriodicKernel{.period = 2.5, .length_scale = 1.3} +
          0.5 * rl::RationalQuadraticKernel{.alpha = 0.6, .length_scale = 1.5} +
          rl::PolynomialKernel{.degree = 3, .offset = 2, .variance = 0.01} + rl::LinearKernel{} * own,
      X, y, 2);
  const auto thin = test::regression_data(30, 20, 1, 0.1);
  for (const double nu : {0.5, 1.5, 2.5}) {
    check_evidence_gradient(rl::MaternKernel{.nu = nu, .length_scale = 1.5}, X, y, 2);
    check_evidence_gradient(rl::MaternKernel{.nu = nu, .length_scale = test::uniform(20, 1, 2, 1)},
                            test::Csr(thin.X.sparseView()), thin.y, 20);
  }
  const std::vector<std::string> words{"ridge", "bridge", "line", "linear", "lasso", ""};
  check_evidence_gradient(rl::AllSubstringsKernel{} + rl::SpectrumKernel{} + rl::IntersectionKernel{}, words, y.head(6),
                          1);
}

TEST_CASE("tuning from the defaults finds the same model in any units") {
  const auto [X, y] = wave(120);
  const auto tidy = rl::GaussianProcess{.tune = true}.fit(X, y);
  CHECK(tidy.report().status == Status::converged);
  CHECK(test::error(tidy.noise(), 0.01) < 0.3);
  CHECK(rl::GaussianProcess{.kernel = tidy.kernel(), .noise = tidy.noise(), .mean = rl::TargetMean{}}
            .evidence(X, y)
            .gradient.norm() < 1e-3);
  const double x_unit = GENERATE(1e-6, 3600.0, 1e9);
  const double y_unit = GENERATE(1e-7, 1e6);
  CAPTURE(x_unit, y_unit);
  const auto raw = rl::GaussianProcess{.tune = true}.fit(MatrixXd(x_unit * (X.array() + 5e5)), VectorXd(y_unit * y));
  CHECK(raw.report().status == Status::converged);
  CHECK(test::error(raw.kernel().length_scale[0] / x_unit, tidy.kernel().length_scale[0]) < 1e-3);
  CHECK(test::error(raw.noise() / y_unit / y_unit, tidy.noise()) < 1e-3);
}

TEST_CASE("targets far from the prior mean are tuned well, or the fit says that they are not") {
  const auto [X, y] = wave(120);
  const VectorXd high = y.array() + 1000;
  CHECK(test::error(rl::GaussianProcess{.mean = 0.0, .tune = true}.fit(X, high).noise(), 0.01) < 0.5);
  const VectorXd higher = y.array() + 1e8;
  CHECK(rl::GaussianProcess{.mean = 0.0, .tune = true}.fit(X, higher, test::quiet).report().status == Status::stalled);
  CHECK(test::error(rl::GaussianProcess{}.fit(X, higher).noise(), 0.01) < 0.3);
}

TEST_CASE("tuning switches off a feature that does not matter, and copes with data that has no noise") {
  MatrixXd X(80, 2);
  X << test::uniform(80, 0, 1e4, 1), test::uniform(80, 0, 1e-3, 2);
  const VectorXd y = (X.col(0) / 1e3).array().sin();
  const auto model =
      rl::GaussianProcess{.kernel = {.length_scale = {1, 1}}, .noise = GENERATE(0.0, 1e-2), .tune = true}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  CHECK(model.kernel().length_scale[1] > 0.1);
  CHECK(test::error(model.predict_one(Eigen::Vector2d(4321, 5e-4)), std::sin(4.321)) < 1e-4);
}

TEST_CASE("tuning keeps to bounds and fixed values, restarts repeat, and it can be stopped") {
  const auto [X, y] = wave(60);
  const rl::GaussianKernel kernel{
      .length_scale_bounds = {0.1, 0.8}, .variance = 2, .variance_bounds = rl::Bounds::fixed()};
  const auto model = rl::GaussianProcess{.kernel = kernel, .noise_bounds = {0.05, 1}, .tune = true}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  CHECK(model.kernel().variance == 2);
  CHECK(test::error(model.kernel().length_scale[0], 0.8) < 1e-6);
  CHECK(test::error(model.noise(), 0.05) < 1e-6);
  const rl::GaussianProcess restarting{.tune = true, .restarts = 3, .seed = 5};
  const auto plain = rl::GaussianProcess{.tune = true}.fit(X, y);
  CHECK(restarting.fit(X, y).log_evidence() == restarting.fit(X, y).log_evidence());
  CHECK(restarting.fit(X, y).log_evidence() > plain.log_evidence() - 1e-8);
  CHECK(restarting.fit(X, y).report().iterations > plain.report().iterations);
  CHECK(restarting.fit(X, y, {.on_iteration = [](const rl::Progress&) { return false; }}).report().status ==
        Status::cancelled);
  CHECK_REJECTS((rl::GaussianProcess{.noise_bounds = {2, 1}}.fit(X, y)), "noise_bounds must be");
}

TEST_CASE("on the Mauna Loa series, tuning reaches scikit-learn's evidence") {
  const test::Csv co2(test::source_file("examples/data/co2.csv"));
  const auto kernel =
      rl::GaussianKernel{.length_scale = 50, .variance = 2500} +
      rl::GaussianKernel{.length_scale = 100, .variance = 4} *
          rl::PeriodicKernel{.period_bounds = rl::Bounds::fixed(), .variance_bounds = rl::Bounds::fixed()} +
      rl::RationalQuadraticKernel{.variance = 0.25} + rl::GaussianKernel{.length_scale = 0.1, .variance = 0.01};
  const rl::GaussianProcess process{.kernel = kernel, .mean = rl::TargetMean{}, .tune = true};
  const test::Json peer(test::source_file("tests/data/scikit_learn_co2.json"));
  const MatrixXd X = co2.columns({"year"});
  const VectorXd y = co2.columns({"ppm"});
  CHECK(test::error(process.evidence(X, y).value, peer["start"].number()) < 1e-7);
  const auto model = process.fit(X, y);
  CHECK(model.report().status == Status::converged);
  CHECK(model.log_evidence() >= peer["tuned"].number());
}

TEST_CASE("tuning finds detail under an offset, and scales each term of a kernel to its own units") {
  const std::uint64_t seed = GENERATE(range(1U, 7U));
  const MatrixXd t = test::uniform(240, 0, 1, seed).reshaped(60, 4);
  const VectorXd noise = test::Random(seed).normal(60, 1);
  MatrixXd X = t * Eigen::Vector4d(1e6, 1e-3, 100, 1).asDiagonal();
  X.col(0).array() += 1.7e9;
  const VectorXd y = 500 + 40 * (14 * t.col(0).array()).sin() + 20 * t.col(1).array() + 2 * noise.array();
  CHECK(rl::GaussianProcess{.kernel = rl::MaternKernel{.length_scale = {1, 1, 1, 1}}, .tune = true}.fit(X, y).noise() <
        20);

  const auto check_units = [&](const auto& kernel, const VectorXd& targets) {
    const rl::GaussianProcess process{.kernel = kernel, .tune = true};
    const double tidy = process.fit(MatrixXd(t.col(0)), targets).log_evidence();
    for (const double unit : {1e-5, 1e6})
      CHECK(process.fit(MatrixXd(unit * t.col(0)), targets).log_evidence() > tidy - 1);
  };
  check_units(rl::LinearKernel{} + rl::GaussianKernel{},
              3 * t.col(0).array() + (20 * t.col(0).array()).sin() + 0.1 * noise.array());
  check_units(rl::PolynomialKernel{}, 2 + t.col(0).array() * (1 + t.col(0).array()) + 0.05 * noise.array());
}

TEST_CASE("targets that equal the prior mean leave the parameters as given") {
  CHECK(rl::GaussianProcess{
            .kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 1e-2, .mean = rl::TargetMean{}, .tune = true}
            .fit(MatrixXd{{1}}, VectorXd{{5}})
            .kernel()
            .variance == 1);
}
