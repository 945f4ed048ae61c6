#pragma once

// Whole files in, and whole files out.

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <ridgeline/engine/memory.hpp>

#ifdef _WIN32
#include <ridgeline/engine/files/windows.hpp>
#else
#include <ridgeline/engine/files/posix.hpp>
#endif

namespace ridgeline::detail {

/// A piece of a file as a message shows it: short, quoted, and on one line.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t most = 40;
  std::size_t size = std::min(text.size(), most);
  while (size > 0 && size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80) --size;
  std::string shown(text.substr(0, size));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return '"' + shown + (size < text.size() ? "...\"" : "\"");
}

/// The first few of them.
inline std::string some_in_quotes(const std::vector<std::string>& texts) {
  constexpr std::size_t most = 8;
  std::string shown;
  for (std::size_t at = 0; at < std::min(texts.size(), most); ++at)
    shown += (at > 0 ? ", " : "") + in_quotes(texts[at]);
  return texts.size() > most ? shown + ", ..." : shown;
}

/// A column of a file. People count those from 1, and the field counts from 0.
inline MessagePart at_field(const std::string& source, Index position) {
  return {.text = concat("column ", position + 1), .column = position, .file = source};
}

inline std::ifstream open_file(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown))
    fail_to_parse("cannot open ", at_file(path.string()), ": it is a folder");
  std::ifstream in(path, std::ios::binary);
  if (!in) fail_to_parse("cannot open ", at_file(path.string()), ": ", std::generic_category().message(errno));
  return in;
}

/// Appends up to `count` bytes, and returns whether there may be more.
inline bool read_more(std::istream& in, std::string& bytes, std::size_t count) {
  const std::size_t before = bytes.size();
  check_memory("the file, as numbers of 8 bytes,", static_cast<Index>((before + count) / 8), 1, 2);
  bytes.resize(before + count);
  in.read(&bytes[before], static_cast<std::streamsize>(count));
  if (in.bad()) fail_to_parse("the file could not be read to its end");
  bytes.resize(before + static_cast<std::size_t>(in.gcount()));
  return bytes.size() == before + count;
}

inline std::string read_all(std::istream& in, std::size_t expected = 0) {
  std::string bytes;
  for (std::size_t count = expected + 4096; read_more(in, bytes, count);) count = bytes.size();
  return bytes;
}

inline std::string read_all(const std::filesystem::path& path) {
  std::ifstream in = open_file(path);
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  return read_all(in, unknown ? 0 : size);
}

[[noreturn]] inline void fail_to_write(const std::filesystem::path& path, std::error_code error) {
  throw Error(compose("cannot write ", at_file(path.string()), ": ", error.message()).parts());
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
inline std::filesystem::path end_of_links(const std::filesystem::path& path) {
  constexpr int most_links = 40;  // as Linux allows
  std::filesystem::path end = path;
  std::error_code error;
  for (int links = 0; std::filesystem::is_symlink(end, error); ++links) {
    if (links == most_links) fail_to_write(path, std::make_error_code(std::errc::too_many_symbolic_link_levels));
    end = end.parent_path() / std::filesystem::read_symlink(end);
  }
  return end;
}

/// Writes all of `bytes` to an open file, and closes it.
inline std::error_code write_and_close(int file, std::string_view bytes, bool syncs) {
  int failure = 0;
  while (failure == 0 && !bytes.empty()) {
    const std::ptrdiff_t done = system::write_some(file, bytes);
    if (done < 0 && errno != EINTR) failure = errno;
    if (done > 0) bytes.remove_prefix(static_cast<std::size_t>(done));
  }
  if (failure == 0 && syncs && system::sync_file(file) != 0) failure = errno;
  if (system::close_file(file) != 0 && failure == 0) failure = errno;
  return {failure, std::generic_category()};
}

/// Writes beside `path`, and renames once all is on the disk, so a failure leaves what was there. A link is followed,
/// and an old file's permissions are kept.
inline void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  static std::atomic<unsigned> count = 0;
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  const bool in_place = fs::exists(old) && !fs::is_regular_file(old);  // a pipe or a device cannot be replaced
  const fs::path target = in_place ? path : end_of_links(path);
  const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
  const fs::path written = in_place ? target : folder / concat(".ridgeline-", system::process_number(), "-", count++);
  const int file = system::open_to_write(written, !in_place);
  if (file < 0) fail_to_write(path, {errno, std::generic_category()});
  if (fs::is_regular_file(old)) fs::permissions(written, old.permissions(), ignored);
  std::error_code error = write_and_close(file, bytes, !in_place);
  if (!in_place) {
    if (!error) fs::rename(written, target, error);
    if (error) fs::remove(written, ignored);
    if (!error && system::sync_folder(folder) != 0) error.assign(errno, std::generic_category());
  }
  if (error) fail_to_write(path, error);
}

}  // namespace ridgeline::detail
