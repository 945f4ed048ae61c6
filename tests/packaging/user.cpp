#include <cmath>
#include <ridgeline/ridgeline.hpp>

int main() {
  const Eigen::Vector3d x(1, 2, 4);
  const Eigen::Vector3d y(3, 5, 9);
  const auto line = ridgeline::LeastSquares{}.fit(x, y);
  return std::abs(line.coef()[0] - 2) + std::abs(line.intercept() - 1) < 1e-12 ? 0 : 1;
}
