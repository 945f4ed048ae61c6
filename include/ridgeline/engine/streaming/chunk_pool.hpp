#pragma once

#include <ridgeline/engine/problem/pool.hpp>
#include <ridgeline/engine/row_supply.hpp>
#include <ridgeline/engine/streaming/row_statistics.hpp>

namespace ridgeline::detail {

/// The pool of the chunks that the ranks read.
class ChunkPool final : public Pool {
 public:
  /// May change a chunk's targets and weights before a solver sees them.
  using Prepare = FunctionRef<void(Chunk&)>;

  /// `total_weight` is that after `prepare`. What the arguments refer to must outlive this object.
  ChunkPool(const RowSupply& supply, const RowStatistics& statistics,
            std::shared_ptr<const Design> sufficient_statistics, double total_weight, Prepare prepare)
      : Pool(statistics.rows, statistics.widths.features, sufficient_statistics->has_intercept(),
             statistics.input_epsilon),
        supply_(supply),
        statistics_(statistics),
        sufficient_statistics_(std::move(sufficient_statistics)),
        prepare_(prepare) {
    total_weight_ = total_weight;
    for (Index j = 0; j < features(); ++j) {
      const Moments own = Moments::read(statistics.moments, j);
      set_moments(j, own.mean.hi, own.mean.lo, own.deviation);
    }
  }

  [[nodiscard]] Index stored() const override { return statistics_.stored; }
  [[nodiscard]] bool is_sparse() const override { return statistics_.is_sparse; }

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
        if (chunk.features != features() || chunk.outputs != statistics_.widths.outputs) reject_changed_rows();
        if (!chunk.design) return;
        digest += chunk.digest();
        prepare_(chunk);
        add(chunk);
        if (supply_.rereading == Rereading::free) resident_ = std::move(chunk);
      });
      if (digest != statistics_.own_digest) reject_changed_rows();
    }
    return supply_.ranks.combine(std::move(total), merge);
  }

 private:
  const RowSupply& supply_;
  const RowStatistics& statistics_;
  std::shared_ptr<const Design> sufficient_statistics_;
  Prepare prepare_;
  mutable std::optional<Chunk> resident_;
};

}  // namespace ridgeline::detail
