#pragma once

#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/engine/inference_request.hpp>
#include <ridgeline/losses/logistic_loss.hpp>

namespace ridgeline {
namespace detail {

/// All of a `LogisticSummary` that does not need the user's types.
struct LogisticEstimates {
  CoefficientTable table;
  Solution solution;
  double deviance;
  double null_deviance;
};

LogisticEstimates estimate_logistic(const InferenceRequest& request, const FitOptions& options);

void print_log_odds(std::ostream& out, const std::string& of_class, double deviance, double null_deviance);

}  // namespace detail

/// What `LogisticInference::fit` returns.
template <std::floating_point Scalar, class Label>
class LogisticSummary : public CoefficientTable {
 public:
  [[nodiscard]] LinearClassifier<Scalar, Label> model() const { return model_; }
  /// Minus twice the log likelihood, of the fit and of the best one with all slopes zero.
  [[nodiscard]] double deviance() const { return deviance_; }
  [[nodiscard]] double null_deviance() const { return null_deviance_; }

  friend std::ostream& operator<<(std::ostream& out, const LogisticSummary& s) {
    out << static_cast<const CoefficientTable&>(s);
    detail::print_log_odds(out, detail::describe_label<Label>(s.model_.classes()[1], 1), s.deviance_, s.null_deviance_);
    return out;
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
    const auto response = checked_response(statement, X, y);
    auto [table, solution, deviance, null_deviance] =
        estimate_logistic(InferenceRequest::of(statement, X, response, *this, options), options);
    auto model = make_model<ScalarOf<Data>, 1>(statement.given(InputForm::of(X, options.offset)), response.classes,
                                               std::move(solution), options.warn);
    return {std::move(table), std::move(model), deviance, null_deviance};
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/logistic_inference.ipp>
#endif
