#pragma once

#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/engine/inference/estimation.hpp>
#include <ridgeline/losses/logistic_loss.hpp>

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
  StandardErrors errors = StandardErrors::classical;
  /// Of the intervals.
  double level = 0.95;

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] LogisticSummary<detail::ScalarOf<Data>, detail::LabelOf<Y>> fit(const Data& X, const Y& y,
                                                                                const FitOptions& options = {}) const {
    using namespace detail;
    const L2Statement<LogisticLoss, Auto> statement{
        .fit_intercept = fit_intercept, .optimizer = exact_fit, .name = "LogisticInference"};
    Estimation fit(statement, X, y, options, {names, errors, {}, Weighting::frequency, level}, false);
    const double to_deviance = 2 * fit.problem().rows->total_weight();
    return {fit.table(fit.estimates(fit.wald(fit.observed_rows()), 1), infinity), fit.template model<ScalarOf<Data>>(),
            to_deviance * fit.solution().report.objective, to_deviance * fit.solution().null_value};
  }
};

}  // namespace ridgeline
