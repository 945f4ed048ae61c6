#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ridgeline/solvers/hessian.hpp>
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

  ModelSolution solve(double accuracy) {
    constexpr int most_sweeps = 600;
    constexpr Index window = 5;  // iterates in one extrapolation, as in Bertrand and Massias (2021)
    constexpr int ordered_sweeps = 4 * (window + 1);
    Matrix history(model_.x.size(), window + 1);
    bool reached = false;
    Indices order(coordinates_.size());
    std::iota(order.begin(), order.end(), Index{0});
    Random random(0);
    for (int count = 0; count < most_sweeps && !reached; ++count) {
      // A fixed order reads memory in sequence and can be extrapolated, but crawls if the columns share a
      // strong common factor. A fresh order each sweep does not.
      const bool shuffled = count >= ordered_sweeps;
      if (shuffled) random.shuffle(order.data(), std::ssize(order));
      reached = sweep(order) <= accuracy;
      if (shuffled) continue;
      assign(column(history, count % (window + 1)), state_.x);
      if (count % (window + 1) == window) extrapolate(history);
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
      lines.for_each(line, [&](Index i, double z) {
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

  void move(State& state, const Coordinate& c, double to) const {
    const double change = to - state.x[c.at];
    state.x[c.at] = to;
    columns_[c.output].add_to(c.line, change, &state.scores(0, c.output));
    for (Index l = 0; l < outputs_; ++l) state.link[l] += change * links_(l, c.at);
    if (outputs_ == 1) return;
    columns_[c.output].for_each(c.line,
                                [&](Index i, double z) { state.common[i] += change * z * shares_(i, c.output); });
  }

  [[nodiscard]] State state_at(const Vector& x) const {
    State state{model_.x, zeros(design_.rows(), outputs_), zeros(shares_.rows()), zeros(outputs_)};
    for (const Coordinate& c : coordinates_) {
      if (x[c.at] != state.x[c.at]) move(state, c, x[c.at]);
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

  /// Minimizes over each coordinate in turn. Returns the worst violation that it met.
  double sweep(const Indices& order) {
    double worst = 0;
    for (const Index next_up : order) {
      const Coordinate& c = coordinates_[next_up];
      const Compressed& lines = columns_[c.output];
      const double x = state_.x[c.at];
      double gradient =
          c.gradient + model_.l2[c.at] * (x - model_.x[c.at]) + lines.dot(c.line, &state_.scores(0, c.output));
      for (Index l = 0; l < outputs_; ++l) gradient -= follows_(l, c.at) * state_.link[l];
      if (outputs_ > 1) {
        lines.for_each(c.line, [&](Index i, double z) { gradient -= z * shares_(i, c.output) * state_.common[i]; });
      }
      worst = std::max(worst, std::abs(Risk::violation(x, gradient, model_.l1[c.at])));
      const double next = shrink(c.curvature * x - gradient, model_.l1[c.at]) / c.curvature;
      if (next != x) move(state_, c, next);
    }
    return worst;
  }

  /// Anderson's extrapolation: the mix of the last iterates whose moves cancel best. Kept only if better.
  void extrapolate(const Matrix& history) {
    const Index count = history.cols() - 1;
    std::vector<Vector> moves;
    for (Index a = 0; a < count; ++a) moves.push_back(plus(column(history, a + 1), -1, column(history, a)));
    Matrix products(count, count);
    for (Index a = 0; a < count; ++a) {
      for (Index b = 0; b <= a; ++b) products(a, b) = products(b, a) = dot(moves[a], moves[b]);
    }
    if (!factor_cholesky(products)) return;
    Vector mix = filled(count, 1);
    solve_cholesky(products, mix);
    multiply(mix, 1 / sum_of(mix));
    Vector x = zeros(history.rows());
    Tile(&history(0, 1), x.size(), count, x.size(), false).add_times(mix.data(), x.data());
    for (const Coordinate& c : coordinates_) {
      if (model_.l1[c.at] > 0 && !(x[c.at] * state_.x[c.at] > 0)) x[c.at] = 0;
    }
    State candidate = state_at(x);
    if (value(candidate) < value(state_)) state_ = std::move(candidate);
  }

  const Design& design_;
  const QuadraticModel& model_;
  Index outputs_;
  std::vector<Compressed> columns_;  // of each output, times the root of each row's curvature
  std::vector<Coordinate> coordinates_;
  Indices intercepts_;  // their places in the model
  Vector intercept_gradient_;
  Inverse intercept_inverse_;
  Matrix links_;    // the Hessian between the intercepts and each coordinate
  Matrix follows_;  // how far back the best intercepts move as each coordinate moves
  Matrix shares_;
  State state_;
};

}  // namespace ridgeline::detail
