#pragma once

#include <optional>
#include <ridgeline/features/one_hot.hpp>
#include <ridgeline/features/words.hpp>
#include <ridgeline/io/table.hpp>

namespace ridgeline {

/// One of a table's columns as a model takes it: a number, or if it has `categories`, their indicators.
struct InputColumn {
  std::string name{};
  std::optional<CategoryMap<std::string>> categories{};
  /// What stands in for a missing value: a number, or a position among the categories. Without it, that is an error.
  std::optional<double> fill{};
};

/// Turns a `Table` into a matrix. It finds its columns by name, in any order, and ignores others.
class ColumnMap {
 public:
  ColumnMap() = default;

  explicit ColumnMap(std::vector<InputColumn> columns) : columns_(std::move(columns)) {
    std::set<std::string_view> seen;
    for (const InputColumn& one : columns_) {
      if (!seen.insert(one.name).second) detail::reject("the column ", detail::in_quotes(one.name), " is listed twice");
      const double fill = one.fill.value_or(0);
      detail::check_finite("fill", fill);
      if (one.categories &&
          !(fill >= 0 && fill == std::floor(fill) && fill < static_cast<double>(one.categories->categories().size()))) {
        detail::reject("the fill of ", detail::in_quotes(one.name), " is not the position of a category");
      }
      outputs_ += one.categories ? one.categories->outputs() : 1;
    }
  }

  [[nodiscard]] std::vector<InputColumn> columns() const { return columns_; }
  [[nodiscard]] Eigen::Index inputs() const { return std::ssize(columns_); }
  [[nodiscard]] Eigen::Index outputs() const { return outputs_; }

  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    detail::input_names(of_inputs, inputs());
    Names result;
    for (Eigen::Index j = 0; j < inputs(); ++j) {
      const std::string& name = of_inputs.empty() ? columns_[j].name : of_inputs[j];
      const Names own = columns_[j].categories ? columns_[j].categories->names({name}) : Names{name};
      result.insert(result.end(), own.begin(), own.end());
    }
    return result;
  }

  [[nodiscard]] Eigen::MatrixXd transform(const Table& table) const {
    using namespace detail;
    check_fitted(inputs());
    std::vector<const TableColumn*> found;
    for (const InputColumn& one : columns_) {
      found.push_back(&table.column(one.name));
      if (!one.categories) table.cells_->check_no_doubt(*found.back());
    }
    check_output_memory<double>(table.rows(), outputs_);
    Matrix X = zeros(table.rows(), outputs_);
    parallel_ranges(X.rows(), parts_for(X.rows(), 4 * inputs()), [&](int, Range part) {
      for_blocks(part, 64, [&](Range some) {
        for (Index j = 0, first = 0; j < inputs(); ++j) {
          const InputColumn& one = columns_[j];
          for (Index i = some.first; i < some.end(); ++i) {
            if (!one.categories)
              X(i, first) = number(*table.cells_, table.rows_[i], *found[j], one);
            else if (const Index at = indicator(*table.cells_, table.rows_[i], *found[j], one); at >= 0)
              X(i, first + at) = 1;
          }
          first += one.categories ? one.categories->outputs() : 1;
        }
      });
    });
    return X;
  }

 private:
  static double number(const detail::TableCells& cells, Eigen::Index row, const detail::TableColumn& column,
                       const InputColumn& one) {
    const double value = cells.value(row, column);
    if (std::isnan(value) && !one.fill) cells.fail_as_gap(row, column);
    return std::isnan(value) ? *one.fill : value;
  }

  /// Negative for none.
  static Eigen::Index indicator(const detail::TableCells& cells, Eigen::Index row, const detail::TableColumn& column,
                                const InputColumn& one) {
    const Names& known = one.categories->categories();
    const std::string text = cells.field(row, column).unescaped(cells.text);
    auto place = std::lower_bound(known.begin(), known.end(), text) - known.begin();
    if (place == std::ssize(known) || known[place] != text) {
      const bool is_missing = cells.is_missing(row, column);
      if (is_missing && !one.fill) cells.fail_as_gap(row, column);
      if (!is_missing && one.categories->unseen() == Unseen::reject)
        cells.fail(
            row, column,
            "is a category that the model has not seen; a fit that is told to ignore the \"unseen\" allows those");
      place = is_missing ? static_cast<Eigen::Index>(*one.fill) : -1;
    }
    return place - (one.categories->drops_first() ? 1 : 0);
  }

