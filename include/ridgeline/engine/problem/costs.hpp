#pragma once

#include <ridgeline/engine/design/standardized_matrix.hpp>

// The cost model behind `plan`, and behind the choices that methods make as they run. It counts operations and never
// seconds, so that the same input always takes the same route.

namespace ridgeline::detail {

/// The size and storage of a problem's rows.
struct ProblemShape {
  Index rows = 0;
  Index features = 0;
  Index stored = rows * features;  ///< the entries that a pass reads
  bool is_sparse = false;
  bool is_pooled = false;
  Index scores = 1;   ///< that each row has
  Index parts = 1;    ///< independent problems on these rows
  Index repeats = 1;  ///< The fit solves this many such problems in turn, so work is small only if their sum is.
  Index varying_columns = features + 1;  ///< the features that are not constant, and the intercept if there is one
  /// The typical |x|^2 of a row, times its share of the weight. Over the L2 penalty, it is how far one row can move its
  /// own score.
  double row_influence = 1;
  /// Whether the fit has no start, and the rows are still in the user's coordinates.
  bool is_fresh = true;
  bool has_offsets = false;
};

inline ProblemShape size_of(const StandardizedMatrix& rows, Index scores = 1) {
  return {.rows = rows.rows(),
          .features = rows.features(),
          .stored = rows.stored(),
          .is_sparse = rows.is_sparse(),
          .is_pooled = rows.is_pooled(),
          .scores = scores};
}

/// Work is small if nobody waits for it: about 10 ms at the pace of a matrix product. A method spends such work freely
/// on the last digits, and saves it only on larger problems.
constexpr bool is_small(double operations) { return operations <= 5e8; }

/// Of forming the Hessian and factoring it.
constexpr double newton_step_cost(const ProblemShape& shape) {
  const auto size = static_cast<double>((shape.features + 1) * shape.scores);
  const double per_row = static_cast<double>(shape.stored * shape.scores) / static_cast<double>(shape.rows);
  const double pace = shape.is_sparse ? 30 : 1;  // a scattered operation takes that much longer
  return pace * static_cast<double>(shape.rows) * per_row * per_row + size * size * size / 3;
}

/// Of a step that reads X and factors a part of it, as on a working set: a Gram matrix of 512 columns has that many
/// products for each entry.
constexpr double partial_step_cost(const ProblemShape& shape) {
  return 512.0 * static_cast<double>((shape.stored + shape.features + 1) * shape.scores);
}

/// Of a step of conjugate gradients on sparse rows, in which a scattered entry takes as long as 50 operations of a
/// matrix product.
constexpr double sparse_step_cost(const ProblemShape& shape) {
  return 50.0 * static_cast<double>(shape.stored + shape.rows + 2 * shape.features);
}

/// The same on dense rows, which are read from memory twice.
constexpr double dense_step_cost(const ProblemShape& shape) { return 40.0 * static_cast<double>(shape.stored); }

/// Of a whole fit by them on sparse rows, which takes about 50.
constexpr double sparse_fit_cost(const ProblemShape& shape) { return 50.0 * 50.0 * static_cast<double>(shape.stored); }

/// Of visiting one row in a random order, to multiply by it and perhaps add it.
constexpr double visit_cost(const ProblemShape& shape) {
  return 500 + (shape.is_sparse ? 40.0 : 10.0) * static_cast<double>(shape.stored) / static_cast<double>(shape.rows);
}

/// Of a whole interior-point fit whose factorizations cost this much: about 20 steps, each with five passes and some
/// dozens of operations on each row.
constexpr double barrier_fit_cost(const ProblemShape& shape, double factorization) {
  return 20 * (factorization + (shape.is_sparse ? 125.0 : 50.0) * static_cast<double>(shape.stored) +
               2000.0 * static_cast<double>(shape.rows));
}

/// Whether such a factorization takes under a second, or else no longer than a thousand passes.
constexpr bool barrier_is_affordable(const ProblemShape& shape, double factorization) {
  return factorization <= std::max(2e10, (shape.is_sparse ? 0.0 : 4000.0) * static_cast<double>(shape.stored));
}

/// Whether most rows of a kinked loss can be set aside once the relative gap is under `screening_gap`: a few for each
/// feature always stay, in a copy that may be as costly as a dense one.
constexpr bool screening_pays(const ProblemShape& shape) {
  const ProblemShape copy{std::max(4 * shape.features, shape.rows / 20), shape.features};
  return shape.rows >= 16 * (shape.features + 1) && shape.rows > 1000 &&
         (!shape.is_sparse || barrier_fit_cost(copy, newton_step_cost(copy)) < barrier_fit_cost(shape, 0));
}
inline constexpr double screening_gap = 1e-3;

/// Whether a problem with an even L2 penalty is cheaper in the span of its rows. Finding that takes as many operations
/// for each entry as there are rows, and conjugate gradients take a thousand or more.
constexpr bool row_space_pays(const ProblemShape& shape) {
  return !shape.is_sparse && !shape.is_pooled && shape.features >= 4 * shape.rows && shape.rows <= 1500 &&
         !is_small(newton_step_cost(shape));
}

/// The most unknowns for which a factorization takes a fraction of a second.
inline constexpr Index direct_size = 2048;

/// The longest shorter side of X for which ridge's eigendecomposition is used. Beyond it that takes minutes.
inline constexpr Index largest_spectrum = 5000;
constexpr bool spectrum_is_affordable(const ProblemShape& shape) {
  return std::min(shape.rows, shape.features) <= largest_spectrum;
}

/// Whether each class can have a sampled Gram matrix of its own: together they take at most half as much memory as X,
/// or 16 MB, and as much time as ten passes.
constexpr bool own_blocks_pay(const ProblemShape& shape) {
  const Index entries = shape.scores * shape.features * shape.features;
  return shape.scores == 1 || (entries <= std::max<Index>(shape.stored / 4, 1 << 20) &&
                               shape.features * std::max<Index>(5 * shape.features, 4096) <= 80 * shape.rows);
}

/// Whether the Gram matrix of all features costs only some tens of passes, and is far smaller than X.
constexpr bool is_tall(const ProblemShape& shape) {
  return shape.rows >= 4 * shape.features && shape.features <= direct_size;
}

/// The fewest unused features that a screened copy of X has room for. A dense copy of wide data then stays in the last
/// cache, and a sparse one costs about as much as its rows alone do.
constexpr Index screened_room(const ProblemShape& shape) {
  return shape.is_sparse ? std::max<Index>(1500, shape.rows / 6) : std::clamp<Index>(2 * shape.rows, 400, 1500);
}

/// Whether an L1 problem is cheaper on a copy of some features. Gathering an entry costs about as much as streaming 8,
/// so making the copy costs less than one pass over X only if X has 8 times as many features.
constexpr bool is_very_wide(const ProblemShape& shape) {
  return shape.features > std::max(8 * screened_room(shape), shape.rows);
}

/// The same for a path, where a dense copy serves dozens of passes.
constexpr bool path_screening_pays(const ProblemShape& shape) {
  return shape.is_sparse ? is_very_wide(shape) : shape.features > std::max(3 * screened_room(shape), shape.rows);
}

/// Whether a penalized regression on chunks of this shape keeps a p x p summary, and so reads its rows only once. The
/// summary takes p operations for each dense entry, so beyond these widths the tens of passes of a solver cost less.
constexpr bool summary_is_cheap(const ProblemShape& chunk) { return chunk.features <= (chunk.is_sparse ? 256 : 1024); }

/// Beyond this many features, sweeps over sparse columns are cheaper than their Gram matrix.
inline constexpr Index sparse_gram_size = 512;

/// The largest working set that an L1 solver takes the Gram matrix of.
constexpr Index largest_gram(const ProblemShape& shape, bool sweeps_are_slow) {
  if (shape.is_pooled) return direct_size;
  if (!shape.is_sparse && shape.scores == 1) return std::max(shape.rows, direct_size);
  return sweeps_are_slow ? 2 * direct_size : sparse_gram_size;
}

/// The fewest features that a working set may gain. Solving on this many costs about as much as a pass.
constexpr Index least_added(const ProblemShape& shape) {
  return std::max<Index>(256, shape.is_sparse && !shape.is_pooled ? std::min(shape.features / 8, shape.rows / 16) : 0);
}

}  // namespace ridgeline::detail
