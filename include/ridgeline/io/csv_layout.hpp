#pragma once

// Works out from a CSV file's first rows how it is laid out.

#include <map>
#include <ridgeline/core/checks.hpp>
#include <ridgeline/io/files.hpp>
#include <ridgeline/io/tables/csv_records.hpp>
#include <ridgeline/io/tables/numbers.hpp>

namespace ridgeline {

/// What is left empty is worked out from the file. Where that is ambiguous, the error names the option to set.
struct CsvOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// By default a comma, a semicolon, a tab or a bar.
  std::optional<char> delimiter{};
  /// A point or a comma. The other may then set off thousands.
  std::optional<char> decimal{};
  /// Without a header, the columns are named 1, 2, ...
  std::optional<bool> header{};
  /// The number of lines above the table.
  std::optional<int> skip{};
  /// A name that iconv knows. By default UTF-8, UTF-16 or Windows-1252.
  std::optional<std::string> encoding{};
  /// Whether a field may be quoted.
  bool quotes = true;
  /// The spellings of a missing value.
  std::vector<std::string> missing{"", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "?"};
};

namespace detail {

struct CsvLayout {
  char delimiter = ',';
  std::size_t body = 0;  ///< where the rows begin
  Index body_line = 1;
  Index header_line = 0;             ///< zero for none
  std::vector<std::string> names{};  ///< empty ones too
  std::vector<std::string> notes{};
};

class LayoutGuesser {
 public:
  LayoutGuesser(std::string_view text, const CsvOptions& options, const std::string& source)
      : text_(text), options_(options), source_(source) {
    check_at_least("skip", options.skip.value_or(0), 0);
    if (options.decimal && *options.decimal != '.' && *options.decimal != ',')
      reject("decimal must be a point or a comma");
    const char given = options.delimiter.value_or(',');
    if (given == '"' || given == '\n' || given == '\r' || static_cast<unsigned char>(given) >= 0x80)
      reject("that delimiter cannot be used");
    for (int line = 0; line < options.skip.value_or(0) && start_ < text.size(); ++line) skip_line();
    const std::string_view top = text.substr(start_, 6);
    const bool announces =
        top.size() == 6 && top.starts_with("sep=") && (top[5] == '\n' || top[5] == '\r') && top[4] != '"';
    if (announces) skip_line();
    delimiter_ = options.delimiter ? given : announces ? top[4] : likeliest_delimiter();
    records_ = sample(delimiter_, true);
    if (records_.empty()) fail_to_parse(source, " is empty");
  }

  [[nodiscard]] CsvLayout guess() const {
    const std::size_t top = options_.skip ? 0 : count_titles();
    const Record& first = records_[top];
    CsvLayout layout{.delimiter = delimiter_, .body = first.first, .body_line = first.line};
    if (top > 0) layout.notes.push_back(concat("the lines above line ", first.line, " were taken for a title"));
    if (!(options_.header ? *options_.header : is_header(top))) {
      if (top > 0)
        fail(records_[0].line, "this row is shorter than the others; if it is a title, set the option \"skip\"");
      for (std::size_t j = 1; j <= first.cells.size(); ++j) layout.names.push_back(concat(j));
      if (!options_.header)
        layout.notes.emplace_back("the first row holds numbers, so the columns are named 1, 2, ...");
      return layout;
    }
    layout.names.assign(first.cells.begin(), first.cells.begin() + static_cast<Index>(first.width));
    if (has_row_names(top)) layout.names.emplace(layout.names.begin());
    layout.header_line = first.line;
    layout.body = first.end;
    layout.body_line = first.line + 1;
    for (const std::string& name : first.cells) layout.body_line += std::count(name.begin(), name.end(), '\n');
    return layout;
  }

 private:
  struct Record {
    std::vector<std::string> cells;
    std::size_t width;  // without the empty cells at its end
    bool starts_quoted;
    Index line;
    std::size_t first;
    std::size_t end;
  };

  [[noreturn]] void fail(Index line, const std::string& what) const {
    fail_to_parse(source_, ", line ", line, ": ", what);
  }

