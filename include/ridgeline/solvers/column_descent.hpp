#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/linalg/conjugate_gradient.hpp>
#include <ridgeline/solvers/hessian.hpp>
#include <ridgeline/solvers/support_system.hpp>
#include <ridgeline/solvers/working_set.hpp>
#include <vector>

namespace ridgeline::detail {

/// Solves a `QuadraticModel` by coordinate descent on the columns themselves, for working sets too large
/// for a Gram matrix. A coordinate costs its column's nonzeros: the intercepts are minimized out, which
/// centres every column without filling it.
template <OnDemand = {}>
class ColumnDescent {
 public:
  ColumnDescent(const Design& design, const Curvature& curvature, const WorkingSet& set, const QuadraticModel& model)
      : design_(design), model_(model), outputs_(curvature.outputs()), links_(outputs_, set.size()), follows_(links_) {
    const Vector no_penalty = zeros(design.cols());
    intercept_inverse_ = Hessian(design, curvature, no_penalty, Range{}).inverse().value();
    intercept_gradient_.resize(outputs_);
    for (Index k = 0, at = 0; k < outputs_; ++k, ++at) {
      at += std::ssize(set.features[k]);
      intercepts_.push_back(at);
      intercept_gradient_[k] = model.gradient[at];
    }
    shares_.resize(outputs_ > 1 ? design.rows() : 0, outputs_);
    for (Index k = 0; k < outputs_; ++k) add_output(curvature, k, set.features[k]);
    state_ = state_at(model.x);
  }

