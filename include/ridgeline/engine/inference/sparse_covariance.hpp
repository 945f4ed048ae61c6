#pragma once

#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/linalg/jitter.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/views/sparse_input.hpp>

namespace ridgeline::detail {

/// Sets of rows. Each row is in one, and in the next `lags` too. So with lags they are windows in time.
struct Clusters {
  Indices of_row{};  ///< numbered from zero
  Index count = 0;
  Index lags = 0;

  [[nodiscard]] bool empty() const { return count == 0; }
};

/// The inverse of H = Z' diag(h) Z for a wide sparse design, and the sums over the rows that standard errors need. A
/// row costs only the square of its nonzeros, because those sums use the uncentred features. Centring only moves the
/// intercept.
class SparseCovariance {
 public:
  /// Whether this is cheaper than working on dense blocks of rows.
  static bool suits(const Design& design) { return design.is_sparse() && design.cols() > 32; }

  /// Nothing if H is too near singular for Cholesky. `design` is standardized, and must outlive the result.
  static std::optional<SparseCovariance> of(const Design& design, const Vector& h) {
    constexpr double most_inflation = 1e8;  // of a variance by the other columns; it leaves about 7 digits
    check_memory("the covariance", design.cols(), design.cols(), 6);
    Vector scale;
    Matrix U = unit_gram(design, h, scale);
    if (!factor_large_cholesky(U)) return std::nullopt;
    invert_factor(U);
    if (!(diagonal_of_inverse(U).maxCoeff() < most_inflation)) return std::nullopt;
    for (Index j = 0; j < U.cols(); ++j) {
      U.col(j).tail(U.rows() - j - 1).setZero();
      U.col(j).array() *= scale.array();
    }
    return SparseCovariance(design, std::move(U));
  }

  /// The features that the earlier ones explain, or nearly. With jitter on the diagonal Cholesky gets past them, and
  /// only their pivots grow with the jitter.
  static Indices dependent_features(const Design& design) {
    Vector scale;
    const Matrix H = unit_gram(design, design.weights(), scale);
    Matrix L;
    const auto try_factor = [&](double jitter) {
      L = H;
      L.diagonal().array() += jitter;
      return factor_large_cholesky(L);
    };
    const auto jitter = factor_with_jitter({1e-10, 1e-8}, try_factor);
    if (!jitter) return {};
    const Vector low = L.diagonal().cwiseAbs2();
    if (!try_factor(100 * *jitter)) return {};
    return positive_entries((L.diagonal().cwiseAbs2() - 2 * low).head(design.features()));
  }

  /// T, with T T' = H^-1.
  [[nodiscard]] const Matrix& root() const { return root_; }

  /// h_i z_i' H^-1 z_i
  [[nodiscard]] Vector leverages(const Vector& h) const {
    const Matrix& C = uncentred_inverse();
    Vector leverage(h.size());
    rows_.for_lines([&](Index i, Line row) {
      double sum = 0;
      row.for_each([&](Index j, double x) { sum += x * row.dot(&C(0, j)); });
      leverage[i] = h[i] * sum;
    });
    return leverage;
  }

  /// A root of  H^-1 (sum_g v_g v_g') H^-1,  where v_g is the sum of spread_i z_i over the rows of cluster g. Without
  /// `clusters`, each row is one.
  [[nodiscard]] Matrix sandwich_root(const Vector& spreads, const Clusters& clusters) const {
    const Index size = root_.rows();
    const Compressed sums = clusters.empty() ? Compressed() : cluster_sums(spreads, clusters);
    Matrix middle;
    if (!clusters.empty() && sums.lines() <= size) {
      middle.setZero(size, sums.lines());
      for (Index g = 0; g < sums.lines(); ++g) sums[g].add_to(1, &middle(0, g));
    } else {
      middle = lower_root(clusters.empty() ? rows_.outer_products(spreads.cwiseAbs2(), size)
                                           : sums.outer_products(Vector::Ones(sums.lines()), size));
    }
    const Matrix& C = uncentred_inverse();
    const bool is_lower = clusters.empty() || sums.lines() > size;
    Matrix root = large_zeros(size, middle.cols());
    parallel_blocks(root.cols(), inverse_tile, size * size, [&](Range some) {
      const Range depth = is_lower ? Range{some.first, size - some.first} : Range{0, size};
      add_product(&root(0, some.first), size, 1, rows_in(C).block({0, size}, depth),
                  columns_in(middle).block(some, depth));
    });
    root.row(size - 1) += shift_.transpose() * root;
    return root;
  }

