#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// Random draws that follow from the seed alone: the standard library's distributions and shuffle
/// differ between platforms. The generator is SplitMix64 (Steele, Lea and Flood, 2014).
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  /// Uniform on 0, ..., `count - 1`.
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

  /// Standard normal, by Box and Muller's transform.
  double normal();

  Matrix normal(Index rows, Index cols);

  /// Shuffles `order[0]`, ..., `order[count - 1]` (Fisher and Yates).
  void shuffle(Index* order, Index count) {
    for (Index i = count; i > 1; --i) std::swap(order[i - 1], order[below(i)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/support/random.ipp>
#endif
