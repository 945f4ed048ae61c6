#pragma once

#include <ridgeline/streaming/chunk.hpp>
#include <ridgeline/streaming/team.hpp>

namespace ridgeline::detail {

/// The widths that all chunks must share. They are negative until one has come.
struct Widths {
  Index features = -1;
  Index outputs = -1;
  InputForm input{};

  /// Those of both, which must be the same if both are known.
  [[nodiscard]] Widths joined(const Widths& other) const {
    if (features < 0 || other.features < 0) return features < 0 ? other : *this;
    input.check_same(other.input);
    if (other.features != features) reject("X has ", other.features, " columns but the earlier rows have ", features);
    if (other.outputs != outputs) reject("y has ", other.outputs, " columns but the earlier rows have ", outputs);
    return *this;
  }
};

/// What the first pass learns of the rows.
struct Census {
  void add(const Chunk& chunk) {
    widths = widths.joined({chunk.features, chunk.outputs, chunk.input});
    if (!chunk.design) return;
    own_digest += chunk.digest();
    merge_into(moments, chunk.moments(*chunk.target_design()), by_moments);
    rows += chunk.design->rows();
    stored += chunk.design->stored();
    is_sparse = is_sparse || chunk.design->is_sparse();
    input_epsilon = std::max(input_epsilon, chunk.design->input_epsilon());
  }

  /// Makes it the census of all members' rows.
  void share(const Team& team) {
    const InputForm input = common_input(team);
    widths = {team.common_count("columns in X", widths.features), team.common_count("columns in y", widths.outputs),
              input};
    if (widths.features < 0) reject("X is empty: there are no rows");
    const Matrix sums = team.combine(as_column({static_cast<double>(rows), static_cast<double>(stored)}), by_sum);
    const Matrix most = team.combine(as_column({is_sparse ? 1.0 : 0.0, input_epsilon}), by_max);
    rows = static_cast<Index>(sums(0));
    stored = static_cast<Index>(sums(1));
    is_sparse = most(0) > 0;
    input_epsilon = most(1);
    if (rows == 0) reject("all weights are zero");
    moments = team.combine(std::move(moments), by_moments);
    if (total_weight() == infinity) reject("the sum of the weights overflows");
  }

  [[nodiscard]] double total_weight() const { return moments(0); }

  [[nodiscard]] InputForm common_input(const Team& team) const {
    const auto common = [&](const char* what, Index own) {
      return team.common_count(what, widths.features < 0 ? -1 : own);
    };
    InputForm input{common("offsets a row", widths.input.has_offset ? 1 : 0) > 0, widths.input.levels};
    input.levels.resize(std::max<Index>(common("categoricals", std::ssize(input.levels)), 0));
    for (Index& levels : input.levels) levels = common("levels in a categorical", levels);
    return input;
  }

  Widths widths;
  Index rows = 0;  ///< with weight
  Index stored = 0;
  bool is_sparse = false;
  double input_epsilon = 0;
  Matrix moments;                ///< of the features and then of the targets
  std::uint64_t own_digest = 0;  ///< of this member's chunks, in any order
};

}  // namespace ridgeline::detail
