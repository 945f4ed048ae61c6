#pragma once

// Works out from a CSV file's first rows how it is laid out.

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/engine/files/files.hpp>
#include <ridgeline/engine/tables/affixes.hpp>
#include <ridgeline/engine/tables/csv_sample.hpp>
#include <ridgeline/io/csv_options.hpp>
#include <set>

namespace ridgeline::detail {

struct CsvLayout {
  Separator separator{};
  std::size_t body = 0;  ///< where the rows begin
  Index body_line = 1;
  Index header_line = 0;             ///< zero for none
  std::vector<std::string> names{};  ///< empty ones too
  Index least_width = 0;             ///< of a row; less than the header's if most lack its last columns
  Index value_columns = 0;           ///< those that mostly hold numbers or dates
  bool starts_with_value = false;
  std::vector<Message> notes{};
};

class LayoutGuesser {
 public:
  LayoutGuesser(std::string_view text, const CsvOptions& options, const std::string& source)
      : text_(text), options_(options), source_(source) {
    check_at_least("skip", options.skip.value_or(0), 0);
    check_at_least("rows", options.rows.value_or(1), 1);
    if (options.decimal && *options.decimal != '.' && *options.decimal != ',')
      reject(at_setting("decimal"), " must be a point or a comma");
    const char given = options.delimiter.value_or(',');
    if (given == '"' || given == '\n' || given == '\r' || static_cast<unsigned char>(given) >= 0x80)
      reject("that ", at_setting("delimiter"), " cannot be used");
    for (int line = 0; line < options.skip.value_or(0) && start_ < text.size(); ++line) skip_line();
    const std::string_view top = text.substr(start_, 6);
    const bool announces =
        top.size() == 6 && top.starts_with("sep=") && (top[5] == '\n' || top[5] == '\r') && top[4] != '"';
    if (announces) skip_line();
    const std::pair comment = options.skip ? std::pair(start_, start_line_) : skip_comments();
    const auto read = [&](Separator by) {
      return CsvSample(text, {text, by, options.quotes, source, start_line_, start_}, by);
    };
    const char stated = options.delimiter || !announces ? given : top[4];
    sample_ = !options.delimiter && !announces ? likeliest_sample(read)
              : stated == ' '                  ? sample_by_spaces(read)
                                               : read({stated});
    sample_ = sample_.first_table();
    if (comment.first < start_ && options.header != false) {
      std::tie(start_, start_line_) = comment;
      take_names_from(read(sample_.separator));
    }
    if (records_.empty() && !sample_.fault.empty())
      fail_to_parse(sample_.fault, "; for a title, ", advising_option("skip"));
    if (records_.empty()) fail_to_parse(at_file(source), " is empty");
  }

  [[nodiscard]] CsvLayout guess() const {
    const std::size_t top = options_.skip || has_named_comment_ ? 0 : count_titles();
    const Record& first = records_[top];
    CsvLayout layout{.separator = sample_.separator, .body = first.first, .body_line = first.line};
    if (!options_.delimiter && sample_.separator.delimiter == ' ')
      layout.notes.push_back(compose(at_setting("delimiter", "the columns were split at spaces")));
    if (top > 0)
      layout.notes.push_back(
          compose("the lines above ", at_line(first.line), at_setting("skip", " were taken for a title")));
    if (has_named_comment_ || (options_.header ? *options_.header : is_header(top))) {
      read_header(top, layout);
      return layout;
    }
    if (top > 0) {
      fail(records_[0].line, compose("this row is unlike the others; if the table begins on line ", first.line, ", ",
                                     advising_option("skip", {concat(first.line - 1)})));
    }
    for (std::size_t j = 1; j <= first.cells.size(); ++j) layout.names.push_back(concat(j));
    if (!options_.header)
      layout.notes.push_back(
          compose(at_setting("header", "the first row holds numbers, so the columns are named 1, 2, ...")));
    describe_rows(0, layout);
    return layout;
  }

 private:
  [[noreturn]] void fail(Index line, const Message& what) const {
    fail_to_parse(at_file(source_), ", ", at_line(line), ": ", what);
  }

  void skip_line() {
    start_ = std::min(text_.find_first_of("\r\n", start_), text_.size());
    start_ = std::min(start_ + (text_.substr(start_, 2) == "\r\n" ? 2 : 1), text_.size());
    ++start_line_;
  }

  /// Returns the byte and the line at which the last of them starts.
  std::pair<std::size_t, Index> skip_comments() {
    std::pair last(start_, start_line_);
    for (std::pair after = last;;) {
      const std::string_view line = text_.substr(start_, text_.find_first_of("\r\n", start_) - start_);
      if (start_ == text_.size() || (!line.empty() && !is_comment(line))) {
        std::tie(start_, start_line_) = after;
        return last;
      }
      if (!line.empty()) last = {start_, start_line_};
      skip_line();
      if (!line.empty()) after = {start_, start_line_};
    }
  }

