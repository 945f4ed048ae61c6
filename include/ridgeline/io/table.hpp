#pragma once

#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/io/csv_column.hpp>
#include <ridgeline/io/csv_options.hpp>
#include <ridgeline/io/notation.hpp>

namespace ridgeline {

namespace detail {

struct TableAccess;
struct TableCells;
struct TableColumn;

}  // namespace detail

/// The rows of a CSV file, under the names of their columns. Copies share the data. A cell is checked when it is used,
/// and a bad one throws a `ParseError` that names its line and column.
class Table {
 public:
  /// One column's cells, unchecked: for a program that reports a table's faults in its own words. It refers to its
  /// table, whose rows it counts from 0.
  class Column {
   public:
    [[nodiscard]] bool is_numeric() const;
    /// Whether its cells are all digits, and some start with a zero, as postal codes do.
    [[nodiscard]] bool has_codes() const;
    /// Whether no row fills it or any column after it. An encoder then leaves it out.
    [[nodiscard]] bool is_vacant() const;
    /// The currency or unit that all its numbers are written with, or nothing.
    [[nodiscard]] std::string unit() const;
    /// How most of its cells are written.
    [[nodiscard]] Notation notation() const;
    /// As it stands in the file, without its padding and its outer quotes.
    [[nodiscard]] std::string_view raw(Eigen::Index row) const;
    [[nodiscard]] bool is_missing(Eigen::Index row) const;
    /// NaN for a cell that is missing, or is not written so.
    [[nodiscard]] double value(Eigen::Index row, Notation written = Notation::number) const;
    /// Such as `line 3, column 2: "five" in "y"`.
    [[nodiscard]] Message describe(Eigen::Index row) const;
    /// The file's first cell that keeps the column from giving numbers or dates, with the reason and what would settle
    /// it. That is one such as `40.5#`, or an ambiguous `1,250` or `01/02/2024`.
    [[nodiscard]] std::optional<Message> doubt() const;
    /// The same for two cells that differ only in letter case, which keeps it from giving categories or classes.
    [[nodiscard]] std::optional<Message> doubt_of_case() const;

   private:
    friend Table;
    Column(const Table& table, const detail::TableColumn& column) : table_(&table), column_(&column) {}

    const Table* table_;
    const detail::TableColumn* column_;
  };

  /// From columns in memory. NaN is a missing value, and a text is read as a file's cell is. Messages count the rows as
  /// lines, from 1.
  ///
  ///     ridgeline::Table cars({{"age", ages}, {"zone", ridgeline::Names{"north", "south"}}});
  explicit Table(const std::vector<CsvColumn>& columns);
  explicit Table(std::initializer_list<CsvColumn> columns) : Table(std::vector(columns)) {}

  [[nodiscard]] Eigen::Index rows() const { return std::ssize(rows_); }
  [[nodiscard]] Names names() const;
  [[nodiscard]] bool has(std::string_view name) const;

  /// What the reader decided about the file, for people to read.
  [[nodiscard]] Names notes() const;
  /// The same in parts, which name the line, and the option that would decide otherwise.
  [[nodiscard]] std::vector<Message> detailed_notes() const;

  [[nodiscard]] CellFormat format() const;
  /// The same rows, read with those missing values too, and with the rest of that format where this table's
  /// options and cells leave it open.
  [[nodiscard]] Table read_as(const CellFormat& format) const;

  /// Whether at least half of the column's values, in the whole file, are numbers.
  [[nodiscard]] bool is_numeric(std::string_view name) const { return column(name).is_numeric(); }

  [[nodiscard]] Eigen::VectorXd numbers(std::string_view name) const;
  [[nodiscard]] Eigen::MatrixXd matrix(const Names& wanted) const;
  /// The cells as they are written, missing ones too.
  [[nodiscard]] Names text(std::string_view name) const;
  /// The same as categories: none may be missing, and those that differ only in Unicode form are made the same.
  [[nodiscard]] Names labels(std::string_view name) const;
  /// Each row's `offset` plus the logarithm of its `exposure`. Either name may be empty, and if both are, so is the
  /// result.
  [[nodiscard]] Eigen::VectorXd offsets(std::string_view offset, std::string_view exposure) const;

  [[nodiscard]] Table take_rows(const std::vector<Eigen::Index>& wanted) const;
  /// Without the rows that lack a value in one of these columns, or a number, date or time in a column of those that
  /// is not `categorical`.
  [[nodiscard]] Table complete_rows(const Names& wanted, const Names& categorical = {}) const;

  [[nodiscard]] Column column(std::string_view name) const&;
  void column(std::string_view name) const&& = delete;
  /// The name that messages give the file.
  [[nodiscard]] std::string source() const;
  /// The line of the file on which a row begins, from 1.
  [[nodiscard]] Eigen::Index line(Eigen::Index row) const;
  /// How many rows of empty cells the reader skipped above it.
  [[nodiscard]] Eigen::Index empty_rows_above(Eigen::Index row) const;

 private:
  friend detail::TableAccess;

  explicit Table(std::shared_ptr<const detail::TableCells> cells);

  /// A row's place among the cells. It throws if there is no such row.
  [[nodiscard]] Eigen::Index place(Eigen::Index row) const;

  std::shared_ptr<const detail::TableCells> cells_;
  detail::Indices rows_;
  bool knows_date_formats_ = false;  // It was told them, so a model's do not count.
};

/// What the readers and the encoder see of a table.
struct detail::TableAccess {
  static Table make(std::shared_ptr<const TableCells> cells) { return Table(std::move(cells)); }
  static const TableCells& cells(const Table& table) { return *table.cells_; }
  /// Each row's place among the cells.
  static const Indices& rows(const Table& table) { return table.rows_; }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/table.ipp>
#endif
