#pragma once

#include <ridgeline/engine/proximal_newton/kept_gram.hpp>
#include <ridgeline/engine/proximal_newton/penalty_factory.hpp>
#include <ridgeline/engine/proximal_newton/proximal_search.hpp>

namespace ridgeline::detail {

/// Proximal Newton on working sets, for a smooth loss plus a `BlockPenalty` (Lee, Sun and Saunders, 2014).
///
/// 1. Compute the duality gap over all features, and stop if it is within the tolerance.
/// 2. Choose a working set: the nonzero blocks, and those that most want to leave zero.
/// 3. On that set, minimize the loss's quadratic model plus the penalty: on its Gram matrix if that is affordable, else
///    on the rows. For the squared loss the model is exact.
/// 4. Halve the step until the objective falls enough, and repeat.
///
/// One solver can follow a path: it keeps its point and its Gram matrix between calls.
class ProximalNewton {
 public:
  /// Starts at `start`, or at the null fit if that is empty or worse. `objective` has a multiple of the penalty's
  /// weights.
  ProximalNewton(Objective& objective, const NullModel& null, const PenaltyFactory& penalty, const Vector& start)
      : objective_(objective), null_(null), penalty_(penalty.make(objective)), gram_(objective) {
    const bool holds_null = objective.box().holds_zero();
    if (start.size() > 0) at_ = objective.evaluate(objective.clamped(start));
    if (start.size() > 0 && (holds_null ? value() <= null.size.value : value() < infinity)) return;
    at_ = holds_null ? objective.evaluate(null.x, null.scores) : objective.evaluate(objective.clamped(null.x));
  }

  [[nodiscard]] const Point& point() const { return at_; }

  void move_to_unpenalized_fit() { at_ = unpenalized_fit(objective_, null_); }

  /// To another multiple of the same weights.
  void set_penalty(const PenaltyWeights& penalty) {
    Vector change = -objective_.l2();
    objective_.set_penalty(penalty);
    change += objective_.l2();
    const Index m = change.size();
    for (Index at = 0; at < at_.x.size(); at += m)
      at_.gradient.segment(at, m) += change.cwiseProduct(at_.x.segment(at, m));
    at_.value = objective_.loss_value() + objective_.l2_value(at_.x);
  }

  void solve(Monitor& monitor) {
    monitor.name_method(penalty_->method_name());
    descend(monitor, true);
    if (monitor.report().status == Status::stalled) certify_despite_rounding(monitor);
  }

 private:
  static constexpr int slow_steps = 40;  // most fits end in half as many

  void descend(Monitor& monitor, bool may_restart) {
    GapRule rule(monitor, objective_);
    qr_ = {};
    Optimality last;
    for (int steps = 0;; ++steps) {
      if (may_restart && steps == slow_steps) restart_from_strong_penalty();
      const Optimality now{penalty_->gap(at_, null_, monitor.tolerance(), 0), worst_violation()};
      if (rule.ends_at(value(), now, null_.size.gradient_noise(at_.x))) return;

      qr_.review(objective_, now, last, rule.last_step());
      if (!may_keep_gram(now, last, rule)) gram_.forget();
      const Point before = at_;
      rule.note(take_step(now, monitor.tolerance()));
      if (!rule.last_step().moved && !rule.is_ending() && !gram_.is_updated()) break;
      gram_.update(at_.x - before.x, at_.gradient - before.gradient);
      last = now;
    }
    monitor.end(Status::stalled);
  }

  StepOutcome take_step(const Optimality& now, double tolerance) {
    const WorkingSet set = sets_.choose(objective_, *penalty_, at_);
    const bool has_gram = std::ssize(set.any_output) * objective_.outputs() <= penalty_->largest_gram();
    const NewtonCurvature local(objective_, objective_.iterate(), null_.size, now.violation,
                                has_gram ? infinity : longest_score_step(objective_, now.gap));
    has_flat_rows_ = local.has_flat_rows;
    const QuadraticModel model = QuadraticModel::of(objective_, at_, set);
    const bool is_early = now.gap >= settled_gap && now.gap < infinity && steps_are_costly(objective_);
    const InnerProblem inner{set, model, now.violation, inner_reduction(objective_, set, now.gap, tolerance),
                             set.has_all_violators && !is_early};
    const ModelSolution solution =
        has_gram ? solve_on_gram(inner, local.rows) : penalty_->solve_on_rows(inner, local.rows);

    Vector x = at_.x;
    for (Index i = 0; i < set.size(); ++i) x[set.parameters[i]] = solution.x[i];
    const ProximalSearch search{objective_, *penalty_, at_, penalty_->promised_decrease(inner, solution.x),
                                has_flat_rows_};
    if (search.jump_pays(reads_all(set, now)) && search.jump_to(x)) return {.moved = true, .decrement = 0};

    const double decrement = relative_error(search.promised, value(), null_.size.value);
    const bool is_exact = solution.exact && local.is_exact && set.has_all_violators;
    const bool is_tiny = is_exact && decrement <= tolerance && barely_moves(set, x);
    Matrix scores = objective_.scores_of(set.any_output, rows_in_set(set, x));
    return {search.backtrack(std::move(x), std::move(scores), null_.size.value), is_tiny, decrement};
  }

