#pragma once

#include <ridgeline/engine/problem/hessian.hpp>
#include <ridgeline/engine/problem/objective.hpp>

namespace ridgeline::detail {

/// The parameters that one step of proximal Newton may change: for each output, some features and then
/// its intercept.
struct WorkingSet {
  std::vector<Indices> features;
  Indices parameters;  ///< their positions in x, increasing
  Indices any_output;  ///< the features that any output has
  bool has_all_violators = true;

  [[nodiscard]] Index size() const { return std::ssize(parameters); }
};

inline WorkingSet working_set_where(const Objective& objective, FunctionRef<bool(Index at, Index feature)> is_in) {
  const StandardizedMatrix& design = objective.matrix();
  WorkingSet set{.features = std::vector<Indices>(objective.outputs()), .parameters = {}, .any_output = {}};
  Vector used = Vector::Zero(design.features());
  for (Index k = 0; k < objective.outputs(); ++k) {
    const Index base = k * design.cols();
    for (Index j = 0; j < design.features(); ++j) {
      if (design.scale()[j] == 0 || !is_in(base + j, j)) continue;
      set.features[k].push_back(j);
      set.parameters.push_back(base + j);
      used[j] = 1;
    }
    set.parameters.push_back(base + design.features());
  }
  set.any_output = positive_entries(used);
  return set;
}

/// A block at zero may join a working set once its gradient is this share of its penalty: what the strong rule admits
/// on a path of 100 steps.
inline constexpr double candidate_share = 0.9;

/// The problem that a step solves, over a working set: to minimize, in the change d from `x`,
///
///     gradient . d + d' H d / 2 + penalty(x + d),   where H is the loss's Hessian plus diag(l2),
///
/// with x + d inside the `box`. The elastic net's penalty here is sum_j l1_j |x_j|.
struct QuadraticModel {
  Vector x;
  Vector gradient;
  Vector l1;
  Vector l2;
  Box box{};

  /// That of `objective` at the point `at`.
  static QuadraticModel of(const Objective& objective, const Point& at, const WorkingSet& set) {
    Indices columns = set.parameters;
    for (Index& j : columns) j %= objective.matrix().cols();
    const Box& all = objective.box();
    return {gather(at.x, set.parameters), gather(at.gradient, set.parameters), gather(objective.l1(), columns),
            gather(objective.l2(), columns),
            all.empty() ? Box{} : Box{gather(all.lower, columns), gather(all.upper, columns)}};
  }

  // Each of these is about coordinate `i` of an elastic net, when it has this `value`.

  /// The subgradient of least size, given the `slope` of the smooth part.
  [[nodiscard]] double violation(Index i, double value, double slope) const {
    const double least = Objective::violation(value, slope, l1[i]);
    return box.blocks(i, value, least) ? 0.0 : least;
  }

  /// Whether it is on neither a kink nor a bound.
  [[nodiscard]] bool is_smooth_at(Index i, double value) const {
    return (value != 0 || l1[i] == 0) && box.is_inside(i, value);
  }

  /// The first kink or bound that it would meet along `step`.
  [[nodiscard]] double next_stop(Index i, double value, double step) const {
    const bool nears_kink = l1[i] > 0 && (step > 0 ? value <= 0 : value >= 0);
    return nears_kink ? box.clamp(i, 0) : step > 0 ? box.high(i) : box.low(i);
  }
};

/// The Hessian of a `QuadraticModel` that is too large to store.
class MatrixFreeHessian {
 public:
  /// The arguments must outlive this object.
  MatrixFreeHessian(const Objective& objective, const CurvedRows& rows, const WorkingSet& set)
      : objective_(objective), rows_(rows), set_(set) {}

  /// In one pass over X.
  [[nodiscard]] Vector times(const Vector& v) const {
    Vector all = Vector::Zero(objective_.size());
    for (Index i = 0; i < set_.size(); ++i) all[set_.parameters[i]] = v[i];
    return gather(Hessian(rows_, objective_.l2(), objective_.matrix().all_features()).times(all), set_.parameters);
  }

  /// The mean over the outputs stands for each.
  [[nodiscard]] Vector diagonal() const {
    const Matrix sums = rows_.reduce(by_sum, [](const Design& design, const Curvature& curvature) {
      return Matrix(design.gram_diagonal(curvature.mean_diagonal()));
    });
    Vector own(set_.size());
    for (Index i = 0; i < own.size(); ++i) {
      const Index j = set_.parameters[i] % sums.size();
      own[i] = sums(j) + objective_.l2()[j];
    }
    return own;
  }

 private:
  const Objective& objective_;
  const CurvedRows& rows_;
  const WorkingSet& set_;
};

struct ModelSolution {
  Vector x;
  bool reached = false;  ///< the accuracy that was asked for
  bool exact = false;    ///< to rounding, by a well-conditioned factorization
  bool ill_conditioned = false;
};

}  // namespace ridgeline::detail
