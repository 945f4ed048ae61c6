#include <ridgeline/regression/gaussian_process.hpp>
#include <ridgeline/regression/sparse_gaussian_process.hpp>

#include "waves.hpp"

TEST_CASE("a posterior's gradient agrees with differences") {
  const auto [X, y] = test::waves(50, 2, 1);
  const auto check = [](const auto& model) {
    const Eigen::RowVector2d x(0.3, -1.1);
    const auto gradient = model.gradient(x);
    const MatrixXd moves = 1e-5 * MatrixXd::Identity(2, 2);
    const auto above = model.predict_marginal(MatrixXd(moves.rowwise() + x));
    const auto below = model.predict_marginal(MatrixXd((-moves).rowwise() + x));
    CHECK(test::error(gradient.mean, (above.mean - below.mean) / 2e-5) < 1e-7);
    CHECK(test::error(gradient.variance, (above.variance - below.variance) / 2e-5) < 1e-7);
  };
  check(rl::GaussianProcess{.kernel = test::every_smooth_kernel(), .noise = 1e-2, .mean = 1.0}.fit(X, y));
  check(rl::SparseGaussianProcess{.kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 1e-2, .inducing = 15}.fit(
      X, y));
  const std::array x{0.0, 0.0};
  CHECK_REJECTS(rl::GaussianProcess{.kernel = rl::MaternKernel{.nu = 0.5}}.fit(X, y).gradient(x), "nu = 0.5");
  CHECK_REJECTS(rl::GaussianProcess{.mean = [](const VectorXd& z) { return z[0]; }}.fit(X, y).gradient(x),
                "constant mean");
  const auto own = [](const VectorXd& a, const VectorXd& b) { return a.dot(b); };
  CHECK_REJECTS(rl::GaussianProcess{.kernel = own}.fit(X, y).gradient(x), "built-in kernel");
}

TEST_CASE("a process without rows is the refit, and positions count the rows of no weight") {
  const auto [X, y] = test::waves(30, 2, 2);
  VectorXd weights = test::uniform(30, 0.5, 2, 3);
  weights[2] = weights[25] = 0;
  const rl::GaussianProcess process{.kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 1e-2};
  const auto model = process.fit(X.topRows(20), y.head(20), {.weights = weights.head(20)})
                         .updated(X.bottomRows(10), y.tail(10), {.weights = weights.tail(10)})
                         .without({29, 0, 2, 7})
                         .without({23});  // which was row 26
  for (const Index gone : {29, 0, 7, 26}) weights[gone] = 0;
  const auto refit = process.fit(X, y, {.weights = weights});
  CHECK(test::error(model.log_evidence(), refit.log_evidence()) < 1e-12);
  CHECK(test::error(model.predict(X), refit.predict(X)) < 1e-12);
  CHECK(test::error(model.predict_joint(X).covariance, refit.predict_joint(X).covariance) < 1e-12);
  CHECK_REJECTS(model.without({25}), "no row 25");
  CHECK_REJECTS(model.without({1, 1}), "twice");
  CHECK_REJECTS(process.fit(X.topRows(1), y.head(1)).without({0}), "no rows");
  CHECK_REJECTS(rl::GaussianProcess{.noise = 0}.fit(VectorXd{{1, 1, 2}}, VectorXd{{3, 3, 4}}).without({0}),
                "noise > 0");
}

TEST_CASE("a window that slides for 100,000 steps does not drift") {
  constexpr Index window = 12;
  const auto [X, y] = test::waves(100'000 + window, 1, 4);
  const rl::GaussianProcess process{.kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 1e-4};
  auto model = process.fit(X.topRows(window), y.head(window));
  for (Index i = window; i < y.size(); ++i) model = model.updated(X.row(i), y.segment(i, 1)).without({0});
  const auto refit = process.fit(X.bottomRows(window), y.tail(window));
  CHECK(test::error(model.predict(X.topRows(50)), refit.predict(X.topRows(50))) < 1e-10);
  CHECK(test::error(model.log_evidence(), refit.log_evidence()) < 1e-10);
}

TEST_CASE("outputs that share a factorization are each their own process, and are tuned together") {
  const auto [X, y] = test::waves(40, 2, 5);
  const MatrixXd Y = (MatrixXd(40, 2) << y, y.reverse().array() / 5 + X.col(0).array().cos() + 100).finished();
  const auto all = rl::GaussianProcess{.mean = rl::TargetMean{}, .tune = true}.fit_outputs(X, Y);
  const rl::GaussianProcess each{.kernel = all.kernel(), .noise = all.noise(), .mean = rl::TargetMean{}};
  VectorXd slope = VectorXd::Zero(4);  // two lengths, the variance and the noise
  for (Index k = 0; k < 2; ++k) {
    const auto alone = each.fit(X, Y.col(k));
    CHECK(test::error(all.predict(X).col(k), alone.predict(X)) < 1e-12);
    CHECK(test::error(all.output(k).predict_interval(X).upper, alone.predict_interval(X).upper) < 1e-12);
    CHECK(test::error(all.output(k).log_evidence(), alone.log_evidence()) < 1e-12);
    slope += each.evidence(X, Y.col(k)).gradient;
  }
  CHECK(slope.norm() < 1e-4);
  CHECK(test::error(all.predict_one(X.row(3)), all.predict(X).row(3).transpose()) < 1e-12);
  CHECK_REJECTS(all.output(2), "no output 2");
  CHECK_REJECTS(each.fit(X, Y), "fit_outputs");
}
