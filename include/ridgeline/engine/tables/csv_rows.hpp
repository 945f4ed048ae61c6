#pragma once

#include <ridgeline/engine/tables/csv_layout.hpp>
#include <ridgeline/engine/tables/table_cells.hpp>

namespace ridgeline::detail {

inline Message note_on_notes(Index line) {
  return compose("the lines from ", at_line(line), " on were taken for notes");
}

/// Splits the text below a header into the rows of its table, whole or a piece at a time. It skips comments, and the
/// notes below the table. Anything else that is no row is an error.
class RowSplitter {
 public:
  /// The arguments must outlive this object.
  RowSplitter(const CsvLayout& layout, const CsvOptions& options)
      : layout_(layout), options_(options), width_(std::ssize(layout.names)) {}

  /// Fills `fields` and `lines` from the byte `first` on, which is on `line`.
  void split(TableCells& cells, std::size_t first, Index line) {
    RecordReader reader(cells.text, layout_.separator, options_.quotes, cells.source, line, first);
    Indices blank_lines;  // in a single column, those before a value are missing values
    Index empty_row = 0;
    while (!has_ended() && reader.next(fields_)) {
      if (is_blank(fields_)) {
        if (width_ == 1 && rows_ > 0) blank_lines.push_back(reader.line());
        if (fields_.size() > 1 && width_ > 1) cells.empty_rows.push_back(cells.rows());
        if (fields_.size() > 1 && empty_row == 0) empty_row = reader.line();
        follows_blank_ = true;
        continue;
      }
      while (std::ssize(fields_) > width_ && fields_.back().size == 0) fields_.pop_back();
      if (!is_row(cells, reader)) continue;
      if (empty_row > 0)
        cells.notes.push_back(compose(at_setting("missing", "rows of empty cells"), " were skipped, from ",
                                      at_line(std::exchange(empty_row, -1))));
      if (cells.rows() == 16) reserve(cells, reader.position() - first, cells.text.size() - first);
      for (const Index blank : std::exchange(blank_lines, {})) add_row(cells, {}, blank);
      add_row(cells, fields_, reader.line());
    }
    doubtful_rows_.clear();
    if (notes_line_ > 0) cells.notes.push_back(note_on_notes(notes_line_));
    if (cells.rows() > 0) note_last_row(cells);
  }

  /// Whether it has all the rows that were asked for.
  [[nodiscard]] bool has_ended() const { return rows_ == options_.rows; }

  /// Where the notes below the table begin, or zero.
  [[nodiscard]] Index notes_line() const { return notes_line_; }

  /// For the end of the file.
  void finish(const std::string& source) const {
    if (total_line_ == 0 || options_.rows || rows_ < 3) return;
    fail_to_parse(at_file(source), ", ", at_line(total_line_),
                  ": the last row may be a total. To leave it out or to keep it, ",
                  advising_option("rows", {concat(rows_ - 1), concat(rows_)}));
  }

 private:
  void add_row(TableCells& cells, std::span<const Field> fields, Index line) {
    if (has_ended()) return;
    cells.fields.insert(cells.fields.end(), fields.begin(), fields.end());
    cells.lines.push_back(line);
    cells.fields.resize(cells.lines.size() * width_);
    ++rows_;
    is_double_spaced_ = std::exchange(follows_blank_, false) && rows_ > 1;
  }

  /// For a table whose first rows took `done` of its `bytes`.
  static void reserve(TableCells& cells, std::size_t done, std::size_t bytes) {
    const double share = static_cast<double>(done) / static_cast<double>(bytes);
    const auto foreseen =
        std::min(static_cast<std::size_t>(1.2 * static_cast<double>(cells.fields.size()) / share), bytes);
    check_memory("the table", static_cast<Index>(foreseen) / cells.width, cells.width, 2);
    reserve_large(cells.fields, foreseen);
  }

