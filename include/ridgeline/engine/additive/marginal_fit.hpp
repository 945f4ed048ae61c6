#pragma once

#include <ridgeline/engine/additive/stage.hpp>

namespace ridgeline::detail {

/// Unless the loss is the squared one, the fixed parameters that minimize the penalized loss D are biased where levels
/// have few rows: by a fifth, for the intercept of lme4's grouseticks. As in lme4, they should minimize
///
///     D / dispersion + log det A / 2,
///
/// in which the levels are integrated out; A is their block of the Hessian. This tilts the fit by the slope of that
/// last term, and chooses the penalties anew, until the slope stays the same (Lee and Nelder, 2001).
class MarginalFit {
 public:
  explicit MarginalFit(AdditiveStage& stage) : fit_(stage.fit), restricted_(stage.restricted) {}

  /// `maximize(tolerance)` chooses the penalties, and returns whether that converged. The last call of it must have,
  /// and
  /// `is_exact` says whether at this `tolerance`.
  /// Returns whether the tilt settles to within `tolerance` standard errors.
  bool settle(double tolerance, bool is_exact, FunctionRef<bool(double)> maximize) {
    constexpr int most_rounds = 50;
    const Index fixed = restricted_.level_slope().size();
    if (fixed == 0) return is_exact || maximize(tolerance);
    double length = 1;
    Vector last_change;

    for (int round = 0; round < most_rounds; ++round) {
      const Vector change = restricted_.dispersion() / 2 * restricted_.level_slope() - fit_.tilt.head(fixed);
      const double error = in_standard_errors(change).norm();
      if (error <= tolerance && is_exact) return true;
      if (round > 0 && error > tolerance) {  // Barzilai and Borwein's length
        const Vector before = in_standard_errors(last_change);
        const double shrinkage = 1 - before.dot(in_standard_errors(change)) / before.squaredNorm();
        length = std::clamp(length / std::max(shrinkage, 0.1), 0.02, 4.0);
      }
      length = move(change, length);
      last_change = change;
      is_exact = 0.02 * error <= 10 * tolerance;
      if (length == 0 || !maximize(is_exact ? tolerance : 0.02 * error)) return false;
    }
    return false;
  }

 private:
  [[nodiscard]] Vector in_standard_errors(Vector change) const {
    solve_lower(fit_.system().schur_factor(), change);
    return change / std::sqrt(restricted_.dispersion());
  }

  [[nodiscard]] double value() const {
    return (fit_.loss() + fit_.penalty()) / restricted_.dispersion() + fit_.system().level_log_determinant() / 2;
  }

  /// The change is a direction of descent. Returns the length that was taken, or zero.
  double move(const Vector& change, double length) {
    const double before = value();
    const Vector tilt = fit_.tilt.head(change.size());
    const Vector w = fit_.w();
    const auto try_step = [&](double own) {
      fit_.tilt.head(change.size()) = tilt + own * change;
      if (restricted_.refit() && value() <= before + restricted_.noise(before)) return true;
      fit_.restart(w);
      return false;
    };
    const BacktrackingResult search = backtracking_search(length, 8, try_step);
    return search ? search.length : 0.0;
  }

  PenalizedFit& fit_;
  RestrictedLikelihood& restricted_;
};

}  // namespace ridgeline::detail
