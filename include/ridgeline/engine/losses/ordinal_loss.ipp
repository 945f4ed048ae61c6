#pragma once

#include <ridgeline/losses/ordinal_loss.hpp>

namespace ridgeline {

RIDGELINE_INLINE detail::Indices OrdinalLoss::ranks_of(const std::vector<std::string>& classes, bool are_text) const {
  using namespace detail;
  constexpr std::size_t most = 1000;  // each step factors a matrix of that size
  if (classes.size() > most) reject("y has ", classes.size(), " classes, but the limit for ordered ones is ", most);
  const auto quoted = [](const std::string& name) { return describe_label(name, 0); };
  if (order.empty() && are_text)
    reject("classes that are text, such as ", quoted(classes[0]), " and ", quoted(classes[1]),
           ", have no order of their own: list them from the lowest in ", at_setting("order"));
  if (order.empty()) return identity_order(std::ssize(classes));
  Indices ranks;
  for (const std::string& name : classes) {
    ranks.push_back(std::ranges::find(order, name) - order.begin());
    if (ranks.back() == std::ssize(order)) reject("the class ", quoted(name), " is not in ", at_setting("order"));
  }
  for (const std::string& name : order) {
    if (std::ranges::count(order, name) > 1) reject(at_setting("order"), " has ", quoted(name), " twice");
    if (std::ranges::count(classes, name) == 0)
      reject("the class ", quoted(name), " has no rows, so it can have no threshold: leave it out of ",
             at_setting("order"));
  }
  return ranks;
}

RIDGELINE_INLINE Eigen::VectorXd OrdinalLoss::first_parameters(const Eigen::VectorXd& targets,
                                                               const Eigen::VectorXd& weights) {
  Eigen::VectorXd totals = Eigen::VectorXd::Zero(static_cast<Eigen::Index>(targets.maxCoeff()) + 1);
  for (Eigen::Index i = 0; i < targets.size(); ++i) totals[static_cast<Eigen::Index>(targets[i])] += weights[i];
  Eigen::VectorXd thresholds(totals.size() - 1);
  for (Eigen::Index k = 1; k < totals.size(); ++k)
    thresholds[k - 1] = std::log(totals.head(k).sum() / totals.tail(totals.size() - k).sum());
  return thresholds;
}

/// With a and b the distances from the score down and up to its class's thresholds, the probability is
/// logistic(a) logistic(b) (1 - exp(-a - b)).  In this form nothing cancels.
RIDGELINE_INLINE Expansion OrdinalLoss::expand(const Eigen::ArrayXd& score, const Eigen::ArrayXd& target,
                                               const Eigen::VectorXd& thresholds) {
  using Eigen::ArrayXd;
  constexpr double distant = 60;  // stands for the infinite distance beyond the first class and the last
  const Eigen::Index n = score.size();
  const auto last = static_cast<int>(thresholds.size());
  ArrayXd logs = ArrayXd::Zero(last + 1);  // of that last factor, for each class
  ArrayXd slopes = logs;                   // of those
  for (int k = 1; k < last; ++k) {
    logs[k] = std::log(-std::expm1(thresholds[k - 1] - thresholds[k]));
    slopes[k] = 1 / std::expm1(thresholds[k] - thresholds[k - 1]);
  }
  Expansion found(n, 2);
  found.places.resize(n, 2);
  std::array<ArrayXd, 2> distances{ArrayXd(n), ArrayXd(n)};
  ArrayXd pull(n);
  for (Eigen::Index i = 0; i < n; ++i) {
    const auto k = static_cast<int>(target[i]);
    const int below = found.places(i, 0) = std::max(k - 1, 0);
    const int above = found.places(i, 1) = std::min(k, last - 1);
    const std::array<double, 3> choices{distant, score[i] - thresholds[below], thresholds[above] - score[i]};
    distances[0][i] = choices[k > 0 ? 1 : 0];
    distances[1][i] = choices[k < last ? 2 : 0];
    found.value[i] = -logs[k];
    pull[i] = slopes[k];
  }
  found.second(1, 2) = -pull * (1 + pull);
  ArrayXd product = ArrayXd::Ones(n);
  for (const int side : {0, 1}) {
    const double sign = side == 0 ? 1 : -1;  // of the distance's slope by the score
    const ArrayXd miss = (-distances[side]).max(0.0);
    const ArrayXd e = (-distances[side].abs()).exp();
    const ArrayXd share = (1 + e).inverse();
    const ArrayXd beyond = e.max((1e300 * miss).min(1.0)) * share;  // logistic(-distance)
    const ArrayXd curvature = e * share.square();
    product *= share;
    found.value += miss;
    found.first(0) -= sign * beyond;
    found.first(1 + side) = sign * (beyond + pull);
    found.second(0, 0) += curvature;
    found.second(0, 1 + side) = -curvature;
    found.second(1 + side, 1 + side) = curvature - found.second(1, 2);
  }
  found.value -= product.log();
  return found;
}

/// No row loses if a threshold can move along between each class and the next.
RIDGELINE_INLINE double OrdinalLoss::least_margin(const Eigen::VectorXd& direction, const Eigen::VectorXd& targets) {
  const auto last = static_cast<Eigen::Index>(targets.maxCoeff());
  Eigen::VectorXd lowest = Eigen::VectorXd::Constant(last + 1, detail::infinity);
  Eigen::VectorXd highest = -lowest;
  for (Eigen::Index i = 0; i < targets.size(); ++i) {
    const auto k = static_cast<Eigen::Index>(targets[i]);
    lowest[k] = std::min(lowest[k], direction[i]);
    highest[k] = std::max(highest[k], direction[i]);
  }
  return (lowest.tail(last) - highest.head(last)).minCoeff();
}

}  // namespace ridgeline
