// The least program that needs all of the target ridgeline::ridgeline: its headers, Eigen and OpenMP.

#include <ridgeline/models/linear_regressor.hpp>

int main() {
  const ridgeline::LinearRegressor<double> line(Eigen::VectorXd::Constant(1, 2), 1);
  return line.predict(Eigen::Vector2d(1, 4)) == Eigen::Vector2d(3, 9) ? 0 : 1;
}
