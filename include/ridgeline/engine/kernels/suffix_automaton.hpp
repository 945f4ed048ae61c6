#pragma once

#include <bit>
#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/message.hpp>

namespace ridgeline::detail {

/// The substrings of a text, in linear time and space (Blumer and others, 1985). A state holds those that end at
/// the same places: the suffixes of its longest one, down to but without the longest of its `link`.
class SuffixAutomaton {
 public:
  using Symbol = std::int64_t;
  using Text = std::vector<Symbol>;

  /// A substring of length p has the weight `totals[p] - totals[p - 1]`. `totals` must outlive this object.
  SuffixAutomaton(const Text& text, const std::vector<double>& totals) : totals_(totals) {
    constexpr Index most = Index{1} << 29U;  // so that three edges a symbol have 32-bit numbers
    if (std::ssize(text) > most) reject("a string may have ", most, " symbols, but one has ", text.size());
    slots_.assign(std::bit_ceil(6 * text.size() + 2), none);
    Id last = 0;
    for (const Symbol symbol : text) last = extend(last, symbol);
    accumulate(std::ssize(text));
  }

  /// The sum of the weights over all pairs of equal substrings, one from each text.
  [[nodiscard]] double shared_weight(const Text& other) const {
    double sum = 0;
    Id at = 0;
    Id matched = 0;
    for (const Symbol symbol : other) {
      Id edge = find(at, symbol);
      while (edge == none && at != 0) {
        at = states_[at].link;
        matched = states_[at].length;
        edge = find(at, symbol);
      }
      if (edge == none) continue;
      at = edges_[edge].to;
      sum += weight_of_suffixes(states_[at], ++matched);
    }
    return sum;
  }

 private:
  using Id = std::int32_t;
  static constexpr Id none = -1;

  struct State {
    Id length = 0;
    Id link = none;
    Id first_edge = none;
    Id occurrences = 0;
    double weight = 0;  // of all suffixes of its longest substring, each times its occurrences
  };

  struct Edge {
    Symbol symbol;
    Id from;
    Id to;
    Id sibling;
  };

  [[nodiscard]] double weight_of_suffixes(const State& state, Id length) const {
    const State& shorter = states_[state.link];
    return shorter.weight + state.occurrences * (totals_[length] - totals_[shorter.length]);
  }

  /// Edges live in one hash table, so a step costs the same whatever the alphabet.
  [[nodiscard]] std::size_t slot_of(Id from, Symbol symbol) const {
    const std::uint64_t key =
        static_cast<std::uint64_t>(symbol) * 0xbf58476d1ce4e5b9U + static_cast<std::uint64_t>(from);
    std::size_t slot = (key * 0x9e3779b97f4a7c15U) >> (64 - std::countr_zero(slots_.size()));
    while (slots_[slot] != none && (edges_[slots_[slot]].from != from || edges_[slots_[slot]].symbol != symbol)) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  [[nodiscard]] Id find(Id from, Symbol symbol) const { return slots_[slot_of(from, symbol)]; }

  void connect(Id from, Symbol symbol, Id to) {
    const auto edge = static_cast<Id>(edges_.size());
    slots_[slot_of(from, symbol)] = edge;
    edges_.push_back({symbol, from, to, std::exchange(states_[from].first_edge, edge)});
  }

  Id add_state(State state) {
    states_.push_back(state);
    return static_cast<Id>(states_.size() - 1);
  }

  Id extend(Id last, Symbol symbol) {
    const Id whole = add_state({.length = states_[last].length + 1, .link = 0, .occurrences = 1});
    Id at = last;
    for (; at != none && find(at, symbol) == none; at = states_[at].link) connect(at, symbol, whole);
    if (at == none) return whole;
    const Id seen = edges_[find(at, symbol)].to;
    states_[whole].link = seen;
    if (states_[seen].length == states_[at].length + 1) return whole;
    // The shorter substrings of `seen` now end at one more place, so they get a state of their own.
    const Id split = add_state({.length = states_[at].length + 1, .link = states_[seen].link});
    for (Id e = states_[seen].first_edge; e != none; e = edges_[e].sibling)
      connect(split, edges_[e].symbol, edges_[e].to);
    for (; at != none && edges_[find(at, symbol)].to == seen; at = states_[at].link)
      edges_[find(at, symbol)].to = split;
    states_[seen].link = states_[whole].link = split;
    return whole;
  }

  /// Counts flow to shorter substrings, and weights to longer ones.
  void accumulate(Index longest) {
    std::vector<Id> ends(longest + 1, 0);
    for (const State& state : states_) ++ends[state.length];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<State*> by_length(states_.size());
    for (State& state : states_) by_length[--ends[state.length]] = &state;
    for (auto at = by_length.rbegin(); at + 1 != by_length.rend(); ++at) {
      states_[(*at)->link].occurrences += (*at)->occurrences;
    }
    for (auto at = by_length.begin() + 1; at != by_length.end(); ++at) {
      (*at)->weight = weight_of_suffixes(**at, (*at)->length);
    }
  }

  const std::vector<double>& totals_;
  std::vector<State> states_{State{}};
  std::vector<Edge> edges_;
  std::vector<Id> slots_;
};

}  // namespace ridgeline::detail
