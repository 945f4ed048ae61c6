#pragma once

#include <ridgeline/core/survival.hpp>
#include <ridgeline/models/linear_regressor.hpp>

namespace ridgeline {

/// What comes with the rows whose survival is asked for.
struct SurvivalOptions {
  [[no_unique_address]] detail::ByName by_name{};
  Eigen::VectorXd offset{};
  /// One for each row, if the fit had several.
  Numbers strata{};
};

namespace detail {

Matrix survival_at(const Origin& origin, const Vector& scores, const Vector& times, const Vector& strata);
Vector median_times(const Origin& origin, const Vector& scores, const Vector& strata);

}  // namespace detail

/// A model of hazards, with their baseline. It predicts each row's hazard relative to that of the average fitted row.
template <class Model>
class SurvivalModel : public Model {
 public:
  SurvivalModel() = default;

  /// The chance that a row has had no event by a time, with a row for each of X and a column for each of the `times`.
  /// After the last event of the fit it stays level.
  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixXd survival(const Data& X, const Numbers& times,
                                         const SurvivalOptions& options = {}) const {
    return detail::survival_at(origin(), this->linear_predictor(X, {.offset = options.offset}), times, options.strata);
  }

  /// The first time at which that chance is a half or less. It is infinite if the fit saw no such time.
  template <DesignMatrix Data>
  [[nodiscard]] Eigen::VectorXd median_time(const Data& X, const SurvivalOptions& options = {}) const {
    return detail::median_times(origin(), this->linear_predictor(X, {.offset = options.offset}), options.strata);
  }

 private:
  friend detail::Access;

  explicit SurvivalModel(Model model) : Model(std::move(model)) {
    if (!origin().own || !origin().own->times) detail::reject("this model has no baseline hazard");
  }

  [[nodiscard]] const detail::Origin& origin() const { return detail::Access::origin<Model>(*this); }

  [[nodiscard]] SurvivalModel with_parameters(const Eigen::MatrixXd& W, Report report) const {
    return SurvivalModel(detail::Access::with_parameters<Model>(*this, W, std::move(report)));
  }
};

/// What `CoxLoss` fits. Its `intercept()` only moves the average fitted row to a score of zero.
using CoxModel = SurvivalModel<LinearRegressor<double>>;

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/coupled/baseline.ipp>
#endif
