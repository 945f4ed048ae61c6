#pragma once

#include <ridgeline/engine/choose_lambda.hpp>
#include <ridgeline/engine/fold_grams.hpp>
#include <ridgeline/engine/path.hpp>
#include <ridgeline/engine/ridge_spectrum.hpp>
#include <ridgeline/engine/selection/deviance.hpp>
#include <ridgeline/engine/selection/grid_ends.hpp>
#include <ridgeline/engine/selection/leave_one_out.hpp>
#include <ridgeline/models/linear_classifier.hpp>

namespace ridgeline::detail {

/// The mean loss on the rows of `test` under parameters `W`, reading only the features that have a coefficient.
inline double mean_loss(const Problem& test, const Matrix& W) {
  double sum = 0;
  for (Index k = 0; k < std::ssize(test.parts); ++k)
    sum += test.row_loss(k).value(test.design().sparse_scores(W.middleCols(k * test.scores, test.scores)));
  return sum;
}

/// The summed coupled loss of some rows under a fit, whose own parameters stand.
inline double summed_loss(const Problem& rows, const Solution& fit) {
  const Vector scores = flat(rows.design().sparse_scores(fit.parameters)) + rows.coupled->offsets();
  return rows.rows->total_weight() * rows.coupled->loss().value_with(scores, *fit.own);
}

/// How many of the folds should run side by side. The rest go one by one, each with all threads: a last fold that would
/// leave the others idle, or all of them if there are far more threads. They also do under `on_progress`, which
/// only the calling thread can hear.
inline Index folds_side_by_side(Index folds) {
  if (Heartbeat::is_heard() || max_threads() == 1 || max_threads() > 2 * folds) return 0;
  return folds % max_threads() == 1 ? folds - 1 : folds;
}

/// A view of what `Folds::features` has made.
inline ErasedMatrix matrix_in(const std::any& made) {
  if (const auto* dense = std::any_cast<Eigen::MatrixXd>(&made)) return ErasedMatrix(*dense);
  if (const auto* sparse = std::any_cast<Eigen::SparseMatrix<double, Eigen::RowMajor>>(&made))
    return ErasedMatrix(*sparse);
  if (const auto* mixed = std::any_cast<MixedMatrix>(&made)) return ErasedMatrix(*mixed);
  reject("a split's features must be an Eigen::MatrixXd, a row-major sparse matrix of doubles, or a MixedMatrix");
}

/// The steps of `choose_lambda`. The arguments must outlive this object.
class LambdaChoice {
 public:
  LambdaChoice(const OpenStatement& statement, const ErasedMatrix& X, const ErasedResponse& y,
               const LambdaSearch& search, const FitOptions& options)
      : statement_(statement),
        X_(X),
        y_(y),
        search_(search),
        options_(options),
        targets_(targets_with_offset(y.targets, options.offset, loss())),
        sample_weights_(checked_weights(options.weights, X.rows())) {
    if (search.times_loss != 1) check_one_output(y.targets, "choosing lambda needs");
    if (search.metric) check_metric_suits(*search.metric, classes() > 0, loss().task == Task::survival);
    all_ = problem_with(statement.at_one, sample_weights_);
  }

  [[nodiscard]] ChosenLambda choose() const {
    const std::vector<double> lambdas = search_.lambdas(all_);
    if (search_.folds == nullptr) {
      return refit(explore(lambdas, [&](const std::vector<double>& some) { return measure_left_out(some); }));
    }
    const Splits splits = splits_for(*search_.folds, y_.targets.col(0), classes() > 0, options_.groups);

    check_rows("the list of folds", splits.rows(), X_.rows());
    return refit(explore(lambdas, [&](const std::vector<double>& some) { return measure_folds(some, splits); }));
  }

 private:
  [[nodiscard]] const LossProperties& loss() const { return statement_.at_one.loss->properties(); }
  [[nodiscard]] const AnyOptimizer& optimizer() const { return statement_.at_one.optimizer; }
  [[nodiscard]] Index classes() const { return std::ssize(y_.classes); }
  [[nodiscard]] Vector with_classes(const Vector& weights) const {
    return row_weights(y_, weights, statement_.at_one.class_weights);
  }

