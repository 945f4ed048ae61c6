#pragma once

#include <ridgeline/engine/inference/wald.hpp>
#include <ridgeline/engine/inference_request.hpp>
#include <ridgeline/engine/linalg/number_pairs.hpp>

namespace ridgeline::detail {

/// Which rows may share their noise, and the covariance that follows.
class ErrorModel {
 public:
  /// What the small-sample factors need.
  struct Counts {
    double observations;
    double parameters;
    double unclustered;  ///< the parameters, less the absorbed effects that are nested in clusters
  };

  /// Both must outlive this object.
  ErrorModel(const InferenceRequest& request, const FitOptions& options) : request_(request), options_(options) {
    using enum StandardErrors;
    const Index rows = request.X.rows();
    const bool has_groups = options.groups.size() > 0;
    if (!request.errors.is_given)
      kind_ = has_groups ? clustered : request.lags.is_given || options.time.size() > 0 ? newey_west : classical;
    if (has_groups && kind_ != clustered)
      reject("these ", at_setting("errors"), " would ignore the groups: leave out one or the other");
    if (!has_groups && (kind_ == clustered || options.second_groups.size() > 0))
      reject("clustered errors need each row's cluster: pass {.groups = ...} to fit");
    if (kind_ != newey_west && (request.lags.is_given || options.time.size() > 0))
      reject(at_setting(request.lags.is_given ? "lags" : "time"), " is only for Newey and West's errors");
    if (kind_ == newey_west && request.weighting == Weighting::frequency && options.weights.size() > 0)
      reject("Newey and West's errors need each observation in a row of its own, and so no frequency weights");
    if (has_groups) check_rows("groups", options.groups.size(), rows);
    if (options.second_groups.size() > 0) check_rows("second_groups", options.second_groups.size(), rows);
    if (options.time.size() > 0) check_rows("time", options.time.size(), rows);
    check_finite("time", options.time);
  }

  [[nodiscard]] StandardErrors kind() const { return kind_; }
  [[nodiscard]] bool needs_leverages() const { return kind_ == StandardErrors::hc2 || kind_ == StandardErrors::hc3; }

  /// For a fit to these rows.
  void find_clusters(const Indices& kept) {
    ways_.clear();
    if (kind_ == StandardErrors::newey_west) ways_.push_back(windows(kept));
    if (kind_ != StandardErrors::clustered) return;
    for (const Eigen::VectorXi* groups : {&options_.groups, &options_.second_groups}) {
      if (groups->size() == 0) continue;
      ways_.push_back(numbered(*groups, kept));
      if (ways_.back().count < 2) reject("clustered errors need at least two groups");
    }
    if (ways_.size() == 2) ways_.push_back(pairs_of(ways_[0], ways_[1]));
  }

  /// Of the t tests under clusters, or where rows share their times. Infinite for other errors.
  [[nodiscard]] double cluster_freedom() const {
    if (shares_times()) return static_cast<double>(periods() - 1);
    if (kind_ != StandardErrors::clustered) return infinity;
    return static_cast<double>(std::ranges::min(ways_, {}, &Clusters::count).count - 1);
  }

  /// A root of the covariance of the user's coefficients. `leverages` is called only for hc2 and hc3.
  [[nodiscard]] Matrix root(const Wald& wald, double dispersion, const Counts& counts,
                            FunctionRef<Vector()> leverages) {
    const double n = counts.observations;
    const Vector weights = wald.design().total_weight() * wald.design().weights();
    if (kind_ == StandardErrors::classical) return wald.to_user(std::sqrt(dispersion) * wald.root());
    if (kind_ == StandardErrors::newey_west) {
      const double factor = n / (n - counts.parameters) / static_cast<double>(ways_[0].lags + 1);
      return wald.to_user(wald.sandwich_root(std::sqrt(factor) * weights, ways_[0]));
    }
    if (kind_ != StandardErrors::clustered)
      return wald.to_user(wald.sandwich_root(row_factors(wald, weights, n / (n - counts.parameters), leverages), {}));
    const auto one_way = [&](const Clusters& clusters) {
      const auto groups = static_cast<double>(clusters.count);
      // For Cox's loss it is Lin and Wei's sandwich, which has no such factor.
      const bool is_plain = request_.statement.loss->properties().task == Task::survival;
      const double factor = is_plain ? 1.0 : groups / (groups - 1) * (n - 1) / (n - counts.unclustered);
      return wald.sandwich_root(std::sqrt(factor) * weights, clusters);
    };
    if (ways_.size() == 1) return wald.to_user(one_way(ways_[0]));
    auto [both, is_repaired] = wald.two_way_root({one_way(ways_[0]), one_way(ways_[1]), one_way(ways_[2])});
    is_repaired_ = is_repaired;
    return std::move(both);
  }

