#pragma once

#include <ridgeline/engine/additive/level_pairs.hpp>
#include <ridgeline/engine/linalg/sparse_inverse.hpp>

namespace ridgeline::detail {

/// A symmetric matrix over the fixed parameters and then the random levels:  [C B'; B A].  Only A is sparse.
struct BorderedMatrix {
  Matrix C;
  Matrix B;
  Vector A;    ///< as `LevelPairs` lists it
  Matrix U{};  ///< Under a coupled loss, U U' is taken from A.
};

/// An order in which to factor matrices of this pattern. It refuses one that would fill too much.
inline SparseCholesky level_factor(const LevelPairs& pattern) {
  constexpr Index most_dense = 12000;  // levels; each step then takes about a minute
  SparseCholesky factor(pattern.matrix(Vector::Ones(pattern.size())), most_dense);
  if (factor.cost() == infinity)
    reject("the ", at_setting("random"), " categoricals cross too much: besides the largest, they may have about ",
           most_dense, " levels");
  check_memory("the factor of the random levels", factor.dense_size(), factor.dense_size(), 3);
  return factor;
}

/// Factors such a matrix plus a diagonal, by eliminating the levels. That leaves the small and dense Schur complement
/// S = C - B' F,  with F = A^-1 B.
class BorderedSystem {
 public:
  /// What is needed of the inverse, which is  R' R  plus A^-1 among the levels.
  struct Inverse {
    Matrix root;       ///< R, with a column for each parameter and level
    Vector levels;     ///< the whole inverse at the places of A
    Vector within{};   ///< A^-1 there
    Matrix coupled{};  ///< further rows of R, over the levels alone, that U brings
  };

  /// `pattern` must outlive this object. `factor` is its `level_factor`, unless there are no levels.
  BorderedSystem(const LevelPairs& pattern, std::optional<SparseCholesky> factor)
      : pattern_(pattern), levels_(std::move(factor)) {}

  /// Returns false if the sum is not positive definite.
  [[nodiscard]] bool factor(const BorderedMatrix& H, const Vector& diagonal) {
    const Index fixed = H.C.rows();
    inverse_.reset();
    L_ = H.C;
    L_.diagonal() += diagonal.head(fixed);
    F_.resize(pattern_.levels(), fixed);
    if (levels_) {
      A_ = H.A;
      A_.head(F_.rows()) += diagonal.tail(F_.rows());
      if (!levels_->factor(pattern_.matrix(A_))) return false;
      if (!take_out(H.U)) return false;
      parallel_tasks(fixed, 10 * A_.size() + G_.size(), [&](Index j) { F_.col(j) = solve_levels(H.B.col(j)); });
      L_ -= parallel_products(columns_in(H.B), columns_in(F_));
    }
    return factor_large_cholesky(L_);
  }

  /// The Cholesky factor of S.
  [[nodiscard]] const Matrix& schur_factor() const { return L_; }
  /// With its diagonal.
  [[nodiscard]] const Vector& level_matrix() const { return A_; }

  [[nodiscard]] double log_determinant() const {
    return 2 * L_.diagonal().array().log().sum() + level_log_determinant();
  }
  /// Of A.
  [[nodiscard]] double level_log_determinant() const {
    return levels_ ? levels_->log_determinant() + coupled_log_determinant_ : 0.0;
  }

  /// A gradient by the fixed parameters alone, when the levels follow them.
  [[nodiscard]] Vector eliminated(const Vector& b) const {
    const Vector of_levels = b.tail(F_.rows());
    return b.head(F_.cols()) - F_.transpose() * of_levels;
  }

  [[nodiscard]] Vector solve(const Vector& b) const {
    Vector fixed = eliminated(b);
    solve_cholesky(L_, fixed);
    Vector x = with_levels(fixed);
    if (levels_) x.tail(F_.rows()) += solve_levels(b.tail(F_.rows()));
    return x;
  }

  /// A move of the fixed parameters, followed by the move with which the levels best make up for it.
  [[nodiscard]] Vector with_levels(const Vector& move) const {
    Vector all(move.size() + F_.rows());
    all << move, -(F_ * move);
    return all;
  }

  /// It is kept until the next `factor`.
  [[nodiscard]] const Inverse& inverse() const { return inverse_ ? *inverse_ : inverse_.emplace(invert()); }

 private:
  /// The inverse of A - U U' is A^-1 + G' G, by Woodbury's identity.
  [[nodiscard]] bool take_out(const Matrix& U) {
    if (U.size() == 0) return true;
    Matrix V(U.rows(), U.cols());
    parallel_tasks(U.cols(), 10 * A_.size(), [&](Index k) { V.col(k) = levels_->solve(U.col(k)); });
    Matrix L = Matrix::Identity(U.cols(), U.cols()) - parallel_products(columns_in(U), columns_in(V));
    if (!factor_large_cholesky(L)) return false;
    coupled_log_determinant_ = 2 * L.diagonal().array().log().sum();
    G_ = parallel_products(columns_in(inverse_root(L)), rows_in(V));
    return true;
  }

  [[nodiscard]] Vector solve_levels(const Vector& b) const {
    return G_.size() > 0 ? Vector(levels_->solve(b) + G_.transpose() * (G_ * b)) : levels_->solve(b);
  }

  [[nodiscard]] Inverse invert() const {
    const Index fixed = L_.rows();
    const Index wanted = pattern_.size();
    Inverse parts{large_matrix(fixed, fixed + F_.rows()), Vector(wanted), Vector(wanted), G_};
    const Matrix U = inverse_root(L_);
    parts.root.leftCols(fixed) = U.transpose();
    if (!levels_) return parts;
    parts.root.rightCols(F_.rows()) = -parallel_products(columns_in(U), rows_in(F_));
    const SparseInverse sparse(*levels_);
    parallel_blocks(wanted, 4096, fixed + 20, [&](Range some) {
      for (Index place = some.first; place < some.end(); ++place) {
        const auto [a, b] = pattern_.at(place);
        parts.within[place] = sparse(a, b) + (G_.size() > 0 ? G_.col(a).dot(G_.col(b)) : 0.0);
        parts.levels[place] = parts.within[place] + parts.root.col(fixed + a).dot(parts.root.col(fixed + b));
      }
    });
    return parts;
  }

  const LevelPairs& pattern_;

  std::optional<SparseCholesky> levels_;
  Vector A_;
  Matrix G_;
  double coupled_log_determinant_ = 0;
  Matrix F_;
  Matrix L_;
  mutable std::optional<Inverse> inverse_;
};

}  // namespace ridgeline::detail
