#pragma once

#include <ridgeline/engine/stopping/duality_gap.hpp>
#include <ridgeline/engine/stopping/separation.hpp>

namespace ridgeline::detail {

/// The current point of a fit with a smooth objective, and what each of its phases does with it. `at` is always the
/// point that `objective` last evaluated.
struct NewtonState {
  Objective& objective;
  const NullModel& null;
  Monitor& monitor;
  Point at{};

  void move_to(Vector x) { at = objective.evaluate(std::move(x)); }

  /// Moves without a line search, unless that raises the objective. Returns whether it did.
  bool jump_to(Vector x) {
    constexpr double rounding = 1e-10;  // generous, since scores may cancel
    Point next = objective.evaluate(std::move(x));
    const bool is_fine = is_finite(next) && std::isfinite(next.x.sum()) && relative(next.value - at.value) <= rounding;
    at = is_fine ? std::move(next) : objective.evaluate(at.x);
    return is_fine;
  }

  /// An error in the objective, as the number that is compared with the tolerance.
  [[nodiscard]] double relative(double error) const { return relative_error(error, at.value, null.size.value); }

  /// The relative duality gap, or infinity if there is no usable one.
  double gap() {
    const double error = certified_gap(objective, at, null, monitor.tolerance());
    monitor.has_certificate = error <= monitor.tolerance();
    return error;
  }

  void end(Status status) {
    monitor.record(at.value, monitor.report().optimality);
    monitor.end(status);
  }

  /// Ends the fit if `separation` was found, and returns whether it did.
  bool ends_by(Separation separation) {
    if (!separation.is_found()) return false;
    monitor.separating = std::move(separation.features);
    end(Status::separable);
    return true;
  }

  /// The same if the current scores put every row on its right side.
  bool ends_by_complete_separation() {
    if (!separates_all(objective)) return false;
    const bool is_coupled = objective.loss().coupled() != nullptr;
    return ends_by({Separation::Verdict::found,
                    is_coupled ? falling_features(objective, at.x) : features_along(objective.matrix(), at.x)});
  }
};

}  // namespace ridgeline::detail
