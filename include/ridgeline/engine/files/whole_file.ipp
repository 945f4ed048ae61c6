#pragma once

#include <ridgeline/engine/files/files.hpp>
#include <ridgeline/io/whole_file.hpp>

namespace ridgeline {

RIDGELINE_INLINE std::string read_file(const std::filesystem::path& path) { return detail::read_all(path); }
RIDGELINE_INLINE std::string read_file(std::istream& in) { return detail::read_all(in); }

RIDGELINE_INLINE void write_file(const std::filesystem::path& path, std::string_view bytes) {
  detail::write_atomically(path, bytes);
}

}  // namespace ridgeline
