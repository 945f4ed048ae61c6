#pragma once

#include <filesystem>
#include <ridgeline/core/error.hpp>

namespace ridgeline {

/// All the bytes of a file, or all that remain in a stream. A failure throws `ParseError`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);
[[nodiscard]] std::string read_file(std::istream& in);

/// Writes a file as `save` does: a failure throws `Error`, and leaves any old file whole. That file's owner and
/// permissions are kept, and a read-only one is refused. A device or a pipe is written to, and not replaced.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws what `write_file` would for a missing folder or a lack of rights, so that long work need not be lost to it.
void check_writable(const std::filesystem::path& path);

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/files/whole_file.ipp>
#endif
