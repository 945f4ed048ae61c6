#pragma once

#include <ridgeline/engine/coupled/risk_sets.hpp>

namespace ridgeline::detail {

/// The sums over the risk sets of each row's hazard times any value. Their unit is the largest exp(score). If the
/// scores are far apart, each node and each time takes it from its own rows, so that no score is too large or too
/// small.
class HazardSums {
 public:
  /// `sets` must outlive this object.
  HazardSums(const RiskSets& sets, const Vector& weights, const Vector& scores) : sets_(sets) {
    constexpr double widest_in_one_unit = 30;
    const double top = scores.maxCoeff();
    if (top - scores.minCoeff() <= widest_in_one_unit) {
      log_units = Vector::Constant(sets.count(), top);
      hazards_ = weights.array() * (scores.array() - top).exp();
    } else {
      use_own_units(weights, scores);
    }
  }

  Vector log_units;  ///< of each time

  /// In the order of `RiskSets::sum_of`.
  [[nodiscard]] Vector of(Line values) const {
    Vector at_nodes = sets_.at_all_nodes(0);
    for (Index way = 0; way < std::ssize(sets_.links); ++way) {
      values.for_each([sums = at_nodes.data(), link = sets_.links[way].data(), hazard = hazards(way)](
                          Index i, double x) { sums[link[i]] += hazard[i] * x; });
    }
    Vector sums = Vector::Zero(2 * sets_.count());
    double running = 0;
    for (Index j = sets_.nodes() - 1; j >= 0; --j) {
      running = at_nodes[j] + carry(j) * running;
      sums[sets_.sum_of[j]] += lift(j) * running;
    }
    return sums;
  }

  /// The transpose: for each row, its hazard times the `factors` of the sums that it is in.
  [[nodiscard]] Vector by_row(const Vector& factors) const {
    Vector at_nodes = sets_.at_all_nodes(0);
    double carried = 0;
    for (Index j = 0; j < sets_.nodes(); ++j) {
      at_nodes[j] = lift(j) * factors[sets_.sum_of[j]] + carried;
      carried = carry(j) * at_nodes[j];
    }
    Vector sums = Vector::Zero(hazards_.rows());
    for (Index way = 0; way < std::ssize(sets_.links); ++way) {
      const double* hazard = hazards(way);
      for (Index i = 0; i < sums.size(); ++i) sums[i] += hazard[i] * at_nodes[sets_.links[way][i]];
    }
    return sums;
  }

 private:
  void use_own_units(const Vector& weights, const Vector& scores) {
    const Index m = sets_.count();
    const Index nodes = sets_.nodes();
    auto [tops, peaks] = sets_.largest(scores);
    log_units = peaks.head(m).cwiseMax(peaks.tail(m));
    lifts_.resize(nodes);
    for (Index j = 0; j < nodes; ++j) lifts_[j] = tops[j] - log_units[sets_.sum_of[j] % m];
    lifts_ = exponentials(lifts_);
    carries_ = exponentials((tops.tail(nodes) - tops.head(nodes)).cwiseMin(0.0));
    for (Index j = 0; j < nodes; ++j) carries_[j] *= sets_.continues[j];
    hazards_.resize(scores.size(), std::ssize(sets_.links));
    Vector gaps(scores.size());
    for (Index way = 0; way < hazards_.cols(); ++way) {
      for (Index i = 0; i < gaps.size(); ++i) gaps[i] = std::min(scores[i] - tops[sets_.links[way][i]], 0.0);
      hazards_.col(way) = exponentials(gaps).cwiseProduct(weights);
    }
  }

  static Vector exponentials(const Vector& values) {
    constexpr double negligible = -200;  // products of smaller ones would be slow, as denormal numbers are
    return values.array().max(negligible).exp();
  }

  [[nodiscard]] bool has_one_unit() const { return lifts_.size() == 0; }
  /// Of each row, in the unit of the node that it is linked to in this way.
  [[nodiscard]] const double* hazards(Index way) const { return &hazards_(0, has_one_unit() ? 0 : way); }
  /// From a node's unit to its time's.
  [[nodiscard]] double lift(Index j) const { return has_one_unit() ? 1.0 : lifts_[j]; }
  /// From the next node's unit to its own, or 0 at the end of a chain.
  [[nodiscard]] double carry(Index j) const { return has_one_unit() ? sets_.continues[j] : carries_[j]; }

  const RiskSets& sets_;
  Matrix hazards_;
  Vector lifts_;
  Vector carries_;
};

}  // namespace ridgeline::detail
