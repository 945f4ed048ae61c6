#pragma once

// The span of the kernel at m points, in which a sparse Gaussian process and kernel ridge with centres both work.

#include <ridgeline/engine/kernels/kernel_factor.hpp>
#include <ridgeline/engine/linalg/inverse.hpp>
#include <ridgeline/engine/processes/row_sample.hpp>

namespace ridgeline::detail {

/// With L L' the kernel among the points, a row x has the features v = L^-1 k(points, x), in which a function's norm is
/// that of its coefficients. It refers to the kernel and the points.
class KernelBasis {
 public:
  /// The rows whose features are formed at once.
  static constexpr Index block = 384;
  /// The least jitter, as a share of the mean diagonal, that keeps rounding from passing for a direction.
  static constexpr double nugget = 1e-12;

  KernelBasis(const ErasedKernel& kernel, const Samples& points) : kernel_(kernel), points_(points) {}

  /// With the least jitter that it takes, from `least_share` on. It fails if the kernel is not positive semi-definite.
  [[nodiscard]] bool factor(double least_share = 0) {
    const Index m = size();
    check_memory("the kernel among the chosen points", m, m, 4);
    factor_.lower = large_matrix(m, m);
    const auto try_factor = [&](double share) {
      if (share < least_share) return false;
      fill_lower(kernel_, points_, factor_.lower);
      for (Index j = 1; j < m; ++j) factor_.lower.col(j).head(j).setZero();
      const double typical = factor_.lower.diagonal().mean();
      entry_size_ = factor_.lower.stableNorm() * std::numbers::sqrt2 / static_cast<double>(m);
      jitter_share_ = share;
      factor_.jitter = share * (typical > 0 ? typical : 1.0);
      if (!factor_.factor(Vector::Zero(m))) return false;
      for (Index j = 1; j < m; ++j) factor_.lower.col(j).head(j).setZero();
      least_eigenvalue_ = least_eigenvalue(factor_.lower);
      return least_eigenvalue_ > (share > 0 ? factor_.jitter / 2 : 100 * nugget * typical);
    };
    return factor_with_jitter({0, nugget, 1e-10, 1e-8, 1e-6, 1e-4}, try_factor).has_value();
  }

  void factor_or_reject(double least_share = 0) {
    if (!factor(least_share)) reject_indefinite_kernel();
  }

  [[nodiscard]] const ErasedKernel& kernel() const { return kernel_; }
  [[nodiscard]] Index size() const { return points_.size(); }
  [[nodiscard]] const KernelFactor& factored() const { return factor_; }
  [[nodiscard]] const Matrix& lower() const { return factor_.lower; }
  [[nodiscard]] double jitter_share() const { return jitter_share_; }

  /// Summing the kernel's own products, and applying L^-1 once to the sum, halves the work on many rows. But it
  /// magnifies the sum's rounding by the inverse of the kernel, and that must stay far below the `noise`.
  [[nodiscard]] bool can_whiten_late(Index rows, double total_weight, double noise) const {
    const double rounding =
        epsilon * std::sqrt(size()) * total_weight * entry_size_ * (entry_size_ / least_eigenvalue_);
    return rows > 3 * size() && rounding < 1e-5 * noise;
  }

  /// A row for each of `some`: the kernel at the points, or if `whitened` the features, and then the targets. All are
  /// times the root of the row's weight.
  void fill(const KernelRows& rows, Range some, bool whitened, Matrix& V) const {
    const Vector roots = rows.weights.segment(some.first, some.size).cwiseSqrt();
    V.resize(some.size, size() + rows.targets.cols());
    for_blocks({0, size()}, tile_side(points_), [&](Range cols) {
      V.middleCols(cols.first, cols.size) =
          roots.asDiagonal() * kernel_->checked_values({rows.samples, some, points_, cols});
    });
    V.rightCols(rows.targets.cols()) = roots.asDiagonal() * rows.targets.middleRows(some.first, some.size);
    if (whitened) solve_rows(lower(), 0, V, {0, some.size}, {0, size()});
  }