  /// A row without weight is left out, and a dense X is not copied.
  [[nodiscard]] Problem problem_with(const ErasedStatement& stated, const Vector& sample_weights) const {
    return problem_with(stated, sample_weights, X_);
  }
  [[nodiscard]] Problem problem_with(const ErasedStatement& stated, const Vector& sample_weights,
                                     const ErasedMatrix& X) const {
    return stated.problem_on(X.design(with_classes(sample_weights), stated.fit_intercept), targets_, classes());
  }

  /// The errors at `lambdas`, and beyond them for as long as the error could still fall.
  [[nodiscard]] MeasuredGrid explore(const std::vector<double>& lambdas,
                                     FunctionRef<MeasuredGrid(const std::vector<double>&)> measure) const {
    constexpr int most_extensions = 60;  // at least as many powers of ten
    MeasuredGrid grid = measure(lambdas);
    for (int extensions = 0;; ++extensions) {
      if (Heartbeat::is_refused()) break;
      const bool goes_lower = could_fall_below(grid);
      if (!goes_lower && !could_fall_above(grid.curve)) break;
      const double end = GridEnd(grid.curve, goes_lower).lambda();
      if (!search_.may_extend || extensions == most_extensions) {
        if (options_.warn)
          options_.warn(concat("the cross-validated error could still fall ", goes_lower ? "below" : "above",
                               " lambda = ", end, ", where the grid ends: ",
                               goes_lower ? "lower min_ratio, or give smaller lambdas" : "give larger lambdas"));
        break;
      }
      const double ratio = lambdas[1] / lambdas[0];
      const int count = static_cast<int>(lambdas.size() / 3);
      const double first = end * (goes_lower ? ratio : std::pow(ratio, -count));
      MeasuredGrid more = measure(geometric_grid(first, std::pow(ratio, count - 1), count));
      grid = goes_lower ? joined(std::move(grid), std::move(more)) : joined(std::move(more), std::move(grid));
    }
    return grid;
  }

  /// As a share of the greatest error. The loss of separable classes falls forever, long after no label is in doubt. A
  /// regression's is the square of an error that matters for as long as a fit can resolve it.
  [[nodiscard]] double negligible_error() const { return classes() > 0 ? 1e-3 : 1e-16; }

  [[nodiscard]] bool could_fall_below(const MeasuredGrid& grid) const {
    const GridEnd end(grid.curve, true);
    if (!end.is_open(negligible_error())) return false;
    const Auto rough{.tolerance = 1e-6, .max_iterations = 100};
    const auto fit_at_end = [&] { return solve(all_.with_penalty_times(end.lambda()), rough, grid.starts.back(), {}); };
    // Once no label is in doubt, a weaker penalty only inflates the scores. One test row near the boundary would else
    // draw the grid down by a hundred powers of ten.
    constexpr double beyond_doubt = 1e-6;
    if (end.slopes_down()) return classes() == 0 || mean_loss(all_, fit_at_end().parameters) > beyond_doubt;
    const double test_loss = grid.last_loss.value_or(end.error() / search_.times_loss);
    if (!can_drop_penalty(all_) && !may_hold_back(all_, end.lambda(), (loss().is_quadratic ? 2 : 1) * test_loss))
      return false;
    const Solution fit = fit_at_end();
    if (holds_back(to_standardize(), fit.parameters, test_loss)) return true;
    if (!can_drop_penalty(all_)) return false;
    const Solution free = solve(all_.with_penalty_times(0), rough, fit.parameters, {});
    return free.report.status == Status::converged &&
           gains_without_penalty(all_, mean_loss(all_, free.parameters), mean_loss(all_, fit.parameters));
  }

  /// The problem on rows that may be standardized, which those of a user's penalty may not.
  [[nodiscard]] Problem to_standardize() const { return all_.penalty.custom != nullptr ? all_.with_own_rows() : all_; }

