#pragma once

// What `io` needs of the operating system, on POSIX. windows.hpp has the same names.

#include <fcntl.h>
#include <iconv.h>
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
inline int process_number() { return getpid(); }

/// Puts the names in a folder on the disk. A folder that cannot be read or synced is left as it is.
inline int sync_folder(const std::filesystem::path& path) {
  const int folder = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_DIRECTORY);
  if (folder < 0) return 0;
  const int failure = fsync(folder) != 0 && errno == EIO ? EIO : 0;
  close(folder);
  errno = failure;
  return failure == 0 ? 0 : -1;
}

/// From one encoding to UTF-8.
class Converter {
 public:
  explicit Converter(const std::string& encoding) : handle_(iconv_open("UTF-8", encoding.c_str())) {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() {
    if (is_known()) iconv_close(handle_);
  }

  [[nodiscard]] bool is_known() const { return reinterpret_cast<std::intptr_t>(handle_) != -1; }

  /// Moves `bytes` to the end of `text`, up to any that are invalid, and returns whether there are none. Unless they
  /// are the last, a cut character stays behind.
  bool convert(std::string& bytes, bool are_last, std::string& text) {
    const std::size_t before = text.size();
    std::size_t unread = bytes.size();
    std::size_t room = 3 * unread + 16;
    text.resize(before + room);
    char* in = bytes.data();
    char* out = &text[before];
    const bool is_cut = iconv(handle_, &in, &unread, &out, &room) == static_cast<std::size_t>(-1) && errno == EINVAL;
    // Some encodings hold a letter back, in case an accent follows it.
    if (are_last) iconv(handle_, nullptr, nullptr, &out, &room);
    text.resize(text.size() - room);
    bytes.erase(0, bytes.size() - unread);
    return unread == 0 || (is_cut && !are_last);
  }

 private:
  iconv_t handle_;
};

}  // namespace ridgeline::detail::system
