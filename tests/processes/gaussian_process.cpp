#include <Eigen/LU>
#include <ridgeline/online/online_learner.hpp>
#include <ridgeline/regression/gaussian_process.hpp>
#include <ridgeline/regression/kernel_ridge.hpp>

#include "support/allocations.hpp"
#include "support/test.hpp"

TEST_CASE("the posterior and the evidence equal the textbook's formulas, and the mean is kernel ridge") {
  const auto [X, y] = test::regression_data(280, 2, 1);
  const MatrixXd Z = test::regression_data(150, 2, 2).X;
  const VectorXd weights = test::uniform(280, 0.5, 2, 3);
  const rl::GaussianKernel kernel{.length_scale = {1, 2}, .variance = 3};
  const auto trend = [](const VectorXd& x) { return 2 * x[0]; };
  const auto model = rl::GaussianProcess{.kernel = kernel, .noise = 0.4, .mean = trend}.fit(X, y, {.weights = weights});

  MatrixXd K = rl::gram_matrix(kernel, X);
  K.diagonal() += 0.4 * weights.cwiseInverse();
  const Eigen::PartialPivLU<MatrixXd> lu(K);
  const MatrixXd cross = rl::gram_matrix(kernel, X, Z);
  const MatrixXd residuals = y - 2 * X.col(0);
  const MatrixXd alpha = lu.solve(residuals);
  const VectorXd mean = test::times(cross.transpose(), alpha) + 2 * Z.col(0);
  const MatrixXd covariance = rl::gram_matrix(kernel, Z) - test::times(cross.transpose(), lu.solve(cross));
  const double log_determinant = lu.matrixLU().diagonal().array().abs().log().sum();

  CHECK(test::error(model.predict(Z), mean) < 1e-11);
  CHECK(test::error(model.predict_one(Z.row(4)), mean[4]) < 1e-11);
  CHECK(test::error(model.predict_marginal(Z).mean, mean) < 1e-11);
  CHECK(test::error(model.predict_marginal(Z).variance, covariance.diagonal()) < 1e-11);
  CHECK(test::error(model.predict_marginal(MatrixXd(Z.topRows(1)), rl::Noise::included).variance[0],
                    covariance(0, 0) + 0.4) < 1e-11);
  CHECK(test::error(model.predict_joint(Z).covariance, covariance) < 1e-11);
  CHECK(test::error(model.log_evidence(),
                    -(residuals.col(0).dot(alpha.col(0)) + log_determinant + 280 * std::log(2 * std::numbers::pi)) /
                        2) < 1e-12);
  const auto ridge = rl::KernelRidge{.kernel = kernel, .lambda = 0.4}.fit(X, y);
  CHECK(test::error(rl::GaussianProcess{.kernel = kernel, .noise = 0.4}.fit(X, y).predict(Z), ridge.predict(Z)) <
        1e-12);
}

TEST_CASE("each hard case of a Gaussian process gets its exact answer") {
  const std::string name = GENERATE("gp_duplicates_no_noise", "gp_duplicates_small_noise", "gp_offset_float");
  const test::Json problem(test::source_file("tests/data/cases/" + name + ".json"));
  const test::Json expect = problem["expect"];
  const rl::GaussianProcess process{.kernel = {.length_scale = problem["options"]["length_scale"].number()},
                                    .noise = problem["options"]["noise"].number()};
  const auto check = [&]<class Scalar>(Scalar) {
    const Eigen::MatrixX<Scalar> X = problem["X"].matrix().cast<Scalar>();
    const VectorXd y = problem["y"].matrix();
    if (expect.has("error")) return CHECK_REJECTS(process.fit(X, y), expect["error"].text());
    const auto model = process.fit(X, y);
    const auto [mean, variance] =
        model.predict_marginal(Eigen::MatrixX<Scalar>(problem["X_test"].matrix().cast<Scalar>()));
    CHECK(model.report().status == Status::converged);
    CHECK(model.report().jitter == 0);
    CHECK(test::entrywise_error(mean.template cast<double>(), expect["predict"].matrix()) < expect["rtol"].number());
    CHECK(test::entrywise_error(variance.template cast<double>().cwiseSqrt(), expect["std"].matrix()) <
          expect["rtol"].number());
  };
  problem["scalar"].text() == "float" ? check(0.0F) : check(0.0);
}

