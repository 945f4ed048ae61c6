#pragma once

// What the categories of a column are, in which order they come, and which of their pairs get a feature.

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/tables/numbers.hpp>
#include <set>
#include <vector>

namespace ridgeline::detail {

/// Each category's weight, where all spellings of one number count for the shortest. Codes with leading zeros stay
/// apart.
inline std::map<std::string, double> with_numbers_merged(std::map<std::string, double> totals, char decimal) {
  std::map<double, std::vector<std::string>> spellings;
  for (const auto& [text, total] : totals) {
    const double number = category_number(text, decimal);
    if (!std::isnan(number) && !has_leading_zero(text)) spellings[number].push_back(text);
  }
  for (const auto& [number, texts] : spellings) {
    const std::string& shortest = *std::ranges::min_element(texts, {}, &std::string::size);
    for (const std::string& text : texts) {
      if (text != shortest) totals[shortest] += totals.extract(text).mapped();
    }
  }
  return totals;
}

/// Numbers come first, by their values: 1, 2, 10. The `sorted` order holds for the rest.
inline Indices natural_order(const std::vector<std::string>& sorted, char decimal) {
  std::vector<double> values;
  values.reserve(sorted.size());
  for (const std::string& text : sorted) {
    const double number = category_number(text, decimal);
    values.push_back(std::isnan(number) ? infinity : number);
  }
  Indices order = identity_order(std::ssize(sorted));
  std::ranges::sort(order, {}, [&](Index k) { return std::pair(values[k], k); });
  return order;
}

/// Of the `cells` that two columns' levels form in the data, with -1 for a base, those that need a feature of their
/// own. Where both have a base and some cells are empty, the columns alone may fit further cells: those that join two
/// otherwise separate parts of the table. As in R, the last such go.
inline std::vector<std::array<Index, 2>> cells_with_features(const std::set<std::array<Index, 2>>& cells,
                                                             std::array<Index, 2> indicators, bool have_bases) {
  Indices parents = identity_order(indicators[0] + indicators[1] + 2);
  const auto part_of = [&](Index level) {
    while (parents[level] != level) level = parents[level] = parents[parents[level]];
    return level;
  };
  const auto joins_parts = [&](const std::array<Index, 2>& cell) {
    const Index other = part_of(indicators[0] + cell[1] + 2);
    return std::exchange(parents[part_of(cell[0] + 1)], other) != other;
  };
  std::vector<std::array<Index, 2>> kept;
  for (const auto& cell : cells) {
    if (std::min(cell[0], cell[1]) < 0) joins_parts(cell);
  }
  for (auto cell = cells.rbegin(); cell != cells.rend(); ++cell) {
    if (std::min((*cell)[0], (*cell)[1]) >= 0 && !(have_bases && joins_parts(*cell))) kept.push_back(*cell);
  }
  return {kept.rbegin(), kept.rend()};
}

}  // namespace ridgeline::detail
