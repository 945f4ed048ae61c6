#pragma once

#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/features/one_hot.hpp>

namespace ridgeline {

RIDGELINE_INLINE OneHotMap::OneHotMap(Eigen::Index inputs, Columns columns)
    : inputs_(inputs), outputs_(inputs), columns_(std::move(columns)) {
  for (const auto& [j, map] : columns_) {
    if (j < 0 || j >= inputs)
      detail::reject(detail::at_setting("columns"), " holds ", j, ", but X has ", inputs, " columns");
    outputs_ += map.outputs() - 1;
  }
}

RIDGELINE_INLINE Names OneHotMap::names(const Names& of_inputs) const {
  const Names features = detail::input_names(of_inputs, inputs_);
  Names result;
  for (Eigen::Index j = 0; j < inputs_; ++j) {
    const Names own = columns_.contains(j) ? columns_.at(j).names({features[j]}) : Names{features[j]};
    result.insert(result.end(), own.begin(), own.end());
  }
  return result;
}

RIDGELINE_INLINE void OneHotMap::write_one(detail::ConstVectorMap x, detail::VectorMap out,
                                           double input_epsilon) const {
  out.setZero();
  for (Eigen::Index j = 0, first = 0; j < inputs_; ++j) {
    const auto found = columns_.find(j);
    if (found == columns_.end()) {
      out[first++] = x[j];
      continue;
    }
    if (const auto at = found->second.indicator(x[j], 0, j, input_epsilon); at >= 0) out[first + at] = 1;
    first += found->second.outputs();
  }
}

RIDGELINE_INLINE detail::Compressed OneHotMap::encode(const detail::Points& points, double input_epsilon) const {
  using detail::Index;
  detail::Compressed rows{.length = outputs_};
  for (Index i = 0; i < points.size(); ++i) {
    auto next = columns_.begin();
    Index shift = 0;
    const auto emit_categories = [&](Index through, double last) {
      for (; next != columns_.end() && next->first <= through; ++next) {
        const Index at = next->second.indicator(next->first == through ? last : 0.0, i, next->first, input_epsilon);
        if (at >= 0) rows.push(next->first + shift + at, 1);
        shift += next->second.outputs() - 1;
      }
    };
    points[i].for_each([&](Index j, double x) {
      emit_categories(j, x);
      if (x != 0 && !columns_.contains(j)) rows.push(j + shift, x);
    });
    emit_categories(inputs_, 0);
    rows.end_line();
  }
  return rows;
}

RIDGELINE_INLINE OneHotMap OneHot::fit_rows(const detail::Points& points) const {
  using namespace detail;
  std::map<Index, std::pair<std::set<double>, Index>> seen;  // the values, and how many are stored
  for (const Index j : columns.empty() ? identity_order(points.features()) : columns) seen[j];
  for (Index i = 0; i < points.size(); ++i) {
    points[i].for_each([&](Index j, double x) {
      if (const auto found = seen.find(j); found != seen.end()) {
        found->second.first.insert(x);
        ++found->second.second;
      }
    });
  }
  OneHotMap::Columns maps;
  for (auto& [j, column] : seen) {
    if (column.second < points.size()) column.first.insert(0);
    maps[j] = {{column.first.begin(), column.first.end()}, drop_first, unseen};
  }
  return {points.features(), std::move(maps)};
}

}  // namespace ridgeline
