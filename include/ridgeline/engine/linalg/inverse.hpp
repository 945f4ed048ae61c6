#pragma once

#include <ridgeline/engine/linalg/cholesky.hpp>
#include <ridgeline/engine/linalg/qr.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

/// Of L L': an estimate from above, by inverse iteration. From a random start it is within a small factor.
inline double least_eigenvalue(const Matrix& L) {
  constexpr int steps = 3;
  Random random(0);
  Vector x(L.rows());
  for (Index j = 0; j < x.size(); ++j) x[j] = random.uniform() - 0.5;
  for (int step = 0; step < steps; ++step) {
    x *= 1 / x.norm();
    solve_cholesky(L, x);
  }
  return 1 / x.norm();
}

/// The inverse of a positive semi-definite H, on the subspace where H is known to be positive:
///
///     V (L L')^-1 V',   with L L' = V' H V.
///
/// V is diagonal if H has full rank. If not, its range holds the solutions of least norm.
class Inverse {
 public:
  /// By Cholesky, if the entries of `H`, whose relative error is `error`, determine its inverse well,
  /// and its least eigenvalue at a unit diagonal exceeds `floor`. A zero on the diagonal is a dead column.
  static std::optional<Inverse> by_cholesky(Matrix H, double error, double floor = 0) {
    Inverse inverse;
    const Index n = H.rows();
    inverse.scale_ = Vector::Zero(n);
    for (Index j = 0; j < n; ++j) {
      if (!(H(j, j) >= 0 && H(j, j) < infinity)) return std::nullopt;
      if (H(j, j) == 0) continue;
      inverse.scale_[j] = 1 / std::sqrt(H(j, j));
      ++inverse.rank_;
    }
    double largest = 1;
    for (Index j = 0; j < n; ++j) {
      H.col(j) = H.col(j).cwiseProduct(inverse.scale_) * inverse.scale_[j];
      H(j, j) = 1;
      largest = std::max(largest, H.col(j).lpNorm<1>());
    }
    if (!factor_cholesky(H)) return std::nullopt;
    inverse.lower_ = std::move(H);
    const double needed = std::max(error * largest, floor);
    if (needed > 0 && !(least_eigenvalue(inverse.lower_) > needed)) return std::nullopt;
    return inverse;
  }

  /// From any `R` with H = R' R + diag(l2), by QR. A column of `R` depends on others if it is within
  /// `noise[j]` of their span, relative to its norm. "Least norm" is that of `metric[j] * x[j]`, and `l2`
  /// must be a multiple of the squares of `metric`, or zero.
  static Inverse by_qr(Matrix R, Vector noise, const Vector& metric, const Vector& l2) {
    const Index n = R.cols();
    Index live = 0;
    for (Index j = 0; j < n; ++j) {
      noise[j] *= R.col(j).norm();
      live += noise[j] > 0 || l2[j] > 0 ? 1 : 0;
    }
    // The rank is decided whatever the units. The basis is then chosen again, largest in the metric
    // first, which keeps the other columns' coefficients on it small.
    Indices basis = pivoted_qr(R, noise, noise);
    R = gather_rows(R, Range{0, std::ssize(basis)});
    if (std::ssize(basis) < live) basis = pivoted_qr(R, noise, metric);

    Inverse inverse;
    inverse.rank_ = std::ssize(basis);
    inverse.deficient_ = inverse.rank_ < live;
    inverse.span_ = least_norm_span(R, basis, metric);
    const Matrix& span = inverse.span_;
    const Indices penalized = positive_entries(l2);
    const Index count = R.rows() + std::ssize(penalized);
    inverse.lower_ = triangular_root(count, inverse.rank_, [&](Range range, Matrix& block) {
      block = Matrix::Zero(span.rows(), range.size);
      for (Index i = range.first; i < range.end(); ++i) {
        if (i < R.rows()) {
          block.col(i - range.first) = span * Vector(R.row(i));
        } else {
          block.col(i - range.first) = std::sqrt(l2[penalized[i - R.rows()]]) * span.col(penalized[i - R.rows()]);
        }
      }
    });
    inverse.by_qr_ = true;
    return inverse;
  }

  [[nodiscard]] Vector solve(Vector g) const {
    g = by_qr_ ? Vector(span_ * g) : Vector(scale_.cwiseProduct(g));
    solve_cholesky(lower_, g);
    return from_subspace(g);
  }

  /// A matrix that times its transpose is the inverse.
  [[nodiscard]] Matrix root() const {
    const Matrix inner = inverse_root(lower_);
    Matrix outer(by_qr_ ? span_.cols() : scale_.size(), inner.cols());
    for (Index j = 0; j < inner.cols(); ++j) outer.col(j) = from_subspace(inner.col(j));
    return outer;
  }

  /// After `by_cholesky`, the lower triangle that times its transpose is H.
  [[nodiscard]] Matrix factor() const {
    Matrix L = Matrix::Zero(lower_.rows(), lower_.rows());
    for (Index j = 0; j < L.cols(); ++j) {
      for (Index i = j; i < L.rows(); ++i) L(i, j) = scale_[i] > 0 ? lower_(i, j) / scale_[i] : 0.0;
    }
    return L;
  }

  [[nodiscard]] Index rank() const { return rank_; }
  /// Whether columns other than dead ones were found dependent.
  [[nodiscard]] bool is_deficient() const { return deficient_; }
  [[nodiscard]] bool used_qr() const { return by_qr_; }

 private:
  /// V x
  [[nodiscard]] Vector from_subspace(const Vector& x) const {
    return by_qr_ ? Vector(span_.transpose() * x) : Vector(scale_.cwiseProduct(x));
  }

  /// V'. If column j is `sum_i t_i * basis[i]`, a solution of least norm has
  /// `x[j] = sum_i t_i * (metric[basis[i]] / metric[j])^2 * x[basis[i]]`.
  static Matrix least_norm_span(const Matrix& R, const Indices& basis, const Vector& metric) {
    const Index rank = std::ssize(basis);
    Matrix span = gather_rows(R, Range{0, rank});
    for (Index j = 0; j < R.cols(); ++j) {
      double* t = span.data() + j * rank;
      for (Index i = rank - 1; i >= 0; --i) {
        if (t[i] == 0) continue;
        t[i] /= R(i, basis[i]);
        span.col(j).head(i) -= t[i] * R.col(basis[i]).head(i);
        if (j == basis[i]) continue;
        const double ratio = metric[j] > 0 ? metric[basis[i]] / metric[j] : 0.0;
        t[i] = t[i] * ratio * ratio;
      }
    }
    return span;
  }

  Matrix lower_;
  Vector scale_;  // V, after Cholesky
  Matrix span_;   // V', after QR
  Index rank_ = 0;
  bool deficient_ = false;
  bool by_qr_ = false;
};

}  // namespace ridgeline::detail
