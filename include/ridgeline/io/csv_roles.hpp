#pragma once

#include <ridgeline/io/column_encoder.hpp>

namespace ridgeline {

/// What a fit takes from the columns of a CSV file.
struct CsvRoles {
  [[no_unique_address]] detail::ByName by_name{};
  std::string target{};
  /// Empty for ones.
  std::string weights{};
  /// A column that is added to each row's score, and one whose logarithm is; empty for none.
  std::string offset{};
  std::string exposure{};
  /// Makes the features. It leaves out the columns above.
  ColumnEncoder encoder{};
  /// Whether to skip a row that lacks a value which the encoder does not impute. Otherwise that is an error.
  bool drop_incomplete = false;
  /// Told what the encoder finds doubtful.
  std::function<void(const Message&)> warn = detail::warn_on_stderr;
};

}  // namespace ridgeline
