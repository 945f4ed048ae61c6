#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace {

/// A user's smooth loss, with no curvature.
struct LogCosh {
  static auto value(const auto& z, const auto& y) { return (z - y).cosh().log(); }
  static auto derivative(const auto& z, const auto& y) { return (z - y).tanh(); }
};

/// A user's loss with a kink that it does not declare.
struct Pinball {
  static Eigen::ArrayXd value(const Eigen::ArrayXd& z, const Eigen::ArrayXd& y) { return derivative(z, y) * (z - y); }
  static Eigen::ArrayXd derivative(const Eigen::ArrayXd& z, const Eigen::ArrayXd& y) {
    return (z > y).cast<double>() - 0.8;
  }
};

/// AdaBoost's loss, which falls forever and does not say so.
struct Exponential {
  static constexpr rl::Task task = rl::Task::binary;
  static auto value(const auto& z, const auto& y) { return (-y * z).exp(); }
  static auto derivative(const auto& z, const auto& y) { return -y * (-y * z).exp(); }
};

/// A user's penalty: lambda |W|, not squared.
struct Length {
  double lambda;
  [[nodiscard]] double value(const MatrixXd& W) const { return lambda * W.norm(); }
  void prox(MatrixXd& W, double step) const { W *= W.norm() > lambda * step ? 1 - lambda * step / W.norm() : 0.0; }
};

/// The least mean of a piecewise linear loss over the lines through two of the points, one of which is optimal.
template <class L>
double best_line(const L& loss, const VectorXd& x, const Eigen::ArrayXd& y) {
  double best = test::inf;
  for (Index i = 0; i < x.size(); ++i) {
    for (Index j = 0; j < i; ++j) {
      const Eigen::ArrayXd z = y[i] + (y[j] - y[i]) / (x[j] - x[i]) * (x.array() - x[i]);
      best = std::min(best, loss.value(z, y).mean());
    }
  }
  return best;
}

/// Every optimizer that suits `loss` reaches the objective that `Auto` certifies.
template <class L>
void check_pairings(const L& loss, const MatrixXd& X, const VectorXd& y) {
  for (const double l1_ratio : {0.0, 0.5}) {
    const auto run = [&]<class Method>(const Method& method) {
      return rl::LinearEstimator<L, rl::ElasticNetPenalty, Method>{
          .loss = loss, .penalty = {.lambda = 0.05, .l1_ratio = l1_ratio}, .optimizer = method}
          .fit(X, y)
          .report();
    };
    const rl::Report best = run(rl::Auto{});
    REQUIRE(best.status == Status::converged);
    const auto check = [&](const auto& method, Status status, double bound) {
      const rl::Report report = run(method);
      CAPTURE(typeid(L).name(), l1_ratio, report.solver);
      CHECK(report.status == status);
      CHECK(report.objective >= best.objective * (1 - 1e-8));
      CHECK(test::error(report.objective, best.objective) < bound);
    };
    if constexpr (!rl::detail::HasProx<L>) {
      check(rl::ProximalGradient{}, Status::converged, 1e-8);
      if (l1_ratio == 0) {
        check(rl::GradientDescent{}, Status::converged, 1e-8);
        check(rl::LBFGS{}, Status::converged, 1e-8);
        check(rl::Newton{}, Status::converged, 1e-8);
      }
    }
    const rl::Schedule fall = rl::Schedule::per_epoch(0.98);
    check(rl::SGD{.learning_rate = 0.02, .epochs = 400, .schedule = fall}, Status::completed, 1e-3);
    check(rl::Momentum{.batch_size = 20, .epochs = 400, .schedule = fall}, Status::completed, 1e-3);
    check(rl::AdaGrad{.learning_rate = 0.5, .batch_size = 20, .epochs = 400, .schedule = fall}, Status::completed,
          1e-3);
    // With a short memory RMSProp weighs a gradient by its own size, which biases it at a kink.
    check(rl::RMSProp{.learning_rate = 0.015,
                      .decay = 0.999,
                      .batch_size = 60,
                      .epochs = 2000,
                      .schedule = rl::Schedule::per_epoch(0.997)},
          Status::completed, 1e-3);
    check(rl::Adam{.learning_rate = 0.05, .batch_size = 20, .epochs = 400, .schedule = fall}, Status::completed, 1e-3);
  }
}

}  // namespace

TEST_CASE("every allowed pairing of optimizer and loss reaches Auto's optimum") {
  const auto [X, y] = test::regression_data(60, 3, 1);
  check_pairings(rl::SquaredLoss{}, X, y);
  check_pairings(rl::AbsoluteLoss{}, X, y);
  check_pairings(rl::HuberLoss{}, X, y);
  check_pairings(rl::PoissonLoss{}, X, y.array().abs().floor());
  check_pairings(LogCosh{}, X, y);
  const VectorXd two = test::binary_data(60, 3, 1).y;
  check_pairings(rl::LogisticLoss{}, X, two);
  check_pairings(rl::HingeLoss{}, X, two);
  check_pairings(rl::SquaredHingeLoss{}, X, two);
  check_pairings(rl::SquaredMarginLoss{}, X, two);
  const VectorXd three = test::multiclass_data(60, 3, 3, 1).y;
  check_pairings(rl::SoftmaxLoss{}, X, three);
  check_pairings(rl::SparsemaxLoss{}, X, three);
}

