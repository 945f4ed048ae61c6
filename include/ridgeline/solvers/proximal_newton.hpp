#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/solvers/column_descent.hpp>
#include <ridgeline/solvers/duality_gap.hpp>
#include <ridgeline/solvers/gram_descent.hpp>
#include <ridgeline/solvers/orthant_descent.hpp>

namespace ridgeline::detail {

/// `Auto`'s solver for an L1 penalty. Each iteration checks the duality gap over all features, picks a
/// working set, and minimizes the loss's quadratic model plus the penalty on it. For the squared loss that
/// model is exact. One solver can follow a path: it keeps its point and its Gram matrix between calls.
template <OnDemand = {}>
class ProximalNewton {
 public:
  /// Starts at `start`, or at the null fit if that is empty or worse.
  ProximalNewton(Risk& risk, const NullFit& null, const Vector& start) : risk_(risk), null_(null) {
    if (start.size() > 0) at_ = risk.evaluate(start);
    if (start.size() == 0 || !(objective() <= null.size.value)) at_ = risk.evaluate(null.x, null.scores);
  }

  [[nodiscard]] const Point& point() const { return at_; }

  void move_to(Vector x, Matrix scores) { at_ = risk_.evaluate(std::move(x), std::move(scores)); }

  void set_penalty(const PenaltyWeights& penalty) {
    const Vector before = risk_.l2();
    risk_.set_penalty(penalty);
    for (Index i = 0; i < at_.x.size(); i += before.size()) {
      for (Index j = 0; j < before.size(); ++j) at_.gradient[i + j] += (risk_.l2()[j] - before[j]) * at_.x[i + j];
    }
    at_.value = risk_.loss_value() + risk_.l2_value(at_.x);
  }

  void solve(Tracker& tracker) {
    tracker.report().solver = risk_.loss().traits().is_quadratic ? "coordinate descent" : "proximal Newton";
    int tiny_steps = 0;  // exact, in a row, and within the tolerance
    bool polished = false;
    ill_steps_ = 0;
    double decrement = infinity;
    while (true) {
      const double gap = certified_gap(risk_, at_, null_, tracker.tolerance());
      const bool by_gap = gap <= tracker.tolerance();
      tracker.has_certificate = by_gap;
      const double violation = worst_violation();
      // A small problem takes one more step after the gap has passed, for the last digits.
      const bool finished = by_gap && (polished || !is_small() || violation <= null_.size.gradient_noise(at_.x));
      const bool by_steps = !by_gap && tiny_steps >= 2;
      if (tracker.ends_at(objective(), by_steps ? decrement : gap, finished || by_steps)) return;
      polished = by_gap;

      const Outcome outcome = step(violation, tracker.tolerance(), gap);
      decrement = outcome.decrement;
      tiny_steps = outcome.is_tiny ? tiny_steps + 1 : 0;
      if (!outcome.moved && !by_gap && !outcome.is_tiny) {
        tracker.report().status = Status::stalled;
        return;
      }
    }
  }

 private:
  struct Outcome {
    bool moved = false;
    bool is_tiny = false;
    double decrement = 0;
  };

  static constexpr int most_ill_steps = 3;  // then the Gram matrix gives way to QR

  [[nodiscard]] double objective() const { return at_.value + risk_.l1_value(at_.x); }

  [[nodiscard]] bool is_small() const {
    constexpr Index small = 1 << 20;  // entries of X and unknowns; a step takes milliseconds
    return risk_.frame().stored() * risk_.outputs() + risk_.size() <= small;
  }

  [[nodiscard]] double worst_violation() const {
    const Vector& l1 = risk_.l1();
    double worst = 0;
    for (Index i = 0; i < at_.x.size(); i += l1.size()) {
      for (Index j = 0; j < l1.size(); ++j) {
        worst = std::max(worst, std::abs(Risk::violation(at_.x[i + j], at_.gradient[i + j], l1[j])));
      }
    }
    return worst;
  }

  /// A penalty far below the gradient will leave most features in, so tall data goes straight to its whole Gram matrix.
  [[nodiscard]] bool wants_all() {
    constexpr double far = 100;
    const Frame& design = risk_.frame();

    if (design.is_sparse() || !is_tall(design) || !risk_.loss().traits().is_quadratic) return false;
    Index pulled = 0;
    for (Index j = 0; j < design.features(); ++j) pulled += std::abs(at_.gradient[j]) > far * risk_.l1()[j] ? 1 : 0;
    takes_all_ = takes_all_ || 4 * pulled > design.features();
    return takes_all_;
  }

