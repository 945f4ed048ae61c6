#pragma once

#include <ridgeline/engine/fold_grams.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/selection/grid_ends.hpp>
#include <ridgeline/general/path.hpp>
#include <ridgeline/selection/error_curve.hpp>

namespace ridgeline::detail {

/// The mean loss on the rows of `test` under parameters `W`, reading only the features that have a coefficient.
inline double mean_loss(const Problem& test, const Matrix& W) {
  Indices used = positive_entries(W.topRows(test.rows->features()).cwiseAbs().rowwise().sum());
  used.push_back(test.rows->features());
  const Matrix U = gather_rows(test.design().from_user(W), used);
  used.pop_back();
  double sum = 0;
  for (Index k = 0; k < std::ssize(test.parts); ++k)
    sum += test.row_loss(k).value(test.design().times(used, U.middleCols(k * test.scores, test.scores)));
  return sum;
}

/// How many of the folds should run side by side. The rest go one by one, each with all threads: a last fold that would
/// leave the others idle, or all of them if there are far more threads. They also do under `on_progress`, which
/// only the calling thread can hear.
inline Index folds_side_by_side(Index folds) {
  if (Heartbeat::is_heard() || max_threads() == 1 || max_threads() > 2 * folds) return 0;
  return folds % max_threads() == 1 ? folds - 1 : folds;
}

/// What the error of a curve is.
struct ErrorKind {
  double times_loss = 1;
  /// In place of the loss: this metric if it is an error, and else 1 less it.
  std::optional<Metric> metric{};
};

/// That of the estimators that report a mean squared error, which is twice the loss.
inline constexpr ErrorKind mean_square{.times_loss = 2};

/// The errors at some penalties.
struct MeasuredGrid {
  ErrorCurve curve;
  /// The mean test loss at the last penalty, if the errors are another metric.
  std::optional<double> last_loss{};
  /// For each penalty, parameters near its fit, or else an empty matrix.
  std::vector<Matrix> starts = std::vector<Matrix>(curve.lambdas.size());
};

inline MeasuredGrid joined(MeasuredGrid first, MeasuredGrid second) {
  const auto append = [](auto& list, auto& more) { std::move(more.begin(), more.end(), std::back_inserter(list)); };
  append(first.curve.lambdas, second.curve.lambdas);
  append(first.curve.errors, second.curve.errors);
  append(first.curve.standard_errors, second.curve.standard_errors);
  append(first.starts, second.starts);
  first.last_loss = second.last_loss;
  return first;
}

/// Chooses the multiple of a statement's penalty by cross-validation, for any loss and penalty: follow the path on
/// each fold's training rows, measure the mean loss on its test rows, and fit all rows at the best value. The arguments
/// must outlive this object.
template <class Stated, DesignMatrix Data, class Y>
class LambdaChoice {
  static constexpr bool is_squared = Stated::loss_properties.is_quadratic;

 public:
  LambdaChoice(const Stated& at_one, const Data& X, const Y& y, const FitOptions& options, ErrorKind error)
      : statement_(at_one.given(InputForm::of(X, options.offset))),
        X_(X),
        options_(options),
        error_(error),
        scope_(options),
        response_(checked_response(at_one, X, y)),
        targets_(Stated::with_offset(response_.targets, options.offset)),
        sample_weights_(checked_weights(options.weights, X.rows())) {
    if (error.times_loss != 1) check_one_output(response_.targets, "choosing lambda needs");
    if (error.metric) check_metric_suits(*error.metric, Stated::classifies);
    all_ = problem_with(sample_weights_);
  }

  /// The penalties that `grid` stands for.
  [[nodiscard]] std::vector<double> lambdas_in(const Grid& grid) const {
    return lambdas_of(grid, all_, Stated::is_auto);
  }

  /// The problem on all rows, at lambda = 1.
  [[nodiscard]] const Problem& problem() const { return all_; }

  /// The same with other sample weights. A row without weight is left out, and a dense X is not copied.
  [[nodiscard]] Problem problem_with(const Vector& sample_weights) const {
    return make_problem(statement_, X_, targets_, classes(), with_classes(sample_weights));
  }

