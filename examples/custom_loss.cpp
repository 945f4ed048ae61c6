// A loss of your own, trained by three optimizers.

#include <iostream>
#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;

/// Expectile regression: a prediction that is too low costs `low`, and one too high costs `high`, per square.
struct ExpectileLoss {
  double low = 0.9;
  double high = 0.1;

  [[nodiscard]] auto value(const auto& score, const auto& target) const {
    return low * (score - target).min(0.0).square() + high * (score - target).max(0.0).square();
  }

  [[nodiscard]] auto derivative(const auto& score, const auto& target) const {
    return 2 * low * (score - target).min(0.0) + 2 * high * (score - target).max(0.0);
  }
};

int main() {
  const Eigen::MatrixXd X = Eigen::VectorXd::LinSpaced(400, 0, 2);
  const Eigen::VectorXd y = X.array() * (2 + (100 * X.array()).sin());  // its spread grows with x

  const auto train = [&](const auto& optimizer) {
    const auto model = rl::LinearEstimator{.loss = ExpectileLoss{}, .optimizer = optimizer}.fit(X, y);
    std::cout << model.report().solver << ": slope " << model.coef()[0] << ", " << model.report().status << '\n';
  };
  train(rl::Auto{});
  train(rl::LBFGS{});
  train(rl::Adam{.learning_rate = 0.1, .epochs = 200, .schedule = rl::Schedule::per_epoch(0.97)});
}
