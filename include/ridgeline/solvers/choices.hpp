#pragma once

// Every choice that `Auto` makes from the shape, the sparsity and the conditioning of the data.
//
//   Loss and penalty        Data                          Method
//   squared, L2 or none     dense, or one side short      a factorization (float Gram, Gram or QR), refined on X
//                           the same, and wide            the dual system, if it is well conditioned
//                           sparse, strong penalty        dual coordinate descent
//                           other sparse                  conjugate gradients
//   smooth, L2 or none      small                         Newton's method
//                           tall and dense                L-BFGS on a sampled Hessian
//                           sparse, strong penalty        dual coordinate descent (logistic)
//                           other                         Newton's method with conjugate gradients
//   smooth, L1              a small working set           proximal Newton on its Gram matrix
//                           a large one                   the same on its columns
//                           a large one, in chunks        the same by products with the Hessian
//   logistic, L1            very wide and sparse          the same, without the features too rare to enter
//   squared, L1, a path     very wide                     batches on a screened copy
//   the same, in folds      tall                          a Gram matrix for each fold
//   hinge                   wide or sparse                dual coordinate descent
//   any loss with a kink    other                         the method of multipliers
//   squared, in chunks      narrow, or no penalty         one pass, and the above on a p x p summary
//                           other                         the methods for a smooth loss, by passes
//
// A method that makes slow progress hands over to the next one that suits. Which factorization is accurate enough shows
// only as it is computed: see `Hessian::inverse`.

#include <ridgeline/linalg/design.hpp>

namespace ridgeline::detail {

/// The most unknowns for which a factorization takes a fraction of a second.
inline constexpr Index direct_size = 2048;

/// Whether least squares or ridge factors a matrix, with `live` columns that are not constant.
inline bool factors_squares(const Design& design, Index live) {
  return !design.is_sparse() || std::min(design.rows(), live) <= direct_size;
}

/// For a smooth loss of the given greatest `curvature`, and the L2 penalty `lambda` on its mean. The dual needs about 1
/// + kappa sweeps for each factor e, where kappa = curvature |x|^2 / (lambda n) for a typical row.
inline bool smooth_dual_is_quick(const Design& design, double curvature, double lambda) {
  constexpr Index least_stored = 200000;  // below it the primal methods take milliseconds, and give more digits
  constexpr double most_kappa = 10;
  if (!design.is_sparse() || design.stored() < least_stored || 4 * design.features() < design.rows()) return false;
  const double mean_square = dot(design.spread(), design.spread()) + dot(design.mean(), design.mean());
  return curvature * mean_square * dot(design.weights(), design.weights()) < lambda * most_kappa;
}

inline bool hinge_dual_is_quick(const Design& design) {
  constexpr Index narrow = 256;  // features whose Hessian costs a few passes
  return (design.is_sparse() || design.rows() < 2 * design.features()) && design.features() > narrow;
}

/// For a smooth loss and penalty.
struct SmoothPlan {
  SmoothPlan(const Frame& design, Index outputs) {
    constexpr double small_cost = 5e8;     // operations in a Newton step that take about 10 ms
    constexpr double sampling_cost = 2e7;  // below this, a sample saves less than it costs
    const auto size = static_cast<double>(design.cols() * outputs);
    const double unknowns = static_cast<double>(design.stored() * outputs) / static_cast<double>(design.rows());
    const double hessian_cost = static_cast<double>(design.rows()) * unknowns * unknowns + size * size * size / 3;
    is_small = hessian_cost <= small_cost;
    starts_sampled = !design.is_sparse() && hessian_cost > sampling_cost && design.rows() >= 2 * design.cols() &&
                     design.cols() <= 2 * direct_size;
    factors = is_small || (starts_sampled && size <= direct_size);
  }

  bool is_small;        ///< so it ends with exact steps
  bool starts_sampled;  ///< with L-BFGS
  bool factors;         ///< in Newton's method, and takes no conjugate gradients
};

/// Whether the Gram matrix of all features costs only some tens of passes, and is small beside X.
inline bool is_tall(const Frame& design) {
  return design.rows() >= 4 * design.features() && design.features() <= direct_size;
}

/// Whether an L1 problem is solved on a copy of some features.
inline bool is_very_wide(const Design& design) { return design.features() > std::max<Index>(12000, design.rows()); }

/// The fewest unused features that such a copy has room for. A dense copy then stays in the last cache, and a sparse
/// one costs about as much as its rows alone do.
inline Index screened_room(const Design& design) {
  return std::max<Index>(1500, design.is_sparse() ? design.rows() / 6 : 0);
}

/// Whether a penalized regression on chunks like this one keeps a p x p summary, and so reads its rows only once.
inline bool summary_is_cheap(const Frame& chunk) { return chunk.features() <= (chunk.is_sparse() ? 256 : 1024); }

/// Beyond it, sweeps over sparse columns are cheaper than their Gram matrix.
inline constexpr Index sparse_gram_size = 512;

/// The largest working set that an L1 solver takes the Gram matrix of.
inline Index largest_gram(const Frame& design, Index outputs, bool sweeps_are_slow) {
  if (design.is_pooled()) return direct_size;
  if (!design.is_sparse() && outputs == 1) return std::max(design.rows(), direct_size);
  return sweeps_are_slow ? 2 * direct_size : sparse_gram_size;
}

/// The fewest features that a working set may gain. Solving on this many costs about as much as a pass.
inline Index least_added(const Frame& design) {
  return std::max<Index>(
      256, design.is_sparse() && !design.is_pooled() ? std::min(design.features() / 8, design.rows() / 16) : 0);
}

}  // namespace ridgeline::detail
