#pragma once

// The curvature of a user's function, from differences of its gradient, whatever the units of f and of each variable.

#include <ridgeline/engine/linalg/cholesky.hpp>
#include <ridgeline/engine/linalg/gram.hpp>
#include <ridgeline/engine/linalg/jitter.hpp>
#include <ridgeline/engine/minimize/line_search.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

/// Moves `at` along `direction` in growing steps, the first of which changes no variable by more than its entry of
/// `steps`. Returns whether the value fell by more than `noticed`, and leaves `at` alone if not.
inline bool fall_along(Evaluate evaluate, Point& at, const Vector& direction, const Vector& steps, double noticed) {
  constexpr int most_trials = 30;
  const double size = direction.cwiseQuotient(steps).lpNorm<Eigen::Infinity>();
  if (!(size > 0 && size < infinity)) return false;
  Vector move = (at.gradient.dot(direction) > 0 ? -1 : 1) / size * direction;
  Point best = at;
  for (int trial = 0; trial < most_trials; ++trial, move *= 4) {
    Point next = evaluate(at.x + move);
    if (!is_finite(next) || next.value > best.value + noticed) break;
    if (next.value < best.value) best = std::move(next);
  }
  if (!(best.value < at.value - noticed)) return false;
  at = std::move(best);
  return true;
}

/// A Hessian, scaled to a unit diagonal and factored. If it is not positive definite, a multiple of the identity is
/// added until it is. It may also be a diagonal alone.
class ScaledHessian {
 public:
  /// `steps` has a change in each variable that the gradient barely notices.
  ScaledHessian(Vector diagonal, Vector steps) : diagonal_(std::move(diagonal)), steps_(std::move(steps)) {
    diagonal_ = (diagonal_.array() > 0 && diagonal_.array() < infinity).select(diagonal_, 1.0);
    units_ = diagonal_.cwiseSqrt().cwiseInverse();
  }

  ScaledHessian(const Matrix& H, const Vector& steps) : ScaledHessian(diagonal_of(H, steps), steps) {
    constexpr double least_jitter = 1e-11;  // about the error of a central difference
    constexpr double saddle_jitter = 1e-7;  // a matrix that needs more is indefinite beyond doubt
    const Matrix scaled = units_.asDiagonal() * H * units_.asDiagonal();
    if (!scaled.allFinite()) return;
    const auto factor = [&](double added) {
      lower_ = scaled;
      lower_.diagonal().array() += added;
      return factor_cholesky(lower_);
    };
    const auto try_jitter = [&](double jitter) {
      if (factor(jitter)) return true;
      if (jitter > saddle_jitter) downhill_ = units_.cwiseProduct(direction_of_failure());
      return false;
    };
    const double jitter = factor_with_jitter(least_jitter, 4, infinity, try_jitter).value_or(infinity);
    // Just past the most negative eigenvalue, steps would be huge.
    if (jitter > least_jitter) factor(2 * jitter);
  }

  [[nodiscard]] const Vector& diagonal() const { return diagonal_; }

  /// H^-1 v
  [[nodiscard]] Vector solve(const Vector& v) const {
    Vector z = units_.cwiseProduct(v);
    if (lower_.size() > 0) solve_cholesky(lower_, z);
    return units_.cwiseProduct(z);
  }

  /// Moves `at` along a direction of negative curvature, if there is one and the value falls. Returns whether it did.
  bool leave_saddle(Evaluate evaluate, Point& at) const {
    return downhill_.size() > 0 && fall_along(evaluate, at, downhill_, steps_, value_noise * std::abs(at.value));
  }

 private:
  /// A variable without curvature of its own takes its size from the others, as in f = x y.
  static Vector diagonal_of(const Matrix& H, const Vector& steps) {
    Vector diagonal = H.diagonal().cwiseAbs();
    for (Index j = 0; j < diagonal.size(); ++j) {
      if (diagonal[j] == 0) diagonal[j] = H.col(j).cwiseAbs().dot(steps) / steps[j];
    }
    return diagonal;
  }

  /// After Cholesky has met a pivot that is not positive, the vector whose curvature is that pivot.
  [[nodiscard]] Vector direction_of_failure() const {
    Index j = 0;
    while (lower_(j, j) > 0) ++j;
    Vector direction = Vector::Unit(lower_.rows(), j);
    direction.head(j) = -lower_.row(j).head(j);
    solve_upper(lower_, direction.head(j));
    return direction;
  }

  Vector diagonal_;
  Vector steps_;
  Vector units_;
  Matrix lower_;
  Vector downhill_;
};

/// A step of this share of a variable's size balances the truncation and the rounding of a central difference.
inline constexpr double step_share = 1e-6;

/// A first guess at the steps for differences. `travel` is how far each variable has been seen to move.
inline Vector first_steps(const Vector& x, const Vector& travel) {
  const Vector size = x.cwiseAbs().cwiseMax(travel);
  return step_share * (size.array() > 0).select(size, 1.0);
}

