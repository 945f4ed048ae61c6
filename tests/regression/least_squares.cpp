#include <ridgeline/regression/least_squares.hpp>

#include "oracle.hpp"

TEST_CASE("least squares reaches NIST's certified digits from raw powers") {
  for (const std::string name : test::Nist::names) {
    const test::Nist problem(name);
    const MatrixXd& X = problem.X;
    const VectorXd& y = problem.y;
    const rl::LeastSquares<> estimator{.fit_intercept = problem.has_intercept};
    for (const auto& model : {estimator.fit(X, y), estimator.fit(test::Csr(X.sparseView()), y)}) {
      VectorXd got(X.cols() + 1);
      got << model.intercept(), model.coef();
      const double digits = -std::log10(test::entrywise_error(got.tail(problem.coef.size()), problem.coef));
      CAPTURE(name, model.report().solver);
      CHECK(digits >= (name == "Filip" ? 7 : 12.5));
      CHECK(model.report().status == Status::converged);
      CHECK(model.report().rank == X.cols());
    }
  }
}

TEST_CASE("least squares gives Table 3.2 of The Elements of Statistical Learning") {
  const test::Csv prostate(test::source_file("tests/data/tables/prostate.csv"));
  MatrixXd X = prostate.values.leftCols(8);
  for (auto x : X.colwise()) {
    x.array() -= x.mean();
    x /= x.norm() / std::sqrt(96.0);
  }
  const auto model =
      rl::LeastSquares{}.fit(X, VectorXd(prostate.columns({"lpsa"})), {.weights = prostate.columns({"train"})});
  VectorXd got(9);
  got << model.intercept(), model.coef();
  const test::Json table = test::Json(test::source_file("tests/data/textbook.json"))["table_3_2"];
  CHECK((got - table["coef"].matrix()).cwiseAbs().maxCoeff() <= 0.005);
  CHECK(test::entrywise_error(got, table["recomputed"]["coef"].matrix()) < 1e-10);
}

TEST_CASE("least squares takes the least norm and reports the rank") {
  const auto [n, p, rank] =
      GENERATE(std::array<Index, 3>{60, 8, 8}, std::array<Index, 3>{60, 12, 5}, std::array<Index, 3>{10, 40, 10},
               std::array<Index, 3>{15, 40, 6}, std::array<Index, 3>{9, 9, 9}, std::array<Index, 3>{1, 3, 1});
  const bool intercept = GENERATE(true, false);
  CAPTURE(n, p, rank, intercept);
  test::Random random(n + p);
  const MatrixXd right = random.normal(rank, p) * test::uniform(p, 0.1, 30, 1).asDiagonal();
  const MatrixXd X = test::times(random.normal(n, rank), right);
  const VectorXd y = random.normal(n, 1);
  const VectorXd s = test::uniform(n, 0.5, 2, 2);
  const rl::LeastSquares<> estimator{.fit_intercept = intercept};
  for (const auto& model :
       {estimator.fit(X, y, {.weights = s}), estimator.fit(test::Csr(X.sparseView()), y, {.weights = s})}) {
    CHECK(test::error(test::parameters(model), test::ridge_by_svd(X, y, s, 0, intercept)) < 1e-10);
    CHECK(model.report().rank == std::min(rank, intercept ? n - 1 : n));
    CHECK(model.report().status == Status::converged);
  }
}

TEST_CASE("the least norm holds across columns of very different units") {
  // Columns (a, 3a, b) in units (1e9, 1e9, 1e-9): the copies share their weight as 1 to 3.
  const auto [base, y] = test::regression_data(30, 2, 3);
  MatrixXd X(30, 3);
  X << 1e9 * base.col(0), 3e9 * base.col(0), 1e-9 * base.col(1);
  const VectorXd w = test::ridge_by_svd(base, y, VectorXd::Ones(30), 0, true);
  const auto model = rl::LeastSquares{}.fit(X, y);
  CHECK(model.report().rank == 2);
  CHECK(test::entrywise_error(test::parameters(model), Eigen::Vector4d(w[0] * 1e-10, w[0] * 3e-10, w[1] * 1e9, w[2])) <
        1e-10);
}

TEST_CASE("a column that is a rounded copy of others counts as dependent") {
  auto [X, y] = test::regression_data(200, 3, 4);
  X.col(2) = X.col(1).array() + 1e6 + 0.1;
  const auto shifted = rl::LeastSquares{}.fit(X, y);
  CHECK(shifted.report().rank == 2);
  CHECK(test::error(shifted.coef()[2], shifted.coef()[1]) < 1e-8);

  Eigen::MatrixXf single = X.cast<float>();
  single.col(2) = single.col(0) + single.col(1);
  CHECK(rl::LeastSquares{}.fit(single, y).report().rank == 2);
}

TEST_CASE("three million float rows give exact coefficients") {
  Eigen::MatrixXf X(3000000, 2);
  for (Index i = 0; i < X.rows(); ++i)
    X.row(i) << static_cast<float>(2000 + i % 1001), static_cast<float>(5000 + i % 997);
  const Eigen::VectorXf y = (2 * X.col(0) - X.col(1)).array() + 7;
  const auto model = rl::LeastSquares{}.fit(X, y);
  CHECK(test::entrywise_error(test::parameters(model), Eigen::Vector3d(2, -1, 7)) < 1e-7);
  CHECK(model.report().status == Status::converged);
}
