#include <ridgeline/online/online_learner.hpp>
#include <ridgeline/regression/bayesian_linear_regression.hpp>
#include <ridgeline/regression/gaussian_process.hpp>

#include "support/test.hpp"

TEST_CASE("Bayesian regression is the Gaussian process with a linear kernel") {
  const Index p = GENERATE(4, 50);
  auto [X, y] = test::regression_data(30, p, 1, 0.5);
  X.col(1).setConstant(GENERATE(0.0, 3.0));
  const MatrixXd Z = test::regression_data(7, p, 2).X;
  const rl::FitOptions options{.weights = test::uniform(30, 0.5, 2, 3)};
  const auto check = [&](const auto& model, const auto& process, double shift, double bound) {
    CHECK(test::error(model.predict(Z), process.predict(Z)) < bound);
    CHECK(test::error(model.predict_marginal(Z, rl::Noise::included).variance,
                      process.predict_marginal(Z, rl::Noise::included).variance) < bound);
    CHECK(test::error(model.log_evidence(), process.log_evidence() + shift) < bound);
  };
  const rl::LinearKernel linear{.variance = 0.5};
  check(rl::BayesianLinearRegression{.lambda = 2, .noise = 0.3, .fit_intercept = false}.fit(test::Csr(X.sparseView()),
                                                                                            y, options),
        rl::GaussianProcess{.kernel = linear, .noise = 0.3}.fit(X, y, options), 0, 1e-10);
  // A flat prior on the intercept is the limit of wide ones.
  check(rl::BayesianLinearRegression{.lambda = 2, .noise = 0.3}.fit(X, y, options),
        rl::GaussianProcess{.kernel = linear + rl::ConstantKernel{.variance = 1e7}, .noise = 0.3}.fit(X, y, options),
        std::log(2e7 * std::numbers::pi) / 2, 1e-5);
}

TEST_CASE("sequential Bayesian updates equal one fit, on timestamps too") {
  auto [X, y] = test::regression_data(40, 3, 1);
  const double offset = GENERATE(0.0, 1.7e9);
  X.col(0).array() += offset;
  const rl::BayesianLinearRegression estimator{.lambda = 0.5, .noise = 2};
  rl::OnlineLearner learner(estimator);
  for (Index i = 0; i < 40; ++i) learner.update(MatrixXd(X.row(i)), VectorXd(y.segment(i, 1)));
  const auto whole = estimator.fit(X, y);
  const double bound = offset == 0 ? 1e-12 : 1e-5;  // a score keeps the digits that the offset leaves
  CHECK(test::error(learner.model().coef(), whole.coef()) < bound);
  CHECK(test::error(learner.model().posterior().covariance(), whole.posterior().covariance()) < bound);
  CHECK(test::error(learner.model().log_evidence(), whole.log_evidence()) < bound);
}

TEST_CASE("the tuned prior and noise maximize the evidence, in any units") {
  auto [X, y] = test::regression_data(60, GENERATE(5, 80), 1);
  X.rightCols(X.cols() - 5) *= 0.01;  // else the wide fit is best with no noise at all
  X *= GENERATE(1.0, 1e-6);
  y *= 1e4;
  const rl::FitOptions options{.weights = test::uniform(60, 0.5, 2, 3)};
  const auto tuned = rl::BayesianLinearRegression{.tune = true}.fit(X, y, options);
  const auto at = [&](double lambda, double noise) {
    return rl::BayesianLinearRegression{.lambda = lambda, .noise = noise}.fit(X, y, options).log_evidence();
  };
  for (const double factor : {0.01, 0.999, 1.001, 100.0}) {
    CHECK(at(factor * tuned.lambda(), tuned.noise()) < tuned.log_evidence() + 1e-9);
    CHECK(at(tuned.lambda(), factor * tuned.noise()) < tuned.log_evidence() + 1e-9);
  }
  const auto known =
      rl::BayesianLinearRegression{.noise = 1e8, .noise_bounds = rl::Bounds::fixed(), .tune = true}.fit(X, y, options);
  CHECK(known.noise() == 1e8);
  CHECK(std::max(at(0.99 * known.lambda(), 1e8), at(1.01 * known.lambda(), 1e8)) < known.log_evidence());
}

TEST_CASE("draws of a Bayesian regression have its marginal variance") {
  const auto [X, y] = test::regression_data(10, 3, 1);
  const auto model = rl::BayesianLinearRegression{}.fit(X, y);
  const auto [mean, variance] = model.predict_marginal(X);
  const MatrixXd centred = model.sample(X, 40000, 1).colwise() - mean;
  CHECK(test::entrywise_error(centred.rowwise().squaredNorm() / 40000, variance) < 0.03);
  CHECK_REJECTS(rl::BayesianLinearRegression{.noise = 0}.fit(X, y), "noise must be > 0");
}

TEST_CASE("Bayesian tuning keeps to bounds, can be stopped, and says when the noise is below its rounding") {
  const auto [X, y] = test::regression_data(50, 3, 1);
  const rl::BayesianLinearRegression tuned{.tune = true};
  CHECK(rl::BayesianLinearRegression{.lambda_bounds = {5, 6}, .noise = 1, .tune = true}
            .fit(MatrixXd{{1}}, VectorXd{{1}})
            .lambda() == 5);
  CHECK(tuned.fit(X, y, {.on_iteration = [](const rl::Progress&) { return false; }}).report().status ==
        Status::cancelled);
  CHECK(tuned.fit(X, VectorXd(X.col(0) + 1e-9 * y), test::quiet).report().status == Status::stalled);
  CHECK(tuned.fit(X, y).predict_marginal(MatrixXd(0, 3)).variance.size() == 0);
}

TEST_CASE("a posterior's interval is its mean and 1.96 deviations, and bounds need tuning") {
  const test::Data data = test::regression_data(20, 2, 1);
  const auto check = [&](const auto& model) {
    const auto [mean, variance] = model.predict_marginal(data.X);
    const VectorXd reach = 1.959963984540054 * (variance.array() + model.noise()).sqrt();
    const auto [lower, upper] = model.predict_interval(data.X);
    CHECK(test::error(lower, mean - reach) < 1e-12);
    CHECK(test::error(upper, mean + reach) < 1e-12);
  };
  check(rl::BayesianLinearRegression{}.fit(data.X, data.y));
  check(rl::GaussianProcess{}.fit(data.X, data.y));
  CHECK_REJECTS((rl::BayesianLinearRegression{.lambda = 1, .lambda_bounds = {5, 6}}.fit(data.X, data.y)),
                "needs tune = true");
  CHECK_REJECTS((rl::GaussianProcess{.noise = 1, .noise_bounds = {1, 2}}.fit(data.X, data.y)), "needs tune = true");
}
