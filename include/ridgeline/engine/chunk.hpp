#pragma once

#include <bit>
#include <ridgeline/core/input_form.hpp>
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

/// The widths that all chunks must share. They are negative until one has come.
struct Widths {
  Index features = -1;
  Index outputs = -1;
  InputForm input{};

  /// Those of both, which must be the same if both are known.
  [[nodiscard]] Widths joined(const Widths& other) const;
};

/// Some rows of a larger problem, checked.
struct Chunk {
  /// `X` has rows, and must outlive this object. `Y` has a row for each: targets or the code of a label, with any
  /// `offset` taken in.
  template <DesignMatrix Data>
  Chunk(const Data& X, const Matrix& Y, const Vector& weights, const Vector& offset)
      : features(X.cols()), outputs(Y.cols()), input(InputForm::of(X, offset)) {
    if constexpr (Mixed<Data>) {  // a pool may shift any column, which indicators that are not stored cannot follow
      keep(design_over(SparseLines{rows_of(X), true}, usable(weights, X.rows()), true, Access::state(X).input_epsilon),
           Y, weights);
    } else {
      keep(make_design(X, usable(weights, X.rows()), true), Y, weights);
    }
  }

  /// A copy of a chunk that had this digest.
  Chunk(std::shared_ptr<Design> rows, Matrix Y, std::uint64_t digest);

  /// The targets as a design of their own, whose weights add up to 1. It refers to this object.
  [[nodiscard]] std::shared_ptr<Design> target_design() const;

  /// `Moments` of the features and then of the targets.
  [[nodiscard]] Matrix moments(const Design& of_targets) const;

  [[nodiscard]] std::uint64_t digest() const;

  Index features;
  Index outputs;
  InputForm input;
  std::shared_ptr<Design> design;  ///< null if no row has weight
  Matrix targets;                  ///< of the design's rows
  std::optional<std::uint64_t> known_digest;

 private:
  /// Rows without any weight are checked as if they had some, and then dropped.
  static Vector usable(const Vector& weights, Index rows);

  void keep(std::shared_ptr<Design> rows, const Matrix& Y, const Vector& weights);
};

[[noreturn]] void reject_changed_rows();

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/streaming/chunk.ipp>
#endif
