#pragma once

#include <ridgeline/engine/choose_lambda.hpp>
#include <ridgeline/general/path.hpp>

namespace ridgeline::detail {

/// The `fit` of every estimator that chooses its own lambda. `at_one` is its statement at lambda = 1.
template <int Outputs = 1, class Stated, DesignMatrix Data, class Y>
auto fit_cross_validated(const Stated& at_one, const Data& X, const Y& y, const LambdaSearch& search,
                         const FitOptions& options) {
  constexpr bool is_squared = Stated::loss_properties.is_quadratic;
  const FitScope scope(options);
  Stated statement = at_one.given(InputForm::of(X, options.offset));
  auto [targets, classes] = checked_response(statement, X, y);
  statement.settle_scale([&, &Y_checked = targets](const ErasedStatement& open) {
    Problem problem = open.problem_on(ErasedMatrix(X).design(options.weights, open.fit_intercept),
                                      Stated::with_offset(Y_checked, options.offset), 0);
    return estimate_scale_for_path(problem, *open.scale);
  });
  OpenStatement open{.at_one = statement.erased(),
                     .is_ridge = is_squared && Stated::penalty_kind == PenaltyKind::even_l2,
                     .is_elastic_net = is_squared && Stated::penalty_kind == PenaltyKind::elastic_net,
                     .loss = statement.origin().loss,
                     .threshold = statement.threshold};
  if constexpr (HasLambda<decltype(statement.penalty)>) {
    open.at = [&](double lambda) {
      Stated other = statement;
      other.penalty.lambda = lambda;
      return other.erased();
    };
  }
  ChosenLambda chosen =
      choose_lambda(open, ErasedMatrix(X), erased_response(std::move(targets), classes), search, options);
  chosen.solution.report.settings.push_back(
      {.name = "lambda", .values = {chosen.lambda}, .source = "by cross-validation"});
  auto model = make_model<ScalarOf<Data>, Outputs>(statement, classes, std::move(chosen.solution), options.warn);
  return CrossValidated<decltype(model)>(std::move(model), chosen.lambda, std::move(chosen.curve));
}

}  // namespace ridgeline::detail
