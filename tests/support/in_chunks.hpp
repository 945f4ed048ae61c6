#pragma once

#include <ridgeline/streaming/chunks.hpp>

#include "support/test.hpp"

namespace test {

/// The rows of X, `size` at a time. `passes` counts the readings.
inline rl::Chunks<> in_chunks(const MatrixXd& X, const VectorXd& y, Index size, const VectorXd& weights = {},
                              bool sparse = false, int* passes = nullptr) {
  return rl::Chunks<>([=](const auto& add) {
    if (passes != nullptr) ++*passes;
    for (Index first = 0; first < X.rows(); first += size) {
      const Index count = std::min(size, X.rows() - first);
      const MatrixXd rows = X.middleRows(first, count);
      const VectorXd targets = y.segment(first, count);
      const rl::UpdateOptions own{.weights = weights.size() > 0 ? VectorXd(weights.segment(first, count)) : weights};
      sparse ? add(Csr(rows.sparseView(0, 0)), targets, own) : add(rows, targets, own);
    }
  });
}

/// Both fits converged, to the same objective and parameters.
inline void check_same(const auto& got, const auto& want, double tolerance) {
  CAPTURE(got.report().solver, want.report().solver);
  CHECK(got.report().status == Status::converged);
  CHECK(want.report().status == Status::converged);
  CHECK(error(got.report().objective, want.report().objective) < 2e-8);
  CHECK(error(parameters(got), parameters(want)) < tolerance);
}

}  // namespace test
