#pragma once

// Numbers as files spell them, whatever the process's locale.

#include <fast_float/fast_float.h>
#include <optional>
#include <vector>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ridgeline/engine/text/utf8.hpp>
#include <string>
#include <string_view>

namespace ridgeline::detail {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The finite number that all of `text` is, or NaN.
inline double plain_number(std::string_view text, char decimal = '.') {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double value = 0;
  const char* first = text.data();
  const char* last = first + text.size();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto [end, error] = fast_float::from_chars_advanced(first, last, value, options);
  const bool is_number = error == std::errc() || (error == std::errc::result_out_of_range && value == 0);
  return is_number && end == last && std::isfinite(value) ? value : not_a_number;
}

/// The same, allowing a typographic minus, and thousands set off by the other mark, a space or an apostrophe.
inline double spelled_number(std::string_view text, char decimal) {
  if (const double value = plain_number(text, decimal); !std::isnan(value) || text.size() > 64) return value;
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  std::string plain;
  for (std::size_t at = 0; at < text.size();) {
    const char32_t c = next_character(text, at);
    const bool groups = c == U' ' || c == 0xA0 || c == 0x202F || c == 0x2009 || c == U'\'' || c == 0x2019 ||
                        c == (decimal == '.' ? U',' : U'.');
    const bool is_minus = c == 0x2212 || c == 0x2013;
    if (c >= 0x80 && !groups && !is_minus) return not_a_number;
    plain += groups ? '_' : is_minus ? '-' : c == U'_' ? '?' : static_cast<char>(c);
  }
  const std::size_t first = plain.find_first_not_of("+-");
  std::size_t at = plain.find('_');
  if (at != std::string::npos && (at <= first || at > first + 3 || plain[first] == '0')) return not_a_number;
  const auto digits_from = [&](std::size_t from) {
    return std::min(plain.find_first_not_of("0123456789", from), plain.size());
  };
  if (at != std::string::npos && digits_from(first) != at) return not_a_number;
  for (; at < plain.size() && plain[at] == '_'; at += 3) {
    plain.erase(at, 1);
    if (digits_from(at) != at + 3) return not_a_number;
  }
  return plain_number(plain, decimal);
}

inline bool is_number(std::string_view text) {
  return !std::isnan(spelled_number(text, '.')) || !std::isnan(spelled_number(text, ','));
}

/// Those of the spellings of a missing value that are numbers.
inline std::vector<double> numbers_among(const std::vector<std::string>& spellings, std::optional<char> decimal) {
  std::vector<double> numbers;
  for (const std::string& spelling : spellings) {
    const double number = spelled_number(spelling, decimal.value_or(std::isnan(plain_number(spelling)) ? ',' : '.'));
    if (!std::isnan(number)) numbers.push_back(number);
  }
  return numbers;
}

inline std::string_view without_padding(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

inline bool has_leading_zero(std::string_view text) { return text.size() > 1 && text[0] == '0' && is_digit(text[1]); }

/// The number that a category stands for, or NaN. One with too many digits for a double is a code, and stays text.
inline double category_number(std::string_view text, char decimal) {
  const double value = spelled_number(text, decimal);
  return std::abs(value) < 0x1p53 ? value : not_a_number;
}

/// The name of a class of numbers, such as `<25`, `25-29`, `65+` or `(0,5]`; or anything in single quotes.
inline bool looks_like_label(std::string_view text) {
  if (text.size() < 2) return false;
  if (text.front() == '\'' && text.back() == '\'') return true;
  for (const std::string_view sign : {"<", ">", "≤", "≥"}) {
    if (text.starts_with(sign)) return true;
  }
  if (text.back() == '+') return true;
  const bool is_enclosed = (text.front() == '(' || text.front() == '[') && (text.back() == ')' || text.back() == ']');
  if (is_enclosed) return text.front() == '[' || text.back() == ']' || text.find(", ") != std::string_view::npos;
  // A date has two dashes, or slashes or colons.
  const auto is_end = [](std::string_view end) {
    return std::any_of(end.begin(), end.end(), is_digit) && end.find_first_of("-/:", 1) == std::string_view::npos;
  };
  for (const std::string_view dash : {"–", "-"}) {
    const std::size_t at = text.find(dash, 1);
    if (at != std::string_view::npos) return is_end(text.substr(0, at)) && is_end(text.substr(at + dash.size()));
  }
  return false;
}

/// Such as a price, a percentage, a date or a time: digits, with no letter but a unit's or a timestamp's.
inline bool looks_like_quantity(std::string_view text) {
  for (const std::string_view unit : {"USD", "EUR", "GBP", "CHF", "R$", "kr", "zł"}) {
    if (text.starts_with(unit)) text.remove_prefix(unit.size());
    if (text.ends_with(unit)) text.remove_suffix(unit.size());
  }
  constexpr std::size_t longest_unit = 4;
  const std::string_view head = text.substr(0, text.find_first_not_of("+-.,0123456789"));
  const bool is_measure =
      text.size() > head.size() && (text[head.size()] == ' ' || head.find('.') != std::string_view::npos);
  if (is_measure && text.size() <= head.size() + 1 + longest_unit && is_number(head)) return true;
  const bool has_time = text.find(':') != std::string_view::npos;
  const auto is_word = [&](unsigned char c) {
    if (has_time && std::string_view("TZAPM").find(static_cast<char>(c)) != std::string_view::npos) return false;
    return ((c | 0x20U) >= 'a' && (c | 0x20U) <= 'z') || (c > 0xC2 && c != 0xE2 && c != 0xEF);
  };
  return std::any_of(text.begin(), text.end(), is_digit) && std::none_of(text.begin(), text.end(), is_word);
}

}  // namespace ridgeline::detail
