#pragma once

#include <Eigen/Eigenvalues>
#include <ridgeline/solvers/centred_problem.hpp>
#include <ridgeline/solvers/posterior.hpp>

namespace ridgeline::detail {

/// Ridge regression at any penalty, from one eigendecomposition. It is in the user's units, so features of very
/// different sizes limit the penalties that it `resolves`.
template <class Stored = Matrix>
class RidgeSpectrum {
 public:
  /// Beyond it the decomposition takes minutes.
  static constexpr Index most = 5000;

  static bool is_affordable(const Design& design) { return std::min(design.rows(), design.features()) <= most; }

  explicit RidgeSpectrum(CentredProblem problem) : problem_(std::move(problem)), design_(problem_.design) {
    const Eigen::SelfAdjointEigenSolver<Stored> solver(std::exchange(problem_.gram, {}));
    if (solver.info() != Eigen::Success || !std::isfinite(sum_of(solver.eigenvalues()))) return;
    vectors_ = solver.eigenvectors();
    values_ = solver.eigenvalues().cwiseMax(0.0);
    projections_ = transposed_times(vectors_, problem_.right);
  }

  /// Whether results at `lambda` have about 7 digits.
  [[nodiscard]] bool resolves(double lambda) const {
    return values_.size() > 0 && 1e-9 * max_abs(values_) <= values_[0] + lambda;
  }

  [[nodiscard]] double degrees_of_freedom(double lambda) const { return dot(values_, shrinkage(lambda)); }

  /// The coefficients, and last the intercept.
  [[nodiscard]] Vector parameters(double lambda) const {
    Vector w = times(vectors_, product(projections_, shrinkage(lambda)));
    if (problem_.is_dual()) w = problem_.correlations(product(problem_.roots(), w));
    Matrix U = zeros(design_.cols(), 1);
    assign(U, product(problem_.units, w));
    U(w.size()) = problem_.mean;
    return to_vector(design_.to_user(U));
  }

  /// For each row and each of `lambdas`, its residual under the fit to the others: its own over 1 - its leverage.
  /// The column of a penalty that it does not resolve means nothing.
  [[nodiscard]] Matrix left_out_residuals(const std::vector<double>& lambdas) const {
    const Index count = std::ssize(lambdas);
    if (values_.size() == 0) return zeros(design_.rows(), count);
    Matrix factors(values_.size(), count);
    for (Index l = 0; l < count; ++l) assign(column(factors, l), shrinkage(lambdas[l]));
    const Matrix weighted = projections_.asDiagonal() * factors;
    Matrix residuals(design_.rows(), count);
    const auto finish = [&](Range rows, Matrix& U) {
      const Matrix fits = products(columns_in(U), columns_in(weighted));
      multiply(U, U);
      const Matrix spreads = products(columns_in(U), columns_in(factors));
      for (Index at = 0; at < fits.size(); ++at) {
        const Index i = rows.first + at % rows.size;
        const double own = design_.has_intercept() ? design_.weights()[i] : 0.0;
        residuals(i, at / rows.size) = problem_.is_dual()
                                           ? fits(at) / spreads(at) / std::sqrt(problem_.s[i])
                                           : (problem_.y[i] - fits(at)) / (1 - own - problem_.s[i] * spreads(at));
      }
    };
    if (problem_.is_dual()) {
      Matrix U = transposed(vectors_);
      finish({0, design_.rows()}, U);
    } else {
      Matrix T = zeros(design_.cols(), values_.size());
      place(problem_.units.asDiagonal() * vectors_, T, 0, 0);
      for_mapped_rows(design_, T, finish);
    }
    return residuals;
  }

 private:
  /// 1 / (eigenvalue + lambda), and zero for a pinned one.
  [[nodiscard]] Vector shrinkage(double lambda) const {
    const Index count = values_.size() - (problem_.pinned > 0 ? 1 : 0);
    Vector factors = zeros(values_.size());
    for (Index k = 0; k < count; ++k) factors[k] = 1 / (values_[k] + lambda);
    return factors;
  }

  CentredProblem problem_;
  const Design& design_;
  Matrix vectors_;
  Vector values_;  // increasing
  Vector projections_;
};

}  // namespace ridgeline::detail
