#pragma once

#include <ridgeline/engine/backtracking.hpp>
#include <ridgeline/engine/linalg/conjugate_gradient.hpp>
#include <ridgeline/engine/problem/hessian.hpp>
#include <ridgeline/engine/proximal_newton/similar_columns.hpp>
#include <ridgeline/engine/proximal_newton/support_system.hpp>
#include <ridgeline/engine/proximal_newton/working_set.hpp>

namespace ridgeline::detail {

/// What one `ColumnDescent` passes on to the next on the same design.
struct DescentMemory {
  SimilarColumns similar;
  /// The share of its diagonal that is added to the Hessian of a support. With dependent columns, as when there are
  /// more of them than rows, that Hessian is singular, and an undamped step runs off along its null space.
  double damping = 0;
  /// The steps of conjugate gradients after which the signs are revised. They grow while the signs hold.
  int steps = 25;
};

/// Solves a `QuadraticModel` on the columns themselves, for working sets too large for a Gram matrix.
///
/// 1. Find most signs by a few sweeps, which minimize each coordinate in turn (Friedman, Hastie and Tibshirani, 2010).
/// 2. With those signs the model is a plain quadratic: head for its minimum by conjugate gradients.
/// 3. Repeat until no optimality condition is violated by much.
///
/// A coordinate costs only its column's nonzeros. The intercepts are always kept at their best, which has the effect of
/// centring every column without filling it.
class ColumnDescent {
 public:
  ColumnDescent(const Design& design, const Curvature& curvature, const WorkingSet& set, const QuadraticModel& model,
                DescentMemory& memory)
      : design_(design),
        set_(set),
        model_(model),
        memory_(memory),
        outputs_(curvature.outputs()),
        links_(outputs_, set.size()),
        follows_(links_) {
    const Vector no_penalty = Vector::Zero(design.cols());
    intercept_inverse_ = Hessian(design, curvature, no_penalty, Range{}).inverse().value();
    intercept_gradient_.resize(outputs_);
    for (Index k = 0, at = 0; k < outputs_; ++k, ++at) {
      at += std::ssize(set.features[k]);
      intercepts_.push_back(at);
      intercept_gradient_[k] = model.gradient[at];
    }
    shares_.resize(outputs_ > 1 ? design.rows() : 0, outputs_);
    for (Index k = 0; k < outputs_; ++k) add_output(curvature, k, set.features[k]);
    state_ = start();
  }

  /// Stops when no optimality condition is violated by more than `accuracy`.
  ModelSolution solve(double accuracy) {
    const int most_rounds = set_.has_all_violators ? 30 : 4;  // a model that lacks features is not worth more
    bool reached = false;
    for (int round = 0; round < most_rounds && !reached; ++round) {
      const int sweeps = round == 0 ? 3 : 2;  // enough to find most signs; the rest is cheaper by conjugate gradients
      for (int count = 0; count < sweeps; ++count) sweep();
      const Vector violations = all_violations();
      reached = violations.lpNorm<Eigen::Infinity>() <= accuracy;
      if (!reached) descend_on_support(violations, accuracy);
    }
    Vector x = state_.x;
    const Vector change = intercept_inverse_.solve(intercept_gradient_ + state_.link);
    for (Index k = 0; k < outputs_; ++k) x[intercepts_[k]] -= change[k];
    for (const Coordinate& c : coordinates_) x[intercepts_[c.output]] += c.center * (x[c.at] - model_.x[c.at]);
    return {std::move(x), reached, false};
  }

  /// What its conjugate gradients have cost, in operations of a matrix product.
  [[nodiscard]] double cost() const { return 80 * static_cast<double>(entries_read_); }

  [[nodiscard]] double worst_violation() const { return all_violations().lpNorm<Eigen::Infinity>(); }

 private:
  struct Coordinate {
    Index at, output, line;
    double center;
    double gradient;   // of the model at its start, with the intercepts at their best
    double curvature;  // likewise
  };

  struct State {
    Vector x;
    Matrix scores;  // their change, times the root of each curvature
    Vector common;  // the part of that change which a multiclass loss ignores
    Vector link;    // the change in the intercepts' gradient
  };

