#pragma once

#include <Eigen/Eigenvalues>
#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/posterior/mapped_rows.hpp>
#include <ridgeline/engine/problem/newton_system.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/processes/centred_gram.hpp>
#include <ridgeline/engine/random.hpp>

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
    if (!problem_.is_dual()) find_dependencies();
  }

  /// Whether results at `lambda` have about 7 digits.
  [[nodiscard]] bool resolves(double lambda) const {
    return values_.size() > 0 && 1e-9 * values_.lpNorm<Eigen::Infinity>() <= values_[dependencies_] + lambda &&
           dependent_squares_ <= 1e-7 * lambda;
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
  /// Columns that depend on each other exactly, as the indicators of a category do, give eigenvalues that are only
  /// rounding. The solution has no part along their vectors, so they need not limit the penalties that are resolved.
  /// X itself tells them from eigenvalues that are merely small.
  void find_dependencies() {
    constexpr Index probes = 3;
    const double largest = values_.lpNorm<Eigen::Infinity>();
    const Index count = (values_.array() < 1e-12 * largest).count();
    if (count == 0) return;
    Random random(0);
    Matrix mixtures = Matrix::Zero(design_.cols(), probes);
    for (Index at = 0; at < count * probes; ++at)
      mixtures.col(at % probes).head(values_.size()) +=
          random.normal() * problem_.units.cwiseProduct(vectors_.col(at / probes));
    const double squares = problem_.s.dot(design_.times(mixtures).rowwise().squaredNorm());
    if (!(squares <= 1e-16 * largest)) return;
    dependencies_ = count;
    dependent_squares_ = squares;
  }

  /// 1 / (eigenvalue + lambda), and zero for a dependency or a pinned one.
  [[nodiscard]] Vector shrinkage(double lambda) const {
    const Index count = values_.size() - (problem_.pinned > 0 ? 1 : 0);
    Vector factors = Vector::Zero(values_.size());
    factors.head(count) = (values_.head(count).array() + lambda).inverse();
    factors.head(dependencies_).setZero();
    return factors;
  }

  CentredGram problem_;
  const Design& design_;
  Matrix vectors_;
  Vector values_;  // increasing
  Vector projections_;
  Index dependencies_ = 0;        // the first so many eigenvalues
  double dependent_squares_ = 0;  // a bound on their sum, as X gives it
};

}  // namespace ridgeline::detail
