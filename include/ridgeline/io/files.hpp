#pragma once

// Whole files in, and whole files out.

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <ridgeline/core/memory.hpp>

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

inline std::ifstream open_file(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) fail_to_parse("cannot open ", path.string(), ": ", std::generic_category().message(errno));
  if (std::filesystem::is_directory(path)) fail_to_parse("cannot open ", path.string(), ": it is a folder");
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

/// Writes beside `path`, and renames once all is on the disk, so a failure leaves what was there. A link is followed,
/// and an old file's permissions are kept.
inline void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  static std::atomic<unsigned> count = 0;
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  const bool in_place = fs::exists(old) && !fs::is_regular_file(old);  // a pipe or a device cannot be replaced
  const fs::path target = fs::is_regular_file(old) ? fs::canonical(path) : path;
  const fs::path written = in_place ? target : target.parent_path() / concat(".ridgeline-", getpid(), "-", count++);
  const int file = open(written.c_str(), O_WRONLY | O_CLOEXEC | (in_place ? 0 : O_CREAT | O_EXCL), 0666);
  int failure = file < 0 ? errno : 0;
  if (failure == 0 && fs::is_regular_file(old)) fs::permissions(written, old.permissions(), error);
  while (failure == 0 && !bytes.empty()) {
    const auto done = write(file, bytes.data(), bytes.size());
    if (done < 0 && errno != EINTR) failure = errno;
    if (done > 0) bytes.remove_prefix(static_cast<std::size_t>(done));
  }
  if (failure == 0 && !in_place && fsync(file) != 0) failure = errno;
  if (file >= 0 && close(file) != 0 && failure == 0) failure = errno;
  if (failure == 0 && !in_place && std::rename(written.c_str(), target.c_str()) != 0) failure = errno;
  if (failure == 0) return;
  if (file >= 0 && !in_place) fs::remove(written, error);
  throw Error(concat("cannot write ", path.string(), ": ", std::generic_category().message(failure)));
}

}  // namespace ridgeline::detail