  void add_output(const Curvature& curvature, Index k, const Indices& features) {
    Compressed& lines = columns_.emplace_back(design_.columns(features));
    const Vector roots = curvature.a().col(k).cwiseSqrt();
    for (Index i = 0; i < shares_.rows(); ++i) shares_(i, k) = std::sqrt(curvature.share(i, k));
    const Index first = intercepts_[k] - lines.lines();
    Vector squares(lines.lines());
    for (Index l = 0; l < outputs_; ++l) {
      const Vector entry = curvature.entry(k, l);
      lines.for_lines([&](Index line, Line column) {
        double link = 0;
        double square = 0;
        column.for_each([&](Index i, double z) {
          link += entry[i] * z;
          square += entry[i] * z * z;
        });
        links_(l, first + line) = l == k ? link : -link;
        if (l == k) squares[line] = square;
      });
    }
    lines.for_lines([&](Index line, Line column) {
      double* stored = lines.value.data() + lines.start[line];
      column.for_each([&](Index i, double z) { *stored++ = z * roots[i]; });
    });
    for (Index line = 0; line < lines.lines(); ++line) {
      const Index at = first + line;
      const auto link = links_.col(at);
      const Vector follow = intercept_inverse_.solve(link);
      follows_.col(at) = follow;
      const double square = squares[line];
      const double center = design_.center()[features[line]] * design_.scale()[features[line]];
      const double gradient = model_.gradient[at] + center * intercept_gradient_[k] - follow.dot(intercept_gradient_);
      const double reduced = std::max(square - follow.dot(link), epsilon * square) + model_.l2[at];
      if (reduced > 0) coordinates_.push_back({at, k, line, center, gradient, reduced});
    }
  }

  /// Updates all of `state` but its x.
  void move(State& state, const Coordinate& c, double change) const {
    columns_[c.output][c.line].add_to(change, &state.scores(0, c.output));
    for (Index l = 0; l < outputs_; ++l) state.link[l] += change * links_(l, c.at);
    if (outputs_ == 1) return;
    columns_[c.output][c.line].for_each(
        [&](Index i, double z) { state.common[i] += change * z * shares_(i, c.output); });
  }

  [[nodiscard]] State start() const {
    return {model_.x, large_zeros(design_.rows(), outputs_), Vector::Zero(shares_.rows()), Vector::Zero(outputs_)};
  }

  [[nodiscard]] State state_at(const Vector& x) const {
    State state = start();
    state.x = x;
    for (const Coordinate& c : coordinates_) {
      if (x[c.at] != model_.x[c.at]) move(state, c, x[c.at] - model_.x[c.at]);
    }
    return state;
  }

  [[nodiscard]] double value(const State& state) const {
    const double by_intercepts = state.link.dot(intercept_inverse_.solve(state.link));
    double sum = (state.scores.squaredNorm() - state.common.squaredNorm() - by_intercepts) / 2;
    for (const Coordinate& c : coordinates_) {
      const double change = state.x[c.at] - model_.x[c.at];
      sum += change * (c.gradient + model_.l2[c.at] * change / 2) +
             model_.l1[c.at] * (std::abs(state.x[c.at]) - std::abs(model_.x[c.at]));
    }
    return sum;
  }

  /// The change in one coordinate's gradient that `state` has brought.
  [[nodiscard]] double response(const State& state, const Coordinate& c) const {
    const Compressed& lines = columns_[c.output];
    double sum = model_.l2[c.at] * (state.x[c.at] - model_.x[c.at]) + lines[c.line].dot(&state.scores(0, c.output));
    for (Index l = 0; l < outputs_; ++l) sum -= follows_(l, c.at) * state.link[l];
    if (outputs_ > 1) {
      lines[c.line].for_each([&](Index i, double z) { sum -= z * shares_(i, c.output) * state.common[i]; });
    }
    return sum;
  }

  /// Of each coordinate's optimality condition.
  [[nodiscard]] Vector all_violations() const {
    constexpr Index block = 256;
    Vector violations(coordinates_.size());
    const Index cost = 2 * columns_[0].entries() / (columns_[0].lines() + 1);
    parallel_blocks(violations.size(), block, cost, [&](Range some) {
      for (Index i = some.first; i < some.end(); ++i) {
        const Coordinate& c = coordinates_[i];
        violations[i] = model_.violation(c.at, state_.x[c.at], c.gradient + response(state_, c));
      }
    });
    return violations;
  }

  /// Minimizes over each coordinate in turn.
  void sweep() {
    for (const Coordinate& c : coordinates_) {
      const double x = state_.x[c.at];
      const double next = model_.box.clamp(
          c.at, soft_threshold(c.curvature * x - c.gradient - response(state_, c), model_.l1[c.at]) / c.curvature);
      if (next != x) move(state_, c, next - x);
      state_.x[c.at] = next;
    }
  }

