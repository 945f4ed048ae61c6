#pragma once

#include <ridgeline/engine/problem/hessian_sketch.hpp>
#include <ridgeline/engine/problem/schur_complement.hpp>
#include <ridgeline/engine/problem/sparse_hessian.hpp>

namespace ridgeline::detail {

/// Scales each parameter by its column's weight, and solves for those in a sketch's block exactly. All outputs share
/// one scaling, which keeps multiclass coefficients summing to zero.
class JacobiPreconditioner {
 public:
  /// By these weights alone. Conjugate gradients from zero then keep the sum of `x[j]^2 / weights[j]` least.
  explicit JacobiPreconditioner(Vector weights = {}) : weights_(std::move(weights)) {}

  /// With wide data most eigenvalues equal the penalty, and scaling by the diagonal would spread that cluster. So only
  /// columns that stand far above their penalty, and few of them, are scaled. Tall data has no such cluster, and all
  /// its columns are. `sketch` must outlive this object.
  JacobiPreconditioner(const HessianSketch& sketch, const Vector& l2, Index rows)
      : weights_(l2.size()), sketch_(&sketch) {
    const bool is_tall = rows >= 4 * l2.size();
    double ceiling = 100;  // the ratio that LIBLINEAR's mixed preconditioner leaves unscaled
    if (const Index p = l2.size() - 1; p > rows) {
      const Index most_scaled = rows / 8;
      std::vector<double> ratios(p);
      for (Index j = 0; j < p; ++j) ratios[j] = l2[j] > 0 ? sketch.diagonal[j] / l2[j] : 0.0;
      std::nth_element(ratios.begin(), ratios.begin() + most_scaled, ratios.end(), std::greater<>());
      ceiling = std::max(ceiling, ratios[most_scaled]);
    }
    for (Index j = 0; j < l2.size(); ++j) {
      const double size = is_tall ? sketch.diagonal[j] + l2[j] : std::max(sketch.diagonal[j], ceiling * l2[j]);
      weights_[j] = size > std::numeric_limits<double>::min() ? 1 / size : 0.0;
    }
  }

  Vector operator()(const Vector& r) const {
    Vector z = scaled_by_column(r, weights_);
    if (sketch_ == nullptr || !sketch_->block_inverse) return z;
    const Vector inside = sketch_->block_inverse->solve(gather(r, sketch_->block));
    for (Index i = 0; i < inside.size(); ++i) z[sketch_->block[i]] = inside[i];
    return z;
  }

 private:
  Vector weights_;
  const HessianSketch* sketch_ = nullptr;
};

/// A nearly exact inverse, by a `SchurComplement` or a `SparseHessian`. Sparse rows with many levels or words need it:
/// where those are linked only weakly, scaling leaves conjugate gradients thousands of steps.
///
/// H may be singular, so a small multiple of the squared norm in the user's units is added as jitter. Preconditioned by
/// the sum, conjugate gradients stay among the solutions of least such norm.
class SchurPreconditioner {
 public:
  /// The rows must be in memory, with one output.
  explicit SchurPreconditioner(const CurvedRows& rows) : rows_(rows), complement_(rows.design()) {}

  /// Of `factor`, in steps of conjugate gradients.
  [[nodiscard]] double cost() const { return in_steps(sparse_ ? sparse_->cost() : complement_.cost()); }

  /// Of `try_sparse`. Infinite if that has been called, or cannot gain much.
  [[nodiscard]] double cost_of_trying() const {
    const double own = SparseHessian::analysis_cost(rows_.design());
    return has_tried_ || 3 * own > complement_.cost() ? infinity : in_steps(own);
  }

  /// Finds out whether a `SparseHessian` is the cheaper of the two.
  void try_sparse() {
    has_tried_ = true;
    if (sparse_.emplace(rows_.design(), flat(rows_.curvature().a())).cost() >= complement_.cost()) sparse_.reset();
  }

  /// If any solution will do, and not only the one of least norm, less jitter leaves fewer steps.
  [[nodiscard]] bool factor(const Vector& diagonal, const Vector& l2, bool needs_least_norm) {
    // Of the least curvature of a feature, so that few eigenvalues are below it. Less leaves rounding in the null
    // space.
    const double share = needs_least_norm ? 1e-3 : 1e-7;
    constexpr double least_jitter = 1e-11;  // of a feature's own curvature; less is lost in the factor's rounding
    const StandardizedMatrix& design = rows_.matrix();
    const Eigen::ArrayXd squares = design.scale().array().square();
    const double least = (diagonal.array() > 0).select(diagonal.array() / squares, infinity).minCoeff();
    const Vector even = l2.array().max(share * least * squares);
    Vector jitter = even.cwiseMax(least_jitter * diagonal);
    norm_excess_ = (jitter.array() > even.array()).select(1 - even.array() / jitter.array(), 0.0);
    jitter[design.features()] = norm_excess_[design.features()] = 0;
    return sparse_ ? sparse_->factor(jitter) : complement_.factor(flat(rows_.curvature().a()), jitter);
  }

  Vector operator()(const Vector& r) const { return sparse_ ? sparse_->solve(r) : complement_.solve(r); }

  /// A feature in far larger units than the others needs more jitter than that norm gives it. This is the share of each
  /// feature's jitter that is such an excess.
  [[nodiscard]] const Vector& norm_excess() const { return norm_excess_; }

 private:
  [[nodiscard]] double in_steps(double operations) const {
    return operations / sparse_step_cost(size_of(rows_.matrix()));
  }

  CurvedRows rows_;
  SchurComplement complement_;
  std::optional<SparseHessian> sparse_;
  bool has_tried_ = false;
  Vector norm_excess_;
};

}  // namespace ridgeline::detail