  [[nodiscard]] bool outgrows_gram(const WorkingSet& set) const {
    const Index size = std::ssize(set.any_output) * risk_.outputs();
    return size > largest_gram(risk_.frame(), risk_.outputs(), descent_is_slow_);
  }

  /// How far a row may ask its score to move, in typical scores. A badly misclassified row has a slope and hardly any
  /// curvature. In a large set it has features of its own that would leap, and halving for their sake halts the rest.
  [[nodiscard]] double reach(const WorkingSet& set, double gap) const {
    constexpr double first_reach = 6;
    const bool is_limited = risk_.loss().traits().can_recede && outgrows_gram(set);
    return is_limited && gap > 0 ? first_reach / std::sqrt(std::min(gap, 1.0)) : infinity;
  }

  Outcome step(double violation, double tolerance, double gap) {
    const Frame& design = risk_.frame();
    const WorkingSet set = choose_working_set(risk_, at_, wants_all());
    QuadraticModel model{gather(at_.x, set.parameters), gather(at_.gradient, set.parameters), Vector(set.size()),
                         Vector(set.size())};
    for (Index i = 0; i < set.size(); ++i) {
      model.l1[i] = risk_.l1()[set.parameters[i] % design.cols()];
      model.l2[i] = risk_.l2()[set.parameters[i] % design.cols()];
    }
    const NewtonCurvature local(risk_, risk_.position(), null_.size, violation, reach(set, gap));
    // Solving further is wasted while the set or the curvature still changes. Once neither does, the gap falls in step
    // with the violation.
    const bool is_final = risk_.loss().traits().is_quadratic && set.has_all_violators && gap < 1;
    const double reduction = is_final ? std::clamp(tolerance / gap / 4, 1e-5, 0.1) : 0.1;
    const ModelSolution solution = solve_model(set, model, local.rows, violation, reduction);

    double promised = 0;
    Vector x = at_.x;
    for (Index i = 0; i < set.size(); ++i) {
      promised -= model.gradient[i] * (solution.x[i] - model.x[i]) +
                  model.l1[i] * (std::abs(solution.x[i]) - std::abs(model.x[i]));
      x[set.parameters[i]] = solution.x[i];
    }
    const bool passes_are_dear = design.is_pooled() || (takes_all_ && !is_small());
    if (passes_are_dear && promised > 1e3 * epsilon * objective() && jump_to(x, promised)) return {.moved = true};
    Indices rows = set.any_output;
    rows.push_back(design.features());
    const auto in_set = [&](const Vector& all) { return gather_rows(to_matrix(all, design.cols()), rows); };
    Matrix scores = risk_.scores_of(set.any_output, in_set(x));

    Outcome outcome{.decrement = relative_error(promised, objective(), null_.size.value)};
    outcome.is_tiny =
        solution.exact && local.is_exact && set.has_all_violators && outcome.decrement <= tolerance &&
        null_.size.barely_moves(risk_, risk_.position(), set.any_output, to_vector(in_set(plus(x, -1, at_.x))));
    outcome.moved = backtrack(std::move(x), std::move(scores), promised);
    return outcome;
  }

  /// Takes the whole step if that delivers, in one pass where `backtrack` takes two.
  bool jump_to(const Vector& x, double promised) {
    const double before = objective();
    Matrix scores = risk_.scores();
    Point old = std::exchange(at_, risk_.evaluate(x));
    if (objective() <= before - sufficient_decrease * promised) return true;
    move_to(std::move(old.x), std::move(scores));
    return false;
  }

  /// Halves the step to `x` until the objective falls by a share of what was `promised`. It works on the
  /// scores, so only the accepted point costs a pass.
  bool backtrack(Vector x, Matrix scores, double promised) {
    constexpr int most_halvings = 80;
    const double before = objective();
    const double noise =
        value_noise * std::sqrt(std::abs(before)) * std::sqrt(std::abs(before) + std::abs(null_.size.value));
    for (int halving = 0; halving < most_halvings; ++halving) {
      const Matrix loss = risk_.reduce({x, scores}, by_sum, [](const Part& part) {
        Matrix derivatives = part.scores;
        return as_column({part.loss.differentiate_all(derivatives)});
      });
      const double value = loss(0) + risk_.l2_value(x) + risk_.l1_value(x);
      if (value <= before - sufficient_decrease * promised + noise) {
        move_to(std::move(x), std::move(scores));
        return true;
      }
      add_scaled(x, 1, at_.x);
      multiply(x, 0.5);
      add_scaled(scores, 1, risk_.scores());
      multiply(scores, 0.5);
      promised /= 2;
    }
    return false;
  }

