#pragma once

#include <ridgeline/engine/files/files.hpp>

namespace ridgeline::detail {

/// Where a field lies in a text, without its padding and its quotes.
struct Field {
  static constexpr std::size_t longest = (std::size_t{1} << 24U) - 1;

  std::uint64_t first : 39;
  std::uint64_t size : 24;
  std::uint64_t is_quoted : 1;

  [[nodiscard]] std::string_view raw(std::string_view text) const { return text.substr(first, size); }

  [[nodiscard]] std::string unescaped(std::string_view text) const {
    std::string result;
    const std::string_view stored = raw(text);
    for (std::size_t at = 0; at < stored.size(); at += is_quoted != 0 && stored[at] == '"' ? 2 : 1)
      result += stored[at];
    return result;
  }
};

/// What lies between two fields.
struct Separator {
  char delimiter = ',';
  bool is_run = false;  ///< Any run of spaces and tabs does, as in aligned columns. The delimiter is then a space.
};

/// Splits a text into records, as RFC 4180 does but with any delimiter, line end and padding.
class RecordReader {
 public:
  static constexpr Index most_columns = Index{1} << 20U;

  /// `text` and `source` must outlive this object.
  RecordReader(std::string_view text, Separator separator, bool quotes, const std::string& source, Index first_line,
               std::size_t first)
      : text_(text),
        source_(&source),
        delimiter_(separator.delimiter),
        is_run_(separator.is_run),
        quotes_(quotes),
        at_(first),
        next_line_(first_line) {
    for (const char c : {delimiter_, is_run_ ? '\t' : delimiter_, '\n', '\r'})
      ends_field_[static_cast<unsigned char>(c)] = true;
  }

  /// The line on which the last record began.
  [[nodiscard]] Index line() const { return line_; }
  [[nodiscard]] std::size_t position() const { return at_; }

  /// Returns false at the end of the text.
  bool next(std::vector<Field>& fields) {
    fields.clear();
    if (at_ >= text_.size()) return false;
    line_ = next_line_;
    for (bool goes_on = true; goes_on;) {
      if (std::ssize(fields) == most_columns) fail(fields, concat("a row may have ", most_columns, " fields"));
      fields.push_back(read_field(fields));
      if (is_run_) skip_padding();
      goes_on = at_ < text_.size() && text_[at_] != '\n' && text_[at_] != '\r';
      if (!(is_run_ && goes_on)) at_ = std::min(at_ + 1, text_.size());
    }
    if (text_[at_ - 1] == '\r' && at_ < text_.size() && text_[at_] == '\n') ++at_;
    ++next_line_;
    return true;
  }

 private:
  [[noreturn]] void fail(const std::vector<Field>& before, const Message& what) const {
    fail_to_parse(at_file(*source_), ", ", at_line(line_), ", ", at_field(*source_, std::ssize(before)), ": ", what);
  }

  /// The bytes of padding at `at`: a space, a tab or a no-break space.
  [[nodiscard]] std::size_t padding(std::size_t at) const {
    if (at >= text_.size() || (text_[at] == delimiter_ && !is_run_)) return 0;
    if (text_[at] == '\xC2') return at + 1 < text_.size() && text_[at + 1] == '\xA0' ? 2 : 0;
    return text_[at] == ' ' || text_[at] == '\t' ? 1 : 0;
  }

  void skip_padding() {
    while (padding(at_) > 0) at_ += padding(at_);
  }

  [[nodiscard]] bool is_at_end_of_field() const {
    return at_ == text_.size() || ends_field_[static_cast<unsigned char>(text_[at_])];
  }

  Field read_field(const std::vector<Field>& before) {
    skip_padding();
    const bool is_quoted = quotes_ && at_ < text_.size() && text_[at_] == '"';
    const std::size_t first = is_quoted ? ++at_ : at_;
    std::size_t last = 0;
    if (is_quoted) {
      last = closing_quote(before);
      at_ = last + 1;
      if (!is_run_) skip_padding();
      if (!is_at_end_of_field())
        fail(before, compose("text follows a closing quote; if quotes are plain characters, ",
                             advising("quotes", "turn off the option \"quotes\"")));
    } else {
      while (!is_at_end_of_field()) ++at_;
      for (last = at_; last > first;) {
        const std::size_t pad = padding(last - 1) == 1 ? 1 : last > first + 1 && padding(last - 2) == 2 ? 2 : 0;
        if (pad == 0) break;
        last -= pad;
      }
    }
    if (last - first > Field::longest) fail(before, concat("a field may have ", Field::longest, " bytes"));
    return {first & ((std::uint64_t{1} << 39U) - 1), (last - first) & Field::longest, is_quoted};
  }

  std::size_t closing_quote(const std::vector<Field>& before) {
    for (std::size_t at = at_; at < text_.size(); ++at) {
      const char following = at + 1 < text_.size() ? text_[at + 1] : '\0';
      if (text_[at] == '\n' || (text_[at] == '\r' && following != '\n')) ++next_line_;
      if (text_[at] != '"') continue;
      if (following != '"') return at;
      ++at;
    }
    fail(before, "a quote is never closed");
  }

  std::string_view text_;
  const std::string* source_;
  char delimiter_;
  bool is_run_;
  bool quotes_;
  std::array<bool, 256> ends_field_{};
  std::size_t at_;
  Index line_ = 0;
  Index next_line_;
};

inline bool is_blank(const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    if (field.size > 0) return false;
  }
  return true;
}

}  // namespace ridgeline::detail
