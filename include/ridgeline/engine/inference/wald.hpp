#pragma once

#include <Eigen/Eigenvalues>
#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/inference/sparse_covariance.hpp>
#include <ridgeline/engine/linalg/qr.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline::detail {

/// The sampling covariance of an unpenalized fit, for any loss. With H the information and g_i the gradient of row i,
/// it is a multiple of H^-1, or a sandwich H^-1 (sum_i g_i g_i') H^-1. The members give roots in the design's
/// coordinates.
///
/// A row may have several scores. The parameters are then those of one score after those of the other.
class Wald {
 public:
  /// For one score. `information` is each row's expected curvature by its score, and `slopes` its derivative, both for
  /// a weight of 1. `rank` is that of X, if it is known. The design is standardized, and must outlive the result.
  /// Nothing unless H determines all but the design's dead columns.
  static std::optional<Wald> of(const Design& design, const Vector& information, const Vector& slopes,
                                std::optional<Index> rank = {}) {
    constexpr double cholesky_error = 1e-4;  // leaves it the problems where it keeps 12 digits
    Wald wald(design, {}, slopes);
    wald.h_ = design.total_weight() * design.weights().cwiseProduct(information);
    if (wald.h_.isZero(0)) return std::nullopt;
    if (SparseCovariance::suits(design)) wald.sparse_ = SparseCovariance::of(design, wald.h_);
    if (wald.sparse_) return wald;
    if (is_too_large_for_qr(design)) return std::nullopt;
    if (!(rank ? *rank == (design.spread().array() > 0).count() : hessian_has_full_rank(design, wald.h_)))
      return std::nullopt;
    wald.T_ = inverse_hessian_root(design, wald.h_, Vector::Zero(design.features()), cholesky_error);
    return wald;
  }

  /// For any number, with a column of `slopes` each. T T' is H^-1.
  Wald(const Design& design, Matrix T, Matrix slopes)
      : design_(&design), slopes_(std::move(slopes)), T_(std::move(T)) {}

  /// For any parameters. `gradients` has a column for each row, for a weight of 1, unless the errors are classical.
  /// `to_user` maps the parameters to the user's.
  Wald(const Design& design, Matrix T, Matrix gradients, Matrix to_user)
      : design_(&design), T_(std::move(T)), gradients_(std::move(gradients)), to_user_(std::move(to_user)) {}

  /// After `of` has failed, the features that the earlier ones explain.
  static Indices dependent(const Design& design) {
    return is_too_large_for_qr(design) ? SparseCovariance::dependent_features(design) : dependent_features(design);
  }

  [[nodiscard]] Wald with_slopes(Matrix slopes) const {
    Wald other = *this;
    other.slopes_ = std::move(slopes);
    return other;
  }

  [[nodiscard]] const Design& design() const { return *design_; }
  /// Whether leverages have only about 7 digits.
  [[nodiscard]] bool is_rough() const { return sparse_.has_value(); }
  [[nodiscard]] Index scores() const { return slopes_.cols(); }

  /// Of each row that has weight, for one score.
  [[nodiscard]] Vector leverages() const {
    return sparse_ ? sparse_->leverages(h_) : detail::leverages(design(), h_, T_);
  }

  /// Of H^-1.
  [[nodiscard]] const Matrix& root() const { return sparse_ ? sparse_->root() : T_; }

  /// Of the sandwich in which each row's gradient has its factor, and is summed over the `clusters` if there are any.
  [[nodiscard]] Matrix sandwich_root(const Vector& factors, const Clusters& clusters) const {
    if (sparse_) return sparse_->sandwich_root(factors.cwiseProduct(slopes_.col(0)), clusters);
    const Matrix sums = clusters.empty() ? Matrix() : cluster_sums(factors, clusters);
    // T conditions the middle before it is summed.
    const Matrix middle = triangular_root(
        clusters.empty() ? design().rows() : clusters.count, T_.cols(), [&](Range some, Matrix& mapped) {
          mapped = clusters.empty() ? products(columns_in(T_), columns_in(gradients(some, factors)))
                                    : products(columns_in(T_), columns_in(sums).block(some, {0, sums.rows()}));
        });
    return products(rows_in(T_), columns_in(middle));
  }

  /// The same root for the user's coefficients and intercepts.
  [[nodiscard]] Matrix to_user(Matrix root) const {
    if (to_user_.size() > 0) return products(rows_in(to_user_), columns_in(root));
    for (Index first = 0; first < root.rows(); first += design().cols())
      root.middleRows(first, design().cols()) = design().to_user(root.middleRows(first, design().cols()));
    return root;
  }

