// The optimizers' paths, and their convergence against the bounds of the theory. It fails if a bound is broken.

#include "figure.hpp"

namespace {

using Function = std::function<double(const VectorXd&, VectorXd&)>;

/// Half the sum of `curvatures[j] * x[j]^2`, which is least at zero.
Function quadratic(const VectorXd& curvatures) {
  return [=](const VectorXd& x, VectorXd& gradient) {
    gradient = curvatures.cwiseProduct(x);
    return gradient.dot(x) / 2;
  };
}

double rosenbrock(const VectorXd& x, VectorXd& gradient) {
  const double valley = x[1] - x[0] * x[0];
  gradient << 2 * (x[0] - 1) - 40 * x[0] * valley, 20 * valley;
  return (x[0] - 1) * (x[0] - 1) + 10 * valley * valley;
}

rl::History run(const Function& f, const VectorXd& x0, const auto& optimizer) {
  rl::History history{.keep_iterates = true};
  static_cast<void>(rl::minimize(f, x0, optimizer, {.on_iteration = history.recorder(), .warn = nullptr}));
  return history;
}

void draw_path(const std::string& label, const Function& f, const VectorXd& x0, const auto& optimizer) {
  const std::vector<VectorXd> iterates = run(f, x0, optimizer).iterates;
  MatrixXd points = x0.transpose().replicate(std::ssize(iterates) + 1, 1);
  for (Index t = 1; t < points.rows(); ++t) points.row(t) = iterates[t - 1];
  draw("path", label, {points.col(0), points.col(1)});
}

void draw_levels(const std::string& title, const Function& f, double width, double height) {
  const VectorXd xs = evenly(120, -width, width);
  const VectorXd ys = evenly(120, -height, height);
  const MatrixXd points = mesh(xs, ys);
  VectorXd values(points.rows());
  VectorXd unused(2);
  for (Index i = 0; i < values.size(); ++i) values[i] = f(points.row(i), unused);
  panel(title, "x₁", "x₂");
  draw("contour", "plain", {xs, ys, values, Eigen::pow(3, evenly(7, -2, 4).array())});
}

void paths() {
  const Function bowl = quadratic(Eigen::Vector2d(1, 12));
  const VectorXd start = Eigen::Vector2d(-4.5, 0.6);
  figure("optimizer_paths", 2);
  draw_levels("Step sizes", bowl, 5, 1.2);
  draw_path("constant, 1/L", bowl, start, rl::GradientDescent{.step = rl::StepSize::smooth(12)});
  draw_path("exact line search", bowl, start, rl::GradientDescent{.step = rl::StepSize::exact()});
  draw_path("Barzilai-Borwein", bowl, start, rl::GradientDescent{.step = rl::StepSize::barzilai_borwein()});
  draw_levels("Momentum", bowl, 5, 1.2);
  draw_path("none", bowl, start, rl::GradientDescent{.step = 0.155});
  draw_path("heavy ball", bowl, start, rl::GradientDescent{.step = 0.155, .momentum = 0.35});
  draw_levels("Adaptive steps", bowl, 5, 1.2);
  draw_path("AdaGrad", bowl, start, rl::AdaGrad{.learning_rate = 0.9, .epochs = 80});
  draw_path("RMSProp", bowl, start, rl::RMSProp{.learning_rate = 0.1, .epochs = 55});
  draw_path("Adam", bowl, start, rl::Adam{.learning_rate = 0.25, .epochs = 80});
  draw_levels("A curved valley", rosenbrock, 2, 2);
  const VectorXd distant = Eigen::Vector2d(-1.5, 1.5);
  draw_path("gradient descent", rosenbrock, distant, rl::GradientDescent{.max_iterations = 300});
  draw_path("L-BFGS", rosenbrock, distant, rl::LBFGS{});
  draw_path("Newton", rosenbrock, distant, rl::Newton{});
}

void draw_against(const std::string& label, const ArrayXd& t, const ArrayXd& gaps, const std::string& formula,
                  const ArrayXd& bound) {
  if ((gaps > bound * (1 + 1e-9)).any()) throw std::runtime_error(label + " breaks its bound");
  draw("line", label, {t, gaps});
  draw("dashed", formula, {t, bound});
}

void gradient_rates() {
  constexpr int steps = 200;
  const ArrayXd t = evenly(steps, 1, steps);
  const VectorXd x0 = VectorXd::Ones(50);
  const auto gaps = [&](const VectorXd& curvatures, rl::StepSize step) -> ArrayXd {
    return as_vector(
        run(quadratic(curvatures), x0, rl::GradientDescent{.step = step, .tolerance = 0, .max_iterations = steps})
            .objective);
  };
  constexpr double kappa = 20;
  const VectorXd strong = evenly(50, 1 / kappa, 1);
  const double first = strong.sum() / 2;
  panel("Strongly convex, κ = 20", "step t", "gap to the minimum", R"("yscale": "log")");
  draw_against("step 1/L", t, gaps(strong, rl::StepSize::smooth(1)), "((κ-1)/κ)^t",
               first * Eigen::pow(1 - 1 / kappa, t));
  draw_against("step 2/(μ+L)", t, gaps(strong, rl::StepSize::strongly_convex(1 / kappa, 1)), "((κ-1)/(κ+1))^2t",
               first * Eigen::pow((kappa - 1) / (kappa + 1), 2 * t));
  panel("Convex, with curvatures down to 1e-6", "step t", "gap to the minimum", R"("xscale": "log", "yscale": "log")");
  draw_against("step 1/L", t, gaps(Eigen::pow(10, evenly(50, -6, 0).array()), rl::StepSize::smooth(1)), "L D²/2t",
               x0.squaredNorm() / (2 * t));
}

/// Logistic regression on rows of length 1, whose gradients are therefore at most B = 1.
void stochastic_rates() {
  constexpr int rows = 100;
  constexpr int epochs = 300;
  const MatrixXd X = normal(rows, 5).rowwise().normalized();
  const Eigen::VectorXi y = ((X.col(0) + 0.5 * normal(rows)).array() > 0).cast<int>();
  const ArrayXd t = rows * evenly(epochs, 1, epochs);
  const auto mean_gaps = [&](double mu, rl::SGD sgd) {
    constexpr int runs = 20;
    const double least = rl::LogisticRegression{.lambda = mu, .fit_intercept = false}.fit(X, y).report().objective;
    ArrayXd mean = ArrayXd::Zero(epochs);
    sgd.epochs = epochs;
    sgd.with_replacement = true;
    for (sgd.seed = 0; sgd.seed < runs; ++sgd.seed) {
      rl::History history;
      static_cast<void>(rl::LogisticRegression{.lambda = mu, .fit_intercept = false, .optimizer = sgd}.fit(
          X, y, {.on_iteration = history.recorder()}));
      mean += (as_vector(history.objective).array() - least) / runs;
    }
    return mean;
  };
  const double D = rl::LogisticRegression{.lambda = 0, .fit_intercept = false}.fit(X, y).coef().norm();
  const std::string logs = R"("xscale": "log", "yscale": "log")";
  panel("SGD, convex", "step t", "mean gap to the minimum", logs);
  draw_against(
      "step D/(B√t), weighted mean", t,
      mean_gaps(0, {.learning_rate = D, .schedule = rl::Schedule::inverse_sqrt(), .average = rl::Averaging::by_rate()}),
      "D B (2 + log t)/2√t", D * (2 + t.log()) / (2 * t.sqrt()));
  constexpr double mu = 0.1;
  panel("SGD, strongly convex", "step t", "mean gap to the minimum", logs);
  draw_against("step 1/(μt), mean", t,
               mean_gaps(mu, {.learning_rate = 1 / mu, .schedule = rl::Schedule::inverse(), .average = true}),
               "2 B² (1 + log t)/μt", 2 * (1 + t.log()) / (mu * t));
}

}  // namespace

int main() {
  paths();
  figure("convergence", 2);
  gradient_rates();
  stochastic_rates();
}
