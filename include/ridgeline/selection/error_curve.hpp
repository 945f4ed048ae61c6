#pragma once

// What the estimators that choose their own penalty share.

#include <ridgeline/models/cross_validated.hpp>
#include <ridgeline/selection/cross_validate.hpp>

namespace ridgeline {

namespace detail {

/// `errors` has a row for each fold and a column for each lambda.
inline ErrorCurve make_curve(std::vector<double> lambdas, const Matrix& errors, ConstView weights) {
  ErrorCurve curve{.lambdas = std::move(lambdas)};
  for (Index l = 0; l < errors.cols(); ++l) {
    const auto [mean, standard_error] = summarize(column(errors, l), weights);
    curve.errors.push_back(mean);
    curve.standard_errors.push_back(std::isnan(standard_error) ? 0.0 : standard_error);
  }
  return curve;
}

/// Gives a split's mean test error at each lambda. Its options give the test rows no weight, so X is not copied.
using PathErrors = FunctionRef<std::vector<double>(const Split&, const FitOptions&)>;

/// A fold counts by the sum of its `scoring_weights`.
inline ErrorCurve validate_path(std::vector<double> lambdas, const Splits& splits, const Vector& scoring_weights,
                                const FitOptions& options, PathErrors errors_of) {
  const Vector weights = checked_weights(options.weights, scoring_weights.size());
  std::vector<double> errors;
  std::vector<double> shares;
  for_splits(splits, weights, options.warn, [&](const Split& split, const Warn& warn) {
    FitOptions training{.weights = zeros(weights.size()), .warn = warn};
    for (const Index i : split.train) training.weights[i] = weights[i];
    const std::vector<double> own = errors_of(split, training);
    errors.insert(errors.end(), own.begin(), own.end());
    shares.push_back(sum_of(gather(scoring_weights, split.test)));
  });
  const Matrix table = transposed(to_matrix({errors.data(), std::ssize(errors)}, std::ssize(lambdas)));
  return make_curve(std::move(lambdas), table, {shares.data(), std::ssize(shares)});
}

inline Index chosen_place(const ErrorCurve& curve, bool one_standard_error) {
  return static_cast<Index>(one_standard_error ? curve.within_one_standard_error() : curve.best());
}

template <Targets Y>
Vector single_target(const Y& y, Index rows) {
  const Matrix targets = checked_targets(y, rows);
  if (targets.cols() != 1) reject("choosing lambda needs one output, but y has ", targets.cols(), " columns");
  return to_vector(targets);
}

/// The mean squared error on the `test` rows of each of `count` linear regressors.
template <DesignMatrix Data, class ModelAt>
std::vector<double> squared_errors(const Data& X, const Vector& y, const Vector& weights, const Indices& test,
                                   Index count, const ModelAt& model_at) {
  const auto X_test = take_rows(X, test);
  const Vector y_test = gather(y, test);
  const Vector shares = gather(weights, test);
  std::vector<double> errors(count);
  for (Index l = 0; l < count; ++l) errors[l] = mean_squared_error(y_test, model_at(l).predict(X_test), shares);
  return errors;
}

}  // namespace detail
}  // namespace ridgeline
