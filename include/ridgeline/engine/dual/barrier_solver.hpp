#pragma once

#include <ridgeline/engine/dual/interior_point.hpp>
#include <ridgeline/engine/dual/multipliers.hpp>
#include <ridgeline/engine/dual/screened_rows.hpp>
#include <ridgeline/engine/minimize/quasi_newton.hpp>
#include <ridgeline/engine/problem/sampled_preconditioner.hpp>

namespace ridgeline::detail {

/// Runs an `InteriorPoint` method on all rows; or, on tall data, only until it is close, and then on `ScreenedRows`.
class BarrierSolver {
 public:
  /// The rows must be standardized. The arguments must outlive this object.
  BarrierSolver(const Subproblem& part, const StraightPieces& pieces, Monitor& monitor, Estimate& estimate)
      : part_(part),
        design_(part.design()),
        pieces_(pieces),
        monitor_(monitor),
        estimate_(estimate),
        penalty_(in_design_units(part.penalty, design_)),
        objective_(design_, part.loss(), part.penalty) {}

  /// Returns false, for another method to go on, if the factorizations cost too much. It does the same where the
  /// last digits are wanted, which a point in the interior lacks.
  bool solve() {
    BarrierSystem system(design_, fixed_l2());
    if (!barrier_is_affordable(objective_.shape(), system.cost())) return false;
    // The method that would go on factors a matrix over the features.
    const double last_digits = barrier_fit_cost(objective_.shape(), newton_step_cost(objective_.shape()));
    may_finish_ = !monitor_.can_spare(last_digits * static_cast<double>(part_.repeats)) && !may_be_masked();
    goal_ = may_finish_ ? monitor_.tolerance() : std::min(monitor_.tolerance() / 10, 1e-7);
    monitor_.name_method("interior point");
    intercept_ = best_intercept(objective_, 0, 10);
    monitor_.null_value = part_.loss().value(Matrix::Constant(design_.rows(), 1, intercept_));
    const bool screens = screening_pays(objective_.shape());
    const bool is_close = estimate_.gap <= 10 * screening_gap;
    if (screens && is_close && solve_screened(estimate_.gap)) return is_over_;
    if (screens && !is_close && objective_.is_smooth() && solve_screened(approach())) return is_over_;
    InteriorPoint method(design_, penalty_, std::move(system), pieces_);
    bool has_screened = !screens;
    for (int steps = 0; steps < most_steps && method.step(); ++steps) {
      const double error = relative(method.gap(), method.value());
      // Under an L1 penalty, the result is the point with its zeros set, which needs a pass of its own.
      const bool is_measured = objective_.is_smooth() || error > goal_;
      if (is_measured ? ends_at(method, method.value(), error, method.row_duals())
                      : ends_near(method, method.row_duals()))
        return is_over_;
      if (error <= screening_gap && !std::exchange(has_screened, true) && solve_screened(estimate_.gap))
        return is_over_;
    }
    return false;
  }

 private:
  static constexpr int most_steps = 80;

  /// One outlier on the flat side of a margin can mask an unpenalized feature, which only Newton's method looks for.
  [[nodiscard]] bool may_be_masked() const {
    return part_.loss().properties().task != Task::regression && !objective_.free_features().empty();
  }

  [[nodiscard]] Vector fixed_l2() const { return objective_.is_smooth() ? penalty_.l2 : Vector(); }

  /// A loss is never negative, so the objective bounds its own gap.
  [[nodiscard]] double relative(double gap, double value) const {
    return relative_error(std::min(gap, value), value, monitor_.null_value);
  }

  [[nodiscard]] double value_at(const Vector& u, const Matrix& scores) const {
    return part_.loss().value(scores) + objective_.l1_value(u) + objective_.l2_value(u);
  }

  /// Keeps the point if it is the best so far. Returns true if this method has no more to do.
  bool ends_at(const InteriorPoint& method, double value, double error, const Eigen::ArrayXd& duals) {
    const auto keep = [&] {
      estimate_ = {design_.to_user(method.sparse_parameters()), duals / design_.weights().array(), error};
    };
    if (error < estimate_.gap) keep();
    const bool can_finish = may_finish_ && method.is_feasible();
    // Where feasibility is missing, a few more steps may bring it.
    if (!can_finish && error <= (may_finish_ ? goal_ / 100 : goal_)) {
      if (method.is_feasible() && !may_be_masked())
        estimate_.lower_bound = value - error * objective_scale(value, monitor_.null_value);
      return true;
    }
    if (!monitor_.ends_at(value, error, can_finish && error <= goal_)) return false;
    if (monitor_.report().status == Status::converged || estimate_.parameters.size() == 0) keep();
    if (monitor_.report().status != Status::converged) {
      const Vector u = design_.from_user(estimate_.parameters);
      monitor_.record(value_at(u, design_.times(u)), estimate_.gap);
    }
    is_over_ = !monitor_.gave_up();
    return true;
  }

