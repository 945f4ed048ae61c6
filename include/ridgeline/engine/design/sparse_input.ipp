#pragma once

#include <ridgeline/views/sparse_input.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void tidy_last_line(Compressed& lines) {
  const Index first = lines.start.back();
  const auto positions = std::span(lines.index).subspan(first);
  if (std::ranges::adjacent_find(positions, std::greater_equal<>()) == positions.end()) return;
  std::vector<std::pair<std::int32_t, double>> entries;
  for (Index e = first; e < std::ssize(lines.index); ++e) entries.emplace_back(lines.index[e], lines.value[e]);
  std::sort(entries.begin(), entries.end());
  lines.index.resize(first);
  lines.value.resize(first);
  for (const auto& [position, value] : entries) {
    if (std::ssize(lines.index) > first && lines.index.back() == position) {
      lines.value.back() += value;
    } else {
      lines.push(position, value);
    }
  }
}

RIDGELINE_INLINE Compressed rows_of(const MixedMatrix& X) {
  Compressed rows{.length = X.cols()};
  rows.start.reserve(X.rows() + 1);
  rows.reserve(X.rows() * (X.numbers().cols() + std::ssize(X.categoricals())));
  for (Index i = 0; i < X.rows(); ++i) {
    for_each_in_row(X, i, [&](Index j, double x) {
      if (x != 0) rows.push(j, x);
    });
    rows.end_line();
  }
  return rows;
}

}  // namespace ridgeline::detail
