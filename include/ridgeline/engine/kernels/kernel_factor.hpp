#pragma once

#include <ridgeline/core/report.hpp>
#include <ridgeline/engine/kernels/kernel_matrix.hpp>
#include <ridgeline/engine/linalg/jitter.hpp>

namespace ridgeline::detail {

/// y' A^-1 y, from y and A^-1 y. It is never negative, so terms that overflow both ways make it infinite.
inline double quadratic_form(const Matrix& a, const Matrix& b) {
  const double sum = a.cwiseProduct(b).sum();
  return std::isfinite(sum) ? sum : infinity;
}

inline void check_kernel_memory(Index n, double copies = 1) {
  check_memory("the kernel matrix", n, n, copies,
               ": fit SparseGaussianProcess, KernelRidge with centers, or a linear model on Nystrom features instead");
}

/// L, where L L' is a kernel matrix plus a diagonal.
struct KernelFactor {
  Matrix lower;
  Vector diagonal;  ///< of L L'
  double jitter = 0;
  double largest = 0;  ///< entry of the kernel matrix

  [[nodiscard]] Index size() const { return diagonal.size(); }

  /// Adds `added` and the jitter to the diagonal of `lower`, and factors it. A pivot that is only rounding fails.
  [[nodiscard]] bool factor(const Vector& added) {
    diagonal = lower.diagonal();
    largest = diagonal.lpNorm<Eigen::Infinity>();
    diagonal.array() += added.array() + jitter;
    lower.diagonal() = diagonal;
    return factor_large_cholesky(lower) && has_sound_pivots();
  }

  /// With the least jitter that it takes, among these `shares` of the largest entry. `fill` writes the matrix to
  /// `lower`.
  void factor_or_reject(std::initializer_list<double> shares, const Vector& added, FunctionRef<void()> fill) {
    const auto try_factor = [&](double share) {
      fill();
      jitter = share > 0 ? share * (largest > 0 ? largest : 1.0) : 0.0;
      return factor(added);
    };
    if (!factor_with_jitter(shares, try_factor)) reject_indefinite_kernel();
  }

  [[nodiscard]] bool has_sound_pivots() const {
    return (lower.diagonal().array().square() > 32 * epsilon * diagonal.array()).all();
  }

  /// (L L')^-1 B
  [[nodiscard]] Matrix solve(Matrix B) const {
    parallel_tasks(B.cols(), size() * size(), [&](Index k) { solve_cholesky(lower, B.col(k)); });
    return B;
  }

  [[nodiscard]] double log_determinant() const { return 2 * lower.diagonal().array().log().sum(); }

  /// log N(y; 0, L L'), summed over the columns of `y`, where `alpha` is `solve(y)`.
  [[nodiscard]] double log_density(const Matrix& y, const Matrix& alpha) const {
    const double each = static_cast<double>(size()) * std::log(2 * std::numbers::pi) + log_determinant();
    return -(quadratic_form(y, alpha) + static_cast<double>(y.cols()) * each) / 2;
  }

