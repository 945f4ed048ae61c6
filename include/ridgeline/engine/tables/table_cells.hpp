#pragma once

#include <map>
#include <ridgeline/engine/files/encodings.hpp>
#include <ridgeline/engine/tables/csv_records.hpp>
#include <ridgeline/engine/tables/times.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/io/notation.hpp>
#include <set>

namespace ridgeline::detail {

/// What decides whether a column is numeric. Many different numbers among a placeholder or two, such as "-", make it so
/// however common those are.
struct CellKinds {
  static constexpr std::size_t few_words = 3;
  static constexpr std::size_t many_numbers = 10;

  Index numbers = 0;
  Index words = 0;
  std::set<double> distinct_numbers{};
  std::set<std::string, std::less<>> distinct_words{};

  void note(double number) {
    if (distinct_numbers.size() < many_numbers) distinct_numbers.insert(number);
  }
  void note(std::string_view word) {
    if (distinct_words.size() <= few_words && !distinct_words.contains(word)) distinct_words.emplace(word);
  }
  void add(const CellKinds& other) {
    numbers += other.numbers;
    words += other.words;
    for (const double number : other.distinct_numbers) note(number);
    for (const std::string& word : other.distinct_words) note(word);
  }

  [[nodiscard]] bool are_numeric() const {
    return numbers >= words || (distinct_words.size() <= few_words && distinct_numbers.size() == many_numbers);
  }
};

inline MessagePart advising_categories() {
  return advising("categorical", R"(list it under the option "categorical" or "drop")");
}

struct TableColumn {
  std::string name;
  Index position;  ///< among a row's fields
  bool is_numeric = false;
  Notation notation = Notation::number;  ///< of most cells
  /// The first row that looks like a number but cannot be read as one, or -1; and why.
  Index doubtful_row = -1;
  Message doubt{};
  char mark = '.';
  bool shows_mark = false;    ///< in any cell
  bool is_mark_open = false;  ///< Neither an option nor any cell of the table decides it.
  CellKinds kinds{};          ///< empty if all cells are plain numbers
};

/// A parsed file. Each cell has its text, and its number or NaN.
struct TableCells {
  std::string source;
  std::string text;
  Index width = 0;
  std::vector<Field> fields{};
  std::vector<double> values{};
  Indices lines{};
  std::vector<TableColumn> columns{};
  std::map<std::string, Index, std::less<>> places{};
  Names missing{};
  std::vector<double> missing_numbers{};  ///< those of them that are numbers
  std::optional<char> decimal{};          ///< if it was given
  char delimiter = ',';
  std::vector<Message> notes{};
  Indices empty_rows{};  ///< for each skipped row of empty cells, the row that came next

  [[nodiscard]] Index rows() const { return std::ssize(lines); }

  [[nodiscard]] Names names() const {
    Names all;
    for (const TableColumn& one : columns) all.push_back(one.name);
    return all;
  }

  [[nodiscard]] const TableColumn& column(std::string_view name) const {
    if (const auto found = places.find(name); found != places.end()) return columns[found->second];
    fail_to_parse(
        at_file(source), " has no column ", in_quotes(name), ", only ", some_in_quotes(names()),
        columns[0].name == "1" ? compose("; if its first row is a header, ", advising_option("header")) : Message());
  }

  [[nodiscard]] const Field& field(Index row, const TableColumn& column) const {
    return fields[row * width + column.position];
  }
  [[nodiscard]] double value(Index row, const TableColumn& column) const {
    return values[row * width + column.position];
  }

  /// NaN for a cell that is missing, or is not written so.
  [[nodiscard]] double value(Index row, const TableColumn& column, Notation notation) const {
    if (notation == Notation::number) return value(row, column);
    if (is_missing(row, column)) return not_a_number;
    return (notation == Notation::date ? days_in : hours_in)(field(row, column).raw(text));
  }

  [[nodiscard]] bool is_missing(Index row, const TableColumn& column) const {
    const std::string_view cell = field(row, column).raw(text);
    if (std::ranges::find(missing, cell) != missing.end()) return true;
    return !missing_numbers.empty() && std::ranges::count(missing_numbers, spelled_number(cell, column.mark)) > 0;
  }

  [[nodiscard]] bool has_codes(const TableColumn& column) const {
    bool has_zeros = false;
    for (Index row = 0; row < rows(); ++row) {
      const std::string_view cell = field(row, column).raw(text);
      if (!std::ranges::all_of(cell, is_digit) && !is_missing(row, column)) return false;
      has_zeros = has_zeros || has_leading_zero(cell);
    }
    return has_zeros;
  }

  /// Where a cell is, and what it holds.
  [[nodiscard]] Message describe(Index row, const TableColumn& column) const {
    return compose(at_line(lines[row]), ", ", at_field(source, column.position), ": ",
                   in_quotes(field(row, column).raw(text)), " in ", in_quotes(column.name));
  }

  /// Throws: the cell is `what`.
  [[noreturn]] void fail(Index row, const TableColumn& column, const Message& what) const {
    fail_to_parse(at_file(source), ", ", describe(row, column), " ", what);
  }

  /// Throws: the cell has no value.
  [[noreturn]] void fail_as_gap(Index row, const TableColumn& column, Notation notation = Notation::number) const {
    if (is_missing(row, column))
      fail(row, column, compose("is a missing value: correct it, ", advising("impute", "drop such rows, or impute")));
    const char* wanted = notation == Notation::number ? "a finite number"
                         : notation == Notation::date ? "a date like 2024-03-01"
                                                      : "a time like 14:30";
    fail(row, column,
         compose("is not ", wanted, ": correct it, ",
                 advising("impute", "drop such rows, impute, or make the column \"categorical\"")));
  }

  void check_no_doubt(const TableColumn& column) const {
    if (column.doubtful_row >= 0) fail(column.doubtful_row, column, column.doubt);
  }
};

}  // namespace ridgeline::detail