  /// What was left out, and what befell the last `root`.
  [[nodiscard]] std::vector<UsedSetting> settings() const {
    std::vector<UsedSetting> used;
    if (!request_.errors.is_given && kind_ == StandardErrors::clustered)
      used.push_back({.name = "errors", .word = "clustered", .source = "by the groups"});
    if (kind_ == StandardErrors::newey_west) {
      if (!request_.errors.is_given)
        used.push_back({.name = "errors", .word = "newey_west", .source = "by the lags or the times"});
      used.push_back({.name = "lags",
                      .values = {static_cast<double>(ways_[0].lags)},
                      .source = request_.lags.is_given ? "given" : "by Newey and West's rule"});
    }
    if (shares_times())
      used.push_back({.name = "periods", .values = {static_cast<double>(periods())}, .source = "the distinct times"});
    if (is_repaired_)
      used.push_back({.name = "covariance",
                      .word = "repaired",
                      .source = "two-way clusters gave it negative eigenvalues, which were set to zero"});
    return used;
  }

 private:
  [[nodiscard]] Index periods() const { return ways_[0].count - ways_[0].lags; }
  [[nodiscard]] bool shares_times() const {
    return kind_ == StandardErrors::newey_west && periods() < options_.time.size();
  }

  static Clusters numbered(const Eigen::VectorXi& groups, const Indices& kept) {
    // Codes mostly lie in a short range. Others are replaced by their ranks.
    const Index least = groups.minCoeff();
    const bool is_short = groups.maxCoeff() - least < 4 * groups.size();
    std::vector<int> sorted(groups.begin(), is_short ? groups.begin() : groups.end());
    std::ranges::sort(sorted);
    Indices places(is_short ? groups.maxCoeff() - least + 1 : groups.size(), -1);
    Clusters clusters;
    reserve_large(clusters.of_row, kept.size());
    for (const Index i : kept) {
      Index& place =
          places[is_short ? groups[i] - least : std::ranges::lower_bound(sorted, groups[i]) - sorted.begin()];
      clusters.of_row.push_back(place = place < 0 ? clusters.count++ : place);
    }
    return clusters;
  }

  static Clusters pairs_of(const Clusters& first, const Clusters& second) {
    Clusters pairs;
    reserve_large(pairs.of_row, first.of_row.size());
    pairs.of_row.resize(first.of_row.size());
    pairs.count = number_pairs(
        std::ssize(first.of_row), first.count, second.count, [&](Index i) { return first.of_row[i]; },
        [&](Index i) { return second.of_row[i]; }, [&](Index i, Index pair) { pairs.of_row[i] = pair; });
    return pairs;
  }

  /// Two periods that are j apart share  lags + 1 - j  windows, which are Bartlett's weights. The rows of one time are
  /// one period (Driscoll and Kraay, 1998).
  [[nodiscard]] Clusters windows(const Indices& kept) const {
    Clusters periods{kept, request_.X.rows()};
    if (options_.time.size() > 0) {
      std::vector<double> times(options_.time.begin(), options_.time.end());
      std::ranges::sort(times);
      times.erase(std::unique(times.begin(), times.end()), times.end());
      for (Index& i : periods.of_row) i = std::ranges::lower_bound(times, options_.time[i]) - times.begin();
      periods.count = std::ssize(times);
    }
    const auto by_rule = static_cast<Index>(4 * std::pow(static_cast<double>(periods.count) / 100, 2.0 / 9));
    periods.lags = request_.lags.is_given ? request_.lags.value : by_rule;
    if (periods.count < 2) reject("Newey and West's errors need at least two times");
    if (periods.lags < 0 || periods.lags >= periods.count)
      reject(at_setting("lags"), " must be from 0 to ", periods.count - 1, ", one less than the number of times, got ",
             periods.lags);
    periods.count += periods.lags;
    return periods;
  }

  /// Of each row's gradient, under hc0 to hc3. `small_sample` is n / (n - k).
  [[nodiscard]] Vector row_factors(const Wald& wald, const Vector& weights, double small_sample,
                                   FunctionRef<Vector()> leverages) const {
    const bool repeats = request_.weighting == Weighting::frequency;
    Vector factors = repeats ? Vector(weights.cwiseSqrt()) : weights;
    if (kind_ == StandardErrors::hc1) factors *= std::sqrt(small_sample);
    if (!needs_leverages()) return factors;
    const Vector leverage = leverages();
    for (Index i = 0; i < factors.size(); ++i) {
      const double rest = 1 - (repeats ? leverage[i] / weights[i] : leverage[i]);  // each copy of a row has its share
      if (!(rest > (wald.is_rough() ? 1e-7 : 1e-10)))
        reject(at_row(wald.design().kept_rows()[i]),
               " has a leverage of 1, which leaves hc2 and hc3 undefined: use hc1");
      factors[i] /= kind_ == StandardErrors::hc2 ? std::sqrt(rest) : rest;
    }
    return factors;
  }

  const InferenceRequest& request_;
  const FitOptions& options_;
  StandardErrors kind_ = request_.errors;
  std::vector<Clusters> ways_;  // one; or two, and their pairs
  bool is_repaired_ = false;
};

}  // namespace ridgeline::detail
