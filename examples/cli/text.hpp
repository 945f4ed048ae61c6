#pragma once

// Putting messages together.

#include <concepts>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

using Names = std::vector<std::string>;

/// An argument of `concat`. A number has the fewest digits that give it back.
struct Piece {
  Piece(const char* words) : text(words) {}
  Piece(std::string_view words) : text(words) {}
  Piece(std::string words) : text(std::move(words)) {}
  Piece(std::integral auto number) : text(std::to_string(number)) {}
  Piece(float number);
  Piece(double number);

  std::string text;
};

std::string joined(std::initializer_list<Piece> pieces);

template <class... Pieces>
std::string concat(Pieces... pieces) {
  return joined({std::move(pieces)...});
}

/// What `printf` would write.
template <class... Values>
std::string formatted(const char* format, Values... values) {
  std::string text(static_cast<std::size_t>(std::snprintf(nullptr, 0, format, values...)), '\0');
  std::snprintf(text.data(), text.size() + 1, format, values...);
  return text;
}

/// With each control character but a tab or a line end spelled out, as JSON does it. A terminal would obey it.
std::string without_controls(std::string_view text);
/// The same on one line.
std::string printable(std::string text);

/// Whether a byte of UTF-8 is not the first of its character.
inline bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// A name or a cell as a message shows it: short, quoted, and on one line.
std::string in_quotes(std::string_view text);
/// The first few of them.
std::string some_in_quotes(const Names& texts);

/// A word that a shell takes as it is.
std::string for_shell(const std::string& word);

}  // namespace cli
