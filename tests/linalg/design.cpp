#include <ridgeline/engine/design/dense_design.hpp>
#include <ridgeline/engine/design/sparse_design.hpp>

#include "support/test.hpp"

using namespace rl::detail;

namespace {

/// Checks each operation of a design against the matrix that it stands for, formed in full.
void check_design(Design& design, const MatrixXd& X, const VectorXd& weights) {
  const Index p = X.cols();
  design.standardize(VectorXd::Zero(p));
  MatrixXd Z = test::with_ones(X(design.kept_rows(), Eigen::seqN(0, p)));
  const VectorXd s = weights(design.kept_rows()) / weights.sum();
  REQUIRE(Z.rows() == (weights.array() > 0).count());
  for (int round = 0; design.has_intercept() && round < 2; ++round) {
    for (Index j = 0; j < p; ++j) Z.col(j).array() -= Z.col(j).dot(s);
  }
  for (Index j = 0; j <= p; ++j) {
    Z.col(j) *= design.scale()[j];
    const double variance = Z.col(j).cwiseAbs2().dot(s);
    if (design.scale()[j] != 0) CHECK((variance > 0.999 && variance < 4.001));
  }
  CHECK(design.scale()[2] == 0);
  CHECK((design.scale()[3] == 0) == design.has_intercept());

  test::Random random(5);
  const MatrixXd U = random.normal(p + 1, 3);
  const MatrixXd D = random.normal(Z.rows(), 3);
  const VectorXd h = test::uniform(Z.rows(), -0.5, 1, 6).cwiseMax(0);
  const MatrixXd gram = test::times(Z.transpose(), h.asDiagonal() * Z);
  CHECK(test::error(design.times(U), test::times(Z, U)) < 1e-12);
  CHECK(test::error(design.transposed_times(D), test::times(Z.transpose(), D)) < 1e-12);
  CHECK(test::error(design.gram(h, design.all_features()), gram) < 1e-12);
  CHECK(test::error(design.gram(h, design.all_features(), Precision::single), gram) < 1e-5);
  CHECK(test::error(design.gram_diagonal(h), gram.diagonal()) < 1e-12);
  MatrixXd outer = design.outer_gram(VectorXd::Ones(p + 1));
  symmetrize(outer);
  CHECK(test::error(outer, test::times(Z.leftCols(p), Z.leftCols(p).transpose())) < 1e-12);

  MatrixXd G;
  const double sum = design.pass(U, [](Index, MatrixXd& block) { return (block *= 2).squaredNorm(); }, G);
  CHECK(test::error(sum, 4 * test::times(Z, U).squaredNorm()) < 1e-12);
  CHECK(test::error(G, 2 * test::times(Z.transpose(), test::times(Z, U))) < 1e-12);

  for (const Index outputs : {1, 2, 9, 9}) {  // the second pass reads the kept floats
    const MatrixXd V = random.normal(p + 1, outputs);
    const double rough = design.rough_pass(V, [](Index, MatrixXd& block) { return block.squaredNorm(); }, G);
    CHECK(test::error(rough, test::times(Z, V).squaredNorm()) < 1e-5);
    CHECK(test::error(G, test::times(Z.transpose(), test::times(Z, V))) < 1e-5);
  }

  const Indices some{1, 4, p - 1};
  const Indices with_last{1, 4, p - 1, p};
  const MatrixXd narrow = Z(Eigen::seqN(0, Z.rows()), with_last);
  CHECK(test::error(design.gram(h, some), gram(with_last, with_last)) < 1e-12);
  CHECK(test::error(design.times(some, U.topRows(4)), test::times(narrow, U.topRows(4))) < 1e-12);
  MatrixXd rows;
  design.copy_rows(Range{2, 5}, some, rows);
  CHECK(test::error(rows, narrow.middleRows(2, 5).transpose()) < 1e-12);

  const MatrixXd W = design.to_user(U);
  CHECK(test::error(test::times(test::with_ones(X(design.kept_rows(), Eigen::seqN(0, p))), W), test::times(Z, U)) <
        1e-7);
  CHECK(test::error(design.times(design.from_user(W)), test::times(Z, U)) < 1e-7);
}

}  // namespace

