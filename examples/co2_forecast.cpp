// Forecasts the CO2 at Mauna Loa with a Gaussian process, after Rasmussen and Williams (2006), section 5.4.3.

#include <cstdio>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/regression/gaussian_process.hpp>

namespace rl = ridgeline;

int main() {
  const rl::Table co2 = rl::read_csv(RIDGELINE_EXAMPLE_DATA "/co2.csv");

  const auto trend = rl::GaussianKernel{.length_scale = 50, .variance = 2500};
  const auto seasons =
      rl::GaussianKernel{.length_scale = 100, .variance = 4} *
      rl::PeriodicKernel{.period = 1, .period_bounds = rl::Bounds::fixed(), .variance_bounds = rl::Bounds::fixed()};
  const auto wiggles = rl::RationalQuadraticKernel{.variance = 0.25};
  const auto weather = rl::GaussianKernel{.length_scale = 0.1, .variance = 0.01};
  const auto model =
      rl::GaussianProcess{.kernel = trend + seasons + wiggles + weather, .mean = rl::TargetMean{}, .tune = true}.fit(
          co2.numbers("year"), co2.numbers("ppm"));

  std::printf("log evidence %.2f\n", model.log_evidence());
  const Eigen::VectorXd future = Eigen::VectorXd::LinSpaced(5, 2002.5, 2010.5);
  const auto [mean, variance] = model.predict_marginal(future, rl::Noise::included);
  for (int i = 0; i < future.size(); ++i)
    std::printf("%.1f: %.1f +- %.1f ppm\n", future[i], mean[i], 2 * std::sqrt(variance[i]));
}
