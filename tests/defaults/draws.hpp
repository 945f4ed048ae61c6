#pragma once

#include <random>
#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace test {

/// Uniform, with mean 0 and variance 1.
inline MatrixXd noise(Index rows, Index cols, unsigned seed) {
  std::mt19937 draw(seed);
  MatrixXd A(rows, cols);
  for (Index at = 0; at < A.size(); ++at) A(at) = (static_cast<double>(draw()) / 0x1p32 - 0.5) * std::sqrt(12.0);
  return A;
}

/// y = 2 a - b, with noise of variance 0.09.
struct Plane {
  explicit Plane(Index rows)
      : X(noise(20000, 3, 1).topRows(rows)), y(2 * X.col(0) - X.col(1) + 0.3 * noise(rows, 1, 2)) {}

  MatrixXd X;
  VectorXd y;
};

inline double used(const auto& model, const char* name) { return model.report().setting(name).values.at(0); }

}  // namespace test
