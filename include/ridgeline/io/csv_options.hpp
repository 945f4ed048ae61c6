#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline {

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
  /// A name that iconv knows. By default UTF-8, UTF-16 or Windows-1252.
  std::optional<std::string> encoding{};
  /// Whether a field may be quoted.
  bool quotes = true;
  /// The spellings of a missing value. One that is a number stands for that number, however it is written.
  std::vector<std::string> missing{"", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "?"};
};

/// What a model remembers of how its table's cells were read.
struct CellFormat {
  [[no_unique_address]] detail::ByName by_name{};
  /// Empty if they were the default ones.
  std::vector<std::string> missing{};
  /// If it was given, or the cells showed it.
  std::optional<char> decimal{};
};

}  // namespace ridgeline
