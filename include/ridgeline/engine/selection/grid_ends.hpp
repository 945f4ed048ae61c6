#pragma once

// Whether a cross-validated error could still fall beyond the ends of its grid of penalties.

#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/models/cross_validated.hpp>

namespace ridgeline::detail {

/// A smaller fall in the error than this share of it is not worth another fit.
inline constexpr double least_fall = 1e-3;

/// The lowest or the highest penalty of a curve, whose penalties may come in any order.
class GridEnd {
 public:
  /// `curve` must outlive this object.
  GridEnd(const ErrorCurve& curve, bool is_low) : curve_(curve) {
    const std::vector<double>& lambdas = curve.lambdas;
    const auto is_beyond = [&](std::size_t a, std::size_t b) {
      return is_low ? lambdas[a] < lambdas[b] : lambdas[a] > lambdas[b];
    };
    for (std::size_t l = 0; l < lambdas.size(); ++l) end_ = is_beyond(l, end_) ? l : end_;
    for (std::size_t l = 0; l < lambdas.size(); ++l) {
      if (is_beyond(end_, l) && (!neighbour_ || is_beyond(l, *neighbour_))) neighbour_ = l;
    }
  }

  [[nodiscard]] double lambda() const { return curve_.lambdas[end_]; }
  [[nodiscard]] double error() const { return curve_.errors[end_]; }
  [[nodiscard]] bool is_near_best() const { return (1 - least_fall) * error() <= curve_.errors[curve_.best()]; }

  /// False if the grid is one value or ends at zero, if a fit failed there, or if the error there is only a
  /// `negligible` share of the greatest.
  [[nodiscard]] bool is_open(double negligible) const {
    double greatest = 0;
    for (const double one : curve_.errors) greatest = one < infinity ? std::max(greatest, one) : greatest;
    return neighbour_ && lambda() > 0 && error() < infinity && error() > negligible * greatest;
  }

  /// Whether the error would fall below the best so far if it went on in a straight line: in lambda to zero at the low
  /// end, and in 1 / lambda at the high one.
  [[nodiscard]] bool slopes_down() const {
    const double inner = curve_.lambdas[*neighbour_];
    const double steps_left = std::min(lambda(), inner) / std::abs(lambda() - inner);
    return error() - (curve_.errors[*neighbour_] - error()) * steps_left <
           (1 - least_fall) * curve_.errors[curve_.best()];
  }

 private:
  const ErrorCurve& curve_;
  std::size_t end_ = 0;
  std::optional<std::size_t> neighbour_;
};

// The error can also be flat at an end and fall further on, when the features or y are in units that make the penalty
// far stronger or weaker than the grid allows for. The tests below see that. `problem` is at lambda = 1.

/// Whether at `lambda` the L2 penalty barely acts on the widest feature.
inline bool l2_is_weak(const Problem& problem, double lambda) {
  const auto l2 = lambda * problem.penalty.l2.array();
  return (l2 > 0 && l2 < problem.rows->spread().array().square() / 4).any();
}

/// Whether at `lambda` the penalty is strong enough to hold back a feature that could lower `error` noticeably.
inline bool may_hold_back(const Problem& problem, double lambda, double error) {
  if (problem.penalty.custom != nullptr) return true;
  const auto spread = problem.rows->spread().array();
  const auto by_l2 = lambda * problem.penalty.l2.array() > spread.square() / 20;
  const auto by_l1 = lambda * problem.penalty.l1.array() > std::sqrt(least_fall * error / 10) * spread;
  return (spread > 0 && (by_l1 || by_l2)).any();
}

/// Whether it does so in the fit `parameters`, whose cross-validated loss is `test_loss`. This is the score test for
/// each feature, at a level that the largest of p pure noises rarely reaches.
inline bool holds_back(const Problem& problem, const Matrix& parameters, double test_loss) {
  constexpr double overfit = 10;  // times the training loss; such a fit has no use for more freedom
  Design& design = problem.design();
  design.standardize(Vector::Zero(design.features()));
  Matrix derivatives = problem.scores_at(parameters);
  double loss = 0;
  for (Index k = 0; k < std::ssize(problem.parts); ++k) {
    Matrix own = derivatives.middleCols(k * problem.scores, problem.scores);
    loss += problem.row_loss(k).differentiate_all(own);
    derivatives.middleCols(k * problem.scores, problem.scores) = own;
  }
  if (overfit * loss < test_loss) return false;
  Matrix gradient = design.transposed_times(derivatives);
  for (Index j = 0; j < design.features() && !problem.penalty.box.empty(); ++j) {
    for (Index k = 0; k < gradient.cols(); ++k)
      gradient(j, k) *= problem.penalty.box.blocks(j, parameters(j, k), gradient(j, k)) ? 0 : 1;
  }
  const double noise = (2 * std::log(static_cast<double>(gradient.size())) + 10) * derivatives.squaredNorm();
  double mean_square = 0;
  for (Index i = 0; i < design.rows(); ++i) mean_square += derivatives.row(i).squaredNorm() / design.weights()[i];
  for (Index j = 0; j < design.features(); ++j) {
    const double spread = design.spread()[j] * design.scale()[j];
    if (gradient.row(j).squaredNorm() > spread * spread * std::max(noise, least_fall * mean_square)) return true;
  }
  return false;
}

/// That test misses what only a difference of similar features explains, as with a year and its square. Where the fit
/// without a penalty is sound and cheap, `gains_without_penalty` can see it.
inline bool can_drop_penalty(const Problem& problem) {
  const ProblemShape shape = size_of(*problem.rows, problem.scores);
  return shape.rows > 2 * shape.features && is_small(newton_step_cost(shape) / 10);
}

/// The likelihood ratio test of the fit without a penalty against a penalized one, by their mean losses.
inline bool gains_without_penalty(const Problem& problem, double free_loss, double penalized_loss) {
  const auto p = static_cast<double>(problem.rows->features());
  const double n = 1 / problem.design().weights().squaredNorm();
  const double dispersion = problem.loss->properties().task == Task::regression ? 2 * free_loss * n / (n - p) : 1.0;
  const double gain = penalized_loss - free_loss;
  // Pure noise gives a statistic of p, with the variance 2 p.
  return n > 2 * p && gain > least_fall * penalized_loss && 2 * n * gain > dispersion * (p + 4 * std::sqrt(2 * p) + 5);
}

}  // namespace ridgeline::detail
