#pragma once

#include <ridgeline/io/column_map.hpp>

namespace ridgeline {

/// The feature map from a `Table`: numeric columns stay, ISO dates and times become numbers, and text columns become
/// indicators of their categories.
///
///     auto model = ridgeline::Pipeline{ridgeline::ColumnEncoder{.drop = {"price"}}, ridgeline::Ridge{}}.fit(table, y);
///
/// It goes by the two names below, which differ only in the kind of `Map`.
template <class Map>
struct TableEncoder {
  /// The most categories that a column may have.
  static constexpr Eigen::Index most_categories = 1000000;
  /// Text that differs in each of this many rows, or more, is refused as an identifier unless it is `categorical`.
  static constexpr Eigen::Index identifier_rows = 20;

  [[no_unique_address]] detail::ByName by_name{};
  /// Empty for all.
  Names columns{};
  /// Those to leave out, such as the target.
  Names drop{};
  /// Those to take as categories whatever they hold.
  Names categorical{};
  /// Whether each column's first category goes without an indicator, so that they do not add up to the intercept.
  bool drop_first = true;
  /// Whether a missing value, or a word among numbers, becomes the training mean or the commonest category.
  bool impute = false;
  Unseen unseen = Unseen::reject;
  /// For some columns, the category that comes first. They are taken as categories whatever they hold.
  std::map<std::string, std::string> base{};
  /// Whether categories that are all numbers go 1, 2, 10, and not in the order of their text: 1, 10, 2.
  bool numeric_order = false;
  /// Pairs of columns whose products are further features. Two columns of categories get one for each pair of their
  /// indicators that the rows have.
  std::vector<std::pair<std::string, std::string>> interactions{};

  [[nodiscard]] Map fit(const Table& table, const FitOptions& options = {}) const;
};

/// Gives a dense matrix.
using ColumnEncoder = TableEncoder<ColumnMap>;

/// For tables with many categories. It gives a `MixedMatrix`, in which a column takes 4 bytes a row whatever its
/// categories.
using MixedEncoder = TableEncoder<MixedMap>;

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/column_encoder.ipp>
#endif
