#pragma once

// From a file's bytes to UTF-8.

#include <ridgeline/engine/files/files.hpp>
#include <ridgeline/engine/text/utf8.hpp>

namespace ridgeline::detail {

inline bool is_utf8(std::string_view text) {
  constexpr std::uint64_t high_bits = 0x8080808080808080U;
  for (std::size_t at = 0; at < text.size();) {
    std::uint64_t word = high_bits;
    if (at + sizeof word <= text.size()) std::memcpy(&word, &text[at], sizeof word);
    if ((word & high_bits) == 0) {
      at += sizeof word;
    } else if (next_character(text, at) == no_character) {
      return false;
    }
  }
  return true;
}

/// UTF-16 by its byte-order mark or its zero bytes; else UTF-8 if it is valid, and Windows-1252 if not.
inline const char* guess_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
  return bytes.starts_with("\xEF\xBB\xBF") || is_utf8(bytes) ? "UTF-8" : "WINDOWS-1252";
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

/// Turns a file into UTF-8 without a byte-order mark, a block at a time.
class Decoder {
 public:
  explicit Decoder(std::string encoding) : encoding_(std::move(encoding)), converter_(encoding_) {
    if (!converter_.is_known()) reject("the ", at_setting("encoding"), " ", in_quotes(encoding_), " is unknown");
  }

  /// Moves `bytes` to the end of `text`, which starts on `line` of `source`. Unless they are the file's last, a cut
  /// character stays behind.
  void convert(std::string& bytes, bool are_last, std::string& text, const std::string& source, Index line) {
    const std::size_t before = text.size();
    const std::size_t whole = are_last ? bytes.size() : whole_characters(bytes).size();
    if (encoding_ != "UTF-8" || !is_utf8({bytes.data(), whole})) {
      if (!converter_.convert(bytes, are_last, text) || !is_utf8(std::string_view(text).substr(before)))
        fail_to_parse(at_file(source), ", ", at_line(line + count_lines(text)), ": the text is not ", encoding_);
    } else if (text.empty() && whole == bytes.size()) {
      text.swap(bytes);
    } else {
      text.append(bytes, 0, whole);
      bytes.erase(0, whole);
    }
    if (!text.empty() && std::exchange(is_at_start_, false) && text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    if (const std::size_t zero = text.find('\0', before); zero != std::string::npos) {
      fail_to_parse(at_file(source), " is not text: it holds a zero byte, on ",
                    at_line(line + count_lines({text.data(), zero})));
    }
  }

 private:
  std::string encoding_;
  system::Converter converter_;
  bool is_at_start_ = true;
};

/// The same for a whole file. `source` names it in a message.
inline std::string decode(std::string bytes, const std::string& encoding, const std::string& source) {
  std::string text;
  Decoder(encoding).convert(bytes, true, text, source, 1);
  return text;
}

}  // namespace ridgeline::detail
