#pragma once

#include <map>
#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/io/encodings.hpp>
#include <ridgeline/io/tables/csv_records.hpp>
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

struct TableColumn {
  std::string name;
  Index position;  ///< among a row's fields
  bool is_numeric = false;
  /// The first row that looks like a number but cannot be read as one, or -1; and why.
  Index doubtful_row = -1;
  const char* doubt = "";
  char mark = '.';
  bool shows_mark = false;  ///< in any cell
  CellKinds kinds{};        ///< empty if all cells are plain numbers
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
  Names notes{};

  [[nodiscard]] Index rows() const { return std::ssize(lines); }
  [[nodiscard]] const Field& field(Index row, const TableColumn& column) const {
    return fields[row * width + column.position];
  }
  [[nodiscard]] double value(Index row, const TableColumn& column) const {
    return values[row * width + column.position];
  }

  [[nodiscard]] bool is_missing(Index row, const TableColumn& column) const {
    return std::find(missing.begin(), missing.end(), field(row, column).raw(text)) != missing.end();
  }

  /// Throws: the cell is `what`.
  [[noreturn]] void fail(Index row, const TableColumn& column, const std::string& what) const {
    fail_to_parse(source, ", line ", lines[row], ", column ", column.position + 1, ": ",
                  in_quotes(field(row, column).raw(text)), " in ", in_quotes(column.name), " ", what);
  }

  /// For a cell that is missing, or is not the number that it should be.
  [[noreturn]] void fail_as_gap(Index row, const TableColumn& column) const {
    fail(row, column,
         is_missing(row, column)
             ? "is a missing value: correct it, drop such rows, or impute"
             : "is not a finite number: correct it, drop such rows, impute, or make the column \"categorical\"");
  }

  void check_no_doubt(const TableColumn& column) const {
    if (column.doubtful_row >= 0) fail(column.doubtful_row, column, column.doubt);
  }
};

}  // namespace ridgeline::detail
