#pragma once

#include <atomic>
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

/// A text file that is read again and again, in pieces of whole records. It must not change meanwhile.
class TextPieces {
 public:
  /// The length of the whole records in a text that starts on the given line.
  using Cut = FunctionRef<std::size_t(std::string_view, Index)>;
  /// Takes a piece and its first line, and returns whether to go on.
  using Use = FunctionRef<bool(std::string, Index)>;

  /// Enough for the longest field.
  static constexpr std::size_t longest_record = std::size_t{40} << 20U;

  TextPieces(const std::filesystem::path& path, std::optional<std::string> encoding, ChunkOptions options)
      : source(name_of_path(path)), path_(path), encoding_(std::move(encoding)), options_(std::move(options)) {
    check_at_least("bytes", options_.bytes, 1);
    std::error_code error;
    if (std::filesystem::is_other(path, error))
      fail_to_parse(at_file(source), " is a pipe or a device, which cannot be read again");
    stamp_ = stamp();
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
  void for_each(std::size_t skipped, Index line, Cut cut, Use use) const {
    check_same_bytes(read(options_, skipped, line, cut, use));
    if (options_.on_read) options_.on_read(1);
  }

  std::string source;

 private:
  using Stamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;

  [[nodiscard]] Stamp stamp() const {
    std::error_code absent;
    return {std::filesystem::file_size(path_, absent), std::filesystem::last_write_time(path_, absent)};
  }

  [[noreturn]] void fail_as_changed() const { fail_to_parse(at_file(source), " changed while it was being read"); }

  /// A file's time is too coarse to show every change, so the bytes of whole passes are compared too.
  void check_same_bytes(std::size_t hash) const {
    std::size_t first = 0;
    if (!first_hash_.compare_exchange_strong(first, hash) && first != hash) fail_as_changed();
  }

  /// Returns a hash of the bytes that it read.
  std::size_t read(const ChunkOptions& options, std::size_t skipped, Index line, Cut cut, Use use) const {
    std::ifstream in = open_file(path_);
    const auto size = static_cast<double>(stamp_.first);
    Decoder decoder(encoding_, source);
    std::size_t hash = 0;
    std::string bytes;
    std::string text;
    for (bool has_more = true; has_more;) {
      const auto position = static_cast<double>(in.tellg());
      if (options.on_read) options.on_read(position < size ? position / size : 0.0);
      has_more =
          read_more(in, bytes, std::max({static_cast<std::size_t>(options.bytes), text.size(), Decoder::least_start}));
      if (stamp() != stamp_) fail_as_changed();
      hash = 31 * hash + std::hash<std::string>()(bytes);
      decoder.convert(bytes, !has_more, text, line);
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
      if (!use(std::move(piece), first)) break;
    }
    return hash;
  }

  std::filesystem::path path_;
  std::optional<std::string> encoding_;
  ChunkOptions options_;
  Stamp stamp_;
  mutable std::atomic<std::size_t> first_hash_ = 0;
};

}  // namespace ridgeline::detail
