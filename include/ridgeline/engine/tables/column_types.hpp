#pragma once

// What a table's cells hold: numbers and their decimal mark, dates, or text.

#include <ridgeline/engine/tables/time_columns.hpp>

namespace ridgeline::detail {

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

  void add(const TableCells& cells, const TableColumn& column) {
    const bool has_affixes = !column.unit.empty() || cells.given.flagged == Flagged::number;
    for (Index row = 0; row < cells.rows(); ++row) {
      const std::string_view text = cells.field(row, column).raw(cells.text);
      const auto parts = has_affixes ? split_affixes(text) : std::nullopt;
      add(parts ? parts->number : text, row);
    }
  }
};

/// Sets the column's `unit`, if all its cells with a digit have the same.
inline void find_unit(const TableCells& cells, TableColumn& column) {
  std::string unit;
  bool is_attached = false;
  for (Index row = 0; row < cells.rows(); ++row) {
    const std::string_view text = cells.field(row, column).raw(cells.text);
    if (std::ranges::none_of(text, is_digit) || cells.is_missing(row, column) || text.starts_with('#')) continue;
    const auto parts = split_affixes(text);
    if (!parts || parts->unit().empty() || (!unit.empty() && parts->unit() != unit)) return;
    unit = parts->unit();
    is_attached = is_digit(text[text.size() - 2]);
  }
  column.kinds.are_coded = is_attached && unit.size() == 1 && unit[0] >= 'A' && unit[0] <= 'Z';
  column.kinds.are_worded = !unit.empty() && is_letter(unit[0]) && !is_currency(unit);
  column.unit = std::move(unit);
}

/// Finds the numbers that have marks beside them, and does with them what was asked. The column `takes_them` if it has
/// shown that it is one of numbers.
inline void read_flagged(TableCells& cells, TableColumn& column, bool takes_them) {
  const Flagged asked = cells.given.flagged;
  for (Index row = 0; row < cells.rows() && (takes_them || asked == Flagged::number); ++row) {
    double& value = cells.values[row * cells.width + column.position];
    const std::string_view text = cells.field(row, column).raw(cells.text);
    const auto parts = std::isnan(value) ? split_affixes(text) : std::nullopt;
    if (!parts || std::ranges::count(cells.given.missing, text) > 0) continue;
    const bool is_read = asked == Flagged::number && !parts->has_factor();
    if (is_read) value = spelled_number(parts->number, column.mark);
    if (!takes_them) continue;
    ++column.kinds.numbers;
    --column.kinds.words;
    column.is_numeric = column.has_flags = true;
    if (is_read || asked == Flagged::missing || column.doubtful_row >= 0) continue;
    column.doubtful_row = row;
    column.doubt =
        parts->has_factor()
            ? compose("is on another scale than the plain numbers: convert the column",
                      advising_categories(column.name))
            : compose("is a number with a mark: correct it, or to read it as ", parts->number, " or as missing, ",
                      advising_option("flagged", {"number", "missing"}), advising_categories(column.name));
  }
}

