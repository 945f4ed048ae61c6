#pragma once

#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/streaming.hpp>
#include <ridgeline/engine/streaming/chunk_cache.hpp>
#include <ridgeline/engine/streaming/chunk_pool.hpp>

namespace ridgeline::detail {

/// Adds each chunk to `statistics`, and shows it to `use`.
inline void first_pass(const RowSupply& supply, RowStatistics& statistics, FunctionRef<void(Chunk&)> use) {
  supply.feed([&](Chunk& chunk) {
    statistics.add(chunk);
    if (chunk.design) use(chunk);
  });
  statistics.share(supply.ranks);
}

/// The first pass, which also sums up the rows if that is a `must`, or cheaper than further passes. Returns nothing if
/// it did not.
inline std::optional<Summary> summarize_rows(const RowSupply& supply, RowStatistics& statistics, bool must) {
  Summary summary;
  bool sums_up = true;
  first_pass(supply, statistics, [&](Chunk& chunk) {
    sums_up = sums_up && (must || summary_is_cheap(size_of(*chunk.design)));
    if (sums_up) summary.add(chunk);
  });
  if (supply.ranks.gather(sums_up ? 0 : 1).sum() > 0) return std::nullopt;
  const Index p = statistics.widths.features;
  const auto by_summaries = [&](Matrix& total, Matrix& other) {
    Summary both(total, p);
    both.merge({other, p});
    total = both.packed();
  };
  return Summary(supply.ranks.combine(summary.packed(), by_summaries), p);
}

/// Calls `fit` on the supply; on one that keeps a binary copy of the rows if they are costly to read, and a chunk
/// shows that the fit `takes_passes`.
inline void with_cache(const RowSupply& supply, FunctionRef<bool(const Design&)> takes_passes,
                       FunctionRef<void(const RowSupply&)> fit) {
  if (supply.rereading != Rereading::costly) return fit(supply);
  ChunkCache cache(supply.feed, takes_passes);
  fit({[&](FunctionRef<void(Chunk&)> use) { cache.feed(use); }, supply.ranks, supply.rereading});
}

/// The problem whose algorithms take passes over the chunks. `targets` and `weights` are those of a few rows that have
/// the same best constant as all of them.
inline void state_on_pool(ErasedStatement statement, const RowSupply& supply, const RowStatistics& statistics,
                          Matrix targets, const Vector& weights, ChunkPool::Prepare prepare, UseProblem use) {
  const Index classes = statement.classifies() ? targets.rows() : 0;
  const Matrix no_features = Matrix::Zero(targets.rows(), 1);
  auto pool = std::make_shared<ChunkPool>(
      supply, statistics, make_design(no_features, weights, statement.fit_intercept), weights.sum(), prepare);
  statement.input = statistics.widths.input;
  statement.extremes = statistics.extremes;
  if (statement.input.has_offset && !statement.loss->properties().is_quadratic) {
    targets.conservativeResize(Eigen::NoChange, 2);
    targets.col(1).setConstant(Moments::read(statistics.moments, statistics.widths.features + 1).mean.hi);
  }
  use(statement.problem(pool, std::move(targets), classes), statement.input, [](Solution&) {});
}

RIDGELINE_INLINE void state_on_summary(const ErasedStatement& statement, const Summary& summary, UseProblem use) {
  if (summary.rows() == 0) reject("there are no rows, or all weights are zero");
  auto [X, Y, resolutions] = summary.sufficient_statistics(statement.fit_intercept);
  const Vector weights = Vector::Constant(X.rows(), summary.total_weight() / static_cast<double>(X.rows()));
  // The rows are centred already, so the problem has no intercept.
  const auto design = design_over(DenseView(std::make_shared<const Matrix>(std::move(X))), weights, false, epsilon);
  design->set_resolutions(std::move(resolutions));
  use(statement.problem(design, std::move(Y), 0), statement.input, [&](Solution& solution) {
    if (statement.fit_intercept) summary.set_intercepts(solution.parameters);
  });
}

RIDGELINE_INLINE void state_regression(ErasedStatement statement, const RowSupply& supply, bool must_summarize,
                                       UseProblem use) {
  const LossProperties loss = statement.loss->properties();
  const auto fit = [&](const RowSupply& rows) {
    RowStatistics statistics{.wants_extremes = statement.lambda_rule == LambdaRule::stretched};
    if (!loss.is_quadratic) {
      first_pass(rows, statistics, [](Chunk&) {});
    } else if (const auto summary = summarize_rows(rows, statistics, must_summarize)) {
      statement.input = statistics.widths.input;
      statement.extremes = statistics.extremes;
      return state_on_summary(statement, *summary, use);
    }
    // Two rows have the targets' mean, and their variance too if the loss is known to take any number.
    Matrix targets(2, statistics.widths.outputs);
    for (Index k = 0; k < targets.cols(); ++k) {
      const Moments y = Moments::read(statistics.moments, statistics.widths.features + k);
      const double step = loss.is_quadratic || loss.has_straight_tail ? y.deviation : 0.0;
      targets(0, k) = y.mean.hi - step;
      targets(1, k) = y.mean.hi + step;
    }
    const Vector halves = Vector::Constant(2, statistics.total_weight() / 2);
    state_on_pool(statement, rows, statistics, std::move(targets), halves, [](Chunk&) {}, use);
  };
  const auto takes_passes = [&](const Design& chunk) {
    return !loss.is_quadratic || !(must_summarize || summary_is_cheap(size_of(chunk)));
  };
  with_cache(supply, takes_passes, fit);
}

/// Changes a chunk's codes to places among the classes, and multiplies each row's weight by its class's factor.
inline void recode(Chunk& chunk, const FoundClasses& classes) {
  Vector factors(chunk.targets.rows());
  for (Index i = 0; i < factors.size(); ++i) {
    const auto code = static_cast<std::size_t>(chunk.targets(i));
    if (code >= classes.places.size()) reject_changed_rows();
    chunk.targets(i) = static_cast<double>(classes.places[code]);
    factors[i] = classes.factors[classes.places[code]];
  }
  chunk.design->reweigh(factors);
}

RIDGELINE_INLINE void state_classifier(ErasedStatement statement, const RowSupply& supply,
                                       FunctionRef<FoundClasses(const std::vector<double>&)> resolve, UseProblem use) {
  const auto takes_passes = [](const Design& /*chunk*/) { return true; };
  with_cache(supply, takes_passes, [&](const RowSupply& rows) {
    RowStatistics statistics{.wants_extremes = statement.lambda_rule == LambdaRule::stretched};
    std::vector<double> totals;
    first_pass(rows, statistics, [&](const Chunk& chunk) {
      for (Index i = 0; i < chunk.targets.rows(); ++i) {
        const auto code = static_cast<std::size_t>(chunk.targets(i));
        if (code >= totals.size()) totals.resize(code + 1);
        totals[code] += chunk.design->weights()[i] * chunk.design->total_weight();
      }
    });
    const FoundClasses classes = resolve(totals);
    const Index count = classes.totals.size();
    state_on_pool(
        std::move(statement), rows, statistics, Vector::LinSpaced(count, 0, static_cast<double>(count - 1)),
        classes.factors.cwiseProduct(classes.totals), [&](Chunk& chunk) { recode(chunk, classes); }, use);
  });
}

RIDGELINE_INLINE ColumnMoments column_moments(const RowSupply& supply) {
  RowStatistics statistics;
  first_pass(supply, statistics, [](Chunk&) {});
  const Indices& levels = statistics.widths.input.levels;
  const Index numbers = statistics.widths.features - std::reduce(levels.begin(), levels.end());
  return {std::move(statistics.moments), statistics.widths.features,
          !statistics.is_sparse || !levels.empty() ? numbers : 0};
}

RIDGELINE_INLINE void check_no_weights(const FitOptions& options) {
  if (options.weights.size() > 0) reject("give the weights with each chunk of rows, and not in the options of the fit");
  if (options.offset.size() > 0) reject("give the offset with each chunk of rows, and not in the options of the fit");
}

}  // namespace ridgeline::detail
