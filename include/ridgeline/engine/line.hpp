#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// Starts to load an address into the cache.
inline void prefetch_address([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
  asm volatile("");  // without it, GCC drops calls to a function that only prefetches
#endif
}

/// A view of one row or column: `size` values at the positions in `index`, or at 0, 1, ... if that is null.
struct Line {
  const double* value;
  const std::int32_t* index;
  Index size;

  /// Calls `f(position, value)` on each stored entry.
  template <class F>
  void for_each(const F& f) const {
    if (index == nullptr) {
      for (Index e = 0; e < size; ++e) f(e, value[e]);
    } else {
      for (Index e = 0; e < size; ++e) f(Index{index[e]}, value[e]);
    }
  }

  [[nodiscard]] double dot(const double* v) const {
    if (index == nullptr) return dense_dot(v);
    // Two running sums hide the latency of the additions.
    double even = 0;
    double odd = 0;
    Index e = 0;
    for (; e + 1 < size; e += 2) {
      even += value[e] * v[index[e]];
      odd += value[e + 1] * v[index[e + 1]];
    }
    return e < size ? even + odd + value[e] * v[index[e]] : even + odd;
  }

  /// out += factor * line
  void add_to(double factor, double* out) const {
    if (index == nullptr) return dense_add_to(factor, out);
    for (Index e = 0; e < size; ++e) out[index[e]] += factor * value[e];
  }

  [[nodiscard]] double squared_norm() const;

  /// Starts to load the line's first entries into the cache.
  void prefetch() const {
    constexpr Index per_cache_line = 8;
    constexpr Index most = 64;  // the hardware follows a longer run by itself
    const Index last = std::min(size, most) - 1;
    for (Index e = last; e > -per_cache_line && last >= 0; e -= per_cache_line) {
      prefetch_address(value + std::max<Index>(e, 0));
      if (index != nullptr) prefetch_address(index + std::max<Index>(e, 0));
    }
  }

 private:
  [[nodiscard]] ConstVectorMap values() const { return {value, size}; }
  // Out of line, these leave the sparse loops short enough to inline, which saves a fifth on lines of a few entries.
  [[nodiscard]] double dense_dot(const double* v) const;
  void dense_add_to(double factor, double* out) const;
};

/// Calls `put(rank, at)` for each of `count` lines, ranked by their `size(at)`. A loop over a short line mispredicts
/// its end, unless the last was as long. Long ones all count as equal.
template <class Size, class Put>
void rank_by_length(Index count, const Size& size, const Put& put) {
  constexpr Index long_line = 32;
  const auto length = [&](Index at) { return std::min(size(at), Index{long_line}); };
  std::array<Index, long_line + 2> next{};
  for (Index at = 0; at < count; ++at) ++next[length(at) + 1];
  for (Index shorter = 0; shorter <= long_line; ++shorter) next[shorter + 1] += next[shorter];
  for (Index at = 0; at < count; ++at) put(next[length(at)]++, at);
}

/// Calls `f(j, x_j, z_j)` at each position where either line stores an entry.
template <class F>
void for_both(const Line& x, const Line& z, const F& f) {
  constexpr Index past = std::numeric_limits<Index>::max();
  const auto position = [](const Line& line, Index e) {
    return e == line.size ? past : line.index != nullptr ? Index{line.index[e]} : e;
  };
  for (Index a = 0, b = 0; a < x.size || b < z.size;) {
    const Index j = std::min(position(x, a), position(z, b));
    const double from_x = position(x, a) == j ? x.value[a++] : 0.0;
    const double from_z = position(z, b) == j ? z.value[b++] : 0.0;
    f(j, from_x, from_z);
  }
}

/// The rows of X one at a time, in the user's coordinates, for the methods that visit them in random order.
class Rows {
 public:
  Rows& operator=(const Rows&) = delete;
  virtual ~Rows() = default;

  [[nodiscard]] virtual bool is_sparse() const = 0;
  /// A row that cannot be viewed in place is copied to `buffer`.
  [[nodiscard]] virtual Line row(Index i, Vector& buffer) const = 0;
  /// The entries of a dense row that can be viewed in place, or else null.
  [[nodiscard]] virtual const double* stored_row(Index /*i*/) const { return nullptr; }
  /// Hints that the rows listed in `order` are being read in turn, and that the one `at` is next. Unless
  /// `w` is null, they are multiplied by it.
  virtual void prefetch(std::span<const Index> order, std::size_t at, const double* w) const = 0;

 protected:
  Rows() = default;
  Rows(const Rows&) = default;
};

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/linalg/line.ipp>
#endif
