#include "table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <ridgeline/core/error.hpp>
#include <set>
#include <sstream>
#include <string_view>

namespace cli {
namespace {

std::string_view trimmed(std::string_view text) {
  const auto first = text.find_first_not_of(" \t");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

/// The text in quotes, cut short and kept to one line.
std::string shown(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string line(text.substr(0, longest));
  std::replace_if(line.begin(), line.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return '"' + line + (text.size() > longest ? "...\"" : "\"");
}

/// Splits text into records of fields (RFC 4180), with any line end. It skips records that are all blank.
class Records {
 public:
  Records(std::string path, std::string_view text) : path_(std::move(path)), text_(text) {
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) fail(1, "the file is UTF-16; save it as UTF-8");
    if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
    // The delimiter that the header uses outside quotes. A comma may be part of a name if another is there.
    bool quoted = false;
    for (const char c : text_.substr(std::min(text_.find_first_not_of(" \r\n"), text_.size()))) {
      quoted = quoted != (c == '"');
      if (!quoted && (c == '\n' || c == '\r')) break;
      if (!quoted && (c == ';' || c == '\t') && delimiter_ == ',') delimiter_ = c;
    }
  }

  bool next(std::vector<std::string>& fields) {
    while (at_ < text_.size()) {
      fields.clear();
      first_line_ = line_;
      do {
        fields.push_back(field(fields.size() + 1));
      } while (take(delimiter_));
      take('\r');
      take('\n');
      ++line_;
      if (std::any_of(fields.begin(), fields.end(), [](const std::string& f) { return !f.empty(); })) return true;
    }
    return false;
  }

  [[noreturn]] void fail(std::size_t column, const std::string& problem) const {
    throw ridgeline::ParseError(path_ + ": line " + std::to_string(first_line_) + ", column " + std::to_string(column) +
                                ": " + problem);
  }

 private:
  bool take(char c) {
    const bool found = at_ < text_.size() && text_[at_] == c;
    if (found) ++at_;
    return found;
  }

  std::string_view until_delimiter() {
    const std::size_t first = at_;
    while (at_ < text_.size() && text_[at_] != delimiter_ && text_[at_] != '\n' && text_[at_] != '\r') ++at_;
    return trimmed(text_.substr(first, at_ - first));
  }

  std::string field(std::size_t column) {
    while (take(' ')) {
    }
    if (!take('"')) return std::string(until_delimiter());
    std::string value;
    while (!take('"') || (at_ < text_.size() && text_[at_] == '"')) {
      if (at_ == text_.size()) fail(column, "a quote is never closed");
      if (text_[at_] == '\n') ++line_;
      value += text_[at_++];
    }
    if (!until_delimiter().empty()) fail(column, "there is text after a closing quote");
    return std::string(trimmed(value));
  }

  std::string path_;
  std::string_view text_;
  char delimiter_ = ',';
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  std::size_t first_line_ = 1;
};

double number(const Records& records, std::size_t column, const std::string& name, std::string_view field) {
  if (field.empty()) records.fail(column, "the value of " + shown(name) + " is missing");
  const std::string_view digits = field.starts_with('+') && !field.starts_with("+-") ? field.substr(1) : field;
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(value)) {
    const bool has_comma = field.find(',') != std::string_view::npos;
    records.fail(column, shown(field) + " in " + shown(name) + " is not a finite number" +
                             (has_comma ? " (use a decimal point, and no thousands separator)" : ""));
  }
  return value;
}

std::string contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) throw ridgeline::ParseError(path + ": cannot open the file");
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

std::size_t find_target(const Records& records, const std::vector<std::string>& names, const std::string& target) {
  const auto found = std::find(names.begin(), names.end(), target);
  if (found == names.end()) {
    constexpr std::size_t most_listed = 12;
    std::string list = shown(names[0]);
    for (std::size_t j = 1; j < std::min(names.size(), most_listed); ++j) list += ", " + shown(names[j]);
    records.fail(1, "the header has no column " + shown(target) + "; it has " + list +
                        (names.size() > most_listed ? ", ..." : ""));
  }
  std::set<std::string_view> seen;
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (names[j].empty()) records.fail(j + 1, "the column has no name; name it or remove it");
    if (!seen.insert(names[j]).second) records.fail(j + 1, "the name " + shown(names[j]) + " is used twice");
  }
  if (names.size() == 1) records.fail(1, "the target is the only column");
  return found - names.begin();
}

}  // namespace

Table read_table(const std::string& path, const std::string& target) {
  const std::string text = contents(path);
  Records records(path, text);
  std::vector<std::string> names;
  if (!records.next(names)) records.fail(1, "the file is empty");
  const std::size_t target_column = find_target(records, names, target);

  std::vector<double> x;
  std::vector<double> y;
  for (std::vector<std::string> fields; records.next(fields);) {
    if (fields.size() != names.size()) {
      records.fail(std::min(fields.size(), names.size()) + 1, "the row has " + std::to_string(fields.size()) +
                                                                  " fields but the header has " +
                                                                  std::to_string(names.size()));
    }
    for (std::size_t j = 0; j < fields.size(); ++j) {
      (j == target_column ? y : x).push_back(number(records, j + 1, names[j], fields[j]));
    }
  }
  if (y.empty()) records.fail(1, "there are no rows below the header");
  names.erase(names.begin() + static_cast<std::ptrdiff_t>(target_column));
  return {names, Eigen::MatrixXd::Map(x.data(), std::ssize(names), std::ssize(y)).transpose(),
          Eigen::VectorXd::Map(y.data(), std::ssize(y))};
}

}  // namespace cli
