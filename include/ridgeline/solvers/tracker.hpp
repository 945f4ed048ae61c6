#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/optim/descent.hpp>

namespace ridgeline::detail {

/// What a solver returns: coefficients with a column an output and the intercepts in the last row.
struct Solution {
  Matrix parameters;
  Report report;
  double null_value = 0;  ///< the objective with all coefficients zero, from the solvers for any loss
};

/// Rounds a solution's parameters into a model's `coef` and `intercept`, which have their sizes already.
template <class Coef, class Intercept>
void split_parameters(const Matrix& W, Coef& coef, Intercept& intercept) {
  using Scalar = typename Coef::Scalar;
  for (Index k = 0; k < W.cols(); ++k) {
    for (Index j = 0; j < coef.rows(); ++j) coef(j, k) = static_cast<Scalar>(W(j, k)) + 0;  // no negative zeros
    intercept[k] = static_cast<Scalar>(W(coef.rows(), k)) + 0;
  }
}

/// The size that `Auto`'s tolerance is relative to.
inline double objective_scale(double value, double null_value) {
  constexpr double least_share = 1e-6;  // a perfect fit has value zero, and still needs a scale
  return std::max(std::abs(value), least_share * std::abs(null_value));
}

/// A bound on the distance to the minimum, as the number that is compared with the tolerance.
inline double relative_error(double error, double value, double null_value) {
  return error <= 0 ? 0.0 : error / objective_scale(value, null_value);
}

/// Keeps the report of a solver that `Auto` chose: counts iterations, tells the user, and ends the run.
class Tracker {
 public:
  /// The user's objective is `unit` times the solver's.
  Tracker(const Auto& settings, const IterationCallback& on_iteration, double unit = 1)
      : settings_(settings), on_iteration_(on_iteration), unit_(unit) {
    check_stopping_rule(settings.tolerance, settings.max_iterations);
  }

  [[nodiscard]] double tolerance() const { return settings_.tolerance; }
  [[nodiscard]] Report& report() { return report_; }

  /// Whether the last optimality was a duality gap within the tolerance, which no conditioning can fool.
  bool has_certificate = false;
  double null_value = 0;

  void record(double value, double optimality) {
    report_.objective = value == 0 ? 0.0 : unit_ * value;
    report_.optimality = optimality;
  }

  /// Records the current point. Returns true if the run ends here, and else opens the next iteration.
  [[nodiscard]] bool ends_at(double value, double optimality, bool converged) {
    record(value, optimality);
    const bool wanted = report_.iterations == 0 || on_iteration_({.iteration = report_.iterations,
                                                                  .objective = report_.objective,
                                                                  .optimality = report_.optimality});
    if (converged) {
      report_.status = Status::converged;
    } else if (!wanted) {
      report_.status = Status::cancelled;
    } else if (report_.iterations >= settings_.max_iterations) {
      report_.status = Status::max_iterations;
    } else if (patience_.is_exhausted(value, optimality)) {
      report_.status = Status::stalled;
    } else {
      ++report_.iterations;
      return false;
    }
    return true;
  }

 private:
  static constexpr int most_idle = 8;  // these solvers gain digits at every step until rounding stops them

  Auto settings_;
  const IterationCallback& on_iteration_;
  double unit_;
  Patience patience_{most_idle};
  Report report_;
};

/// A warm start as parameters in the user's coordinates, checked; empty if there is none.
inline Matrix checked_start(const Start& start, Index features, Index outputs) {
  if (start.empty()) return {};
  if (start.coef().rows() != features || start.coef().cols() != outputs || start.intercept().size() != outputs) {
    reject("start has ", start.coef().rows(), " x ", start.coef().cols(), " coefficients and ",
           start.intercept().size(), " intercepts, but this fit needs ", features, " x ", outputs, " and ", outputs);
  }
  Matrix W(features + 1, outputs);
  for (Index k = 0; k < outputs; ++k) {
    std::copy_n(&start.coef()(0, k), features, &W(0, k));
    W(features, k) = start.intercept()[k];
  }
  check_finite("start", W);
  return W;
}

}  // namespace ridgeline::detail
