#pragma once

#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/linalg/merge.hpp>

namespace ridgeline::detail {

/// Rows that are not all in memory: they come in chunks, or lie on other machines. A solver reaches them only through
/// `reduce`, which shows it each chunk as an ordinary `Design` in the pool's coordinates.
class Pool : public StandardizedMatrix {
 public:
  using Term = FunctionRef<Matrix(const Design& chunk, const Matrix& targets)>;

  [[nodiscard]] bool is_pooled() const final { return true; }

  /// Merges the results of `term` on every chunk, in one pass.
  [[nodiscard]] virtual Matrix reduce(Merge merge, Term term) const = 0;

  /// A few weighted rows without features, whose targets sum up those of the pool: a row for each class, or rows with
  /// the targets' mean and variance. They give the fit with no coefficients without a pass.
  [[nodiscard]] virtual const Design& sufficient_statistics() const = 0;

 protected:
  using StandardizedMatrix::StandardizedMatrix;
};

/// The rows that a problem's targets belong to: its own, or a pool's sufficient statistics.
inline const Design& rows_of_targets(const StandardizedMatrix& rows) {
  return rows.is_pooled() ? static_cast<const Pool&>(rows).sufficient_statistics() : static_cast<const Design&>(rows);
}

}  // namespace ridgeline::detail