TEST_CASE("every storage of a design acts as the centred and scaled matrix") {
  const bool wide = GENERATE(false, true);
  const bool far = GENERATE(false, true);
  const bool drops_rows = GENERATE(false, true);
  const bool intercept = GENERATE(true, false);
  CAPTURE(wide, far, drops_rows, intercept);
  MatrixXd X = test::regression_data(wide ? 90 : 1100, wide ? 800 : 70, 1, 0.4).X;
  if (far) X.col(1) = test::uniform(X.rows(), 1e7, 1e7 + 100, 2);
  X.col(2).setZero();
  X.col(3).setConstant(0.1);
  X = X.cast<float>().cast<double>();
  const VectorXd weights = test::uniform(X.rows(), drops_rows ? -0.5 : 0.5, 2, 3).cwiseMax(0);

  const auto check = [&](const auto& stored) {
    const auto made = make_design(stored, weights, intercept);
    auto& design = *made;
    check_design(design, X, weights);
  };
  MatrixXd padded = MatrixXd::Constant(2 * X.rows(), X.cols() + 1, test::nan);
  Eigen::Map<MatrixXd, 0, Eigen::Stride<-1, 2>> strided(padded.data(), X.rows(), X.cols(), {padded.rows(), 2});
  strided = X;
  check(X);
  check(strided);
  check(test::RowMatrix(X));
  check(Eigen::MatrixXf(X.cast<float>()));
  check(1.0 * X);
  check(test::Csr(X.sparseView()));
  check(test::Csc(X.sparseView()));
  check(X.sparseView());
}

TEST_CASE("a sparse map may have unsorted and repeated entries but none outside it") {
  std::vector<int> starts{0, 3, 4};
  std::vector<int> columns{2, 0, 2, 1};
  std::vector<double> values{1, 5, 2, 7};
  const Eigen::Map<test::Csr> X(2, 3, 4, starts.data(), columns.data(), values.data());
  const Compressed rows = compress(X);
  CHECK(rows.index == std::vector<std::int32_t>{0, 2, 1});
  CHECK(rows.value == std::vector<double>{5, 3, 7});
  columns[3] = 3;
  CHECK_REJECTS(compress(X), "entry at (1, 3), outside");
}

TEST_CASE("a pass over many short rows of uneven length equals the plain products") {
  const Index outputs = GENERATE(1, 3, 7, 12, 21);
  const rl::detail::ThreadLimit threads(GENERATE(1, 3));
  test::Csr X = test::sparse_matrix(33333, 40, 6, 1);
  X.prune([](Index i, Index j, double) { return (i * i + j) % 3 != 0; });
  SparseDesign design({compress(X), true}, {}, false, epsilon);
  const MatrixXd U = test::Random(1).normal(41, outputs);
  const VectorXd h = test::uniform(X.rows(), 0, 1, 2);
  const auto weigh = [&](Index first, MatrixXd& block) {
    return (block = h.segment(first, block.rows()).asDiagonal() * block).sum();
  };
  const MatrixXd dense = X;
  const MatrixXd D = h.asDiagonal() * test::times(dense, U.topRows(40));
  MatrixXd G;
  CHECK(test::error(design.pass(U, weigh, G), D.sum()) < 1e-10);
  CHECK(test::error(G.topRows(40), test::times(dense.transpose(), D)) < 1e-12);
  CHECK(test::error(design.transposed_times(D).topRows(40), test::times(dense.transpose(), D)) < 1e-12);
}

TEST_CASE("a Gram matrix grows by features in any order") {
  const MatrixXd X = test::Random(1).normal(50, 70);
  const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows = X;
  Indices order = identity_order(70);
  std::reverse(order.begin() + 1, order.end() - 1);  // its ends are those of a range
  const MatrixXd ordered = X(Eigen::seqN(0, 50), order);
  const MatrixXd want = test::times(ordered.transpose(), ordered);
  for (const DenseView& view : {DenseView(X), DenseView(by_rows)}) {
    const MatrixXd G = DenseDesign(view, {}, false, epsilon).gram(VectorXd::Ones(50), order, Precision::full, 53);
    CHECK(test::error(G.block(53, 0, 17, 70), want.bottomRows(17)) < 1e-14);
    CHECK(test::error(G.block(0, 53, 70, 17), want.rightCols(17)) < 1e-14);
  }
}
