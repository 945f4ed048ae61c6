#pragma once

#include <optional>
#include <ridgeline/linalg/sparse_design.hpp>
#include <ridgeline/solvers/solve.hpp>

namespace ridgeline::detail {

/// `solve_auto` without the features that can never enter, for a single output whose loss has derivatives within [-1,
/// 1]. No gradient of a feature can then exceed the weighted sum of its absolute entries, so one whose L1 penalty is
/// above that stays zero. Returns nothing unless that removes most features. `design` must be sparse, and not
/// standardized.
template <OnDemand = {}>
std::optional<Solution> solve_without_rare(const Design& design, const RowLoss& loss, const PenaltyWeights& penalty,
                                           const Auto& settings, const Matrix& start,
                                           const IterationCallback& on_iteration) {
  if (!is_very_wide(design)) return std::nullopt;
  Vector unused;
  Vector excess = product(-1.0, penalty.l1);
  for (Index i = 0; i < design.rows(); ++i) {
    design.row(i, unused).for_each([&](Index j, double x) { excess[j] += design.weights()[i] * std::abs(x); });
  }
  Indices kept = positive_entries(excess);
  if (kept.empty() || 2 * std::ssize(kept) > design.features()) return std::nullopt;
  std::vector<std::int32_t> places(design.features(), -1);
  for (Index at = 0; at < std::ssize(kept); ++at) places[kept[at]] = static_cast<std::int32_t>(at);
  Compressed rows{.length = std::ssize(kept)};
  rows.reserve(design.stored());
  for (Index i = 0; i < design.rows(); ++i) {
    design.row(i, unused).for_each([&](Index j, double x) {
      if (places[j] >= 0) rows.push(places[j], x);
    });
    rows.end_line();
  }
  SparseDesign common(std::move(rows), true, design.weights(), design.has_intercept(), design.input_epsilon());
  const PenaltyWeights own{gather(penalty.l1, kept), gather(penalty.l2, kept)};
  kept.push_back(design.features());
  Solution solution =
      solve_auto(common, loss, own, settings, start.size() > 0 ? gather_rows(start, kept) : start, on_iteration);
  Matrix W = zeros(design.cols(), 1);
  for (Index at = 0; at < std::ssize(kept); ++at) W(kept[at]) = solution.parameters(at);
  solution.parameters = std::move(W);
  return solution;
}

}  // namespace ridgeline::detail
