#pragma once

#include <cstddef>
#include <ridgeline/core/build_checks.hpp>
#include <string>
#include <string_view>

namespace ridgeline::detail {

/// What `next_character` gives for bytes that are not UTF-8.
inline constexpr char32_t no_character = 0xFFFFFFFF;

/// Decodes the character at `at`, and moves past it. It stays if there is none.
inline char32_t next_character(std::string_view text, std::size_t& at) {
  const auto byte = [&](std::size_t offset) { return char32_t{static_cast<unsigned char>(text[at + offset])}; };
  if (byte(0) < 0x80) return static_cast<unsigned char>(text[at++]);
  const std::size_t size = byte(0) >= 0xF0 ? 4 : byte(0) >= 0xE0 ? 3 : 2;
  if (byte(0) < 0xC2 || byte(0) > 0xF4 || at + size > text.size()) return no_character;
  char32_t c = byte(0) & (0x7FU >> size);
  for (std::size_t k = 1; k < size; ++k) {
    if ((byte(k) & 0xC0U) != 0x80) return no_character;
    c = (c << 6U) | (byte(k) & 0x3FU);
  }
  const char32_t least = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
  if (c < least || c > 0x10FFFF || (c >= 0xD800 && c <= 0xDFFF)) return no_character;
  at += size;
  return c;
}

inline void append_character(std::string& text, char32_t c) {
  if (c < 0x80) return text.push_back(static_cast<char>(c));
  const unsigned tail = c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>((0xFF80U >> tail) | (c >> (6 * tail))));
  for (unsigned k = tail; k > 0; --k) text.push_back(static_cast<char>(0x80U | ((c >> (6 * (k - 1))) & 0x3FU)));
}

}  // namespace ridgeline::detail