  /// How far rounding and jitter may move a fitted value, relative to the largest target. Cholesky's solution is exact
  /// for a matrix with errors of one rounding in each entry, so the residual is those errors times `alpha`.
  [[nodiscard]] Report judge(const Matrix& Y, const Matrix& alpha) const {
    constexpr double tolerance = 1e-5;  // a noiseless fit of a smooth function stays well within it
    double worst = 0;
    for (Index k = 0; k < Y.cols(); ++k) {
      const double size = Y.col(k).lpNorm<Eigen::Infinity>();
      if (size == 0) continue;
      const Vector relative = 1 / size * alpha.col(k);
      const double rounding = epsilon * std::sqrt(largest) * std::sqrt(diagonal.cwiseProduct(relative).dot(relative));
      worst = std::max(rounding + jitter * relative.lpNorm<Eigen::Infinity>(), worst);
    }
    if (!std::isfinite(alpha.sum())) reject("the fit overflows: rescale y or the kernel");
    return {.status = worst <= tolerance ? Status::converged : Status::stalled,
            .optimality = worst,
            .solver = "Cholesky",
            .jitter = jitter};
  }
};

/// Factors K + diag(added), with the least jitter that it takes.
inline KernelFactor factor_kernel(const ErasedKernel& kernel, const Samples& samples, const Vector& added) {
  const Index n = added.size();
  check_kernel_memory(n);
  KernelFactor factor{large_matrix(n, n), {}};
  // The last is enough for a kernel that computes in float.
  factor.factor_or_reject({0, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5}, added,
                          [&] { fill_lower(kernel, samples, factor.lower); });
  return factor;
}

/// The factor for `samples`, from that for the first of them, in O(n^2) for each new one. Only if more jitter is needed
/// does it start again.
inline KernelFactor extend_factor(const KernelFactor& old, const ErasedKernel& kernel, const Samples& samples,
                                  const Vector& added) {
  const Index n = added.size();
  const Range known{0, old.size()};
  const Range fresh{old.size(), n - old.size()};
  check_kernel_memory(n, 2);
  Matrix strip = kernel_strip(kernel, samples, fresh, samples);
  Matrix corner = strip.rightCols(fresh.size);
  KernelFactor grown{large_matrix(n, n), Vector(n), old.jitter,
                     std::max(old.largest, corner.lpNorm<Eigen::Infinity>())};
  grown.diagonal.head(old.size()) = old.diagonal;
  for (Index i = 0; i < fresh.size; ++i)
    grown.diagonal[fresh.first + i] = corner(i, i) += added[fresh.first + i] + old.jitter;
  parallel_blocks(fresh.size, inverse_tile, n * n, [&](Range rows) { solve_rows(old.lower, 0, strip, rows, known); });
  subtract_product(corner, 0, 0, panel(strip, {0, fresh.size}, known), panel(strip, {0, fresh.size}, known));
  if (factor_large_cholesky(corner)) {
    for (Index j = 0; j < known.size; ++j)
      grown.lower.col(j).segment(j, known.size - j) = old.lower.col(j).tail(known.size - j);
    grown.lower.bottomRows(fresh.size) = strip;
    grown.lower.bottomRightCorner(fresh.size, fresh.size) = corner;
    if (grown.has_sound_pivots()) return grown;
  }
  grown = {};
  return factor_kernel(kernel, samples, added);
}

/// The factor for only the `kept` samples, which are in order, in O(n^2) for each other one. Its rounding errors are
/// those of entries of L L', which leave with their rows, so a window that slides gathers none.
inline KernelFactor shrink_factor(const KernelFactor& old, const Indices& kept, double largest) {
  check_kernel_memory(old.size(), 3);
  Matrix lower = old.lower;
  Index n = old.size();
  for (Index i = n - 1; i >= 0; --i) {
    if (!std::ranges::binary_search(kept, i)) delete_from_cholesky(lower, n--, i);
  }
  return {lower.topLeftCorner(n, n), gather(old.diagonal, kept), old.jitter, largest};
}

/// `noise / weights`
inline Vector row_noises(double noise, const Vector& weights) {
  Vector noises = noise / weights.array();
  if (!std::isfinite(noises.lpNorm<Eigen::Infinity>())) reject("a weight is too small to divide by: make it zero");
  return noises;
}

/// Without noise, a sample that repeats an earlier one must repeat its target, and is then dropped. The first `known`
/// samples are distinct. Samples in a list are the same if the kernel cannot tell them apart.
inline Observations without_repeats(const ErasedKernel& kernel, const Observations& data, Index known = 0) {
  const Samples& X = data.samples;
  const double rounding = 4 * epsilon * data.targets.lpNorm<Eigen::Infinity>();
  const Vector own = X.are_rows() ? Vector() : kernel_diagonal(kernel, X, {0, data.size()});
  const auto same = [&](Index i, Index k) {
    if (!X.are_rows()) return own[i] == own[k] && kernel->checked_values({X, {i, 1}, X, {k, 1}})(0) == own[i];
    const Line x = X.points()[i];
    const Line z = X.points()[k];
    return std::equal(x.value, x.value + x.size, z.value, z.value + z.size) &&
           (x.index == nullptr || std::equal(x.index, x.index + x.size, z.index));
  };
  Indices kept;
  for (Index i = 0; i < data.size(); ++i) {
    const auto twin =
        i < known ? kept.end() : std::find_if(kept.begin(), kept.end(), [&](Index k) { return same(i, k); });
    if (twin == kept.end()) {
      kept.push_back(i);
    } else if ((data.targets.row(i) - data.targets.row(*twin)).cwiseAbs().maxCoeff() > rounding) {
      reject(at_row(data.rows[i]), " repeats an earlier input with another target, which needs ", at_setting("noise"),
             " > 0");
    }
  }
  return data.select(kept);
}

}  // namespace ridgeline::detail