  /// Stops when no optimality condition is violated by more than `accuracy`.
  ModelSolution solve(double accuracy) {
    constexpr int most_rounds = 30;
    constexpr int sweeps = 3;  // enough to find most signs; the rest is cheaper by conjugate gradients
    bool reached = false;
    for (int round = 0; round < most_rounds && !reached; ++round) {
      if (round > 0) descend_on_support(accuracy);
      for (int count = 0; count < sweeps; ++count) sweep();
      reached = true;
      for (const Coordinate& c : coordinates_) reached = reached && std::abs(violation(c)) <= accuracy;
    }
    Vector x = state_.x;
    const Vector change = intercept_inverse_.solve(plus(intercept_gradient_, 1, state_.link));
    for (Index k = 0; k < outputs_; ++k) x[intercepts_[k]] -= change[k];
    for (const Coordinate& c : coordinates_) x[intercepts_[c.output]] += c.center * (x[c.at] - model_.x[c.at]);
    return {std::move(x), reached, false};
  }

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
    Vector roots(design_.rows());
    for (Index i = 0; i < roots.size(); ++i) roots[i] = std::sqrt(curvature.a(i, k));
    for (Index i = 0; i < shares_.rows(); ++i) shares_(i, k) = std::sqrt(curvature.share(i, k));
    const Vector own = curvature.entry(k, k);
    for (Index line = 0; line < lines.lines(); ++line) {
      const Index at = intercepts_[k] - lines.lines() + line;
      Vector link = zeros(outputs_);
      double square = 0;
      double* stored = lines.value.data() + lines.start[line];
      lines[line].for_each([&](Index i, double z) {
        for (Index l = 0; l < outputs_; ++l)
          link[l] += z * (l == k ? own[i] : -curvature.a(i, k) * curvature.share(i, l));
        square += own[i] * z * z;
        *stored++ = z * roots[i];
      });
      const Vector follow = intercept_inverse_.solve(link);
      assign(column(links_, at), link);
      assign(column(follows_, at), follow);
      const double center = design_.center()[features[line]] * design_.scale()[features[line]];
      const double gradient = model_.gradient[at] + center * intercept_gradient_[k] - dot(follow, intercept_gradient_);
      const double reduced = std::max(square - dot(follow, link), epsilon * square) + model_.l2[at];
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

  [[nodiscard]] State state_at(const Vector& x) const {
    State state{x, zeros(design_.rows(), outputs_), zeros(shares_.rows()), zeros(outputs_)};
    for (const Coordinate& c : coordinates_) {
      if (x[c.at] != model_.x[c.at]) move(state, c, x[c.at] - model_.x[c.at]);
    }
    return state;
  }

  [[nodiscard]] double value(const State& state) const {
    double sum = (dot(state.scores, state.scores) - dot(state.common, state.common) -
                  dot(state.link, intercept_inverse_.solve(state.link))) /
                 2;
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

  [[nodiscard]] double violation(const Coordinate& c) const {
    return Risk::violation(state_.x[c.at], c.gradient + response(state_, c), model_.l1[c.at]);
  }

  /// Minimizes over each coordinate in turn.
  void sweep() {
    for (const Coordinate& c : coordinates_) {
      const double x = state_.x[c.at];
      const double next = shrink(c.curvature * x - c.gradient - response(state_, c), model_.l1[c.at]) / c.curvature;
      if (next != x) move(state_, c, next - x);
      state_.x[c.at] = next;
    }
  }

  [[nodiscard]] SupportSystem<> support_system(const Indices& active, const Vector& diagonal) {
    if (groups_.empty()) groups_ = group_similar(columns_[0]);
    Indices lines(active.size());  // with one output, a coordinate's line is its place in the model
    Indices groups(active.size());
    for (std::size_t i = 0; i < active.size(); ++i) groups[i] = groups_[lines[i] = coordinates_[active[i]].line];
    return {columns_[0].select(lines),
            gather(links_, lines),
            gather(follows_, lines),
            gather(model_.l2, lines),
            diagonal,
            groups};
  }

  /// Heads for the minimum with the current signs by conjugate gradients, which correlated columns slow
  /// far less than they slow sweeps. Coordinates that would change sign stop at zero.
  void descend_on_support(double accuracy) {
    constexpr int most_steps = 25;  // then the signs are worth revising
    constexpr int most_halvings = 12;
    Indices active;
    for (Index i = 0; i < std::ssize(coordinates_); ++i) {
      if (state_.x[coordinates_[i].at] != 0 || model_.l1[coordinates_[i].at] == 0) active.push_back(i);
    }
    // Columns of equal length, one after another, spare each a mispredicted branch.
    const auto key = [&](Index i) {
      return std::pair(std::min<Index>(columns_[coordinates_[i].output][coordinates_[i].line].size, 32), i);
    };
    std::sort(active.begin(), active.end(), [&](Index a, Index b) { return key(a) < key(b); });
    const auto support = [&](Index i) -> const Coordinate& { return coordinates_[active[i]]; };
    const Index count = std::ssize(active);
    Vector pull(count);
    Vector diagonal(count);
    for (Index i = 0; i < count; ++i) {
      pull[i] = -violation(support(i));
      diagonal[i] = support(i).curvature;
    }
    const auto system = outputs_ == 1 ? std::optional(support_system(active, diagonal)) : std::nullopt;
    const auto hessian_times = [&](const Vector& v) {
      if (system) return system->times(v);
      State probe = state_at(model_.x);
      for (Index i = 0; i < count; ++i) move(probe, support(i), v[i]);
      Vector image(count);
      for (Index i = 0; i < count; ++i) image[i] = response(probe, support(i)) + model_.l2[support(i).at] * v[i];
      return image;
    };
    const auto precondition = [&](const Vector& r) {
      return system ? system->precondition(r) : Vector(r.cwiseQuotient(diagonal));
    };
    const auto is_done = [&](const Vector& r) { return max_abs(r) <= accuracy / 2; };
    Vector step = conjugate_gradient(hessian_times, precondition, pull, most_steps, is_done).x;

    const double before = value(state_);
    for (int halving = 0; halving < most_halvings; ++halving, multiply(step, 0.5)) {
      Vector x = state_.x;
      for (Index i = 0; i < count; ++i) {
        const Index at = support(i).at;
        x[at] = model_.l1[at] == 0 || (x[at] + step[i]) * x[at] > 0 ? x[at] + step[i] : 0.0;
      }
      State candidate = state_at(x);
      if (!(value(candidate) < before)) continue;
      state_ = std::move(candidate);
      return;
    }
  }

  const Design& design_;
  const QuadraticModel& model_;
  Index outputs_;
  std::vector<Compressed> columns_;  // of each output, times the root of each row's curvature
  std::vector<Coordinate> coordinates_;
  Indices groups_;
  Indices intercepts_;  // their places in the model
  Vector intercept_gradient_;
  Inverse intercept_inverse_;
  Matrix links_;    // the Hessian between the intercepts and each coordinate
  Matrix follows_;  // how far back the best intercepts move as each coordinate moves
  Matrix shares_;
  State state_;
};

}  // namespace ridgeline::detail
