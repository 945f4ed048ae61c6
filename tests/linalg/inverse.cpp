#include <ridgeline/engine/linalg/inverse.hpp>
#include <ridgeline/engine/linalg/sparse_cholesky.hpp>
#include <ridgeline/views/sparse_input.hpp>

#include "support/test.hpp"

using namespace rl::detail;

namespace {

MatrixXd square_of_lower(const MatrixXd& L) {
  const MatrixXd lower = L.triangularView<Eigen::Lower>();
  return test::times(lower, lower.transpose());
}

}  // namespace

TEST_CASE("Cholesky and QR by blocks both give a root of the Gram matrix") {
  const Index n = GENERATE(1, 64, 150);
  const MatrixXd B = test::Random(1).normal(n, 3 * n + 200);
  const MatrixXd H = test::times(B, B.transpose());
  MatrixXd L = H;
  REQUIRE(factor_cholesky(L));
  CHECK(test::error(square_of_lower(L), H) < 1e-14);
  const auto fill_block = [&](Range range, MatrixXd& block) { block = B.middleCols(range.first, range.size); };
  CHECK(test::error(square_of_lower(triangular_root(B.cols(), n, fill_block)), H) < 1e-14);

  VectorXd x = H.col(0);
  solve_cholesky(L, x);
  CHECK(test::error(x, VectorXd::Unit(n, 0)) < 1e-13);
}

TEST_CASE("deleting from a Cholesky factor gives the factor of the smaller matrix") {
  const Index gone = GENERATE(0, 2, 5);
  const MatrixXd B = test::Random(2).normal(6, 20);
  const MatrixXd H = test::times(B, B.transpose());
  MatrixXd L = H;
  REQUIRE(factor_cholesky(L));
  delete_from_cholesky(L, 6, gone);
  Indices kept{0, 1, 2, 3, 4, 5};
  std::erase(kept, gone);
  CHECK(test::error(square_of_lower(L.topLeftCorner(5, 5)), H(kept, kept)) < 1e-14);
}

TEST_CASE("Cholesky refuses NaN and singular matrices") {
  MatrixXd H = MatrixXd::Identity(100, 100);
  H(90, 3) = test::nan;
  CHECK_FALSE(factor_cholesky(H));
  for (int seed = 0; seed < 20; ++seed) {
    const MatrixXd B = test::Random(seed).normal(10, 9);
    CHECK_FALSE(Inverse::by_cholesky(test::times(B, B.transpose()), 1e-12).has_value());
  }
}

TEST_CASE("the inverse by QR gives the solution of least norm in its metric") {
  test::Random random(3);
  const MatrixXd right = random.normal(4, 9);
  const MatrixXd A = test::times(random.normal(12, 4), right);
  const MatrixXd H = test::times(A.transpose(), A);
  const VectorXd metric = test::uniform(9, 0.1, 10, 4);
  const Inverse inverse = Inverse::by_qr(A, VectorXd::Constant(9, 1e-13), metric, VectorXd::Zero(9));
  CHECK(inverse.rank() == 4);
  // The least-norm solutions are the vectors whose product with metric^2 lies in the row space.
  const VectorXd x = test::times(A.transpose(), random.normal(12, 1)).cwiseQuotient(metric.cwiseAbs2());
  CHECK(test::error(inverse.solve(test::times(H, x)), x) < 1e-10);
}

TEST_CASE("a sparse Cholesky factor solves its system, however the work is split with the dense part") {
  using namespace rl::detail;
  const Index size = GENERATE(1, 40, 400);
  const Index per_row = GENERATE(1, 2, 6);
  const Index most_dense = GENERATE(30, 1000);
  CAPTURE(size, per_row, most_dense);
  const MatrixXd A = test::sparse_matrix(size, size, std::min(per_row, size), 1);
  MatrixXd H = test::times(A.transpose(), A) + 0.01 * MatrixXd::Identity(size, size);
  const VectorXd x = test::Random(2).normal(size, 1);
  SparseCholesky factor(compress(test::Csr(H.sparseView())), most_dense);
  if (size == 400 && per_row == 6 && most_dense == 30 && factor.cost() == infinity) return;  // it fills up
  REQUIRE(factor.cost() < infinity);
  REQUIRE(factor.factor(compress(test::Csr(H.sparseView()))));
  CHECK(test::error(factor.solve(test::times(H, x)), x) < 1e-9);
  H(size / 2, size / 2) = -1;
  CHECK_FALSE(factor.factor(compress(test::Csr(H.sparseView()))));
}
