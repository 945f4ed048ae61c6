#pragma once

// What `io` needs of the operating system, on Windows. posix.hpp has the same names, and describes them.

#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <sys/stat.h>

#include <cctype>
#include <filesystem>
#include <map>
#include <ridgeline/core/types.hpp>

// As in <windows.h>, whose macros would spill into every user's program.
extern "C" {
__declspec(dllimport) int __stdcall IsValidCodePage(unsigned);
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned, unsigned long, const char*, int, wchar_t*, int);
__declspec(dllimport) int __stdcall WideCharToMultiByte(unsigned, unsigned long, const wchar_t*, int, char*, int,
                                                        const char*, int*);
}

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
inline int process_number() { return _getpid(); }

/// Windows has no such call: its file system keeps a journal of names.
inline int sync_folder(const std::filesystem::path& /*path*/) { return 0; }

class Converter {
 public:
  explicit Converter(const std::string& encoding) : page_(code_page(encoding)) {}

  [[nodiscard]] bool is_known() const { return is_utf16() || (page_ != 0 && IsValidCodePage(page_) != 0); }

  bool convert(std::string& bytes, bool are_last, std::string& text) const {
    // A line at a time, so that `text` ends where the fault is.
    const std::size_t unit = is_utf16() ? 2 : 1;
    const std::string_view line_end = page_ == utf16_le   ? std::string_view("\n\0", 2)
                                      : page_ == utf16_be ? std::string_view("\0\n", 2)
                                                          : "\n";
    std::size_t first = 0;
    for (std::size_t at = 0; at + unit <= bytes.size(); at += unit) {
      if (bytes.compare(at, unit, line_end) != 0) continue;
      if (!append(std::string_view(bytes).substr(first, at + unit - first), text)) return false;
      first = at + unit;
    }
    const std::size_t most_cut = std::min<std::size_t>(are_last ? 0 : 3, bytes.size() - first);
    for (std::size_t cut = 0; cut <= most_cut; ++cut) {
      if (!append(std::string_view(bytes).substr(first, bytes.size() - first - cut), text)) continue;
      bytes.erase(0, bytes.size() - cut);
      return true;
    }
    return false;
  }

 private:
  static constexpr unsigned utf16_le = 1200;
  static constexpr unsigned utf16_be = 1201;
  static constexpr unsigned utf8 = 65001;

  /// Zero for an unknown name.
  static unsigned code_page(std::string name) {
    std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0; });
    for (char& c : name) c = c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
    static const std::map<std::string, unsigned> named{
        {"UTF8", utf8},       {"UTF16", utf16_le}, {"UTF16LE", utf16_le}, {"UTF16BE", utf16_be}, {"ASCII", 20127},
        {"LATIN1", 28591},    {"LATIN2", 28592},   {"LATIN9", 28605},     {"KOI8R", 20866},      {"KOI8U", 21866},
        {"MACINTOSH", 10000}, {"SHIFTJIS", 932},   {"EUCJP", 20932},      {"GBK", 936},          {"GB2312", 936},
        {"GB18030", 54936},   {"EUCKR", 949},      {"BIG5", 950}};
    if (named.contains(name)) return named.at(name);
    for (const auto& [stem, first] :
         {std::pair<std::string_view, int>{"WINDOWS", 0}, {"CP", 0}, {"IBM", 0}, {"ISO8859", 28590}}) {
      const int number = name.starts_with(stem) ? std::atoi(name.c_str() + stem.size()) : 0;
      if (number > 0) return first + number;
    }
    return 0;
  }

  [[nodiscard]] bool is_utf16() const { return page_ == utf16_le || page_ == utf16_be; }

  /// Appends nothing unless all of `bytes` is valid.
  bool append(std::string_view bytes, std::string& text) const {
    constexpr unsigned long strict_from_bytes = 0x08;  // MB_ERR_INVALID_CHARS
    constexpr unsigned long strict_to_bytes = 0x80;    // WC_ERR_INVALID_CHARS
    if (bytes.empty()) return true;
    if (bytes.size() > INT_MAX / 3 || (is_utf16() && bytes.size() % 2 != 0)) return false;
    std::wstring wide(bytes.size(), L'\0');
    auto size = static_cast<int>(bytes.size());
    if (is_utf16()) {
      const auto byte = [&](int at) { return static_cast<unsigned char>(bytes[page_ == utf16_le ? at : at ^ 1]); };
      size /= 2;
      for (int i = 0; i < size; ++i) wide[i] = static_cast<wchar_t>(byte(2 * i) + 256 * byte(2 * i + 1));
    } else {
      size = MultiByteToWideChar(page_, strict_from_bytes, bytes.data(), size, wide.data(), size);
    }
    if (size == 0) return false;
    std::string narrow(3 * static_cast<std::size_t>(size), '\0');
    size = WideCharToMultiByte(utf8, strict_to_bytes, wide.data(), size, narrow.data(), 3 * size, nullptr, nullptr);
    text.append(narrow, 0, size);
    return size > 0;
  }

  unsigned page_;
};

}  // namespace ridgeline::detail::system
