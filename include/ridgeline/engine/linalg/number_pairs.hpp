#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// Numbers the distinct pairs of two codes that some rows have, in time that is linear in both. It calls
/// `set(row, number)` in such an order that the numbers first appear as 0, 1, ..., and returns how many there are.
Index number_pairs(Index rows, Index first_codes, Index second_codes, const auto& first_of, const auto& second_of,
                   const auto& set) {
  Indices starts(first_codes + 1, 0);
  for (Index i = 0; i < rows; ++i) ++starts[first_of(i)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Indices members(rows);  // sorted by the first code
  for (Index i = rows - 1; i >= 0; --i) members[--starts[first_of(i)]] = i;
  Indices last_pair(second_codes, -1);  // that each second code is in
  Index count = 0;
  for (Index code = 0; code < first_codes; ++code) {
    const Index before = count;
    for (Index at = starts[code]; at < starts[code + 1]; ++at) {
      Index& pair = last_pair[second_of(members[at])];
      if (pair < before) pair = count++;
      set(members[at], pair);
    }
  }
  return count;
}

}  // namespace ridgeline::detail
