#pragma once

#include <ridgeline/features/one_hot.hpp>
#include <ridgeline/io/table.hpp>

namespace ridgeline {

/// One of a table's columns as a model takes it: a number, or if it has `categories`, their indicators.
struct InputColumn {
  [[no_unique_address]] detail::ByName by_name{};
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
    const TableCells& cells = TableAccess::cells(table);
    const Indices& rows = TableAccess::rows(table);
    std::vector<const TableColumn*> found;
    for (const InputColumn& one : columns_) {
      found.push_back(&TableAccess::column(table, one.name));
      if (!one.categories) cells.check_no_doubt(*found.back());
    }
    check_output_memory<double>(table.rows(), outputs_);
    Matrix X = large_zeros(table.rows(), outputs_);
    parallel_ranges(X.rows(), parts_for(X.rows(), 4 * inputs()), [&](int, Range part) {
      for_blocks(part, 64, [&](Range some) {
        for (Index j = 0, first = 0; j < inputs(); ++j) {
          const InputColumn& one = columns_[j];
          for (Index i = some.first; i < some.end(); ++i) {
            if (!one.categories)
              X(i, first) = number(cells, rows[i], *found[j], one);
            else if (const Index at = indicator(cells, rows[i], *found[j], one); at >= 0)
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
    return place - (one.categories->drop_first() ? 1 : 0);
  }

  std::vector<InputColumn> columns_;
  Eigen::Index outputs_ = 0;
};

}  // namespace ridgeline
