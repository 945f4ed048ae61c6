#include <Eigen/LU>
#include <ridgeline/engine/processes/centre_ridge.hpp>
#include <ridgeline/engine/processes/sparse_process.hpp>
#include <ridgeline/ridgeline.hpp>

#include "waves.hpp"

TEST_CASE("with every row as an inducing point the sparse process is the exact one") {
  const auto [X, y] = test::waves(60, 2, 1);
  const MatrixXd queries = 1.5 * test::waves(7, 2, 2).X;
  const rl::FitOptions options{.weights = test::uniform(60, 0.5, 2, 3)};
  const rl::MaternKernel kernel{.length_scale = {1, 2}, .variance = 3};
  const auto exact = rl::GaussianProcess{.kernel = kernel, .noise = 0.1, .mean = rl::TargetMean{}}.fit(X, y, options);
  const rl::Inducing inducing = GENERATE(true, false) ? rl::Inducing(X) : rl::Inducing(100);
  const auto sparse =
      rl::SparseGaussianProcess{.kernel = kernel, .noise = 0.1, .mean = rl::TargetMean{}, .inducing = inducing}.fit(
          X, y, options);
  CHECK((sparse.report().status == Status::converged && sparse.report().jitter == 0));
  CHECK(test::error(sparse.log_evidence(), exact.log_evidence()) < 1e-10);
  CHECK(test::error(sparse.predict(queries), exact.predict(queries)) < 1e-10);
  CHECK(test::error(sparse.predict_marginal(queries).variance, exact.predict_marginal(queries).variance) < 1e-9);
  CHECK(test::error(sparse.predict_joint(queries).covariance, exact.predict_joint(queries).covariance) < 1e-9);
}

TEST_CASE("the sparse process is Titsias's, its bound is one, and far away it is the prior") {
  const auto [X, y] = test::waves(200, 2, 4);
  const rl::GaussianKernel kernel{.length_scale = GENERATE(0.5, 2.0), .variance = 2};
  const auto model = rl::SparseGaussianProcess{.kernel = kernel, .noise = 0.05, .inducing = 20}.fit(X, y);
  const MatrixXd Z = model.inducing_points();
  REQUIRE(Z.rows() == 20);
  const MatrixXd cross = rl::gram_matrix(kernel, Z, X);
  const MatrixXd Q = test::times(cross.transpose(), rl::gram_matrix(kernel, Z).partialPivLu().solve(cross));
  const auto C = MatrixXd(Q + 0.05 * MatrixXd::Identity(200, 200)).partialPivLu();
  const double density =
      -(y.dot(C.solve(y)) + (2 * std::numbers::pi * C.matrixLU().diagonal().array().abs()).log().sum()) / 2;
  CHECK(test::error(model.log_evidence(), density - (2 * 200 - Q.trace()) / (2 * 0.05)) < 1e-8);
  CHECK(model.log_evidence() < rl::GaussianProcess{.kernel = kernel, .noise = 0.05}.fit(X, y).log_evidence());
  const auto [mean, variance] = model.predict_marginal(X);
  CHECK(test::error(mean, Q * C.solve(y)) < 1e-8);
  CHECK(test::error(variance, 2 - test::times(Q, C.solve(Q)).diagonal().array()) < 1e-7);
  CHECK(model.predict_marginal(MatrixXd::Constant(1, 2, 100)).variance[0] == 2);
}

TEST_CASE("the bound's gradient agrees with differences for every kernel") {
  const auto check = []<class Data>(const auto& settings, const Data& X, const VectorXd& y, Index count) {
    using namespace rl::detail;
    const ErasedKernel kernel = erased_kernel<ItemOf<Data>>(settings);
    const auto data = observe(samples_of(X), y, test::uniform(y.size(), 0.5, 2, 6));
    const auto points = data.samples.select(identity_order(count));
    const auto source = source_of(data);
    double noise = 0.2;
    Parameters parameters = kernel->parameters(points.features());
    parameters.add("noise", noise, {}, Role::noise);
    const auto slope = [&] {
      KernelBasis basis(kernel, points);
      basis.factor_or_reject(1e-8);
      return SparsePosterior(kernel, basis, noise, source).slope(points, std::ssize(parameters.list) - 1);
    };
    VectorXd differences(parameters.list.size());
    for (Index j = 0; j < differences.size(); ++j) {
      double& value = *parameters.list[j].value;
      const double given = std::exchange(value, value * std::exp(1e-5));
      const double above = slope().value;
      value = given * std::exp(-1e-5);
      differences[j] = (above - slope().value) / 2e-5;
      value = given;
    }
    CHECK(test::error(slope().gradient, differences) < 1e-6);
  };
  const auto [X, y] = test::waves(GENERATE(30, 500), 2, 5);  // the sums are whitened early, and late
  check(test::every_smooth_kernel(), X, y, 12);
  rl::Names words;
  for (const double value : y) words.push_back(std::to_string(value));
  check(rl::AllSubstringsKernel{} + rl::SpectrumKernel{.length = 1}, words, y, 12);
}

