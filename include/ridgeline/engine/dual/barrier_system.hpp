#pragma once

#include <ridgeline/engine/linalg/jitter.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/schur_complement.hpp>

namespace ridgeline::detail {

/// The linear system of one interior-point step, for the changes du in the parameters and da in the rows' duals:
///
///     da = h (Z du + e),    Z' da + l2 du = -residual.
///
/// It eliminates whichever unknown leaves the cheaper factorization.
class BarrierSystem {
 public:
  struct Step {
    Vector parameters;
    Vector scores;  ///< Z du
    Vector duals;
  };

  /// `fixed_l2` is the L2 penalty if every step will have that as its `l2`, and else empty. `design` must outlive this
  /// object.
  BarrierSystem(const Design& design, const Vector& fixed_l2) : design_(design) {
    const ProblemShape shape = size_of(design);
    const auto n = static_cast<double>(shape.rows);
    cost_ = newton_step_cost(shape);
    if (design.is_sparse()) {
      schur_.emplace(design);
      cost_ = schur_->cost();
    }
    const Index p = design.features();
    const bool all_penalized =
        fixed_l2.size() > 0 && (fixed_l2.array() > 0 || design.scale().array() == 0).head(p).all();
    if (!all_penalized || shape.rows > 2 * p || n * n * n / 3 > cost_) return;
    cost_ = n * n * n / 3;
    inverse_l2_ = (fixed_l2.array() > 0).select(fixed_l2.array().inverse(), 0.0);
  }

  /// Of a factorization, in operations of a matrix product.
  [[nodiscard]] double cost() const { return cost_; }

  [[nodiscard]] bool factor(const Vector& h, const Vector& l2) {
    // Dependent columns or rows make the matrix singular. Jitter only shortens the step in their direction.
    const auto try_factor = [&](double jitter) {
      jitter_ = jitter;
      return inverse_l2_.size() > 0 ? factor_by_rows(h) : factor_by_columns(h, l2);
    };
    h_ = h;
    return factor_with_jitter(jitter_, 100, 1e-7, try_factor).has_value();
  }

  [[nodiscard]] Step solve(const Vector& e, const Vector& residual) const {
    Step step;
    if (inverse_l2_.size() == 0) {
      step.parameters = -(residual + design_.transposed_times(h_.cwiseProduct(e)).col(0));
      if (schur_) step.parameters = schur_->solve(step.parameters);
      if (!schur_) solve_cholesky(lower_, step.parameters);
      step.scores = design_.times(step.parameters);
      step.duals = h_.cwiseProduct(step.scores + e);
      return step;
    }
    const Index p = design_.features();
    step.duals = e - design_.times(inverse_l2_.cwiseProduct(residual)).col(0);
    solve_cholesky(lower_, step.duals);
    const double intercept = design_.has_intercept() ? -(residual[p] + step.duals.sum()) / by_intercept_.sum() : 0.0;
    step.duals += intercept * by_intercept_;
    step.parameters = -inverse_l2_.cwiseProduct(residual + design_.transposed_times(step.duals).col(0));
    step.parameters[p] = intercept;
    step.scores = design_.times(step.parameters);
    return step;
  }

 private:
  /// Z' diag(h) Z + diag(l2)
  bool factor_by_columns(const Vector& h, const Vector& l2) {
    if (schur_) return schur_->factor(h, l2 + jitter_ * design_.gram_diagonal(h));
    lower_ = design_.gram(h, design_.all_features());
    const Eigen::ArrayXd diagonal = (1 + jitter_) * lower_.diagonal() + l2;
    lower_.diagonal() = (diagonal != 0).select(diagonal, 1.0);  // a column of zeros takes no step
    return factor_large_cholesky(lower_);
  }

  /// Z diag(l2)^-1 Z' + diag(h)^-1, over the features.
  bool factor_by_rows(const Vector& h) {
    if (kernel_.size() == 0) kernel_ = design_.outer_gram(inverse_l2_.cwiseSqrt());
    lower_ = kernel_;
    lower_.diagonal() = (1 + jitter_) * kernel_.diagonal() + h.cwiseInverse();
    if (!factor_large_cholesky(lower_)) return false;
    by_intercept_.setOnes(design_.rows());
    solve_cholesky(lower_, by_intercept_);
    return true;
  }

  const Design& design_;
  double cost_;
  double jitter_ = 1e-14;  // relative to the diagonal; it never falls
  std::optional<SchurComplement> schur_;
  Vector inverse_l2_;  // empty unless it factors by rows
  Matrix kernel_;
  Matrix lower_;
  Vector by_intercept_;  // the change in the duals for a unit change in the intercept
  Vector h_;
};

}  // namespace ridgeline::detail
