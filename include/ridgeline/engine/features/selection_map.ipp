#pragma once

#include <ridgeline/core/labels.hpp>
#include <ridgeline/features/selection_map.hpp>

namespace ridgeline {

RIDGELINE_INLINE SelectionMap::SelectionMap(Eigen::Index inputs, std::vector<Eigen::Index> columns)
    : inputs_(inputs), columns_(std::move(columns)) {
  if (columns_.empty() || !detail::strictly_increase(columns_) || columns_[0] < 0 || columns_.back() >= inputs)
    detail::reject("a selection needs some of the ", inputs, " ", detail::at_setting("columns"),
                   ", in increasing order");
}

RIDGELINE_INLINE SelectionMap SelectionMap::of_rows(const detail::Compressed& rows) {
  const std::set<Eigen::Index> filled(rows.index.begin(), rows.index.end());
  return {rows.length, {filled.begin(), filled.end()}};
}

RIDGELINE_INLINE Names SelectionMap::names(const Names& of_inputs) const {
  if (!of_inputs.empty()) detail::input_names(of_inputs, inputs_);
  Names kept;
  for (const Eigen::Index j : columns_) kept.push_back(of_inputs.empty() ? detail::concat("x", j) : of_inputs[j]);
  return kept;
}

RIDGELINE_INLINE detail::Compressed SelectionMap::select(const detail::Compressed& rows) const {
  detail::Compressed kept{.length = outputs()};
  for (Eigen::Index i = 0; i < rows.lines(); ++i) {
    rows[i].for_each([&](Eigen::Index j, double x) {
      const auto found = std::ranges::lower_bound(columns_, j);
      if (found != columns_.end() && *found == j) kept.push(found - columns_.begin(), x);
    });
    kept.end_line();
  }
  return kept;
}

}  // namespace ridgeline
