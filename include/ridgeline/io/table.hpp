#pragma once

#include <ridgeline/engine/tables/table_cells.hpp>

namespace ridgeline {
namespace detail {

struct TableAccess;

}  // namespace detail

/// The rows of a CSV file, under the names of their columns. Copies share the data. A cell is checked when it is used,
/// and a bad one throws a `ParseError` that names its line and column.
class Table {
 public:
  [[nodiscard]] Eigen::Index rows() const { return std::ssize(rows_); }
  [[nodiscard]] bool has(std::string_view name) const { return cells_->places.contains(name); }
  /// What the reader decided about the file, for people to read.
  [[nodiscard]] Names notes() const { return cells_->notes; }

  [[nodiscard]] Names names() const {
    Names all;
    for (const detail::TableColumn& one : cells_->columns) all.push_back(one.name);
    return all;
  }

  /// Whether at least half of the column's values, in the whole file, are numbers.
  [[nodiscard]] bool is_numeric(std::string_view name) const { return column(name).is_numeric; }

  [[nodiscard]] Eigen::VectorXd numbers(std::string_view name) const { return matrix({std::string(name)}).col(0); }

  [[nodiscard]] Eigen::MatrixXd matrix(const Names& wanted) const {
    std::vector<const detail::TableColumn*> columns;
    for (const std::string& name : wanted) cells_->check_no_doubt(*columns.emplace_back(&column(name)));
    detail::Matrix X = detail::large_matrix(rows(), std::ssize(wanted));
    detail::for_blocks({0, rows()}, 64, [&](detail::Range some) {
      for (Eigen::Index j = 0; j < X.cols(); ++j) {
        for (Eigen::Index i = some.first; i < some.end(); ++i) {
          X(i, j) = cells_->value(rows_[i], *columns[j]);
          if (std::isnan(X(i, j))) cells_->fail_as_gap(rows_[i], *columns[j]);
        }
      }
    });
    return X;
  }

  /// The cells as they are written, missing ones too.
  [[nodiscard]] Names text(std::string_view name) const {
    const detail::TableColumn& found = column(name);
    Names all;
    for (const Eigen::Index row : rows_) all.push_back(cells_->field(row, found).unescaped(cells_->text));
    return all;
  }

  /// The same, but none may be missing.
  [[nodiscard]] Names labels(std::string_view name) const {
    const detail::TableColumn& found = column(name);
    for (const Eigen::Index row : rows_) {
      if (cells_->is_missing(row, found)) cells_->fail_as_gap(row, found);
    }
    return text(name);
  }

  [[nodiscard]] Table take_rows(const std::vector<Eigen::Index>& wanted) const {
    Table some = *this;
    some.rows_.clear();
    for (const Eigen::Index i : wanted) {
      if (i < 0 || i >= rows()) detail::reject("there is no row ", i, " among ", rows());
      some.rows_.push_back(rows_[i]);
    }
    return some;
  }

  /// Without the rows that lack a value in one of these columns, or a number, date or time in a column of those that
  /// is not `categorical`.
  [[nodiscard]] Table complete_rows(const Names& wanted, const Names& categorical = {}) const {
    Table some = *this;
    for (const std::string& name : wanted) {
      const detail::TableColumn& found = column(name);
      const bool needs_number = (found.is_numeric || found.notation != Notation::number) &&
                                std::count(categorical.begin(), categorical.end(), name) == 0;
      if (needs_number && found.is_numeric) cells_->check_no_doubt(found);
      std::erase_if(some.rows_, [&](Eigen::Index row) {
        return needs_number ? std::isnan(cells_->value(row, found, found.notation)) : cells_->is_missing(row, found);
      });
    }
    return some;
  }

 private:
  friend detail::TableAccess;

  explicit Table(std::shared_ptr<const detail::TableCells> cells)
      : cells_(std::move(cells)), rows_(detail::identity_order(cells_->rows())) {}

  [[nodiscard]] const detail::TableColumn& column(std::string_view name) const {
    const auto found = cells_->places.find(name);
    if (found != cells_->places.end()) return cells_->columns[found->second];
    detail::fail_to_parse(
        cells_->source, " has no column ", detail::in_quotes(name), ", only ", detail::some_in_quotes(names()),
        cells_->columns[0].name == "1" ? "; if its first row is a header, set the option \"header\"" : "");
  }

  std::shared_ptr<const detail::TableCells> cells_;
  detail::Indices rows_;
};

/// What the readers and the encoder see of a table.
struct detail::TableAccess {
  static Table make(std::shared_ptr<const TableCells> cells) { return Table(std::move(cells)); }
  static const TableCells& cells(const Table& table) { return *table.cells_; }
  /// Each row's place among the cells.
  static const Indices& rows(const Table& table) { return table.rows_; }
  static const TableColumn& column(const Table& table, std::string_view name) { return table.column(name); }

  [[noreturn]] static void fail(const Table& table, Index row, std::string_view name, const std::string& what) {
    table.cells_->fail(table.rows_[row], table.column(name), what);
  }
};

namespace detail {

/// Each row's `offset` plus the logarithm of its `exposure`. Either name may be empty, and if both are, so is the
/// result.
inline Vector offset_in(const Table& table, const std::string& offset, const std::string& exposure) {
  if (exposure.empty()) return offset.empty() ? Vector() : table.numbers(offset);
  Vector sum = table.numbers(exposure);
  for (Index i = 0; i < sum.size(); ++i) {
    if (sum[i] <= 0) TableAccess::fail(table, i, exposure, "is an exposure, and must be above zero");
    sum[i] = std::log(sum[i]);
  }
  if (!offset.empty()) sum += table.numbers(offset);
  return sum;
}

}  // namespace detail
}  // namespace ridgeline
