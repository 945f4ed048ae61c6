#pragma once

#include <ridgeline/streaming/chunk_pool.hpp>
#include <ridgeline/streaming/class_census.hpp>
#include <ridgeline/streaming/fit_summary.hpp>

// A statement's fit to rows that come in chunks. A first pass takes their census, and then the problem is solved on a
// `Pool` of them, or on their `Summary`.

namespace ridgeline::detail {

/// Solves by passes over the chunks. `targets` and `weights` are those of the pool's stand-in rows.
template <class Stated>
Solution solve_pooled(const Stated& statement, const RowSupply& supply, const Census& census, Matrix targets,
                      const Vector& weights, ChunkPool::Prepare prepare, const FitOptions& options) {
  const Index classes = Stated::classifies ? targets.rows() : 0;
  const Matrix no_features = Matrix::Zero(targets.rows(), 1);
  auto pool = std::make_shared<ChunkPool>(supply, census, make_design(no_features, weights, statement.fit_intercept),
                                          weights.sum(), prepare);
  if (census.widths.input.has_offset && !is_summable<Stated>) {
    targets.conservativeResize(Eigen::NoChange, 2);
    targets.col(1).setConstant(Moments::read(census.moments, census.widths.features + 1).mean.hi);
  }
  const Problem problem = statement.given(census.widths.input).problem(pool, std::move(targets), classes);
  const Matrix start = checked_start(options.start, problem.rows->features(), problem.outputs());
  return Stated::template SolversOn<Storage::pooled>::solve(problem, erased(statement.optimizer), start,
                                                            options.on_iteration);
}

/// The chunks' targets are codes from `labels`. One stand-in row for each class has that class's weight.
template <class Scalar, class Stated, class Label>
LinearClassifier<Scalar, Label> fit_pooled_classifier(const Stated& statement, const RowSupply& supply,
                                                      ClassCensus<Label>& labels, const FitOptions& options) {
  Census census;
  supply.feed([&](Chunk& chunk) {
    census.add(chunk);
    labels.add(chunk);
  });
  census.share(supply.team);
  labels.share(supply.team);

  const Vector factors = class_factors(labels.classes, labels.totals, statement.class_weights);
  Matrix codes = Vector::LinSpaced(factors.size(), 0, static_cast<double>(factors.size() - 1));
  const auto recode = [&](Chunk& chunk) { labels.recode(chunk, factors); };
  Solution solution =
      solve_pooled(statement, supply, census, std::move(codes), factors.cwiseProduct(labels.totals), recode, options);
  return make_model<Scalar, 1>(statement.given(census.widths.input), labels.classes, std::move(solution), options.warn);
}

/// Takes the census, and sums up the rows as it goes if that is a `must`, or cheaper than further passes. Returns
/// nothing if it did not.
inline std::optional<Summary> summarize_rows(const RowSupply& supply, Census& census, bool must) {
  Summary summary;
  bool sums_up = true;
  supply.feed([&](Chunk& chunk) {
    census.add(chunk);
    if (!chunk.design) return;
    sums_up = sums_up && (must || summary_is_cheap(size_of(*chunk.design)));
    if (sums_up) summary.add(chunk);
  });
  census.share(supply.team);
  if (supply.team.gather(sums_up ? 0 : 1).sum() > 0) return std::nullopt;
  const Index p = census.widths.features;
  const auto by_summaries = [&](Matrix& total, Matrix& part) {
    Summary both(total, p);
    both.merge({part, p});
    total = both.packed();
  };
  return Summary(supply.team.combine(summary.packed(), by_summaries), p);
}

template <class Scalar, int Outputs, class Stated>
LinearRegressor<Scalar, Outputs> fit_pooled_regression(const Stated& statement, const RowSupply& supply,
                                                       const FitOptions& options) {
  Census census;
  if constexpr (is_summable<Stated>) {
    // Without a penalty only a factorization finds the rank and the solution of least norm.
    if (const auto summary = summarize_rows(supply, census, statement.penalty.lambda == 0))
      return fit_summary<Scalar, Outputs>(statement.given(census.widths.input), *summary, options);
  } else {
    supply.feed([&](Chunk& chunk) { census.add(chunk); });
    census.share(supply.team);
  }
  // Two stand-in rows have the targets' mean, and their variance too if the loss is known to take any number.
  const bool takes_any = is_summable<Stated> || ErasedLoss(statement.loss).properties().has_straight_tail;
  Matrix targets(2, census.widths.outputs);
  for (Index k = 0; k < targets.cols(); ++k) {
    const Moments y = Moments::read(census.moments, census.widths.features + k);
    const double step = takes_any ? y.deviation : 0.0;
    targets(0, k) = y.mean.hi - step;
    targets(1, k) = y.mean.hi + step;
  }
  const Vector halves = Vector::Constant(2, census.total_weight() / 2);
  Solution solution = solve_pooled(statement, supply, census, std::move(targets), halves, [](Chunk&) {}, options);
  return make_model<Scalar, Outputs>(statement.given(census.widths.input), std::vector<double>(), std::move(solution),
                                     options.warn);
}

}  // namespace ridgeline::detail
