#pragma once

#include <bit>
#include <ridgeline/engine/linalg/merge.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/views/make_design.hpp>

namespace ridgeline::detail {

/// A number that changes with any bit of what is added.
class Digest {
 public:
  Digest& add(double number) {
    state_ = Random(state_ ^ std::bit_cast<std::uint64_t>(number + 0.0)).bits();
    return *this;
  }
  template <Dense Numbers>
  Digest& add(const Numbers& numbers) {
    for (Index i = 0; i < numbers.size(); ++i) add(numbers(i));
    return add(static_cast<double>(numbers.size()));
  }

  /// Few enough bits to be exact as a double.
  [[nodiscard]] std::uint64_t value() const { return state_ >> 12U; }

 private:
  std::uint64_t state_ = 0;
};

/// Some rows of a larger problem, checked.
struct Chunk {
  /// `X` has rows, and must outlive this object. `Y` has a row for each: targets or the code of a label, with any
  /// `offset` taken in.
  template <DesignMatrix Data>
  Chunk(const Data& X, const Matrix& Y, const Vector& weights, const Vector& offset)
      : features(X.cols()), outputs(Y.cols()), input(InputForm::of(X, offset)) {
    const bool has_weight = weights.size() != X.rows() || weights.lpNorm<1>() != 0;
    if constexpr (Mixed<Data>) {  // a pool may shift any column, which indicators that are not stored cannot follow
      design = design_over(SparseLines{rows_of(X), true}, has_weight ? weights : Vector(), true,
                           Access::state(X).input_epsilon);
    } else {
      design = make_design(X, has_weight ? weights : Vector(), true);
    }
    if (!has_weight) {
      design.reset();
      return;
    }
    targets = gather_rows(Y, design->kept_rows());
  }

  /// A copy of a chunk that had this digest.
  Chunk(std::shared_ptr<Design> rows, Matrix Y, std::uint64_t digest)
      : features(rows->features()),
        outputs(Y.cols()),
        design(std::move(rows)),
        targets(std::move(Y)),
        known_digest(digest) {}

  /// The targets as a design of their own, whose weights add up to 1. It refers to this object.
  [[nodiscard]] std::shared_ptr<Design> target_design() const { return make_design(targets, design->weights(), true); }

  /// `Moments` of the features and then of the targets.
  [[nodiscard]] Matrix moments(const Design& of_targets) const {
    Matrix all = design->moments();
    Matrix last = of_targets.moments();
    by_columns(all, last);
    for (Index j = features; j < all.cols(); ++j) all(0, j) = design->total_weight();
    return all;
  }

  [[nodiscard]] std::uint64_t digest() const {
    if (known_digest) return *known_digest;
    return Digest()
        .add(design->mean())
        .add(design->spread())
        .add(design->weights())
        .add(design->total_weight())
        .add(targets)
        .value();
  }

  Index features;
  Index outputs;
  InputForm input;
  std::shared_ptr<Design> design;  ///< null if no row has weight
  Matrix targets;                  ///< of the design's rows
  std::optional<std::uint64_t> known_digest;
};

[[noreturn]] inline void reject_changed_rows() {
  reject("the rows changed between two passes: a source must give the same chunks each time");
}

/// What it costs to go through a source's rows again.
enum class Rereading {
  free,    ///< There is at most one chunk, and it stays in memory.
  plain,   ///< The source is asked each time.
  costly,  ///< It parses text, so a fit that takes several passes keeps a binary copy.
};

/// Calls its argument on each chunk in turn.
using Feed = FunctionRef<void(FunctionRef<void(Chunk&)>)>;

}  // namespace ridgeline::detail
