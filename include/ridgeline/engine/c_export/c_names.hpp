#pragma once

// The names and the comments that a user's text may become in C.

#include <map>
#include <ridgeline/engine/text/utf8.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <set>

namespace ridgeline::detail {

inline bool is_c_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_c_word_character(char c) { return is_c_letter(c) || (c >= '0' && c <= '9'); }

/// In quotes. It can neither end a comment nor start one, and has no trigraph and no character that is not seen.
inline std::string for_c_comment(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string safe = "\"";
  std::size_t at = 0;
  while (at < text.size() && safe.size() < longest) {
    const char32_t c = next_character(text, at);
    const char last = safe.back();
    if (c == no_character) ++at;
    if ((c == U'/' && last == '*') || (c == U'*' && last == '/') || (c == U'?' && last == '?')) safe += ' ';
    const bool is_hidden = c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x61C || (c >= 0x2000 && c < 0x2070);
    append_character(safe, is_hidden || c == no_character || c == U'\\' ? U'_' : c);
  }
  return safe + (at < text.size() ? "...\"" : "\"");
}

/// Distinct identifiers for one of C's name spaces.
class CNames {
 public:
  /// One for each text. A text that is an identifier as it stands has the first claim to it.
  Names for_each(const std::string& prefix, const Names& texts) {
    Names found(texts.size());
    for (std::size_t at = 0; at < texts.size(); ++at) {
      const std::string name = prefix + texts[at];
      if (name == spelled(prefix, texts[at]) && taken_.insert(name).second) found[at] = name;
    }
    for (std::size_t at = 0; at < texts.size(); ++at) {
      if (found[at].empty()) found[at] = for_one(prefix, texts[at]);
    }
    return found;
  }

  std::string for_one(const std::string& prefix, std::string_view text) {
    const std::string stem = spelled(prefix, text);
    std::string name = stem;
    for (Index& count = counts_[stem]; !taken_.insert(name).second;) name = concat(stem, "_", ++count + 1);
    return name;
  }

  /// A keyword of C or C++, or a macro that a standard header or a compiler defines.
  static bool is_reserved(const std::string& name) {
    constexpr std::string_view words =
        " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
        " co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit continue"
        " decltype default delete do double dynamic_cast else enum errno explicit export extern false float for friend"
        " goto i386 if imaginary inline int linux long math_errhandling mutable namespace new noexcept noreturn not"
        " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return"
        " short signed signgam sizeof static static_assert static_cast stderr stdin stdout struct switch template this"
        " thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual"
        " void volatile wchar_t while xor xor_eq BUFSIZ DOMAIN EDOM EOF ERANGE HUGE I INFINITY MAXFLOAT NAN NULL"
        " OVERFLOW SING UNDERFLOW ";
    constexpr std::array prefixes{"M_",   "FP_",   "HUGE_VAL", "MATH_ERR", "SNAN",  "FLT_",
                                  "DBL_", "LDBL_", "INT_",     "EXIT_",    "SEEK_", "RAND_"};
    return words.find(" " + name + " ") != std::string_view::npos ||
           std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
  }

 private:
  static std::string spelled(const std::string& prefix, std::string_view text) {
    constexpr std::size_t longest = 56;  // C tells names apart by their first 63 characters
    std::string words;
    for (const char c : text.substr(0, longest)) {
      const char* sign = c == '<'                    ? "lt"
                         : c == '>'                  ? "gt"
                         : c == '+'                  ? "plus"
                         : c == '-' && words.empty() ? "minus"
                                                     : "";
      if (!is_c_word_character(c) && !words.empty() && words.back() != '_') words += '_';
      words += is_c_word_character(c) ? std::string(1, c) : *sign != 0 ? concat(sign, "_") : "";
    }
    if (words.ends_with('_')) words.pop_back();
    const std::string name = prefix + (words.empty() ? "x" : words);
    return is_c_letter(name[0]) && !is_reserved(name) ? name : "x_" + name;
  }

  std::set<std::string> taken_;
  std::map<std::string, Index> counts_;
};

}  // namespace ridgeline::detail
