#include <ridgeline/losses/constraint.hpp>
#include <ridgeline/losses/simplex.hpp>
#include <ridgeline/losses/soft_threshold.hpp>

#include "support/test.hpp"

TEST_CASE("the simplex maps give known values") {
  const Eigen::Vector<double, 5> z(1.0716, -1.1221, -0.3288, 0.3368, 0.0425);
  CHECK(test::error(rl::sparsemax(z), Eigen::Vector<double, 5>(0.8674, 0, 0, 0.1326, 0)) < 1e-15);
  CHECK(test::error(rl::softmax(z, 2), (z / 2).array().exp() / (z / 2).array().exp().sum()) < 1e-15);
  CHECK(rl::sparsemax(Eigen::Vector3d(1, 0.5, -test::inf)) == Eigen::Vector3d(0.75, 0.25, 0));
  CHECK(rl::sparsemax(Eigen::Vector2f(3e8F, 1e8F)) == Eigen::Vector2f(1, 0));
  CHECK(rl::softmax(Eigen::Vector3d(1e308, -1e308, -test::inf)) == Eigen::Vector3d(1, 0, 0));
  CHECK(rl::argmax(Eigen::RowVector3d(2, 1, 2)) == Eigen::RowVector3d(0.5, 0, 0.5));
  CHECK(test::entrywise_error(rl::log_softmax(Eigen::Vector2d(0, -590)), Eigen::Vector2d(-std::exp(-590), -590)) <
        1e-15);
  CHECK(rl::soft_threshold(Eigen::Vector3d(3, -0.5, -2), 1) == Eigen::Vector3d(2, 0, -1));
  CHECK(rl::soft_threshold(-3.0, 1) == -2);
  CHECK_REJECTS(rl::sparsemax(Eigen::Vector2d(-test::inf, -test::inf)), "every score of row 0 is -inf");
  CHECK_REJECTS(rl::softmax(Eigen::Vector2d(0, test::nan)), "score 1 of row 0 is NaN");
  CHECK_REJECTS(rl::softmax(z, -1), "temperature");
  CHECK_REJECTS(rl::softmax(VectorXd()), "no scores");
}

TEST_CASE("the simplex maps ignore shifts, follow permutations and have both temperature limits") {
  const MatrixXd Z = test::Random(GENERATE(range(0, 10))).normal(4, 7);
  const MatrixXd reversed = Z.rowwise().reverse();
  for (const auto map : {+[](const MatrixXd& z, double t) -> MatrixXd { return rl::softmax(z, t); },
                         +[](const MatrixXd& z, double t) -> MatrixXd { return rl::sparsemax(z, t); }}) {
    const MatrixXd P = map(Z, 1);
    CHECK((P.minCoeff() >= 0 && test::error(P.rowwise().sum(), VectorXd::Ones(4)) < 1e-15));
    CHECK(test::error(map(Z.array() + 1000, 1), P) < 1e-12);
    CHECK(test::error(map(reversed, 1), P.rowwise().reverse()) < 1e-15);
    CHECK(test::error(map(Z, 1e-9), rl::argmax(Z)) < 1e-15);
    CHECK(test::error(map(Z, 1e12), MatrixXd::Constant(4, 7, 1.0 / 7)) < 1e-10);
  }
}

TEST_CASE("a projection makes an obtuse angle with every point of its set") {
  test::Random random(GENERATE(range(0, 10)));
  const MatrixXd z = 2 * random.normal(6, 1);
  const MatrixXd step = random.normal(6, 1).array().exp();
  for (const auto& set : {rl::Constraint::ball(0.7), rl::Constraint::box(-0.2, 1), rl::Constraint::simplex(2)}) {
    MatrixXd nearest = z;
    set.prox(nearest, step);
    for (int trial = 0; trial < 50; ++trial) {
      MatrixXd other = random.normal(6, 1);
      set.prox(other, 1.0);
      CHECK(((z - nearest).array() / step.array() * (other - nearest).array()).sum() < 1e-12);
    }
  }
  MatrixXd on_simplex = z;
  rl::Constraint::simplex().prox(on_simplex, 1.0);
  CHECK(test::error(on_simplex, rl::sparsemax(VectorXd(z))) < 1e-15);
  MatrixXd on_ball = z;
  rl::Constraint::ball(0.7).prox(on_ball, step);
  CHECK(test::error(on_ball.norm(), 0.7) < 1e-14);
}

TEST_CASE("entmax runs from softmax to sparsemax, and in between meets its optimality conditions") {
  const VectorXd z = 2 * test::Random(5).normal(9, 1);
  CHECK(test::error(rl::entmax(z, 1), rl::softmax(z)) == 0);
  CHECK(test::error(rl::entmax(z, 1 + 1e-9), rl::softmax(z)) < 1e-7);
  CHECK(test::error(rl::entmax(z, 2, 3), rl::sparsemax(z, 3)) < 1e-14);
  CHECK(rl::entmax(z, 1.5, 0) == rl::argmax(z));
  const VectorXd p = rl::entmax(z, 1.5);
  const VectorXd slopes = z - 2 * p.cwiseSqrt();  // equal on the support, and lower off it
  CHECK(p.minCoeff() == 0);
  CHECK(std::abs(p.sum() - 1) < 1e-15);
  CHECK(std::abs(p.dot(slopes) - slopes.maxCoeff()) < 1e-13);
  CHECK_REJECTS(rl::entmax(z, 3), "alpha must be in [1, 2]");
}
