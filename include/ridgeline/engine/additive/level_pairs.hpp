#pragma once

#include <ridgeline/engine/compressed.hpp>

namespace ridgeline::detail {

/// The pattern of a symmetric matrix over the random levels: its diagonal, and the pairs of levels that share a row.
/// Such a matrix is given as a list of values in that order.
class LevelPairs {
 public:
  using Pair = std::array<std::int32_t, 2>;

  LevelPairs() = default;
  LevelPairs(Index levels, std::vector<Pair> pairs) : pairs_(std::move(pairs)) {
    Compressed unsorted{.length = levels, .start = Indices(levels + 1, 1)};
    for (const Pair& pair : pairs_) {
      for (const Index level : pair) ++unsorted.start[level];
    }
    unsorted.start.back() = 0;
    std::partial_sum(unsorted.start.begin(), unsorted.start.end(), unsorted.start.begin());
    unsorted.index.resize(unsorted.entries());
    unsorted.value.resize(unsorted.entries());
    const auto add = [&](Index line, Index position, Index place) {
      unsorted.index[--unsorted.start[line]] = static_cast<std::int32_t>(position);
      unsorted.value[unsorted.start[line]] = static_cast<double>(place);
    };
    for (Index j = 0; j < levels; ++j) add(j, j, j);
    for (Index place = levels; const auto [a, b] : pairs_) {
      add(a, b, place);
      add(b, a, place++);
    }
    places_ = unsorted.transposed();
  }

  [[nodiscard]] Index levels() const { return places_.length; }
  [[nodiscard]] Index size() const { return levels() + std::ssize(pairs_); }
  [[nodiscard]] const std::vector<Pair>& pairs() const { return pairs_; }

  /// The row and the column of the value at this place.
  [[nodiscard]] std::array<Index, 2> at(Index place) const {
    if (place < levels()) return {place, place};
    return {pairs_[place - levels()][0], pairs_[place - levels()][1]};
  }

  /// With both triangles.
  [[nodiscard]] Compressed matrix(const Vector& values) const {
    Compressed A = places_;
    for (double& entry : A.value) entry = values[static_cast<Index>(entry)];
    return A;
  }

 private:
  std::vector<Pair> pairs_;
  Compressed places_;  // the matrix whose entries are their own places in the list
};

}  // namespace ridgeline::detail