 private:
  SparseCovariance(const Design& design, Matrix root) : root_(std::move(root)), shift_(Vector::Zero(design.cols())) {
    const Index p = design.features();
    shift_.head(p) = design.center().cwiseProduct(design.scale().head(p));
    Compressed columns = design.columns(design.all_features());
    for (Index i = 0; design.has_intercept() && i < design.rows(); ++i) columns.push(i, 1);
    columns.end_line();
    rows_ = columns.transposed();
  }

  /// H with a unit diagonal, and the `scale` that gives it one.
  static Matrix unit_gram(const Design& design, const Vector& h, Vector& scale) {
    Matrix H = design.gram(h, design.all_features());
    scale = (H.diagonal().array() > 0).select(H.diagonal().array().rsqrt(), 0.0);
    for (Index j = 0; j < H.cols(); ++j) H.col(j) = scale[j] * scale.cwiseProduct(H.col(j));
    H.diagonal().setOnes();
    return H;
  }

  /// Of a matrix that may be singular, as when a level has a single row and so no residual. Jitter on the diagonal
  /// allows for that.
  static Matrix lower_root(const Matrix& M) {
    Matrix L;
    const auto try_factor = [&](double jitter) {
      L = M;
      L.diagonal() = (M.diagonal().array() > 0).select((1 + jitter) * M.diagonal().array(), 1.0);
      return factor_large_cholesky(L);
    };
    if (!factor_with_jitter({1e-14, 1e-12, 1e-10, 1e-8}, try_factor))
      reject("the residuals are too large to square: rescale y");
    for (Index j = 0; j < L.cols(); ++j) L.col(j).head(M(j, j) > 0 ? j : j + 1).setZero();
    return L;
  }

  [[nodiscard]] Compressed cluster_sums(const Vector& spreads, const Clusters& clusters) const {
    Compressed of_rows{.length = clusters.count};
    check_memory("the rows in each window", rows_.entries(), clusters.lags + 1, 3);
    for (Index i = 0; i < spreads.size(); ++i) {
      for (Index lag = 0; lag <= clusters.lags; ++lag) of_rows.push(clusters.of_row[i] + lag, spreads[i]);
      of_rows.end_line();
    }
    const Compressed members = of_rows.transposed();
    Compressed sums{.length = rows_.length};
    for (Index g = 0; g < clusters.count; ++g) {
      members[g].for_each(
          [&](Index i, double spread) { rows_[i].for_each([&](Index j, double x) { sums.push(j, spread * x); }); });
      tidy_last_line(sums);
      sums.end_line();
    }
    return sums;
  }

  /// H^-1 for the uncentred features.
  [[nodiscard]] const Matrix& uncentred_inverse() const {
    if (inverse_.size() > 0) return inverse_;
    const Index size = root_.rows();
    inverse_ = large_matrix(size, size);
    parallel_blocks(size, inverse_tile, size * size, [&](Range rows) {
      inverse_.block(rows.first, 0, rows.size, rows.end()) = tile_of_inverse(root_, rows, {0, rows.end()});
    });
    symmetrize(inverse_);
    inverse_.col(size - 1) -= Vector(inverse_ * shift_);
    inverse_.row(size - 1) -= Vector(inverse_.transpose() * shift_).transpose();
    return inverse_;
  }

  Matrix root_;
  Vector shift_;     // what centring subtracts from each scaled feature
  Compressed rows_;  // scaled but not centred, with a last entry for the intercept
  mutable Matrix inverse_;
};

}  // namespace ridgeline::detail