/// Column `j` of the Hessian. It lengthens `step` while the gradient does not respond, and shortens it while a quarter
/// of it would give another answer. Where no step will do, as on a straight stretch or at a kink, it returns a
/// curvature that is low enough to hide no gain.
inline Vector hessian_column(Evaluate evaluate, const Point& at, Index j, double& step) {
  constexpr int most_trials = 24;
  constexpr double agreement = 0.01;
  constexpr double response = 1e-9;  // of the gradient, which leaves its change 7 digits
  const auto gradient_at = [&](double move) {
    Vector x = at.x;
    x[j] += move;
    const Point there = evaluate(std::move(x));
    return is_finite(there) ? there.gradient : Vector(Vector::Constant(at.x.size(), std::nan("")));
  };
  Vector best;
  double least_doubt = 0.5;
  double straight = step / step_share;  // a length over which the slope may hold
  double factor = 1;
  double trial = step;
  for (int count = 0; count < most_trials && least_doubt > agreement; ++count, trial *= factor) {
    const Vector change = gradient_at(trial) - gradient_at(-trial);

    const bool is_flat = std::abs(change[j]) <= response * std::abs(at.gradient[j]);
    // Where the slope is exactly zero, the variable may still have curvature together with others.
    if (count == 0 && at.gradient[j] == 0 && change.allFinite()) best = change / (2 * trial);
    if (is_flat) {
      straight = std::max(straight, trial);
    } else {
      const double doubt = std::abs(8 * (gradient_at(trial / 4)[j] - at.gradient[j]) / change[j] - 1);
      if (doubt < least_doubt)
        std::tie(least_doubt, best, step) = std::tuple(doubt, Vector(change / (2 * trial)), trial);
    }
    if (factor != 1 && is_flat != (factor > 1)) break;
    if (count == 2 && is_flat && at.gradient[j] == 0)
      break;  // f may not use this variable, and may not take any value of it
    factor = is_flat ? 1e3 : 1e-2;
  }
  if (best.size() > 0) return best;
  return std::abs(at.gradient[j]) / straight * Vector::Unit(at.x.size(), j);
}

/// The whole Hessian, from about 3 n gradients.
inline ScaledHessian measure_hessian(Evaluate evaluate, const Point& at, Vector steps) {
  const Index n = at.x.size();
  Matrix H(n, n);
  for (Index j = 0; j < n; ++j) H.col(j) = hessian_column(evaluate, at, j, steps[j]);
  return {Matrix((H + H.transpose()) / 2), steps};
}

/// Its diagonal alone, to an order of magnitude, from a few gradients however many variables there are. Random moves
/// of all variables at once are rescaled until each changes the value about equally (Bradley and Murray, 2011). No move
/// exceeds its entry of `longest`, if that is given.
inline ScaledHessian measure_diagonal(Evaluate evaluate, const Point& at, Vector steps, double size_of_value,
                                      const Vector& longest = {}) {
  constexpr int rounds = 6;
  constexpr double most_change = 1e4;  // of a step in one round
  const double wanted = 1e-12 * size_of_value;
  Random random(0);
  Eigen::ArrayXd diagonal = Eigen::ArrayXd::Ones(at.x.size());
  for (int round = 1; round <= rounds; ++round) {
    if (longest.size() > 0) steps = steps.cwiseMin(longest);
    const int probes = round < rounds ? 4 : 16;
    Eigen::ArrayXd response = Eigen::ArrayXd::Zero(at.x.size());
    for (int probe = 0; probe < probes; ++probe) {
      const Vector move = steps.unaryExpr([&](double step) { return random.uniform() < 0.5 ? -step : step; });
      response += (evaluate(at.x + move).gradient - at.gradient).array().abs() / probes;
    }
    if (!response.allFinite()) {
      steps /= most_change;
      continue;
    }
    diagonal = response / steps.array();
    // A response of zero may be chance, so it only doubles its step, unless all are zero.
    const Eigen::ArrayXd change =
        (response > 0).select((wanted / (response * steps.array())).sqrt(), response.isZero(0) ? most_change : 2.0);
    if (wanted > 0) steps.array() *= change.min(most_change).max(1 / most_change);
    steps = steps.cwiseMax(1e-12 * at.x.cwiseAbs());
  }
  // As in `hessian_column`, a straight stretch must hide no gain.
  diagonal = (diagonal > 0).select(diagonal, at.gradient.array().abs() * step_share / steps.array());
  // The estimates are noisy, and noise would spoil a problem that is well scaled already.
  constexpr double well_scaled = 1e3;
  const double least = (diagonal > 0).select(diagonal, infinity).minCoeff();
  if (diagonal.maxCoeff() < well_scaled * least) diagonal.setConstant(least);
  return {Vector(diagonal), std::move(steps)};
}

}  // namespace ridgeline::detail
