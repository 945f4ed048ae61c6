#pragma once

#include <algorithm>
#include <ridgeline/losses/hinge_loss.hpp>
#include <ridgeline/solvers/any_loss.hpp>
#include <ridgeline/solvers/dual_ascent.hpp>

namespace ridgeline::detail {

/// `Auto`'s solvers for a support vector machine on two classes, given by `signs`.
template <OnDemand = {}>
class SVMSolver {
 public:
  SVMSolver(Design& design, Vector signs, const Auto& settings, const IterationCallback& on_iteration)
      : design_(design), signs_(std::move(signs)), settings_(settings), on_iteration_(on_iteration) {}

  /// After a fit with the hinge loss, positive for the support vectors; else empty.
  Vector support;

  /// Dual coordinate descent where a Hessian is too large to factor, for as long as it is quick; and else the
  /// method of multipliers.
  Solution hinge(double lambda, Matrix start) {
    Tracker tracker(settings_, on_iteration_);
    if (hinge_dual_is_quick(design_) && lambda > 0 && start.size() == 0 && !design_.is_standardized()) {
      DualAscent<DualLoss::hinge> dual(design_, signs_, lambda);
      const bool finished = dual.solve(tracker);
      support = dual.alphas();
      Matrix reached = dual.parameters();
      if (finished) return {std::move(reached), tracker.report()};
      if (std::isfinite(sum_of(reached))) start = std::move(reached);
    }
    const BoundLoss loss(HingeLoss{}, design_.weights(), signs_);
    Solution solution = solve_kinked(design_, loss, penalty(lambda), tracker, start, support);
    for (Index i = 0; i < support.size(); ++i) support[i] = std::abs(support[i]);
    return solution;
  }

  Solution squared_hinge(double lambda, const Matrix& start) {
    support.resize(0);
    const BoundLoss loss(SquaredHingeLoss{}, design_.weights(), signs_);
    return solve_auto(design_, loss, penalty(lambda), settings_, start, on_iteration_);
  }

  /// The least |w| that gives every row a margin of 1. If there is none, a minimizer of the mean loss.
  ///
  /// The dual variables of that problem sum to |w|^2. So any separating w gives a lambda at which none of them
  /// reaches its bound, and the soft margin is the hard one.
  Solution hard_margin(bool squared, const Matrix& start) {
    constexpr int most_rounds = 20;  // each divides the bound on |w|^2 by 4 at least
    Solution solution = squared ? squared_hinge(0, start) : hinge(0, start);
    const double lightest = *std::min_element(design_.weights().data(), design_.weights().data() + design_.rows());
    double bound = infinity;
    for (int round = 0; round < most_rounds && solution.report.status != Status::cancelled; ++round) {
      const Vector margins = product(signs_, design_.times(design_.from_user(solution.parameters)));
      const double least = *std::min_element(margins.data(), margins.data() + margins.size());
      if (!(least > 0.5)) {
        if (solution.report.status == Status::converged)
          solution.report.status = round == 0 ? Status::inseparable : Status::stalled;
        break;
      }
      multiply(solution.parameters, 1 / least);
      solution.report.objective = 0;
      const ConstView w(solution.parameters.data(), design_.features());
      const double last = std::exchange(bound, dot(w, w));
      if (bound > last / 4) break;
      const int iterations = solution.report.iterations;
      solution = hinge(lightest / (2 * bound), solution.parameters);
      solution.report.iterations += iterations;
    }
    return solution;
  }

 private:
  [[nodiscard]] PenaltyWeights penalty(double lambda) const {
    return penalty_weights({.lambda = lambda}, design_.features());
  }

  Design& design_;
  Vector signs_;
  const Auto& settings_;
  const IterationCallback& on_iteration_;
};

}  // namespace ridgeline::detail
