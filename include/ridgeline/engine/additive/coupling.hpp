#pragma once

#include <ridgeline/engine/additive/rows.hpp>
#include <ridgeline/engine/problem/coupled_rows.hpp>

namespace ridgeline::detail {

/// Takes the R R' of a coupled loss out of an additive model's Gram matrix. Among the random levels it would fill that,
/// so there it is kept apart as U U', with few columns in U. Each of those stands for a run of the columns of R, such
/// as neighbouring times. That leaves the Hessian a little too large among the levels, and exact elsewhere.
class AdditiveCoupling {
 public:
  /// Both must outlive this object.
  AdditiveCoupling(const AdditiveRows& rows, const CoupledPoint& point)
      : rows_(rows), point_(point), basis_(rows.basis()), of_ones_(point.reduce(Vector::Ones(point.diagonal.size()))) {}

  static constexpr Index most_runs = 256;
  static constexpr Index least_runs = 64;

  /// `gram` is a result of `add_gram`. The constant, which the loss ignores, is left with its diagonal entry. Returns
  /// U.
  Matrix subtract_from(Vector& gram) const {
    const Index fixed = basis_.fixed;
    const Index levels = basis_.size - fixed;
    const Index runs = std::min(of_ones_.size(), std::clamp(2'000'000 / point_.diagonal.size(), least_runs, most_runs));
    const bool is_exact = runs == of_ones_.size() && (levels > 0 || runs < 2 * fixed);
    const Matrix U =
        transposed_times(is_exact || levels > 0 ? runs : 0, [&](Range some) { return spread_runs(some, runs); });
    Matrix C = is_exact ? products(rows_in(U), rows_in(U).block({0, fixed}, {0, runs}))
                        : transposed_times(fixed, [&](Range some) { return coupled_columns(some); });
    C.topRows(fixed) /= 2;
    Eigen::Map<Matrix> dense(gram.data(), fixed, basis_.size);
    const Vector before = dense.diagonal();
    dense -= C.transpose();
    for (Index j = 0; j < fixed; ++j) {
      if (dense(j, j) > cancelled_share * before[j] && j > 0) continue;
      dense.row(j).setZero();
      dense.col(j).setZero();
    }
    dense(0, 0) = before[0];
    return U.bottomRows(levels);
  }

 private:
  /// Z' V, for a V with `count` columns, which come a few at a time.
  [[nodiscard]] Matrix transposed_times(Index count, FunctionRef<Matrix(Range)> columns) const {
    Matrix all(basis_.size, count);
    for_blocks({0, count}, 8, [&](Range some) {
      const Matrix V = columns(some);
      const auto add = [&](const AdditiveRows::Block& block, double* sums) {
        for (Index k = 0; k < some.size; ++k) block.add_transposed(&V(block.range().first, k), sums + k * basis_.size);
      };
      all.middleCols(some.first, some.size) = as_matrix(rows_.sum(some.size * basis_.size, add), basis_.size);
    });
    return all;
  }

  /// R R' times the columns of some functions.
  [[nodiscard]] Matrix coupled_columns(Range some) const {
    Matrix W = Matrix::Zero(basis_.size, some.size);
    W.middleRows(some.first, some.size).setIdentity();
    Matrix V = rows_.times(W);
    parallel_tasks(some.size, 10 * V.rows(), [&](Index k) { V.col(k) = point_.spread(point_.reduce(V.col(k))); });
    return V;
  }

  /// A run's columns of R are combined so that a constant loses nothing.
  [[nodiscard]] Matrix spread_runs(Range some, Index runs) const {
    Matrix V(point_.diagonal.size(), some.size);
    parallel_tasks(some.size, 5 * V.rows(), [&](Index k) {
      const Index first = (some.first + k) * of_ones_.size() / runs;
      const Index size = (some.first + k + 1) * of_ones_.size() / runs - first;
      Vector u = Vector::Zero(of_ones_.size());
      u.segment(first, size) = size == 1 ? Vector::Ones(1) : Vector(of_ones_.segment(first, size).normalized());
      V.col(k) = point_.spread(u);
    });
    return V;
  }

  const AdditiveRows& rows_;
  const CoupledPoint& point_;
  const AdditiveBasis& basis_;
  Vector of_ones_;
};

}  // namespace ridgeline::detail