  void note_last_row(const TableCells& cells) {
    const std::string_view last = cells.fields[(cells.rows() - 1) * width_].raw(cells.text);
    const bool is_total = is_among(folded(std::string(last.substr(0, last.find(':')))),
                                   {"total", "totals", "grand total", "sum", "mean", "average"});
    const auto is_same = [&](Index row) { return cells.fields[row * width_].raw(cells.text) == last; };
    total_line_ = is_total && layout_.value_columns > 0 ? cells.lines.back() : 0;
    for (Index row = 0; total_line_ > 0 && row + 1 < cells.rows(); ++row) total_line_ = is_same(row) ? 0 : total_line_;
  }

  /// Whether the record that was just read is a row, and no comment or note.
  bool is_row(TableCells& cells, const RecordReader& reader) {
    const std::string_view first = fields_[0].raw(cells.text);
    const bool fits = std::ssize(fields_) >= layout_.least_width && std::ssize(fields_) <= width_;
    const bool is_remark =
        first == "#" || first.starts_with("# ") || (first.starts_with('#') && !fits && fields_.size() == 1);
    if (is_remark && (!fits || (layout_.starts_with_value && (layout_.separator.is_run || is_lone())))) {
      if (!std::exchange(has_comments_, true))
        cells.notes.push_back(compose("comments were skipped, from ", at_line(reader.line())));
      return false;
    }
    if (fits &&
        (width_ == 1 || (!follows_gap() && fields_[1].size > 0 && notes_line_ == 0 && first != layout_.names[0])))
      return true;
    if (takes_as_note(cells, reader, fits)) return false;
    if (notes_line_ > 0 && !(fits && may_be_rows_)) fail_as_second_table(cells.source);
    if (!fits) fail_by_width(cells, reader);
    // What seemed to be notes were rows without values.
    for (const auto& [fields, line] : std::exchange(doubtful_rows_, {})) add_row(cells, fields, line);
    notes_line_ = 0;
    return !has_ended();
  }

  bool takes_as_note(const TableCells& cells, const RecordReader& reader, bool fits) {
    const Index line = reader.line();
    const bool is_header = is_like_header(cells, reader, fits);
    if (!is_header && !is_prose(cells, fits)) return false;
    last_note_ = line;
    const bool is_apart = is_sentence(cells) ||
                          (layout_.starts_with_value ? !fits || follows_gap() : follows_gap() && (!fits || !is_lone()));
    if (notes_line_ == 0 && !is_header && (!is_apart || rows_ == 0)) return false;
    may_be_rows_ = (notes_line_ == 0 || may_be_rows_) && fits && !is_header;
    if (may_be_rows_) doubtful_rows_.emplace_back(fields_, line);
    if (notes_line_ == 0) notes_line_ = line;
    return true;
  }

  [[nodiscard]] bool follows_gap() const { return follows_blank_ && !is_double_spaced_; }

  /// Whether only its first cell is filled.
  [[nodiscard]] bool is_lone() const {
    return std::all_of(fields_.begin() + 1, fields_.end(), [](const Field& field) { return field.size == 0; });
  }

  /// Whether it repeats the header; or, set apart, has new and different words where the rows have numbers.
  [[nodiscard]] bool is_like_header(const TableCells& cells, RecordReader reader, bool fits) const {
    const auto text = [&](const Field& field) { return field.raw(cells.text); };
    if (layout_.header_line > 0 && std::ranges::equal(fields_, layout_.names, {}, text)) return true;
    if (!fits || rows_ == 0 || (!follows_gap() && notes_line_ == 0) || layout_.value_columns == 0) return false;
    std::set<std::string_view> words;
    for (const Field& field : fields_) {
      if (is_value(text(field)) || std::ranges::count(options_.missing, text(field)) > 0 ||
          !words.insert(text(field)).second)
        return false;
    }
    constexpr Index recent = 1000;  // rows; a word that one of them has is a category
    const auto earlier = std::span(cells.fields).last(std::min(cells.rows(), recent) * width_);
    if (std::ranges::any_of(earlier, [&](const Field& field) { return words.contains(text(field)); })) return false;
    if (layout_.value_columns > 1 || notes_line_ > 0 || earlier.empty()) return true;
    // One word in place of a number may be a slip, unless the next row has more numbers than the table had.
    std::vector<Field> next;
    return reader.next(next) && std::ranges::count_if(next, is_value, text) > 1;
  }

