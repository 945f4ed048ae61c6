#pragma once

// What `io` needs of the operating system, on POSIX. windows.hpp has the same names.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <ridgeline/core/types.hpp>

namespace ridgeline::detail::system {

// As their namesakes in C do, these return a negative number and set errno when they fail.

inline int open_to_write(const std::filesystem::path& path, bool is_new) {
  return open(path.c_str(), O_WRONLY | O_CLOEXEC | (is_new ? O_CREAT | O_EXCL : 0), 0666);
}
inline std::ptrdiff_t write_some(int file, std::string_view bytes) { return write(file, bytes.data(), bytes.size()); }
inline int sync_file(int file) { return fsync(file); }
inline int close_file(int file) { return close(file); }
inline int copy_descriptor(int file) { return dup(file); }
inline int test_write_access(const std::filesystem::path& path) { return access(path.c_str(), W_OK); }

/// Gives an open file the owner and the group of the one at `path`.
inline int take_owner(int file, const std::filesystem::path& path) {
  struct stat old{};
  struct stat own{};
  if (stat(path.c_str(), &old) != 0 || fstat(file, &own) != 0) return -1;
  return own.st_uid == old.st_uid && own.st_gid == old.st_gid ? 0 : fchown(file, old.st_uid, old.st_gid);
}

/// Puts the names in a folder on the disk. A folder that cannot be read or synced is left as it is.
inline int sync_folder(const std::filesystem::path& path) {
  const int folder = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_DIRECTORY);
  if (folder < 0) return 0;
  const int failure = fsync(folder) != 0 && errno == EIO ? EIO : 0;
  close(folder);
  errno = failure;
  return failure == 0 ? 0 : -1;
}

}  // namespace ridgeline::detail::system
