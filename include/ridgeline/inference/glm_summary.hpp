#pragma once

#include <ridgeline/engine/family.hpp>
#include <ridgeline/engine/inference_request.hpp>
#include <ridgeline/general/make_model.hpp>
#include <ridgeline/models/interval_classifier.hpp>

namespace ridgeline {

class GLMSummary;

namespace detail {

class CoupledFit;

/// The engine's ways to one.
struct GLMSummaries {
  static GLMSummary of_family(const InferenceRequest& request, const Family& family, FromData<bool> estimate_dispersion,
                              const FitOptions& options);

  static GLMSummary of_quantile(const InferenceRequest& request, double quantile, const FitOptions& options);
  static GLMSummary of_softmax(const InferenceRequest& request, const Names& classes, const FitOptions& options);
  static GLMSummary of_ordinal(const InferenceRequest& request, const Names& classes, const FitOptions& options);
  static GLMSummary of_coupled(const CoupledFit& fit, TableParts table);
};

}  // namespace detail

/// What `GLMInference::fit` returns.
class GLMSummary : public CoefficientTable {
 public:
  /// It has a coefficient for every column, absorbed or not.
  [[nodiscard]] IntervalRegressor model() const { return model_; }
  /// Twice the summed loss, of the fit and of the best one with only the intercept and the offset.
  [[nodiscard]] double deviance() const { return deviance_; }
  [[nodiscard]] double null_deviance() const { return null_deviance_; }
  /// The factor on the loss's `variance`: Pearson's estimate, or 1.
  [[nodiscard]] double dispersion() const { return dispersion_; }
  /// The observations less the number of terms and of absorbed effects.
  [[nodiscard]] double residual_freedom() const { return residual_freedom_; }
  [[nodiscard]] std::vector<DroppedLevel> dropped() const { return dropped_; }

  friend std::ostream& operator<<(std::ostream& out, const GLMSummary& s);

 protected:
  /// With the coefficients of the fit.
  template <class Scalar, class Label>
  [[nodiscard]] LinearClassifier<Scalar, Label> classifier(std::vector<Label> classes) const {
    return detail::make_classifier<Scalar>(std::move(classes), solution_, parts().link, origin_);
  }

  [[nodiscard]] CoxModel cox_model() const {
    return detail::Access::make<CoxModel>(
        detail::make_regressor<LinearRegressor<double>>(solution_, Link::log, origin_));
  }

 private:
  friend detail::GLMSummaries;

  explicit GLMSummary(detail::TableParts table) : CoefficientTable(std::move(table)) {}

  IntervalRegressor model_;
  detail::Solution solution_;
  detail::Origin origin_;
  double deviance_ = 0;
  double null_deviance_ = 0;
  double dispersion_ = 1;
  double residual_freedom_ = 0;
  std::vector<DroppedLevel> dropped_;
};

/// The summary of a model of two classes, whose deviance is minus twice the log likelihood.
template <std::floating_point Scalar, class Label>
class LogisticSummary : public GLMSummary {
 public:
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the same coefficients, with their classes
  [[nodiscard]] IntervalClassifier<Scalar, Label> model() const { return classifier_; }

  friend std::ostream& operator<<(std::ostream& out, const LogisticSummary& s) {
    return out << static_cast<const GLMSummary&>(s)
               << detail::caption_of_scores(s.classifier_.link(), detail::names_of_classes(s.classifier_.classes()));
  }

 private:
  friend detail::Access;

  LogisticSummary(GLMSummary summary, std::vector<Label> classes)
      : GLMSummary(std::move(summary)), classifier_(classifier<Scalar>(std::move(classes)), GLMSummary::model()) {}

  IntervalClassifier<Scalar, Label> classifier_;
};

/// The summary of a model of any number of classes. Under softmax the first is the base, whose coefficients are zero,
/// and each other has its own terms, named as in "virginica: (intercept)". Ordered classes share their terms, which
/// follow the thresholds, named as in "low|high".
template <std::floating_point Scalar, class Label>
class MulticlassSummary : public GLMSummary {
 public:
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the base has no model of several scores
  [[nodiscard]] LinearClassifier<Scalar, Label> model() const { return classifier_; }

  friend std::ostream& operator<<(std::ostream& out, const MulticlassSummary& s) {
    return out << static_cast<const GLMSummary&>(s)
               << detail::caption_of_scores(s.classifier_.link(), detail::names_of_classes(s.classifier_.classes()));
  }

 private:
  friend detail::Access;

  MulticlassSummary(GLMSummary summary, std::vector<Label> classes)
      : GLMSummary(std::move(summary)), classifier_(classifier<Scalar>(std::move(classes))) {}

  LinearClassifier<Scalar, Label> classifier_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/glm_summary.ipp>
#include <ridgeline/engine/inference/ordinal_summary.ipp>
#include <ridgeline/engine/inference/quantile_summary.ipp>
#include <ridgeline/engine/inference/softmax_summary.ipp>
#endif
