#pragma once

// Columns that only tell the rows apart. A model would learn the order of the file from them.

#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/tables/affixes.hpp>

namespace ridgeline::detail {

/// Fewer values may all differ by chance.
inline constexpr Index least_identifier_rows = 20;

inline bool is_nearly_all_different(Index distinct, Index count) {
  return count >= least_identifier_rows && 5 * distinct > 4 * count;
}

/// In lower case. They are parted by anything but a letter, and by a capital after a small letter.
inline std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words(1);
  bool follows_small = false;
  for (const char c : name) {
    const bool is_capital = c >= 'A' && c <= 'Z';
    const bool is_small = (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80;
    if (!is_small && (!is_capital || follows_small) && !words.back().empty()) words.emplace_back();
    if (is_capital || is_small) words.back() += is_capital ? static_cast<char>(c - 'A' + 'a') : c;
    follows_small = is_small;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

/// Such as `id`, `PassengerId`, `user_id`, `index` or `order no`; but not `paid`, `price index` or `number`.
inline bool is_named_like_identifier(std::string_view name) {
  std::string joined;
  for (const std::string& word : words_of_name(name)) {
    if (is_among(word, {"id", "uid", "uuid", "guid", "identifier"})) return true;
    joined += word;
  }
  if (name == "#" || is_among(joined, {"index", "idx", "row", "rownames", "key", "no", "nr", "obs", "serial"}))
    return true;
  for (const std::string_view thing :
       {"row", "record", "serial", "case", "sample", "subject", "patient", "customer", "client", "user", "employee",
        "student", "account", "order", "invoice", "policy"}) {
    if (joined.starts_with(thing) &&
        is_among(joined.substr(thing.size()), {"id", "no", "nr", "num", "number", "key", "index"}))
      return true;
  }
  return false;
}

}  // namespace ridgeline::detail