  [[nodiscard]] bool could_fall_above(const ErrorCurve& curve) const {
    const GridEnd end(curve, false);
    if (!end.is_open(negligible_error()) ||
        !(end.slopes_down() || (search_.may_extend && end.is_near_best() && l2_is_weak(all_, end.lambda()))))
      return false;
    // Once an L1 penalty has zeroed every coefficient, a larger one changes nothing.
    if (all_.penalty.l1.sum() == 0 && all_.penalty.custom == nullptr) return true;
    return end.lambda() < (1 - least_fall) * largest_lambda(to_standardize());
  }

  /// The fit of all rows at the lambda that the curve favours.
  [[nodiscard]] ChosenLambda refit(MeasuredGrid grid) const {
    const std::size_t chosen = search_.one_standard_error ? grid.curve.within_one_standard_error() : grid.curve.best();
    if (!(grid.curve.errors[chosen] < infinity))
      reject("cross-validation cannot choose lambda: at each value, some fold's fit did not converge or overflowed");
    const double lambda = grid.curve.lambdas[chosen];
    Matrix start = checked_start(options_.start, X_.cols(), all_.outputs());
    if (start.size() == 0 && optimizer().is_auto()) start = std::move(grid.starts[chosen]);
    // Stated afresh, it is the very fit that the estimator itself makes at that lambda.
    const Problem problem = statement_.at
                                ? problem_with(statement_.at(lambda), options_.weights)
                                : problem_with(statement_.at_one, options_.weights).with_penalty_times(lambda);
    return {lambda, std::move(grid.curve),
            Latch({}).run([&] { return solve(problem, optimizer(), start, options_.on_iteration); })};
  }

  [[nodiscard]] MeasuredGrid measure_left_out(const std::vector<double>& lambdas) const {
    const auto reweighted = [&](const Vector& weights) { return problem_with(statement_.at_one, weights); };
    return {leave_one_out(all_, reweighted, lambdas, sample_weights_, options_.warn)};
  }

  [[nodiscard]] bool may_use_grams() const {
    return statement_.is_elastic_net && optimizer().is_auto() && !search_.metric && all_.outputs() == 1;
  }

  [[nodiscard]] MeasuredGrid measure_folds(const std::vector<double>& lambdas, const Splits& splits) const {
    const auto found =
        may_use_grams() && !search_.folds->features() ? fold_errors_by_gram(all_, splits, lambdas) : std::nullopt;
    if (!found) return measure_by_paths(lambdas, splits);
    MeasuredGrid grid{make_curve(lambdas, search_.times_loss / 2 * found->errors, found->weights)};
    for (Index l = 0; l < found->path.cols(); ++l) grid.starts[l] = found->path.col(l);
    return grid;
  }

  /// One fold's errors, as far as its path came.
  struct FoldResult {
    std::vector<double> errors{};
    double weight = 0;  ///< of its test rows
    double last_loss = 0;
    Matrix last{};  ///< the parameters at the last penalty
  };

  [[nodiscard]] MeasuredGrid measure_by_paths(const std::vector<double>& lambdas, const Splits& splits) const {
    std::vector<FoldResult> folds(splits.size());
    const Index together = folds_side_by_side(splits.size());
    bool has_begun = false;
    for_splits(splits, sample_weights_, options_.warn, together, [&](Index k, const Split& split, const Warn& warn) {
      if (k >= together && std::exchange(has_begun, true) && Heartbeat::is_refused()) return;
      const Folds::Features& features = search_.folds->features();
      folds[k] = features ? measure_own_fold(lambdas, split, matrix_in(features(split)), warn)
                          : measure_fold(lambdas, split, X_, warn);
      if (k > 0 || features) folds[k].last.resize(0, 0);  // one start is enough, and it must be for X's features
    });
    // After a cancellation, the curve has the folds that were finished, or else what the first had reached.
    std::erase_if(folds, [](const FoldResult& fold) { return fold.errors.empty(); });
    const std::size_t reached = folds[0].errors.size();
    std::erase_if(folds, [&](const FoldResult& fold) { return fold.errors.size() < reached; });
    Matrix errors(folds.size(), reached);
    Vector shares(folds.size());
    double last_loss = 0;
    for (Index k = 0; k < errors.rows(); ++k) {
      errors.row(k) = as_vector(folds[k].errors);
      shares[k] = folds[k].weight;
      last_loss += shares[k] * folds[k].last_loss;
    }
    MeasuredGrid grid{make_curve({lambdas.begin(), lambdas.begin() + errors.cols()}, errors, shares)};
    if (search_.metric) grid.last_loss = last_loss / shares.sum();
    grid.starts.back() = std::move(folds[0].last);
    return grid;
  }