  /// Whether it is one cell, which reads like a remark.
  [[nodiscard]] bool is_sentence(const TableCells& cells) const {
    const std::string_view first = fields_[0].raw(cells.text);
    return is_lone() &&
           (first.starts_with('*') || first.find(": ") != std::string_view::npos || std::ranges::count(first, ' ') > 1);
  }

  /// Whether it cannot be data: it starts with a word, and lacks the table's numbers or its width.
  [[nodiscard]] bool is_prose(const TableCells& cells, bool fits) const {
    Index words = 0;
    Index values = 0;
    for (const Field& field : fields_) {
      const std::string_view text = field.raw(cells.text);
      if (text.empty()) continue;
      ++(is_value(text) || std::ranges::count(options_.missing, text) > 0 ? values : words);
      if (words == 0) return false;
    }
    const std::string opening = folded(std::string(fields_[0].raw(cells.text)));
    for (const std::string_view label : {"source:", "sources:", "note:", "notes:", "copyright", "©"}) {
      if (opening.starts_with(label)) return true;
    }
    if (layout_.starts_with_value && (!fits || (layout_.separator.is_run && values < words))) return true;
    return values == 0 && (layout_.value_columns > 0 || words == 1 || !fits);
  }

  [[nodiscard]] Message advice_on_rows() const {
    return rows_ > 0 ? compose("; to read only the rows above it, ", advising_option("rows", {concat(rows_)}))
                     : Message();
  }

  [[noreturn]] void fail_as_second_table(const std::string& source) const {
    fail_to_parse(at_file(source), ", ", at_line(notes_line_),
                  ": this is no row of the table, but more rows follow. If they belong to it, remove what is between",
                  advice_on_rows(), "; to read a second table, ", advising_option("skip", {concat(last_note_ - 1)}));
  }

  [[noreturn]] void fail_by_width(const TableCells& cells, const RecordReader& reader) const {
    const bool is_last = cells.text.find_first_not_of(" \t\r\n", reader.position()) == std::string::npos;
    const bool is_too_long = std::ssize(fields_) > width_;
    const bool is_wordy =
        (last_note_ == reader.line() && fields_.size() > 1) || (rows_ == 0 && std::ssize(fields_) > width_ + 1);
    const bool has_remark = is_too_long && layout_.separator.is_run && !is_value(fields_.back().raw(cells.text));
    const char delimiter = layout_.separator.delimiter;
    fail_to_parse(at_file(cells.source), ", ", at_line(reader.line()), ", ",
                  at_field(cells.source, std::min(std::ssize(fields_), width_)), ": the row has ", fields_.size(),
                  " fields, but the first has ", width_,
                  !is_too_long || (delimiter != ',' && delimiter != ' ') ? ""
                  : delimiter == ','                                     ? "; a comma in a value needs quotes"
                                                                         : "; a space in a value needs quotes",
                  is_last || is_wordy || has_remark || follows_gap() ? advice_on_rows() : Message(),
                  is_wordy ? compose("; if it is the header, ", advising_option("skip", {concat(reader.line() - 1)}))
                           : Message());
  }

  const CsvLayout& layout_;
  const CsvOptions& options_;
  Index width_;
  std::vector<Field> fields_;
  Index rows_ = 0;
  bool has_comments_ = false;
  bool may_be_rows_ = false;                                         // The notes so far all have the table's width.
  std::vector<std::pair<std::vector<Field>, Index>> doubtful_rows_;  // those of this piece, with their lines
  bool follows_blank_ = false;
  bool is_double_spaced_ = false;  // The last row followed a blank line too.
  // These are lines, or zero for none.
  Index notes_line_ = 0;
  Index last_note_ = 0;
  Index total_line_ = 0;
};

}  // namespace ridgeline::detail
