#include <ridgeline/ridgeline.hpp>

#include "support/in_chunks.hpp"
#include "support/test.hpp"

namespace {

/// The second column is `value`, or in every third row the next number above it.
template <class Scalar>
Eigen::MatrixX<Scalar> with_rounded_constant(Scalar value) {
  Eigen::MatrixX<Scalar> X = test::Random(1).normal(60, 2).cast<Scalar>();
  for (Index i = 0; i < 60; ++i) X(i, 1) = i % 3 == 0 ? std::nextafter(value, 2 * value) : value;
  return X;
}

}  // namespace

TEST_CASE("a column that is constant up to rounding gets no coefficient") {
  const MatrixXd X = with_rounded_constant(GENERATE(0.3, -7e-40, 1e20));
  const VectorXd y = 2 * X.col(0) + test::Random(2).normal(60, 1);
  const VectorXd labels = (y.array() > 0).cast<double>();
  CHECK(rl::LeastSquares{}.fit(X, y).coef()[1] == 0);
  CHECK(rl::LeastSquares{}.fit(test::Csc(X.sparseView()), y).coef()[1] == 0);
  CHECK(rl::LeastSquares{}.fit(with_rounded_constant(0.3F), y).coef()[1] == 0);
  CHECK(rl::Lasso{.lambda = 1e-3}.fit(X, y).coef()[1] == 0);
  CHECK(rl::LogisticRegression{.lambda = 0}.fit(X, labels).coef()(1) == 0);
  CHECK(rl::LinearDiscriminant{}.fit(X, labels).coef()(1) == 0);
  CHECK(rl::LeastSquaresInference{}.fit(X, y, test::quiet).left_out() == rl::Names{"x1"});
  CHECK_FALSE(rl::r_squared(VectorXd(X.col(1)), y).is_defined());

  // Each chunk is exactly constant, and only their means differ.
  rl::Accumulator rows;
  for (Index i = 0; i < 60; ++i) rows.add(MatrixXd(X.row(i)), VectorXd(y.segment(i, 1)));
  CHECK(rl::LeastSquares{}.fit(rows).coef()[1] == 0);
}

TEST_CASE("feature maps and kernels see a rounded constant as an exact one") {
  const double value = GENERATE(0.3, 1e20);
  const MatrixXd X = with_rounded_constant(value);
  MatrixXd exact = X;
  exact.col(1).setConstant(value);
  const auto check_map = [&](const auto& map) {
    CHECK(test::error(map.fit(X).transform(X), map.fit(exact).transform(exact)) < 1e-15);
  };
  check_map(rl::Standardizer{});
  check_map(rl::LegendreFeatures{});
  check_map(rl::SplineFeatures{});
  check_map(rl::OneHot{.columns = {1}});

  // Tuning would otherwise find a length scale at which the rounding predicts y.
  const VectorXd y = X.col(0).array().sin() + (X.col(1).array() > value).cast<double>();
  const rl::GaussianProcess process{.kernel = rl::GaussianKernel{.length_scale = {1.0, 1.0}}, .tune = true};
  CHECK(test::error(process.fit(X, y).log_evidence(), process.fit(exact, y).log_evidence()) < 1e-9);
}

TEST_CASE("a column that varies in one row, or by a few more digits, is no constant") {
  MatrixXd X = MatrixXd::Constant(10000, 1, 1.0);
  X(17) += 100 * std::numeric_limits<double>::epsilon();  // its deviation is about one rounding
  const VectorXd y = VectorXd::Unit(10000, 17);
  CHECK(test::error(rl::LeastSquares{}.fit(X, y).coef()[0], 1 / (X(17) - 1)) < 1e-9);
  CHECK(test::error(rl::LeastSquares{}.fit(test::Csc(X.sparseView()), y).coef()[0], 1 / (X(17) - 1)) < 1e-9);
}