  /// A last comment is the header if it has a name for each column and no other follows, as NumPy writes it.
  void take_names_from(CsvSample commented) {
    if (commented.records.empty()) return;
    Record& names = commented.records[0];
    if (sample_.separator.is_run && names.cells[0] == "#") {
      names.cells.erase(names.cells.begin());
      --names.width;
    }
    const bool lacks_header =
        records_.empty() || records_[0].has_value() || std::ranges::none_of(records_, &Record::has_value);
    const std::size_t width = records_.empty() ? names.width : records_[0].cells.size();
    has_named_comment_ = lacks_header && names.width > 1 && (names.width == width || names.cells.size() == width);
    if (has_named_comment_) sample_.records.insert(records_.begin(), std::move(names));
  }

  void read_header(std::size_t top, CsvLayout& layout) const {
    const Record& header = records_[top];
    layout.names.assign(header.cells.begin(), header.cells.begin() + static_cast<Index>(header.width));
    if (has_row_names(top)) {
      layout.notes.emplace_back("the header is one name short, so " + in_quotes(header.cells[0]) +
                                " names the second column");
      layout.names.emplace(layout.names.begin());
    }
    layout.header_line = header.line;
    const bool has_units = top + 1 < records_.size() && (options_.units ? *options_.units : is_of_units(top + 1));
    const Record& last = records_[has_units ? top + 1 : top];
    if (has_units && !options_.units)
      layout.notes.push_back(compose(at_line(last.line), at_setting("units", " was taken for a row of units")));
    layout.body = last.end;
    layout.body_line = last.line + 1;
    for (const std::string& cell : last.cells) layout.body_line += std::count(cell.begin(), cell.end(), '\n');
    describe_rows(top + (has_units ? 2 : 1), layout);
  }

  /// Whether most records from `first` on pass the `test`.
  [[nodiscard]] bool holds_mostly(std::size_t first, FunctionRef<bool(const Record&)> test) const {
    return 2 * std::ranges::count_if(std::span(records_).subspan(first), test) >
           static_cast<Index>(records_.size() - first);
  }

  [[nodiscard]] bool holds_values(std::size_t first, std::size_t j) const {
    return holds_mostly(first, [&](const Record& row) { return j < row.cells.size() && is_value(row.cells[j]); });
  }

  void describe_rows(std::size_t first, CsvLayout& layout) const {
    for (std::size_t j = 0; j < layout.names.size(); ++j) layout.value_columns += holds_values(first, j) ? 1 : 0;
    layout.starts_with_value = holds_values(first, 0);
    layout.least_width = std::ssize(layout.names);
    // Among spaces, a longer header more likely has a name of two words.
    if (sample_.separator.delimiter == ' ') return;
    for (const Record& row : std::span(records_).subspan(first)) {
      const Index size = std::ssize(row.cells);
      if (size > 1 && size < layout.least_width &&
          holds_mostly(first, [&](const Record& other) { return std::ssize(other.cells) == size; }))
        layout.least_width = size;
    }
  }

  /// Whether a row has no values, and above the columns of numbers has words that no other row has. A single word may
  /// as well stand for a missing value.
  [[nodiscard]] bool is_of_units(std::size_t at) const {
    const Record& row = records_[at];
    if (row.has_value() || at + 1 == records_.size()) return false;
    const auto is_rule = [](const std::string& cell) {
      return cell.size() != 1 && cell.find_first_not_of("-:=") == std::string::npos;
    };
    if (std::ranges::all_of(row.cells, is_rule)) return true;  // as Markdown and SQL clients draw it
    std::set<std::string> units;
    bool has_text = false;
    for (std::size_t j = 0; j < row.cells.size(); ++j) {
      const std::string& cell = row.cells[j];
      if (cell.find_first_not_of("-.?*") == std::string::npos || is_missing(cell)) continue;
      const auto has_same = [&](const Record& other) { return j < other.cells.size() && other.cells[j] == cell; };
      if (std::ranges::any_of(std::span(records_).subspan(at + 1), has_same)) return false;
      const bool is_above_numbers = holds_values(at + 1, j);
      if (is_above_numbers) units.insert(cell);
      has_text = has_text || !is_above_numbers;
    }
    if (units.size() != 1) return units.size() > 1;
    const std::string& word = *units.begin();
    if (is_currency(word) || word == "%" || word.starts_with('(') || word.starts_with('[')) return true;
    if (has_text) return false;
    fail(row.line, compose("this row may hold units, or missing values. To say whether to skip it, ",
                           advising_option("units", {"true", "false"})));
  }

