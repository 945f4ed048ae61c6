#pragma once

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/engine/index_set.hpp>

namespace ridgeline::detail {

class BlockPenalty;
class Objective;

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
  [[nodiscard]] bool holds_zero() const;
  [[nodiscard]] double clamp(Index j, double w) const { return empty() ? w : std::clamp(w, lower[j], upper[j]); }
  [[nodiscard]] bool is_inside(Index j, double w) const { return empty() || (w > lower[j] && w < upper[j]); }

  /// Whether a coefficient at `w` is on a bound that keeps it from moving against this `slope`.
  [[nodiscard]] bool blocks(Index j, double w, double slope) const {
    return !empty() && ((w <= lower[j] && slope >= 0) || (w >= upper[j] && slope <= 0));
  }
};

/// A penalty or constraint on the p x K coefficients other than the elastic net. Its value and its proximal map
/// are enough for first-order methods.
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

  // A sum of norms of groups gives both of these, and proximal Newton then takes it. For other penalties they are null.

  [[nodiscard]] virtual const std::vector<FeatureGroup>* groups() const { return nullptr; }
  /// The penalty for an objective whose columns are these features.
  [[nodiscard]] virtual std::shared_ptr<BlockPenalty> blocks(Objective&, IndexSet /*features*/) const {
    return nullptr;
  }
};

[[noreturn]] void reject_scalar_prox();
void check_equal_steps(const Matrix& step);

/// Any penalty, as solvers see it: the multipliers of |w_j| and of w_j^2 / 2, and perhaps a penalty of another kind.
struct PenaltyWeights {
  Vector l1;
  Vector l2;
  std::shared_ptr<const CustomPenalty> custom{};
  Box box{};

  /// Whether the two multipliers say everything.
  [[nodiscard]] bool is_plain() const { return custom == nullptr && box.empty(); }
  [[nodiscard]] bool is_zero() const;
  [[nodiscard]] bool couples_outputs() const { return custom != nullptr && custom->couples_outputs(); }
  [[nodiscard]] const std::vector<FeatureGroup>* groups() const {
    return custom != nullptr ? custom->groups() : nullptr;
  }

  /// Positive for each feature whose coefficients have a cost, and else zero.
  [[nodiscard]] Vector on_features() const;

  /// The bounds stay as they are.
  [[nodiscard]] PenaltyWeights times(double factor) const;
};

/// `given`, which has an entry for each feature; or if it is empty, `otherwise` for each.
Vector for_each_feature(const char* name, const Vector& given, Index features, double otherwise);

/// What the type of a penalty says about it. `even_l2` is an elastic net that a statement promises has no L1 term.
enum class PenaltyKind { even_l2, elastic_net, groups, prox_only };

constexpr bool is_elastic_net(PenaltyKind kind) {
  return kind == PenaltyKind::even_l2 || kind == PenaltyKind::elastic_net;
}

/// A penalty of the library's specializes this, and overloads `check_penalty` and `penalty_weights`.
template <class P>
inline constexpr PenaltyKind kind_of = PenaltyKind::prox_only;

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/penalty_weights.ipp>
#endif
