// Fits whose gradient is tiny long before the minimum. Each must reach it, or not say `converged`.

#include "draws.hpp"

namespace {

struct SoftmaxWithoutCurvature {
  static constexpr rl::Task task = rl::Task::multiclass;
  static auto value(const auto& score, const auto& target) { return rl::SoftmaxLoss::value(score, target); }
  static auto derivative(const auto& score, const auto& target) { return rl::SoftmaxLoss::derivative(score, target); }
};

}  // namespace

TEST_CASE("a multiclass loss without curvature is not fooled by nearly equal columns") {
  const MatrixXd Z = test::noise(300, 3, 1);
  const Eigen::VectorXi labels = (Z.col(1) + Z.col(2) + 4 * VectorXd::Ones(300)).array().cast<int>() / 3;
  const double least = rl::SoftmaxRegression{.lambda = 0}.fit(Z.leftCols(2), labels).report().objective;
  for (const double difference : {1.0, 1e-6, 1e-10}) {
    MatrixXd X = Z.leftCols(2);
    X.col(1) = X.col(0) + difference * Z.col(1);
    const rl::Report report =
        rl::LinearEstimator{.loss = SoftmaxWithoutCurvature{}, .optimizer = rl::Auto{.max_iterations = 20}}
            .fit(X, labels, test::quiet)
            .report();
    CAPTURE(difference, report.objective, least);
    CHECK((report.status == Status::converged) == (report.objective < (1 + 1e-4) * least));
    CHECK((difference < 1 || report.status == Status::converged));
  }
}

TEST_CASE("minimize finds a narrow valley among hundreds of variables") {
  for (const double flatness : {1e-9, 1e-12, 1e-15}) {
    // The mean of x is nearly free, and its best value is far away.
    const VectorXd stiffness = VectorXd::LinSpaced(300, 1, 30);
    const auto f = [&](const VectorXd& x, VectorXd& gradient) {
      const double along = std::sqrt(flatness) * x.mean() - 1;
      const VectorXd across = x.array() - x.mean();
      const VectorXd pull = stiffness.cwiseProduct(across);
      gradient = 2 * (pull.array() - pull.mean() + along * std::sqrt(flatness) / 300);
      return 1 + pull.dot(across) + along * along;
    };
    const rl::Report report = rl::minimize(f, test::noise(300, 1, 1), rl::Auto{}, {.warn = nullptr}).report;
    CAPTURE(flatness, report.objective);
    CHECK((report.status != Status::converged || report.objective < 1 + 1e-4));
  }
}

TEST_CASE("large sparse fits are not fooled by nearly dependent columns") {
  constexpr Index n = 30000;
  constexpr Index p = 2200;
  const test::Csc base = test::sparse_matrix(n, p, 4, 1);
  const VectorXd hidden = (test::noise(n, 1, 4).array() > 1.4).select(test::noise(n, 1, 2), 0);
  const VectorXd y = hidden + 0.3 * test::noise(n, 1, 3);

  const auto reports = [&](const VectorXd& column) {
    test::Csc X = base;
    X.conservativeResize(n, p + 1);
    X.col(p) = column.sparseView(0, 0);
    const rl::Auto brief{.max_iterations = 30};
    return std::array{rl::LeastSquares{.optimizer = brief}.fit(X, y, test::quiet).report(),
                      rl::LinearEstimator{.loss = rl::PoissonLoss{}, .optimizer = brief}
                          .fit(X, VectorXd(y.array().exp()), test::quiet)
                          .report()};
  };
  const auto best = reports(hidden);
  for (const double difference : {0.0, 1e-6, 1e-11}) {
    // In small units, so that the column is not among the largest.
    const auto got = reports(1e-3 * (base.leftCols(2) * VectorXd::Ones(2) + difference * hidden));
    for (std::size_t k = 0; k < got.size(); ++k) {
      CAPTURE(difference, k, got[k].objective, best[k].objective);
      CHECK(best[k].status == Status::converged);
      CHECK((got[k].status == Status::converged) ==
            (difference == 0 || got[k].objective < (1 + 1e-4) * best[k].objective));
    }
  }
}