  void skip_line() {
    start_ = std::min(text_.find_first_of("\r\n", start_), text_.size());
    start_ = std::min(start_ + (text_.substr(start_, 2) == "\r\n" ? 2 : 1), text_.size());
    ++start_line_;
  }

  /// The first records that are not blank, up to any fault.
  [[nodiscard]] std::vector<Record> sample(char delimiter, bool must_start) const {
    constexpr std::size_t most = 100;
    constexpr std::size_t enough_bytes = std::size_t{1} << 20U;
    RecordReader reader(text_, delimiter, options_.quotes, source_, start_line_, start_);
    std::vector<Record> records;
    std::vector<Field> fields;
    try {
      for (std::size_t at = start_; records.size() < (at < start_ + enough_bytes ? most : 4) && reader.next(fields);
           at = reader.position()) {
        if (is_blank(fields)) continue;
        Record& record =
            records.emplace_back(Record{{}, 0, fields[0].is_quoted != 0, reader.line(), at, reader.position()});
        for (const Field& field : fields) {
          record.cells.push_back(field.unescaped(text_));
          if (field.size > 0) record.width = record.cells.size();
        }
      }
    } catch (const ParseError& error) {
      if (must_start && records.empty()) fail_to_parse(error.what(), "; for a title, set the option \"skip\"");
    }
    return records;
  }

  /// The commonest number of cells, the earliest of a tie; and how many records have it.
  static std::pair<std::size_t, Index> usual_size(const std::vector<Record>& records) {
    std::map<std::size_t, Index> counts;
    for (const Record& record : records) ++counts[record.cells.size()];
    std::pair<std::size_t, Index> best{0, 0};
    for (const Record& record : records) {
      if (record.cells.size() > 1 && counts[record.cells.size()] > best.second)
        best = {record.cells.size(), counts[record.cells.size()]};
    }
    return best;
  }

  /// The one that gives most rows the same number of cells, from the earliest row. A comma yields a tie, since it is
  /// also part of numbers and of text.
  [[nodiscard]] char likeliest_delimiter() const {
    char best = ',';
    std::pair<Index, Index> best_merit{0, 0};
    for (const char delimiter : {'\t', ';', ',', '|'}) {
      const std::vector<Record> records = sample(delimiter, false);
      const auto [size, count] = usual_size(records);
      const auto first = std::find_if(records.begin(), records.end(),
                                      [usual = size](const Record& r) { return r.cells.size() == usual; });
      const std::pair<Index, Index> merit{count, count > 0 ? -first->line : 0};
      if (2 * count < std::ssize(records) && delimiter != ',' && count < 3) continue;
      if (merit > best_merit) best = delimiter;
      best_merit = std::max(best_merit, merit);
    }
    return best;
  }

  /// R writes no name above the quoted names of its rows.
  [[nodiscard]] bool has_row_names(std::size_t at) const {
    if (at + 1 == records_.size()) return false;
    const Record& next = records_[at + 1];
    const bool has_number = std::any_of(next.cells.begin() + 1, next.cells.end(), is_number);
    return records_[at].starts_quoted && next.starts_quoted && has_number &&
           next.width == records_[at].cells.size() + 1;
  }

  /// A title starts with text, and is narrower than the row that ends the titles, or is a comment.
  [[nodiscard]] std::size_t count_titles() const {
    const std::size_t usual = usual_size(records_).first;
    std::size_t widest = 0;
    for (const Record& record : records_) widest = std::max(widest, record.cells.size() == usual ? record.width : 0);
    std::size_t at = 0;
    for (; at + 2 < records_.size() && !has_row_names(at); ++at) {
      const Record& record = records_[at];
      const Record& next = records_[at + 1];
      const bool data_follows = next.width >= widest && std::any_of(next.cells.begin(), next.cells.end(), is_number);
      const bool is_comment = record.cells[0].starts_with('#');
      if (data_follows && record.width > 1) break;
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
    fail(records_[top].line, "this row may be a header, a title or data: set the option \"header\" or \"skip\"");
  }

  std::string_view text_;
  const CsvOptions& options_;
  const std::string& source_;
  std::size_t start_ = 0;
  Index start_line_ = 1;
  char delimiter_ = ',';
  std::vector<Record> records_;
};

}  // namespace detail
}  // namespace ridgeline
