#pragma once

#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/stopping/masked_features.hpp>
#include <ridgeline/engine/stopping/null_model.hpp>

namespace ridgeline::detail {

/// What Newton's method and proximal Newton share: the objective on standardized rows, the null model that their tests
/// refer to, and the restarts that outliers can call for.
class PrimalRun {
 public:
  /// Minimizes `objective` from a point, or from wherever it likes if that is empty, and returns where it ended.
  using Method = FunctionRef<Vector(const Vector& start)>;

  /// The rows must be standardized. They and the loss must outlive this object.
  explicit PrimalRun(const Subproblem& part)
      : objective(part.rows, part.loss(), part.penalty), null(objective), rows_(part.rows) {}

  /// Runs `method` from `parameters`, and returns its result; both are for the user's features. `penalty` is the
  /// objective's. Whenever outliers turn out to mask a feature, it standardizes that feature again and restarts. It
  /// looks for them when a run is slow, and when one ends without a duality gap to show.
  Matrix minimize(Method method, const PenaltyWeights& penalty, Matrix parameters, Monitor& monitor) {
    constexpr int slow_iterations = 20;  // most runs end sooner
    monitor.null_value = null.size.value;
    if (null.separates) {
      monitor.name_method("Newton");
      monitor.record(null.size.value, infinity);
      monitor.end(Status::separable);
      return to_user(null.x);
    }
    int restarts_left = objective.loss().properties().is_quadratic ? 0 : 4;  // a quadratic never ignores a row
    MaskedFeatures masked;
    monitor.interrupts = [&](int iteration) {
      if (restarts_left > 0 && iteration % slow_iterations == 0) masked = MaskedFeatures(objective);
      return !masked.empty();
    };
    while (true) {
      parameters = to_user(method(parameters.size() > 0 ? Vector(flat(rows_.from_user(parameters))) : Vector()));
      const Status status = monitor.report().status;
      if (restarts_left-- == 0 || monitor.has_certificate) break;
      if (status != Status::cancelled && status != Status::max_iterations) {
        masked = MaskedFeatures(objective, status == Status::separable);
      }
      if (masked.empty()) break;
      std::exchange(masked, {}).restandardize(rows_, penalty.l2);
      objective.set_penalty(penalty);
    }
    monitor.interrupts = nullptr;
    return parameters;
  }

  Objective objective;
  NullModel null;

 private:
  [[nodiscard]] Matrix to_user(const Vector& x) const { return rows_.to_user(as_matrix(x, rows_.cols())); }

  StandardizedMatrix& rows_;
};

}  // namespace ridgeline::detail