TEST_CASE("tuning the sparse process finds the noise, in raw units, and with all rows the exact optimum") {
  auto [X, y] = test::waves(GENERATE(80, 5000), 1, 7);
  X = 1e4 * X.array() + 1e9;
  y = 50 * y.array() + 1000;
  const auto model = rl::SparseGaussianProcess{.mean = rl::TargetMean{}, .inducing = 80, .tune = true}.fit(X, y);
  CHECK(model.report().status == Status::converged);
  if (X.rows() > 80) {
    CHECK(test::error(std::sqrt(model.noise()), 50 * 0.1) < 0.03);
  } else {
    const auto exact = rl::GaussianProcess{.mean = rl::TargetMean{}, .tune = true}.fit(X, y);
    CHECK(std::abs(model.log_evidence() - exact.log_evidence()) < 1e-3);
  }
}

TEST_CASE("duplicate inducing points and tiny noise are handled, with the jitter reported") {
  const VectorXd x = VectorXd::LinSpaced(300, -3, 3);
  const VectorXd y = x.array().sin();
  const rl::GaussianKernel kernel{.length_scale = 1};
  const VectorXd points = VectorXd::LinSpaced(20, -3, 3).replicate(2, 1);
  const rl::Inducing inducing = GENERATE(true, false) ? rl::Inducing(points) : rl::Inducing(300);
  const auto model = rl::SparseGaussianProcess{.kernel = kernel, .noise = 1e-10, .inducing = inducing}.fit(x, y);
  CHECK((model.report().jitter > 0 && model.report().jitter < 1e-9));
  CHECK(test::error(model.predict(x), y) < 1e-4);
  CHECK(model.log_evidence() <= rl::GaussianProcess{.kernel = kernel, .noise = 1e-10}.fit(x, y).log_evidence());
  CHECK_REJECTS(rl::SparseGaussianProcess{.noise = 0}.fit(x, y), "noise");
  CHECK_REJECTS(rl::SparseGaussianProcess{.inducing = 0}.fit(x, y), "inducing");
  CHECK_REJECTS(rl::SparseGaussianProcess{.inducing = MatrixXd::Ones(3, 2)}.fit(x, y), "2 columns but X has 1");
}

TEST_CASE("the sparse process on chunks, in any order, is that in memory") {
  const test::Data data = test::waves(3000, 2, 8);
  const VectorXd weights = test::uniform(3000, -0.2, 2, 9).cwiseMax(0.0);
  double drift = 0;
  double step = 0;
  const rl::Chunks<double> chunks([&](const auto& add) {
    drift += step;
    for (Index first = 2500; first >= 0; first -= 500) {
      add(data.X.middleRows(first, 500), VectorXd(data.y.segment(first, 500).array() + drift),
          {.weights = weights.segment(first, 500)});
    }
  });
  const rl::SparseGaussianProcess process{
      .kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 1e-2, .mean = rl::TargetMean{}, .inducing = 30};
  const auto whole = process.fit(data.X, data.y, {.weights = weights});
  const auto streamed = process.fit(chunks);
  CHECK(streamed.inducing_points() == whole.inducing_points());
  CHECK(test::error(streamed.log_evidence(), whole.log_evidence()) < 1e-10);
  CHECK(test::error(streamed.predict(data.X), whole.predict(data.X)) < 1e-9);
  step = 1;
  CHECK_REJECTS(process.fit(chunks), "rows changed");
}

