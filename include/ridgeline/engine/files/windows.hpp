#pragma once

// What `io` needs of the operating system, on Windows. posix.hpp has the same names, and describes them.

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include <filesystem>
#include <ridgeline/core/types.hpp>

namespace ridgeline::detail::system {

inline int open_to_write(const std::filesystem::path& path, bool is_new) {
  return _wopen(path.c_str(), _O_WRONLY | _O_BINARY | _O_NOINHERIT | (is_new ? _O_CREAT | _O_EXCL : 0),
                _S_IREAD | _S_IWRITE);
}
inline std::ptrdiff_t write_some(int file, std::string_view bytes) {
  return _write(file, bytes.data(), static_cast<unsigned>(std::min<std::size_t>(bytes.size(), 1U << 30U)));
}
inline int sync_file(int file) { return _commit(file); }
inline int close_file(int file) { return _close(file); }
inline int copy_descriptor(int file) { return _dup(file); }
inline int test_write_access(const std::filesystem::path& path) { return _waccess(path.c_str(), 2); }

/// A new file gets its rights from its folder.
inline int take_owner(int /*file*/, const std::filesystem::path& /*path*/) { return 0; }

/// Windows has no such call: its file system keeps a journal of names.
inline int sync_folder(const std::filesystem::path& /*path*/) { return 0; }

}  // namespace ridgeline::detail::system
