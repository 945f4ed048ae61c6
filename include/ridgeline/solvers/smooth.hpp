#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <ridgeline/optim/lbfgs.hpp>
#include <ridgeline/solvers/duality_gap.hpp>
#include <ridgeline/solvers/sampled_preconditioner.hpp>
#include <ridgeline/solvers/separation.hpp>

namespace ridgeline::detail {

/// `Auto`'s solver for a smooth loss with an L2 penalty or none:
///
/// - tall dense data starts with L-BFGS, preconditioned by a sampled Hessian;
/// - what that leaves, and all other data, takes Newton steps: by factorization where that is cheap, and
///   else by conjugate gradients.
///
/// It stops on the duality gap. Where that is no use, it stops after two Newton steps in a row that are
/// exact, promise a decrease within the tolerance, and barely move any score.
template <OnDemand = {}>
class SmoothSolver {
 public:
  SmoothSolver(Risk& risk, const NullFit& null, Tracker& tracker)
      : risk_(risk), null_(null), tracker_(tracker), plan_(risk.frame(), risk.outputs()) {}

  Vector solve(Vector start) {
    at_ = risk_.evaluate(std::move(start));
    if (!(at_.value <= null_.size.value)) at_ = risk_.evaluate(null_.x);  // a warm start may be worse than none
    if (plan_.starts_sampled && run_quasi_newton()) return at_.x;
    run_newton();
    if (report().status == Status::stalled) {
      const double last_gap = gap();
      if (last_gap <= tracker_.tolerance()) {
        report().status = Status::converged;
        tracker_.record(at_.value, last_gap);
      }
    }
    return at_.x;
  }

 private:
  /// Where the loss is flat on some rows, their scores are free to move, and only a longer run of exact steps
  /// that promise nothing shows the optimum.
  static constexpr int most_flat_steps = 5;

  Report& report() { return tracker_.report(); }
  double gap() {
    const double error = certified_gap(risk_, at_, null_, tracker_.tolerance());
    tracker_.has_certificate = error <= tracker_.tolerance();
    return error;
  }

  /// Takes a step without a line search, unless it raises the objective.
  bool jump_to(Vector x) {
    Point next = risk_.evaluate(std::move(x));
    constexpr double rounding = 1e-10;  // generous, since scores may cancel
    const bool fine = is_finite(next) && std::isfinite(sum_of(next.x)) && relative(next.value - at_.value) <= rounding;
    at_ = fine ? std::move(next) : risk_.evaluate(at_.x);
    return fine;
  }

  [[nodiscard]] double relative(double error) const { return relative_error(error, at_.value, null_.size.value); }

  bool end(Status status) {
    report().status = status;
    tracker_.record(at_.value, report().optimality);
    return true;
  }

  /// Returns true if the fit is over, and false to hand over to Newton's method.
  bool run_quasi_newton() {
    constexpr int memory = 20;
    constexpr int most_steps = 200;  // far more than a well-preconditioned problem takes
    constexpr double stale = 0.85;   // the Hessian has changed once the loss falls to this share
    report().solver = "preconditioned L-BFGS";
    QuasiNewton method(memory);
    Random random(0);
    std::optional<SampledPreconditioner<>> preconditioner;
    double built_at = infinity;
    int next_build = 0;
    for (int step = 0; step < most_steps; ++step) {
      if (may_separate(risk_) && separates_all(risk_)) return end(Status::separable);
      const double error = gap();
      const bool done = error <= tracker_.tolerance();
      if (done && plan_.is_small) return false;
      // With no usable gap, go on only while progress is clear; Newton's method gives the proof.
      const double promised = preconditioner ? relative(dot(at_.gradient, (*preconditioner)(at_.gradient))) : infinity;
      if (!done && promised < tracker_.tolerance() * (error < infinity ? 1e-6 : 1e-2)) return false;
      if (tracker_.ends_at(at_.value, error, done)) return report().status != Status::stalled;
      if (!preconditioner || step == next_build || (at_.value < stale * built_at && step % 2 == 1)) {
        const NewtonCurvature local(risk_, risk_.position(), null_.size, norm(at_.gradient));
        preconditioner.emplace(risk_, local.rows, random);
        method.forget();
        built_at = at_.value;
        next_build = 3 * step + 3;
      }
      const auto evaluate = [&](Vector x) { return risk_.evaluate(std::move(x)); };
      if (method.step(evaluate, at_, *preconditioner, 1) != Step::taken) break;
    }
    at_ = risk_.evaluate(at_.x);
    return false;
  }

