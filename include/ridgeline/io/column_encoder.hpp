#pragma once

#include <ridgeline/features/words.hpp>
#include <ridgeline/io/column_map.hpp>

namespace ridgeline {

/// The feature map from a `Table`: numeric columns stay, and text columns become indicators of their categories.
///
///     auto model = ridgeline::Pipeline{ridgeline::ColumnEncoder{.drop = {"price"}}, ridgeline::Ridge{}}.fit(table, y);
struct ColumnEncoder {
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

  [[nodiscard]] ColumnMap fit(const Table& table, const FitOptions& options = {}) const;
};

namespace detail {

/// What a `ColumnEncoder` learns of its columns, from one table or from many with the same columns.
class ColumnSurvey {
 public:
  /// `encoder` must outlive this object.
  ColumnSurvey(const ColumnEncoder& encoder, const Table& first) : encoder_(encoder) {
    for (const Names* list : {&encoder.drop, &encoder.categorical}) {
      for (const std::string& name : *list) TableAccess::column(first, name);
    }
    const std::set<std::string> dropped(encoder.drop.begin(), encoder.drop.end());
    const std::set<std::string> forced(encoder.categorical.begin(), encoder.categorical.end());
    for (const std::string& name : encoder.columns.empty() ? first.names() : encoder.columns) {
      if (dropped.contains(name)) continue;
      const TableColumn& column = TableAccess::column(first, name);
      if (!forced.contains(name)) TableAccess::cells(first).check_no_doubt(column);
      tallies_.push_back({name, column.is_numeric && !forced.contains(name), forced.contains(name)});
    }
    if (tallies_.empty()) reject("no column is left to be a feature");
  }

  [[nodiscard]] bool needs_rows() const {
    return encoder_.impute ||
           std::any_of(tallies_.begin(), tallies_.end(), [](const Tally& one) { return !one.is_number; });
  }

  /// `weights` may be empty for ones.
  void add(const Table& table, const Vector& weights) {
    const Indices& rows = TableAccess::rows(table);
    for (Tally& tally : tallies_) {
      if (tally.is_number && !encoder_.impute) continue;
      const TableColumn& column = TableAccess::column(table, tally.name);
      for (Index i = 0; i < table.rows(); ++i)
        add_cell(tally, TableAccess::cells(table), rows[i], column, weights.size() > 0 ? weights[i] : 1.0);
    }
  }

  [[nodiscard]] ColumnMap finish(const Warn& warn) const {
    std::vector<InputColumn> inputs;
    for (const Tally& tally : tallies_) {
      if (tally.count == 0 && (encoder_.impute || !tally.is_number))
        reject(in_quotes(tally.name), " has no value to impute from: drop it");
      inputs.push_back(tally.is_number ? InputColumn{.name = tally.name} : categories_of(tally));
      if (tally.is_number && encoder_.impute) inputs.back().fill = tally.mean;
      if (!warn) continue;
      if (!tally.written_gap.empty())
        warn(concat("imputed ", tally.gaps, " of the values of ", in_quotes(tally.name), ", such as ",
                    tally.written_gap));
      if (!tally.is_number) warn_of_twins(inputs.back(), warn);
    }
    return ColumnMap(std::move(inputs));
  }

 private:
  struct Tally {
    std::string name;
    bool is_number;
    bool is_forced;
    Index count = 0;  // of values with weight
    double total = 0;
    double mean = 0;
    std::map<std::string, double> categories{};
    Index gaps = 0;
    std::string written_gap{};  // An empty cell is what the user had in mind; any other may be a value.
  };

  void add_cell(Tally& tally, const TableCells& cells, Index row, const TableColumn& column, double weight) const {
    constexpr Index most_categories = 10000;
    const Field& field = cells.field(row, column);
    if (tally.is_number ? std::isnan(cells.value(row, column)) : cells.is_missing(row, column)) {
      if (!encoder_.impute && weight > 0) cells.fail_as_gap(row, column);
      ++tally.gaps;
      if (encoder_.impute && field.size > 0 && tally.written_gap.empty())
        tally.written_gap = concat(in_quotes(field.raw(cells.text)), " on line ", cells.lines[row]);
      return;
    }
    if (weight == 0) return;
    ++tally.count;
    tally.total += weight;
    if (tally.is_number) {
      tally.mean += weight / tally.total * (cells.value(row, column) - tally.mean);
      return;
    }
    tally.categories[field.unescaped(cells.text)] += weight;
    if (std::ssize(tally.categories) > most_categories)
      cells.fail(row, column, concat("is one category more than the limit of ", most_categories, ": drop the column"));
  }

  [[nodiscard]] InputColumn categories_of(const Tally& tally) const {
    constexpr Index few_rows = 20;  // among fewer, all may differ by chance
    const auto& totals = tally.categories;
    if (!tally.is_forced && tally.count >= few_rows && std::ssize(totals) == tally.count) {
      reject(in_quotes(tally.name),
             " differs in every row, like an identifier: list it under the option \"drop\" or \"categorical\"");
    }
    Names categories;
    for (const auto& entry : totals) categories.push_back(entry.first);
    const auto commonest = std::max_element(totals.begin(), totals.end(),
                                            [](const auto& a, const auto& b) { return a.second < b.second; });
    InputColumn input{.name = tally.name,
                      .categories = CategoryMap(std::move(categories), encoder_.drop_first, encoder_.unseen)};
    if (encoder_.impute) input.fill = static_cast<double>(std::distance(totals.begin(), commonest));
    return input;
  }

  /// Categories that differ only in case, or in a closing full stop, are likely one.
  static void warn_of_twins(const InputColumn& input, const Warn& warn) {
    std::map<std::u32string, std::string> seen;
    for (const std::string& category : input.categories->categories()) {
      std::u32string key;
      for (std::size_t at = 0; at < category.size();) key += to_lower(next_character(category, at));
      if (key.ends_with(U'.')) key.pop_back();
      if (const auto [found, is_new] = seen.emplace(key, category); !is_new) {
        return warn(in_quotes(input.name) + " has the separate categories " + in_quotes(found->second) + " and " +
                    in_quotes(category));
      }
    }
  }

  const ColumnEncoder& encoder_;
  std::vector<Tally> tallies_;
};

}  // namespace detail

inline ColumnMap ColumnEncoder::fit(const Table& table, const FitOptions& options) const {
  using namespace detail;
  check_no_start_or_offset(options, "a feature map");
  check_not_empty(table.rows(), 1);
  const Vector weights = checked_weights(options.weights, table.rows());
  ColumnSurvey survey(*this, table);
  survey.add(table, weights);
  return survey.finish(options.warn);
}

}  // namespace ridgeline
