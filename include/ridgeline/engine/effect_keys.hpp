#pragma once

// Which combinations of absorbed levels the data identify. The test is exact, in arithmetic modulo a prime.

#include <ridgeline/core/mixed_matrix.hpp>
#include <ridgeline/engine/function_ref.hpp>

namespace ridgeline::detail {

/// A random change of the effects that moves the score of no training row. So it moves that of a new row only if the
/// data leave that open. For each categorical it has a list, with the base first, which is empty unless that is
/// absorbed. A last list has the intercept's.
using EffectKeys = std::vector<Indices>;

/// The key of a level whose rows are all accepted.
inline constexpr Index any_row = -1;

struct EffectRank {
  Index rank;  ///< of the effects' columns, with any intercept
  EffectKeys keys;
};

/// Of the `absorbed` categoricals of X, on the rows that have weight.
EffectRank rank_of_effects(const MixedMatrix& X, const Indices& absorbed, const Vector& weights, bool has_intercept);

/// `entry(c)` is a row's code in that categorical, and its value there.
bool is_identified(const EffectKeys& keys, FunctionRef<std::pair<Index, double>(Index)> entry);
bool is_identified(const EffectKeys& keys, const MixedMatrix& X, Index row);
void check_identified(const EffectKeys& keys, const MixedMatrix& X);

/// For keys from a file.
bool suit_levels(const EffectKeys& keys, const Indices& levels);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/effect_keys.ipp>
#endif
