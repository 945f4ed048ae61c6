#pragma once

#include <ridgeline/solvers/proximal_newton.hpp>
#include <ridgeline/solvers/scaled_target.hpp>

namespace ridgeline::detail {

/// The lasso or elastic net for one output, at one penalty after another, each from the last solution.
template <OnDemand = {}>
class LassoSolver {
 public:
  /// `design` must be standardized, and outlive this object. `start` is empty, or in the user's coordinates.
  LassoSolver(const Design& design, const Matrix& Y, Index k, const PenaltyWeights& penalty, Matrix start)
      : design_(design),
        target_(design, Y, k),
        loss_(SquaredLoss{}, design.weights(), target_.values),
        risk_(design, loss_, target_.scaled(penalty)),
        null_(risk_),
        solver_(risk_, null_, from_user(std::move(start))) {}

  Solution solve(const PenaltyWeights& penalty, const Auto& settings, const IterationCallback& on_iteration) {
    Tracker tracker(settings, on_iteration, 1 / target_.unit / target_.unit);
    solver_.set_penalty(target_.scaled(penalty));
    extrapolate(sum_of(penalty.l1));
    solver_.solve(tracker);
    Matrix W = design_.to_user(to_matrix(solver_.point().x, design_.cols()));
    target_.to_user(column(W, 0));
    return {std::move(W), tracker.report()};
  }

  /// Returns the least multiple of the penalty at which every coefficient with an L1 term is zero, and moves
  /// to the solution there. It must be called before `solve`.
  [[nodiscard]] double start_path() {
    Vector x = null_.x;
    Matrix scores = null_.scores;
    settle(risk_, risk_.free_features(), x, scores);
    solver_.move_to(std::move(x), std::move(scores));
    double multiple = 0;
    for (Index j = 0; j < design_.features(); ++j) {
      if (risk_.l1()[j] > 0) multiple = std::max(multiple, std::abs(solver_.point().gradient[j]) / risk_.l1()[j]);
    }
    constexpr double rounding = 1e-12;  // of a gradient that depends on fitted coefficients
    return risk_.free_features().empty() ? multiple : multiple * (1 + rounding);
  }

 private:
  /// While its signs hold, the lasso's solution is linear in the penalty. So a large sparse problem, whose steps are
  /// iterative, starts on the line through the last two solutions.
  void extrapolate(double penalty) {
    if (!design_.is_sparse()) return;
    const Vector& last = solver_.point().x;
    Vector before = std::exchange(before_, last);
    const double share = (penalty - penalties_[1]) / (penalties_[1] - penalties_[0]);
    penalties_ = {penalties_[1], penalty};
    if (!(share > 0 && share < 2) || std::ssize(positive_entries(product(last, last))) < sparse_gram_size) return;
    for (Index j = 0; j < last.size(); ++j) {
      const double next = last[j] + share * (last[j] - before[j]);
      before[j] = next * last[j] > 0 || risk_.l1()[j] == 0 ? next : 0.0;
    }
    solver_.move_to(before, design_.times(to_matrix(before, design_.cols())));
  }

  [[nodiscard]] Vector from_user(Matrix W) const {
    if (W.size() == 0) return {};
    target_.from_user(column(W, 0));
    return to_vector(design_.from_user(W));
  }

  const Design& design_;
  ScaledTarget target_;
  BoundLoss<SquaredLoss> loss_;
  Risk risk_;
  NullFit null_;
  ProximalNewton<> solver_;
  Vector before_;
  std::array<double, 2> penalties_{std::nan(""), std::nan("")};  // of the last two solutions
};

}  // namespace ridgeline::detail
