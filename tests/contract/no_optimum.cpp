#include <ridgeline/ridgeline.hpp>

#include "support/in_chunks.hpp"
#include "support/test.hpp"

namespace {

/// As a user might write it, with no `margin`.
struct BarePoissonLoss {
  static auto value(const auto& score, const auto& target) { return rl::PoissonLoss::value(score, target); }
  static auto derivative(const auto& score, const auto& target) { return score.exp() - target; }
};

/// An L2 penalty on all features but the last.
struct AllButLast {
  static double value(const MatrixXd& W) { return 0.01 * W.topRows(W.rows() - 1).squaredNorm(); }
  static void prox(MatrixXd& W, double step) { W.topRows(W.rows() - 1) /= 1 + 0.02 * step; }
};

}  // namespace

TEST_CASE("an unpenalized feature with no finite coefficient is reported by name") {
  const bool runs_off = GENERATE(true, false);
  auto [X, labels] = test::multiclass_data(200, 4, 3, 1);
  // The last column marks a category, whose rows all have the label 0, or all but two.
  for (Index i = 0; i < 200; ++i) {
    X(i, 3) = i % 10 == 5 ? 1 : 0;
    if (X(i, 3) == 1) labels[i] = runs_off || i > 15 ? 0 : i == 5 ? 1 : 2;
  }
  const VectorXd two = labels.cwiseMin(1);
  const rl::ElasticNetPenalty penalty{
      .lambda = 0.01, .l1_ratio = GENERATE(0.0, 1.0), .penalty_factors = Eigen::Vector4d(1, 1, 1, 0)};
  std::string warning;
  const rl::FitOptions options{.warn = [&](std::string_view text) { warning = text; }};
  const auto check = [&](const auto& model) {
    CAPTURE(runs_off, penalty.l1_ratio, warning, model.report().solver);
    CHECK(model.report().status == (runs_off ? Status::separable : Status::converged));
    CHECK((std::exchange(warning, {}).find("for column 3;") != std::string::npos) == runs_off);
  };
  const rl::LinearEstimator poisson{.loss = rl::PoissonLoss{}, .penalty = penalty};
  check(poisson.fit(X, labels, options));
  check(poisson.fit(test::Csr(X.sparseView()), labels, options));
  check(poisson.fit(test::in_chunks(X, labels, 64), options));
  check(rl::LinearEstimator{.loss = BarePoissonLoss{}, .penalty = penalty}.fit(X, labels, options));
  check(rl::LinearEstimator{.loss = BarePoissonLoss{}}.fit(X, labels, options));
  check(rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = penalty}.fit(X, two, options));
  check(rl::LinearEstimator{.loss = rl::ExponentialLoss{}, .penalty = penalty}.fit(X, two, options));
  check(rl::LinearEstimator{.loss = rl::SoftmaxLoss{}, .penalty = penalty}.fit(X, labels, options));
  check(rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = penalty, .optimizer = rl::ProximalGradient{}}.fit(
      X, two, options));
  check(rl::LinearEstimator{.loss = rl::LogisticLoss{}, .penalty = AllButLast{}}.fit(X, two, options));
  if (runs_off) CHECK_REJECTS(rl::LogisticInference{}.fit(X, two), "no finite estimate for \"x3\"");
}
