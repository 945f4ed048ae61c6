#include "text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

namespace cli {
namespace {

std::string shortest_digits(auto number) {
  if (std::isnan(number)) return "NaN";
  if (number != 0 && std::abs(number) < 1e15 && number == std::floor(number))
    return std::to_string(static_cast<long long>(number));
  std::array<char, 48> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace

Piece::Piece(float number) : text(shortest_digits(number)) {}
Piece::Piece(double number) : text(shortest_digits(number)) {}

std::string joined(std::initializer_list<Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces) text += piece.text;
  return text;
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\t' || c == '\r'; }, ' ');
  return without_controls(text);
}

std::string without_controls(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = [&](std::size_t place) {
      return place < text.size() ? static_cast<unsigned char>(text[place]) : 0U;
    };
    const bool is_wide = byte(at) == 0xC2 && byte(at + 1) >= 0x80 && byte(at + 1) < 0xA0;  // U+0080 to U+009F
    const bool is_control = (byte(at) < ' ' && text[at] != '\n' && text[at] != '\t') || byte(at) == 0x7F;
    if (is_wide || is_control) {
      safe += formatted("\\u%04x", byte(is_wide ? ++at : at));
    } else {
      safe += text[at];
    }
  }
  return safe;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t most = 40;
  std::size_t size = std::min(text.size(), most);
  while (size > 0 && size < text.size() && continues_character(text[size])) --size;
  return concat("\"", printable(std::string(text.substr(0, size))), size < text.size() ? "...\"" : "\"");
}

std::string some_in_quotes(const Names& texts) {
  constexpr std::size_t most = 8;
  std::string shown;
  for (std::size_t at = 0; at < std::min(texts.size(), most); ++at)
    shown += concat(at > 0 ? ", " : "", in_quotes(texts[at]));
  return texts.size() > most ? shown + ", ..." : shown;
}

std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 ||
           std::string_view("_.,%/-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace cli
