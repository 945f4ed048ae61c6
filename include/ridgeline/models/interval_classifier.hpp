#pragma once

#include <ridgeline/models/interval_regressor.hpp>
#include <ridgeline/models/linear_classifier.hpp>

namespace ridgeline {

/// A model of two classes that knows its sampling error.
template <std::floating_point Scalar, class Label>
class IntervalClassifier : public LinearClassifier<Scalar, Label> {
 public:
  IntervalClassifier() = default;

  /// `share` has the same coefficients, and predicts the probability of the second class.
  IntervalClassifier(LinearClassifier<Scalar, Label> linear, IntervalRegressor share)
      : LinearClassifier<Scalar, Label>(std::move(linear)), share_(std::move(share)) {}

  /// Of the scores.
  template <DesignMatrix Data>
  [[nodiscard]] Marginal<double> predict_marginal(const Data& X, Noise added = Noise::excluded,
                                                  const PredictOptions& options = {}) const {
    return share_.predict_marginal(X, added, options);
  }

  /// For the probability of the second class.
  template <DesignMatrix Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level = 0.95, FromData<Noise> added = usual_noise,
                                          const PredictOptions& options = {}) const {
    return share_.predict_interval(X, level, added, options);
  }

  template <DesignMatrix Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level, const PredictOptions& options) const {
    return share_.predict_interval(X, level, options);
  }

 private:
  friend detail::Access;

  [[nodiscard]] const IntervalRegressor& state() const { return share_; }

  IntervalRegressor share_;
};

}  // namespace ridgeline
