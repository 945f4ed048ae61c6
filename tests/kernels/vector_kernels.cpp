#include <Eigen/Eigenvalues>
#include <numbers>
#include <ridgeline/kernels/kernels.hpp>

#include "support/test.hpp"

namespace {

using Formula = std::function<double(const VectorXd&, const VectorXd&)>;

MatrixXd by_formula(const Formula& formula, const MatrixXd& X, const MatrixXd& Z) {
  MatrixXd K(X.rows(), Z.rows());
  for (Index i = 0; i < K.size(); ++i) K(i) = formula(X.row(i % X.rows()), Z.row(i / X.rows()));
  return K;
}

bool is_semidefinite(const MatrixXd& K) {
  const VectorXd spectrum = Eigen::SelfAdjointEigenSolver<MatrixXd>(K, Eigen::EigenvaluesOnly).eigenvalues();
  return K == K.transpose() && spectrum.minCoeff() > -1e-13 * spectrum.maxCoeff();
}

template <class Kernel>
void check_kernel(const Kernel& kernel, const MatrixXd& X, const Formula& formula) {
  CAPTURE(typeid(Kernel).name(), X.cols());
  const MatrixXd want = by_formula(formula, X, X);
  const MatrixXd K = rl::gram_matrix(kernel, X);
  const test::Csr sparse = X.sparseView();
  CHECK(test::error(K, want) < 1e-12);
  CHECK(is_semidefinite(K));
  CHECK(test::error(rl::gram_matrix(kernel, sparse), want) < 1e-12);
  CHECK(test::error(rl::gram_matrix(kernel, MatrixXd(X.topRows(5)), sparse), want.topRows(5)) < 1e-12);
  CHECK(std::abs(kernel(VectorXd(X.row(1)), VectorXd(X.row(2))) - want(1, 2)) < 1e-12 * want.maxCoeff());
}

}  // namespace

TEST_CASE("each vector kernel equals its formula and is positive semi-definite, dense or sparse") {
  const Index d = GENERATE(1, 3, 40);
  const MatrixXd X = test::regression_data(d == 3 ? 140 : 30, d, 1, d == 40 ? 0.08 : 1).X;
  const VectorXd lengths = test::uniform(d, 1, 3, 2);
  const MatrixXd A = test::Random(3).normal(2, d);
  using V = const VectorXd&;
  const auto r = [&](V x, V z) { return (x - z).cwiseQuotient(lengths).norm(); };
  const auto bell = [](V x, V z) { return std::exp(-(x - z).squaredNorm() / 8); };

  check_kernel(rl::GaussianKernel{.length_scale = 2}, X, bell);
  check_kernel(rl::GaussianKernel{.length_scale = lengths, .variance = 3}, X,
               [&](V x, V z) { return 3 * std::exp(-r(x, z) * r(x, z) / 2); });
  for (const double nu : {0.5, 1.5, 2.5}) {
    check_kernel(rl::MaternKernel{.nu = nu, .length_scale = lengths}, X, [&](V x, V z) {
      const double s = std::sqrt(2 * nu) * r(x, z);
      return s == 0 ? 1 : std::pow(2, 1 - nu) / std::tgamma(nu) * std::pow(s, nu) * std::cyl_bessel_k(nu, s);
    });
  }
  check_kernel(rl::RationalQuadraticKernel{.alpha = 0.7, .length_scale = lengths}, X,
               [&](V x, V z) { return std::pow(1 + r(x, z) * r(x, z) / 1.4, -0.7); });
  check_kernel(rl::PeriodicKernel{.period = 1.7, .length_scale = 2, .variance = 3}, X, [](V x, V z) {
    return 3 * std::exp(-((x - z).array() * std::numbers::pi / 1.7).sin().square().sum() / 2);
  });
  check_kernel(rl::LinearKernel{.variance = 2}, X, [](V x, V z) { return 2 * x.dot(z); });
  check_kernel(rl::LinearKernel{.A = A}, X,
               [&](V x, V z) { return test::times(A, x).col(0).dot(test::times(A, z).col(0)); });
  check_kernel(rl::PolynomialKernel{.degree = 3, .offset = 0.5}, X,
               [](V x, V z) { return std::pow(x.dot(z) + 0.5, 3); });
  check_kernel(2 * rl::LinearKernel{} * bell + rl::ConstantKernel{.variance = 4}, X,
               [&](V x, V z) { return 2 * x.dot(z) * bell(x, z) + 4; });
}

TEST_CASE("distances do not cancel on timestamps, in few features or many") {
  const Index d = GENERATE(2, 30);
  MatrixXd X = (8 * test::Random(1).normal(300, d)).array().round();
  for (Index i = 0; i < X.rows(); i += 2) X(i, 0) += 1e9;  // two distant clusters, so that no one centre helps
  X.col(0).array() += 1.7e12;
  const auto distance = [](const VectorXd& x, const VectorXd& z) { return (x - z).norm(); };
  const MatrixXd want = (-by_formula(distance, X, X) / 50).array().exp();
  CHECK(test::error(rl::gram_matrix(rl::MaternKernel{.nu = 0.5, .length_scale = 50}, X), want) < 1e-13);
  const MatrixXd hours{{1.7e9}, {1.7e9 + 86400 * 365.0}, {1.7e9 + 43200}};
  CHECK(test::error(rl::gram_matrix(rl::PeriodicKernel{.period = 86400}, hours).col(0),
                    VectorXd{{1, 1, std::exp(-2)}}) < 1e-14);
}

TEST_CASE("bad kernel settings and values are named") {
  const MatrixXd X = test::Random(1).normal(4, 2);
  CHECK_REJECTS(rl::gram_matrix(rl::GaussianKernel{.length_scale = {1, 2, 3}}, X),
                "length_scale has 3 entries but X has 2");
  CHECK_REJECTS(rl::gram_matrix(rl::GaussianKernel{.length_scale = 0}, X), "length_scale must be > 0");
  CHECK_REJECTS(rl::gram_matrix(rl::MaternKernel{.nu = 2}, X), "nu must be");
  CHECK_REJECTS(rl::gram_matrix(-1 * rl::LinearKernel{}, X), "left.variance must be > 0");
  CHECK_REJECTS(rl::gram_matrix(rl::LinearKernel{.A = MatrixXd::Ones(2, 3)}, X), "A has 3 columns");
  CHECK_REJECTS(rl::gram_matrix(rl::PolynomialKernel{}, MatrixXd(1e100 * X)), "the kernel is inf on samples 0 and 0");
  CHECK_REJECTS(rl::gram_matrix([](const VectorXd& x, const VectorXd&) { return x[0]; }, X), "not symmetric");
  CHECK_REJECTS(rl::gram_matrix(rl::GaussianKernel{}, X, MatrixXd(X.leftCols(1))), "Z has 1");
  CHECK_REJECTS(rl::gram_matrix(rl::GaussianKernel{}, MatrixXd{{1, test::nan}}), "X(0, 1) is NaN");
  CHECK(rl::gram_matrix(rl::MaternKernel{}, MatrixXd(1e200 * X)) == MatrixXd::Identity(4, 4));
}
