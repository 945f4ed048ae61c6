#pragma once

#include <ridgeline/inference/glm_summary.hpp>
#include <ridgeline/models/cox_model.hpp>

namespace ridgeline {

/// What `GLMInference` returns for `CoxLoss`. Its `ratios()` are hazard ratios, and its `residuals()` are the
/// martingale ones: each row's event, less the number that the model expects of it.
class CoxSummary : public GLMSummary {
 public:
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the same coefficients, with their baseline
  [[nodiscard]] CoxModel model() const { return model_; }

  /// Of the fitted rows, by their weights.
  [[nodiscard]] double events() const { return events_; }
  [[nodiscard]] double concordance() const { return concordance_; }

  /// Grambsch and Therneau's test that the hazard ratios of these terms stay the same over time, as in R's `cox.zph`. A
  /// categorical's name stands for all its terms, and no name for all terms. It assumes classical errors.
  [[nodiscard]] JointTest proportional_hazards(const Names& names = {}) const;
  [[nodiscard]] JointTest proportional_hazards(const char* name) const { return proportional_hazards(Names{name}); }

  friend std::ostream& operator<<(std::ostream& out, const CoxSummary& s);

 private:
  friend detail::Access;

  CoxSummary(const detail::InferenceRequest& request, const FitOptions& options);
  explicit CoxSummary(detail::CoupledFit&& fit);

  CoxModel model_;
  double events_ = 0;
  double concordance_ = 0;
  // The score for a trend over time in each term's coefficient, and its covariance.
  Eigen::VectorXd trends_;
  detail::Matrix trend_covariance_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/cox_summary.ipp>
#endif