  /// `weights`, but some `rows` get their sample weights.
  [[nodiscard]] Vector with_rows(Vector weights, const Indices& rows) const {
    for (const Index i : rows) weights[i] = sample_weights_[i];
    return weights;
  }

  /// A fold with an `X` of its own can share no Gram matrix with the others.
  [[nodiscard]] FoldResult measure_own_fold(const std::vector<double>& lambdas, const Split& split,
                                            const ErasedMatrix& X, const Warn& warn) const {
    check_rows("a split's features", X.rows(), X_.rows());
    if (may_use_grams()) {
      const Vector both = with_rows(with_rows(Vector::Zero(X.rows()), split.train), split.test);
      if (auto errors = split_errors_by_gram(problem_with(statement_.at_one, both, X), split, X.rows(), lambdas)) {
        *errors *= search_.times_loss / 2;
        return {.errors = {errors->begin(), errors->end()}, .weight = gather(sample_weights_, split.test).sum()};
      }
    }
    return measure_fold(lambdas, split, X, warn);
  }

  [[nodiscard]] FoldResult measure_fold(const std::vector<double>& lambdas, const Split& split, const ErasedMatrix& X,
                                        const Warn& warn) const {
    check_all_trained(y_, sample_weights_, split.train);
    const Vector training = with_rows(Vector::Zero(X_.rows()), split.train);
    const Problem train = problem_with(statement_.at_one, training, X);
    train.design().prepare_for_many_fits();
    const Vector test_weights = gather(with_classes(sample_weights_), split.test);
    const Problem test =
        statement_.at_one.problem_on(X.design_of(split.test, test_weights, statement_.at_one.fit_intercept),
                                     gather_rows(targets_, split.test), classes());
    FoldResult fold{.weight = test.rows->total_weight()};
    // Under Cox's loss the test rows count by what they add to the training rows, with which they share risk sets.
    const Problem both =
        loss().task == Task::survival ? problem_with(statement_.at_one, with_rows(training, split.test), X) : Problem();
    const auto held_out_loss = [&](const Solution& fit) {
      if (!loss().is_coupled) return mean_loss(test, fit.parameters);
      return (both.rows ? summed_loss(both, fit) - summed_loss(train, fit) : summed_loss(test, fit)) / fold.weight;
    };
    const auto error_by = [&](Metric metric, const Solution& fit) {
      if (!loss().is_coupled || !is_by_loss(metric) || classes() > 0)
        return metric_error(metric, test, fit, split.test, test_weights);
      if (metric == Metric::pinball_loss) reject("this model predicts no quantile");
      if (metric != Metric::deviance_explained) return (metric == Metric::mean_loss ? 1 : 2) * fold.last_loss;
      if (!both.rows)
        reject("deviance_explained cannot choose lambda for a loss with parameters of its own: use mean_loss");
      return fold.last_loss / held_out_loss({.parameters = 0 * fit.parameters, .report = {}, .own = fit.own});
    };
    bool has_failed = false;
    const auto visit = [&](Index l, const Solution& solution) {
      if (l + 1 == std::ssize(lambdas)) fold.last = solution.parameters;
      fold.last_loss = held_out_loss(solution);
      if (!is_success(solution.report) && solution.report.status != Status::cancelled) {
        if (solution.report.status == Status::separable && l == 0 && lambdas[0] > 0)
          warn_if_unfinished(solution.report, [](const Message& cause) { reject(cause); }, solution.separating);
        if (!std::exchange(has_failed, true)) warn_if_unfinished(solution.report, warn, solution.separating);
        return fold.errors.push_back(infinity);
      }
      if (!(fold.last_loss < infinity)) {
        if (l == 0 || fold.errors.back() < infinity)
          warn(concat("the test loss overflows at lambda = ", lambdas[l],
                      ", which rules that value out: look for an outlying row"));
        return fold.errors.push_back(fold.last_loss = infinity);
      }
      fold.errors.push_back(search_.metric ? error_by(*search_.metric, solution) : search_.times_loss * fold.last_loss);
    };
    if (statement_.is_ridge && optimizer().is_auto() && train.outputs() == 1) {
      follow_ridge_path(train, lambdas, visit);
    } else {
      follow_path(train, lambdas, optimizer(), {}, visit);
    }
    return fold;
  }

