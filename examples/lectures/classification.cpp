// Maps from scores to probabilities, the losses, decision boundaries, and Bayesian logistic regression.

#include "figure.hpp"

namespace {

const VectorXd axis = evenly(81, -5, 5);
const std::string square = R"("xlim": [-5, 5], "ylim": [-5, 5], "aspect": "equal")";

void simplex_maps() {
  const VectorXd z = (VectorXd(5) << 1.0716, -1.1221, -0.3288, 0.3368, 0.0425).finished();
  const VectorXd temperatures = Eigen::pow(10, evenly(200, -2, 2).array());
  const auto by_temperature = [&](const std::string& name, const auto& map) {
    MatrixXd p(temperatures.size(), z.size());
    for (Index i = 0; i < p.rows(); ++i) p.row(i) = map(temperatures[i]);
    panel(name, "temperature", "probability", R"("xscale": "log")");
    for (Index k = 0; k < z.size(); ++k)
      draw("line", name == "argmax" ? text("score ", z[k]) : "", {temperatures, p.col(k)});
  };
  figure("simplex_maps", 4);
  by_temperature("softmax", [&](double t) { return rl::softmax(z, t); });
  by_temperature("entmax, α = 1.5", [&](double t) { return rl::entmax(z, 1.5, t); });
  by_temperature("sparsemax", [&](double t) { return rl::sparsemax(z, t); });
  by_temperature("argmax", [&](double t) { return rl::argmax(z / t); });
}

void losses() {
  const ArrayXd u = evenly(401, -3, 3);
  const ArrayXd positive = ArrayXd::Ones(u.size());
  Eigen::ArrayXXd two_scores(u.size(), 2);
  two_scores << 0 * u, u;
  figure("losses", 2);
  panel("Convex stand-ins for the error", "margin y·score", "loss", R"("ylim": [-0.1, 4])");
  draw("dashed", "error", {u, (u < 0).cast<double>()});
  draw("line", "hinge", {u, rl::HingeLoss::value(u, positive)});
  draw("line", "logistic, in bits", {u, rl::LogisticLoss::value(u, positive) / std::numbers::ln2});
  draw("line", "squared", {u, rl::SquaredMarginLoss::value(u, positive)});
  draw("line", "exponential", {u, rl::ExponentialLoss::value(u, positive)});
  panel("Multiclass losses on two classes", "lead of the true class", "loss");
  draw("line", "hinge", {u, rl::HingeLoss::value(u, positive)});
  draw("line", "softmax", {u, rl::SoftmaxLoss::value(two_scores, positive)});
  draw("line", "sparsemax", {u, rl::SparsemaxLoss::value(two_scores, positive)});
}

/// Clouds of 20 points each, around a circle.
struct Clouds {
  Clouds(int count, double radius) : classes(count), X(normal(Index{20} * count, 2)), y(X.rows()) {
    for (Index i = 0; i < X.rows(); ++i) {
      y[i] = static_cast<int>(i / 20);
      const double angle = 0.8 + 2 * std::numbers::pi * y[i] / count;
      X.row(i) += radius * Eigen::RowVector2d(std::cos(angle), std::sin(angle));
    }
  }

  void show(const std::string& title) const {
    panel(title, "x₁", "x₂", square);
    for (Index k = 0; k < classes; ++k)
      draw("points", "", {X.col(0).segment(20 * k, 20), X.col(1).segment(20 * k, 20)});
  }

  int classes;
  MatrixXd X;
  Eigen::VectorXi y;
};

void contour(const VectorXd& values, const VectorXd& levels) { draw("contour", "", {axis, axis, values, levels}); }

void boundaries() {
  const MatrixXd plane = mesh(axis, axis);
  const Clouds apart(2, 2.8);
  const Clouds mixed(2, 1.2);
  const Clouds three(3, 2.2);
  const auto show_svm = [&](const std::string& title, const Clouds& data, double lambda) {
    const auto svm = rl::LinearSVM{.lambda = lambda}.fit(data.X, data.y);
    const MatrixXd support = rl::take_rows(data.X, svm.support());
    data.show(title);
    contour(svm.decision_function(plane), evenly(3, -1, 1));
    draw("rings", "support vectors", {support.col(0), support.col(1)});
  };
  figure("boundaries", 3);
  apart.show("Perceptron");
  contour(rl::Perceptron{}.fit(apart.X, apart.y).decision_function(plane), VectorXd::Zero(1));
  show_svm("SVM, hard margin", apart, 0);
  show_svm("SVM, soft margin", mixed, 0.1);
  mixed.show("Logistic regression");
  contour(rl::LogisticRegression{}.fit(mixed.X, mixed.y).predict_proba(plane).col(1), evenly(3, 0.1, 0.9));
  mixed.show("Gaussian classes");
  contour(rl::LinearDiscriminant{}.fit(mixed.X, mixed.y).predict_proba(plane).col(1), evenly(3, 0.1, 0.9));
  three.show("Softmax regression");
  const MatrixXd p = rl::SoftmaxRegression{.lambda = 0.01}.fit(three.X, three.y).predict_proba(plane);
  for (Index k = 0; k < 3; ++k) contour(p.col(k), evenly(2, 0.5, 0.9));
}

void bayesian() {
  const MatrixXd plane = mesh(axis, axis);
  const Clouds data(2, 2);
  const auto model = rl::BayesianLogisticRegression{.lambda = 0.1}.fit(data.X, data.y);
  const VectorXd levels = evenly(5, 0.1, 0.9);
  figure("bayesian_logistic", 4);
  data.show("At the posterior's mode");
  contour(model.plug_in().predict_proba(plane).col(1), levels);
  data.show("Boundaries drawn from it");
  const MatrixXd draws = model.posterior().sample(20);
  for (const auto& w : draws.colwise()) draw("faint", "", {axis, -(w[0] * axis.array() + w[2]) / w[1]});
  data.show("The mean over draws");
  contour(model.predict_proba_sampled(plane).col(1), levels);
  data.show("The probit approximation");
  contour(model.predict_proba(plane).col(1), levels);
}

}  // namespace

int main() {
  simplex_maps();
  losses();
  boundaries();
  bayesian();
}
