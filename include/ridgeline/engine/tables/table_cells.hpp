#pragma once

#include <map>
#include <ridgeline/engine/files/encodings.hpp>
#include <ridgeline/engine/tables/affixes.hpp>
#include <ridgeline/engine/tables/csv_records.hpp>
#include <ridgeline/engine/tables/text_forms.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/io/csv_options.hpp>
#include <ridgeline/io/notation.hpp>
#include <set>
#include <unordered_map>

namespace ridgeline::detail {

/// What decides whether a column is numeric. Many different numbers among a placeholder or two, such as "-", make it so
/// however common those are.
struct CellKinds {
  static constexpr std::size_t few_words = 3;
  static constexpr std::size_t many_numbers = 10;

  Index numbers = 0;
  Index words = 0;
  bool are_worded =
      false;  ///< Its numbers all end in a word, so that with other words they may be categories: `3 stars`.
  bool are_coded = false;  ///< They all end in one capital, so that a few are likely categories: `4G`.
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
    are_worded = are_worded || other.are_worded;
    are_coded = are_coded || other.are_coded;
    for (const double number : other.distinct_numbers) note(number);
    for (const std::string& word : other.distinct_words) note(word);
  }

  [[nodiscard]] bool are_numeric() const {
    if ((are_coded || (are_worded && words > 0)) && distinct_numbers.size() < many_numbers) return false;
    return numbers >= words || (distinct_words.size() <= few_words && distinct_numbers.size() == many_numbers);
  }
};

/// The last of a message's ways out.
inline MessagePart advising_categories(const std::string& column) {
  MessagePart part = advising("categorical", R"(, or list it under the option "categorical" or "drop")");
  part.values = {column};
  return part;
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
  std::string unit{};         ///< of all its numbers
  bool has_flags = false;     ///< Some of its numbers have marks beside them.
  bool is_index = false;      ///< It labels the rows, and is found only by its name.
  bool is_vacant = false;     ///< No row fills it, or any column after it.
  /// If any cells are dates or times of day: which of the two, and each row's value or NaN.
  Notation times_are = Notation::number;
  std::vector<double> times{};
  std::string date_format{};  ///< if later tables need to be told it

  /// Without what its cells have shown.
  [[nodiscard]] TableColumn unread() const {
    return {.name = name, .position = position, .is_index = is_index, .is_vacant = is_vacant};
  }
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
  CellFormat given{};                     ///< by the options or by a model, with all spellings of a missing value
  std::vector<double> missing_numbers{};  ///< those of them that are numbers
  char delimiter = ',';
  std::vector<Message> notes{};
  Indices empty_rows{};  ///< for each skipped row of empty cells, the row that came next

  [[nodiscard]] Index rows() const { return std::ssize(lines); }

  [[nodiscard]] Names names() const {
    Names all;
    for (const TableColumn& one : columns) {
      if (!one.is_index) all.push_back(one.name);
    }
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
    return notation == column.times_are ? column.times[row] : not_a_number;
  }

  [[nodiscard]] bool is_missing(Index row, const TableColumn& column) const {
    const std::string_view cell = field(row, column).raw(text);
    if (std::ranges::find(given.missing, cell) != given.missing.end()) return true;
    if (column.has_flags && given.flagged == Flagged::missing && !is_number(cell) && split_affixes(cell)) return true;
    return !missing_numbers.empty() && std::ranges::count(missing_numbers, number_in(cell, column)) > 0;
  }

  /// NaN if there is none.
  static double number_in(std::string_view cell, const TableColumn& column) {
    const auto parts = column.unit.empty() ? std::nullopt : split_affixes(cell);
    return spelled_number(parts ? parts->number : cell, column.mark);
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
                         : notation == Notation::date ? "a date like the others"
                                                      : "a time like 14:30";
    fail(row, column,
         compose("is not ", wanted, ": correct it, ",
                 advising("impute", "drop such rows, impute, or make the column \"categorical\"")));
  }

  /// Of a cell that has a number.
  [[nodiscard]] double logarithm(Index row, const TableColumn& column) const {
    if (value(row, column) <= 0) fail(row, column, "is not above zero, so it has no logarithm");
    return std::log(value(row, column));
  }

  void check_no_doubt(const TableColumn& column) const {
    if (column.doubtful_row >= 0) fail(column.doubtful_row, column, column.doubt);
  }
};

inline Message advice_on_case() {
  return compose(" in letter case alone: correct it, or say whether they are the same: ",
                 advising_option("ignore_case", {"true", "false"}));
}

/// Names two of a column's `texts` that differ only in letter case, if there are any.
template <class Texts>
std::optional<Message> find_case_twins(const std::string& column, const Texts& texts) {
  std::unordered_map<std::string, std::string> seen;
  for (const auto& one : texts) {
    const std::string text = composed(std::string(one));
    const std::string& first = seen.emplace(folded(text), text).first->second;
    if (first != text && std::isnan(plain_number(text)))
      return compose(in_quotes(first), " and ", in_quotes(text), " in ", in_quotes(column), " differ",
                     advice_on_case());
  }
  return std::nullopt;
}

}  // namespace ridgeline::detail
