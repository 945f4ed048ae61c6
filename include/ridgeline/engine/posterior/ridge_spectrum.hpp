#pragma once

#include <Eigen/Eigenvalues>
#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/posterior/mapped_rows.hpp>
#include <ridgeline/engine/problem/newton_system.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/processes/centred_gram.hpp>

namespace ridgeline::detail {

/// Ridge regression at any penalty, from one eigendecomposition. It is in the user's units, so features of very
/// different sizes limit the penalties that it `resolves`.
class RidgeSpectrum {
 public:
  /// Of the problem's rows and target; its penalty plays no part.
  explicit RidgeSpectrum(const Problem& problem) : problem_(problem), design_(problem_.design) {
    Eigen::SelfAdjointEigenSolver<Matrix> solver;
    solver.compute(std::exchange(problem_.gram, {}));
    if (solver.info() != Eigen::Success || !std::isfinite(solver.eigenvalues().sum())) return;
    vectors_ = solver.eigenvectors();
    values_ = solver.eigenvalues().cwiseMax(0.0);
    projections_ = vectors_.transpose() * problem_.right;
  }

  /// Whether results at `lambda` have about 7 digits.
  [[nodiscard]] bool resolves(double lambda) const {
    return values_.size() > 0 && 1e-9 * values_.lpNorm<Eigen::Infinity>() <= values_[0] + lambda;
  }

  [[nodiscard]] double degrees_of_freedom(double lambda) const { return values_.dot(shrinkage(lambda)); }

  /// The coefficients, and last the intercept.
  [[nodiscard]] Matrix parameters(double lambda) const {
    Vector w = vectors_ * projections_.cwiseProduct(shrinkage(lambda));
    if (problem_.is_dual()) w = problem_.correlations(problem_.roots().cwiseProduct(w));
    return design_.to_user(with_last(problem_.units.cwiseProduct(w), problem_.mean));
  }

  /// For each row and each of `lambdas`, its residual under the fit to the others: its own over 1 - its leverage.
  /// They are empty for a penalty that it does not resolve.
  [[nodiscard]] std::vector<Vector> left_out_residuals(const std::vector<double>& lambdas) const {
    const Index count = std::ssize(lambdas);
    std::vector<Vector> residuals(count);
    if (values_.size() == 0) return residuals;
    Matrix factors(values_.size(), count);
    for (Index l = 0; l < count; ++l) factors.col(l) = shrinkage(lambdas[l]);
    const Matrix weighted = projections_.asDiagonal() * factors;
    for (Index l = 0; l < count; ++l) residuals[l].resize(design_.rows());
    const auto finish = [&](Range rows, Matrix& U) {
      const Matrix fits = products(columns_in(U), columns_in(weighted));
      U = U.cwiseAbs2();
      const Matrix spreads = products(columns_in(U), columns_in(factors));
      for (Index at = 0; at < fits.size(); ++at) {
        const Index i = rows.first + at % rows.size;
        const double own = design_.has_intercept() ? design_.weights()[i] : 0.0;
        residuals[at / rows.size][i] = problem_.is_dual()
                                           ? fits(at) / spreads(at) / std::sqrt(problem_.s[i])
                                           : (problem_.y[i] - fits(at)) / (1 - own - problem_.s[i] * spreads(at));
      }
    };
    if (problem_.is_dual()) {
      Matrix U = vectors_.transpose();
      finish({0, design_.rows()}, U);
    } else {
      Matrix T = Matrix::Zero(design_.cols(), values_.size());
      T.topRows(values_.size()) = problem_.units.asDiagonal() * vectors_;
      for_mapped_rows(design_, T, finish);
    }
    for (Index l = 0; l < count; ++l) {
      if (!resolves(lambdas[l])) residuals[l].resize(0);
    }
    return residuals;
  }

 private:
  /// 1 / (eigenvalue + lambda), and zero for a pinned one.
  [[nodiscard]] Vector shrinkage(double lambda) const {
    const Index count = values_.size() - (problem_.pinned > 0 ? 1 : 0);
    Vector factors = Vector::Zero(values_.size());
    factors.head(count) = (values_.head(count).array() + lambda).inverse();
    return factors;
  }

  CentredGram problem_;
  const Design& design_;
  Matrix vectors_;
  Vector values_;  // increasing
  Vector projections_;
};

}  // namespace ridgeline::detail
