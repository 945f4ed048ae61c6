#pragma once

// Splits UTF-8 into words, by blocks of Unicode and whatever the locale.

#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/message.hpp>
#include <ridgeline/engine/text/utf8.hpp>

namespace ridgeline::detail {

struct CodeRange {
  char32_t first;
  char32_t last;

  [[nodiscard]] constexpr bool holds(char32_t c) const { return c >= first && c <= last; }
};

/// The zero-width joiner and non-joiner choose the shapes of letters, as in Sinhala and Persian. So they are part of a
/// word, but begin none: they also stand between emoji.
inline bool is_joiner(char32_t c) { return c == 0x200C || c == 0x200D; }

/// Soft hyphens, marks of direction, word joiners and variation selectors. They neither end a word nor change it.
inline bool is_invisible(char32_t c) {
  if (c < 0xAD) return false;
  static constexpr auto ranges = std::to_array<CodeRange>({{0xAD, 0xAD},
                                                           {0x61C, 0x61C},
                                                           {0x200E, 0x200F},
                                                           {0x202A, 0x202E},
                                                           {0x2060, 0x206F},
                                                           {0xFE00, 0xFE0F},
                                                           {0xFEFF, 0xFEFF},
                                                           {0xE0000, 0xE01EF}});
  return std::any_of(ranges.begin(), ranges.end(), [&](CodeRange range) { return range.holds(c); });
}

/// Spaces, punctuation and symbols, emoji among them. All else is part of a word.
inline bool separates_words(char32_t c) {
  if (c < 0x80) return !(CodeRange{'a', 'z'}.holds(c | 0x20U) || CodeRange{'0', '9'}.holds(c) || c == '_');
  if (c == 0xAA || c == 0xB5 || c == 0xBA || is_joiner(c) || c == 0x3005) return false;
  static constexpr auto ranges = std::to_array<CodeRange>(
      {{0x80, 0xBF},     {0xD7, 0xD7},     {0xF7, 0xF7},      {0x37E, 0x37E},   {0x387, 0x387},   {0x55A, 0x55F},
       {0x589, 0x58A},   {0x5BE, 0x5BE},   {0x60C, 0x60D},    {0x61B, 0x61F},   {0x66A, 0x66D},   {0x6D4, 0x6D4},
       {0x964, 0x965},   {0x1361, 0x1368}, {0x1680, 0x1680},  {0x2000, 0x2BFF}, {0x2E00, 0x2E7F}, {0x3000, 0x303F},
       {0x30FB, 0x30FB}, {0xFE00, 0xFE1F}, {0xFE30, 0xFE6F},  {0xFEFF, 0xFF0F}, {0xFF1A, 0xFF20}, {0xFF3B, 0xFF40},
       {0xFF5B, 0xFF65}, {0xFFE0, 0xFFFF}, {0x1F000, 0x1FAFF}});
  return std::any_of(ranges.begin(), ranges.end(), [&](CodeRange range) { return range.holds(c); });
}

/// Chinese and Japanese are written without spaces, so each of their characters counts as a word.
inline bool stands_alone(char32_t c) {
  return CodeRange{0x3040, 0x30FF}.holds(c) || CodeRange{0x3400, 0x9FFF}.holds(c) ||
         CodeRange{0xF900, 0xFAFF}.holds(c) || CodeRange{0x20000, 0x3FFFF}.holds(c);
}

/// For the Latin, Greek, Cyrillic and Armenian letters in modern use.
inline char32_t to_lower(char32_t c) {
  if (c < 0x80) return CodeRange{'A', 'Z'}.holds(c) ? c + 32 : c;
  struct Capitals {
    CodeRange range;
    char32_t lower;  // of the first; where that is the next character, capitals and small letters alternate
  };
  static constexpr auto blocks = std::to_array<Capitals>(
      {{{0xC0, 0xDE}, 0xE0},       {{0x130, 0x130}, 'i'},    {{0x100, 0x136}, 0x101},    {{0x139, 0x147}, 0x13A},
       {{0x14A, 0x176}, 0x14B},    {{0x178, 0x178}, 0xFF},   {{0x179, 0x17D}, 0x17A},    {{0x1A0, 0x1A4}, 0x1A1},
       {{0x1AF, 0x1AF}, 0x1B0},    {{0x1CD, 0x1DB}, 0x1CE},  {{0x1F8, 0x21E}, 0x1F9},    {{0x386, 0x386}, 0x3AC},
       {{0x388, 0x38A}, 0x3AD},    {{0x38C, 0x38C}, 0x3CC},  {{0x38E, 0x38F}, 0x3CD},    {{0x391, 0x3AB}, 0x3B1},
       {{0x3C2, 0x3C2}, 0x3C3},    {{0x400, 0x40F}, 0x450},  {{0x410, 0x42F}, 0x430},    {{0x460, 0x480}, 0x461},
       {{0x48A, 0x4BE}, 0x48B},    {{0x4C1, 0x4CD}, 0x4C2},  {{0x4D0, 0x52E}, 0x4D1},    {{0x531, 0x556}, 0x561},
       {{0x1E00, 0x1E94}, 0x1E01}, {{0x1E9E, 0x1E9E}, 0xDF}, {{0x1EA0, 0x1EFE}, 0x1EA1}, {{0xFF21, 0xFF3A}, 0xFF41}});
  for (const auto [range, lower] : blocks) {
    if (!range.holds(c)) continue;
    const bool is_small = lower == range.first + 1 && (c - range.first) % 2 == 1;
    return is_small ? c : lower + (c - range.first);
  }
  return c;
}

/// A text's words joined by single spaces, so that each n-gram is a piece of it.
class Words {
 public:
  /// Drops words of fewer than `least` characters. `number` names the text in a message.
  void split(std::string_view text, bool lowercase, int least, Index number) {
    joined_.clear();
    starts_.assign(1, 0);
    int length = 0;
    const auto end_word = [&](bool keep) {
      joined_.resize(keep ? joined_.size() + 1 : starts_.back(), ' ');
      if (keep) starts_.push_back(joined_.size());
      length = 0;
    };
    for (std::size_t at = 0; at < text.size();) {
      const char32_t c = next_character(text, at);
      if (c == no_character) reject("text ", number, " is not UTF-8 at byte ", at);
      if (is_invisible(c) || (is_joiner(c) && length == 0)) continue;
      const bool separates = separates_words(c);
      if (length > 0 && (separates || stands_alone(c))) end_word(length >= least);
      if (separates) continue;
      append_character(joined_, lowercase ? to_lower(c) : c);
      length = std::min(length + 1, least);
      if (stands_alone(c)) end_word(true);
    }
    if (length > 0) end_word(length >= least);
  }

  /// Calls `f` on each run of `shortest` to `longest` words.
  template <class F>
  void for_ngrams(std::size_t shortest, std::size_t longest, const F& f) const {
    for (std::size_t first = 0; first < starts_.size(); ++first) {
      for (std::size_t n = shortest; n <= longest && first + n < starts_.size(); ++n) {
        f(std::string_view(joined_).substr(starts_[first], starts_[first + n] - starts_[first] - 1));
      }
    }
  }

 private:
  std::string joined_;
  std::vector<std::size_t> starts_;
};

}  // namespace ridgeline::detail
