#pragma once

#include <ridgeline/engine/linalg/conjugate_gradient.hpp>
#include <ridgeline/engine/problem/hessian.hpp>
#include <ridgeline/engine/problem/schur_complement.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

/// Solves linear systems in the Hessian over all features: by its factorization if that was asked for
/// and is within reach, and else by conjugate gradients on X.
class NewtonSystem {
 public:
  NewtonSystem(const CurvedRows& rows, const Vector& l2, bool factor)
      : hessian_(rows, l2, rows.matrix().all_features()), rows_(rows), l2_(l2) {
    if (factor) inverse_ = hessian_.inverse();
    if (inverse_) return;
    const StandardizedMatrix& design = rows.matrix();
    const Matrix sums = rows.reduce(by_sum, [](const Design& part, const Curvature& curvature) {
      const Vector h = curvature.mean_diagonal();
      return with_last(part.gram_diagonal(h), h.sum());
    });
    diagonal_ = ConstVectorMap(sums.data(), design.cols());
    set_preconditioner(design, diagonal_, l2);
    constexpr double least_eigenvalue = 1e-10;
    const double mean_curvature = std::max(sums(design.cols()), std::numeric_limits<double>::min() / least_eigenvalue);
    inverse_curvature_ = Vector::Constant(design.cols(), 1 / mean_curvature);
    for (Index j = 0; j < design.features(); ++j)
      inverse_curvature_[j] = 1 / std::max(l2[j], least_eigenvalue * mean_curvature);
    factor_loose_block(rows, diagonal_, l2);
    if (design.is_sparse() && !design.is_pooled() && rows.outputs() == 1) schur_.emplace(rows.design());
  }

  [[nodiscard]] const std::optional<Inverse>& inverse() const { return inverse_; }
  [[nodiscard]] Vector times(const Vector& v) const { return hessian_.times(v); }

  /// A bound on r' H^-1 r / 2, the distance to the minimum, for use without a factorization. H is at least the L2
  /// penalty, which gives the bound for penalized features. Up to 64 features with next to no penalty are factored
  /// apart, as the "loose block". For any more, the bound assumes that no combination of the standardized features has
  /// under 1e-10 of their mean variance.
  [[nodiscard]] double error_bound(const Vector& r) const {
    constexpr double coupling = 1e4;  // allows for the other features explaining the block's
    const double outside = r.dot(scaled(r, inverse_curvature_));
    if (!loose_inverse_) return outside / 2;
    const Vector inside = gather(r, loose_);
    return (outside + coupling * inside.dot(loose_inverse_->solve(inside))) / 2;
  }

  /// H^-1 b. Conjugate gradients stop once the residual has shrunk by `reduction`, or `is_enough` of it. When they have
  /// cost as much as a `SchurComplement`, they go on with that as their preconditioner.
  [[nodiscard]] LinearSolution solve(const Vector& b, double reduction,
                                     FunctionRef<bool(const Vector&)> is_enough) const {
    if (inverse_) return {.x = inverse_->solve(b), .done = true};
    const auto by_current = [&](const Vector& r) { return precondition(r); };
    const int steps = is_eliminated_ ? most_steps_ : steps_for_elimination();
    LinearSolution first = iterate(b, by_current, reduction, is_enough, steps);
    if (first.done || first.steps < steps || steps == most_steps_) return first;
    eliminate();
    const Vector rest = b - times(first.x);
    LinearSolution second = iterate(rest, by_current, reduction * b.norm() / rest.norm(), is_enough, most_steps_);
    second.x += first.x;
    return second;
  }

  /// For a system that will be solved to many digits, where a restart would throw away what the steps have learnt. It
  /// eliminates at once if that costs less than such a solve is likely to. If any solution will do, and not only the
  /// one of least norm, the steps are fewer.
  void prepare_for_many_steps(bool needs_least_norm = true) {
    needs_least_norm_ = needs_least_norm;
    constexpr int likely_steps = 150;
    most_steps_ += 4 * static_cast<int>(std::min({rows_.matrix().rows(), rows_.matrix().cols(), Index{10000}}));
    if (steps_for_elimination() < likely_steps) eliminate();
  }

