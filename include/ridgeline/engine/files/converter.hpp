#pragma once

#include <cerrno>
#include <ridgeline/engine/message.hpp>

#if __has_include(<iconv.h>)
#include <iconv.h>
#endif

namespace ridgeline::detail {

#if __has_include(<iconv.h>)
/// From one encoding to UTF-8.
class Converter {
 public:
  explicit Converter(const std::string& encoding) : handle_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(handle_) == -1)
      reject("the ", at_setting("encoding"), " \"", printable(encoding), "\" is unknown: `iconv -l` lists the names");
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(handle_); }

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
#else
struct Converter {
  explicit Converter(const std::string& encoding) {
    reject("the ", at_setting("encoding"), " \"", printable(encoding),
           "\" needs a build with iconv: save the file as UTF-8");
  }
  static bool convert(std::string& /*bytes*/, bool /*are_last*/, std::string& /*text*/) { return false; }
};
#endif

}  // namespace ridgeline::detail
