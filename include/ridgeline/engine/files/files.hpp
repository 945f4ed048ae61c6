#pragma once

// Opening and reading files, and naming their pieces in messages.

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <ridgeline/engine/memory.hpp>
#include <ridgeline/engine/path_name.hpp>

#ifdef _WIN32
#include <ridgeline/engine/files/windows.hpp>
#else
#include <ridgeline/engine/files/posix.hpp>
#endif

namespace ridgeline::detail {

/// A piece of a file as a message shows it: short, quoted, and on one line.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t most = 40;
  std::size_t size = std::min(text.size(), most);
  while (size > 0 && size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80) --size;
  return '"' + printable(std::string(text.substr(0, size))) + (size < text.size() ? "...\"" : "\"");
}

/// The first few of them.
inline std::string some_in_quotes(const std::vector<std::string>& texts) {
  constexpr std::size_t most = 8;
  std::string shown;
  for (std::size_t at = 0; at < std::min(texts.size(), most); ++at)
    shown += (at > 0 ? ", " : "") + in_quotes(texts[at]);
  return texts.size() > most ? shown + ", ..." : shown;
}

/// A column of a file. People count those from 1, and the field counts from 0.
inline MessagePart at_field(const std::string& source, Index position) {
  return {.text = concat("column ", position + 1), .column = position, .file = source};
}

inline std::ifstream open_file(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown))
    fail_to_parse("cannot open ", at_file(name_of_path(path)), ": it is a folder");
  std::ifstream in(path, std::ios::binary);
  if (!in) fail_to_parse("cannot open ", at_file(name_of_path(path)), ": ", std::generic_category().message(errno));
  return in;
}

/// Appends up to `count` bytes, and returns whether there may be more.
inline bool read_more(std::istream& in, std::string& bytes, std::size_t count) {
  const std::size_t before = bytes.size();
  check_memory("the file, as numbers of 8 bytes,", static_cast<Index>((before + count) / 8), 1, 2);
  bytes.resize(before + count);
  in.read(&bytes[before], static_cast<std::streamsize>(count));
  if (in.bad()) fail_to_parse("the file could not be read to its end");
  bytes.resize(before + static_cast<std::size_t>(in.gcount()));
  return bytes.size() == before + count;
}

}  // namespace ridgeline::detail