  /// From now on, steps have the least sum of `x[j]^2 / weights[j]`, whatever that does to their number.
  void keep_norm_least(Vector weights) {
    preconditioner_ = std::move(weights);
    has_own_norm_ = true;
    is_eliminated_ = false;
    schur_.reset();
  }

  /// Whether solutions have the least norm in the user's units by construction.
  [[nodiscard]] bool gives_least_norm() const {
    return has_own_norm_ || (is_eliminated_ && needs_least_norm_ && norm_excess_.isZero(0));
  }

  /// The part of `x` that the Hessian sees: a vector with the same product and no part in the null space.
  [[nodiscard]] LinearSolution visible_part(const Vector& x) const {
    if (!inverse_) return solve(times(x), least_reduction, never);
    constexpr int refinements = 3;
    Vector visible = Vector::Zero(x.size());
    for (int step = 0; step < refinements; ++step) visible += inverse_->solve(times(x - visible));
    return {.x = std::move(visible), .done = true};
  }

  /// The same with the least norm in the user's units, by way of the elimination. Let Q project onto the null space in
  /// its norm, and E be the excess. The answer is the fixed point of x = x0 + Q E x, which one step reaches if Q E is
  /// small. It is not `done` otherwise, as when features in large units depend on each other.
  [[nodiscard]] LinearSolution least_by_elimination(const Vector& x, Random& random) const {
    constexpr double most_left = 1e-3;  // one step leaves its square
    if (!is_eliminated_) return {};
    const auto hidden_excess = [&](const Vector& v) -> Vector {
      const Vector excess = norm_excess_.cwiseProduct(v);
      return excess - visible_part(excess).x;
    };
    const Vector probe = random.normal(x.size(), 1);
    if (!(hidden_excess(probe).cwiseProduct(norm_excess_).norm() <= most_left * norm_excess_.norm())) return {};
    LinearSolution least = visible_part(x);
    least.x += hidden_excess(least.x);
    return least;
  }

  /// The same by conjugate gradients, with the least sum of `x[j]^2 / weights[j]`.
  [[nodiscard]] LinearSolution visible_part(const Vector& x, const Vector& weights) const {
    return iterate(times(x), [&](const Vector& r) { return scaled(r, weights); }, least_reduction, never, most_steps_);
  }

 private:
  static constexpr double least_reduction = 1e-12;  // near the least that rounding lets a singular system reach
  static constexpr auto never = [](const Vector&) { return false; };

  /// Each output's part of `z` times `weights`.
  static Vector scaled(Vector z, const Vector& weights) {
    for (Index at = 0; at < z.size(); at += weights.size()) z.segment(at, weights.size()).array() *= weights.array();
    return z;
  }

  /// The steps that cost as much as it.
  [[nodiscard]] int steps_for_elimination() const {
    return schur_ ? static_cast<int>(
                        std::min<double>(schur_->cost() / sparse_step_cost(size_of(rows_.matrix())), most_steps_))
                  : most_steps_;
  }

  /// H may be singular, so a little of the norm in the user's units is added to it. Preconditioned by the sum,
  /// conjugate gradients stay among the solutions of least such norm. A feature in far larger units than the others
  /// must count for more than its share, which is its `norm_excess_`.
  void eliminate() const {
    // Of the least curvature of a feature, so that few eigenvalues are below it. Less leaves rounding in the null
    // space.
    const double share = needs_least_norm_ ? 1e-3 : 1e-7;
    constexpr double least_lift = 1e-11;  // of a feature's own curvature; less is lost in the factor's rounding
    const StandardizedMatrix& design = rows_.matrix();
    const Eigen::ArrayXd squares = design.scale().array().square();
    const double least = (diagonal_.array() > 0).select(diagonal_.array() / squares, infinity).minCoeff();
    Vector lifted = l2_.array().max(share * least * squares);
    const Vector raised = lifted.cwiseMax(least_lift * diagonal_);
    norm_excess_ = (raised.array() > lifted.array()).select(1 - lifted.array() / raised.array(), 0.0);
    lifted = raised;
    lifted[design.features()] = norm_excess_[design.features()] = 0;
    is_eliminated_ = schur_->factor(flat(rows_.curvature().a()), lifted);
    if (!is_eliminated_) schur_.reset();
  }

