#pragma once

// From columns in memory to the cells that a file with them would have.

#include <ridgeline/engine/tables/column_types.hpp>
#include <ridgeline/io/csv_column.hpp>

namespace ridgeline::detail {

/// Which all the columns must have.
inline Index common_length(const std::vector<CsvColumn>& columns) {
  const auto length = [](const CsvColumn& one) {
    return std::visit([](const auto& values) -> Index { return std::ssize(values); }, one.values);
  };
  if (columns.empty()) reject("there are no columns");
  for (const CsvColumn& one : columns) {
    if (length(one) != length(columns[0]))
      reject(in_quotes(one.name), " has ", length(one), " rows but the first column has ", length(columns[0]));
  }
  return length(columns[0]);
}

inline TableCells cells_of(const std::vector<CsvColumn>& columns) {
  const Index rows = common_length(columns);
  TableCells cells{
      .source = "the table", .text = {}, .width = std::ssize(columns), .given = {.missing = CsvOptions{}.missing}};
  for (const CsvColumn& one : columns) {
    if (!cells.places.emplace(one.name, cells.columns.size()).second)
      reject("the name ", in_quotes(one.name), " is used twice");
    cells.columns.push_back({one.name, std::ssize(cells.columns)});
    if (std::holds_alternative<Vector>(one.values)) cells.given.decimal = '.';
  }
  for (Index row = 0; row < rows; ++row) {
    cells.lines.push_back(row + 1);
    for (const CsvColumn& one : columns) {
      const std::size_t first = cells.text.size();
      if (const auto* texts = std::get_if<Names>(&one.values)) {
        for (const char c : without_padding((*texts)[row])) cells.text.append(c == '"' ? 2 : 1, c);  // as within quotes
      } else if (const double number = std::get<Vector>(one.values)[row]; !std::isnan(number)) {
        Phrase(number).append_to(cells.text);
      }
      const std::size_t size = cells.text.size() - first;
      if (size > Field::longest) reject(at_row(row), " of ", in_quotes(one.name), " is over the limit of 16 MB");
      cells.fields.push_back({first, size, 1});
    }
  }
  std::vector<Marks> marks;
  read_numbers(cells, marks);
  return cells;
}

}  // namespace ridgeline::detail
