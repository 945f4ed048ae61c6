#pragma once

#include <ridgeline/engine/statement.hpp>
#include <ridgeline/inference/coefficient_table.hpp>
#include <ridgeline/inference/standard_errors.hpp>
#include <ridgeline/models/origin.hpp>
#include <ridgeline/views/erased_matrix.hpp>
#include <ridgeline/views/erased_response.hpp>

namespace ridgeline::detail {

/// The tolerance of the fits that inference rests on.
inline constexpr Auto exact_fit{.tolerance = 1e-12};

/// What every kind of inference is given: a statement without a penalty, the data, and the settings that all have.
struct InferenceRequest {
  ErasedStatement statement;
  Origin origin;  ///< for the model
  ErasedMatrix X;
  ErasedResponse y;
  Names names;
  FromData<StandardErrors> errors;
  FromData<Index> lags;
  double level;
  Indices absorb;
  FromData<Weighting> weighting;

  /// `response` is checked, and `settings` is the estimator.
  template <class Stated, DesignMatrix Data, class Label>
  static InferenceRequest of(const Stated& statement, const Data& X, const Response<Label>& response,
                             const auto& settings, const FitOptions& options) {
    const Stated given = statement.given(InputForm::of(X, options.offset));
    return {given.erased(),  given.origin(),    ErasedMatrix(X), erased_response(response.targets, response.classes),
            settings.names,  settings.errors,   settings.lags,   settings.level,
            settings.absorb, settings.weighting};
  }
};

}  // namespace ridgeline::detail