  /// A root for the user of  A A' + B B' - C C'. If that has negative eigenvalues, they become zero, and it says so.
  [[nodiscard]] std::pair<Matrix, bool> two_way_root(const std::array<Matrix, 3>& roots) const {
    const auto combined = [&](const auto& map) {
      Matrix V;
      for (std::size_t k = 0; k < 3; ++k) {
        const Matrix own = map(roots[k]);
        if (k == 0) V.setZero(own.rows(), own.rows());
        rank_update(V.data(), V.rows(), k < 2 ? 1 : -1, rows_in(own));
      }
      symmetrize(V);
      return V;
    };
    Matrix L = combined([](const Matrix& root) { return root; });
    for (Index j = 0; j < L.rows() && to_user_.size() == 0; ++j)
      L(j, j) += design().scale()[j % design().cols()] == 0 ? 1 : 0;
    if (factor_large_cholesky(L)) return {to_user(L.triangularView<Eigen::Lower>()), false};

    // R repairs it in the user's units. Where those differ too much to leave the small ones any digits, they are
    // evened.
    constexpr double widest = 1e5;
    Vector units = to_user(root()).rowwise().stableNorm();
    const Indices live = positive_entries(units);
    if (const Vector sizes = gather(units, live); sizes.maxCoeff() < widest * sizes.minCoeff())
      units.setConstant(sizes.maxCoeff());
    const Vector own = gather(units, live);
    Eigen::SelfAdjointEigenSolver<Matrix> solver;
    solver.compute(combined([&](const Matrix& root) {
      return Matrix(own.cwiseInverse().asDiagonal() * gather_rows(to_user(root), live));
    }));
    const Vector lengths = solver.eigenvalues().cwiseMax(0.0).cwiseSqrt();
    Matrix repaired = Matrix::Zero(units.size(), own.size());
    for (Index j = 0; j < own.size(); ++j)
      repaired.row(live[j]) = own[j] * solver.eigenvectors().row(j).cwiseProduct(lengths.transpose());
    return {std::move(repaired), solver.eigenvalues()[0] < -gram_error * solver.eigenvalues().cwiseAbs().maxCoeff()};
  }

 private:
  static bool is_too_large_for_qr(const Design& design) {
    constexpr double most_cost = 2e10;  // a few seconds
    return SparseCovariance::suits(design) &&
           (static_cast<double>(design.rows()) * std::pow(design.cols(), 2) > most_cost || design.cols() > direct_size);
  }

  /// Adds the gradient of each of these rows, times its factor, to the column `place(row)` of `sums`.
  void add_gradients(Range rows, const Vector& factors, Matrix& sums, const auto& place) const {
    if (gradients_.size() > 0) {
      for (Index i = rows.first; i < rows.end(); ++i) sums.col(place(i)) += factors[i] * gradients_.col(i);
      return;
    }
    Matrix z;
    design().copy_rows(rows, design().all_features(), z);
    const Index size = z.rows();
    for (Index k = 0; k < scores(); ++k) {
      for (Index i = 0; i < rows.size; ++i) {
        const double factor = factors[rows.first + i] * slopes_(rows.first + i, k);
        const double* own = &z(0, i);
        double* sum = &sums(k * size, place(rows.first + i));
        for (Index j = 0; j < size; ++j) sum[j] += factor * own[j];
      }
    }
  }

  /// A column for each row.
  [[nodiscard]] Matrix gradients(Range rows, const Vector& factors) const {
    Matrix block = Matrix::Zero(T_.rows(), rows.size);
    add_gradients(rows, factors, block, [&](Index i) { return i - rows.first; });
    return block;
  }

  [[nodiscard]] Matrix cluster_sums(const Vector& factors, const Clusters& clusters) const {
    check_memory("the clusters' gradients", T_.rows(), clusters.count);
    Matrix sums = large_zeros(T_.rows(), clusters.count);
    for_blocks({0, design().rows()}, 256,
               [&](Range rows) { add_gradients(rows, factors, sums, [&](Index i) { return clusters.of_row[i]; }); });
    if (clusters.lags == 0) return sums;
    // A window is the difference of two running sums. Those stay small, as all gradients add up to zero.
    for (Index t = 1; t < sums.cols(); ++t) sums.col(t) += sums.col(t - 1);
    for (Index t = sums.cols() - 1; t > clusters.lags; --t) sums.col(t) -= sums.col(t - clusters.lags - 1);
    return sums;
  }

  const Design* design_;
  Vector h_;  // each row's weight times its information
  Matrix slopes_;
  Matrix T_;
  std::optional<SparseCovariance> sparse_;  // in its place
  Matrix gradients_;
  Matrix to_user_;
};

}  // namespace ridgeline::detail