TEST_CASE("kernel ridge with centres minimizes its objective over their span, by either method") {
  const auto [X, y] = test::waves(400, 3, 10);
  const MatrixXd Y = (MatrixXd(400, 2) << y, X.col(0).cwiseAbs2().array() + 5).finished();
  const VectorXd s = test::uniform(400, 0.5, 2, 11);
  const bool has_intercept = GENERATE(false, true);
  const rl::KernelRidge ridge{.kernel = rl::GaussianKernel{.length_scale = 1},
                              .lambda = 0.3,
                              .fit_intercept = has_intercept,
                              .centers = 40,
                              .seed = 2};
  const auto model = ridge.fit(X, Y, {.weights = s});
  const MatrixXd Z = X(rl::detail::random_rows(400, 40, 2), Eigen::seqN(0, 3));
  const MatrixXd A = test::with_ones(rl::gram_matrix(ridge.kernel, X, Z)).leftCols(has_intercept ? 41 : 40);
  MatrixXd H = test::times(A.transpose(), s.asDiagonal() * A);
  H.topLeftCorner(40, 40) += 0.3 * rl::gram_matrix(ridge.kernel, Z);
  const MatrixXd fitted = test::times(A, H.partialPivLu().solve(test::times(A.transpose(), s.asDiagonal() * Y)));
  const double least = (s.asDiagonal() * Y).cwiseProduct(Y - fitted).sum();
  CHECK(model.report().status == Status::converged);
  CHECK(test::error(model.predict(X), fitted) < 1e-9);
  CHECK(test::error(model.report().objective, least) < 1e-9);

  auto data = rl::detail::observe(rl::detail::samples_of(X), Y, s);
  const auto centres = rl::detail::samples_of(Z);
  const auto kernel = rl::detail::erased_kernel<void>(ridge.kernel);
  const rl::detail::CentreRidge problem(kernel, centres, data, 0.3, has_intercept);
  CHECK(!problem.by_iteration(3, {}));
  const auto iterated = problem.by_iteration(1000, {}).value();
  CHECK(test::error(iterated.report.objective, least) < 1e-9);
  CHECK(test::error(test::times(A.leftCols(40), iterated.alpha).rowwise() + iterated.intercept.transpose(), fitted) <
        1e-5);
  CHECK_REJECTS(ridge.leave_one_out(X, y), "centers = 0");
  CHECK_REJECTS(rl::KernelRidge{.seed = 1}.fit(X, y), "seed needs");
}

TEST_CASE("the new kernel models work in float, on sparse rows, in a pipeline and in folds") {
  const auto [X, y] = test::waves(150, 1, 12);
  const Eigen::MatrixXf narrow = X.cast<float>();
  const rl::SparseGaussianProcess process{.inducing = X.topRows(8)};
  const auto model = process.fit(narrow, y);
  CHECK(test::error(model.predict(narrow).cast<double>(), process.fit(test::Csr(X.sparseView()), y).predict(X)) < 1e-5);
  CHECK(test::error(model.sample(narrow, 1).cast<double>(), model.predict(narrow).cast<double>()) < 1);
  const rl::Pipeline sparse{rl::Standardizer{}, rl::SparseGaussianProcess{.inducing = 15, .tune = true}};
  CHECK(rl::cross_validate(sparse, X, y, 3, {.metrics = {rl::Metric::r_squared}}).mean().value() > 0.95);
  const rl::Pipeline classifier{rl::Standardizer{}, rl::GaussianProcessClassification{.tune = true}};
  const VectorXd labels = (y.array() > 0).cast<double>();
  CHECK(rl::cross_validate(classifier, X, labels, 3, {.metrics = {rl::Metric::roc_auc}}).mean().value() > 0.95);
}

TEST_CASE("far from the prior mean the bound is still one") {
  const auto [X, y] = test::waves(200, 1, 13);
  const VectorXd far = y.array() + 1e6;
  const auto kernel = rl::GaussianKernel{.length_scale = 1} + rl::ConstantKernel{.variance = 1e12};
  CHECK(rl::SparseGaussianProcess{.kernel = kernel, .noise = 1e-2}.fit(X, far, test::quiet).log_evidence() <
        rl::GaussianProcess{.kernel = kernel, .noise = 1e-2}.fit(X, far, test::quiet).log_evidence());
}
