#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// One group's penalty  |D x|,  where x is its members among a vector of parameters, and the diagonal D has their
/// weights. Those differ because each feature has its own scale, so a timestamp may share a group with an indicator.
class GroupNorm {
 public:
  struct Member {
    Index at;       ///< its place among the parameters
    Index feature;  ///< and among the weights
  };

  /// `weights` must outlive this object.
  GroupNorm(std::vector<Member> members, const Vector& weights) : members_(std::move(members)), weights_(&weights) {}

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] double weight(const Member& m) const { return (*weights_)[m.feature]; }

  [[nodiscard]] double value(const Vector& x) const {
    return norm([&](const Member& m) { return weight(m) * x[m.at]; });
  }

  [[nodiscard]] double dual_norm(const ConstVectorRef& gradient) const {
    return norm([&](const Member& m) { return gradient[m.at] / weight(m); });
  }

  /// Adds to the smooth part's `gradient` at `x` the subgradient that is most opposed to it.
  void add_subgradient(const Vector& x, Vector& gradient) const {
    if (const double size = value(x); size > 0) {
      for (const Member& m : members_) gradient[m.at] += weight(m) * (weight(m) * x[m.at] / size);
      return;
    }
    const double left = 1 - 1 / std::max(dual_norm(gradient), 1.0);
    for (const Member& m : members_) gradient[m.at] *= left;
  }

  /// value(to) - value(from), in a form that keeps the digits of a short step.
  [[nodiscard]] double growth(const Vector& from, const Vector& to) const {
    const double sizes = value(from) + value(to);
    if (sizes == 0) return 0;
    double sum = 0;
    for (const Member& m : members_)
      sum += weight(m) * (to[m.at] + from[m.at]) / sizes * weight(m) * (to[m.at] - from[m.at]);
    return sum;
  }

  /// Replaces `z` by the x that minimizes  |D x| + |x - z|^2 / (2 step).  That is  x_i = z_i t / (t + step d_i^2),
  /// where t = |D x|. Newton's method on  t / |D x| = 1  rises to that t, in one step if the weights are equal.
  void prox(Vector& z, double step) const {
    constexpr int most_steps = 100;  // a few are enough, unless the weights span many powers of ten
    if (!(dual_norm(z) > step)) {
      for (const Member& m : members_) z[m.at] = 0;
      return;
    }
    const auto shrinkage = [&](const Member& m) { return step * weight(m) * weight(m); };
    double t = 0;
    for (const Member& m : members_) t = std::max(t, weight(m) * std::abs(z[m.at]) - shrinkage(m));
    for (int count = 0; count < most_steps; ++count) {
      double squares = 0;
      double slope = 0;
      for (const Member& m : members_) {
        const double ratio = weight(m) * z[m.at] / (t + shrinkage(m));
        squares += ratio * ratio;
        slope += ratio * ratio / (t + shrinkage(m));
      }
      const double rise = (std::sqrt(squares) - 1) * squares / slope;
      if (!(rise > 4 * epsilon * t)) break;
      t += rise;
    }
    for (const Member& m : members_) z[m.at] *= t / (t + shrinkage(m));
  }

 private:
  /// Without overflow or underflow in the squares.
  [[nodiscard]] double norm(const auto& entry) const {
    double largest = 0;
    for (const Member& m : members_) largest = std::max(largest, std::abs(entry(m)));
    if (largest == 0 || largest == infinity) return largest;
    double squares = 0;
    for (const Member& m : members_) {
      const double share = entry(m) / largest;
      squares += share * share;
    }
    return largest * std::sqrt(squares);
  }

  std::vector<Member> members_;
  const Vector* weights_;
};

/// The violations of the conditions of the optimum at `x`, where the smooth part has this `gradient`.
inline Vector group_violations(const std::vector<GroupNorm>& groups, const Vector& x, Vector gradient) {
  for (const GroupNorm& group : groups) group.add_subgradient(x, gradient);
  return gradient;
}

inline double group_growth(const std::vector<GroupNorm>& groups, const Vector& from, const Vector& to) {
  double sum = 0;
  for (const GroupNorm& group : groups) sum += group.growth(from, to);
  return sum;
}

}  // namespace ridgeline::detail
