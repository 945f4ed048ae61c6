#pragma once

#include <ridgeline/engine/minimize/line_search.hpp>

namespace ridgeline::detail {

/// The steps of L-BFGS (Liu and Nocedal, 1989), on top of any preconditioner.
class QuasiNewton {
 public:
  using Preconditioner = FunctionRef<Vector(const Vector&)>;

  explicit QuasiNewton(int memory) : memory_(memory) {}

  void forget() { pairs_.clear(); }

  /// Takes one step. `first_step` is the length to try while there is no curvature to go by.
  Step step(Evaluate evaluate, Point& at, Preconditioner precondition, double first_step) {
    const Point before = at;
    Step outcome = wolfe_search(evaluate, at, direction(at.gradient, precondition), pairs_.empty() ? first_step : 1);
    if (outcome == Step::failed && !pairs_.empty()) {
      forget();
      outcome = wolfe_search(evaluate, at, direction(at.gradient, precondition), first_step);
    }
    remember(at.x - before.x, at.gradient - before.gradient);
    return outcome;
  }

  /// A `move` of x, and the `change` of the gradient. It is left out unless it shows positive curvature.
  void remember(Vector move, Vector change) {
    const double curvature = move.dot(change);
    if (!(curvature > 0)) return;
    if (std::ssize(pairs_) == memory_) pairs_.erase(pairs_.begin());
    pairs_.push_back({std::move(move), std::move(change), curvature});
  }

  [[nodiscard]] bool is_empty() const { return pairs_.empty(); }

  /// The reciprocal of the latest curvature, relative to the preconditioner's.
  [[nodiscard]] double latest_scale(Preconditioner precondition) const {
    return pairs_.back().curvature / pairs_.back().change.dot(precondition(pairs_.back().change));
  }

  /// What it remembers of the variables that have a 1 in `mask`.
  [[nodiscard]] QuasiNewton within(const Vector& mask) const {
    constexpr double least_share = 1e-8;  // of a pair's curvature
    QuasiNewton part(memory_);
    for (const Pair& pair : pairs_) {
      Vector move = pair.move.cwiseProduct(mask);
      if (move.dot(pair.change) > least_share * pair.curvature)
        part.remember(std::move(move), pair.change.cwiseProduct(mask));
    }
    return part;
  }

  /// The two-loop recursion.
  [[nodiscard]] Vector direction(const Vector& gradient, Preconditioner precondition) const {
    const Index count = std::ssize(pairs_);
    Vector d = -gradient;
    Vector alpha(count);
    for (Index i = count - 1; i >= 0; --i) {
      alpha[i] = pairs_[i].move.dot(d) / pairs_[i].curvature;
      d -= alpha[i] * pairs_[i].change;
    }
    d = precondition(d);
    if (count > 0) d *= latest_scale(precondition);
    for (Index i = 0; i < count; ++i) {
      d += (alpha[i] - pairs_[i].change.dot(d) / pairs_[i].curvature) * pairs_[i].move;
    }
    return d;
  }

 private:
  struct Pair {
    Vector move;
    Vector change;
    double curvature;
  };

  int memory_;
  std::vector<Pair> pairs_;
};

}  // namespace ridgeline::detail
