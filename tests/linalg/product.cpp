#include <ridgeline/engine/linalg/large_cholesky.hpp>

#include "support/test.hpp"

TEST_CASE("the product kernel equals Eigen's product at every edge of its blocks") {
  using namespace rl::detail;
  const Index m = GENERATE(1, 4, 8, 11, 16, 25, 40, 101);
  const Index n = GENERATE(1, 6, 17, 270);
  const Index depth = GENERATE(1, 200);
  const Matrix A = Random(1).normal(m, depth);
  const Matrix B = Random(2).normal(depth, n);
  CHECK(test::error(products(rows_in(A), columns_in(B)), test::times(A, B)) < 1e-14);
  CHECK(test::error(products(columns_in(Matrix(A.transpose())), rows_in(Matrix(B.transpose()))), test::times(A, B)) <
        1e-14);
  for (const Precision precision : {Precision::full, Precision::single}) {
    Matrix G = sum_outer_products(depth, m, precision, [&](Range some, Matrix& block) {
      return rows_in(block = A.middleCols(some.first, some.size));
    });
    symmetrize(G);
    CHECK(test::error(G, test::times(A, A.transpose())) < (precision == Precision::full ? 1e-14 : 1e-6));
  }
}

TEST_CASE("every kernel that this processor has equals Eigen's product, and fused ones give the same bits") {
  using namespace rl::detail;
  const Index m = GENERATE(1, 5, 12, 17, 49, 101);
  const Index n = GENERATE(3, 8, 70);
  const Matrix A = Random(1).normal(m, 200);
  const Matrix B = Random(2).normal(200, n);
  std::vector<TileKernel<double>> kernels = available_kernels<double>();
  kernels.push_back(eigen_kernel<double>());
  for (const TileKernel<double>& kernel : kernels) {
    CAPTURE(m, n, kernel.height);
    Matrix C = Matrix::Zero(m, n);
    add_product(C.data(), m, 1, rows_in(A), columns_in(B), kernel);
    CHECK(test::error(C, test::times(A, B)) < 1e-14);
    if (kernel.is_fused) CHECK(C == products(rows_in(A), columns_in(B)));
  }
  for (const TileKernel<float>& kernel : available_kernels<float>()) {
    Packed<float> packed(m, 200, kernel);
    packed.pack(rows_in(A));
    Eigen::MatrixXf G = Eigen::MatrixXf::Zero(m, m);
    packed.add_products(packed, 1, G.data(), m);
    CHECK(test::error(G.cast<double>(), test::times(A, A.transpose())) < 1e-6);
  }
}