  ModelSolution solve_model(const WorkingSet& set, const QuadraticModel& model, const CurvedRows& rows,
                            double violation, double reduction) {
    const double accuracy = reduction * violation;
    const Frame& design = risk_.frame();
    if (outgrows_gram(set)) {
      if (design.is_pooled()) return descend_in_orthant(risk_, rows, set, model, accuracy);
      ColumnDescent descent(risk_.design(), rows.curvature(), set, model, descent_memory_);
      ModelSolution solution = descent.solve(accuracy);
      descent_is_slow_ = descent_is_slow_ || (!solution.reached && descent.worst_violation() > violation / 10);
      return solution;
    }
    const Matrix H = hessian(set, model, rows);
    Matrix root;
    if (ill_steps_ >= most_ill_steps && risk_.outputs() == 1) {
      const Hessian own(rows, risk_.l2(), set.any_output);
      if (own.qr_is_affordable()) root = own.root();
    }
    SubsetCholesky factor;
    ModelSolution solution = GramDescent(H, root, model, factor).solve(set.has_all_violators ? 0.0 : accuracy);
    if (solution.ill_conditioned && gram_precision_ == Precision::full) ++ill_steps_;
    solution.exact = solution.exact && gram_precision_ == Precision::full;
    return solution;
  }

  /// The model's Hessian, cut from that of the loss over a superset of its features.
  Matrix hessian(const WorkingSet& set, const QuadraticModel& model, const CurvedRows& rows) {
    const Frame& design = risk_.frame();
    const bool reusable = risk_.loss().traits().is_quadratic;
    const Index p = design.features();
    // A float Hessian takes half the time and costs a step or two more. If more, it is too ill-conditioned.
    const int float_steps = reusable ? 8 : 24;
    const bool large = !design.is_sparse() && design.rows() >= p && float_pays(design.rows(), p * risk_.outputs());
    const Precision precision = large && ++gram_steps_ <= float_steps ? Precision::single : Precision::full;
    if (!reusable || gram_.size() == 0 || precision != gram_precision_ ||
        !std::includes(gram_features_.begin(), gram_features_.end(), set.any_output.begin(), set.any_output.end())) {
      gram_features_ = set.any_output;
      // Once the partial Gram matrices have cost a quarter as much as the whole one, build that and keep it.
      gram_work_ += std::ssize(gram_features_) * std::ssize(gram_features_);
      if (reusable && 4 * gram_work_ > p * p && p <= (design.is_sparse() ? sparse_gram_size : design.rows())) {
        gram_features_ = positive_entries(gather(design.scale(), design.all_features()));
      }
      gram_ = Hessian(rows, zeros(design.cols()), gram_features_).matrix(precision);
      gram_precision_ = precision;
    }
    const Index m = std::ssize(gram_features_) + 1;
    Indices places;
    Indices intercepts;
    for (Index k = 0; k < risk_.outputs(); ++k) {
      for (const Index j : set.features[k]) places.push_back(k * m + Selection(gram_features_).find(j));
      intercepts.push_back(std::ssize(places));
      places.push_back(k * m + m - 1);
    }
    Matrix H(set.size(), set.size());
    for (Index j = 0; j < set.size(); ++j) {
      for (Index i = 0; i < set.size(); ++i) H(i, j) = gram_(places[i], places[j]);
      H(j, j) += model.l2[j];
    }
    if (risk_.outputs() > 1) pin_common_shift(H, intercepts);
    return H;
  }

  Risk& risk_;
  const NullFit& null_;
  Point at_;
  DescentMemory descent_memory_;
  bool descent_is_slow_ = false;
  bool takes_all_ = false;
  Indices gram_features_;
  Matrix gram_;
  Precision gram_precision_ = Precision::full;
  Index gram_work_ = 0;
  int gram_steps_ = 0;
  int ill_steps_ = 0;
};

}  // namespace ridgeline::detail
