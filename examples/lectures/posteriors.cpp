// A line's posterior as points arrive, and a Gaussian process before and after its data.

#include <Eigen/LU>

#include "figure.hpp"

namespace {

MatrixXd with_ones(const VectorXd& x) {
  MatrixXd X(x.size(), 2);
  X << VectorXd::Ones(x.size()), x;
  return X;
}

void line_posterior() {
  const Eigen::Vector2d truth(-0.3, 0.5);
  const VectorXd x = (normal(20).array() * 0.8).tanh();
  const VectorXd y = with_ones(x) * truth + 0.2 * normal(20);
  const std::vector<Index> counts{0, 1, 2, 20};

  // The constant is a feature here, so that it has the same prior as the slope.
  rl::OnlineLearner learner(rl::BayesianLinearRegression{.lambda = 2, .noise = 0.04, .fit_intercept = false});
  std::vector<rl::LinearPosterior> posteriors{{VectorXd::Zero(3), MatrixXd::Identity(3, 2) / std::numbers::sqrt2}};
  for (Index i = 0; i < x.size(); ++i) {
    learner.update(with_ones(x.segment(i, 1)), y.segment(i, 1));
    posteriors.push_back(learner.model().posterior());
  }

  figure("bayesian_line", 4);
  const VectorXd axis = evenly(101, -1.5, 1.5);
  for (const Index count : counts) {
    const MatrixXd offsets = mesh(axis, axis).rowwise() - posteriors[count].mean().head(2).transpose();
    const Eigen::Matrix2d precision = Eigen::Matrix2d(posteriors[count].covariance().topLeftCorner(2, 2)).inverse();
    panel(text("Points seen: ", count), "constant", "slope");
    draw("contour", "standard deviations",
         {axis, axis, (offsets * precision).cwiseProduct(offsets).rowwise().sum().cwiseSqrt(), evenly(2, 1, 2)});
    draw("points", "truth", {truth.head(1), truth.tail(1)});
  }
  const VectorXd ends = evenly(2, -1, 1);
  for (const Index count : counts) {
    panel("Draws from it", "x", "y", R"("ylim": [-1.5, 1.5])");
    const MatrixXd lines = with_ones(ends) * posteriors[count].sample(10).topRows(2);
    for (Index k = 0; k < lines.cols(); ++k) draw("faint", "", {ends, lines.col(k)});
    draw("points", "", {x.head(count), y.head(count)});
  }
}

void draw_band(const VectorXd& x, const VectorXd& mean, const VectorXd& variance) {
  draw("band", "95%", {x, mean - 1.96 * variance.cwiseSqrt(), mean + 1.96 * variance.cwiseSqrt()});
  draw("line", "mean", {x, mean});
}

void process() {
  const VectorXd grid = evenly(200, -5, 5);
  const std::string limits = R"("ylim": [-3.5, 3.5])";
  const rl::GaussianProcess noiseless{.noise = 0};
  const auto draw_samples = [&](const MatrixXd& draws) {
    for (Index k = 0; k < draws.cols(); ++k) draw("faint", "", {grid, draws.col(k)});
  };
  figure("gaussian_process", 3);
  panel("Prior", "x", "f(x)", limits);
  draw_band(grid, VectorXd::Zero(200), rl::gram_matrix(noiseless.kernel, grid).diagonal());
  draw_samples(noiseless.sample_prior(grid, 4));

  const VectorXd exact = (VectorXd(5) << -4, -3, -1, 0, 2).finished();
  const VectorXd values = noiseless.sample_prior(exact, 1, 3);
  const auto posterior = noiseless.fit(exact, values);
  const rl::Joint joint = posterior.predict_joint(grid);
  panel("Posterior, without noise", "x", "f(x)", limits);
  draw_band(grid, joint.mean, joint.covariance.diagonal());
  draw_samples(posterior.sample(grid, 4));
  draw("points", "", {exact, values});
  panel("Its covariance with f(z)", "x", "covariance");
  for (const Index at : {60, 119, 159})
    draw("line", text("z = ", std::lround(grid[at])), {grid, joint.covariance.col(at)});

  const VectorXd x = 5 * (normal(20).array() * 0.8).tanh();
  const VectorXd y = noiseless.sample_prior(x, 1, 5) + 0.1 * normal(20);
  for (const auto& [length, deviation] : {std::pair(1.0, 0.1), std::pair(0.3, 0.01), std::pair(3.0, 0.7)}) {
    const rl::GaussianProcess noisy{.kernel = rl::GaussianKernel{.length_scale = length},
                                    .noise = deviation * deviation};
    const auto [mean, variance] = noisy.fit(x, y).predict_marginal(grid);
    panel(text("Length ", length, ", noise ", deviation), "x", "f(x)", limits);
    draw_band(grid, mean, variance);
    draw("points", "", {x, y});
  }
}

void sparse_process() {
  const VectorXd grid = evenly(200, -8, 8);
  const VectorXd x = 5 * (normal(150).array() * 0.8).tanh();
  const rl::GaussianProcess exact{.noise = 0.04};
  const VectorXd y = exact.sample_prior(x, 1, 5) + 0.2 * normal(150);
  const auto show = [&](const std::string& title, const auto& model) {
    const auto [mean, variance] = model.predict_marginal(grid);
    panel(text(title, ", log evidence ", std::lround(model.log_evidence())), "x", "f(x)", R"("ylim": [-5, 4.5])");
    draw("points", "", {x, y});
    draw_band(grid, mean, variance);
  };
  figure("sparse_process", 3);
  show("Exact", exact.fit(x, y));
  for (const int count : {12, 6}) {
    const auto model = rl::SparseGaussianProcess{.noise = 0.04, .inducing = count}.fit(x, y);
    show(text(count, " points"), model);
    draw("points", "inducing points", {VectorXd(model.inducing_points()), VectorXd::Constant(count, -4.7)});
  }
}

}  // namespace

int main() {
  line_posterior();
  process();
  sparse_process();
}
