#pragma once

#include <ridgeline/engine/proximal_newton/working_set.hpp>
#include <ridgeline/engine/stopping/duality_gap.hpp>

namespace ridgeline::detail {

/// What an inner solver is asked: to lower the `model` until its worst violation is `reduction` times what it is now.
struct InnerProblem {
  const WorkingSet& set;
  const QuadraticModel& model;
  double violation;
  double reduction;
  bool is_near;  ///< The set is likely to be the last, so digits that come cheaply are of use.
};

/// A penalty as proximal Newton sees it: a sum over blocks of coefficients, each of which it can hold at zero. A block
/// is one coefficient in `ElasticNetBlocks`, and a group of features with all their outputs in `GroupBlocks`.
///
/// Everything is in the design's coordinates. The penalty only says how a block's coefficients combine: each feature's
/// weight is `objective.l1()`, which follows the scaling of X and y, and the steps of a path.
///
/// A further penalty needs a `CustomPenalty` that lists its `groups`, and returns one of these from `blocks`. See
/// engine/losses/group_norms.hpp. It then has certified fits, paths and screening.
class BlockPenalty {
 public:
  /// `objective` must outlive this object.
  explicit BlockPenalty(Objective& objective) : objective_(objective) {}
  BlockPenalty(const BlockPenalty&) = delete;
  BlockPenalty& operator=(const BlockPenalty&) = delete;
  virtual ~BlockPenalty() = default;

  [[nodiscard]] virtual double value(const Vector& x) const = 0;
  /// For each parameter, its entry in a short subgradient of the whole objective. They are all zero at the optimum.
  [[nodiscard]] virtual Vector violations(const Point& at) const = 0;
  /// For each feature, the dual norm of its block of `gradient`; zero if it has no weight. A block stays at zero while
  /// this is at most 1.
  [[nodiscard]] virtual Vector dual_norms(const ConstVectorRef& gradient) const = 0;

  // The inner solver, which has the model's Hessian `H` if the set has at most `largest_gram` coefficients, and else
  // the rows. `root` is empty, or as for `GramDescent`.

  [[nodiscard]] virtual const char* method_name() const = 0;
  /// Whether a solution may be `exact`.
  [[nodiscard]] virtual bool has_exact_steps() const { return false; }
  [[nodiscard]] virtual Index largest_gram() const = 0;
  virtual ModelSolution solve_on_gram(const InnerProblem& inner, const Matrix& H, const Matrix& root) = 0;
  virtual ModelSolution solve_on_rows(const InnerProblem& inner, const CurvedRows& rows) = 0;
  /// How far the model without its Hessian falls on the way to `x`, in a form that keeps the digits of a short step.
  [[nodiscard]] virtual double promised_decrease(const InnerProblem& inner, const Vector& x) const = 0;

  // The rest follows from the above for a sum of norms, with no L2 term or bounds.

  /// As `certified_gap`, which explains the arguments.
  [[nodiscard]] virtual double gap(Point& at, const NullModel& null, double tolerance, double known_noise) const {
    const bool is_uniform = objective_.loss().properties().is_quadratic && known_noise == 0;
    const double noise = is_uniform ? null.size.gradient_noise(at.x) : known_noise;
    return valid_gap(objective_, at, null, tolerance,
                     [&] { return relative_error(norm_gap(at, noise), at.value + value(at.x), null.size.value); });
  }

  /// The blocks that are not zero, and about as many features again from those with the largest dual norms.
  [[nodiscard]] virtual WorkingSet working_set(const Point& at) const {
    const Vector sizes = dual_norms(at.x);  // any norm tells which blocks are zero
    const Vector norms = dual_norms(at.gradient);
    std::vector<double> candidates;
    Index used = 0;
    for (Index j = 0; j < norms.size(); ++j) {
      used += sizes[j] > 0 ? 1 : 0;
      if (sizes[j] == 0 && norms[j] >= candidate_share) candidates.push_back(norms[j]);
    }
    const Index room = std::max(used, least_added(objective_.shape()) / objective_.outputs() + 1);
    std::ranges::sort(candidates, std::greater<>());
    const double cut = std::ssize(candidates) > room ? candidates[room - 1] : candidate_share;
    WorkingSet set = working_set_where(
        objective_, [&](Index, Index j) { return objective_.is_free(j) || sizes[j] > 0 || norms[j] >= cut; });
    set.has_all_violators = cut <= 1;
    return set;
  }

 protected:
  Objective& objective_;

 private:
  /// As `duality_gap`: the dual point is the loss's derivative, shrunk until no dual norm exceeds 1.
  [[nodiscard]] double norm_gap(const Point& at, double noise) const {
    const Vector misses = violations(at);
    Vector gradient = Vector::Zero(at.x.size());
    double charged = 0;
    for (Index i = 0; i < at.x.size(); ++i) {
      if (objective_.is_free(i % objective_.l1().size())) continue;
      const double excused = std::clamp(misses[i], -noise, noise);
      gradient[i] = at.gradient[i] - excused;
      charged += std::abs(excused * at.x[i]);
    }
    const double c = 1 / std::max(dual_norms(gradient).maxCoeff(), 1.0);
    return charged + loss_gap(objective_, c) + std::max(value(at.x) + c * gradient.dot(at.x), 0.0);
  }
};

}  // namespace ridgeline::detail