  /// With one output, where a coordinate's line is its place in the model.
  void restrict_system(const Indices& active) {
    if (!system_) {
      Vector diagonal = Vector::Zero(links_.size());
      for (const Coordinate& c : coordinates_) diagonal[c.line] = c.curvature;
      system_.emplace(columns_[0], SupportSystem::Terms{flat(links_), flat(follows_), model_.l2, diagonal},
                      memory_.similar.groups(columns_[0], set_.features[0]));
    }
    Indices lines;
    for (const Index i : active) lines.push_back(coordinates_[i].line);
    system_->restrict_to(std::move(lines), memory_.damping);
  }

  /// Heads for the minimum with the current signs by conjugate gradients, which correlated columns slow
  /// far less than they slow sweeps. Coordinates that would change sign stop at zero.
  void descend_on_support(const Vector& violations, double accuracy) {
    Indices active;
    for (Index i = 0; i < std::ssize(coordinates_); ++i) {
      if (model_.is_smooth_at(coordinates_[i].at, state_.x[coordinates_[i].at])) active.push_back(i);
    }
    const auto support = [&](Index i) -> const Coordinate& { return coordinates_[active[i]]; };
    const Index count = std::ssize(active);
    Vector from(count);
    Vector signs(count);
    Vector diagonal(count);
    for (Index i = 0; i < count; ++i) {
      from[i] = state_.x[support(i).at];
      signs[i] = model_.l1[support(i).at] > 0 ? std::copysign(1.0, from[i]) : 0.0;
      diagonal[i] = support(i).curvature;
    }
    if (outputs_ == 1) restrict_system(active);
    const auto hessian_times = [&](const Vector& v) {
      if (system_) return system_->times(v);
      State probe = start();
      for (Index i = 0; i < count; ++i) move(probe, support(i), v[i]);
      Vector image(count);
      for (Index i = 0; i < count; ++i) image[i] = response(probe, support(i)) + model_.l2[support(i).at] * v[i];
      return image;
    };
    const auto precondition = [&](const Vector& r) {
      return system_ ? system_->precondition(r) : Vector(r.cwiseQuotient(diagonal));
    };
    const auto is_done = [&](const Vector& r) { return r.lpNorm<Eigen::Infinity>() <= accuracy / 2; };
    const Vector descent = -gather(violations, active);
    const auto damped = [&](const Vector& v) -> Vector {
      return hessian_times(v) + memory_.damping * diagonal.cwiseProduct(v);
    };
    const LinearSolution step = conjugate_gradient(damped, precondition, descent, memory_.steps, is_done);
    for (const Index i : active)
      entries_read_ += Index{step.steps} * columns_[coordinates_[i].output][coordinates_[i].line].size;
    const int halvings = advance(active, from, signs, step.x);
    if (halvings > 0) memory_.steps = std::max(memory_.steps / 2, DescentMemory{}.steps);
    if (halvings == 0 && !step.done) memory_.steps = std::min(2 * memory_.steps, 16 * DescentMemory{}.steps);
    constexpr double least_damping = 1e-2;  // after a step that was too long
    const double growth = halvings == most_halvings ? 10 : 3;
    memory_.damping = halvings == 0 ? memory_.damping / 10 : std::clamp(growth * memory_.damping, least_damping, 1.0);
  }

  /// Moves the `active` coordinates by `step`, halved until the model falls. Returns the number of halvings.
  int advance(const Indices& active, const Vector& from, const Vector& signs, const Vector& step) {
    const double before = value(state_);
    const auto try_length = [&](double length) {
      Vector kept = length * step;
      if (system_) system_->keep_signs(from, signs, kept);
      Vector x = state_.x;
      for (Index i = 0; i < from.size(); ++i) {
        const Index at = coordinates_[active[i]].at;
        x[at] = model_.box.clamp(at, signs[i] * (from[i] + kept[i]) < 0 ? 0.0 : from[i] + kept[i]);
      }
      State candidate = state_at(x);
      if (!(value(candidate) < before)) return false;
      state_ = std::move(candidate);
      return true;
    };
    return backtracking_search(1, most_halvings, try_length).halvings;
  }

  static constexpr int most_halvings = 4;

  const Design& design_;
  const WorkingSet& set_;
  const QuadraticModel& model_;
  DescentMemory& memory_;
  Index outputs_;
  std::vector<Compressed> columns_;  // of each output, times the root of each row's curvature
  std::vector<Coordinate> coordinates_;
  std::optional<SupportSystem> system_;  // with one output
  Indices intercepts_;                   // their places in the model
  Vector intercept_gradient_;
  Inverse intercept_inverse_;
  Matrix links_;    // the Hessian between the intercepts and each coordinate
  Matrix follows_;  // how far back the best intercepts move as each coordinate moves
  Matrix shares_;
  State state_;
  Index entries_read_ = 0;
};

}  // namespace ridgeline::detail
