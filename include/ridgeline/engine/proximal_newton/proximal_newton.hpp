#pragma once

#include <ridgeline/engine/linalg/golden_section.hpp>
#include <ridgeline/engine/proximal_newton/column_descent.hpp>
#include <ridgeline/engine/proximal_newton/gram_descent.hpp>
#include <ridgeline/engine/proximal_newton/kept_gram.hpp>
#include <ridgeline/engine/proximal_newton/orthant_descent.hpp>
#include <ridgeline/engine/stopping/duality_gap.hpp>

namespace ridgeline::detail {

/// Proximal Newton on working sets, for a smooth loss with an L1 penalty or bounds (Lee, Sun and Saunders, 2014).
///
/// 1. Compute the duality gap over all features, and stop if it is within the tolerance.
/// 2. Choose a working set: the nonzero coefficients, and those that most want to leave zero.
/// 3. On that set, minimize the loss's quadratic model plus the penalty: on its Gram matrix if that is affordable, else
///    on its columns. For the squared loss the model is exact.
/// 4. Halve the step until the objective falls enough, and repeat.
///
/// Where rounding keeps the gap from closing, it stops after two exact steps in a row that promise nothing. One solver
/// can follow a path: it keeps its point and its Gram matrix between calls.
class ProximalNewton {
 public:
  /// Starts at `start`, or at the null fit if that is empty or worse.
  ProximalNewton(Objective& objective, const NullModel& null, const Vector& start)
      : objective_(objective), null_(null), gram_(objective) {
    const bool holds_null = objective.box().holds_zero();
    if (start.size() > 0) at_ = objective.evaluate(objective.clamped(start));
    if (start.size() > 0 && (holds_null ? value() <= null.size.value : value() < infinity)) return;
    at_ = holds_null ? objective.evaluate(null.x, null.scores) : objective.evaluate(objective.clamped(null.x));
  }

  [[nodiscard]] const Point& point() const { return at_; }

  void move_to_unpenalized_fit() { at_ = unpenalized_fit(objective_, null_); }
  void move_to(Vector x, Matrix scores) { at_ = objective_.evaluate(std::move(x), std::move(scores)); }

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
    monitor.name_method(objective_.loss().properties().is_quadratic ? "coordinate descent" : "proximal Newton");
    descend(monitor, true);
    if (monitor.report().status != Status::stalled) return;
    // A tiny L1 penalty can be within a few digits of the gradient's rounding, and the gap cannot close past their
    // ratio.
    const double gap = certified_gap(objective_, at_, null_, monitor.tolerance(), gradient_noise_at(objective_, at_));
    if (!(gap <= monitor.tolerance())) return;
    monitor.record(value(), gap);
    monitor.end(Status::converged);
  }

 private:
  struct Outcome {
    bool moved = false;
    bool is_tiny = false;
    double decrement = 0;
  };

  static constexpr int most_ill_steps = 3;  // then the Gram matrix gives way to QR
  static constexpr int slow_steps = 40;     // most fits end in half as many

  [[nodiscard]] double value() const { return at_.value + objective_.l1_value(at_.x); }

  [[nodiscard]] double step_cost() const { return partial_step_cost(objective_.shape()); }

  /// Where the loss is flat on some rows, the quadratic model cannot see the corners ahead. Under a weak penalty there
  /// is little else to hold a step back, so each is cut short at the next corner. From the solution for a somewhat
  /// stronger penalty, few corners lie between.
  void restart_from_strong_penalty() {
    constexpr double ratio = 8;
    constexpr int most_stages = 20;

    const double value_before = value();
    const Vector before = at_.x;
    at_ = objective_.evaluate(null_.x, null_.scores);
    int stages = 0;
    for (; stages < most_stages && worst_violation() > null_.size.gradient_noise(at_.x); ++stages)
      objective_.multiply_penalty(ratio);
    while (stages-- > 0) {
      objective_.multiply_penalty(1 / ratio);
      move_to(at_.x, objective_.scores());
      Monitor stage = Monitor::inner({.tolerance = 1e-3, .max_iterations = slow_steps});
      descend(stage, false);
    }
    if (value_before < value()) at_ = objective_.evaluate(before);
  }