  /// A sum over all rows, in parallel: `add(rows, some, V, sum)` gets each block as `fill` gives it.
  [[nodiscard]] Matrix sum(const KernelSource& source, bool whitened, Index sum_rows, Index sum_cols,
                           const auto& add) const {
    Matrix total;
    source.feed([&](const KernelRows& rows) {
      const Index n = rows.weights.size();
      const int threads = threads_for(n, size() * kernel_cost);
      check_memory("a sum over the rows", sum_rows, sum_cols, threads + 2);
      const auto add_range = [&](Range range, Matrix& subtotal) {
        Matrix V;
        for_blocks(range, block, [&](Range some) {
          fill(rows, some, whitened, V);
          add(rows, some, V, subtotal);
        });
      };
      merge_into(total, parallel_sum(n, threads, sum_rows, sum_cols, add_range), by_sum);
    });
    return source.combine(std::move(total), by_sum);
  }

  /// The weighted sum of z z', where z is a row's features and then its targets. It takes one pass.
  [[nodiscard]] Matrix moments(const KernelSource& source, Index outputs, bool is_late) const {
    const Index side = size() + outputs;
    Matrix G = sum(source, !is_late, side, side, [&](const KernelRows&, Range, const Matrix& V, Matrix& subtotal) {
      rank_update(subtotal.data(), side, 1, columns_in(V));
    });
    symmetrize(G);
    if (is_late) {
      solve_all_rows(lower(), G);
      G.transposeInPlace();
      solve_all_rows(lower(), G);
    }
    return G;
  }

  /// From coefficients of the features to those of the kernel at the points.
  [[nodiscard]] Matrix dual(Matrix C) const {
    for (Index k = 0; k < C.cols(); ++k) solve_upper(lower(), C.col(k));
    return C;
  }

 private:
  const ErasedKernel& kernel_;
  const Samples& points_;
  KernelFactor factor_;
  double jitter_share_ = 0;
  double least_eigenvalue_ = 0;
  double entry_size_ = 0;
};

/// Ridge regression from the moments of m features and of the targets after them.
struct BasisRidge {
  BasisRidge(Matrix moments, Index m, double lambda)
      : cross(moments.topRightCorner(m, moments.cols() - m)),
        squares(moments.diagonal().tail(cross.cols())),
        sizes(moments.diagonal().head(m)) {
    if (!std::isfinite(moments.trace())) reject("the fit overflows: rescale y or the kernel");
    factor.factor_or_reject({0, 1e-15, 1e-13, 1e-11, 1e-8, 1e-4}, Vector::Constant(m, lambda),
                            [&] { factor.lower = moments.topLeftCorner(m, m); });
    coef = factor.solve(cross);
  }

  /// The least penalized sum of squares, over all outputs.
  [[nodiscard]] double objective() const { return std::max(squares.sum() - cross.cwiseProduct(coef).sum(), 0.0); }

  /// How far rounding and jitter may move the fitted values, relative to the targets. An error e in the normal
  /// equations moves them by the root of e' (L L')^-1 e.
  [[nodiscard]] Report judge(const char* solver) const {
    constexpr double tolerance = 1e-5;
    const Vector roots = sizes.cwiseMax(0.0).cwiseSqrt();
    const Vector pattern = roots.cwiseProduct(Random(0).normal(roots.size(), 1));
    double worst = 0;
    for (Index k = 0; k < coef.cols(); ++k) {
      Vector error = epsilon * roots.cwiseProduct(coef.col(k)).norm() * pattern + factor.jitter * coef.col(k);
      solve_lower(factor.lower, error);
      if (squares[k] > 0) worst = std::max(error.norm() / std::sqrt(squares[k]), worst);
    }
    return {.status = worst <= tolerance ? Status::converged : Status::stalled,
            .objective = objective(),
            .optimality = worst,
            .solver = solver,
            .jitter = factor.jitter};
  }

  Matrix cross;
  Vector squares;  ///< of the targets
  Vector sizes;    ///< the same of the features
  KernelFactor factor;
  Matrix coef;
};

}  // namespace ridgeline::detail
