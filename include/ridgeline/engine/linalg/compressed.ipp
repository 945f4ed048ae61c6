#pragma once

#include <ridgeline/engine/compressed.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void Compressed::reserve(Index count) {
  reserve_large(index, count);
  reserve_large(value, count);
}

RIDGELINE_INLINE void Compressed::order_by_length() {
  constexpr Index long_line = 32;
  Index changes = 0;
  for (Index line = 1; line < lines(); ++line) changes += (*this)[line].size != (*this)[line - 1].size ? 1 : 0;
  if (entries() > long_line * lines() || 8 * changes < lines()) return;
  by_length.resize(lines() / run * run);
  for (Index first = 0; first < std::ssize(by_length); first += run) {
    rank_by_length(
        run, [&](Index at) { return (*this)[first + at].size; },
        [&](Index rank, Index at) { by_length[first + rank] = static_cast<std::uint8_t>(at); });
  }
}

RIDGELINE_INLINE Matrix Compressed::times(const Matrix& W, Index spare_rows) const {
  Matrix product = large_matrix(lines() + spare_rows, W.cols());
  if (W.cols() == 1) {
    for_lines([w = W.data(), out = product.data()](Index line, Line x) { out[line] = x.dot(w); });
    return product;
  }
  const Matrix by_position = W.transpose();  // puts the numbers that one entry needs side by side
  parallel_ranges(entries() + lines(), threads_for(entries(), 2 * W.cols()), [&](int, Range work) {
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

RIDGELINE_INLINE Matrix Compressed::combined(const Matrix& W, Index spare_rows) const {
  return sum_over_lines(length + spare_rows, W.cols(), [&](Range some, Matrix& sum) {
    for (Index k = 0; k < W.cols(); ++k) {
      visit(some, [w = W.col(k).data(), out = &sum(0, k)](Index line, Line x) {
        if (w[line] != 0) x.add_to(w[line], out);
      });
    }
  });
}

RIDGELINE_INLINE Matrix Compressed::sum_over_lines(Index rows, Index cols,
                                                   FunctionRef<void(Range, Matrix&)> body) const {
  const Index affordable = std::max<Index>(entries() / std::max(rows, cols), 1);
  const int threads = static_cast<int>(std::min<Index>(threads_for(entries(), 2), affordable));
  return parallel_sum(entries() + lines(), threads, rows, cols, [&](Range work, Matrix& sum) {
    body({line_at(work.first), line_at(work.end()) - line_at(work.first)}, sum);
  });
}

RIDGELINE_INLINE Matrix Compressed::outer_products(const Vector& weights, Index size) const {
  const Index per_line = entries() / std::max<Index>(lines(), 1) + 1;
  // A thread gets more work than its sum has entries.
  const Index affordable = std::max<Index>(entries() * per_line / std::max<Index>(size * size, 1), 1);
  const int threads = static_cast<int>(std::min<Index>(threads_for(lines(), per_line * per_line), affordable));
  check_memory("the Gram matrix", size, size, threads + 1);
  return parallel_sum(lines(), threads, size, size, [&](Range range, Matrix& sum) {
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

RIDGELINE_INLINE Compressed Compressed::select(IndexSet wanted) const {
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

RIDGELINE_INLINE Compressed Compressed::transposed() const {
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

RIDGELINE_INLINE Index Compressed::line_at(Index work) const {
  const auto before = [&](const Index& first) { return first + (&first - start.data()) < work; };
  return std::partition_point(start.begin(), start.end() - 1, before) - start.begin();
}

}  // namespace ridgeline::detail
