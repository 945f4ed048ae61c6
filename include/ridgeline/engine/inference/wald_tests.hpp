#pragma once

#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/engine/linalg/qr.hpp>
#include <ridgeline/inference/joint_test.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline::detail {

/// z' V^-1 z, where V is `root` times its transpose. NaN if V is singular.
inline double squared_distance(Vector z, Matrix root) {
  constexpr double least_pivot = 1e-10;  // relative; a row that the model fits exactly leaves only its rounding
  constexpr Index most_for_qr = 512;     // beyond, it is too slow; Cholesky keeps half as many digits
  const Index p = z.size();
  if (root.cols() < p) return std::nan("");
  for (Index j = 0; j < p; ++j) {
    const double error = root.row(j).stableNorm();
    root.row(j) /= error;
    z[j] /= error;
  }
  Matrix L = Matrix::Zero(p, p);
  const bool by_cholesky = p > most_for_qr;
  by_cholesky ? rank_update(L.data(), p, 1, rows_in(root)) : absorb_vectors(L, root);
  if (by_cholesky && !factor_large_cholesky(L)) return std::nan("");
  if (!(L.diagonal().array().abs() > (by_cholesky ? std::sqrt(least_pivot) : least_pivot)).all()) return std::nan("");
  solve_lower(L, z);
  return z.squaredNorm();
}

/// From a sum of `count` squares in standard errors. `freedom` is that of the t tests.
inline JointTest joint_test(double squares, Index count, double freedom) {
  const auto above = static_cast<double>(count);
  if (freedom == infinity) return {squares, above, std::isnan(squares) ? squares : chi_square_tail(squares, above)};
  return {squares / above, above, f_tail(squares / above, above, freedom), freedom};
}

/// That the estimates at these places are all zero. Their covariance has at most the rank `most`.
inline JointTest test_of_zeros(const LinearPosterior& estimates, IndexSet places, double freedom,
                               double most = infinity) {
  if (static_cast<double>(places.size()) > most) return joint_test(std::nan(""), places.size(), freedom);
  return joint_test(squared_distance(gather(estimates.mean(), places), gather_rows(estimates.root(), places)),
                    places.size(), freedom);
}

}  // namespace ridgeline::detail
