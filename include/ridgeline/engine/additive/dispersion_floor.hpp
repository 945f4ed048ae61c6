#pragma once

#include <ridgeline/engine/additive/likelihood.hpp>
#include <ridgeline/engine/linalg/falling_root.hpp>

namespace ridgeline::detail {

/// Where amounts are often zero, Pearson's estimate of the dispersion can collapse: levels with only zeros are fitted
/// ever better, which lowers it, which weakens their penalty. But the share of zeros itself shows the dispersion, so
/// the estimate from the whole likelihood does not, and serves as a lower bound.
class DispersionFloor {
 public:
  static bool is_needed(const AdditiveLikelihood& likelihood) {
    const Family& family = likelihood.family;
    return family.has_dispersion && family.saturated && family.properties().may_be_unbounded &&
           likelihood.targets.minCoeff() == 0;
  }

  /// If the weights are `repeats`, they count their rows.
  DispersionFloor(const AdditiveLikelihood& likelihood, bool repeats) : saturated_(likelihood.family.saturated) {
    // A row's term depends on the dispersion only through its coefficient of variation, so a few can stand for all.
    constexpr Index most = 128;
    const Indices rows = positive_entries(likelihood.targets);
    const Eigen::ArrayXd y = gather(likelihood.targets, rows);
    const Eigen::ArrayXd weights = gather(likelihood.weights, rows);
    Eigen::ArrayXd variations = (likelihood.family.loss->deviation(y) / y).square();
    if (!repeats) variations /= weights;
    Indices order = identity_order(y.size());
    std::ranges::sort(order, {}, [&](Index i) { return variations[i]; });
    for_blocks({0, y.size()}, (y.size() + most - 1) / most, [&](Range some) {
      const Index middle = order[some.first + some.size / 2];
      const double count =
          repeats ? gather(weights, IndexSet(order).slice(some)).sum() : static_cast<double>(some.size);
      groups_.push_back({y[middle], repeats ? 1.0 : weights[middle], count});
    });
  }

  /// The likeliest dispersion for this least penalized loss, with that many parameters integrated out; or the `guess`,
  /// if that is larger.
  [[nodiscard]] double operator()(double penalized_loss, double unpenalized, double guess) const {
    const auto slope = [&](double log_dispersion) {
      constexpr double step = 1e-3;
      double count = 0;
      double sum = penalized_loss * std::exp(-log_dispersion) + unpenalized / 2;
      for (const Group& one : groups_) {
        const auto at = [&](double move) {
          return saturated_(one.target, one.rows, std::exp(log_dispersion + move) / one.weight);
        };
        sum += (at(step) - at(-step)) / (2 * step);
        count += one.rows;
      }
      return sum / count;
    };
    const double start = std::log(guess);
    return slope(start) > 0 ? std::exp(falling_root(slope, start, start, start + 30, 1e-9)) : guess;
  }

 private:
  struct Group {
    double target;
    double weight;
    double rows;
  };

  std::function<double(double, double, double)> saturated_;
  std::vector<Group> groups_;
};

}  // namespace ridgeline::detail
