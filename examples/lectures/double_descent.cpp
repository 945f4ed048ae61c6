// The test error of least-norm regression peaks where the features number the rows, and then falls again.

#include "figure.hpp"

namespace {

struct Problem {
  MatrixXd X;
  VectorXd y;
  MatrixXd X_test;
  VectorXd y_test;
};

Problem in_ten_dimensions() {
  const auto truth = [](const MatrixXd& X) -> VectorXd { return X.col(0).array() + X.col(1).array().sin(); };
  const MatrixXd X = normal(60, 10);
  const MatrixXd X_test = normal(400, 10);
  return {X, truth(X) + 0.2 * normal(60), X_test, truth(X_test)};
}

Problem on_a_line() {
  const auto truth = [](const VectorXd& x) -> VectorXd { return 2 * x.array() + (25 * x.array()).cos(); };
  VectorXd x = (normal(20).array() / std::numbers::sqrt2).unaryExpr([](double z) { return std::erf(z); });
  x.head(2) << -1, 1;
  return {x, truth(x), evenly(400, -1, 1), truth(evenly(400, -1, 1))};
}

/// The median errors over some problems, for each number of features.
void descend(const std::string& title, Problem (*draw_problem)(), const auto& features) {
  constexpr int repeats = 15;
  std::vector<Problem> problems(repeats);
  std::generate(problems.begin(), problems.end(), draw_problem);
  const auto rows = static_cast<double>(problems[0].X.rows());
  std::vector<double> counts;
  std::vector<double> train;
  std::vector<double> test;
  for (int step = -16; step <= 16; ++step) {
    const int count = static_cast<int>(std::lround((rows - 1) * std::pow(1.2, step)));  // the intercept is one more
    std::array<std::array<double, repeats>, 2> errors{};
    for (int k = 0; k < repeats; ++k) {
      const Problem& data = problems[k];
      const auto model = rl::Pipeline{features(count, k), rl::LeastSquares{}}.fit(data.X, data.y, {.warn = nullptr});
      errors[0][k] = rl::mean_squared_error(data.y, model.predict(data.X));
      errors[1][k] = rl::mean_squared_error(data.y_test, model.predict(data.X_test));
    }
    for (auto& list : errors) std::sort(list.begin(), list.end());
    counts.push_back((count + 1) / rows);
    train.push_back(errors[0][repeats / 2]);
    test.push_back(errors[1][repeats / 2]);
  }
  const double peak = as_vector(test).maxCoeff();
  if (!(peak > 5 * test.back() && peak > test.front())) throw std::runtime_error(title + " show no double descent");
  panel(title, "parameters / rows", "mean squared error",
        text(R"("xscale": "log", "yscale": "log", "ylim": [1e-2, )", 3 * peak, "]"));
  draw("line", "test", {as_vector(counts), as_vector(test)});
  draw("line", "training", {as_vector(counts), as_vector(train)});
}

}  // namespace

int main() {
  figure("double_descent", 3);
  descend("Random ReLU features", in_ten_dimensions,
          [](int count, std::uint64_t seed) { return rl::RandomReLUFeatures{.count = count, .seed = seed}; });
  descend("Random Fourier features", in_ten_dimensions, [](int count, std::uint64_t seed) {
    return rl::RandomFourierFeatures{.count = count, .length_scale = 4, .seed = seed};
  });
  descend("Legendre polynomials", on_a_line,
          [](int count, std::uint64_t) { return rl::LegendreFeatures{.degree = count}; });
}
