#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline {

/// What a loss compares a score with. A loss names it as `static constexpr Task task`; regression if not.
enum class Task {
  regression,  ///< one score a row; the target is any number
  binary,      ///< one score a row; the target is -1 for the first class and +1 for the second
  multiclass,  ///< a score a class; the target is the position of the row's class
  ordinal,     ///< one score a row; the target is the position of the row's class, among classes in their order
  survival,    ///< one score a row; y is a `Survival`
};

namespace detail {

template <class L>
inline constexpr Task task_of = Task::regression;
template <class L>
  requires requires { L::task; }
inline constexpr Task task_of<L> = L::task;

constexpr bool has_classes(Task task) { return task != Task::regression && task != Task::survival; }

/// Whether thresholds or a baseline hazard take up any shift of all scores, so that there is no intercept to fit.
constexpr bool ignores_shift(Task task) { return task == Task::ordinal || task == Task::survival; }

template <class L>
concept HasOwnParameters = requires(const L& loss, const Eigen::ArrayXd& z, const Eigen::VectorXd& v) {
  loss.first_parameters(v, v);
  loss.expand(z, z, v);
};

template <class L>
concept HasLeastMargin = requires(const L& loss, const Eigen::VectorXd& v) { loss.least_margin(v, v); };

/// Whether a row's loss depends on the scores of the others, directly or through such parameters.
template <class L>
concept IsCoupled =
    HasOwnParameters<L> || requires(const L& loss, const Matrix& Y, const Vector& s) { loss.on_rows(Y, s); };

/// A block of scores, with a row a sample.
template <class L>
using ScoresOf = std::conditional_t<task_of<L> == Task::multiclass, Array, Eigen::ArrayXd>;

/// The result of a loss's member. Naming it, in place of `auto`, spares each file that fits the loss from compiling a
/// long formula only to learn its type.
template <class Scores>
using PlainOf = typename Scores::PlainObject;

/// For each row, how far the score of its own class lies above the largest of the others.
template <class Scores>
Eigen::ArrayXd lead_of_own_class(const Scores& score, const Eigen::ArrayXd& target) {
  Eigen::ArrayXd lead = Eigen::ArrayXd::Constant(score.rows(), infinity);
  for (Index k = 0; k < score.cols(); ++k) {
    for (Index i = 0; i < score.rows(); ++i) {
      const auto own = static_cast<Index>(target[i]);
      if (k != own) lead[i] = std::min(lead[i], score(i, own) - score(i, k));
    }
  }
  return lead;
}

template <class L>
concept HasCurvature =
    requires(const L& loss, const ScoresOf<L>& score, const Eigen::ArrayXd& target) { loss.curvature(score, target); };

/// A loss with a kink says so by having a proximal map.
template <class L>
concept HasProx = requires(const L& loss, const Eigen::ArrayXd& z) { loss.prox(z, z, 1.0); };

template <class L>
concept HasCheck = requires(const L& loss, const Eigen::VectorXd& targets) { loss.check(targets); };

template <class L>
concept HasMargin = requires(const L& loss, const ScoresOf<L>& z, const Eigen::ArrayXd& y) { loss.margin(z, y); };

template <class L>
concept HasVariance = requires(const L& loss, const Eigen::ArrayXd& mean) { loss.variance(mean); };

/// Rejects the first target that is not `in_range`, which that `loss` `needs`. It may name one that `takes_zeros`.
inline void check_range(const Vector& targets, const auto& in_range, const char* loss, const char* needs,
                        const char* takes_zeros = nullptr) {
  for (Index i = 0; i < targets.size(); ++i) {
    if (in_range(targets[i])) continue;
    reject(at_entry("y", i), " is ", targets[i], ", but ", at_setting("loss", loss), " ", needs,
           takes_zeros != nullptr ? compose("; ", at_setting("loss", takes_zeros), " also takes zeros") : Message());
  }
}

/// For a multiclass loss of ours, `differentiate(scores, target)` replaces one row's scores by their derivatives,
/// returns the loss, and allocates nothing.
template <class L>
struct OneRowForm {};

template <class L>
concept HasOneRowForm = requires { OneRowForm<L>::differentiate; };

/// For a loss of ours whose value and derivative share their costly part, `differentiate(scores, targets)` replaces the
/// scores by the derivatives and returns the values.
template <class L>
struct JointForm {};

template <class L>
concept HasJointForm = requires { JointForm<L>::differentiate; };

/// Whether an optional member would be passed over, because it cannot be called on a const loss.
template <class L>
concept HasNonConstMember =
    (!HasCurvature<L> && requires(L& loss, const ScoresOf<L>& z, const Eigen::ArrayXd& y) { loss.curvature(z, y); }) ||
    (!HasMargin<L> && requires(L& loss, const ScoresOf<L>& z, const Eigen::ArrayXd& y) { loss.margin(z, y); }) ||
    (!HasProx<L> && requires(L& loss, const Eigen::ArrayXd& z) { loss.prox(z, z, 1.0); }) ||
    (!HasCheck<L> && requires(L& loss, const Eigen::VectorXd& y) { loss.check(y); });

}  // namespace detail

/// A convex loss that is never negative. Its members take Eigen arrays with a row a sample, and never see X:
///
/// - `value(score, target)`, the loss of each row;
/// - `derivative(score, target)`, by each score;
/// - optionally `curvature(score, target)`, the second derivative, which is otherwise differenced. A
///   multiclass loss returns `a >= 0` such that a row's Hessian is `diag(a) - a a' / sum(a)`;
/// - optionally `margin(direction, target)`, if the loss can fall forever: at least zero for the rows
///   whose loss never rises as their scores move along `direction`. It detects separable data. Without
///   it, the derivative is probed at extreme scores;
/// - if it has a kink, `prox(score, target, step)`, the v that minimizes `value(v) + (v - score)^2 / (2 step)`.
///   Without it `Auto` is slower, and optimizers for smooth objectives are not refused;
/// - optionally `check(targets)`, which throws for settings or targets that it cannot take;
/// - for `GLMInference`, `variance(mean)`, that of a target with this mean. If the loss has
///   `static constexpr bool has_dispersion = true`, that variance is known only up to a factor, which is estimated;
/// - for a summary's `log_likelihood()`, `saturated_log_likelihood(target, weight, dispersion)`: that of one row whose
///   mean equals its target;
/// - if it has settings and a learner is to be saved, `list_settings(self, list)`, which names each of them.
///
/// A loss may instead have parameters of its own, which are fitted with the coefficients and have no penalty. It must
/// be convex in those and the score together. It then has only:
///
/// - `first_parameters(targets, weights)`, from which the search starts;
/// - `expand(score, target, parameters)`, an `Expansion`, whose values are not finite for parameters out of range;
/// - optionally `check(targets)`; and if it can fall forever, `least_margin(direction, targets)`, which is at least
/// zero
///   if it never rises as all scores move along `direction`.
template <class L>
concept Loss =
    detail::IsCoupled<L> || requires(const L& loss, const detail::ScoresOf<L>& score, const Eigen::ArrayXd& target) {
      loss.value(score, target);
      loss.derivative(score, target);
    };

}  // namespace ridgeline
