#pragma once

#include <filesystem>
#include <ridgeline/core/error.hpp>

namespace ridgeline {

/// All the bytes of a file, or all that remain in a stream. A failure throws `ParseError`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);
[[nodiscard]] std::string read_file(std::istream& in);

/// Writes a file as `save` does: a failure throws `Error`, and leaves any old file whole.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/files/whole_file.ipp>
#endif