/// Reads the cells that are no plain number, or if `anew` all, with the column's decimal mark, and decides its type.
inline void read_mixed_column(TableCells& cells, TableColumn& column, bool anew, bool was_numeric) {
  CellKinds& kinds = column.kinds;
  Index quantities = 0;  // which include the next two
  Index labels = 0;
  Index marked = 0;  // numbers with a mark, or beside plain ones with a unit
  Index first_quantity = -1;
  for (Index row = 0; row < cells.rows(); ++row) {
    const std::string_view text = cells.field(row, column).raw(cells.text);
    double& value = cells.values[row * cells.width + column.position];
    if (std::isnan(value) || anew) value = TableCells::number_in(text, column);
    if (!std::isnan(value)) {
      ++kinds.numbers;
      kinds.note(value);
    } else if (!cells.is_missing(row, column)) {
      ++kinds.words;
      kinds.note(text);
      if (!looks_like_quantity(text) && !looks_like_date(text)) continue;
      if (quantities++ == 0) first_quantity = row;
      labels += looks_like_label(text) ? 1 : 0;
      const auto parts = split_affixes(text);
      marked += parts && (kinds.numbers > 0 || parts->unit().empty()) ? 1 : 0;
    }
  }
  column.is_numeric = kinds.are_numeric();
  if (!column.is_numeric && TimeColumnReader(cells, column, cells.given.date_formats).read()) return;
  // Among many different numbers, "<0.5" is a measurement and no class.
  const bool are_classes = 2 * labels > quantities && kinds.distinct_numbers.size() < CellKinds::many_numbers;
  const bool are_quantities = quantities > 0 && kinds.numbers + quantities > kinds.words - quantities && !are_classes;
  if (kinds.words > 0)
    read_flagged(cells, column, column.is_numeric || was_numeric || (are_quantities && marked == quantities));
  if (column.is_numeric || !are_quantities) return;
  column.doubtful_row = first_quantity;
  column.doubt = looks_like_date(cells.field(first_quantity, column).raw(cells.text))
                     ? compose("is neither a plain number nor a date in a usual format: convert the column, or ",
                               advising_option("date_format"), advising_categories(column.name))
                     : compose("is not a plain number: convert the column", advising_categories(column.name));
}

/// Where a column leaves the order of day and month open, the others may show it. A format that was given may also make
/// dates of numbers.
inline void read_open_dates(TableCells& cells) {
  const Names known = date_formats_of(cells);
  for (TableColumn& one : cells.columns) {
    const bool is_open = one.notation == Notation::date && one.doubtful_row >= 0 && known != cells.given.date_formats;
    if (is_open || (one.is_numeric && !cells.given.date_formats.empty())) TimeColumnReader(cells, one, known).read();
  }
}

/// Fills `values`, and the columns' types. Most cells are plain numbers, and only columns with others get a closer
/// look. A column's own cells decide its decimal mark; where they cannot, the other columns' do. `marks`
/// holds what any earlier rows have shown, and gains what these do.
inline void read_numbers(TableCells& cells, std::vector<Marks>& marks) {
  const std::optional<char> decimal = cells.given.decimal;
  const char delimiter = cells.delimiter;
  reserve_large(cells.values, cells.fields.size());
  cells.values.resize(cells.fields.size());

  cells.missing_numbers = numbers_among(cells.given.missing, decimal);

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
  parallel_tasks(std::ssize(marks), all_plain ? 0 : 16 * cells.rows(), [&](Index j) {
    TableColumn& one = cells.columns[j];
    if (counts(one.position, 0) > 0) find_unit(cells, one);
    if (decimal) return;
    marks[j].either = -1;
    if (counts(one.position, 0) == 0 && counts(one.position, 1) > 0 && marks[j].commas == 0)
      marks[j].points += cells.rows();
    else if (!all_plain)
      marks[j].add(cells, one);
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
                         (!own.either_is_plain || delimiter == ';' || any_commas || !one.unit.empty());
    const bool is_unlikely = own.commas == 0 && by_comma && delimiter == ',';
    if (own.either >= 0 && (is_open || is_unlikely || (own.commas > 0 && own.points > 0))) {
      one.doubtful_row = own.either;
      one.doubt = compose("may have a decimal mark or a thousands mark: ", advising_option("decimal", {".", ","}));
    }
    const bool was_numeric = std::exchange(one.is_numeric, true);  // in earlier rows
    one.is_mark_open = !decimal && own.commas == own.points && any_commas == any_points;
    one.shows_mark = own.points + own.commas > 0 || own.either >= 0 || counts(one.position, 2) > 0;
    if (counts(one.position, 0) == 0 && one.mark == decimal.value_or('.')) return;
    read_mixed_column(cells, one, one.mark != decimal.value_or('.'), was_numeric);
  });
  read_open_dates(cells);
  // A user's own mark for a missing value may be a number, such as -999.
  if (cells.missing_numbers.empty()) return;
  for (const TableColumn& one : cells.columns) {
    for (Index row = 0; row < cells.rows(); ++row) {
      if (cells.is_missing(row, one)) cells.values[row * cells.width + one.position] = not_a_number;
    }
  }
}

}  // namespace ridgeline::detail