  void run_newton() {
    double decrement = infinity;
    while (true) {
      if (may_separate(risk_) && separates_all(risk_)) {
        end(Status::separable);
        return;
      }
      const double error = plan_.is_small && tiny_steps_ == 0 ? infinity : gap();
      const bool done = error <= tracker_.tolerance() || tiny_steps_ >= 2 || flat_steps_ >= most_flat_steps;
      const bool by_gap = error <= tracker_.tolerance() || (!done && error < infinity);
      if (tracker_.ends_at(at_.value, by_gap ? error : decrement, done) || newton_step(decrement)) return;
    }
  }

  /// Returns true if the fit is over.
  bool newton_step(double& decrement) {
    const double slope = norm(at_.gradient);
    const NewtonCurvature local(risk_, risk_.position(), null_.size, slope);
    const NewtonSystem system(local.rows, risk_.l2(), plan_.factors);
    const auto& inverse = system.inverse();
    report().solver = inverse ? "Newton" : "Newton with conjugate gradients";
    const bool sees_all = !inverse || !inverse->is_deficient() || inverse->rank() >= full_rank();
    if (inverse && inverse->is_deficient() && sees_all && !std::exchange(projected_, true)) {
      jump_to(system.visible_part(at_.x).x);  // steps cannot remove what the loss does not see
    }

    const double reduction = std::min(0.1, std::sqrt(slope / null_.size.derivative));
    bool exact = inverse.has_value();
    const LinearSolution solution = system.solve(at_.gradient, reduction, [&](const Vector& residual) {
      // Never stop before the first step: the point has just failed its test.
      const double left = relative(system.error_bound(residual));
      exact = left <= tracker_.tolerance();
      return left <= tracker_.tolerance() / 8 && norm(residual) < slope / 2;
    });
    plan_.factors = inverse || (!solution.done && !plan_.factors && risk_.size() <= 2 * direct_size);
    const Vector direction = product(-1.0, solution.x);
    decrement = relative(dot(at_.gradient, solution.x) / 2);

    bool tiny = decrement <= tracker_.tolerance();
    if (tiny && may_separate(risk_)) {
      const Limit limit = find_limit(risk_, at_.x, inverse.has_value());
      if (limit == Limit::separable) return end(Status::separable);
      tiny = limit == Limit::finite;
    }
    tiny = tiny && (exact || slope == 0) && sees_all;
    flat_steps_ = tiny && local.has_flat_rows && local.is_exact ? flat_steps_ + 1 : 0;
    tiny = tiny && null_.size.barely_moves(risk_, risk_.position(), risk_.frame().all_features(), direction);
    tiny_steps_ = tiny ? (local.is_exact ? tiny_steps_ + 1 : 1) : 0;
    if (tiny && jump_to(plus(at_.x, 1, direction))) return false;
    const Step step = wolfe_search([&](Vector x) { return risk_.evaluate(std::move(x)); }, at_, direction, 1);
    if (step == Step::failed && (flat_steps_ > 0 || tiny_steps_ > 0)) return false;
    return step != Step::taken && end(step == Step::failed ? Status::stalled : Status::diverged);
  }

  /// The rank of the Hessian while every row has curvature. A lower one means that rows have saturated
  /// and taken a direction with them, in which a step of zero proves nothing.
  Index full_rank() {
    if (!full_rank_) {
      const auto uniform = [](const Part& part) { return unsaturated_weights(part, -1); };
      full_rank_ = Hessian(risk_.curved(risk_.position(), uniform), risk_.l2(), risk_.frame().all_features())
                       .qr_inverse()
                       .rank();
    }
    return *full_rank_;
  }

  Risk& risk_;
  const NullFit& null_;
  Tracker& tracker_;
  SmoothPlan plan_;
  bool projected_ = false;
  int tiny_steps_ = 0;
  int flat_steps_ = 0;
  std::optional<Index> full_rank_;
  Point at_;
};

}  // namespace ridgeline::detail