  void descend(Monitor& monitor, bool may_restart) {
    int tiny_steps = 0;  // exact, in a row, and within the tolerance
    bool polished = false;
    ill_steps_ = 0;
    double decrement = infinity;
    double last_gap = infinity;
    double last_violation = infinity;
    for (int steps = 0;; ++steps) {
      if (may_restart && steps == slow_steps && has_flat_rows_ && objective_.box().empty())
        restart_from_strong_penalty();
      const double gap = certified_gap(objective_, at_, null_, monitor.tolerance());
      const bool by_gap = gap <= monitor.tolerance();
      monitor.has_certificate = by_gap && !objective_.has_bounds_alone();
      const double violation = worst_violation();
      // A small problem takes one more step after the gap has passed, for the last digits.
      const bool finished =
          by_gap && (polished || !monitor.can_spare(step_cost()) || violation <= null_.size.gradient_noise(at_.x));
      const bool by_steps = !by_gap && tiny_steps >= 2;
      if (monitor.ends_at(value(), by_steps ? decrement : gap, finished || by_steps)) return;
      polished = by_gap;
      // Equal columns make every step ill-conditioned, and do no harm. So costly QR waits until steps gain little.
      const bool gains = gap < last_gap / 2 || decrement > 1e-3;
      if (gains && ill_steps_ < most_ill_steps && !is_small(32 * step_cost())) ill_steps_ = 0;
      const bool keeps_pace =
          violation < last_violation / 5 && !by_gap && !has_flat_rows_ && tiny_steps == 0 && ill_steps_ == 0;
      if (!objective_.loss().properties().is_quadratic && (!keeps_pace || is_small(32 * step_cost()))) gram_.forget();
      last_gap = gap;
      last_violation = violation;
      const Point before = at_;
      const Outcome outcome = step(violation, monitor.tolerance(), gap);
      const bool was_updated = gram_.is_updated();
      gram_.update(at_.x - before.x, at_.gradient - before.gradient);
      decrement = outcome.decrement;
      tiny_steps = outcome.is_tiny ? tiny_steps + 1 : 0;
      if (!outcome.moved && !by_gap && !outcome.is_tiny && !was_updated) break;
    }
    monitor.end(Status::stalled);
  }

  [[nodiscard]] double worst_violation() const {
    const Vector& l1 = objective_.l1();
    double worst = 0;
    for (Index i = 0; i < at_.x.size(); i += l1.size()) {
      for (Index j = 0; j < l1.size(); ++j) {
        worst = std::max(worst, std::abs(objective_.violation_in(j, at_.x[i + j], at_.gradient[i + j])));
      }
    }
    return worst;
  }

  /// A penalty far below the gradient will leave most features in, so tall data goes straight to its whole Gram matrix.
  [[nodiscard]] bool wants_all() {
    constexpr double strong_pull = 100;  // the gradient over the penalty
    const StandardizedMatrix& design = objective_.matrix();

    if (design.is_sparse() || !is_tall(objective_.shape()) || !objective_.loss().properties().is_quadratic)
      return false;
    const Index pulled =
        (at_.gradient.array().abs() > strong_pull * objective_.l1().array()).head(design.features()).count();
    takes_all_ = takes_all_ || 4 * pulled > design.features();
    return takes_all_;
  }

  [[nodiscard]] bool outgrows_gram(const WorkingSet& set) const {
    const Index size = std::ssize(set.any_output) * objective_.outputs();
    return size > largest_gram(objective_.shape(), descent_is_slow_);
  }

  /// How far one row may ask its score to move in a step, in typical scores. A badly misclassified row has a slope and
  /// hardly any curvature, so its Newton step is huge. In a large set it has features of its own that would take that
  /// step, and halving the step for their sake would halt all the others. The limit lifts as the gap closes.
  [[nodiscard]] double reach(const WorkingSet& set, double gap) const {
    constexpr double first_reach = 6;
    const bool is_limited = objective_.loss().properties().may_be_unbounded && outgrows_gram(set);
    return is_limited && gap > 0 ? first_reach / std::sqrt(std::min(gap, 1.0)) : infinity;
  }

  Outcome step(double violation, double tolerance, double gap) {
    const StandardizedMatrix& design = objective_.matrix();
    const WorkingSet set = choose_working_set(objective_, at_, wants_all());
    const QuadraticModel model = QuadraticModel::of(objective_, at_, set);
    const NewtonCurvature local(objective_, objective_.iterate(), null_.size, violation, reach(set, gap));
    has_flat_rows_ = local.has_flat_rows;
    // Solving further is wasted while the set or the curvature still changes. Once neither does, the gap falls in step
    // with the violation.
    const bool is_final = objective_.loss().properties().is_quadratic && set.has_all_violators && gap < 1;
    const double reduction = is_final ? std::clamp(tolerance / gap / 4, 1e-5, 0.1) : 0.1;
    const ModelSolution solution = solve_model(set, model, local.rows, violation, reduction);

    const Vector growth = solution.x.cwiseAbs() - model.x.cwiseAbs();
    const double promised = -(model.gradient.cwiseProduct(solution.x - model.x) + model.l1.cwiseProduct(growth)).sum();
    Vector x = at_.x;
    for (Index i = 0; i < set.size(); ++i) x[set.parameters[i]] = solution.x[i];
    const bool reads_most =
        !design.is_sparse() && 2 * std::ssize(set.any_output) > design.features() && gap < 0.1 && !has_flat_rows_;
    const bool passes_are_costly = design.is_pooled() || ((takes_all_ || reads_most) && !is_small(32 * step_cost()));
    // On short rows the loss is most of the work, and `backtrack` evaluates it twice.
    const bool loss_is_costly =
        !design.is_pooled() && objective_.design().has_cheap_gram() && !has_flat_rows_ && !is_small(32 * step_cost());
    if ((passes_are_costly || loss_is_costly) && promised > 1e3 * epsilon * value() && jump_to(x, promised))
      return {.moved = true};
    Indices rows = set.any_output;
    rows.push_back(design.features());
    const auto in_set = [&](const Vector& all) { return gather_rows(as_matrix(all, design.cols()), rows); };
    Matrix scores = objective_.scores_of(set.any_output, in_set(x));

    Outcome outcome{.decrement = relative_error(promised, value(), null_.size.value)};
    outcome.is_tiny =
        solution.exact && local.is_exact && set.has_all_violators && outcome.decrement <= tolerance &&
        null_.size.barely_moves(objective_, objective_.iterate(), set.any_output, flat(in_set(x - at_.x)));
    outcome.moved = backtrack(std::move(x), std::move(scores), promised);
    return outcome;
  }

