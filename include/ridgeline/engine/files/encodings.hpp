#pragma once

// From a file's bytes to UTF-8.

#include <ridgeline/engine/files/converter.hpp>
#include <ridgeline/engine/files/files.hpp>
#include <ridgeline/engine/text/utf8.hpp>

namespace ridgeline::detail {

/// How much of `text` is UTF-8.
inline std::size_t valid_length(std::string_view text) {
  constexpr std::uint64_t high_bits = 0x8080808080808080U;
  std::size_t at = 0;
  while (at < text.size()) {
    std::uint64_t word = high_bits;
    if (at + sizeof word <= text.size()) std::memcpy(&word, &text[at], sizeof word);
    if ((word & high_bits) == 0) {
      at += sizeof word;
    } else if (next_character(text, at) == no_character) {
      break;
    }
  }
  return at;
}

inline bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return bits < 0x80;
}

inline bool is_utf8(std::string_view text) { return valid_length(text) == text.size(); }

/// The name that a list gives to files that start like `bytes`, or null.
inline const char* named_by_start(std::string_view bytes,
                                  std::initializer_list<std::pair<std::string_view, const char*>> list) {
  const auto* found = std::ranges::find_if(list, [&](const auto& entry) { return bytes.starts_with(entry.first); });
  return found != list.end() ? found->second : nullptr;
}

inline const char* encoding_by_mark(std::string_view bytes) {
  return named_by_start(bytes, {{"\xEF\xBB\xBF", "UTF-8"},
                                {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
                                {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
                                {"\xFF\xFE", "UTF-16LE"},
                                {"\xFE\xFF", "UTF-16BE"}});
}

inline void check_is_not_packed(std::string_view bytes, const std::string& source) {
  const char* what = named_by_start(bytes, {{"\x1F\x8B", "compressed with gzip: unpack it with gzip -dc"},
                                            {"BZh91AY&SY", "compressed with bzip2: unpack it with bzip2 -dc"},
                                            {"\xFD\x37zXZ", "compressed with xz: unpack it with xz -dc"},
                                            {"\x28\xB5\x2F\xFD", "compressed with zstd: unpack it with zstd -dc"},
                                            {"7z\xBC\xAF", "a 7-Zip archive: unpack it"},
                                            {"PK\3\4", "a zip archive or a workbook: unpack it, or save it as CSV"},
                                            {"\xD0\xCF\x11\xE0", "an Excel workbook: save it as CSV"},
                                            {"PAR1\x15", "a Parquet file: save it as CSV"}});
  if (what != nullptr) fail_to_parse(at_file(source), " is not text, but ", what);
}

/// `bytes` without a character of UTF-8 that their end may have cut.
inline std::string_view whole_characters(std::string_view bytes) {
  std::size_t size = bytes.size();
  while (size > 0 && bytes.size() - size < 3 && (static_cast<unsigned char>(bytes[size - 1]) & 0xC0U) == 0x80) --size;
  return size > 0 && static_cast<unsigned char>(bytes[size - 1]) >= 0xC0 ? bytes.substr(0, size - 1) : bytes;
}

/// The line ends in `text`, of any kind.
inline Index count_lines(std::string_view text) {
  Index count = std::count(text.begin(), text.end(), '\n');
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    count += text.substr(at, 2) == "\r\n" ? 0 : 1;
  }
  return count;
}

/// Turns a file into UTF-8 without a byte-order mark, a block at a time. Such a mark names the encoding; without one it
/// is the given one, or else UTF-8.
class Decoder {
 public:
  /// Enough bytes to tell what a file is.
  static constexpr std::size_t least_start = 16;

  /// `source` names the file in messages. They advise the option `encoding`, if its reader `has_option`.
  Decoder(const std::optional<std::string>& encoding, std::string source, bool has_option = true)
      : encoding_(encoding.value_or("UTF-8")), source_(std::move(source)), has_option_(has_option) {}

  /// Moves `bytes` to the end of `text`, which starts on `line`. Unless they are the file's last, a cut character stays
  /// behind.
  void convert(std::string& bytes, bool are_last, std::string& text, Index line) {
    const bool is_at_start = !std::exchange(has_begun_, true);
    if (is_at_start) begin(bytes);
    const std::size_t before = text.size();
    const bool is_valid = converter_ ? converter_->convert(bytes, are_last, text) : move(bytes, are_last, text);
    const std::size_t end = before + valid_length(std::string_view(text).substr(before));
    if (const std::size_t zero = text.find('\0', before); zero != std::string::npos) {
      fail(line + count_lines({text.data(), zero}), "this is not text in " + encoding_ + ", as it holds a zero byte",
           zero % 2 == 0 ? "UTF-16BE" : "UTF-16LE");
    }
    has_wide_characters_ =
        has_wide_characters_ || (!converter_ && !is_ascii(std::string_view(text).substr(before, end - before)));
    if (!is_valid || end < text.size())
      fail(line + count_lines({text.data(), end}), "the text is not " + encoding_, "WINDOWS-1252");
    if (is_at_start && text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  }

 private:
  void begin(std::string_view bytes) {
    check_is_not_packed(bytes, source_);
    if (const char* marked = encoding_by_mark(bytes)) {
      encoding_ = marked;
      has_option_ = false;
    }
    if (encoding_ != "UTF-8") converter_.emplace(encoding_);
  }

  /// What a converter does, for bytes that need no change.
  static bool move(std::string& bytes, bool are_last, std::string& text) {
    const std::size_t whole = are_last ? bytes.size() : whole_characters(bytes).size();
    if (text.empty() && whole == bytes.size()) {
      text.swap(bytes);
    } else {
      text.append(bytes, 0, whole);
      bytes.erase(0, whole);
    }
    return true;
  }

  [[noreturn]] void fail(Index line, const std::string& what, const char* example) const {
    const Message advice =
        has_wide_characters_
            ? compose(". The text before it is UTF-8, which another ", at_setting("encoding"), " would garble")
            : compose(", or name the file's encoding: for example, ",
                      advising_option("encoding", {example != encoding_ ? example : "UTF-8"}));
    fail_to_parse(at_file(source_), ", ", at_line(line), ": ", what, ". Correct it", has_option_ ? advice : Message());
  }

  std::string encoding_;
  std::string source_;
  bool has_option_;
  bool has_begun_ = false;
  bool has_wide_characters_ = false;  // in UTF-8, so far
  std::optional<Converter> converter_;
};

/// The same for a whole file.
inline std::string decode(std::string bytes, Decoder decoder) {
  std::string text;
  decoder.convert(bytes, true, text, 1);
  return text;
}

}  // namespace ridgeline::detail
