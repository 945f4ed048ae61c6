#pragma once

// The forms in which texts are compared.

#include <cstdlib>
#include <ridgeline/engine/text/words.hpp>

#ifdef RIDGELINE_USE_UTF8PROC
#include <utf8proc.h>
#endif

namespace ridgeline::detail {

/// The same for an accented letter as for the letter and then its accent (NFC). That takes utf8proc.
inline std::string composed(std::string text) {
#ifdef RIDGELINE_USE_UTF8PROC
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text;
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> form(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  if (form) text = reinterpret_cast<const char*>(form.get());
#endif
  return text;
}

/// Composed, and in lower case.
inline std::string folded(const std::string& text) {
  const std::string whole = composed(text);
  std::string lower;
  for (std::size_t at = 0; at < whole.size();) {
    const char32_t c = next_character(whole, at);
    c == no_character ? lower.push_back(whole[at++]) : append_character(lower, to_lower(c));
  }
  return lower;
}

/// The name of the category that a cell stands for.
inline std::string category_form(std::string text, std::optional<bool> ignore_case) {
  return ignore_case.value_or(false) ? folded(text) : composed(std::move(text));
}

}  // namespace ridgeline::detail
