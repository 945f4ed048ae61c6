#pragma once

#include <ridgeline/engine/tables/column_survey.hpp>
#include <ridgeline/io/column_encoder.hpp>
#include <unordered_set>

namespace ridgeline {

template <class Map>
Map TableEncoder<Map>::fit(const Table& table, const FitOptions& options) const {
  using namespace detail;
  check_no_start_or_offset(options, "a feature map");
  check_not_empty(table.rows(), 1);
  const Vector weights = checked_weights(options.weights, table.rows());
  const Table dated = date_format.empty() ? table : table.read_as({.date_formats = {date_format}});
  ColumnSurvey survey(*this, dated);
  survey.add(dated, weights);
  return Map(survey.finish(options.warn));
}

RIDGELINE_INLINE bool is_identifier(const Table& table, const std::string& name) {
  const Table::Column column = table.column(name);
  const bool is_number = column.is_numeric() && !column.has_codes();
  if (column.notation() != Notation::number || (is_number && !detail::is_named_like_identifier(name))) return false;
  std::unordered_set<std::string_view> seen;
  Eigen::Index count = 0;
  for (Eigen::Index row = 0; row < table.rows(); ++row) {
    if (column.is_missing(row)) continue;
    ++count;
    const bool is_new = seen.insert(column.raw(row)).second;
    if (is_number && !(is_new && column.value(row) == std::floor(column.value(row)))) return false;
  }
  return detail::is_nearly_all_different(std::ssize(seen), count);
}

}  // namespace ridgeline
