#pragma once

#include <ridgeline/engine/processes/evidence.hpp>
#include <ridgeline/engine/processes/kernel_basis.hpp>

namespace ridgeline::detail {

/// What one cheap pass tells of the rows.
struct RowTotals {
  Index rows;
  double weight;
  double log_weights;
  double prior_variance;  ///< weighted, and summed
};

/// Titsias's (2009) variational posterior, and his lower bound on the log evidence. With V the rows' features in the
/// basis, S their weights, t the noise and B = I + V' S V / t, the bound is
///
///     log N(y; 0, V V' + t S^-1)  -  (sum_i s_i k(x_i, x_i) - tr V' S V) / 2t,
///
/// and the coefficients of the features have the covariance B^-1. It refers to its arguments.
class SparsePosterior {
 public:
  /// The basis is factored. The targets have their prior mean taken off.
  SparsePosterior(const ErasedKernel& kernel, const KernelBasis& basis, double noise, const KernelSource& source)
      : kernel_(kernel),
        basis_(basis),
        source_(source),
        totals_(add_up()),
        is_late_(basis.can_whiten_late(totals_.rows, totals_.weight, noise)),
        ridge_(basis.moments(source, 1, is_late_), basis.size(), noise),
        noise_(noise + ridge_.factor.jitter),
        missed_(std::max(totals_.prior_variance - ridge_.sizes.sum(), 0.0)) {}

  [[nodiscard]] double bound() const {
    const double log_determinant =
        ridge_.factor.log_determinant() - static_cast<double>(basis_.size()) * std::log(noise_);
    const double of_noise =
        static_cast<double>(totals_.rows) * std::log(2 * std::numbers::pi * noise_) - totals_.log_weights;
    return -(of_noise + log_determinant + (ridge_.objective() + missed_) / noise_) / 2;
  }

  /// Two weighted sums over the rows.
  struct Shortfall {
    double residuals;  ///< of their squares
    double missed;     ///< of the prior variance that the points do not explain
  };
  [[nodiscard]] Shortfall shortfall() const {
    return {ridge_.objective() - noise_ * ridge_.coef.squaredNorm(), missed_};
  }

  [[nodiscard]] Matrix alpha() const { return basis_.dual(ridge_.coef); }
  /// The Cholesky factor of B.
  [[nodiscard]] Matrix precision_root() const {
    return Matrix(ridge_.factor.lower.triangularView<Eigen::Lower>()) / std::sqrt(noise_);
  }

  [[nodiscard]] Report report() const {
    Report report = ridge_.judge("Cholesky on inducing points");
    report.objective = rounding() - bound();  // so that it stays a bound
    report.jitter = std::max(report.jitter, basis_.factored().jitter);
    return report;
  }

  /// By the logarithms of the kernel's `parameters`, and last of the noise. It takes one more pass. With r the
  /// residuals and c the features' coefficients, the bound's derivatives by the kernel's values are
  ///
  ///     between rows and points   S (r alpha' + V (I - B^-1) L^-1) / t
  ///     among the points          -L'^-1 (c c' + B - 2 I + B^-1) L^-1 / 2
  ///     of a row with itself      -s / 2t
  [[nodiscard]] EvidenceSlope slope(const Samples& points, Index parameters) const {
    const Index m = basis_.size();
    const Matrix U = inverse_transposed(basis_.lower());
    const Matrix root = precision_root();
    const Matrix learnt = Matrix::Identity(m, m) - times_own_transpose(inverse_transposed(root));
    Matrix H = parallel_products(rows_in(learnt), rows_in(U));
    if (is_late_) H = parallel_products(rows_in(U), columns_in(H));
    Vector gradient = over_rows(points, parameters, H);
    const double residual_squares = gradient[parameters];

    Matrix inner = times_own_transpose(root) - Matrix::Identity(m, m) - learnt;
    inner += ridge_.coef * ridge_.coef.transpose();
    Matrix W = -parallel_products(rows_in(parallel_products(rows_in(U), rows_in(inner))), rows_in(U));
    W.diagonal().array() += basis_.jitter_share() * W.trace() / static_cast<double>(m);
    gradient.head(parameters) += weighted_kernel_slopes(kernel_, parameters, points, [&](Range rows, Range cols) {
      return Matrix(W.block(rows.first, cols.first, rows.size, cols.size));
    });
    gradient[parameters] =
        ((residual_squares + missed_) / noise_ + learnt.trace() - static_cast<double>(totals_.rows)) / 2;
    return {bound(), gradient, rounding()};
  }

 private:
  /// Of the bound, which has two differences of large sums.
  [[nodiscard]] double rounding() const { return 8 * epsilon * (ridge_.squares[0] + totals_.prior_variance) / noise_; }

  static Matrix inverse_transposed(Matrix L) {
    invert_factor(L);
    return L.triangularView<Eigen::Upper>();
  }
  static Matrix times_own_transpose(const Matrix& A) { return parallel_products(rows_in(A), rows_in(A)); }

  [[nodiscard]] RowTotals add_up() const {
    Matrix sums = Matrix::Zero(4, 1);
    source_.feed([&](const KernelRows& rows) {
      const Vector& s = rows.weights;
      sums += as_column({static_cast<double>(s.size()), s.sum(), s.array().log().sum(),
                         s.dot(kernel_diagonal(kernel_, rows.samples, {0, s.size()}))});
    });
    sums = source_.combine(sums, by_sum);
    return {static_cast<Index>(sums(0)), sums(1), sums(2), sums(3)};
  }

  /// The rows' part of the gradient, and last the weighted sum of the squared residuals.
  [[nodiscard]] Vector over_rows(const Samples& points, Index parameters, const Matrix& H) const {
    const Range features{0, basis_.size()};
    const Vector dual = alpha();
    const Vector coef = is_late_ ? dual : Vector(ridge_.coef);
    const auto add = [&](const KernelRows& rows, Range some, const Matrix& V, Matrix& sum) {
      const auto add_slopes = [&](const SamplePairs& pairs, const Matrix& W) {
        double* gradient = sum.data();
        kernel_->differentiate(pairs, W, gradient);
      };
      const Vector weights = rows.weights.segment(some.first, some.size);
      const Vector scales = weights.cwiseSqrt() / noise_;  // V has the other root
      const Vector residuals = V.col(features.size) - V.leftCols(features.size) * coef;
      const Matrix W = products(panel(V, {0, some.size}, features), columns_in(H));
      for_blocks(features, 48, [&](Range cols) {
        const auto fitted = residuals.lazyProduct(dual.segment(cols.first, cols.size).transpose());
        add_slopes({rows.samples, some, points, cols},
                   scales.asDiagonal() * (W.middleCols(cols.first, cols.size) + fitted));
      });
      add_slopes({rows.samples, some, rows.samples, some, true}, weights / (-2 * noise_));
      sum(parameters) += residuals.squaredNorm();
    };
    return basis_.sum(source_, !is_late_, parameters + 1, 1, add);
  }

  const ErasedKernel& kernel_;
  const KernelBasis& basis_;
  const KernelSource& source_;
  RowTotals totals_;
  bool is_late_;
  BasisRidge ridge_;
  double noise_;
  double missed_;  // the prior variance of the rows that the points do not explain
};

}  // namespace ridgeline::detail
