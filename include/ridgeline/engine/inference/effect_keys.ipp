#pragma once

#include <ridgeline/engine/effect_keys.hpp>
#include <ridgeline/engine/linalg/exact_rank.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE EffectRank rank_of_effects(const MixedMatrix& X, const Indices& absorbed, const Vector& weights,
                                            bool has_intercept) {
  // The intercept is unknown 0, and the levels follow.
  Indices firsts{1};
  for (const Index c : absorbed) firsts.push_back(firsts.back() + X.categoricals()[c].levels);
  std::vector<Residue> entries;
  Indices starts{0};
  for (Index i = 0; i < X.rows(); ++i) {
    if (weights[i] == 0) continue;
    if (has_intercept) entries.push_back({0, 1});
    for (std::size_t at = 0; at < absorbed.size(); ++at) {
      const Categorical& one = X.categoricals()[absorbed[at]];
      if (const Index value = residue_of(indicator(one, i)); one.codes[i] >= 0 && value != 0)
        entries.push_back({firsts[at] + one.codes[i], value});
    }
    starts.push_back(std::ssize(entries));
  }
  const NullSpace space(entries, starts, firsts.back());
  const Indices& change = space.random_solution();
  EffectKeys keys(X.categoricals().size());
  for (std::size_t at = 0; at < absorbed.size(); ++at) {
    Indices& own = keys[absorbed[at]] = {0};
    own.insert(own.end(), change.begin() + firsts[at], change.begin() + firsts[at + 1]);
  }
  keys.push_back({has_intercept ? change[0] : 0});
  return {firsts.back() - space.dimension(), std::move(keys)};
}

RIDGELINE_INLINE bool is_identified(const EffectKeys& keys, const MixedMatrix& X, Index row) {
  Index sum = keys.back()[0];
  for (std::size_t c = 0; c + 1 < keys.size(); ++c) {
    if (keys[c].empty()) continue;
    const Categorical& one = X.categoricals()[c];
    const Index key = keys[c][one.codes[row] + 1];
    if (key == any_row) return true;
    sum = (sum + key * residue_of(indicator(one, row))) % modulus;
  }
  return sum == 0;
}

RIDGELINE_INLINE void check_identified(const EffectKeys& keys, const MixedMatrix& X) {
  for (Index i = 0; i < X.rows(); ++i) {
    if (!is_identified(keys, X, i))
      reject(at_row(i), " has no prediction: the training rows do not connect its levels of the absorbed effects");
  }
}

RIDGELINE_INLINE bool suit_levels(const EffectKeys& keys, const Indices& levels) {
  if (keys.size() != levels.size() + 1 || keys.back().size() != 1) return false;
  for (std::size_t c = 0; c < keys.size(); ++c) {
    if (c < levels.size() && !keys[c].empty() && std::ssize(keys[c]) != levels[c] + 1) return false;
    if (std::ranges::any_of(keys[c], [](Index key) { return key < any_row || key >= modulus; })) return false;
  }
  return true;
}

}  // namespace ridgeline::detail