  /// The model at the best of `lambdas`, by these folds.
  template <int Outputs = 1>
  [[nodiscard]] auto choose(const std::vector<double>& lambdas, bool may_extend, const Folds& folds,
                            bool one_standard_error) const {
    const Splits splits = splits_for(folds, Vector(response_.targets.col(0)), Stated::classifies, options_.groups);
    warn_if_groups_leak(splits, options_.groups, options_.warn);
    check_rows("the list of folds", splits.rows(), X_.rows());
    return choose_by<Outputs>([&](const std::vector<double>& some) { return measure(some, splits); }, lambdas,
                              may_extend, one_standard_error);
  }

  /// The same with errors from `measure`. If the error could still fall beyond an end of the grid, the grid grows there
  /// if it `may_extend`, for which it must fall in equal ratios. Otherwise the user is warned.
  template <int Outputs = 1>
  [[nodiscard]] auto choose_by(FunctionRef<MeasuredGrid(const std::vector<double>&)> measure,
                               const std::vector<double>& lambdas, bool may_extend, bool one_standard_error) const {
    constexpr int most_extensions = 60;  // at least as many powers of ten
    MeasuredGrid grid = measure(lambdas);
    for (int extensions = 0;; ++extensions) {
      if (Heartbeat::is_refused()) break;
      const bool goes_lower = could_fall_below(grid);
      if (!goes_lower && !could_fall_above(grid.curve, may_extend)) break;
      const double end = GridEnd(grid.curve, goes_lower).lambda();
      if (!may_extend || extensions == most_extensions) {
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
    return refit<Outputs>(std::move(grid), one_standard_error);
  }

 private:
  [[nodiscard]] bool could_fall_below(const MeasuredGrid& grid) const {
    const GridEnd end(grid.curve, true);
    if (!end.is_open()) return false;
    if (end.slopes_down()) return true;
    const double test_loss = grid.last_loss.value_or(end.error() / error_.times_loss);
    if (!can_drop_penalty(all_) && !may_hold_back(all_, end.lambda(), (is_squared ? 2 : 1) * test_loss)) return false;
    const Auto rough{.tolerance = 1e-6, .max_iterations = 100};
    const Solution fit = detail::solve(all_.with_penalty_times(end.lambda()), rough, grid.starts.back(), {});
    if (holds_back(to_standardize(), fit.parameters, test_loss)) return true;
    if (!can_drop_penalty(all_)) return false;
    const Solution free = detail::solve(all_.with_penalty_times(0), rough, fit.parameters, {});
    return free.report.status == Status::converged &&
           gains_without_penalty(all_, mean_loss(all_, free.parameters), mean_loss(all_, fit.parameters));
  }

  /// The problem on rows that may be standardized, which those of a user's penalty may not.
  [[nodiscard]] Problem to_standardize() const { return all_.penalty.custom != nullptr ? all_.with_own_rows() : all_; }

  [[nodiscard]] bool could_fall_above(const ErrorCurve& curve, bool may_extend) const {
    const GridEnd end(curve, false);
    if (!end.is_open() || !(end.slopes_down() || (may_extend && end.is_near_best() && l2_is_weak(all_, end.lambda()))))
      return false;
    // Once an L1 penalty has zeroed every coefficient, a larger one changes nothing.
    if (all_.penalty.l1.sum() == 0 && all_.penalty.custom == nullptr) return true;
    return end.lambda() < (1 - least_fall) * detail::largest_lambda(to_standardize());
  }

  /// The model of all rows at the lambda that the curve favours.
  template <int Outputs>
  [[nodiscard]] auto refit(MeasuredGrid grid, bool one_standard_error) const {
    const std::size_t chosen = one_standard_error ? grid.curve.within_one_standard_error() : grid.curve.best();
    const double lambda = grid.curve.lambdas[chosen];
    Matrix start = checked_start(options_.start, X_.cols(), all_.outputs());
    if (start.size() == 0 && Stated::is_auto) start = std::move(grid.starts[chosen]);
    // Stated afresh, it is the very fit that the estimator itself makes at that lambda.
    Stated best = statement_;
    constexpr bool has_lambda = HasLambda<decltype(best.penalty)>;
    if constexpr (has_lambda) best.penalty.lambda = lambda;
    Problem problem = make_problem(best, X_, targets_, classes(), with_classes(options_.weights));
    if (!has_lambda) problem = problem.with_penalty_times(lambda);
    Solution solution =
        Latch({}).run([&] { return detail::solve(problem, erased(best.optimizer), start, options_.on_iteration); });
    auto model = make_model<ScalarOf<Data>, Outputs>(best, response_.classes, std::move(solution), options_.warn);
    return CrossValidated<decltype(model)>(std::move(model), lambda, std::move(grid.curve));
  }

  [[nodiscard]] MeasuredGrid measure(const std::vector<double>& lambdas, const Splits& splits) const {
    if constexpr (is_squared && Stated::is_auto && Stated::penalty_kind == PenaltyKind::elastic_net) {
      const bool is_plain = !error_.metric && all_.outputs() == 1;
      if (const auto found = is_plain ? detail::fold_errors_by_gram(all_, splits, lambdas) : std::nullopt) {
        MeasuredGrid grid{make_curve(lambdas, error_.times_loss / 2 * found->errors, found->weights)};
        for (Index l = 0; l < found->path.cols(); ++l) grid.starts[l] = found->path.col(l);
        return grid;
      }
    }
    return measure_by_paths(lambdas, splits);
  }

  [[nodiscard]] Index classes() const { return std::ssize(response_.classes); }
  [[nodiscard]] Vector with_classes(const Vector& weights) const {
    return row_weights(response_, weights, statement_.class_weights);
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
      folds[k] = measure_fold(lambdas, split, warn);
      if (k > 0) folds[k].last.resize(0, 0);  // one start is enough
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
    if (error_.metric) grid.last_loss = last_loss / shares.sum();
    grid.starts.back() = std::move(folds[0].last);
    return grid;
  }

  [[nodiscard]] FoldResult measure_fold(const std::vector<double>& lambdas, const Split& split,
                                        const Warn& warn) const {
    if constexpr (Stated::classifies) check_all_trained(response_, sample_weights_, split.train);
    Vector training = Vector::Zero(X_.rows());
    for (const Index i : split.train) training[i] = sample_weights_[i];
    const Problem train = problem_with(training);
    const auto X_test = take_rows(X_, split.test);
    const Vector test_weights = gather(with_classes(sample_weights_), split.test);
    const Problem test = make_problem(statement_, X_test, gather_rows(targets_, split.test), classes(), test_weights);
    FoldResult fold{.weight = test.rows->total_weight()};
    const auto visit = [&](Index l, const Solution& solution) {
      warn_if_unfinished(solution.report, warn, solution.separating);
      if (l + 1 == std::ssize(lambdas)) fold.last = solution.parameters;
      fold.last_loss = mean_loss(test, solution.parameters);
      if (!(fold.last_loss < infinity)) {
        if (l == 0 || fold.errors.back() < infinity)
          warn(concat("the test loss overflows at lambda = ", lambdas[l],
                      ", which rules that value out: look for an outlying row"));
        return fold.errors.push_back(fold.last_loss = infinity);
      }
      fold.errors.push_back(error_.metric ? metric_error(*error_.metric, solution, X_test, split.test, test_weights)
                                          : error_.times_loss * fold.last_loss);
    };
    if constexpr (is_squared && Stated::is_auto && Stated::penalty_kind == PenaltyKind::even_l2) {
      if (train.outputs() == 1) {
        detail::follow_ridge_path(train, lambdas, visit);
        return fold;
      }
    }
    detail::follow_path(train, lambdas, erased(statement_.optimizer), {}, visit);
    return fold;
  }

  /// On the `rows` whose copy is `X_test`. A classifier's labels are here the positions of its classes.
  [[nodiscard]] double metric_error(Metric metric, const Solution& solution, const auto& X_test, const Indices& rows,
                                    const Vector& weights) const {
    const Indices order = identity_order(classes());
    const auto model = make_model<double, Eigen::Dynamic>(statement_, std::vector<double>(order.begin(), order.end()),
                                                          solution, nullptr);
    const double value = score(model, X_test, gather_rows(response_.targets, rows), metric, weights,
                               {.offset = entries_at(options_.offset, rows)});
    return is_error(metric) ? value : 1 - value;
  }

  Stated statement_;
  const Data& X_;
  const FitOptions& options_;
  ErrorKind error_;
  FitScope scope_;
  ResponseOf<Stated, Y> response_;
  Matrix targets_;  // with the offset
  Vector sample_weights_;
  Problem all_;
};

}  // namespace ridgeline::detail
