#pragma once

#include <ridgeline/io/csv_cells.hpp>
#include <ridgeline/io/text_pieces.hpp>

namespace ridgeline::detail {

/// A CSV file as a series of tables. Its first megabytes decide the layout and the columns' types.
class CsvPieces {
 public:
  CsvPieces(const std::filesystem::path& path, CsvOptions options, ChunkOptions reading)
      : pieces_(path, options.encoding, std::move(reading)), options_(std::move(options)) {
    std::string text = pieces_.head([](std::string_view top, Index) { return whole_lines(top); });
    layout_ = LayoutGuesser(text, options_, pieces_.source).guess();
    if (std::filesystem::file_size(path) > static_cast<std::uintmax_t>(ChunkOptions{}.bytes)) {
      text.resize(layout_.body + whole_records(std::string_view(text).substr(layout_.body), layout_.body_line));
    }
    head_ = std::make_shared<const TableCells>(read_cells(std::move(text), layout_, options_, pieces_.source));
    if (head_->rows() == 0) fail_to_parse(pieces_.source, " has a header but no rows");
  }

  [[nodiscard]] Table head() const { return TableAccess::make(head_); }

  void for_each(FunctionRef<void(const Table&)> use) const {
    std::string marks;
    for (const TableColumn& column : head_->columns) marks += column.mark;
    const auto cut = [&](std::string_view text, Index line) { return whole_records(text, line); };
    pieces_.for_each(layout_.body, layout_.body_line, cut, [&](std::string text, Index line) {
      TableCells cells = read_piece(std::move(text), line);
      if (cells.rows() == 0) return true;
      for (std::size_t j = 0; j < marks.size(); ++j) check_mark(cells, cells.columns[j], marks[j]);
      use(TableAccess::make(std::make_shared<const TableCells>(std::move(cells))));
      return true;
    });
  }

 private:
  /// A line may end within quotes. A fault ends the piece before its record, and is raised once that record is whole.
  [[nodiscard]] std::size_t whole_records(std::string_view text, Index line) const {
    text = text.substr(0, whole_lines(text));
    if (!options_.quotes || text.find('"') == std::string_view::npos) return text.size();
    RecordReader reader(text, layout_.delimiter, true, pieces_.source, line, 0);
    std::size_t length = 0;
    try {
      for (std::vector<Field> fields; reader.next(fields);) length = reader.position();
    } catch (const ParseError&) {
      if (length == 0 && text.size() > Field::longest) throw;
    }
    return length;
  }

  [[nodiscard]] TableCells read_piece(std::string text, Index line) const {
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
    read_numbers(cells, layout.delimiter, options_.decimal);
    for (std::size_t j = 0; j < cells.columns.size(); ++j) cells.columns[j].is_numeric = head_->columns[j].is_numeric;
    return cells;
  }

  /// Each piece finds its own decimal marks, and those must not contradict each other.
  static void check_mark(const TableCells& cells, TableColumn& column, char& earlier) {
    if (!column.is_numeric || column.mark == '\0') return;
    if (earlier == '\0') earlier = column.mark;
    for (Index row = 0; column.mark != earlier && column.doubtful_row < 0 && row < cells.rows(); ++row) {
      if (cells.field(row, column).raw(cells.text).find_first_of(".,") == std::string_view::npos) continue;
      column.doubtful_row = row;
      column.doubt = "has another decimal mark than the rows above: set the option \"decimal\"";
    }
  }

  TextPieces pieces_;
  CsvOptions options_;
  CsvLayout layout_;
  std::shared_ptr<const TableCells> head_;
};

}  // namespace ridgeline::detail
