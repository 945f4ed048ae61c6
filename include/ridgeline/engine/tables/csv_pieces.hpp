#pragma once

#include <ridgeline/engine/files/text_pieces.hpp>
#include <ridgeline/engine/tables/csv_cells.hpp>
#include <ridgeline/io/table.hpp>

namespace ridgeline::detail {

/// A CSV file as a series of tables. Its first megabytes decide the layout and the columns' types.
class CsvPieces {
 public:
  /// `date_format` may be empty.
  CsvPieces(const std::filesystem::path& path, CsvOptions options, ChunkOptions reading,
            const std::string& date_format = {})
      : pieces_(path, options.encoding, std::move(reading)), options_(std::move(options)) {
    std::string text = pieces_.head(cut_at_lines);
    layout_ = LayoutGuesser(text, options_, pieces_.source).guess();
    if (std::filesystem::file_size(path) > static_cast<std::uintmax_t>(ChunkOptions{}.bytes)) {
      const std::size_t whole = whole_records(std::string_view(text).substr(layout_.body), layout_.body_line);
      if (whole > 0) text.resize(layout_.body + whole);
    }
    TableCells cells = cells_in(std::move(text), layout_, options_, pieces_.source);
    if (!date_format.empty()) cells.given.date_formats = {date_format};
    RowSplitter splitter(layout_, options_);
    read_cells(cells, layout_, splitter, head_marks_);
    head_ = std::make_shared<const TableCells>(std::move(cells));
  }

  [[nodiscard]] Table head() const { return TableAccess::make(head_); }

  /// It throws if later rows show that one of the `typed` columns was misread. It returns the line on which any notes
  /// below the table begin, or zero.
  Index for_each(FunctionRef<void(const Table&)> use, const Names& typed = {}) const {
    std::vector<Marks> marks = head_marks_;
    Names date_formats = date_formats_of(*head_);
    RowSplitter splitter(layout_, options_);
    std::vector<TableColumn> so_far;
    for (const std::string& name : typed) so_far.emplace_back(head_->column(name)).kinds = {};
    const auto cut = [&](std::string_view text, Index line) { return whole_records(text, line); };
    pieces_.for_each(layout_.body, layout_.body_line, cut, [&](std::string text, Index line) {
      TableCells cells = cells_in(std::move(text), layout_, options_, pieces_.source);
      splitter.split(cells, 0, line);
      if (cells.rows() == 0) return true;
      cells.given.date_formats = std::move(date_formats);
      read_like_head(cells, marks);
      date_formats = date_formats_of(cells);
      for (TableColumn& column : so_far) follow(column, cells);
      use(TableAccess::make(std::make_shared<const TableCells>(std::move(cells))));
      return !splitter.has_ended();
    });
    splitter.finish(pieces_.source);
    for (const TableColumn& column : so_far) {
      if (column.notation != Notation::number || column.kinds.are_numeric() == column.is_numeric) continue;
      fail_to_parse(
          at_file(pieces_.source), ": ", in_quotes(column.name),
          column.is_numeric ? " starts as numbers but is mostly text" : " starts as text but is mostly numbers",
          ": correct it", advising_categories(column.name));
    }
    return splitter.notes_line();
  }

 private:
  /// A line may end within quotes. A fault ends the piece before its record, and is raised once that record is whole.
  [[nodiscard]] std::size_t whole_records(std::string_view text, Index line) const {
    text = text.substr(0, whole_lines(text));
    if (!options_.quotes || text.find('"') == std::string_view::npos) return text.size();
    RecordReader reader(text, layout_.separator, true, pieces_.source, line, 0);
    std::size_t length = 0;
    try {
      for (std::vector<Field> fields; reader.next(fields);) length = reader.position();
    } catch (const ParseError&) {
      if (length == 0 && text.size() > Field::longest) throw;
    }
    return length;
  }

  void read_like_head(TableCells& cells, std::vector<Marks>& marks) const {
    cells.places = head_->places;
    for (const TableColumn& column : head_->columns)
      cells.columns.emplace_back(column.unread()).is_numeric = column.is_numeric;
    for (Index j = 0, next = 0; j < cells.width; ++j) {
      const bool is_named = next < std::ssize(cells.columns) && cells.columns[next].position == j;
      is_named ? static_cast<void>(++next) : check_is_unfilled(cells, {"", j});
    }
    read_numbers(cells, marks);
    for (std::size_t j = 0; j < cells.columns.size(); ++j) {
      cells.columns[j].is_numeric = head_->columns[j].is_numeric;
      cells.columns[j].notation = head_->columns[j].notation;
    }
  }

  static void check_is_unfilled(const TableCells& cells, const TableColumn& column) {
    if (const Index row = first_filled(cells, column); row < cells.rows()) {
      cells.fail(row, column,
                 compose("is in a column that was empty at first: correct it",
                         column.name.empty() ? MessagePart() : advising_categories(column.name)));
    }
  }

  /// Adds a piece to what is known of a column. Its decimal mark may not change once a cell has shown it.
  static void follow(TableColumn& so_far, const TableCells& cells) {
    constexpr Index sampled = 64;  // rows of plain numbers, enough to see whether they vary
    const TableColumn& column = cells.column(so_far.name);
    if (so_far.is_vacant) check_is_unfilled(cells, column);
    if (so_far.is_numeric && column.unit != so_far.unit) {
      for (Index row = 0; row < cells.rows(); ++row) {
        if (!std::isnan(cells.value(row, column)))
          cells.fail(row, column, "has another unit than the first rows: convert the column");
      }
    }
    so_far.kinds.add(column.kinds);
    if (column.kinds.numbers + column.kinds.words == 0 && !std::isnan(cells.value(0, column))) {
      so_far.kinds.numbers += cells.rows();
      for (Index row = 0; row < std::min(cells.rows(), sampled); ++row) {
        if (!std::isnan(cells.value(row, column))) so_far.kinds.note(cells.value(row, column));
      }
    }
    if (so_far.is_numeric && so_far.shows_mark && column.mark != so_far.mark) {
      fail_to_parse(at_file(cells.source), ": the rows from ", at_line(cells.lines[0]),
                    " on change the decimal mark of ", in_quotes(column.name), ": ",
                    advising_option("decimal", {".", ","}));
    }
    so_far.mark = column.mark;
    so_far.shows_mark = so_far.shows_mark || column.shows_mark;
  }

  TextPieces pieces_;
  CsvOptions options_;
  CsvLayout layout_;
  std::vector<Marks> head_marks_;
  std::shared_ptr<const TableCells> head_;
};

}  // namespace ridgeline::detail
