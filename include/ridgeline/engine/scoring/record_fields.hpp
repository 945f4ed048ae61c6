#pragma once

// How a value becomes a record's cell. The usual ones take a short way, and the rest go through a table of one cell.

#include <ridgeline/engine/record_state.hpp>
#include <ridgeline/engine/tables/memory_cells.hpp>
#include <ridgeline/engine/tables/term_reader.hpp>
#include <ridgeline/io/column_map.hpp>

namespace ridgeline::detail {

class FieldReader {
 public:
  /// `column` and `missing_numbers` must outlive this object.
  FieldReader(const InputColumn& column, const CellFormat& format, std::span<const double> missing_numbers)
      : column_(&column),
        format_(format),
        codes_(column, format.decimal.value_or('.'), format.ignore_case),
        gaps_(format.missing.empty() ? CsvOptions{}.missing : format.missing),
        missing_numbers_(missing_numbers) {
    gaps_.insert(gaps_.end(), column.placeholders.begin(), column.placeholders.end());
    if (column.categories) static_cast<void>(codes_.with_same_letters(""));  // builds its index
  }

  void clear(RecordCell& cell) const {
    const double fill = column_->fill.value_or(1);
    take(cell,
         column_->categories ? TermEntry{codes_.of_fill(), 1} : TermEntry{0, column_->is_log ? std::log(fill) : fill});
    cell.number = not_a_number;
    cell.is_missing = true;
    cell.is_usable = column_->fill || column_->words;
    cell.words.clear();
  }

  /// `room` is a string to work in.
  void read(double number, RecordCell& cell, std::string& room) const {
    if (std::isnan(number) || std::ranges::count(missing_numbers_, number) > 0) return clear(cell);
    if (column_->categories || column_->words) {
      room.clear();
      Phrase(number).append_to(room);
      return read_label(room, '.', cell);
    }
    if (std::isinf(number))
      return refuse(cell, concat(number, " in ", in_quotes(column_->name), " is not a finite number"));
    if (column_->is_log && number <= 0)
      return refuse(cell,
                    concat(number, " in ", in_quotes(column_->name), " is not above zero, so it has no logarithm"));
    take(cell, {0, column_->is_log ? std::log(number) : number});
    cell.number = number;
  }

  void read(std::string_view text, RecordCell& cell, std::string& room) const {
    text = without_padding(text);
    if (column_->categories || column_->words)
      return read_label(room.assign(text), format_.decimal.value_or('.'), cell);
    if (is_gap(text)) return clear(cell);
    const bool is_plain = column_->notation == Notation::number && column_->unit.empty() && format_.decimal != ',';
    if (const double number = is_plain ? plain_number(text) : not_a_number; !std::isnan(number))
      return read(number, cell, room);
    InputColumn plain = *column_;
    plain.is_log = plain.has_flag = false;
    guarded(cell, [&] {
      const Table table = table_of(text);
      table.column(plain.name).is_missing(0) ? clear(cell)
                                             : read(ColumnMap({plain}, {}, format_).transform(table)(0), cell, room);
    });
  }

 private:
  static void take(RecordCell& cell, TermEntry entry) {
    cell.code = entry.code;
    cell.value = entry.value;
    cell.is_missing = false;
    cell.is_usable = true;
    if (cell.fault) cell.fault = nullptr;
  }

  static void guarded(RecordCell& cell, FunctionRef<void()> read) {
    cell.is_usable = false;
    try {
      read();
    } catch (const Error&) {
      cell.fault = std::current_exception();
    }
  }

  static void refuse(RecordCell& cell, const std::string& why) {
    guarded(cell, [&] { fail_to_parse("the record's ", why); });
  }

  [[nodiscard]] bool is_gap(std::string_view text) const { return std::ranges::find(gaps_, text) != gaps_.end(); }

  [[nodiscard]] Table table_of(std::string_view text) const {
    TableCells cells = cells_of({{column_->name, Names{std::string(text)}}});
    cells.source = "the record";
    return TableAccess::make(std::make_shared<const TableCells>(std::move(cells))).read_as(format_);
  }

  void read_label(const std::string& text, char decimal, RecordCell& cell) const {
    if (column_->words) return read_words(text, cell);
    if (const auto code = codes_.find(text, decimal)) return take(cell, {*code, 1});
    if (is_gap(text) || std::ranges::count(missing_numbers_, category_number(text, decimal)) > 0) return clear(cell);
    if (column_->categories->unseen() == Unseen::ignore &&
        (format_.ignore_case.has_value() || codes_.with_same_letters(text).empty()))
      return take(cell, {-1, 1});
    guarded(cell, [&] {
      const MixedMatrix X = MixedMap(ColumnMap({*column_}, {}, format_)).transform(table_of(text));
      take(cell, {X.categoricals()[0].codes[0], 1});
    });
  }

  void read_words(const std::string& text, RecordCell& cell) const {
    clear(cell);
    if (is_gap(text)) return;
    guarded(cell, [&] {
      const SparseRows<double> row = column_->words->transform(Names{text});
      for (SparseRows<double>::InnerIterator word(row, 0); word; ++word)
        cell.words.emplace_back(word.index(), word.value());
      take(cell, {0, 1});
    });
  }

  const InputColumn* column_;
  CellFormat format_;
  CategoryCodes codes_;
  Names gaps_;
  std::span<const double> missing_numbers_;
};

}  // namespace ridgeline::detail
