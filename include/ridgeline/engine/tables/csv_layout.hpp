#pragma once

// Works out from a CSV file's first rows how it is laid out.

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/engine/files/files.hpp>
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
  std::vector<Message> notes{};
};

class LayoutGuesser {
 public:
  LayoutGuesser(std::string_view text, const CsvOptions& options, const std::string& source)
      : text_(text), options_(options), source_(source) {
    check_at_least("skip", options.skip.value_or(0), 0);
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
    const auto read = [&](Separator by) {
      return CsvSample(text, {text, by, options.quotes, source, start_line_, start_}, by);
    };
    const char stated = options.delimiter || !announces ? given : top[4];
    sample_ = !options.delimiter && !announces ? likeliest_sample(read)
              : stated == ' '                  ? sample_by_spaces(read)
                                               : read({stated});
    // NumPy writes its header as a comment.
    if (sample_.separator.is_run && sample_.first_usual > 0) {
      Record& above = sample_.records[sample_.first_usual - 1];
      if (above.cells[0] == "#" && above.width == sample_.usual_size + 1 &&
          records_[sample_.first_usual].has_number()) {
        above.cells.erase(above.cells.begin());
        --above.width;
        --sample_.first_usual;
      }
    }
    if (records_.empty() && !sample_.fault.empty())
      fail_to_parse(sample_.fault, "; for a title, ", advising_option("skip"));
    if (records_.empty()) fail_to_parse(at_file(source), " is empty");
  }

  [[nodiscard]] CsvLayout guess() const {
    const std::size_t top = options_.skip ? 0 : count_titles();
    const Record& first = records_[top];
    CsvLayout layout{.separator = sample_.separator, .body = first.first, .body_line = first.line};
    if (!options_.delimiter && sample_.separator.delimiter == ' ')
      layout.notes.push_back(compose(at_setting("delimiter", "the columns were split at spaces")));
    if (top > 0)
      layout.notes.push_back(
          compose("the lines above ", at_line(first.line), at_setting("skip", " were taken for a title")));
    if (!(options_.header ? *options_.header : is_header(top))) {
      if (top > 0)
        fail(records_[0].line,
             compose("this row is shorter than the others; if it is a title, ", advising_option("skip")));
      for (std::size_t j = 1; j <= first.cells.size(); ++j) layout.names.push_back(concat(j));
      if (!options_.header)
        layout.notes.push_back(
            compose(at_setting("header", "the first row holds numbers, so the columns are named 1, 2, ...")));
      return layout;
    }
    layout.names.assign(first.cells.begin(), first.cells.begin() + static_cast<Index>(first.width));
    if (has_row_names(top)) {
      layout.notes.emplace_back("the header is one name short, so " + in_quotes(first.cells[0]) +
                                " names the second column");
      layout.names.emplace(layout.names.begin());
    }
    layout.header_line = first.line;
    layout.body = first.end;
    layout.body_line = first.line + 1;
    for (const std::string& name : first.cells) layout.body_line += std::count(name.begin(), name.end(), '\n');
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
      const bool is_comment = record.cells[0].starts_with('#');
      if (data_follows && record.width > 1) break;
      // The words of a title can outnumber the columns.
      if (sample_.separator.is_run && at < sample_.first_usual) continue;
      const bool is_indented = record.cells[0].empty() && !next.cells[0].empty();
      if (!is_comment && (record.width >= widest || is_indented || is_number(record.cells[0]))) break;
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
  CsvSample sample_;
  const std::vector<Record>& records_ = sample_.records;
};

}  // namespace ridgeline::detail
