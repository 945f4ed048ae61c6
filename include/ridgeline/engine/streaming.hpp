#pragma once

// States a problem on rows that come in chunks. A first pass takes their statistics, and the problem is then solved on
// a `Pool` of them, or on their `Summary`.

#include <ridgeline/engine/row_supply.hpp>
#include <ridgeline/engine/statement.hpp>
#include <ridgeline/engine/summary.hpp>

namespace ridgeline::detail {

/// Solves a problem on rows of that form. It must apply `finish` to each solution.
using UseProblem = FunctionRef<void(const Problem&, const InputForm&, FunctionRef<void(Solution&)> finish)>;

/// The squared loss on rows that have been summed up: the ordinary algorithms run on a few rows with the same sums.
void state_on_summary(const ErasedStatement& statement, const Summary& summary, UseProblem use);

/// A regression. The squared loss gets a summary if it `must_summarize`, or if that is cheaper than further passes.
void state_regression(ErasedStatement statement, const RowSupply& supply, bool must_summarize, UseProblem use);

/// The classes of all ranks' rows.
struct FoundClasses {
  Indices places{};  ///< among the sorted classes, for each code that this rank gave
  Vector totals{};   ///< of each class's sample weights
  Vector factors{};  ///< its class weight
};

/// A classifier. The chunks' targets are codes, which `resolve` turns into classes once it is given the weight of each.
void state_classifier(ErasedStatement statement, const RowSupply& supply,
                      FunctionRef<FoundClasses(const std::vector<double>&)> resolve, UseProblem use);

/// What a standardizer needs.
struct ColumnMoments {
  Matrix moments;
  Index features;
  Index centrable;  ///< the first columns, which are dense
};

ColumnMoments column_moments(const RowSupply& supply);

void check_no_weights(const FitOptions& options);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/streaming/streaming.ipp>
#endif
