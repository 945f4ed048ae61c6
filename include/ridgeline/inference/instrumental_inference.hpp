#pragma once

#include <ridgeline/engine/inference_request.hpp>
#include <ridgeline/models/interval_regressor.hpp>
#include <ridgeline/regression/least_squares.hpp>

namespace ridgeline {

/// How well the instruments predict one endogenous column.
struct FirstStage {
  std::string name;
  /// That their coefficients are all zero, under the kind of errors that was asked for.
  JointTest test;
  /// The classical F of what they predict beyond the other endogenous columns (Sanderson and Windmeijer, 2016).
  double conditional_f = 0;

  /// Under an F of 10, estimates lean toward those of least squares, and intervals are too narrow.
  [[nodiscard]] bool is_weak() const { return test.statistic < 10 || !(conditional_f >= 10); }
};

/// What `InstrumentalInference::fit` returns. The instruments have no terms.
class InstrumentalSummary : public CoefficientTable {
 public:
  /// It takes the same X, and has zero coefficients for the instruments.
  [[nodiscard]] IntervalRegressor model() const { return model_; }
  /// The observations less the number of terms and of absorbed effects.
  [[nodiscard]] double residual_freedom() const { return residual_freedom_; }
  [[nodiscard]] double residual_deviation() const { return std::sqrt(model_.noise()); }
  /// In the order of the columns.
  [[nodiscard]] std::vector<FirstStage> first_stages() const { return first_stages_; }
  /// The F of the first of those.
  [[nodiscard]] double first_stage_f() const { return first_stages_.at(0).test.statistic; }
  /// Sargan's test that the instruments agree. Nothing unless they outnumber the endogenous columns.
  [[nodiscard]] std::optional<JointTest> overidentification() const { return overidentification_; }

  friend std::ostream& operator<<(std::ostream& out, const InstrumentalSummary& s);

 private:
  friend struct InstrumentalInference;

  explicit InstrumentalSummary(detail::TableParts table) : CoefficientTable(std::move(table)) {}

  static InstrumentalSummary of(const detail::InferenceRequest& request, const detail::Indices& endogenous,
                                const detail::Indices& instruments, const FitOptions& options);

  IntervalRegressor model_;
  double residual_freedom_ = 0;
  std::vector<FirstStage> first_stages_;
  std::optional<JointTest> overidentification_;
};

/// Two-stage least squares, for columns that are correlated with the noise. X has those, their instruments, and any
/// other columns.
///
///     std::cout << ridgeline::InstrumentalInference{.endogenous = {0}, .instruments = {2, 3}}.fit(X, y);
struct InstrumentalInference {
  [[no_unique_address]] detail::ByName by_name{};
  /// Of all columns of X; empty for x0, x1, ...
  Names names{};
  /// Columns of X. An instrument affects y only through the endogenous columns, and there must be at least as many.
  std::vector<Eigen::Index> endogenous{};
  std::vector<Eigen::Index> instruments{};
  /// The rest are as in `LeastSquaresInference`.
  FromData<StandardErrors> errors = detail::left_out(StandardErrors::classical);
  FromData<Eigen::Index> lags = detail::left_out<Eigen::Index>(0);
  std::vector<Eigen::Index> absorb{};
  bool fit_intercept = true;
  FromData<Weighting> weighting = detail::left_out(Weighting::precision);
  double level = 0.95;

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] InstrumentalSummary fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const auto statement = Access::statement(LeastSquares<>{.fit_intercept = fit_intercept, .optimizer = exact_fit});
    return InstrumentalSummary::of(
        InferenceRequest::of(statement, X, checked_response(statement, X, y), *this, options), endogenous, instruments,
        options);
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/instrumental_inference.ipp>
#endif