  [[nodiscard]] Vector precondition(const Vector& r) const {
    if (is_eliminated_) return schur_->solve(r);
    Vector z = scaled(r, preconditioner_);
    if (!loose_inverse_ || has_own_norm_) return z;
    const Vector inside = loose_inverse_->solve(gather(r, loose_));
    for (Index i = 0; i < inside.size(); ++i) z[loose_[i]] = inside[i];
    return z;
  }

  /// Features in large units have next to no penalty, which lets two of them, such as a start and an end
  /// time, hide their difference from conjugate gradients. So the largest get a factorization of their own.
  void factor_loose_block(const CurvedRows& rows, const Vector& diagonal, const Vector& l2) {
    const StandardizedMatrix& design = rows.matrix();
    constexpr Index most = 64;           // its Gram matrix costs a few passes
    constexpr double negligible = 1e-8;  // a penalty, relative to the loss's curvature
    Indices features;
    for (Index j = 0; j < design.features(); ++j) {
      if (l2[j] < negligible * diagonal[j] && design.spread()[j] > 0) features.push_back(j);
    }
    std::ranges::stable_sort(features, std::greater<>(), [&](Index j) { return design.spread()[j]; });
    features.resize(std::min(most, std::ssize(features)));
    std::sort(features.begin(), features.end());
    if (!features.empty()) loose_inverse_ = Hessian(rows, l2, features).inverse();
    if (!loose_inverse_) return;
    for (Index base = 0; base < hessian_.size(); base += design.cols()) {
      for (const Index j : features) loose_.push_back(base + j);
      loose_.push_back(base + design.features());
    }
    for (const Index j : features) inverse_curvature_[j] = 0;
  }

  /// With wide data most eigenvalues equal the penalty, and scaling by the diagonal would spread that
  /// cluster. So only columns that stand far above their penalty, and few of them, are scaled. All
  /// outputs share one scaling, which keeps multiclass coefficients summing to zero.
  void set_preconditioner(const StandardizedMatrix& design, const Vector& diagonal, const Vector& l2) {
    double ceiling = 100;  // the ratio that LIBLINEAR's mixed preconditioner leaves unscaled
    const Index most_scaled = design.rows() / 8;
    if (design.features() > design.rows()) {
      std::vector<double> ratios(design.features());
      for (Index j = 0; j < design.features(); ++j) ratios[j] = l2[j] > 0 ? diagonal[j] / l2[j] : 0.0;
      std::nth_element(ratios.begin(), ratios.begin() + most_scaled, ratios.end(), std::greater<>());
      ceiling = std::max(ceiling, ratios[most_scaled]);
    }
    preconditioner_.resize(design.cols());
    for (Index j = 0; j < design.cols(); ++j) {
      const double size = std::max(diagonal[j], ceiling * l2[j]);
      preconditioner_[j] = size > std::numeric_limits<double>::min() ? 1 / size : 0.0;
    }
  }

  [[nodiscard]] LinearSolution iterate(const Vector& b, LinearMap precondition, double reduction,
                                       FunctionRef<bool(const Vector&)> is_enough, int steps) const {
    const double goal = reduction * reduction * b.squaredNorm();
    return conjugate_gradient([&](const Vector& v) { return times(v); }, precondition, b, steps,
                              [&](const Vector& r) { return r.squaredNorm() <= goal || is_enough(r); });
  }

  int most_steps_ = 2000;  // then the caller restarts, factors the Hessian, or gives up
  Hessian hessian_;
  CurvedRows rows_;
  const Vector& l2_;
  std::optional<Inverse> inverse_;
  Vector diagonal_;
  mutable std::optional<SchurComplement> schur_;
  mutable bool is_eliminated_ = false;
  mutable Vector norm_excess_;
  bool has_own_norm_ = false;
  bool needs_least_norm_ = true;
  Vector preconditioner_;
  Vector inverse_curvature_;  // the reciprocal of each column's least curvature
  Indices loose_;             // the parameters of the loose block
  std::optional<Inverse> loose_inverse_;
};

}  // namespace ridgeline::detail