  /// Takes the whole step if that delivers, in one pass where `backtrack` takes two.
  bool jump_to(const Vector& x, double promised) {
    const double before = value();
    Matrix scores = objective_.scores();
    Point old = std::exchange(at_, objective_.evaluate(x));
    if (value() <= before - sufficient_decrease * promised) return true;
    move_to(std::move(old.x), std::move(scores));
    return false;
  }

  [[nodiscard]] double value_at(const Vector& x, const Matrix& scores) const {
    const Matrix loss = objective_.reduce(
        {x, scores}, by_sum, [](const ScoredRows& some) { return as_column({some.loss.value(some.scores)}); });
    return loss(0) + objective_.l2_value(x) + objective_.l1_value(x);
  }

  /// A step that was cut short may end before the corner that cut it, and the next would then meet the same one. So
  /// this lengthens it to the minimum along its line, which lies just past the corner, by golden sections.
  void move_to_corner(Vector& x, Matrix& scores) const {
    constexpr int sections = 24;
    const Vector step = x - at_.x;
    const Matrix moves = scores - objective_.scores();
    Bracket lengths{-1, 0, 1, value_at(x, scores)};  // beyond x; twice the step was too long
    const auto value_beyond = [&](double length) { return value_at(x + length * step, scores + length * moves); };
    if (!objective_.matrix().is_pooled()) lengths.narrow(value_beyond, sections);
    x = objective_.clamped(x + lengths.best * step);
    scores += lengths.best * moves;
  }

  /// Halves the step to `x` until the objective falls by a share of what was `promised`. It works on the
  /// scores, so only the accepted point costs a pass.
  bool backtrack(Vector x, Matrix scores, double promised) {
    constexpr int most_halvings = 80;
    const double before = value();
    const double noise =
        value_noise * std::sqrt(std::abs(before)) * std::sqrt(std::abs(before) + std::abs(null_.size.value));
    for (int halving = 0; halving < most_halvings; ++halving) {
      if (value_at(x, scores) <= before - sufficient_decrease * promised + noise) {
        if (halving > 0 && has_flat_rows_) move_to_corner(x, scores);
        move_to(std::move(x), std::move(scores));
        return true;
      }
      x = (x + at_.x) / 2;
      scores = (scores + objective_.scores()) / 2;
      promised /= 2;
    }
    return false;
  }

  ModelSolution solve_model(const WorkingSet& set, const QuadraticModel& model, const CurvedRows& rows,
                            double violation, double reduction) {
    const double accuracy = reduction * violation;
    const StandardizedMatrix& design = objective_.matrix();
    if (outgrows_gram(set)) {
      // One pass over dense rows serves all classes at the pace of a matrix product.
      if (design.is_pooled() ||
          (!design.is_sparse() && objective_.outputs() > 2 && 16 * set.size() > objective_.size()))
        return descend_in_orthant(objective_, rows, set, model, accuracy);
      ColumnDescent descent(objective_.design(), rows.curvature(), set, model, descent_memory_);
      ModelSolution solution = descent.solve(accuracy);
      descent_is_slow_ = descent_is_slow_ || (!solution.reached && descent.worst_violation() > violation / 10);
      return solution;
    }
    const Matrix H = gram_.hessian(set, model, rows);
    Matrix root;
    if (ill_steps_ >= most_ill_steps && objective_.outputs() == 1) {
      const Hessian own(rows, objective_.l2(), set.any_output);
      if (own.qr_is_affordable()) root = own.root();
    }
    SubsetCholesky factor;
    ModelSolution solution = GramDescent(H, root, model, factor).solve(set.has_all_violators ? 0.0 : accuracy);
    if (solution.ill_conditioned && gram_.is_exact()) ++ill_steps_;
    solution.exact = solution.exact && gram_.is_exact();
    return solution;
  }

  Objective& objective_;
  const NullModel& null_;
  Point at_;
  DescentMemory descent_memory_;
  bool descent_is_slow_ = false;
  bool has_flat_rows_ = false;
  bool takes_all_ = false;
  KeptGram gram_;
  int ill_steps_ = 0;
};

}  // namespace ridgeline::detail
