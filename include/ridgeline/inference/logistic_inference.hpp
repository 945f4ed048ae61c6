#pragma once

#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/inference/coefficient_table.hpp>
#include <ridgeline/solvers/posterior.hpp>

namespace ridgeline {

/// What `LogisticInference::fit` returns.
template <std::floating_point Scalar, class Label>
class LogisticSummary : public CoefficientTable {
 public:
  [[nodiscard]] LinearClassifier<Scalar, Label> model() const { return model_; }
  /// Minus twice the log likelihood, of the fit and of the best one with all slopes zero.
  [[nodiscard]] double deviance() const { return deviance_; }
  [[nodiscard]] double null_deviance() const { return null_deviance_; }

  friend std::ostream& operator<<(std::ostream& out, const LogisticSummary& s) {
    return out << static_cast<const CoefficientTable&>(s) << "\nLog odds of "
               << detail::describe_label<Label>(s.model_.classes()[1], 1) << "; deviance "
               << detail::padded(s.deviance_, 6) << ", against " << detail::padded(s.null_deviance_, 6)
               << " with no features\n";
  }

 private:
  friend struct LogisticInference;

  LogisticSummary(CoefficientTable table, LinearClassifier<Scalar, Label> model, double deviance, double null_deviance)
      : CoefficientTable(std::move(table)),
        model_(std::move(model)),
        deviance_(deviance),
        null_deviance_(null_deviance) {}

  LinearClassifier<Scalar, Label> model_;
  double deviance_;
  double null_deviance_;
};

/// Unpenalized logistic regression with Wald's standard errors, tests and intervals. A weight counts a row that many
/// times. It rejects classes that a hyperplane separates, and columns that are constant or dependent.
struct LogisticInference {
  [[no_unique_address]] detail::ByName by_name{};
  /// Empty for x0, x1, ...
  Names names{};
  bool fit_intercept = true;
  /// Of the intervals.
  double level = 0.95;

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] LogisticSummary<detail::ScalarOf<Data>, detail::LabelOf<Y>> fit(const Data& X, const Y& y,
                                                                                const FitOptions& options = {}) const {
    using namespace detail;
    std::optional<CoefficientTable> table;
    double deviance = 0;
    double null_deviance = 0;
    const auto solve_binary = [&](Design& design, const Vector& codes, Index classes) {
      if (classes > 2) reject("LogisticInference needs two classes, but y has ", classes);
      const Names features = input_names(names, design.features());
      check_memory("the covariance", design.cols(), design.cols(), 4);
      const BoundLoss loss(LogisticLoss{}, design.weights(), signs_of_class(codes, 1));
      const PenaltyWeights none = penalty_weights({}, design.features());
      Solution solution = solve_auto(design, loss, none, {.tolerance = 1e-12},
                                     checked_start(options.start, design.features(), 1), options.on_iteration);
      if (solution.report.status == Status::separable)
        reject("a hyperplane separates the classes, so no estimate is finite and none has a standard error");
      const Vector h =
          product(design.total_weight(), loss.curve_all(design.times(design.from_user(solution.parameters))));
      const Matrix T = inverse_hessian_root(design, h, 0, 1e-4);
      const auto inverse =
          Hessian(design, Curvature(to_matrix(h, h.size())), zeros(design.cols()), design.all_features()).inverse();
      check_identified(features, design.spread(), T, inverse && !inverse->is_deficient());
      table = Access::make<CoefficientTable>(LinearPosterior(to_vector(solution.parameters), design.to_user(T)),
                                             features, fit_intercept, infinity, level);
      deviance = 2 * design.total_weight() * solution.report.objective;
      null_deviance = 2 * design.total_weight() * solution.null_value;
      return solution;
    };
    auto model = fit_classifier(X, y, fit_intercept, {}, Link::logistic, options, solve_binary);
    return {std::move(*table), std::move(model), deviance, null_deviance};
  }
};

}  // namespace ridgeline
