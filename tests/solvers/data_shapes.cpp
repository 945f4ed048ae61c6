// Kinds of data that have methods of their own. Each result is checked by the conditions that define the optimum.

#include <Eigen/LU>
#include <ridgeline/engine/problem/schur_complement.hpp>
#include <ridgeline/ridgeline.hpp>

#include "support/logistic.hpp"

namespace data_shapes {

using namespace test;

/// Indicators of categorical columns with these numbers of levels, of which the first are the commonest.
Csr indicators(Index n, const std::vector<Index>& levels, std::uint64_t seed) {
  Random random(seed);
  std::vector<Eigen::Triplet<double>> entries;
  Index first = 0;
  for (const Index count : levels) {
    for (Index i = 0; i < n; ++i) entries.emplace_back(i, first + random.below(1 + random.below(count)), 1.0);
    first += count;
  }
  Csr X(n, first);
  X.setFromTriplets(entries.begin(), entries.end());
  return X;
}

VectorXd noisy_scores(const Csr& X, std::uint64_t seed) {
  const VectorXd w = Random(seed).normal(X.cols(), 1);
  return X * w + VectorXd(Random(seed + 1).normal(X.rows(), 1));
}

TEST_CASE("eliminating a categorical column solves the whole system") {
  const bool has_intercept = GENERATE(true, false);
  // Few rows for each level leave the links between the columns sparse, and many fill them in.
  const Csr X = GENERATE(indicators(60, {3, 50, 45}, 1), indicators(900, {4, 12, 3}, 2));
  const auto design = rl::detail::make_design(X, {}, has_intercept);
  design->standardize(VectorXd::Zero(X.cols()));
  const VectorXd h = uniform(X.rows(), 0.1, 2, 3);
  VectorXd l2 = uniform(design->cols(), 0.1, 1, 4);
  l2[X.cols()] = 0;
  rl::detail::SchurComplement schur(*design);
  REQUIRE(schur.factor(h, l2));
  const VectorXd x = (design->scale().array() != 0).select(uniform(design->cols(), -1, 1, 5), 0.0);
  const VectorXd image = design->transposed_times(h.cwiseProduct(design->times(x).col(0))).col(0) + l2.cwiseProduct(x);
  CHECK(error(schur.solve(image), x) < 1e-10);
}

TEST_CASE("least squares on dependent indicators has the least norm") {
  const Csr X = GENERATE(indicators(1500, {2500, 300, 5}, 1), indicators(9000, {2500, 30, 5}, 2));
  const VectorXd y = noisy_scores(X, 3);
  const auto model = rl::LeastSquares{}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  CHECK((X.transpose() * (y - model.predict(X))).cwiseAbs().maxCoeff() < 1e-5);
  // Adding to all levels of a column changes only the intercept, so the least norm has a sum of zero.
  CHECK(std::abs(model.coef().head(2500).sum()) < 1e-4);
  CHECK(std::abs(model.coef().tail(5).sum()) < 1e-4);
}

TEST_CASE("logistic regression is stationary on tall sparse rows, and in the span of wide ones") {
  const rl::LogisticRegression estimator{
      .lambda = 1e-3, .fit_intercept = GENERATE(true, false), .optimizer = rl::Auto{.tolerance = 1e-12}};
  const auto check = [&](const auto& X, const VectorXd& y) {
    const VectorXd weights = uniform(y.size(), 0.5, 2, 1);
    const auto model = estimator.fit(X, y, {.weights = weights});
    CHECK(model.report().status == Status::converged);
    CHECK(logistic_violation(X, y, weights, model, 0, 1e-3, estimator.fit_intercept) < 1e-6);
  };
  const Csr tall = indicators(40000, {200, 30, 5, 5}, 2);
  const VectorXd scores = noisy_scores(tall, 3);
  check(tall, (scores.array() > scores.mean()).cast<double>());
  const Data wide = binary_data(40, 1500, 4);
  check(wide.X, wide.y);
}

TEST_CASE("a tall median regression has as many rows on its plane as it has parameters, and balances the rest") {
  const Data data = regression_data(6000, 8, 5);
  const auto model =
      rl::LinearEstimator{.loss = rl::AbsoluteLoss{}, .optimizer = rl::Auto{.tolerance = 1e-12}}.fit(data.X, data.y);
  CHECK(model.report().status == Status::converged);
  const VectorXd residuals = data.y - model.predict(data.X);
  const MatrixXd A = with_ones(data.X);
  std::vector<Index> order = rl::detail::identity_order(6000);
  std::ranges::sort(order, {}, [&](Index i) { return std::abs(residuals[i]); });
  MatrixXd basis(9, 9);
  VectorXd pull = VectorXd::Zero(9);
  for (Index at = 0; at < 9; ++at) basis.col(at) = A.row(order[at]).transpose();
  for (Index at = 9; at < 6000; ++at) pull += std::copysign(1.0, residuals[order[at]]) * A.row(order[at]).transpose();
  CHECK(std::abs(residuals[order[8]]) < 1e-6);
  CHECK(basis.partialPivLu().solve(pull).cwiseAbs().maxCoeff() <= 1);
}

TEST_CASE("a tall median regression on sparse rows balances its signs, as on dense ones") {
  const Index rows = 20000;
  const bool intercept = GENERATE(true, false);
  MatrixXd X(rows, 2 + 11);
  X << uniform(rows, -1, 3, 1), uniform(rows, 1e3, 1e3 + 2, 2), MatrixXd(indicators(rows, {12}, 3)).leftCols(11);
  const VectorXd y = X * uniform(X.cols(), -1, 1, 4) + uniform(rows, -1, 1, 5);
  const rl::LinearEstimator median{.loss = rl::AbsoluteLoss{}, .fit_intercept = intercept};
  const auto model = median.fit(Csr(X.sparseView()), y);
  CHECK(model.report().status == Status::converged);
  const VectorXd residuals = y - model.predict(X);
  CHECK(error(model.report().objective, residuals.cwiseAbs().mean()) < 1e-10);
  CHECK(error(model.report().objective, median.fit(X, y).report().objective) < 1e-8);
  // In each level, only the rows on the plane can make up a difference between those above it and those below.
  const VectorXd signs = (residuals.array().abs() > 1e-6).select(residuals.cwiseSign(), 0.0);
  const VectorXd on_plane = 1 - signs.array().abs();
  CHECK(on_plane.sum() < 50);
  for (Index j = 2; j < X.cols(); ++j) CHECK(std::abs(X.col(j).dot(signs)) <= X.col(j).dot(on_plane));
}

TEST_CASE("a constant column changes neither a tall median regression nor its pace") {
  const Data data = regression_data(6000, 8, 5);
  const rl::LinearEstimator median{.loss = rl::AbsoluteLoss{}};
  const auto plain = median.fit(data.X, data.y);
  const auto padded = median.fit(with_ones(data.X), data.y);
  CHECK(padded.report().status == Status::converged);
  CHECK(error(padded.report().objective, plain.report().objective) < 1e-8);
  CHECK(padded.report().iterations <= plain.report().iterations + 2);
}

TEST_CASE("an interior-point fit that ends early reports the objective of its model") {
  const Data data = regression_data(300, 40, 6);
  const rl::Auto few{.max_iterations = GENERATE(1, 4)};
  const auto model =
      rl::LinearEstimator{.loss = rl::AbsoluteLoss{}, .penalty = {.lambda = 0.05, .l1_ratio = 1}, .optimizer = few}.fit(
          data.X, data.y, quiet);
  CHECK(model.report().status == Status::max_iterations);
  CHECK(error(model.report().objective,
              (data.y - model.predict(data.X)).cwiseAbs().mean() + 0.05 * model.coef().cwiseAbs().sum()) < 1e-12);
}

TEST_CASE("Huber regression is stationary when delta is tiny beside the noise") {
  const Data data = regression_data(5000, 30, 6);
  const VectorXd y = 1e4 * data.y;
  const auto model =
      rl::LinearEstimator{.loss = rl::HuberLoss{.delta = 1}, .optimizer = rl::Auto{.tolerance = 1e-13}}.fit(data.X, y);
  CHECK(model.report().status == Status::converged);
  const VectorXd pulls = (y - model.predict(data.X)).cwiseMax(-1).cwiseMin(1);
  CHECK(times(with_ones(data.X).transpose(), pulls).cwiseAbs().maxCoeff() < 1e-2);
}

TEST_CASE("an interior point under an L1 penalty has exact zeros, and is within its tolerance") {
  const Csr X = indicators(1500, {250, 20}, 7);
  const VectorXd y = noisy_scores(X, 8);
  const auto fit = [&](double tolerance) {
    return rl::LinearEstimator{.loss = rl::AbsoluteLoss{},
                               .penalty = {.lambda = 2.1e-3, .l1_ratio = 1},
                               .optimizer = rl::Auto{.tolerance = tolerance}}
        .fit(X, y);
  };
  const auto objective = [&](const auto& model) {
    return (y - model.predict(X)).cwiseAbs().mean() + 2.1e-3 * model.coef().cwiseAbs().sum();
  };
  const auto rough = fit(1e-6);
  CHECK(rough.report().solver == "interior point");
  CHECK(rough.report().status == Status::converged);
  CHECK(error(rough.report().objective, objective(rough)) < 1e-10);
  CHECK(objective(rough) <= objective(fit(1e-9)) * (1 + 1e-6));
  // A level with under 4 rows cannot pull as hard as the penalty.
  const VectorXd counts = X.transpose() * VectorXd::Ones(1500);
  CHECK((counts.array() >= 4 || rough.coef().array() == 0).all());
}

TEST_CASE("a category that only one fold has leaves the cross-validated errors right") {
  Data data = regression_data(200, 4, 9);
  data.X.col(3) = VectorXd::Unit(200, 7);
  const std::vector<double> lambdas{0.1, 0.001};
  const auto best =
      rl::LassoCV{.lambdas = lambdas, .folds = rl::KFold{.folds = 2, .shuffle = false}}.fit(data.X, data.y, quiet);
  for (std::size_t l = 0; l < lambdas.size(); ++l) {
    double sum = 0;
    for (const Index first : {0, 100}) {
      const auto model = rl::Lasso{.lambda = lambdas[l]}.fit(MatrixXd(data.X.middleRows(100 - first, 100)),
                                                             VectorXd(data.y.segment(100 - first, 100)));
      sum += (data.y - model.predict(data.X)).segment(first, 100).squaredNorm();
    }
    CHECK(error(best.curve().errors[l], sum / 200) < 1e-7);
  }
}

}  // namespace data_shapes
