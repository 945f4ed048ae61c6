#pragma once

#include <ridgeline/solvers/solve.hpp>
#include <ridgeline/streaming/census.hpp>

namespace ridgeline::detail {

/// How to reach all the rows of a fit.
struct RowSupply {
  Feed feed;
  const Team& team;
  bool is_resident;  ///< There is at most one chunk, and it stays in memory.
};

[[noreturn]] inline void reject_changed_rows() {
  reject("the rows changed between two passes: a source must give the same chunks each time");
}

/// The pool of the chunks that the members of a team read.
template <OnDemand = {}>
class ChunkPool final : public Pool {
 public:
  /// Makes a chunk's loss, and may reweigh its design.
  using Bind = FunctionRef<std::unique_ptr<RowLoss>(Chunk&)>;

  /// `total_weight` is that after `bind`. The arguments must outlive this object.
  ChunkPool(const RowSupply& supply, const Census<>& census, bool fit_intercept, double total_weight, Bind bind)
      : Pool(census.rows, census.widths.features, fit_intercept, census.input_epsilon),
        supply_(supply),
        census_(census),
        bind_(bind) {
    total_weight_ = total_weight;
    for (Index j = 0; j < features(); ++j) {
      const Moments own = Moments::read(census.moments, j);
      set_moments(j, own.mean.hi, own.mean.lo, own.deviation);
    }
  }

  [[nodiscard]] Index stored() const override { return census_.stored; }
  [[nodiscard]] bool is_sparse() const override { return census_.is_sparse; }

  [[nodiscard]] Matrix reduce(Merge merge, Term term) const override {
    Matrix total;
    const auto add = [&](Design& design, const RowLoss& loss) {
      design.follow(*this);
      merge_into(total, term(design, loss), merge);
    };
    if (resident_) {
      add(*resident_, *resident_loss_);
    } else {
      std::uint64_t digest = 0;
      supply_.feed([&](Chunk& chunk) {
        if (chunk.features != features() || chunk.outputs != census_.widths.outputs) reject_changed_rows();
        if (!chunk.design) return;
        digest += chunk.digest();
        std::unique_ptr<RowLoss> loss = bind_(chunk);
        add(*chunk.design, *loss);
        if (!supply_.is_resident) return;
        resident_ = std::move(chunk.design);
        resident_loss_ = std::move(loss);
      });
      if (digest != census_.own_digest) reject_changed_rows();
    }
    return supply_.team.combine(std::move(total), merge);
  }

  /// `Auto`'s fit. `few` are some rows without features that have the pool's targets in the same shares, and `loss` is
  /// theirs: they give the fit with no coefficients, without a pass.
  Solution solve(const Design& few, const RowLoss& loss, const PenaltyWeights& penalty, const Auto& settings,
                 Matrix start, const IterationCallback& on_iteration) {
    standardize(penalty.l2);
    Risk risk(*this, loss, penalty);
    const NullFit null(*this, NullFit(Risk(few, loss, {zeros(1), zeros(1)})));
    return solve_risk(*this, risk, null, penalty, settings, std::move(start), on_iteration);
  }

 private:
  const RowSupply& supply_;
  const Census<>& census_;
  Bind bind_;
  mutable std::unique_ptr<Design> resident_;
  mutable std::unique_ptr<RowLoss> resident_loss_;
};

}  // namespace ridgeline::detail
