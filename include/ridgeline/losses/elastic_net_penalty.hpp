#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline {

/// lambda * sum_j f_j (l1_ratio |w_j| + (1 - l1_ratio) w_j^2 / 2). It may also bound each coefficient.
/// The intercept is never penalized or bounded.
///
///     ridgeline::LinearEstimator{.penalty = {.lower = Eigen::VectorXd::Zero(p)}}.fit(X, y);  // non-negative least
///     squares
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
};

namespace detail {

/// Features whose coefficients cost `weight` times their norm.
struct FeatureGroup {
  Indices features;
  double weight;
};

/// The bounds on each feature's coefficients. Both are empty if none is finite.
struct Box {
  Vector lower{};
  Vector upper{};

  [[nodiscard]] bool empty() const { return lower.size() == 0; }
  [[nodiscard]] double low(Index j) const { return empty() ? -infinity : lower[j]; }
  [[nodiscard]] double high(Index j) const { return empty() ? infinity : upper[j]; }
  [[nodiscard]] bool bounds(Index j) const { return low(j) > -infinity || high(j) < infinity; }
  [[nodiscard]] bool holds_zero() const { return empty() || (lower.maxCoeff() <= 0 && upper.minCoeff() >= 0); }
  [[nodiscard]] double clamp(Index j, double w) const { return empty() ? w : std::clamp(w, lower[j], upper[j]); }
  [[nodiscard]] bool is_inside(Index j, double w) const { return empty() || (w > lower[j] && w < upper[j]); }

  /// Whether a coefficient at `w` is on a bound that keeps it from moving against this `slope`.
  [[nodiscard]] bool blocks(Index j, double w, double slope) const {
    return !empty() && ((w <= lower[j] && slope >= 0) || (w >= upper[j] && slope <= 0));
  }
};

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
  /// May be null if nothing is left.
  [[nodiscard]] virtual std::shared_ptr<const CustomPenalty> times(double factor) const = 0;
  /// Null unless this is a sum of norms of groups, for which there is a faster method.
  [[nodiscard]] virtual const std::vector<FeatureGroup>* groups() const { return nullptr; }
};

[[noreturn]] inline void reject_scalar_prox() {
  reject("AdaGrad, RMSProp and Adam need a penalty whose prox takes a matrix of steps");
}

inline void check_equal_steps(const Matrix& step) {
  if (!(step.array() == step(0)).all()) reject_scalar_prox();
}

/// Any penalty, as solvers see it: the multipliers of |w_j| and of w_j^2 / 2, and perhaps a penalty of another kind.
struct PenaltyWeights {
  Vector l1;
  Vector l2;
  std::shared_ptr<const CustomPenalty> custom{};
  Box box{};

  /// Whether the two multipliers say everything.
  [[nodiscard]] bool is_plain() const { return custom == nullptr && box.empty(); }
  [[nodiscard]] bool is_zero() const { return is_plain() && l1.sum() + l2.sum() == 0; }
  [[nodiscard]] bool couples_outputs() const { return custom != nullptr && custom->couples_outputs(); }
  [[nodiscard]] const std::vector<FeatureGroup>* groups() const {
    return custom != nullptr ? custom->groups() : nullptr;
  }

  /// Positive for each feature whose coefficients have a cost, and else zero.
  [[nodiscard]] Vector on_features() const {
    if (custom == nullptr) return l1 + l2;
    if (groups() == nullptr) return Vector::Ones(l1.size());
    Vector weights = Vector::Zero(l1.size());
    for (const FeatureGroup& group : *groups()) {
      for (const Index j : group.features) weights[j] = group.weight;
    }
    return weights;
  }

  /// The bounds stay as they are.
  [[nodiscard]] PenaltyWeights times(double factor) const {
    return {factor * l1, factor * l2, custom != nullptr ? custom->times(factor) : nullptr, box};
  }
};

inline void check_penalty(const ElasticNetPenalty& penalty) {
  check_nonnegative("lambda", penalty.lambda);
  check_fraction("l1_ratio", penalty.l1_ratio);
}

/// `given`, which has an entry for each feature; or if it is empty, `otherwise` for each.
inline Vector for_each_feature(const char* name, const Vector& given, Index features, double otherwise) {
  if (given.size() == 0) return Vector::Constant(features, otherwise);
  if (given.size() != features) reject(name, " has ", given.size(), " entries but X has ", features, " columns");
  return given;
}

inline Box box_of(const ElasticNetPenalty& penalty, Index features) {
  if (penalty.lower.size() + penalty.upper.size() == 0) return {};
  Box box{for_each_feature("lower", penalty.lower, features, -infinity),
          for_each_feature("upper", penalty.upper, features, infinity)};
  bool bounds_any = false;
  for (Index j = 0; j < features; ++j) {
    if (!(box.low(j) <= box.high(j) && box.low(j) < infinity && box.high(j) > -infinity))
      reject("no coefficient of ", at_column(j), " lies between lower = ", box.low(j), " and upper = ", box.high(j));
    bounds_any = bounds_any || box.bounds(j);
  }
  return bounds_any ? box : Box{};
}

/// `levels` are those of X's categoricals, which only a penalty on groups needs.
inline PenaltyWeights penalty_weights(const ElasticNetPenalty& penalty, Index features,
                                      const Indices& /*levels*/ = {}) {
  check_penalty(penalty);
  const Vector factors = for_each_feature("penalty_factors", penalty.penalty_factors, features, 1);
  check_nonnegative("penalty_factors", factors);
  return {penalty.lambda * penalty.l1_ratio * factors, penalty.lambda * (1 - penalty.l1_ratio) * factors, nullptr,
          box_of(penalty, features)};
}

}  // namespace detail
}  // namespace ridgeline
