#pragma once

#include <ridgeline/io/column_map.hpp>

namespace ridgeline {

/// The feature map from a `Table`: numeric columns stay, dates and times become numbers, and text columns become
/// indicators of their categories.
///
///     auto model = ridgeline::Pipeline{ridgeline::ColumnEncoder{.drop = {"price"}}, ridgeline::Ridge{}}.fit(table, y);
///
/// It goes by the three names below, which differ only in the kind of `Map`.
template <class Map>
struct TableEncoder {
  /// The most categories that a column may have.
  static constexpr Eigen::Index most_categories = 1000000;

  [[no_unique_address]] detail::ByName by_name{};
  /// Empty for all.
  Names columns{};
  /// Those to leave out, such as the target.
  Names drop{};
  /// Those to take as categories whatever they hold.
  Names categorical{};
  /// Whether each column's first category goes without an indicator, so that they do not add up to the intercept.
  /// Left out, it does, except in a `Pipeline` that has a penalty: there the names would change the predictions.
  FromData<bool> drop_first = detail::left_out(true);
  /// Whether a missing value, or a word among numbers, becomes the training mean or the commonest category.
  bool impute = false;
  /// Left out, a new category is an error, except in such a `Pipeline`, where it gets no level's effect.
  FromData<Unseen> unseen = detail::left_out(Unseen::reject);
  /// For some columns, the category that comes first. They are taken as categories whatever they hold.
  std::map<std::string, std::string> base{};

  /// Pairs of columns whose products are further features. Two columns of categories get one for each pair of their
  /// indicators that the rows have.
  std::vector<std::pair<std::string, std::string>> interactions{};

  /// Numbers that are to be taken by their logarithms.
  Names log{};
  /// Columns of sentences. Each word in them becomes a feature, with the weight `TermWeight::tf_idf`.
  Names text{};
  /// Whether to impute, and to give each column that has gaps one more feature, which is 1 in those.
  bool missing_flags = false;

  /// As for `strptime`, such as `%d/%m/%Y`: how to read dates where the cells leave it open.
  std::string date_format{};

  /// Those that are to have an `Additive`'s random effects. They are categories whatever they hold, each category has
  /// an indicator, and a new one is allowed.
  Names random{};

  [[nodiscard]] Map fit(const Table& table, const FitOptions& options = {}) const;

  /// The encoder that a `Pipeline` fits before an estimator with a penalty.
  [[nodiscard]] TableEncoder under_penalty() const {
    TableEncoder same = *this;
    if (!drop_first.is_given) same.drop_first.value = false;
    if (!drop_first.is_given && !unseen.is_given) same.unseen.value = Unseen::ignore;
    return same;
  }
};

/// Whether a column only tells the rows apart, and is so refused as a feature: 20 or more values that are text and
/// nearly all different, or whole numbers that all differ under a name such as `id`.
[[nodiscard]] bool is_identifier(const Table& table, const std::string& name);

/// Gives a dense matrix.
using ColumnEncoder = TableEncoder<ColumnMap>;

/// For tables with many categories. It gives a `MixedMatrix`, in which a column takes 4 bytes a row whatever its
/// categories.
using MixedEncoder = TableEncoder<MixedMap>;

/// For tables with `text`. It gives a sparse matrix.
using SparseEncoder = TableEncoder<SparseMap>;

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/column_encoder.ipp>
#endif
