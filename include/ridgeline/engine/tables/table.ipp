#pragma once

#include <ridgeline/engine/tables/csv_cells.hpp>
#include <ridgeline/engine/tables/memory_cells.hpp>
#include <ridgeline/engine/tables/table_cells.hpp>
#include <ridgeline/io/table.hpp>
#include <unordered_set>

namespace ridgeline {

RIDGELINE_INLINE Table::Table(std::shared_ptr<const detail::TableCells> cells)
    : cells_(std::move(cells)), rows_(detail::identity_order(cells_->rows())) {}

RIDGELINE_INLINE Table::Table(const std::vector<CsvColumn>& columns)
    : Table(std::make_shared<const detail::TableCells>(detail::cells_of(columns))) {}

RIDGELINE_INLINE Names Table::names() const { return cells_->names(); }
RIDGELINE_INLINE bool Table::has(std::string_view name) const { return cells_->places.contains(name); }
RIDGELINE_INLINE std::vector<Message> Table::detailed_notes() const { return cells_->notes; }
RIDGELINE_INLINE Table::Column Table::column(std::string_view name) const& { return {*this, cells_->column(name)}; }
RIDGELINE_INLINE std::string Table::source() const { return cells_->source; }
RIDGELINE_INLINE Eigen::Index Table::line(Eigen::Index row) const { return cells_->lines[place(row)]; }

RIDGELINE_INLINE Names Table::notes() const {
  Names texts;
  for (const Message& note : cells_->notes) texts.push_back(note.text());
  return texts;
}

RIDGELINE_INLINE CellFormat Table::format() const {
  CellFormat format = cells_->given;
  if (format.missing == CsvOptions{}.missing) format.missing.clear();
  format.date_formats = detail::date_formats_of(*cells_);
  std::set<char> shown;
  for (const detail::TableColumn& one : cells_->columns) {
    if (one.is_numeric && one.shows_mark && one.doubtful_row < 0) shown.insert(one.mark);
  }
  if (!format.decimal && shown.size() == 1) format.decimal = *shown.begin();
  return format;
}

RIDGELINE_INLINE Table Table::read_as(const CellFormat& format) const {
  using namespace detail;
  const CellFormat& own = cells_->given;
  CellFormat both = own;
  if (!format.missing.empty() && own.missing == CsvOptions{}.missing) both.missing = format.missing;
  for (const std::string& spelling : format.missing) {
    if (std::ranges::count(both.missing, spelling) == 0) both.missing.push_back(spelling);
  }
  Table same = *this;
  same.knows_date_formats_ = knows_date_formats_ || !own.date_formats.empty() || !format.date_formats.empty();
  if (!knows_date_formats_ && own.date_formats.empty() && format.date_formats != date_formats_of(*cells_))
    both.date_formats = format.date_formats;
  if (!own.ignore_case) both.ignore_case = format.ignore_case;
  if (own.flagged == Flagged::reject) both.flagged = format.flagged;
  const auto is_in_doubt = [&](const TableColumn& one) {
    return one.is_mark_open && one.is_numeric &&
           (one.doubtful_row >= 0 || (one.shows_mark && one.mark != format.decimal));
  };
  if (format.decimal && std::ranges::any_of(cells_->columns, is_in_doubt)) both.decimal = format.decimal;
  const auto tied = [](const CellFormat& one) {
    return std::tie(one.missing, one.decimal, one.date_formats, one.ignore_case, one.flagged);
  };
  if (tied(both) == tied(own)) return same;

  TableCells cells = *cells_;
  cells.given = std::move(both);
  for (TableColumn& one : cells.columns) one = one.unread();
  std::vector<Marks> marks;
  read_numbers(cells, marks);
  same.cells_ = std::make_shared<const TableCells>(std::move(cells));
  return same;
}

RIDGELINE_INLINE Eigen::Index Table::place(Eigen::Index row) const {
  if (row < 0 || row >= rows()) detail::reject("there is no ", detail::at_row(row), " among ", rows());
  return rows_[row];
}

RIDGELINE_INLINE Eigen::Index Table::empty_rows_above(Eigen::Index row) const {
  return std::ranges::upper_bound(cells_->empty_rows, place(row)) - cells_->empty_rows.begin();
}

RIDGELINE_INLINE Eigen::VectorXd Table::numbers(std::string_view name) const {
  return matrix({std::string(name)}).col(0);
}

RIDGELINE_INLINE Eigen::MatrixXd Table::matrix(const Names& wanted) const {
  std::vector<const detail::TableColumn*> columns;
  for (const std::string& name : wanted) cells_->check_no_doubt(*columns.emplace_back(&cells_->column(name)));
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

RIDGELINE_INLINE Names Table::text(std::string_view name) const {
  const detail::TableColumn& found = cells_->column(name);
  Names all;
  for (const Eigen::Index row : rows_) all.push_back(cells_->field(row, found).unescaped(cells_->text));
  return all;
}

RIDGELINE_INLINE Names Table::labels(std::string_view name) const {
  const detail::TableColumn& found = cells_->column(name);
  for (const Eigen::Index row : rows_) {
    if (cells_->is_missing(row, found)) cells_->fail_as_gap(row, found);
  }
  if (const auto twins = column(name).doubt_of_case())
    detail::fail_to_parse(detail::at_file(cells_->source), ": ", *twins);
  Names all = text(name);
  for (std::string& label : all) label = detail::category_form(std::move(label), cells_->given.ignore_case);
  return all;
}

RIDGELINE_INLINE Eigen::VectorXd Table::offsets(std::string_view offset, std::string_view exposure) const {
  if (exposure.empty()) return offset.empty() ? Eigen::VectorXd() : numbers(offset);
  Eigen::VectorXd sum = numbers(exposure);
  for (Eigen::Index i = 0; i < sum.size(); ++i) {
    if (sum[i] <= 0) cells_->fail(rows_[i], cells_->column(exposure), "is an exposure, and must be above zero");
    sum[i] = std::log(sum[i]);
  }
  if (!offset.empty()) sum += numbers(offset);
  return sum;
}

RIDGELINE_INLINE Table Table::take_rows(const std::vector<Eigen::Index>& wanted) const {
  Table some = *this;
  some.rows_.clear();
  for (const Eigen::Index i : wanted) some.rows_.push_back(place(i));
  return some;
}

RIDGELINE_INLINE Table Table::complete_rows(const Names& wanted, const Names& categorical) const {
  Table some = *this;
  for (const std::string& name : wanted) {
    const detail::TableColumn& found = cells_->column(name);
    const bool needs_number = (found.is_numeric || found.notation != Notation::number) &&
                              std::count(categorical.begin(), categorical.end(), name) == 0;
    if (needs_number) cells_->check_no_doubt(found);
    std::erase_if(some.rows_, [&](Eigen::Index row) {
      return needs_number ? std::isnan(cells_->value(row, found, found.notation)) : cells_->is_missing(row, found);
    });
  }
  return some;
}

RIDGELINE_INLINE bool Table::Column::is_numeric() const { return column_->is_numeric; }
RIDGELINE_INLINE bool Table::Column::has_codes() const { return table_->cells_->has_codes(*column_); }
RIDGELINE_INLINE bool Table::Column::is_vacant() const { return column_->is_vacant; }
RIDGELINE_INLINE std::string Table::Column::unit() const { return column_->unit; }
RIDGELINE_INLINE Notation Table::Column::notation() const { return column_->notation; }

RIDGELINE_INLINE std::string_view Table::Column::raw(Eigen::Index row) const {
  return table_->cells_->field(table_->place(row), *column_).raw(table_->cells_->text);
}

RIDGELINE_INLINE bool Table::Column::is_missing(Eigen::Index row) const {
  return table_->cells_->is_missing(table_->place(row), *column_);
}

RIDGELINE_INLINE double Table::Column::value(Eigen::Index row, Notation written) const {
  return table_->cells_->value(table_->place(row), *column_, written);
}

RIDGELINE_INLINE Message Table::Column::describe(Eigen::Index row) const {
  return table_->cells_->describe(table_->place(row), *column_);
}

RIDGELINE_INLINE std::optional<Message> Table::Column::doubt() const {
  if (column_->doubtful_row < 0) return std::nullopt;
  return detail::compose(table_->cells_->describe(column_->doubtful_row, *column_), " ", column_->doubt);
}

RIDGELINE_INLINE std::optional<Message> Table::Column::doubt_of_case() const {
  if (table_->cells_->given.ignore_case.has_value()) return std::nullopt;
  std::unordered_set<std::string_view> seen;
  std::vector<std::string_view> texts;
  for (Eigen::Index row = 0; row < table_->rows(); ++row) {
    if (seen.insert(raw(row)).second && !is_missing(row)) texts.push_back(raw(row));
  }
  return detail::find_case_twins(column_->name, texts);
}

}  // namespace ridgeline
