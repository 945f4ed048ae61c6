#pragma once

#include <ridgeline/engine/small_fit.hpp>
#include <ridgeline/general/make_model.hpp>
#include <ridgeline/general/statement.hpp>

namespace ridgeline::detail {

/// The steps of every linear estimator's `fit`: check the data and state the problem, solve it, and make the model. An
/// estimator that returns more than coefficients takes the steps one by one. The arguments must outlive this object.
template <class Stated, DesignMatrix Data, class Y>
class Fit {
 public:
  /// `estimate` finds the scale of a loss that leaves it out.
  Fit(const Stated& statement, const Data& X, const Y& y, const FitOptions& options,
      double (*estimate)(Problem&, const OpenScale&) = estimate_scale)
      : statement_(statement.given(InputForm::of(X, options.offset))), options_(options), scope_(options) {
    auto response = checked_response(statement, X, y);
    const Vector weights = row_weights(response, options.weights, statement.class_weights);
    classes_ = std::move(response.classes);
    problem = make_problem(statement_, X, Stated::with_offset(std::move(response.targets), options.offset),
                           std::ssize(classes_), weights);
    statement_.settle_scale([&](const ErasedStatement& open) { return estimate(problem, *open.scale); });
  }

  Problem problem;

  [[nodiscard]] const Stated& statement() const { return statement_; }
  [[nodiscard]] const auto& classes() const { return classes_; }

  [[nodiscard]] Matrix start() const { return checked_start(options_.start, problem.features(), problem.outputs()); }

  /// Goes on in engine/solve/solve.ipp.
  [[nodiscard]] Solution solve() const {
    return detail::solve(problem, erased(statement_.optimizer), start(), options_.on_iteration);
  }

  [[nodiscard]] auto model(Solution solution) const {
    return make_model<ScalarOf<Data>, outputs_of<Y>>(statement_, classes_, std::move(solution), options_.warn);
  }

 private:
  Stated statement_;
  const FitOptions& options_;
  FitScope scope_;
  decltype(ResponseOf<Stated, Y>::classes) classes_;
};

/// The solution, if the short cut for small least-squares problems takes this one.
template <class Stated, DesignMatrix Data, class Y>
std::optional<Solution> solve_if_small([[maybe_unused]] const Stated& statement, [[maybe_unused]] const Data& X,
                                       [[maybe_unused]] const Y& y, [[maybe_unused]] const FitOptions& options) {
  if constexpr (Stated::loss_properties.is_quadratic && Stated::is_auto && is_elastic_net(Stated::penalty_kind) &&
                Dense<Data> && outputs_of<Y> == 1) {
    if (std::ssize(y) == X.rows() &&
        is_small_fit(X.rows(), X.cols(), statement.penalty, statement.optimizer, options)) {
      statement.check();
      return solve_small_fit(DenseView(X), checked_targets(y, X.rows()), statement.penalty.lambda,
                             statement.lambda_rule == LambdaRule::stretched, statement.sum_factor,
                             statement.fit_intercept, statement.optimizer);
    }
  }
  return std::nullopt;
}

/// All the steps at once.
template <class Stated, DesignMatrix Data, class Y>
auto fit_linear(const Stated& statement, const Data& X, const Y& y, const FitOptions& options) {
  if constexpr (!Stated::classifies) {
    if (auto solution = solve_if_small(statement, X, y, options))
      return make_model<ScalarOf<Data>, outputs_of<Y>>(statement, std::vector<double>(), std::move(*solution),
                                                       options.warn);
  }
  const Fit fit(statement, X, y, options);
  return fit.model(fit.solve());
}

/// The `fit` of a linear classifier that minimizes no loss: check the data, call `train(design, codes, class count)`,
/// and return a model. `codes` holds the position of each kept row's class.
template <DesignMatrix Data, Labels Y>
ClassifierOf<Data, Y> fit_classifier(const Data& X, const Y& y, bool fit_intercept, Link link,
                                     const FitOptions& options, const auto& train) {
  const FitScope scope(options);
  check_not_empty(X.rows(), X.cols());
  auto response = encode_labels(y, X.rows());
  if (link != Link::none) check_no_offset(options.offset, "a generative classifier");
  check_offset(options.offset, X.rows());
  if (options.offset.size() > 0) check_offset_suits(binary_problems(std::ssize(response.classes)));
  const auto design = make_design(X, row_weights(response, options.weights, {}), fit_intercept);
  Solution solution =
      train(design, Vector(kept_rows_of(std::move(response.targets), *design)), std::ssize(response.classes));
  warn_if_unfinished(solution.report, options.warn);
  return make_classifier<ScalarOf<Data>>(std::move(response.classes), std::move(solution), link,
                                         {InputForm::of(X, options.offset)});
}

}  // namespace ridgeline::detail
