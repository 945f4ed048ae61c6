#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/inference/sparse_covariance.hpp>
#include <ridgeline/engine/linalg/cholesky.hpp>
#include <ridgeline/engine/linalg/qr.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/inference/standard_errors.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline::detail {

/// Wald's F for the hypothesis that all p slopes are zero: w' V^-1 w / p, with V their covariance. NaN if V is
/// singular.
inline double wald_statistic(const LinearPosterior& estimates) {
  constexpr double least_pivot = 1e-10;  // relative; a row that the model fits exactly leaves only its rounding
  const Index p = estimates.mean().size() - 1;
  Matrix root = gather_rows(estimates.root(), Range{0, p});
  Vector z = estimates.mean().head(p);
  for (Index j = 0; j < p; ++j) {
    const double error = root.row(j).stableNorm();
    root.row(j) /= error;
    z[j] /= error;
  }
  if (root.cols() < p) return std::nan("");
  Matrix L = Matrix::Zero(p, p);
  const bool by_cholesky = p > sparse_gram_size;  // QR would take minutes; this keeps half as many digits
  by_cholesky ? rank_update(L.data(), p, 1, rows_in(root)) : absorb_vectors(L, root);
  if (by_cholesky && !factor_large_cholesky(L)) return std::nan("");
  if (!(L.diagonal().array().abs() > (by_cholesky ? std::sqrt(least_pivot) : least_pivot)).all()) return std::nan("");
  solve_lower(L, z);
  return z.squaredNorm() / static_cast<double>(p);
}

/// The sampling covariance of an unpenalized fit with one score a row, for any smooth loss. With H the information
/// and g_i the gradient of row i, it is a multiple of H^-1, or the sandwich H^-1 (sum_i g_i g_i') H^-1.
class Wald {
 public:
  struct Rows {
    Vector information;  ///< each row's curvature by its score, or the expectation of that, for a weight of 1
    Vector slopes;       ///< each row's derivative by its score, likewise
  };

  /// Throws, given the features that are constant and those that the others explain.
  using Refuse = FunctionRef<void(const Indices& constant, const Indices& dependent)>;

  /// `estimates` are the user's coefficients and intercept. `rank` is that of X, if it is known. The design is
  /// standardized, and must outlive this object.
  Wald(const Design& design, Vector estimates, const Rows& rows, std::optional<Index> rank, Refuse refuse)
      : design_(design),
        estimates_(std::move(estimates)),
        h_(design.total_weight() * design.weights().cwiseProduct(rows.information)),
        slopes_(rows.slopes) {
    constexpr double cholesky_error = 1e-4;  // leaves it the problems where it keeps 12 digits
    constexpr double most_qr_cost = 2e10;    // a few seconds
    const Indices constant = positive_entries((design.spread().array() == 0).template cast<double>());
    if (SparseCovariance::suits(design)) {
      if (constant.empty()) sparse_ = SparseCovariance::of(design, h_);
      if (sparse_) return;
      if (static_cast<double>(design.rows()) * std::pow(design.cols(), 2) > most_qr_cost || design.cols() > direct_size)
        refuse(constant, SparseCovariance::dependent_features(design));
    }
    if (!constant.empty() || !(rank ? *rank == design.features() : hessian_has_full_rank(design, h_)))
      refuse(constant, dependent_features(design));
    T_ = inverse_hessian_root(design, h_, Vector::Zero(design.features()), cholesky_error);
  }

  /// Of each row that has weight.
  [[nodiscard]] Vector leverages() const {
    return sparse_ ? sparse_->leverages(h_) : detail::leverages(design_, h_, T_);
  }

  /// The estimates, with the covariance `dispersion` times H^-1.
  [[nodiscard]] LinearPosterior classical(double dispersion) const {
    return with_root(std::sqrt(dispersion) * (sparse_ ? sparse_->root() : T_));
  }

  /// The estimates, with a sandwich over single rows. `small_sample` is n / (n - k).
  [[nodiscard]] LinearPosterior sandwich(StandardErrors errors, Weighting weighting, double small_sample) const {
    const bool repeats = weighting == Weighting::frequency;
    const bool uses_leverage = errors == StandardErrors::hc2 || errors == StandardErrors::hc3;
    const Vector leverage = uses_leverage ? leverages() : Vector();
    Vector spreads = slopes_;
    for (Index i = 0; i < spreads.size(); ++i) {
      const double weight = design_.total_weight() * design_.weights()[i];
      double factor = repeats ? weight : weight * weight;
      if (errors == StandardErrors::hc1) factor *= small_sample;
      if (uses_leverage) {
        const double rest = 1 - (repeats ? leverage[i] / weight : leverage[i]);  // each copy of a row has its share
        if (!(rest > (sparse_ ? 1e-7 : 1e-10)))
          reject(at_row(design_.kept_rows()[i]), " has a leverage of 1, which leaves hc2 and hc3 undefined: use hc1");
        factor /= errors == StandardErrors::hc2 ? rest : rest * rest;
      }
      spreads[i] *= std::sqrt(factor);
    }
    return with_root(sparse_ ? sparse_->sandwich_root(spreads, {}) : detail::sandwich_root(design_, T_, spreads));
  }

  /// The estimates, with `factor` times the sandwich over these clusters.
  [[nodiscard]] LinearPosterior clustered(const Clusters& clusters, double factor) const {
    const Vector spreads = std::sqrt(factor) * design_.total_weight() * design_.weights().cwiseProduct(slopes_);
    if (sparse_) return with_root(sparse_->sandwich_root(spreads, clusters));
    Matrix sums = Matrix::Zero(T_.rows(), clusters.count);
    Matrix block;
    for_blocks({0, design_.rows()}, 256, [&](Range rows) {
      design_.copy_rows(rows, design_.all_features(), block);
      for (Index i = 0; i < rows.size; ++i)
        sums.col(clusters.of_row[rows.first + i]) += spreads[rows.first + i] * block.col(i);
    });
    const Matrix middle = triangular_root(clusters.count, T_.cols(), [&](Range some, Matrix& mapped) {
      mapped = products(columns_in(T_), columns_in(sums).block(some, {0, sums.rows()}));
    });
    return with_root(products(rows_in(T_), columns_in(middle)));
  }

 private:
  [[nodiscard]] LinearPosterior with_root(const Matrix& root) const { return {estimates_, design_.to_user(root)}; }

  const Design& design_;
  Vector estimates_;
  Vector h_;  // each row's weight times its information
  Vector slopes_;
  Matrix T_;                                // T T' is H^-1, in the design's coordinates
  std::optional<SparseCovariance> sparse_;  // in its place
};

}  // namespace ridgeline::detail
