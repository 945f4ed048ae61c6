#pragma once

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/engine/files/encodings.hpp>
#include <ridgeline/engine/function_ref.hpp>
#include <ridgeline/io/chunk_options.hpp>

namespace ridgeline::detail {

/// The length of the whole lines in `text`. A last carriage return may be half of a line end.
inline std::size_t whole_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text.find_last_of("\r\n") + 1;
}

/// The `TextPieces::Cut` for records of one line each.
inline constexpr auto cut_at_lines = [](std::string_view text, Index /*line*/) { return whole_lines(text); };

/// A text file that is read again and again, in pieces of whole records.
class TextPieces {
 public:
  /// The length of the whole records in a text that starts on the given line.
  using Cut = FunctionRef<std::size_t(std::string_view, Index)>;
  /// Takes a piece and its first line, and returns whether to go on.
  using Use = FunctionRef<bool(std::string, Index)>;

  /// Enough for the longest field.
  static constexpr std::size_t longest_record = std::size_t{40} << 20U;

  TextPieces(const std::filesystem::path& path, std::optional<std::string> encoding, ChunkOptions options)
      : source(path.string()), path_(path), encoding_(std::move(encoding)), options_(std::move(options)) {
    check_at_least("bytes", options_.bytes, 1);
    std::error_code error;
    if (std::filesystem::is_other(path, error))
      fail_to_parse(at_file(source), " is a pipe or a device, which cannot be read again");
  }

  /// The first few megabytes.
  [[nodiscard]] std::string head(Cut cut) const {
    std::string first;
    read(ChunkOptions{}, 0, 1, cut, [&](std::string text, Index) {
      first = std::move(text);
      return false;
    });
    return first;
  }

  /// One pass over all but the first `skipped` bytes of the text, which end before `line`.
  void for_each(std::size_t skipped, Index line, Cut cut, Use use) const { read(options_, skipped, line, cut, use); }

  std::string source;

 private:
  static bool is_ascii(std::string_view bytes) {
    unsigned char bits = 0;
    for (const char byte : bytes) bits |= static_cast<unsigned char>(byte);
    return bits < 0x80;
  }

  void read(const ChunkOptions& options, std::size_t skipped, Index line, Cut cut, Use use) const {
    std::ifstream in = open_file(path_);
    const auto size = static_cast<double>(std::filesystem::file_size(path_));
    std::optional<Decoder> decoder;
    if (encoding_) decoder.emplace(*encoding_);
    std::string bytes;
    std::string text;
    for (bool has_more = true; has_more;) {
      const auto position = static_cast<double>(in.tellg());
      if (options.on_read) options.on_read(position < size ? position / size : 0.0);
      has_more = read_more(in, bytes, std::max({static_cast<std::size_t>(options.bytes), text.size(), std::size_t{8}}));
      // ASCII is the same in UTF-8 and Windows-1252, so the guess waits for the first block that tells them apart.
      if (!decoder && (!is_ascii(bytes) || bytes.find('\0') != std::string::npos)) {
        has_more = has_more && read_more(in, bytes, 8);
        const std::string_view whole = has_more ? whole_characters(bytes) : bytes;
        decoder.emplace(position == 0 ? guess_encoding(whole) : is_utf8(whole) ? "UTF-8" : "WINDOWS-1252");
      }
      if (decoder) {
        decoder->convert(bytes, !has_more, text, source, line);
      } else {
        text += std::exchange(bytes, {});
      }
      const std::size_t dropped = std::min(skipped, text.size());
      text.erase(0, dropped);
      skipped -= dropped;

      const std::size_t length = has_more ? cut(text, line) : text.size();
      if (length == 0 && text.size() > longest_record)
        fail_to_parse(at_file(source), ", ", at_line(line), ": a row may have ", longest_record, " bytes");
      if (length == 0) continue;
      std::string piece = std::exchange(text, text.substr(length));
      piece.resize(length);
      const Index first = std::exchange(line, line + count_lines(piece));
      if (!use(std::move(piece), first)) return;
    }
    if (options.on_read) options.on_read(1);
  }

  std::filesystem::path path_;
  std::optional<std::string> encoding_;
  ChunkOptions options_;
};

}  // namespace ridgeline::detail
