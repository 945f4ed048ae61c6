#pragma once

#include <ridgeline/engine/linalg/conjugate_gradient.hpp>
#include <ridgeline/engine/problem/preconditioners.hpp>

namespace ridgeline::detail {

/// Solves linear systems in the Hessian over all features: by its factorization if that was asked for and is
/// affordable, and else by preconditioned conjugate gradients on X.
///
/// Those start with a `JacobiPreconditioner`. On sparse rows, once they have cost as much as a `SchurPreconditioner`,
/// or are clearly going to, they go on with that. So a solve never costs much over twice the better of the two.
class NewtonSystem {
 public:
  using ResidualTest = FunctionRef<bool(const Vector&)>;
  static constexpr auto never = [](const Vector&) { return false; };

  /// Of the products with X. Single precision is for steps that prove nothing.
  Precision precision = Precision::full;

  /// What the arguments refer to must outlive this object.
  NewtonSystem(const CurvedRows& rows, const Vector& l2, bool factor)
      : design_(rows.matrix()), l2_(l2), hessian_(rows, l2, design_.all_features()) {
    if (factor) inverse_ = hessian_.inverse();
    if (inverse_) return;
    sketch_ = std::make_unique<const HessianSketch>(rows, l2);
    jacobi_ = JacobiPreconditioner(*sketch_, l2, design_.rows());
    if (design_.is_sparse() && !design_.is_pooled() && rows.outputs() == 1) schur_.emplace(rows);
  }

  [[nodiscard]] Vector times(const Vector& v) const { return hessian_.times(v, precision); }
  [[nodiscard]] const std::optional<Inverse>& inverse() const { return inverse_; }
  /// Only if there is no `inverse`.
  [[nodiscard]] const HessianSketch& sketch() const { return *sketch_; }
  /// Null unless it is in use.
  [[nodiscard]] const SchurPreconditioner* schur() const { return uses_schur_ ? &*schur_ : nullptr; }

  /// H^-1 b. Conjugate gradients stop once the residual has shrunk by `reduction`, or `is_enough` of it.
  [[nodiscard]] LinearSolution solve(const Vector& b, double reduction, ResidualTest is_enough) {
    if (inverse_) return {.x = inverse_->solve(b), .done = true};
    const auto precondition = [&](const Vector& r) { return uses_schur_ ? (*schur_)(r) : jacobi_(r); };
    Pace pace(b.norm(), reduction);
    bool switches = false;
    const auto ends = [&](const Vector& r) {
      if (is_enough(r)) return true;
      switches = schur_ && !uses_schur_ && schur_pays(pace.after(r));
      return switches;
    };
    LinearSolution first = iterate(precondition, b, reduction, ends, most_steps_);
    if (!switches) return first;
    switch_to_schur();
    const Vector rest = b - times(first.x);
    LinearSolution second = iterate(precondition, rest, reduction * b.norm() / rest.norm(), is_enough, most_steps_);
    second.x += first.x;
    return second;
  }

  /// The same by conjugate gradients with another preconditioner.
  [[nodiscard]] LinearSolution solve_with(LinearMap precondition, const Vector& b, double reduction,
                                          ResidualTest is_enough = never) const {
    return iterate(precondition, b, reduction, is_enough, most_steps_);
  }

  /// For a system that will be solved to many digits, where a restart would throw away what the steps have learnt.
  /// Without a penalty it switches at once, if that costs less than such a solve is likely to.
  void prepare_for_many_steps(bool needs_least_norm = true) {
    needs_least_norm_ = needs_least_norm;
    most_steps_ += 4 * static_cast<int>(std::min({design_.rows(), design_.cols(), Index{10000}}));
    if (!schur_) return;
    constexpr double steps_with_penalty = 15;
    constexpr double steps_without = 150;  // and on wide rows, about one for each
    const auto rows = static_cast<double>(design_.rows());
    const bool is_wide = design_.cols() > design_.rows();
    const double likely = !l2_.isZero(0) ? steps_with_penalty : std::max(is_wide ? rows : 0.0, steps_without);
    if (is_wide && schur_->cost() > steps_without && schur_->cost_of_trying() < likely) schur_->try_sparse();
    if (schur_->cost() < likely) switch_to_schur();
  }

  /// From now on it uses only this preconditioner, whatever that does to the number of steps.
  void fix_preconditioner(JacobiPreconditioner jacobi) {
    jacobi_ = std::move(jacobi);
    uses_schur_ = false;
    schur_.reset();
  }

 private:
  /// Watches the residuals of one solve.
  class Pace {
   public:
    Pace(double first, double reduction) : goal_(first * std::max(reduction, 1e-12)) {}

    /// The steps that the last few foretell, but not far from the number that have been taken.
    double after(const Vector& residual) {
      constexpr std::size_t few = 8;
      least_.push_back(std::min(residual.norm(), least_.empty() ? infinity : least_.back()));
      const auto taken = static_cast<double>(least_.size() - 1);
      if (least_.size() <= few) return taken;
      const double rate = std::log(least_[least_.size() - 1 - few] / least_.back()) / few;
      return std::clamp(std::log(least_.back() / goal_) / rate, taken / 2, 4 * taken);
    }

   private:
    double goal_;
    std::vector<double> least_;
  };

  /// Whether it costs less than that many steps.
  bool schur_pays(double steps) {
    if (schur_->cost_of_trying() < steps) schur_->try_sparse();
    return schur_->cost() < steps;
  }

  void switch_to_schur() {
    uses_schur_ = schur_->factor(sketch_->diagonal, l2_, needs_least_norm_);
    if (!uses_schur_) schur_.reset();
  }

  [[nodiscard]] LinearSolution iterate(LinearMap precondition, const Vector& b, double reduction,
                                       ResidualTest is_enough, int steps) const {
    const double goal = reduction * reduction * b.squaredNorm();
    return conjugate_gradient([&](const Vector& v) { return times(v); }, precondition, b, steps,
                              [&](const Vector& r) { return r.squaredNorm() <= goal || is_enough(r); });
  }

  const StandardizedMatrix& design_;
  const Vector& l2_;
  Hessian hessian_;
  std::optional<Inverse> inverse_;
  std::unique_ptr<const HessianSketch> sketch_;
  JacobiPreconditioner jacobi_;
  std::optional<SchurPreconditioner> schur_;
  bool uses_schur_ = false;
  bool needs_least_norm_ = true;
  int most_steps_ = 2000;  // then the caller restarts, factors the Hessian, or gives up
};

}  // namespace ridgeline::detail
