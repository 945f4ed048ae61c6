#pragma once

#include <ridgeline/features/bag_of_words.hpp>
#include <ridgeline/features/one_hot.hpp>
#include <ridgeline/io/csv_options.hpp>
#include <ridgeline/io/notation.hpp>

namespace ridgeline {

/// One of a table's columns as a model takes it: a number; or the indicators of its `categories`; or its `words`.
struct InputColumn {
  [[no_unique_address]] detail::ByName by_name{};
  std::string name{};
  std::optional<CategoryMap<std::string>> categories{};
  /// What stands in for a missing value: a number, or a position among the categories. Without it, that is an error.
  std::optional<double> fill{};
  /// The positions of the categories, in the order of their indicators and with any base first. Empty for 0, 1, ...
  std::vector<Eigen::Index> order{};
  Notation notation = Notation::number;
  /// A value for `fill` that is kept in reserve. It is saved with the model, and changes no prediction.
  std::optional<double> typical{};
  /// The words among numbers that the fill also stands in for. Any other word is an error.
  Names placeholders{};
  /// The currency or unit that its numbers were written with. Numbers with another are an error.
  std::string unit{};
  /// Whether the feature is the number's logarithm. The fill is a number from before that.
  bool is_log = false;
  /// Whether one more feature says that its value is missing.
  bool has_flag = false;
  std::optional<TermMap> words{};
};

/// A column, its flag, or the product of two. It is one feature, a run of indicators of which a row has at most one, or
/// a run of words.
struct ColumnTerm {
  Eigen::Index first = 0;    ///< among the map's columns
  Eigen::Index second = -1;  ///< negative for none
  /// For two columns of categories, the pairs of their indicators that have a feature, sorted.
  std::vector<std::array<Eigen::Index, 2>> pairs{};

  // The map fills these in.
  bool is_number = false;
  Eigen::Index width = 0;  ///< its number of features
  Eigen::Index first_output = 0;
  bool is_flag = false;
  bool is_text = false;
};

namespace detail {

/// All of an encoder's map but its `transform`.
class ColumnTerms {
 public:
  ColumnTerms() = default;
  /// Each column alone, then the flags of numbers and those of categories, and then the interactions.
  ColumnTerms(std::vector<InputColumn> columns, const std::vector<ColumnTerm>& interactions, CellFormat format);

  [[nodiscard]] const std::vector<InputColumn>& columns() const& { return columns_; }
  [[nodiscard]] std::vector<InputColumn> columns() && { return std::move(columns_); }
  /// In the order of their features.
  [[nodiscard]] const std::vector<ColumnTerm>& terms() const& { return terms_; }
  [[nodiscard]] std::vector<ColumnTerm> terms() && { return std::move(terms_); }

  /// How it reads a table's cells.
  [[nodiscard]] CellFormat format() const { return format_; }

  [[nodiscard]] Index inputs() const { return std::ssize(columns_); }
  [[nodiscard]] Index outputs() const { return terms_.empty() ? 0 : terms_.back().first_output + terms_.back().width; }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const;

 protected:
  /// Gives the terms the order of a `MixedMatrix`.
  void put_numbers_first();

 private:
  void number_outputs();

  std::vector<InputColumn> columns_;
  std::vector<ColumnTerm> terms_;
  CellFormat format_;
};

}  // namespace detail

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/column_terms.ipp>
#endif
