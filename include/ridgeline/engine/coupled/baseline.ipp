#pragma once

#include <ridgeline/models/cox_model.hpp>

namespace ridgeline::detail {

/// The part of a baseline hazard that belongs to each row.
class Baselines {
 public:
  /// `strata` and the origin's parameters must outlive this object.
  Baselines(const Origin& origin, Index rows, const Vector& strata) : strata_(strata) {
    if (!origin.own || !origin.own->times) reject("only a Cox model has survival curves");
    own_ = origin.own.get();
    if (strata.size() > 0) check_rows("strata", strata.size(), rows);
    if (strata.size() == 0 && rows > 0 && (*own_->times)(0, 0) != (*own_->times)(own_->values.size() - 1, 0))
      reject("the model was fitted with strata, so it needs each row's: pass {.strata = ...}");
  }

  struct Steps {
    std::span<const double> times;
    const double* log_hazards;
  };

  [[nodiscard]] Steps of_row(Index i) const {
    const double* all = own_->times->data();
    const Index count = own_->values.size();
    const auto [first, end] = std::equal_range(all, all + count, strata_.size() > 0 ? strata_[i] : all[0]);
    if (!(first < end && *first == (strata_.size() > 0 ? strata_[i] : all[0])))
      reject(at_row(i), " is in a stratum that the fit did not have");
    return {{first + count, end + count}, own_->values.data() + (first - all)};
  }

 private:
  const Vector& strata_;
  const OwnParameters* own_;
};

RIDGELINE_INLINE Matrix survival_at(const Origin& origin, const Vector& scores, const Vector& times,
                                    const Vector& strata) {
  check_finite("times", times);
  check_memory("the survival curves", scores.size(), times.size());
  const Baselines baselines(origin, scores.size(), strata);
  Matrix chances(scores.size(), times.size());
  for (Index i = 0; i < scores.size(); ++i) {
    const auto [steps, logs] = baselines.of_row(i);
    for (Index t = 0; t < times.size(); ++t) {
      const Index passed = std::ranges::upper_bound(steps, times[t]) - steps.begin();
      chances(i, t) = passed > 0 ? std::exp(-std::exp(logs[passed - 1] + scores[i])) : 1.0;
    }
  }
  return chances;
}

RIDGELINE_INLINE Vector median_times(const Origin& origin, const Vector& scores, const Vector& strata) {
  const Baselines baselines(origin, scores.size(), strata);
  Vector medians = Vector::Constant(scores.size(), infinity);
  for (Index i = 0; i < scores.size(); ++i) {
    const auto [steps, logs] = baselines.of_row(i);
    const Index before = std::lower_bound(logs, logs + steps.size(), std::log(std::numbers::ln2) - scores[i]) - logs;
    if (before < std::ssize(steps)) medians[i] = steps[before];
  }
  return medians;
}

}  // namespace ridgeline::detail
