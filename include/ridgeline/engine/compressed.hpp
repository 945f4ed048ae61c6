#pragma once

#include <ridgeline/engine/index_set.hpp>
#include <ridgeline/engine/line.hpp>
#include <ridgeline/engine/memory.hpp>

namespace ridgeline::detail {

/// The rows or the columns of a matrix ("lines"), stored one after another. Line `l` has the
/// entries `start[l]` up to `start[l + 1]`, each at position `index[e]`. Dense lines need no `index`.
struct Compressed {
  Index length = 0;  ///< of a line
  bool dense = false;
  Indices start{0};
  std::vector<std::int32_t> index{};
  std::vector<double> value{};
  /// Empty, or for each whole `run` of lines, their places in it by rising length.
  std::vector<std::uint8_t> by_length{};
  static constexpr Index run = 256;

  [[nodiscard]] Index lines() const { return std::ssize(start) - 1; }
  [[nodiscard]] Index entries() const { return start.back(); }

  void reserve(Index count);

  void push(Index position, double entry) {
    index.push_back(static_cast<std::int32_t>(position));
    value.push_back(entry);
  }

  void end_line() { start.push_back(std::ssize(value)); }

  [[nodiscard]] Line operator[](Index line) const {
    const Index first = start[line];
    return {value.data() + first, dense ? nullptr : index.data() + first, start[line + 1] - first};
  }

  /// See `Rows::prefetch`. A line's start, its entries and their partners in `w` must arrive in that order.
  void prefetch(std::span<const Index> order, std::size_t at, const double* w) const {
    constexpr std::size_t ahead = 3;  // a short line takes about a third of the memory's latency
    if (at + 3 * ahead >= order.size()) return;
    prefetch_address(&start[order[at + 3 * ahead]]);
    (*this)[order[at + 2 * ahead]].prefetch();
    if (w != nullptr) (*this)[order[at + ahead]].for_each([&](Index j, double) { prefetch_address(w + j); });
  }

  /// For lines that will be read many times: see `rank_by_length`.
  void order_by_length();

  /// Calls `f(number, line)` on each of `some`, in no particular order.
  template <class F>
  void visit(Range some, const F& f) const {
    const Index* const starts = start.data();
    const Line all{value.data(), dense ? nullptr : index.data(), entries()};
    for (Index first = some.first; first < some.end();) {
      const Index count = std::min((first / run + 1) * run, some.end()) - first;
      const std::uint8_t* const places = count == run && !by_length.empty() ? &by_length[first] : nullptr;
      for (Index at = 0; at < count; ++at) {
        const Index line = first + (places != nullptr ? places[at] : at);
        const Index e = starts[line];
        f(line, Line{all.value + e, all.index != nullptr ? all.index + e : nullptr, starts[line + 1] - e});
      }
      first += count;
    }
  }

  /// The same on all, from threads that get equal work.
  template <class F>
  void for_lines(const F& f) const {
    parallel_ranges(entries() + lines(), threads_for(entries(), 2), [&](int, Range work) {
      visit({line_at(work.first), line_at(work.end()) - line_at(work.first)}, f);
    });
  }

  /// The product of each line with each column of `W`, of which the first `length` rows count.
  /// The result ends in `spare_rows` rows that are left unset.
  [[nodiscard]] Matrix times(const Matrix& W, Index spare_rows = 0) const;

  /// The sums of the lines, weighted by each column of `W`. The result ends in `spare_rows` rows of zeros.
  [[nodiscard]] Matrix combined(const Matrix& W, Index spare_rows = 0) const;

  /// `parallel_sum` over ranges of lines that hold equal work. A thread gets more work than its sum has entries.
  [[nodiscard]] Matrix sum_over_lines(Index rows, Index cols, FunctionRef<void(Range, Matrix&)> body) const;

  /// The sum of `weights[l] * line * line'` over sparse lines with increasing positions, in the lower
  /// triangle of a `size` x `size` matrix.
  [[nodiscard]] Matrix outer_products(const Vector& weights, Index size) const;

  /// A copy of some lines, in any order.
  [[nodiscard]] Compressed select(IndexSet wanted) const;

  /// A copy of sparse lines with only the entries whose position `is_kept`.
  template <class Test>
  [[nodiscard]] Compressed filtered(const Test& is_kept) const {
    Compressed some{.length = length};
    some.reserve(entries());
    for (Index line = 0; line < lines(); ++line) {
      (*this)[line].for_each([&](Index position, double entry) {
        if (is_kept(position)) some.push(position, entry);
      });
      some.end_line();
    }
    return some;
  }

  /// Sparse columns from sparse rows, or the reverse. Positions come out increasing.
  [[nodiscard]] Compressed transposed() const;

 private:
  /// The first line with at least `work` entries and lines before it: threads share work, not lines.
  [[nodiscard]] Index line_at(Index work) const;
};

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/linalg/compressed.ipp>
#endif