TEST_CASE("without noise the posterior interpolates, reports its jitter, and has no negative variance") {
  const MatrixXd X = VectorXd::LinSpaced(200, 0, 5);
  const VectorXd y = X.array().sin();
  const auto model = rl::GaussianProcess{.noise = 0}.fit(X, y);
  const MatrixXd Z = VectorXd::LinSpaced(777, 0, 5);
  const auto [mean, variance] = model.predict_marginal(Z);
  CHECK(model.report().status == Status::converged);
  CHECK(model.report().jitter > 0);
  CHECK(test::error(mean, Z.array().sin()) < 1e-6);
  CHECK(variance.minCoeff() >= 0);
  CHECK(test::error(model.sample(MatrixXd(X.topRows(50)), 1), y.head(50)) < 1e-4);

  const auto few = rl::GaussianProcess{.noise = 0}.fit(MatrixXd{{0}, {1}, {0}}, VectorXd{{2, 3, 2}});
  CHECK(few.report().jitter == 0);
  CHECK(few.updated(MatrixXd{{1}}, VectorXd{{3}}).log_evidence() == few.log_evidence());
  CHECK_REJECTS(few.updated(MatrixXd{{1}}, VectorXd{{4}}), "noise > 0");
  CHECK(few.updated(MatrixXd{{1 + 1e-12}}, VectorXd{{4}}, test::quiet).report().status == Status::stalled);
}

TEST_CASE("adding observations one by one, or in batches, equals one fit") {
  const auto [X, y] = test::regression_data(200, 2, 1);
  const VectorXd weights = test::uniform(200, 0.5, 2, 3);
  const rl::GaussianProcess process{.kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 0.1, .mean = 2};
  rl::OnlineLearner learner(process);
  for (Index first = 0, size = 1; first < 200; first += size, size = first < 50 ? 1 : 150) {
    learner.update(MatrixXd(X.middleRows(first, size)), VectorXd(y.segment(first, size)),
                   {.weights = weights.segment(first, size)});
  }
  CHECK_REJECTS(learner.update(MatrixXd{{0, test::nan}}, VectorXd{{1}}), "NaN");
  const auto whole = process.fit(X, y, {.weights = weights});
  CHECK(test::error(learner.model().predict(X), whole.predict(X)) < 1e-11);
  CHECK(test::error(learner.model().predict_marginal(X).variance, whole.predict_marginal(X).variance) < 1e-11);
  CHECK(test::error(learner.model().log_evidence(), whole.log_evidence()) < 1e-12);
}

TEST_CASE("draws have the mean and covariance of the prior and the posterior, and follow from the seed") {
  const auto [X, y] = test::regression_data(5, 1, 1);
  const MatrixXd Z{{-1}, {0}, {0}, {0.5}, {3}};
  const rl::GaussianProcess process{.noise = 0.3, .mean = 2.0};
  const auto check = [](const MatrixXd& draws, const VectorXd& mean, const MatrixXd& covariance) {
    const MatrixXd centred = draws.colwise() - mean;
    CHECK(centred.rowwise().mean().cwiseAbs().maxCoeff() < 0.025);
    CHECK(test::error(test::times(centred, centred.transpose()) / 40000, covariance) < 0.03);
  };
  check(process.sample_prior(Z, 40000, 1), VectorXd::Constant(5, 2), rl::gram_matrix(process.kernel, Z));
  const auto model = process.fit(X, y);
  for (const rl::Noise noise : {rl::Noise::excluded, rl::Noise::included}) {
    check(model.sample(Z, 40000, 1, noise), model.predict(Z), model.predict_joint(Z, noise).covariance);
  }
  CHECK(model.sample(Z, 2, 7) == model.sample(Z, 2, 7));
  CHECK(model.sample(Z, 2, 7) != model.sample(Z, 2, 8));
}

TEST_CASE("marginal predictions form no matrix over all the queries") {
  const auto data = test::regression_data(200, 2, 1);
  const auto model = rl::GaussianProcess{}.fit(data.X, data.y);
  const MatrixXd Z = test::Random(2).normal(50000, 2);
  const rl::detail::ThreadLimit threads(2);
  const auto used = test::allocations_in([&] { static_cast<void>(model.predict_marginal(Z)); });
  SKIP_UNLESS(used, "a way to watch malloc");
  CHECK(used->peak_bytes < 50000 * 200 * 8 / 10);
}
