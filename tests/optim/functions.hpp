#pragma once

#include "support/test.hpp"

namespace test {

/// Rosenbrock's valley, least at (1, 1). Its Hessian is indefinite above the parabola.
struct Rosenbrock {
  double operator()(const VectorXd& x, VectorXd& gradient) const {
    const double valley = x[1] - x[0] * x[0];
    gradient << -400 * x[0] * valley - 2 * (1 - x[0]), 200 * valley;
    return 100 * valley * valley + (1 - x[0]) * (1 - x[0]);
  }

  static MatrixXd hessian(const VectorXd& x) {
    return Eigen::Matrix2d{{1200 * x[0] * x[0] - 400 * x[1] + 2, -400 * x[0]}, {-400 * x[0], 200}};
  }
};

/// sum_j d_j (x_j - 1)^2 / 2, least at all ones.
struct Bowl {
  VectorXd d;

  double operator()(const VectorXd& x, VectorXd& gradient) const {
    gradient = d.array() * (x.array() - 1);
    return (gradient.array() * (x.array() - 1)).sum() / 2;
  }

  [[nodiscard]] MatrixXd hessian(const VectorXd& /*x*/) const { return d.asDiagonal(); }
};

}  // namespace test
