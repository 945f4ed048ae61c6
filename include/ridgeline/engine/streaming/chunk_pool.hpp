#pragma once

#include <ridgeline/engine/problem/pool.hpp>
#include <ridgeline/engine/streaming/census.hpp>

namespace ridgeline::detail {

/// How to reach all the rows of a fit.
struct RowSupply {
  Feed feed;
  const Team& team;
  bool is_resident;  ///< There is at most one chunk, and it stays in memory.
};

/// The pool of the chunks that the members of a team read.
class ChunkPool final : public Pool {
 public:
  /// May change a chunk's targets and weights before a solver sees them.
  using Prepare = FunctionRef<void(Chunk&)>;

  /// `total_weight` is that after `prepare`. What the arguments refer to must outlive this object.
  ChunkPool(const RowSupply& supply, const Census& census, std::shared_ptr<const Design> sufficient_statistics,
            double total_weight, Prepare prepare)
      : Pool(census.rows, census.widths.features, sufficient_statistics->has_intercept(), census.input_epsilon),
        supply_(supply),
        census_(census),
        sufficient_statistics_(std::move(sufficient_statistics)),
        prepare_(prepare) {
    total_weight_ = total_weight;
    for (Index j = 0; j < features(); ++j) {
      const Moments own = Moments::read(census.moments, j);
      set_moments(j, own.mean.hi, own.mean.lo, own.deviation);
    }
  }

  [[nodiscard]] Index stored() const override { return census_.stored; }
  [[nodiscard]] bool is_sparse() const override { return census_.is_sparse; }

  [[nodiscard]] const Design& sufficient_statistics() const override { return *sufficient_statistics_; }

  [[nodiscard]] Matrix reduce(Merge merge, Term term) const override {
    Matrix total;
    const auto add = [&](const Chunk& chunk) {
      chunk.design->follow(*this);
      merge_into(total, term(*chunk.design, chunk.targets), merge);
    };
    if (resident_) {
      add(*resident_);
    } else {
      std::uint64_t digest = 0;
      supply_.feed([&](Chunk& chunk) {
        if (chunk.features != features() || chunk.outputs != census_.widths.outputs) reject_changed_rows();
        if (!chunk.design) return;
        digest += chunk.digest();
        prepare_(chunk);
        add(chunk);
        if (supply_.is_resident) resident_ = std::move(chunk);
      });
      if (digest != census_.own_digest) reject_changed_rows();
    }
    return supply_.team.combine(std::move(total), merge);
  }

 private:
  const RowSupply& supply_;
  const Census& census_;
  std::shared_ptr<const Design> sufficient_statistics_;
  Prepare prepare_;
  mutable std::optional<Chunk> resident_;
};

}  // namespace ridgeline::detail
