#pragma once

#include <ridgeline/engine/linalg/merge.hpp>

namespace ridgeline::detail {

/// The processes that share a fit's rows. This one is alone. All members make the same calls in the same order, and
/// get the same bits.
class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  virtual ~Team() = default;

  /// Merges the members' matrices in the order of their ranks. One without rows stands for no data.
  [[nodiscard]] virtual Matrix combine(Matrix own, Merge /*merge*/) const { return own; }

  /// Each member's number.
  [[nodiscard]] Vector gather(double own) const { return flat(combine(as_column({own}), by_columns)); }

  /// The count that all members have, leaving out those that give a negative one; negative if all do.
  [[nodiscard]] Index common_count(const char* what, Index own) const {
    const Vector all = gather(static_cast<double>(own));
    Index first = 0;
    while (first + 1 < all.size() && all[first] < 0) ++first;
    for (Index rank = first; rank < all.size(); ++rank) {
      if (all[rank] >= 0 && all[rank] != all[first])
        reject("rank ", rank, " has ", all[rank], " ", what, " but rank ", first, " has ", all[first]);
    }
    return static_cast<Index>(all[first]);
  }

  /// Throws on all members unless they have the same `digest`.
  void agree(const char* what, std::uint64_t digest) const {
    const Vector all = gather(static_cast<double>(digest));
    for (Index rank = 1; rank < all.size(); ++rank) {
      if (all[rank] != all[0]) reject("rank ", rank, " and rank 0 differ in ", what);
    }
  }
};

}  // namespace ridgeline::detail
