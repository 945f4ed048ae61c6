#pragma once

#include <ridgeline/engine/files/text_pieces.hpp>
#include <ridgeline/engine/tables/csv_cells.hpp>
#include <ridgeline/io/table.hpp>

namespace ridgeline::detail {

/// A CSV file as a series of tables. Its first megabytes decide the layout and the columns' types.
class CsvPieces {
 public:
  CsvPieces(const std::filesystem::path& path, CsvOptions options, ChunkOptions reading)
      : pieces_(path, options.encoding, std::move(reading)), options_(std::move(options)) {
    std::string text = pieces_.head(cut_at_lines);
    layout_ = LayoutGuesser(text, options_, pieces_.source).guess();
    if (std::filesystem::file_size(path) > static_cast<std::uintmax_t>(ChunkOptions{}.bytes)) {
      const std::size_t whole = whole_records(std::string_view(text).substr(layout_.body), layout_.body_line);
      if (whole > 0) text.resize(layout_.body + whole);
    }
    head_ =
        std::make_shared<const TableCells>(read_cells(std::move(text), layout_, options_, pieces_.source, head_marks_));
    if (head_->rows() == 0) fail_to_parse(at_file(pieces_.source), " has a header but no rows");
  }

  [[nodiscard]] Table head() const { return TableAccess::make(head_); }

  /// It throws if later rows show that one of the `typed` columns was misread.
  void for_each(FunctionRef<void(const Table&)> use, const Names& typed = {}) const {
    std::vector<Marks> marks = head_marks_;
    std::vector<TableColumn> so_far;
    for (const std::string& name : typed) so_far.emplace_back(head_->column(name)).kinds = {};
    const auto cut = [&](std::string_view text, Index line) { return whole_records(text, line); };
    pieces_.for_each(layout_.body, layout_.body_line, cut, [&](std::string text, Index line) {
      TableCells cells = read_piece(std::move(text), line, marks);
      if (cells.rows() == 0) return true;
      for (TableColumn& column : so_far) follow(column, cells);
      use(TableAccess::make(std::make_shared<const TableCells>(std::move(cells))));
      return true;
    });
    for (const TableColumn& column : so_far) {
      if (column.kinds.are_numeric() == column.is_numeric) continue;
      fail_to_parse(
          at_file(pieces_.source), ": ", in_quotes(column.name),
          column.is_numeric ? " starts as numbers but is mostly text" : " starts as text but is mostly numbers",
          ": correct it, or ", advising_categories());
    }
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

  [[nodiscard]] TableCells read_piece(std::string text, Index line, std::vector<Marks>& marks) const {
    CsvLayout layout = layout_;
    layout.body = 0;
    layout.body_line = line;
    TableCells cells{
        .source = pieces_.source, .text = std::move(text), .width = head_->width, .missing = options_.missing};
    split_rows(cells, layout, options_.quotes);
    if (cells.rows() == 0) return cells;
    name_columns(cells, layout);
    if (cells.columns.size() > head_->columns.size())
      cells.fail(0, cells.columns.back(), "is in a column that was empty at first");
    cells.places = head_->places;
    cells.columns.clear();
    for (const TableColumn& column : head_->columns) cells.columns.push_back({column.name, column.position});
    read_numbers(cells, layout.separator.delimiter, options_.decimal, marks);
    for (std::size_t j = 0; j < cells.columns.size(); ++j) {
      cells.columns[j].is_numeric = head_->columns[j].is_numeric;
      cells.columns[j].notation = head_->columns[j].notation;
    }
    return cells;
  }

  /// Adds a piece to what is known of a column. Its decimal mark may not change once a cell has shown it.
  static void follow(TableColumn& so_far, const TableCells& cells) {
    constexpr Index sampled = 64;  // rows of plain numbers, enough to see whether they vary
    const TableColumn& column = cells.column(so_far.name);
    so_far.kinds.add(column.kinds);
    if (column.kinds.numbers + column.kinds.words == 0 && !std::isnan(cells.value(0, column))) {
      so_far.kinds.numbers += cells.rows();
      for (Index row = 0; row < std::min(cells.rows(), sampled); ++row) {
        if (!std::isnan(cells.value(row, column))) so_far.kinds.note(cells.value(row, column));
      }
    }
    if (so_far.is_numeric && so_far.shows_mark && column.mark != so_far.mark) {
      fail_to_parse(at_file(cells.source), ": the rows from ", at_line(cells.lines[0]),
                    " on change the decimal mark of ", in_quotes(column.name), ": ", advising_option("decimal"));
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