  /// The same for a point whose true objective the method does not know.
  bool ends_near(const InteriorPoint& method, const Eigen::ArrayXd& duals) {
    const Vector u = method.sparse_parameters();
    scores_ = design_.times(u);
    const double value = value_at(u, scores_);
    return ends_at(method, value, relative(method.gap() + std::max(value - method.value(), 0.0), value), duals);
  }

  /// With many rows for each feature, the objective looks smooth until close to its minimum. So L-BFGS moves the
  /// estimate there, for far less than a factorization a step; a tall median regression takes 6 times as long
  /// without this. Returns a guess at the relative gap that is left.
  double approach() {
    constexpr int most_passes = 40;
    if (estimate_.parameters.size() == 0)
      estimate_.parameters = with_last(Vector::Zero(design_.features()), intercept_);
    Point at = objective_.evaluate(design_.from_user(estimate_.parameters));
    const Curvature uniform(ProblemScale(objective_, objective_.iterate()).curvature * design_.weights());
    Random random(0);
    const SampledPreconditioner preconditioner(objective_, {design_, uniform}, random);
    QuasiNewton method(most_passes);
    double gain = 1;
    for (int step = 0; step < most_passes && gain > screening_gap / 30 && Heartbeat::pulse(); ++step) {
      const double before = at.value;
      if (method.step([&](Vector x) { return objective_.evaluate(std::move(x)); }, at, preconditioner, 1) !=
          Step::taken)
        break;
      gain = std::min(gain, 1e-2) / 4 + relative(before - at.value, at.value);
    }
    estimate_ = {design_.to_user(at.x)};
    return 10 * gain;
  }

  /// Near the estimate, which is about `gap` from the minimum, on ever more doubtful rows. Returns false if they become
  /// too many to gain anything.
  bool solve_screened(double gap) {
    Eigen::ArrayXd residuals = design_.times(design_.from_user(estimate_.parameters)).array() - pieces_.corner;
    Eigen::ArrayXd doubts = residuals.abs();
    // The error in the scores is about the root of that in the objective.
    const double typical = design_.weights().dot(doubts.matrix());
    Index count = (doubts < std::sqrt(gap) * typical).count() + 2 * design_.cols();
    for (; 2 * count < design_.rows(); count += count / 2) {
      Indices order = identity_order(design_.rows());
      std::nth_element(order.begin(), order.begin() + count, order.end(),
                       [&](Index a, Index b) { return doubts[a] < doubts[b]; });
      order.resize(count);
      std::sort(order.begin(), order.end());
      const ScreenedRows rows(design_, pieces_, residuals, std::move(order));
      InteriorPoint method(*rows.design, penalty_, BarrierSystem(*rows.design, fixed_l2()), rows.pieces);
      const auto is_done = [&] {
        const double error = relative(method.gap(), method.value());
        return error <= goal_ / 4 && (method.is_feasible() || error <= goal_ / 1000);
      };
      for (int steps = 0; steps < most_steps && method.step() && !is_done() && Heartbeat::pulse();) ++steps;
      if (ends_near(method, rows.all_duals(method.row_duals()))) return true;
      // If only a few rows changed sides, they are the ones that were missing.
      const auto crossed = ((scores_.col(0).array() - pieces_.corner) * residuals < 0).eval();
      if (crossed.count() < count / 2) doubts = crossed.select(0.0, doubts);
    }
    return false;
  }

  const Subproblem& part_;
  const Design& design_;
  const StraightPieces& pieces_;
  Monitor& monitor_;
  Estimate& estimate_;
  PenaltyWeights penalty_;  // in the design's coordinates
  Objective objective_;
  double intercept_ = 0;  // the best without coefficients
  Matrix scores_;         // at the last point that `ends_near` saw
  bool may_finish_ = false;
  double goal_ = 0;
  bool is_over_ = false;
};

/// A smooth loss comes here after a few of Newton's steps, and stays only if hardly any row is on its curved piece.
inline bool solve_by_interior_point(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  constexpr double most_curved = 0.02;  // share of the rows
  const Design& design = part.design();
  if (part.loss().properties().smoothness == Smoothness::smooth && estimate.parameters.size() > 0) {
    const Index curved =
        (part.loss().curvatures(design.times(design.from_user(estimate.parameters))).array() > 0).count();
    if (curved > design.cols() && static_cast<double>(curved) > most_curved * static_cast<double>(design.rows()))
      return false;
  }
  const std::optional<StraightPieces> pieces = StraightPieces::of(part.loss(), design.weights());
  if (!pieces) return false;
  part.rows.standardize(part.penalty.l2);
  return BarrierSolver(part, *pieces, monitor, estimate).solve();
}

}  // namespace ridgeline::detail
