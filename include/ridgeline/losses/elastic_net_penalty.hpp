#pragma once

#include <ridgeline/core/checks.hpp>

namespace ridgeline {

/// lambda * sum_j f_j (l1_ratio |w_j| + (1 - l1_ratio) w_j^2 / 2). The intercept is never penalized.
struct ElasticNetPenalty {
  [[no_unique_address]] detail::ByName by_name{};
  double lambda = 0;
  /// 0 is a pure L2 penalty, and 1 a pure L1 penalty.
  double l1_ratio = 0;
  /// f, one for each feature and never renormalized; empty for ones. Zero leaves a feature unpenalized.
  Eigen::VectorXd penalty_factors{};
};

namespace detail {

/// A penalty or constraint on the p x K coefficients that solvers know only by its proximal map.
class CustomPenalty {
 public:
  CustomPenalty() = default;
  CustomPenalty(const CustomPenalty&) = default;
  CustomPenalty& operator=(const CustomPenalty&) = default;
  virtual ~CustomPenalty() = default;

  [[nodiscard]] virtual double value(const Matrix& W) const = 0;
  /// Whether it may be more than a sum over the columns of W.
  [[nodiscard]] virtual bool couples_outputs() const = 0;
  /// Whether the steps of `prox` may differ.
  [[nodiscard]] virtual bool takes_any_steps() const = 0;
  /// With a step for each coefficient.
  virtual void prox(Matrix& W, const Matrix& step) const = 0;
};

/// Any penalty, as solvers see it: the multipliers of |w_j| and of w_j^2 / 2, and perhaps a penalty of another kind.
struct PenaltyWeights {
  Vector l1;
  Vector l2;
  std::shared_ptr<const CustomPenalty> custom{};

  [[nodiscard]] bool is_zero() const { return custom == nullptr && l1.sum() + l2.sum() == 0; }
  [[nodiscard]] bool couples_outputs() const { return custom != nullptr && custom->couples_outputs(); }
  /// Only the multipliers are scaled.
  [[nodiscard]] PenaltyWeights times(double factor) const { return {factor * l1, factor * l2, custom}; }
};

inline void check_penalty(const ElasticNetPenalty& penalty) {
  check_nonnegative("lambda", penalty.lambda);
  check_fraction("l1_ratio", penalty.l1_ratio);
}

inline PenaltyWeights penalty_weights(const ElasticNetPenalty& penalty, Index features) {
  check_penalty(penalty);
  Vector factors = penalty.penalty_factors;
  if (factors.size() == 0) factors = Vector::Ones(features);
  if (factors.size() != features) {
    reject("penalty_factors has ", factors.size(), " entries but X has ", features, " columns");
  }
  check_nonnegative("penalty_factors", factors);
  return {penalty.lambda * penalty.l1_ratio * factors, penalty.lambda * (1 - penalty.l1_ratio) * factors};
}

}  // namespace detail
}  // namespace ridgeline
