#pragma once

#include <ridgeline/features/feature_map.hpp>
#include <set>

namespace ridgeline::detail {

/// The places of the terms that a name stands for: its own, or else those of the levels "name=...". An interaction's
/// term goes on from one of those with a colon, and does not count. Under softmax a class may come before each.
template <class Term>
Indices terms_named(const std::vector<Term>& terms, const std::string& name) {
  const auto own = std::ranges::find(terms, name, &Term::name);
  if (own != terms.end()) return {own - terms.begin()};
  Indices places;
  std::set<std::string_view> levels;
  std::size_t prefix = 0;  // the length of a class's name, which its first term shows
  for (Index at = 0; at < std::ssize(terms); ++at) {
    if (terms[at].output > 0 && (at == 0 || terms[at - 1].output != terms[at].output))
      prefix = terms[at].name.find(": ") + 2;
    const std::string_view rest = std::string_view(terms[at].name).substr(prefix);
    if (rest != name && !rest.starts_with(name + "=")) continue;
    bool is_interaction = false;
    for (std::size_t colon = 0; (colon = rest.find(':', colon + 1)) != std::string_view::npos;)
      is_interaction = is_interaction || levels.contains(rest.substr(0, colon));
    if (is_interaction) continue;
    levels.insert(rest);
    places.push_back(at);
  }
  if (places.empty()) reject("there is no term \"", printable(name), "\"");
  return places;
}

/// The same for several, of which there must be one, in the order of the terms.
template <class Term>
Indices terms_named(const std::vector<Term>& terms, const Names& names) {
  if (names.empty()) reject("a test needs at least one term");
  std::set<Index> places;
  for (const std::string& name : names) {
    for (const Index place : terms_named(terms, name)) places.insert(place);
  }
  return {places.begin(), places.end()};
}

}  // namespace ridgeline::detail
