#pragma once

#include <ridgeline/core/memory.hpp>
#include <ridgeline/linalg/index_set.hpp>
#include <ridgeline/linalg/line.hpp>

namespace ridgeline::detail {

/// The rows or the columns of a matrix ("lines"), stored one after another. Line `l` has the
/// entries `start[l]` up to `start[l + 1]`, each at position `index[e]`. Dense lines need no `index`.
struct Compressed {
  Index length = 0;  ///< of a line
  bool dense = false;
  Indices start{0};
  std::vector<std::int32_t> index{};
  std::vector<double> value{};

  [[nodiscard]] Index lines() const { return std::ssize(start) - 1; }
  [[nodiscard]] Index entries() const { return start.back(); }

  void reserve(Index count) {
    reserve_large(index, count);
    reserve_large(value, count);
  }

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

  /// Calls `f(line)` on each, from threads that get equal work.
  template <class F>
  void for_lines(const F& f) const {
    parallel_ranges(entries() + lines(), parts_for(entries(), 2), [&](int, Range work) {
      const Index last = line_at(work.end());
      for (Index line = line_at(work.first); line < last; ++line) f(line);
    });
  }

  /// The product of each line with each column of `W`, of which the first `length` rows count.
  /// The result ends in `spare_rows` rows that are left unset.
  [[nodiscard]] Matrix times(const Matrix& W, Index spare_rows = 0) const {
    Matrix product = large_matrix(lines() + spare_rows, W.cols());
    if (W.cols() == 1) {
      for_lines([this, w = W.data(), out = product.data()](Index line) { out[line] = (*this)[line].dot(w); });
      return product;
    }
    const Matrix by_position = W.transpose();  // puts the numbers that one entry needs side by side
    parallel_ranges(entries() + lines(), parts_for(entries(), 2 * W.cols()), [&](int, Range work) {
      Vector sum(W.cols());
      const Index last = line_at(work.end());
      for (Index line = line_at(work.first); line < last; ++line) {
        sum.setZero();
        (*this)[line].for_each([&](Index position, double entry) {
          for (Index k = 0; k < W.cols(); ++k) sum[k] += entry * by_position(k, position);
        });
        product.row(line) = sum;
      }
    });
    return product;
  }

  /// The sums of the lines, weighted by each column of `W`. The result ends in `spare_rows` rows of zeros.
  [[nodiscard]] Matrix combined(const Matrix& W, Index spare_rows = 0) const {
    return sum_over_lines(length + spare_rows, W.cols(), [&](Range some, Matrix& sum) {
      for (Index line = some.first; line < some.end(); ++line) {
        for (Index k = 0; k < W.cols(); ++k) {
          if (W(line, k) != 0) (*this)[line].add_to(W(line, k), &sum(0, k));
        }
      }
    });
  }

  /// `parallel_sum` over ranges of lines that hold equal work. A thread gets more work than its sum has entries.
  [[nodiscard]] Matrix sum_over_lines(Index rows, Index cols, FunctionRef<void(Range, Matrix&)> body) const {
    const Index affordable = std::max<Index>(entries() / std::max(rows, cols), 1);
    const int parts = static_cast<int>(std::min<Index>(parts_for(entries(), 2), affordable));
    return parallel_sum(entries() + lines(), parts, rows, cols, [&](Range work, Matrix& sum) {
      body({line_at(work.first), line_at(work.end()) - line_at(work.first)}, sum);
    });
  }

  /// The sum of `weights[l] * line * line'` over sparse lines with increasing positions, in the lower
  /// triangle of a `size` x `size` matrix.
  [[nodiscard]] Matrix outer_products(const Vector& weights, Index size) const {
    const Index per_line = entries() / std::max<Index>(lines(), 1) + 1;
    // A thread gets more work than its sum has entries.
    const Index affordable = std::max<Index>(entries() * per_line / std::max<Index>(size * size, 1), 1);
    const int parts = static_cast<int>(std::min<Index>(parts_for(lines(), per_line * per_line), affordable));
    check_memory("the Gram matrix", size, size, parts + 1);
    return parallel_sum(lines(), parts, size, size, [&](Range range, Matrix& sum) {
      for (Index line = range.first; line < range.end(); ++line) {
        if (weights[line] == 0) continue;
        for (Index a = start[line]; a < start[line + 1]; ++a) {
          const double weighted = weights[line] * value[a];
          double* target = &sum(0, index[a]);
          for (Index b = a; b < start[line + 1]; ++b) target[index[b]] += weighted * value[b];
        }
      }
    });
  }

  /// A copy of some lines, in any order.
  [[nodiscard]] Compressed select(IndexSet wanted) const {
    Compressed some{.length = length, .dense = dense};
    for (Index l = 0; l < wanted.size(); ++l) some.start.push_back(some.entries() + (*this)[wanted[l]].size);
    some.reserve(some.entries());
    for (Index l = 0; l < wanted.size(); ++l) {
      const Line line = (*this)[wanted[l]];
      if (!dense) some.index.insert(some.index.end(), line.index, line.index + line.size);
      some.value.insert(some.value.end(), line.value, line.value + line.size);
    }
    return some;
  }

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
  [[nodiscard]] Compressed transposed() const {
    Compressed result{.length = lines(), .start = Indices(length + 1, 0)};
    result.reserve(entries());
    result.index.resize(index.size());
    result.value.resize(value.size());
    for (const std::int32_t position : index) ++result.start[position + 1];
    std::partial_sum(result.start.begin(), result.start.end(), result.start.begin());
    Indices next = result.start;
    for (Index line = 0; line < lines(); ++line) {
      (*this)[line].for_each([&](Index position, double entry) {
        result.index[next[position]] = static_cast<std::int32_t>(line);
        result.value[next[position]++] = entry;
      });
    }
    return result;
  }

 private:
  /// The first line with at least `work` entries and lines before it: threads share work, not lines.
  [[nodiscard]] Index line_at(Index work) const {
    const auto before = [&](const Index& first) { return first + (&first - start.data()) < work; };
    return std::partition_point(start.begin(), start.end() - 1, before) - start.begin();
  }
};

}  // namespace ridgeline::detail
