#pragma once

#include <ridgeline/general/path.hpp>
#include <ridgeline/selection/error_curve.hpp>
#include <ridgeline/selection/grid_ends.hpp>

namespace ridgeline::detail {

/// The mean loss on the rows of `test` under parameters `W`, reading only the features that have a coefficient.
inline double mean_loss(const Problem& test, const Matrix& W) {
  const Index p = test.rows->features();
  const Indices used = positive_entries(W.topRows(p).cwiseAbs().rowwise().sum());
  Indices rows = used;
  rows.push_back(p);
  return test.row_loss().value(test.design().times(used, gather_rows(W, rows)));
}

/// The errors at some penalties.
struct MeasuredGrid {
  ErrorCurve curve;
  /// For each penalty, parameters near its fit, or else an empty matrix.
  std::vector<Matrix> starts = std::vector<Matrix>(curve.lambdas.size());
};

inline MeasuredGrid joined(MeasuredGrid first, MeasuredGrid second) {
  const auto append = [](auto& list, auto& more) { std::move(more.begin(), more.end(), std::back_inserter(list)); };
  append(first.curve.lambdas, second.curve.lambdas);
  append(first.curve.errors, second.curve.errors);
  append(first.curve.standard_errors, second.curve.standard_errors);
  append(first.starts, second.starts);
  return first;
}

/// Chooses the multiple of a statement's penalty by cross-validation, for any loss with one part: follow the path on
/// each fold's training rows, measure the mean loss on its test rows, and fit all rows at the best value. The arguments
/// must outlive this object.
template <class Stated, DesignMatrix Data, class Y>
class LambdaChoice {
  using Solvers = typename Stated::template Solvers<Data>;
  static constexpr bool is_squared = Stated::loss_properties.is_quadratic;

 public:
  LambdaChoice(const Stated& at_one, const Data& X, const Y& y, const FitOptions& options)
      : statement_(at_one),
        X_(X),
        options_(options),
        scope_(options),
        response_(checked_response(at_one, X, y)),
        sample_weights_(checked_weights(options.weights, X.rows())) {
    check_one_output(response_.targets, "choosing lambda needs");
    all_ = problem_with(sample_weights_);
  }

  /// The problem on all rows, at lambda = 1.
  [[nodiscard]] const Problem& problem() const { return all_; }

  /// The same with other sample weights. A row without weight is left out, and a dense X is not copied.
  [[nodiscard]] Problem problem_with(const Vector& sample_weights) const {
    return make_problem(statement_, X_, response_.targets, classes(), with_classes(sample_weights));
  }

  /// The model at the best of `lambdas`, by these folds. The errors of the squared loss are mean squares, which are
  /// twice the loss.
  [[nodiscard]] auto choose(const std::vector<double>& lambdas, bool may_extend, const Folds& folds,
                            bool one_standard_error) const {
    const Splits splits = splits_for(folds, Vector(flat(response_.targets)), Stated::classifies);
    check_rows("the list of folds", splits.rows(), X_.rows());
    return choose_by([&](const std::vector<double>& some) { return measure(some, splits); }, lambdas, may_extend,
                     one_standard_error);
  }

  /// The same with errors from `measure`. If the error could still fall beyond an end of the grid, the grid grows there
  /// if it `may_extend`, for which it must fall in equal ratios. Otherwise the user is warned.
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
    return refit(std::move(grid), one_standard_error);
  }

 private:
  [[nodiscard]] bool could_fall_below(const MeasuredGrid& grid) const {
    const GridEnd end(grid.curve, true);
    if (!end.is_open()) return false;
    if (end.slopes_down()) return true;
    if (!can_drop_penalty(all_) && !may_hold_back(all_, end.lambda(), end.error())) return false;
    const Auto rough{.tolerance = 1e-6, .max_iterations = 100};
    const Solution fit = Solvers::solve(all_.with_penalty_times(end.lambda()), rough, grid.starts.back(), {});
    if (holds_back(all_, fit.parameters, end.error() / (is_squared ? 2 : 1))) return true;
    if (!can_drop_penalty(all_)) return false;
    const Solution free = Solvers::solve(all_.with_penalty_times(0), rough, fit.parameters, {});
    const auto loss_of = [&](const Solution& solution) {
      return all_.row_loss().value(all_.scores_at(solution.parameters));
    };
    return free.report.status == Status::converged && gains_without_penalty(all_, loss_of(free), loss_of(fit));
  }

