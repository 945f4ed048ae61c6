#pragma once

#include <ridgeline/engine/penalty_weights.hpp>

namespace ridgeline {

/// lambda * sum_j f_j (l1_ratio |w_j| + (1 - l1_ratio) w_j^2 / 2). It may also bound each coefficient.
/// The intercept is never penalized or bounded.
///
///     // Non-negative least squares:
///     ridgeline::LinearEstimator{.penalty = {.lower = Eigen::VectorXd::Zero(p)}}.fit(X, y);
struct ElasticNetPenalty {
  [[no_unique_address]] detail::ByName by_name{};
  double lambda = 0;
  /// 0 is a pure L2 penalty, and 1 a pure L1 penalty.
  double l1_ratio = 0;
  /// f, one for each feature and never renormalized; empty for ones. Zero leaves a feature unpenalized.
  Eigen::VectorXd penalty_factors{};
  /// The least and the greatest value of each feature's coefficients, which may be infinite; empty for no bound.
  Eigen::VectorXd lower{};
  Eigen::VectorXd upper{};

  static void list_settings(auto& self, auto& list) {
    list("lambda", self.lambda)("l1_ratio", self.l1_ratio)("penalty_factors", self.penalty_factors);
    list("lower", self.lower)("upper", self.upper);
  }
};

namespace detail {

template <>
inline constexpr PenaltyKind kind_of<ElasticNetPenalty> = PenaltyKind::elastic_net;

void check_penalty(const ElasticNetPenalty& penalty);

/// `levels` are those of X's categoricals, which only a penalty on groups needs.
PenaltyWeights penalty_weights(const ElasticNetPenalty& penalty, Index features, const Indices& levels = {});

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/elastic_net_penalty.ipp>
#endif