TEST_CASE("a loss with a kink reaches the best line through two points, in any units") {
  auto [X, y] = test::regression_data(30, 1, GENERATE(range(0, 8)));
  const auto [unit, offset] = GENERATE(std::pair(1.0, 0.0), std::pair(1e-8, 0.0), std::pair(1e6, 1e10));
  CAPTURE(unit);
  y = unit * y.array() + offset;
  const auto check = [&]<class L>(const L& loss) {
    const auto model = rl::LinearEstimator<L>{}.fit(X, y);
    CHECK(model.report().status == Status::converged);
    const Eigen::ArrayXd z = model.predict(X);
    CHECK(test::error(loss.value(z, y.array()).mean(), best_line(loss, X, y)) < 1e-8);
  };
  check(rl::AbsoluteLoss{});
  check(Pinball{});
}

TEST_CASE("a user's binary loss has no optimum on separable data") {
  const auto [X, y] = test::binary_data(40, 2, 1);
  const rl::LinearEstimator<Exponential> estimator;
  CHECK(estimator.fit(X, y).report().status == Status::converged);
  CHECK(estimator.fit(X, VectorXd(X.col(0).array().sign()), test::quiet).report().status == Status::separable);
}

TEST_CASE("Poisson regression predicts the mean count of each group") {
  const MatrixXd X{{0}, {0}, {1}, {1}, {1}};
  const double unit = GENERATE(1.0, 1e9);
  const rl::LinearEstimator<rl::PoissonLoss> poisson;
  const auto model = poisson.fit(X, VectorXd(unit * VectorXd{{0, 3, 4, 9, 2}}));
  CHECK(test::error(model.predict(X), unit * VectorXd{{1.5, 1.5, 5, 5, 5}}) < 1e-12);
  CHECK(test::error(model.predict_one(X.row(0)), 1.5 * unit) < 1e-12);
  CHECK(poisson.fit(X, VectorXd{{0, 0, 4, 9, 2}}, test::quiet).report().status == Status::separable);
  CHECK_REJECTS(poisson.fit(X, VectorXd{{0, -3, 4, 9, 2}}), "y(1) is -3");
  CHECK_REJECTS(rl::LinearEstimator{.loss = rl::HuberLoss{.delta = 0}}.fit(X, VectorXd(X)), "delta must be > 0");
}

TEST_CASE("a penalty or a constraint of the user's meets its optimality conditions") {
  const auto [X, y] = test::regression_data(50, 4, 2);
  const auto gradient = [&](const auto& model) -> VectorXd {
    return test::times(X.transpose(), model.predict(X) - y) / 50;
  };
  const auto grouped = rl::LinearEstimator{.penalty = Length{0.3}}.fit(X, y);
  CHECK(grouped.report().status == Status::converged);
  CHECK(test::error(gradient(grouped), -0.3 * grouped.coef().normalized()) < 1e-6);

  const auto positive = rl::LinearEstimator{.penalty = rl::Constraint::box(0, test::inf)}.fit(X, y);
  CHECK((positive.coef().minCoeff() == 0 && positive.coef().cwiseMin(gradient(positive)).norm() < 1e-7));
  CHECK_REJECTS((rl::LinearEstimator{.penalty = Length{0.3}, .optimizer = rl::Adam{}}.fit(X, y)), "a matrix of steps");
}

TEST_CASE("gradient descent from zero ends at the least-norm solution") {
  const auto [X, y] = test::regression_data(8, 30, 3);
  const auto model = rl::LeastSquares{.fit_intercept = false, .optimizer = rl::GradientDescent{}}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  CHECK(test::error(model.coef(), rl::LeastSquares{.fit_intercept = false}.fit(X, y).coef()) < 1e-8);
}

TEST_CASE("SGD on large features finds the slope or says that it diverged") {
  const MatrixXd X = VectorXd::LinSpaced(30, 100, 390);
  const VectorXd y = 2 * X.array() + 1;
  const auto fit = [&](double rate) {
    return rl::LeastSquares{.optimizer = rl::SGD{.learning_rate = rate}}.fit(X, y, test::quiet);
  };
  CHECK(fit(0.01).report().status == Status::diverged);
  CHECK(fit(1e-4).report().status == Status::diverged);
  CHECK(test::error(fit(1e-6).coef()[0], 2) < 0.01);
  CHECK_REJECTS(rl::LinearSVM{.optimizer = rl::LBFGS{}}.fit(X, VectorXd(y.array().min(202))), "has a kink");
}

TEST_CASE("the exponential loss scores half the log odds") {
  const VectorXd x{{0, 0, 0, 0, 1, 1, 1}};
  const VectorXd y{{1, 1, 1, 0, 1, 0, 0}};
  const auto model = rl::LinearEstimator{.loss = rl::ExponentialLoss{}}.fit(MatrixXd(x), y);
  CHECK(test::error(model.decision_function(MatrixXd{{0}, {1}}), VectorXd{{std::log(3.0) / 2, std::log(0.5) / 2}}) <
        1e-10);
}