  [[nodiscard]] bool could_fall_above(const ErrorCurve& curve, bool may_extend) const {
    const GridEnd end(curve, false);
    if (!end.is_open() || !(end.slopes_down() || (may_extend && end.is_near_best() && l2_is_weak(all_, end.lambda()))))
      return false;
    // Once an L1 penalty has zeroed every coefficient, a larger one changes nothing.
    return all_.penalty.l1.sum() == 0 || end.lambda() < (1 - least_fall) * AnySolvers::largest_lambda(all_);
  }

  /// The model of all rows at the lambda that the curve favours.
  [[nodiscard]] auto refit(MeasuredGrid grid, bool one_standard_error) const {
    const std::size_t chosen = one_standard_error ? grid.curve.within_one_standard_error() : grid.curve.best();
    const double lambda = grid.curve.lambdas[chosen];
    Matrix start = checked_start(options_.start, X_.cols(), all_.outputs());
    if (start.size() == 0 && Stated::is_auto) start = std::move(grid.starts[chosen]);
    // Stated afresh, it is the very fit that the estimator itself makes at that lambda.
    Stated best = statement_;
    best.penalty.lambda = lambda;
    const Problem problem = make_problem(best, X_, response_.targets, classes(), with_classes(options_.weights));
    Solution solution =
        Latch({}).run([&] { return Solvers::solve(problem, erased(best.optimizer), start, options_.on_iteration); });
    auto model = make_model<ScalarOf<Data>, 1>(best, response_.classes, std::move(solution), options_.warn);
    return CrossValidated<decltype(model)>(std::move(model), lambda, std::move(grid.curve));
  }

  [[nodiscard]] MeasuredGrid measure(const std::vector<double>& lambdas, const Splits& splits) const {
    if constexpr (is_squared && Stated::is_auto && Stated::penalty_kind == PenaltyKind::elastic_net) {
      if (const auto found = Solvers::fold_errors_by_gram(all_, splits, lambdas)) {
        MeasuredGrid grid{make_curve(lambdas, found->errors, found->weights)};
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

  [[nodiscard]] MeasuredGrid measure_by_paths(const std::vector<double>& lambdas, const Splits& splits) const {
    const Vector scoring_weights = with_classes(sample_weights_);
    Matrix errors(splits.size(), std::ssize(lambdas));
    Vector shares(splits.size());
    Matrix last;
    Index fold = 0;  // those without a test row that has weight are skipped
    for_splits(splits, sample_weights_, options_.warn, [&](const Split& split, const Warn& warn) {
      if (fold > 0 && Heartbeat::is_refused()) return;
      Index reached = 0;
      if constexpr (Stated::classifies) check_all_trained(response_, sample_weights_, split.train);
      Vector training = Vector::Zero(X_.rows());
      for (const Index i : split.train) training[i] = sample_weights_[i];
      const Problem train = problem_with(training);
      const auto X_test = take_rows(X_, split.test);
      const Problem test = make_problem(statement_, X_test, gather_rows(response_.targets, split.test), classes(),
                                        gather(scoring_weights, split.test));

      const auto score = [&](Index l, const Solution& solution) {
        warn_if_unfinished(solution.report, warn, solution.separating);
        if (l + 1 == errors.cols()) last = solution.parameters;
        reached = l + 1;
        errors(fold, l) = (is_squared ? 2 : 1) * mean_loss(test, solution.parameters);
      };
      if constexpr (is_squared && Stated::is_auto && Stated::penalty_kind == PenaltyKind::even_l2) {
        Solvers::follow_ridge_path(train, lambdas, score);
      } else {
        Solvers::follow_path(train, lambdas, erased(statement_.optimizer), {}, score);
      }
      // After a cancellation, the curve has the folds that were finished, or else what the first had reached.
      if (fold > 0 && reached < errors.cols()) return;
      errors.conservativeResize(Eigen::NoChange, reached);
      shares[fold++] = test.rows->total_weight();
    });
    MeasuredGrid grid{make_curve({lambdas.begin(), lambdas.begin() + errors.cols()},
                                 gather_rows(errors, Range{0, fold}), gather(shares, Range{0, fold}))};
    grid.starts.back() = std::move(last);
    return grid;
  }

  Stated statement_;
  const Data& X_;
  const FitOptions& options_;
  FitScope scope_;
  ResponseOf<Stated, Y> response_;
  Vector sample_weights_;
  Problem all_;
};

}  // namespace ridgeline::detail
