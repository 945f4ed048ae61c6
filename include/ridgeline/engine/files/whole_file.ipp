#pragma once

#include <ridgeline/engine/files/destination.hpp>
#include <ridgeline/io/whole_file.hpp>

namespace ridgeline {

namespace detail {

inline std::string read_all(std::istream& in, std::size_t expected) {
  std::string bytes;
  for (std::size_t count = expected + 4096; read_more(in, bytes, count);) count = bytes.size();
  return bytes;
}

}  // namespace detail

RIDGELINE_INLINE std::string read_file(std::istream& in) { return detail::read_all(in, 0); }

RIDGELINE_INLINE std::string read_file(const std::filesystem::path& path) {
  std::ifstream in = detail::open_file(path);
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  return detail::read_all(in, unknown ? 0 : size);
}

RIDGELINE_INLINE void check_writable(const std::filesystem::path& path) { detail::Destination(path).check(); }

RIDGELINE_INLINE void write_file(const std::filesystem::path& path, std::string_view bytes) {
  detail::Destination(path).write(bytes);
}

}  // namespace ridgeline