  /// R writes no name above the names of its rows, which it quotes by default. Among commas, a longer row without
  /// quotes is more likely a fault.
  [[nodiscard]] bool has_row_names(std::size_t at) const {
    if (at + 1 == records_.size()) return false;
    const Record& header = records_[at];
    const Record& next = records_[at + 1];
    if (next.width != header.cells.size() + 1) return false;
    const bool is_data = next.cells[0] == "1" || std::any_of(next.cells.begin() + 1, next.cells.end(), is_number);
    const bool is_quoted = header.starts_quoted && next.starts_quoted;
    const char delimiter = sample_.separator.delimiter;
    if (!is_quoted && ((delimiter != ' ' && delimiter != '\t') || header.width < 2 || header.has_number()))
      return false;
    std::set<std::string_view> names;
    const auto has_own_name = [&](const Record& row) {
      // Among spaces, a word before the data may as well be half of its first cell.
      const std::string& name = row.cells[0];
      const bool is_name = is_quoted || std::ranges::all_of(name, is_digit) || (delimiter == '\t' && !is_number(name));
      return is_name && (is_quoted || row.cells.size() == next.cells.size()) && names.insert(name).second;
    };
    return is_data && std::all_of(records_.begin() + static_cast<Index>(at) + 1, records_.end(), has_own_name);
  }

  /// A title starts with text, and is narrower than the row that ends the titles, or is a comment.
  [[nodiscard]] std::size_t count_titles() const {
    const std::size_t usual = sample_.usual_size;
    std::size_t widest = 0;
    for (const Record& record : records_) widest = std::max(widest, record.cells.size() == usual ? record.width : 0);
    std::size_t at = 0;
    for (; at + 2 < records_.size() && !has_row_names(at); ++at) {
      const Record& record = records_[at];
      const Record& next = records_[at + 1];
      const bool data_follows = next.width >= widest && std::any_of(next.cells.begin(), next.cells.end(), is_number);
      const bool is_remark = record.cells[0].starts_with('#');
      // Among spaces, only the row above the first full one can be a header that lacks a name.
      const bool is_prose =
          sample_.separator.is_run && at < sample_.first_usual && (at + 1 < sample_.first_usual || !next.has_value());
      if (data_follows && record.width > 1 && !is_prose) break;
      // The words of a title can outnumber the columns.
      if (sample_.separator.is_run && at < sample_.first_usual) continue;
      const bool is_indented = record.cells[0].empty() && !next.cells[0].empty();
      if (!is_remark && (record.width >= widest || is_indented || is_number(record.cells[0]))) break;
    }
    return at;
  }

  [[nodiscard]] bool is_missing(const std::string& cell) const {
    return std::count(options_.missing.begin(), options_.missing.end(), cell) > 0;
  }

  /// By whether the columns of numbers start with words.
  [[nodiscard]] bool is_header(std::size_t top) const {
    const std::vector<std::string>& cells = records_[top].cells;
    const std::size_t offset = has_row_names(top) ? 1 : 0;
    Index words = 0;
    Index numbers = 0;
    bool repeats = false;
    for (std::size_t j = 0; j < cells.size(); ++j) {
      Index balance = 0;
      for (std::size_t i = top + 1; i < records_.size(); ++i) {
        if (j + offset >= records_[i].cells.size() || is_missing(records_[i].cells[j + offset])) continue;
        balance += is_number(records_[i].cells[j + offset]) ? 1 : -1;
        repeats = repeats || records_[i].cells[j + offset] == cells[j];
      }
      if (is_number(cells[j]))
        ++numbers;
      else if (balance > 0 && !is_missing(cells[j]))
        ++words;
    }
    // pandas names its columns 0, 1, ... by default.
    const std::size_t unnamed = cells[0].empty() ? 1 : 0;
    bool counts_up = cells.size() > 2;
    for (std::size_t j = unnamed; j < cells.size(); ++j) counts_up = counts_up && cells[j] == concat(j - unnamed);
    if (numbers == 0 && (words > 0 || !repeats)) return true;
    if (counts_up && unnamed == 1) return true;
    const auto are_years = [](const std::string& a, const std::string& b) {
      return a.size() == 4 && b.size() == 4 && a >= "1900" && b < "2100" && plain_number(b) == plain_number(a) + 1;
    };
    const bool has_years = std::adjacent_find(cells.begin(), cells.end(), are_years) != cells.end();
    if (numbers > 0 && words == 0 && !counts_up && !has_years) return false;
    fail(records_[top].line, compose("this row may be a header, a title or data: ",
                                     advising("header", R"(set the option "header" or "skip")")));
  }

  std::string_view text_;
  const CsvOptions& options_;
  const std::string& source_;
  std::size_t start_ = 0;
  Index start_line_ = 1;
  bool has_named_comment_ = false;
  CsvSample sample_;
  const std::vector<Record>& records_ = sample_.records;
};

}  // namespace ridgeline::detail
