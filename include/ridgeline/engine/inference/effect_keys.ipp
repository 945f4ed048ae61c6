#pragma once

#include <ridgeline/engine/effect_keys.hpp>
#include <ridgeline/engine/linalg/exact_rank.hpp>

namespace ridgeline::detail {

inline EffectRank rank_on_rows(const MixedMatrix& X, const Indices& absorbed, const Indices& rows, bool has_intercept) {
  // The intercept is unknown 0, and the levels follow.
  Indices firsts{1};
  for (const Index c : absorbed) firsts.push_back(firsts.back() + X.categoricals()[c].levels);
  std::vector<Residue> entries;
  Indices starts{0};
  entries.reserve(rows.size() * (absorbed.size() + 1));
  for (const Index i : rows) {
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

/// A few rows of each level mostly have the whole rank. Another row adds to it only if they do not identify it.
RIDGELINE_INLINE EffectRank rank_of_effects(const MixedMatrix& X, const Indices& absorbed, const Vector& weights,
                                            bool has_intercept) {
  constexpr Index few = 4;
  Indices rows;
  for (const Index c : absorbed) {
    const Categorical& one = X.categoricals()[c];
    Indices seen(one.levels + 1, 0);
    for (Index i = 0; i < one.codes.size(); ++i) {
      if (weights[i] != 0 && seen[one.codes[i] + 1]++ < few) rows.push_back(i);
    }
  }
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  const std::size_t first = rows.size();
  EffectRank some = rank_on_rows(X, absorbed, rows, has_intercept);
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0 && !is_identified(some.keys, X, i)) rows.push_back(i);
  }
  return rows.size() == first ? some : rank_on_rows(X, absorbed, rows, has_intercept);
}

RIDGELINE_INLINE bool is_identified(const EffectKeys& keys, FunctionRef<std::pair<Index, double>(Index)> entry) {
  Index sum = keys.back()[0];
  for (Index c = 0; c + 1 < std::ssize(keys); ++c) {
    if (keys[c].empty()) continue;
    const auto [code, value] = entry(c);
    const Index key = keys[c][code + 1];
    if (key == any_row) return true;
    sum += value != 1 ? key * residue_of(value) % modulus : key;
  }
  return sum % modulus == 0;
}

RIDGELINE_INLINE bool is_identified(const EffectKeys& keys, const MixedMatrix& X, Index row) {
  return is_identified(keys, [&](Index c) {
    const Categorical& one = X.categoricals()[c];
    return std::pair<Index, double>(one.codes[row], indicator(one, row));
  });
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
