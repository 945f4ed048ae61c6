#pragma once

#include <ridgeline/engine/chunk.hpp>
#include <ridgeline/engine/column_extremes.hpp>
#include <ridgeline/engine/communicator.hpp>
#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/linalg/merge.hpp>

namespace ridgeline::detail {

/// What the first pass learns of the rows.
struct RowStatistics {
  void add(const Chunk& chunk) {
    widths = widths.joined({chunk.features, chunk.outputs, chunk.input});
    if (!chunk.design) return;
    own_digest += chunk.digest();
    merge_into(moments, chunk.moments(*chunk.target_design()), by_moments);
    if (wants_extremes) merge_extremes(extremes, column_extremes(*chunk.design));
    rows += chunk.design->rows();
    stored += chunk.design->stored();
    is_sparse = is_sparse || chunk.design->is_sparse();
    input_epsilon = std::max(input_epsilon, chunk.design->input_epsilon());
  }

  /// Makes it the statistics of all ranks' rows.
  void share(const Communicator& ranks) {
    const InputForm input = common_input(ranks);
    widths = {ranks.common_count("columns in X", widths.features), ranks.common_count("columns in y", widths.outputs),
              input};
    if (widths.features < 0) reject("X is empty: there are no rows");
    const Matrix sums = ranks.combine(as_column({static_cast<double>(rows), static_cast<double>(stored)}), by_sum);
    const Matrix most = ranks.combine(as_column({is_sparse ? 1.0 : 0.0, input_epsilon}), by_max);
    rows = static_cast<Index>(sums(0));
    stored = static_cast<Index>(sums(1));
    is_sparse = most(0) > 0;
    input_epsilon = most(1);
    if (rows == 0) reject("all weights are zero");
    moments = ranks.combine(std::move(moments), by_moments);
    if (wants_extremes) extremes = ranks.combine(std::move(extremes), by_max);
    if (total_weight() == infinity) reject("the sum of the weights overflows");
  }

  [[nodiscard]] double total_weight() const { return moments(0); }

  [[nodiscard]] InputForm common_input(const Communicator& ranks) const {
    const auto common = [&](const char* what, Index own) {
      return ranks.common_count(what, widths.features < 0 ? -1 : own);
    };
    InputForm input{common("offsets a row", widths.input.has_offset ? 1 : 0) > 0, widths.input.levels};
    input.levels.resize(std::max<Index>(common("categoricals", std::ssize(input.levels)), 0));
    for (Index& levels : input.levels) levels = common("levels in a categorical", levels);
    return input;
  }

  bool wants_extremes = false;
  Widths widths{};
  Index rows = 0;  ///< with weight
  Index stored = 0;
  bool is_sparse = false;
  double input_epsilon = 0;
  Matrix extremes{};
  Matrix moments{};              ///< of the features and then of the targets
  std::uint64_t own_digest = 0;  ///< of this rank's chunks, in any order
};

}  // namespace ridgeline::detail
