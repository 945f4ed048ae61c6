#pragma once

#include <ridgeline/engine/svm.hpp>
#include <ridgeline/general/fit.hpp>
#include <ridgeline/losses/hinge_loss.hpp>
#include <ridgeline/models/svm_classifier.hpp>

namespace ridgeline {

/// The loss of a `LinearSVM`.
enum class SVMLoss { hinge, squared_hinge };

/// A support vector machine: minimizes, with y = -1 or +1 and S the sum of the weights s,
///
///     sum_i s_i max(0, 1 - y_i (w.x_i + b)) / S + lambda |w|^2 / 2,   or the same with each loss squared.
///
///     auto model = ridgeline::LinearSVM{.lambda = 1e-3}.fit(X, labels);
///     model.support(); model.margin();
///
/// `lambda = 0` asks for the hard margin: the widest slab that holds no row. If there is none, the status is
/// `inseparable`. More than two classes are fitted each against the rest.
template <Optimizer Method = Auto>
struct LinearSVM {
  [[no_unique_address]] detail::ByName by_name{};
  /// Left out, it is 1e-4, and a column whose range is under 1 is penalized as if it were stretched to 1.
  FromData<double> lambda = detail::left_out(1e-4);
  SVMLoss loss = SVMLoss::hinge;
  bool fit_intercept = true;
  /// One for each feature, never renormalized; empty for ones. Zero leaves a feature unpenalized.
  Eigen::VectorXd penalty_factors{};
  ClassWeights class_weights{};
  Method optimizer{};

  static void list_settings(auto& self, auto& list) {
    list("lambda", self.lambda)("loss", self.loss)("fit_intercept", self.fit_intercept);
    list("penalty_factors", self.penalty_factors)("class_weights", self.class_weights)("optimizer", self.optimizer);
  }

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] SVMClassifier<detail::ScalarOf<Data>, detail::LabelOf<Y>> fit(const Data& X, const Y& y,
                                                                              const FitOptions& options = {}) const {
    return loss == SVMLoss::hinge ? fit_with(HingeLoss{}, X, y, options) : fit_with(SquaredHingeLoss{}, X, y, options);
  }

  /// On `Chunks` or a `Shard`, for the squared hinge. No rows are kept, so the model is a plain `LinearClassifier`.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    if (loss != SVMLoss::squared_hinge || lambda == 0)
      detail::reject("rows that are not in memory need loss = SVMLoss::squared_hinge and lambda > 0");
    return fit_source(statement(SquaredHingeLoss{}), rows, options);
  }

 private:
  friend detail::Access;

  template <Loss L>
  [[nodiscard]] detail::L2Statement<L, Method> statement(L chosen) const {
    return {.loss = chosen,
            .penalty = {.lambda = lambda, .penalty_factors = penalty_factors},
            .lambda_rule = detail::rule_of(lambda, detail::LambdaRule::stretched),
            .fit_intercept = fit_intercept,
            .class_weights = class_weights,
            .optimizer = optimizer};
  }

  [[nodiscard]] auto with_statement(const auto& f) const {
    return loss == SVMLoss::hinge ? f(statement(HingeLoss{})) : f(statement(SquaredHingeLoss{}));
  }

  template <Loss L, DesignMatrix Data, Labels Y>
  [[nodiscard]] SVMClassifier<detail::ScalarOf<Data>, detail::LabelOf<Y>> fit_with(L chosen, const Data& X, const Y& y,
                                                                                   const FitOptions& options) const {
    using namespace detail;
    const Fit fit(statement(chosen), X, y, options);
    auto [solution, support] = solve_svm(fit.problem, lambda, penalty_factors, erased(optimizer), options);
    return {fit.model(std::move(solution)), std::move(support)};
  }
};

}  // namespace ridgeline
