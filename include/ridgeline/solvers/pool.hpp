#pragma once

#include <ridgeline/linalg/merge.hpp>
#include <ridgeline/solvers/row_loss.hpp>

namespace ridgeline::detail {

/// A design whose rows are not all at hand: they come in chunks, or lie on other machines. Each part of them is an
/// ordinary `Design` in the pool's coordinates, with its loss. The loss has one quadratic piece, or can recede.
class Pool : public Frame {
 public:
  using Term = FunctionRef<Matrix(const Design&, const RowLoss&)>;

  [[nodiscard]] bool is_pooled() const final { return true; }

  /// Merges the results of `term` on every part, in one pass.
  [[nodiscard]] virtual Matrix reduce(Merge merge, Term term) const = 0;

 protected:
  using Frame::Frame;
};

/// Rows at hand, with their scores at some parameters.
struct Part {
  const Design& design;
  const RowLoss& loss;
  const Matrix& scores;
};

/// Parameters, and the scores that they give to the rows at hand. A pool has no such rows, and computes its scores.
struct Position {
  const Vector& x;
  const Matrix& scores;
};

}  // namespace ridgeline::detail