  std::vector<InputColumn> columns_;
  Eigen::Index outputs_ = 0;
};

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

  static constexpr Eigen::Index most_categories = 10000;

  [[nodiscard]] ColumnMap fit(const Table& table, const FitOptions& options = {}) const {
    using namespace detail;
    check_no_start(options, "a feature map");
    check_not_empty(table.rows(), 1);
    const Vector weights = checked_weights(options.weights, table.rows());
    for (const Names* list : {&drop, &categorical}) {
      for (const std::string& name : *list) static_cast<void>(table.column(name));
    }
    const std::set<std::string> dropped(drop.begin(), drop.end());
    const std::set<std::string> forced(categorical.begin(), categorical.end());
    std::vector<InputColumn> inputs;
    for (const std::string& name : columns.empty() ? table.names() : columns) {
      if (dropped.contains(name)) continue;
      const TableColumn& column = table.column(name);
      if (!forced.contains(name)) table.cells_->check_no_doubt(column);
      const bool is_number = column.is_numeric && !forced.contains(name);
      inputs.push_back(is_number ? fit_number(table, column, weights)
                                 : fit_categories(table, column, weights, forced.contains(name)));
      if (impute && options.warn) warn_of_gaps(table, column, is_number, options.warn);
      if (!is_number && options.warn) warn_of_twins(inputs.back(), options.warn);
    }
    if (inputs.empty()) reject("no column is left to be a feature");
    return ColumnMap(std::move(inputs));
  }

 private:
  static void warn_of_gaps(const Table& table, const detail::TableColumn& column, bool is_number,
                           const detail::Warn& warn) {
    const detail::TableCells& cells = *table.cells_;
    std::vector<Eigen::Index> gaps = table.rows_;
    std::erase_if(gaps, [&](Eigen::Index row) {
      return is_number ? !std::isnan(cells.value(row, column)) : !cells.is_missing(row, column);
    });
    // An empty cell is what the user had in mind; any other may be a value.
    const auto written =
        std::find_if(gaps.begin(), gaps.end(), [&](Eigen::Index row) { return cells.field(row, column).size > 0; });
    if (written == gaps.end()) return;
    warn(detail::concat("imputed ", gaps.size(), " of the values of ", detail::in_quotes(column.name), ", such as ",
                        detail::in_quotes(cells.field(*written, column).raw(cells.text)), " on line ",
                        cells.lines[*written]));
  }

  /// Categories that differ only in case, or in a closing full stop, are likely one.
  static void warn_of_twins(const InputColumn& input, const detail::Warn& warn) {
    std::map<std::u32string, std::string> seen;
    for (const std::string& category : input.categories->categories()) {
      std::u32string key;
      for (std::size_t at = 0; at < category.size();) key += detail::to_lower(detail::next_character(category, at));
      if (key.ends_with(U'.')) key.pop_back();
      if (const auto [found, is_new] = seen.emplace(key, category); !is_new) {
        return warn(detail::in_quotes(input.name) + " has the separate categories " + detail::in_quotes(found->second) +
                    " and " + detail::in_quotes(category));
      }
    }
  }

  [[nodiscard]] InputColumn fit_number(const Table& table, const detail::TableColumn& column,
                                       const Eigen::VectorXd& weights) const {
    if (!impute) return {column.name};
    double mean = 0;
    double total = 0;
    for (const Eigen::Index i : detail::positive_entries(weights)) {
      const double value = table.cells_->value(table.rows_[i], column);
      if (!std::isnan(value)) mean += weights[i] / (total += weights[i]) * (value - mean);
    }
    if (total == 0) detail::reject(detail::in_quotes(column.name), " has no value to impute from: drop it");
    return {column.name, {}, mean};
  }

  [[nodiscard]] InputColumn fit_categories(const Table& table, const detail::TableColumn& column,
                                           const Eigen::VectorXd& weights, bool is_forced) const {
    using namespace detail;
    constexpr Index few_rows = 20;  // among fewer, all may differ by chance
    const TableCells& cells = *table.cells_;
    std::map<std::string, double> totals;
    Index count = 0;
    for (const Index i : positive_entries(weights)) {
      const Index row = table.rows_[i];
      if (cells.is_missing(row, column)) {
        if (!impute) cells.fail_as_gap(row, column);
        continue;
      }
      ++count;
      totals[cells.field(row, column).unescaped(cells.text)] += weights[i];
      if (std::ssize(totals) > most_categories)
        cells.fail(row, column,
                   concat("is one category more than the limit of ", most_categories, ": drop the column"));
    }
    if (totals.empty()) reject(in_quotes(column.name), " has no value to impute from: drop it");
    if (!is_forced && count >= few_rows && std::ssize(totals) == count) {
      reject(in_quotes(column.name),
             " differs in every row, like an identifier: list it under the option \"drop\" or \"categorical\"");
    }
    Names categories;
    for (const auto& entry : totals) categories.push_back(entry.first);
    const auto commonest = std::max_element(totals.begin(), totals.end(),
                                            [](const auto& a, const auto& b) { return a.second < b.second; });
    InputColumn input{column.name, CategoryMap(std::move(categories), drop_first, unseen)};
    if (impute) input.fill = static_cast<double>(std::distance(totals.begin(), commonest));
    return input;
  }
};

}  // namespace ridgeline
