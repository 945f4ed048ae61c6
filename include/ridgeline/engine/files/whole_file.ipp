#pragma once

#include <atomic>
#include <ridgeline/engine/files/files.hpp>
#include <ridgeline/io/whole_file.hpp>

namespace ridgeline {

namespace detail {

inline std::string read_all(std::istream& in, std::size_t expected) {
  std::string bytes;
  for (std::size_t count = expected + 4096; read_more(in, bytes, count);) count = bytes.size();
  return bytes;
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

}  // namespace detail

RIDGELINE_INLINE std::string read_file(std::istream& in) { return detail::read_all(in, 0); }

RIDGELINE_INLINE std::string read_file(const std::filesystem::path& path) {
  std::ifstream in = detail::open_file(path);
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  return detail::read_all(in, unknown ? 0 : size);
}

/// Writes beside `path`, and renames once all is on the disk, so a failure leaves what was there. A link is followed,
/// and an old file's permissions are kept.
RIDGELINE_INLINE void write_file(const std::filesystem::path& path, std::string_view bytes) {
  using namespace detail;
  namespace fs = std::filesystem;
  static std::atomic<unsigned> count = 0;
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  const bool in_place = fs::exists(old) && !fs::is_regular_file(old);  // a pipe or a device cannot be replaced
  const fs::path target = in_place ? path : end_of_links(path);
  const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
  const fs::path written =
      in_place ? target : folder / concat(".ridgeline-", detail::system::process_number(), "-", count++);
  const int file = detail::system::open_to_write(written, !in_place);
  if (file < 0) fail_to_write(path, {errno, std::generic_category()});
  if (fs::is_regular_file(old)) fs::permissions(written, old.permissions(), ignored);
  std::error_code error = write_and_close(file, bytes, !in_place);
  if (!in_place) {
    if (!error) fs::rename(written, target, error);
    if (error) fs::remove(written, ignored);
    if (!error && detail::system::sync_folder(folder) != 0) error.assign(errno, std::generic_category());
  }
  if (error) fail_to_write(path, error);
}

}  // namespace ridgeline
