#include <ridgeline/io/model_file.hpp>

#include "draws.hpp"

TEST_CASE("kernel models with no settings predict a house's price") {
  const MatrixXd houses{{50, 1}, {70, 2}, {80, 2}, {120, 4}, {150, 4}};
  const MatrixXd house{{100, 3}};
  const VectorXd prices{{150, 205, 230, 345, 410}};
  CHECK(std::abs(rl::GaussianProcess{}.fit(houses, prices).predict(house)[0] - 288) < 25);
  CHECK(std::abs(rl::SparseGaussianProcess{}.fit(houses, prices).predict(house)[0] - 288) < 25);
  CHECK(std::abs(rl::KernelRidge{}.fit(houses, prices).predict(house)[0] - 288) < 25);
  CHECK_REJECTS(rl::GaussianProcess{}.fit(house, prices.head(1)), "one row");
}

TEST_CASE("a process fits what is left out, keeps what is given, and says which") {
  const MatrixXd X = test::noise(150, 2, 1) * Eigen::Vector2d(1e3, 1e-3).asDiagonal();
  const VectorXd y = 500 + 40 * (X.col(0) / 500).array().sin() + 2 * test::noise(150, 1, 2).array();
  const auto open = rl::GaussianProcess{}.fit(X, y);
  CHECK(open.report().status == Status::converged);
  CHECK(test::error(open.noise(), 4) < 0.25);
  CHECK(open.kernel().length_scale[1] / 1e-3 > 10 * open.kernel().length_scale[0] / 1e3);
  CHECK(open.report().setting("length_scale").values.size() == 2);
  CHECK(test::used(rl::parse_model(rl::to_json(open)), "noise") == open.noise());

  const auto partly = rl::GaussianProcess{.kernel = rl::GaussianKernel{.variance = 900}, .noise = 3}.fit(X, y);
  CHECK((partly.noise() == 3 && partly.kernel().variance == 900));
  CHECK_REJECTS(partly.report().setting("noise"), "did not estimate");

  // With the length and the noise given, it is the textbook formula at a variance of 1 and a mean of 0.
  const rl::GaussianKernel kernel{.length_scale = 700};
  const MatrixXd K = rl::gram_matrix(kernel, X, X);
  const auto textbook = rl::GaussianProcess{.kernel = kernel, .noise = 0.1}.fit(X, y);
  const VectorXd alpha = textbook.predict(X);
  CHECK(test::error(test::times(K, y - alpha) / 0.1, alpha) < 1e-7);
  CHECK(textbook.report().setting("variance").source == "assumed");
  CHECK(test::error(rl::KernelRidge{.kernel = kernel, .lambda = 0.1}.fit(X, y).predict(X), alpha) < 1e-9);
}

TEST_CASE("a period that is left out is found") {
  const MatrixXd hours = 100 * test::noise(120, 1, 3);
  const VectorXd y = (hours * (2 * std::numbers::pi / 24)).array().sin() + 0.1 * test::noise(120, 1, 4).array();
  CHECK(test::error(rl::GaussianProcess{.kernel = rl::PeriodicKernel{}}.fit(hours, y).kernel().period, 24) < 0.01);
}

TEST_CASE("Bayesian regression's intervals hold their share of rows in any currency") {
  const test::Plane data(400);
  const VectorXd dollars = 1e4 * data.y;
  const auto model = rl::BayesianLinearRegression{}.fit(data.X, dollars);
  const auto band = model.predict_interval(data.X);
  CHECK((dollars.array() >= band.lower.array() && dollars.array() <= band.upper.array()).count() >= 368);
  CHECK(test::error(model.noise(), 9e6) < 0.15);
  CHECK(rl::BayesianLinearRegression{.noise = 5e6}.fit(data.X, dollars).noise() == 5e6);
}

TEST_CASE("a sparse process with many points is tuned as the exact one is") {
  const MatrixXd X = test::noise(150, 2, 5);
  const VectorXd y = (3 * X.col(0)).array().sin() + 0.1 * test::noise(150, 1, 6).array();
  const auto sparse = rl::SparseGaussianProcess{.inducing = 1100}.fit(X, y);
  CHECK(test::error(sparse.noise(), rl::GaussianProcess{}.fit(X, y).noise()) < 1e-3);
  CHECK(test::error(sparse.noise(), 0.01) < 0.3);
}

TEST_CASE("a sparse process gives a rare region its points") {
  MatrixXd X = test::noise(10000, 1, 5);
  for (int i = 0; i < 5; ++i) X(100 + 997 * i, 0) = 20 + 0.1 * i;
  const rl::SparseGaussianProcess process{.kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 0.01};
  CHECK(std::abs(process.fit(X, VectorXd(X.array().sin())).predict(MatrixXd{{20.2}})[0] - std::sin(20.2)) < 0.05);
}
