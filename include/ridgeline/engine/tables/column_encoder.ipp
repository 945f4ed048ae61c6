#pragma once

#include <ridgeline/engine/tables/column_survey.hpp>
#include <ridgeline/io/column_encoder.hpp>

namespace ridgeline {

template <class Map>
Map TableEncoder<Map>::fit(const Table& table, const FitOptions& options) const {
  using namespace detail;
  check_no_start_or_offset(options, "a feature map");
  check_not_empty(table.rows(), 1);
  const Vector weights = checked_weights(options.weights, table.rows());
  ColumnSurvey survey(*this, table);
  survey.add(table, weights);
  return Map(survey.finish(options.warn));
}

}  // namespace ridgeline
