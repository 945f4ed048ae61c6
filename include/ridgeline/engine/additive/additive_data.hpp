#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/additive/coupling.hpp>
#include <ridgeline/engine/additive/layout.hpp>
#include <ridgeline/engine/additive/likelihood.hpp>

namespace ridgeline::detail {

/// The rows that have weight. Under the squared loss the targets are standardized, which `shift` and `unit` undo.
struct AdditiveData {
  AdditiveData(AdditiveRequest& request, const FitOptions& options)
      : X(request.X), likelihood{request.family, {}, {}, {}} {
    const LossProperties& loss = request.family.properties();
    if (loss.task != Task::survival) check_one_output(request.y, "curves and random effects need");
    check_offset(options.offset, X.rows());
    const Matrix Y = std::exchange(request.y, {});
    Vector& y = likelihood.targets = Y.col(0);
    if (loss.task == Task::binary) y = 2 * y.array() - 1;
    request.family.function->check(y);
    likelihood.weights = checked_weights(options.weights, X.rows());
    likelihood.offsets = options.offset;
    if (likelihood.weights.minCoeff() == 0) {
      kept = positive_entries(likelihood.weights);
      X = gather_rows(X, kept);
      for (Vector* values : {&y, &likelihood.weights, &likelihood.offsets}) *values = entries_at(*values, kept);
    }
    const bool counts_trials = loss.link == Link::logistic && loss.task == Task::regression;
    observations = request.weighting == Weighting::frequency && !counts_trials ? likelihood.weights.sum()
                                                                               : static_cast<double>(X.rows());
    if (loss.is_coupled) {
      likelihood.coupled =
          request.family.function->on_rows(kept.empty() ? Y : gather_rows(Y, kept), likelihood.weights);
      check_strata(request);
    } else {
      loss.is_quadratic ? standardize() : find_intercept(loss);
    }
  }

  MixedMatrix X;
  AdditiveLikelihood likelihood;
  Indices kept;  ///< empty if all are
  double observations;
  double intercept = 0;  ///< to start from
  double shift = 0;
  double unit = 1;

 private:
  [[nodiscard]] double mean_of(const Vector& values) const {
    return values.size() > 0 ? values.dot(likelihood.weights / likelihood.weights.sum()) : 0.0;
  }

  void check_strata(const AdditiveRequest& request) const {
    constexpr Index most = AdditiveCoupling::least_runs / 2;
    if (const Index strata = likelihood.coupled->strata(); !request.random.empty() && strata > most)
      reject("random effects go with at most ", most, " strata, but there are ", strata, ": make those random too");
  }

  void standardize() {
    Vector& y = likelihood.targets;
    if (likelihood.offsets.size() > 0) y -= std::exchange(likelihood.offsets, {});
    shift = y.minCoeff() == y.maxCoeff() ? y[0] : mean_of(y);
    y.array() -= shift;
    check_finite("y less the offset", y);
    if (const double size = y.lpNorm<Eigen::Infinity>(); size > 0) y /= unit = size;
  }

  void find_intercept(const LossProperties& loss) {
    const Vector& offsets = likelihood.offsets;
    const double mean = loss.task == Task::binary ? (1 + mean_of(likelihood.targets)) / 2 : mean_of(likelihood.targets);
    if (loss.link == Link::log) {
      const double largest = offsets.size() > 0 ? offsets.maxCoeff() : 0.0;
      intercept =
          std::log(mean) - (offsets.size() > 0 ? largest + std::log(mean_of((offsets.array() - largest).exp())) : 0.0);
    } else {
      intercept = (gives_share(loss.link) ? score_of_share(loss.link, mean) : mean) - mean_of(offsets);
    }
    if (!std::isfinite(intercept)) reject("y is all at the end of its range, so the intercept has no finite estimate");
  }
};

}  // namespace ridgeline::detail
