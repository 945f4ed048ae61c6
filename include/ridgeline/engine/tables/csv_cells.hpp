#pragma once

// From a CSV file's text and layout to its cells and its columns.

#include <ridgeline/engine/tables/column_types.hpp>
#include <ridgeline/engine/tables/csv_rows.hpp>

namespace ridgeline::detail {

/// The first row whose cell is not empty, or the number of rows.
inline Index first_filled(const TableCells& cells, const TableColumn& column) {
  Index row = 0;
  while (row < cells.rows() && cells.field(row, column).size == 0) ++row;
  return row;
}

inline bool is_unfilled(const TableCells& cells, const TableColumn& column) {
  return first_filled(cells, column) == cells.rows();
}

/// Whether its first cells are names or whole numbers that all differ, or numbers that nearly always count up.
inline bool labels_rows(const TableCells& cells, const TableColumn& column) {
  const Index rows = std::min<Index>(cells.rows(), 10000);
  std::set<std::string_view> seen;
  Index steps = 0;
  double last = not_a_number;
  for (Index row = 0; row < rows; ++row) {
    const std::string_view text = cells.field(row, column).raw(cells.text);
    if (is_number(text) && text.find_first_of(".,") != std::string_view::npos) return false;
    seen.insert(text);
    steps += std::exchange(last, plain_number(text)) + 1 == plain_number(text) ? 1 : 0;
  }
  const auto distinct = static_cast<Index>(seen.size());
  return distinct == rows || (distinct > 2 && 4 * steps >= 3 * rows);
}

/// Fills `columns` and `places`. A column without a name must be empty, or the first.
inline void name_columns(TableCells& cells, const CsvLayout& layout) {
  for (Index j = 0; j < cells.width; ++j) {
    TableColumn column{layout.names[j], j};
    const auto where = [&] {
      return compose(at_file(cells.source), ", ", at_line(layout.header_line), ", ", at_field(cells.source, j), ": ");
    };
    const bool may_be_left_over = column.name.empty() || (layout.header_line == 0 && j > 0 && j + 1 == cells.width);
    if (may_be_left_over && is_unfilled(cells, column)) continue;
    if (j == 0 && cells.width > 1 && (column.name.empty() || column.name == "Unnamed: 0")) {
      if (column.name.empty()) column.name = "unnamed";
      column.is_index = labels_rows(cells, column);
      cells.notes.emplace_back(column.is_index ? "the first column has no name, and was taken for an index"
                                               : "the first column has no name but holds data, and is called " +
                                                     in_quotes(column.name));
    }
    if (column.name.empty()) fail_to_parse(where(), "the column has no name");
    if (!cells.places.emplace(column.name, cells.columns.size()).second)
      fail_to_parse(where(), "the name ", in_quotes(column.name), " is used twice");
    cells.columns.push_back(column);
  }
  if (cells.names().empty()) fail_to_parse(at_file(cells.source), " has no columns");
  for (std::size_t j = cells.columns.size(); j > 1 && is_unfilled(cells, cells.columns[j - 1]); --j)
    cells.columns[j - 1].is_vacant = true;
}

/// Yet without rows.
inline TableCells cells_in(std::string text, const CsvLayout& layout, const CsvOptions& options,
                           const std::string& source) {
  return {.source = source,
          .text = std::move(text),
          .width = std::ssize(layout.names),
          .given = {.missing = options.missing,
                    .decimal = options.decimal,
                    .ignore_case = options.ignore_case,
                    .flagged = options.flagged},
          .delimiter = layout.separator.delimiter};
}

/// Fills `cells` with the rows below the header, which the `splitter` finds.
inline void read_cells(TableCells& cells, const CsvLayout& layout, RowSplitter& splitter, std::vector<Marks>& marks) {
  cells.notes = layout.notes;
  splitter.split(cells, layout.body, layout.body_line);
  name_columns(cells, layout);
  if (cells.rows() == 0) fail_to_parse(at_file(cells.source), " has a header but no rows");
  read_numbers(cells, marks);
}

}  // namespace ridgeline::detail
