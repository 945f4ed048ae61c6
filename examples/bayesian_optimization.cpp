// Minimizes Branin's function, whose least value is 0.3979, in 50 evaluations, by expected improvement.

#include <cstdio>
#include <numbers>
#include <ridgeline/optim/minimize.hpp>
#include <ridgeline/regression/gaussian_process.hpp>

namespace rl = ridgeline;
using std::numbers::pi;

double branin(const Eigen::RowVector2d& x) {
  const double valley = x[1] - 5.1 * x[0] * x[0] / (4 * pi * pi) + 5 * x[0] / pi - 6;
  return valley * valley + 10 * (1 - 1 / (8 * pi)) * std::cos(x[0]) + 10;
}

/// Minus the expected improvement on the `best` value so far, and its gradient.
struct Acquisition {
  const rl::GaussianProcessRegressor<rl::MaternKernel>& model;
  double best;

  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) const {
    const auto [mean, variance] = model.predict_marginal(x.transpose());
    const double deviation = std::sqrt(variance[0]) + 1e-12;
    const double z = (best - mean[0]) / deviation;
    const double chance = std::erfc(-z / std::numbers::sqrt2) / 2;
    const double density = std::exp(-z * z / 2) / std::sqrt(2 * pi);
    const rl::PosteriorGradient slopes = model.gradient(x);
    gradient = chance * slopes.mean - density / (2 * deviation) * slopes.variance;
    return -deviation * (z * chance + density);
  }
};

int main() {
  // A climb may stall on the rounding of a tiny variance, which is near enough to the top.
  const rl::MinimizeOptions box{.lower = Eigen::Vector2d(-5, 0), .upper = Eigen::Vector2d(10, 15), .warn = nullptr};
  Eigen::MatrixXd candidates(40, 2);  // an even cover of the box
  for (int i = 0; i < candidates.rows(); ++i) {
    candidates.row(i) << 15 * std::fmod(0.7548777 * i, 1) - 5, 15 * std::fmod(0.5698403 * i, 1);
  }
  Eigen::MatrixXd X = candidates.topRows(10);
  std::vector<double> y(X.rows());
  for (int i = 0; i < X.rows(); ++i) y[i] = branin(X.row(i));

  const rl::GaussianProcess process{
      .kernel = rl::MaternKernel{.length_scale = {1, 1}}, .mean = rl::TargetMean{}, .tune = true};
  auto model = process.fit(X, y);
  while (y.size() < 50) {
    const Acquisition acquisition{model, *std::min_element(y.begin(), y.end())};
    rl::Minimum next{{}, {.objective = 1}};
    for (const auto& start : candidates.rowwise()) {
      const rl::Minimum found = rl::minimize(acquisition, start.transpose(), rl::LBFGS{.max_iterations = 50}, box);
      if (found.report.objective < next.report.objective) next = found;
    }

    X.conservativeResize(X.rows() + 1, 2);
    X.bottomRows(1) = next.x.transpose();
    y.push_back(branin(next.x));
    // An update costs O(n^2); tuning costs more, so it is done now and then.
    model = y.size() % 10 == 0 ? process.fit(X, y) : model.updated(X.bottomRows(1), std::vector{y.back()});
  }
  std::printf("least value found: %.4f\n", *std::min_element(y.begin(), y.end()));
}