  /// Of a `fit` on `test`, which is the problem on those of the `rows` that have `weights`.
  [[nodiscard]] double metric_error(Metric metric, const Problem& test, const Solution& fit, const Indices& rows,
                                    const Vector& weights) const {
    Indices kept = test.design().kept_rows();
    const Vector kept_weights = gather(weights, kept);
    for (Index& i : kept) i = rows[i];
    const Vector offset = entries_at(options_.offset, kept);
    Matrix z = test.scores_at(fit.parameters);
    for (Index i = 0; i < offset.size(); ++i) z(i) += offset[i];
    if (metric == Metric::concordance) return 1 - concordance_score(test.coupled->loss().concordance(z));
    const double value = score_of(metric, {gather_rows(y_.targets, kept), y_.classes}, std::move(z), kept_weights,
                                  offset, fit.own ? fit.own->values : Vector());
    return is_error(metric) ? value : 1 - value;
  }

  /// What `score` would say of a model whose scores are `z`.
  [[nodiscard]] Score score_of(Metric metric, const ErasedResponse& y, Matrix z, const Vector& weights,
                               const Vector& offset, const Vector& thresholds) const {
    const Link link = loss().link;
    if (classes() == 0) {
      if (is_by_loss(metric)) return score_by_loss(statement_.loss.get(), y.targets, z, metric, weights, offset);
      for (double& score : flat(z)) score = mean_at(link, score);
      return score_residuals({y.targets, z, weights}, metric);
    }
    const auto decide = [&] {
      const double cutoff = score_of_share(link, statement_.threshold);
      Vector codes(z.rows());
      for (Index i = 0; i < z.rows(); ++i)
        codes[i] = static_cast<double>(link == Link::ordinal
                                           ? likeliest_rank(z(i), thresholds)
                                           : winning_class([&](Index k) { return z(i, k); }, z.cols(), cutoff));
      return codes;
    };
    return score_classes(y, {link, [&] { return log_probabilities(link, z, thresholds); }, [&] { return z; }, decide},
                         {metric, weights, {.offset = offset}, search_.positive, statement_.loss.get()});
  }

  const OpenStatement& statement_;
  const ErasedMatrix& X_;
  const ErasedResponse& y_;
  const LambdaSearch& search_;
  const FitOptions& options_;
  Matrix targets_;  // with the offset
  Vector sample_weights_;
  Problem all_;
};

RIDGELINE_INLINE ChosenLambda choose_lambda(const OpenStatement& statement, const ErasedMatrix& X,
                                            const ErasedResponse& y, const LambdaSearch& search,
                                            const FitOptions& options) {
  return LambdaChoice(statement, X, y, search, options).choose();
}

RIDGELINE_INLINE std::vector<double> logistic_grid(Problem problem, int count, double min_ratio, double l1_ratio,
                                                   const Vector& penalty_factors) {
  const Design& design = problem.design();
  problem.penalty.l1 = for_each_feature("penalty_factors", penalty_factors, design.features(), 1);
  const double slope = largest_lambda(problem);
  const double largest = slope > 0 ? slope : 1.0;
  double least = largest;
  for (const Index j : design.is_sparse() ? Indices() : positive_entries(design.spread()))
    least = std::min(least, std::pow(design.spread()[j], 2 - l1_ratio));
  const double share = std::max(l1_ratio, 0.01);
  return geometric_grid(largest / share, min_ratio * share * least / largest, count);
}

}  // namespace ridgeline::detail
