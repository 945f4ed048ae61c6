#pragma once

// Numbers with something beside them: a currency, a unit or a mark.

#include <array>
#include <optional>
#include <ridgeline/engine/tables/numbers.hpp>
#include <span>

namespace ridgeline::detail {

inline bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> list) {
  return std::ranges::find(list, word) != list.end();
}

inline bool is_currency(std::string_view text) {
  if (is_among(text, {"USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "INR", "kr", "kr.", "zł", "Rs", "Rs.", "£", "¥",
                      "￥"}))
    return true;
  // U+20A0 to U+20BF are the euro's sign and its kin.
  return text.size() <= 3 && (text.ends_with('$') || (text >= "\xE2\x82\xA0" && text <= "\xE2\x82\xBF"));
}

/// A cell that holds one number, and more.
struct Affixed {
  std::string number;  ///< with its sign
  std::string_view before;
  std::string_view after;

  /// Whether the number means little without what follows it, as in `1.2k`.
  [[nodiscard]] bool has_factor() const {
    return is_among(after, {"k", "K", "M", "B", "G", "mn", "bn", "%", "am", "pm", "AM", "PM"});
  }

  /// Its currency or its unit, or nothing if it has anything else.
  [[nodiscard]] std::string unit() const {
    const auto suits = [](char c) {
      return is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80 ||
             std::string_view("%$/^. ").find(c) != std::string_view::npos;
    };
    const bool is_other =
        after.starts_with("†") || after.starts_with("‡") || is_among(after, {".", "am", "pm", "AM", "PM"});
    const bool is_unit = (before.empty() || is_currency(before)) && std::ranges::all_of(after, suits) && !is_other &&
                         !has_leading_zero(number);
    return is_unit ? std::string(before).append(after) : "";
  }
};

/// The space, the no-break space and its narrow form.
inline constexpr std::array<std::string_view, 3> spaces{" ", "\u00A0", "\u202F"};

/// Takes the first of `list` that `text` starts with, or else ends with, off it.
inline bool take_off(std::string_view& text, std::span<const std::string_view> list) {
  for (const std::string_view piece : list) {
    if (!text.starts_with(piece) && !text.ends_with(piece)) continue;
    text.starts_with(piece) ? text.remove_prefix(piece.size()) : text.remove_suffix(piece.size());
    return true;
  }
  return false;
}

/// Where the digits and marks that start at `at` have their last digit, with any exponent.
inline std::size_t end_of_number(std::string_view text, std::size_t at) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t beyond = text.find_first_not_of("0123456789.,' \u00A0\u202F\u2019", at);
  at = text.substr(0, beyond).find_last_of(digits) + 1;
  const std::size_t power = text.find_first_not_of("+-", at + 1);
  if (power > at + 2 || (text[at] | 0x20) != 'e' || !is_digit(text[power])) return at;
  return std::min(text.find_first_not_of(digits, power), text.size());
}

/// Such as `-$5`, `($5)`, `12 kg/m2`, `40.5#` or `<0.5`. Nothing for a plain number, or a spreadsheet's `#DIV/0!`.
inline std::optional<Affixed> split_affixes(std::string_view text) {
  constexpr std::size_t longest_affix = 16;
  constexpr std::array<std::string_view, 3> minuses{"-", "−", "–"};
  std::size_t first = text.find_first_of("0123456789");
  if (first > longest_affix || (text[0] == '#' && first > 1)) return std::nullopt;
  if (first > 0 && text[first - 1] == '.' && (first == 1 || !is_letter(text[first - 2]))) --first;
  const std::size_t end = end_of_number(text, first);
  Affixed parts{std::string(text.substr(first, end - first)), text.substr(0, first), text.substr(end)};
  const bool is_debit = text.starts_with('(') && text.ends_with(')');
  if (is_debit) parts = {parts.number, parts.before.substr(1), parts.after.substr(0, parts.after.size() - 1)};
  while (take_off(parts.before, spaces) || take_off(parts.after, spaces)) continue;
  if (take_off(parts.before, minuses) || is_debit || parts.after == "-") parts.number.insert(0, 1, '-');
  if (parts.before.starts_with('+')) parts.before.remove_prefix(1);
  while (take_off(parts.before, spaces)) continue;

  const std::size_t digit = parts.after.find_first_of("0123456789");
  const bool has_power = digit > 0 && digit != std::string_view::npos && digit + 1 == parts.after.size() &&
                         (is_letter(parts.after[digit - 1]) || parts.after[digit - 1] == '^');
  const bool has_affix = !parts.before.empty() || !parts.after.empty() || is_debit;
  if (!has_affix || parts.after.size() > longest_affix || (digit != std::string_view::npos && !has_power))
    return std::nullopt;
  return is_number(parts.number) ? std::optional(std::move(parts)) : std::nullopt;
}

}  // namespace ridgeline::detail