  ModelSolution solve_on_gram(const InnerProblem& inner, const CurvedRows& rows) {
    const Matrix H = gram_.hessian(inner.set, inner.model, rows);
    ModelSolution solution = penalty_->solve_on_gram(inner, H, qr_.root(objective_, inner.set, rows));
    if (solution.ill_conditioned && gram_.is_exact()) qr_.count_ill_step();
    solution.exact = solution.exact && gram_.is_exact();
    return solution;
  }

  /// A large problem keeps a Hessian that has changed for as long as its steps gain as much as Newton's would. That
  /// saves a fifth of the time of L1 logistic regression on tall, dense data.
  [[nodiscard]] bool may_keep_gram(const Optimality& now, const Optimality& last, const GapRule& rule) const {
    if (objective_.loss().properties().is_quadratic) return true;
    const bool needs_exact_step = rule.is_ending() || has_flat_rows_ || !qr_.is_untroubled();
    return steps_are_costly(objective_) && now.violation < last.violation / 5 && !needs_exact_step;
  }

  /// Where the loss is flat on some rows, the quadratic model cannot see the corners ahead. Under a weak penalty there
  /// is little else to hold a step back, so each is cut short at the next corner. From the solution for a somewhat
  /// stronger penalty, few corners lie between.
  void restart_from_strong_penalty() {
    constexpr double ratio = 8;
    constexpr int most_stages = 20;
    if (!has_flat_rows_ || !objective_.box().empty()) return;

    const double value_before = value();
    const Vector before = at_.x;
    at_ = objective_.evaluate(null_.x, null_.scores);
    int stages = 0;
    for (; stages < most_stages && worst_violation() > null_.size.gradient_noise(at_.x); ++stages)
      objective_.multiply_penalty(ratio);
    while (stages-- > 0) {
      objective_.multiply_penalty(1 / ratio);
      at_ = objective_.evaluate(at_.x, objective_.scores());
      Monitor stage = Monitor::inner({.tolerance = 1e-3, .max_iterations = slow_steps});
      descend(stage, false);
    }
    if (value_before < value()) at_ = objective_.evaluate(before);
  }

  /// A tiny penalty can be within a few digits of the gradient's rounding, and the gap cannot close past their ratio.
  void certify_despite_rounding(Monitor& monitor) {
    const double gap = penalty_->gap(at_, null_, monitor.tolerance(), gradient_noise_at(objective_, at_));
    const bool passes = gap <= monitor.tolerance();
    // Without tiny steps to end by, this gap is all that the method of multipliers can build on.
    if (passes || !penalty_->has_exact_steps()) monitor.record(value(), gap);
    if (passes) monitor.end(Status::converged);
  }

  [[nodiscard]] double value() const { return at_.value + penalty_->value(at_.x); }
  [[nodiscard]] double worst_violation() const { return penalty_->violations(at_).lpNorm<Eigen::Infinity>(); }

  /// Whether the scores of a step on this set cost about a pass, and the whole step is likely to be accepted.
  [[nodiscard]] bool reads_all(const WorkingSet& set, const Optimality& now) const {
    const StandardizedMatrix& design = objective_.matrix();
    const bool reads_most = !design.is_sparse() && 2 * std::ssize(set.any_output) > design.features();
    return sets_.takes_all() || (reads_most && now.gap < 0.1 && !has_flat_rows_);
  }

  [[nodiscard]] bool barely_moves(const WorkingSet& set, const Vector& x) const {
    return null_.size.barely_moves(objective_, objective_.iterate(), set.any_output, flat(rows_in_set(set, x - at_.x)));
  }

  /// The parameters of the set's features and of the intercepts, with a column an output.
  [[nodiscard]] Matrix rows_in_set(const WorkingSet& set, const Vector& x) const {
    return as_matrix(gather(x, objective_.places_of(set.any_output)), std::ssize(set.any_output) + 1);
  }

  Objective& objective_;
  const NullModel& null_;
  std::shared_ptr<BlockPenalty> penalty_;
  Point at_;
  bool has_flat_rows_ = false;  // at the last step
  KeptGram gram_;
  SetChoice sets_;
  QRFallback qr_;
};

}  // namespace ridgeline::detail
