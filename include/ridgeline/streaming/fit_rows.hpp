#pragma once

#include <ridgeline/features/standardizer.hpp>
#include <ridgeline/streaming/pooled_classification.hpp>
#include <ridgeline/streaming/pooled_regression.hpp>

namespace ridgeline::detail {

/// Makes a `Chunk` from its targets or codes. Until then only its number of rows is known.
struct RawChunk {
  Index rows;
  FunctionRef<Chunk(const Matrix&)> with_targets;
};

/// Calls its argument on each chunk in turn, with its targets or labels as the user gave them.
template <class Y>
using RawFeed = FunctionRef<void(FunctionRef<void(const RawChunk&, const Y&)>)>;

/// Hands rows to a `RawFeed`'s argument. An X without rows may have any width.
template <DesignMatrix Data, class Y, class Use>
void offer(const Data& X, const Y& y, const Vector& weights, const Use& use) {
  if (X.rows() == 0) {
    check_rows("y", static_cast<Index>(y.size()), 0);
    check_rows("weights", weights.size(), 0);
    return;
  }
  use({X.rows(), [&](const Matrix& targets) { return Chunk(X, targets, weights); }}, y);
}

/// Any estimator's fit to rows that the members of `team` read.
template <class Scalar, class Y, class Settings>
auto fit_rows(const Settings& settings, RawFeed<Y> raw_feed, const Team& team, bool is_resident,
              const FitOptions& options) {
  const ThreadLimit threads(options.threads);
  const auto with_supply = [&](const auto& encode, const auto& fit) {
    const auto feed = [&](FunctionRef<void(Chunk&)> use) {
      raw_feed([&](const RawChunk& raw, const Y& y) {
        Chunk chunk = raw.with_targets(encode(y, raw.rows));
        use(chunk);
      });
    };
    return fit(RowSupply{feed, team, is_resident});
  };
  if constexpr (std::same_as<Settings, Standardizer>) {
    check_no_start(options, "a feature map");
    return with_supply([](const Y&, Index rows) { return zeros(rows, 1); },
                       [&](const RowSupply& supply) {
                         Census census;
                         supply.feed([&](Chunk& chunk) { census.add(chunk); });
                         census.share(team);
                         return scaling_of(census.moments, census.widths.features,
                                           settings.center && !census.is_sparse);
                       });
  } else {
    check_optimizer_is_auto<Settings>();
    check_stopping_rule(settings.optimizer.tolerance, settings.optimizer.max_iterations);
    if constexpr (requires { settings.class_weights; }) {
      ClassCensus<LabelOf<Y>> labels;
      const auto encode = [&](const Y& y, Index rows) {
        check_rows("y", static_cast<Index>(y.size()), rows);
        return labels.encode(label_list(y));
      };
      return with_supply(encode, [&](const RowSupply& supply) {
        return fit_pooled_classifier<Scalar>(settings, supply, labels, options);
      });
    } else {
      static_assert(Targets<Y>, "a regression needs numbers as its targets");
      return with_supply([](const Y& y, Index rows) { return checked_targets(y, rows); },
                         [&](const RowSupply& supply) {
                           return fit_pooled_regression<Scalar, outputs_of<Y>>(settings, supply, options);
                         });
    }
  }
}

}  // namespace ridgeline::detail
