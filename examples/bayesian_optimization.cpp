// Minimizes Branin's function, whose least value is 0.3979, in 50 evaluations, by expected improvement.

#include <cstdio>
#include <numbers>
#include <ridgeline/regression/gaussian_process.hpp>

namespace rl = ridgeline;
using std::numbers::pi;

double branin(const Eigen::RowVector2d& x) {
  const double valley = x[1] - 5.1 * x[0] * x[0] / (4 * pi * pi) + 5 * x[0] / pi - 6;
  return valley * valley + 10 * (1 - 1 / (8 * pi)) * std::cos(x[0]) + 10;
}

double expected_improvement(double gain, double deviation) {
  const double z = gain / deviation;
  return gain * std::erfc(-z / std::numbers::sqrt2) / 2 + deviation * std::exp(-z * z / 2) / std::sqrt(2 * pi);
}

int main() {
  Eigen::MatrixXd candidates(20000, 2);  // an even cover of [-5, 10] x [0, 15]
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
    const auto [mean, variance] = model.predict_marginal(candidates);
    const Eigen::ArrayXd gain = *std::min_element(y.begin(), y.end()) - mean.array();
    Eigen::Index next = 0;
    gain.binaryExpr(variance.array().sqrt() + 1e-12, &expected_improvement).maxCoeff(&next);

    X.conservativeResize(X.rows() + 1, 2);
    X.bottomRows(1) = candidates.row(next);
    y.push_back(branin(candidates.row(next)));
    // An update costs O(n^2); tuning costs more, so it is done now and then.
    model = y.size() % 10 == 0 ? process.fit(X, y) : model.updated(X.bottomRows(1), std::vector{y.back()});
  }
  std::printf("least value found: %.4f\n", *std::min_element(y.begin(), y.end()));
}
