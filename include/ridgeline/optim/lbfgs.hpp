#pragma once

#include <ridgeline/optim/descent.hpp>

namespace ridgeline {
namespace detail {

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

}  // namespace detail

/// Limited-memory BFGS with a Wolfe line search: the first choice for a smooth function.
struct LBFGS {
  [[no_unique_address]] detail::ByName by_name{};
  /// The number of past steps that shape the next one.
  int memory = 10;
  /// Stops when the gradient is this small; see `minimize`.
  double tolerance = 1e-8;
  int max_iterations = 10000;

  static constexpr bool smooth_only = true;

  template <Differentiable F>
  Minimum minimize(F& f, Eigen::VectorXd x0, const IterationCallback& on_iteration) const {
    detail::check_at_least("memory", memory, 1);
    detail::QuasiNewton method(memory);
    const auto evaluate = [&](detail::Vector x) { return detail::evaluate(f, std::move(x)); };
    const auto identity = [](const detail::Vector& v) { return v; };
    return detail::descend("LBFGS", *this, f, std::move(x0), on_iteration, [&](detail::Point& at) {
      return method.step(evaluate, at, identity, 1 / at.gradient.lpNorm<Eigen::Infinity>());
    });
  }
};

}  // namespace ridgeline
