#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline {

/// What to make of a number with a mark beside it, such as `40.5#` or `<0.5`, in a column of numbers.
enum class Flagged {
  reject,
  number,   ///< Read it without its mark.
  missing,  ///< Take it for a missing value.
};

/// What is left empty is worked out from the file. Where that is ambiguous, the error names the option to set.
struct CsvOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// By default a comma, a semicolon, a tab, a bar, or spaces. A space stands for any run of spaces and tabs.
  std::optional<char> delimiter{};
  /// A point or a comma. The other may then set off thousands.
  std::optional<char> decimal{};
  /// Without a header, the columns are named 1, 2, ...
  std::optional<bool> header{};
  /// The number of lines above the table.
  std::optional<int> skip{};
  /// A name that iconv knows. By default UTF-8, or what a byte order mark says.
  std::optional<std::string> encoding{};
  /// Whether a field may be quoted.
  bool quotes = true;
  /// The spellings of a missing value. One that is a number stands for that number, however it is written.
  std::vector<std::string> missing{"", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "?"};
  /// The table ends after this many rows.
  std::optional<Eigen::Index> rows{};
  /// Whether the row below the header holds units, and is to be skipped.
  std::optional<bool> units{};
  /// Whether categories or classes that differ only in letter case are the same. They are then all in lower case.
  std::optional<bool> ignore_case{};
  Flagged flagged = Flagged::reject;
};

/// What a model remembers of how its table's cells were read.
struct CellFormat {
  [[no_unique_address]] detail::ByName by_name{};
  /// Empty if they were the default ones.
  std::vector<std::string> missing{};
  /// If it was given, or the cells showed it.
  std::optional<char> decimal{};
  /// As for `strptime`: those that were given, or in which the cells showed whether the day or the month comes first.
  std::vector<std::string> date_formats{};
  std::optional<bool> ignore_case{};
  Flagged flagged = Flagged::reject;
};

}  // namespace ridgeline
