#pragma once

#include <ridgeline/engine/streaming/chunk_pool.hpp>
#include <ridgeline/engine/streaming/class_census.hpp>
#include <ridgeline/streaming/fit_summary.hpp>

// A statement's fit to rows that come in chunks. A first pass takes their census, and then the problem is solved on a
// `Pool` of them, or on their `Summary`.

namespace ridgeline::detail {

/// The statement behind a request for one fit or for a path.
template <class Stated>
const Stated& statement_of(const Stated& statement) {
  return statement;  // NOLINT(bugprone-return-const-ref-from-parameter): a request outlives its fit
}
template <class Stated>
const Stated& statement_of(const PathStatement<Stated>& path) {
  return path.statement;
}

/// The problem whose solvers take passes over the chunks. `targets` and `weights` are those of the pool's stand-in
/// rows.
template <class Stated>
Problem pooled_problem(const Stated& statement, const RowSupply& supply, const Census& census, Matrix targets,
                       const Vector& weights, ChunkPool::Prepare prepare) {
  const Index classes = Stated::classifies ? targets.rows() : 0;
  const Matrix no_features = Matrix::Zero(targets.rows(), 1);
  auto pool = std::make_shared<ChunkPool>(supply, census, make_design(no_features, weights, statement.fit_intercept),
                                          weights.sum(), prepare);
  if (census.widths.input.has_offset && !is_summable<Stated>) {
    targets.conservativeResize(Eigen::NoChange, 2);
    targets.col(1).setConstant(Moments::read(census.moments, census.widths.features + 1).mean.hi);
  }
  return statement.given(census.widths.input).template erased<false>().problem(pool, std::move(targets), classes);
}

/// The model of such a problem, or the models along its path.
template <class Scalar, int Outputs, class Stated, class Label>
auto solve_pooled(const Stated& statement, const Problem& problem, const std::vector<Label>& classes,
                  const FitOptions& options) {
  const Matrix start = checked_start(options.start, problem.rows->features(), problem.outputs());
  Solution solution = detail::solve(problem, erased(statement.optimizer), start, options.on_iteration);
  return make_model<Scalar, Outputs>(statement, classes, std::move(solution), options.warn);
}
template <class Scalar, int Outputs, class Stated, class Label>
auto solve_pooled(const PathStatement<Stated>& path, const Problem& problem, const std::vector<Label>& classes,
                  const FitOptions& options) {
  return follow_path<Scalar, Outputs>(path, problem, classes, options, [](Solution&) {});
}

/// The chunks' targets are codes from `labels`. One stand-in row for each class has that class's weight.
template <class Scalar, class Request, class Label>
auto fit_pooled_classifier(const Request& request, const RowSupply& supply, ClassCensus<Label>& labels,
                           const FitOptions& options) {
  const auto& statement = statement_of(request);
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
  const Problem problem =
      pooled_problem(statement, supply, census, std::move(codes), factors.cwiseProduct(labels.totals), recode);
  return solve_pooled<Scalar, 1>(request.given(census.widths.input), problem, labels.classes, options);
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

template <class Scalar, int Outputs, class Request>
auto fit_pooled_regression(const Request& request, const RowSupply& supply, const FitOptions& options) {
  const auto& statement = statement_of(request);
  Census census;
  if constexpr (is_summable<Request>) {
    // Without a penalty only a factorization finds the rank and the solution of least norm.
    if (const auto summary = summarize_rows(supply, census, statement.penalty.lambda == 0))
      return fit_summary<Scalar, Outputs>(request.given(census.widths.input), *summary, options);
  } else {
    supply.feed([&](Chunk& chunk) { census.add(chunk); });
    census.share(supply.team);
  }
  // Two stand-in rows have the targets' mean, and their variance too if the loss is known to take any number.
  const bool takes_any = is_summable<Request> || ErasedLoss(statement.loss).properties().has_straight_tail;
  Matrix targets(2, census.widths.outputs);
  for (Index k = 0; k < targets.cols(); ++k) {
    const Moments y = Moments::read(census.moments, census.widths.features + k);
    const double step = takes_any ? y.deviation : 0.0;
    targets(0, k) = y.mean.hi - step;
    targets(1, k) = y.mean.hi + step;
  }
  const Vector halves = Vector::Constant(2, census.total_weight() / 2);
  const auto as_it_is = [](Chunk&) {};
  const Problem problem = pooled_problem(statement, supply, census, std::move(targets), halves, as_it_is);
  return solve_pooled<Scalar, Outputs>(request.given(census.widths.input), problem, std::vector<double>(), options);
}

/// A path of the squared loss repays a summary of any width.
template <class Scalar, int Outputs, class Stated>
  requires is_summable<Stated>
ModelPath<LinearRegressor<Scalar>> fit_pooled_regression(const PathStatement<Stated>& path, const RowSupply& supply,
                                                         const FitOptions& options) {
  Census census;
  const Summary summary = summarize_rows(supply, census, true).value();
  return fit_summary<Scalar, 1>(path.given(census.widths.input), summary, options);
}

}  // namespace ridgeline::detail
