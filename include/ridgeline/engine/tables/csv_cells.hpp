#pragma once

// From a CSV file's text and layout to its cells, and each column's type.

#include <ridgeline/engine/tables/csv_layout.hpp>
#include <ridgeline/engine/tables/table_cells.hpp>
#include <set>

namespace ridgeline::detail {

/// Fills `fields` and `lines`.
inline void split_rows(TableCells& cells, const CsvLayout& layout, bool quotes) {
  RecordReader reader(cells.text, layout.separator, quotes, cells.source, layout.body_line, layout.body);
  std::vector<Field> fields;
  Indices blank_lines;  // in a single column, those before a value are missing values
  Index empty_row = 0;
  while (reader.next(fields)) {
    if (is_blank(fields)) {
      if (cells.width == 1 && cells.rows() > 0) blank_lines.push_back(reader.line());
      if (fields.size() > 1 && cells.width > 1) cells.empty_rows.push_back(cells.rows());
      if (fields.size() > 1 && empty_row == 0) empty_row = reader.line();
      continue;
    }
    cells.fields.resize(cells.fields.size() + blank_lines.size());
    cells.lines.insert(cells.lines.end(), blank_lines.begin(), blank_lines.end());
    blank_lines.clear();
    if (empty_row > 0)
      cells.notes.push_back(compose(at_setting("missing", "rows of empty cells"), " were skipped, from ",
                                    at_line(std::exchange(empty_row, -1))));
    while (std::ssize(fields) > cells.width && fields.back().size == 0) fields.pop_back();
    if (std::ssize(fields) != cells.width) {
      fail_to_parse(at_file(cells.source), ", ", at_line(reader.line()), ", ",
                    at_field(cells.source, std::min(std::ssize(fields), cells.width)), ": the row has ", fields.size(),
                    " fields, but the first has ", cells.width,
                    layout.separator.delimiter == ',' && std::ssize(fields) > cells.width
                        ? "; a comma in a value needs quotes"
                        : "");
    }
    if (cells.rows() == 16) {  // enough to foresee the size
      const double share =
          static_cast<double>(reader.position() - layout.body) / static_cast<double>(cells.text.size() - layout.body);
      const auto foreseen =
          std::min(static_cast<std::size_t>(1.2 * static_cast<double>(cells.fields.size()) / share), cells.text.size());
      check_memory("the table", static_cast<Index>(foreseen) / cells.width, cells.width, 2);
      reserve_large(cells.fields, foreseen);
    }
    cells.fields.insert(cells.fields.end(), fields.begin(), fields.end());
    cells.lines.push_back(reader.line());
  }
}

/// Fills `columns` and `places`. A column without a name must be empty, or the first, which is then an index.
inline void name_columns(TableCells& cells, const CsvLayout& layout) {
  for (Index j = 0; j < cells.width; ++j) {
    const TableColumn column{layout.names[j], j};
    const auto is_empty = [&] {
      Index row = 0;
      while (row < cells.rows() && cells.field(row, column).size == 0) ++row;
      return row == cells.rows();
    };
    const auto where = [&] {
      return compose(at_file(cells.source), ", ", at_line(layout.header_line), ", ", at_field(cells.source, j), ": ");
    };
    if ((column.name.empty() || (layout.header_line == 0 && j > 0 && j + 1 == cells.width)) && is_empty()) continue;
    if (j == 0 && cells.width > 1 && (column.name.empty() || column.name == "Unnamed: 0")) {
      cells.notes.emplace_back("the first column has no name, and was taken for an index");
      continue;
    }
    if (column.name.empty()) fail_to_parse(where(), "the column has no name");
    if (!cells.places.emplace(column.name, cells.columns.size()).second)
      fail_to_parse(where(), "the name ", in_quotes(column.name), " is used twice");
    cells.columns.push_back(column);
  }
  if (cells.columns.empty()) fail_to_parse(at_file(cells.source), " has no columns");
}

/// What some cells say of the decimal mark.
struct Marks {
  Index points = 0;  ///< cells that are numbers only if it is a point
  Index commas = 0;
  Index either = -1;  ///< the first row whose number depends on it
  bool either_is_plain = false;
  Index surplus = 0;  ///< of numbers over words; a column of text has no say

  void add(std::string_view text, Index row) {
    const bool by_point = !std::isnan(spelled_number(text, '.'));
    const bool by_comma = !std::isnan(spelled_number(text, ','));
    surplus += by_point || by_comma ? 1 : text.empty() ? 0 : -1;
    if (text.find_first_of(".,") == std::string_view::npos) return;
    if (by_point != by_comma) ++(by_point ? points : commas);
    if (!by_point || !by_comma) return;
    const bool is_plain = text.find(',') == std::string_view::npos;
    if (either < 0 || (either_is_plain && !is_plain)) {
      either = row;
      either_is_plain = is_plain;
    }
  }
};

/// Reads the cells that are no plain number, or if `anew` all, with this decimal mark, and decides the column's type.
inline void read_mixed_column(TableCells& cells, TableColumn& column, bool anew) {
  CellKinds& kinds = column.kinds;
  Index quantities = 0;  // which include the next three
  Index labels = 0;
  Index dates = 0;
  Index times = 0;
  Index first_quantity = -1;
  for (Index row = 0; row < cells.rows(); ++row) {
    const std::string_view text = cells.field(row, column).raw(cells.text);
    double& value = cells.values[row * cells.width + column.position];
    if (std::isnan(value) || anew) value = spelled_number(text, column.mark);
    if (!std::isnan(value)) {
      ++kinds.numbers;
      kinds.note(value);
    } else if (!cells.is_missing(row, column)) {
      ++kinds.words;
      kinds.note(text);
      const bool is_date = !std::isnan(days_in(text));
      if (!is_date && !looks_like_quantity(text)) continue;
      if (quantities++ == 0) first_quantity = row;
      dates += is_date ? 1 : 0;
      labels += !is_date && looks_like_label(text) ? 1 : 0;
      times += !is_date && !std::isnan(hours_in(text)) ? 1 : 0;
    }
  }
  column.is_numeric = kinds.are_numeric();
  if (column.is_numeric || kinds.numbers + quantities <= kinds.words - quantities) return;
  // Among many different numbers, "<0.5" is a measurement and no class.
  if (2 * labels > quantities && kinds.distinct_numbers.size() < CellKinds::many_numbers) return;
  if (2 * std::max(dates, times) > kinds.numbers + kinds.words)
    column.notation = dates > times ? Notation::date : Notation::time;
  column.doubtful_row = first_quantity;
  column.doubt = compose("is not a plain number: convert the column, or ", advising_categories());
}

/// Fills `values`, and the columns' types. Most cells are plain numbers, and only columns with others get a closer
/// look. A column's own cells decide its decimal mark; where they cannot, the other columns' do. `marks`
/// holds what any earlier rows have shown, and gains what these do.
inline void read_numbers(TableCells& cells, char delimiter, std::optional<char> decimal, std::vector<Marks>& marks) {
  reserve_large(cells.values, cells.fields.size());
  cells.values.resize(cells.fields.size());
  cells.decimal = decimal;
  cells.delimiter = delimiter;
  cells.missing_numbers.clear();
  for (const std::string& spelling : cells.missing) {
    const double number = spelled_number(spelling, decimal.value_or(std::isnan(plain_number(spelling)) ? ',' : '.'));
    if (!std::isnan(number)) cells.missing_numbers.push_back(number);
  }
  const auto text = [&](Index row, const TableColumn& column) { return cells.field(row, column).raw(cells.text); };
  // For each column: the cells that are no plain number, those that prove a decimal point, and those that have one.
  const Matrix counts = parallel_sum(
      cells.rows(), threads_for(cells.rows(), 16 * cells.width), cells.width, 3, [&](Range rows, Matrix& sums) {
        for (Index row = rows.first, at = rows.first * cells.width; row < rows.end(); ++row) {
          for (Index j = 0; j < cells.width; ++j, ++at) {
            const std::string_view cell = cells.fields[at].raw(cells.text);
            cells.values[at] = plain_number(cell, decimal.value_or('.'));
            if (std::isnan(cells.values[at])) {
              ++sums(j, 0);
            } else if (sums(j, 1) == 0 && cell.find('.') != std::string_view::npos) {
              ++sums(j, 2);
              if (std::isnan(spelled_number(cell, ','))) ++sums(j, 1);
            }
          }
        }
      });
  marks.resize(cells.columns.size());
  const bool had_commas = std::any_of(marks.begin(), marks.end(), [](const Marks& m) { return m.commas > 0; });
  const bool all_plain = counts.col(0).sum() == 0 && ((delimiter != ';' && !had_commas) || decimal);
  parallel_tasks(decimal ? 0 : std::ssize(marks), all_plain ? 0 : 16 * cells.rows(), [&](Index j) {
    const TableColumn& one = cells.columns[j];
    marks[j].either = -1;
    if (counts(one.position, 0) == 0 && counts(one.position, 1) > 0 && marks[j].commas == 0)
      marks[j].points += cells.rows();
    else if (!all_plain)
      for (Index row = 0; row < cells.rows(); ++row) marks[j].add(text(row, one), row);
  });
  const bool any_points =
      std::any_of(marks.begin(), marks.end(), [](const Marks& m) { return m.surplus >= 0 && m.points > m.commas; });
  const bool any_commas =
      std::any_of(marks.begin(), marks.end(), [](const Marks& m) { return m.surplus > 0 && m.commas > m.points; });

  parallel_tasks(std::ssize(marks), all_plain ? 0 : 16 * cells.rows(), [&](Index j) {
    TableColumn& one = cells.columns[j];
    const Marks& own = marks[j];
    const bool by_comma = own.commas != own.points ? own.commas > own.points : any_commas && !any_points;
    one.mark = decimal.value_or(by_comma ? ',' : '.');
    const bool is_open = own.commas == own.points && any_commas == any_points &&
                         (!own.either_is_plain || delimiter == ';' || any_commas);
    const bool is_unlikely = own.commas == 0 && by_comma && delimiter == ',';
    if (own.either >= 0 && (is_open || is_unlikely || (own.commas > 0 && own.points > 0))) {
      one.doubtful_row = own.either;
      one.doubt = compose("may have a decimal mark or a thousands mark: ", advising_option("decimal"));
    }
    one.is_numeric = true;
    one.is_mark_open = !decimal && own.commas == own.points && any_commas == any_points;
    one.shows_mark = own.points + own.commas > 0 || own.either >= 0 || counts(one.position, 2) > 0;
    if (counts(one.position, 0) == 0 && one.mark == decimal.value_or('.')) return;
    read_mixed_column(cells, one, one.mark != decimal.value_or('.'));
  });
  // A user's own mark for a missing value may be a number, such as -999.
  if (cells.missing_numbers.empty()) return;
  for (const TableColumn& one : cells.columns) {
    for (Index row = 0; row < cells.rows(); ++row) {
      if (cells.is_missing(row, one)) cells.values[row * cells.width + one.position] = not_a_number;
    }
  }
}

inline TableCells read_cells(std::string text, const CsvLayout& layout, const CsvOptions& options,
                             const std::string& source, std::vector<Marks>& marks) {
  TableCells cells{.source = source,
                   .text = std::move(text),
                   .width = std::ssize(layout.names),
                   .missing = options.missing,
                   .notes = layout.notes};
  split_rows(cells, layout, options.quotes);
  name_columns(cells, layout);
  read_numbers(cells, layout.separator.delimiter, options.decimal, marks);
  return cells;
}

}  // namespace ridgeline::detail
