#pragma once

#include <ridgeline/engine/additive/likelihood.hpp>
#include <ridgeline/engine/additive/parameters.hpp>
#include <ridgeline/engine/backtracking.hpp>
#include <ridgeline/engine/linalg/cone.hpp>

namespace ridgeline::detail {

/// Newton's method on  loss(w) + sum_j lambda_j w_j^2 / 2 + tilt . w,  for an additive model. It goes on from its last
/// result.
class PenalizedFit {
 public:
  using Curvature = AdditiveLikelihood::Curvature;

  /// The first three must outlive this object. `sums` are those at `start`, with their Gram matrix.
  PenalizedFit(const AdditiveLikelihood& likelihood, const AdditiveRows& rows, const AdditiveParameters& parameters,
               BorderedSystem system, Vector start, const AdditiveLikelihood::Sums& sums)
      : lambda(Vector::Zero(start.size())),
        tilt(lambda),
        likelihood_(likelihood),
        rows_(rows),
        parameters_(parameters),
        system_(std::move(system)),
        w_(std::move(start)) {
    take(sums);
  }

  Vector lambda;
  Vector tilt;
  /// Columns a over the fixed parameters, for constraints a . w >= 0. The current w must meet them.
  Matrix constraints{};

  [[nodiscard]] const Vector& w() const { return w_; }
  [[nodiscard]] Vector coefficients() const { return parameters_.coefficients(w_); }
  [[nodiscard]] double loss() const { return loss_; }
  [[nodiscard]] double penalty() const { return w_.dot(lambda.cwiseProduct(w_)) / 2; }
  /// Of the loss.
  [[nodiscard]] const BorderedMatrix& hessian() const { return hessian_; }
  /// After `minimize`, the factor of the whole Hessian.
  [[nodiscard]] const BorderedSystem& system() const { return system_; }
  [[nodiscard]] bool is_quadratic() const { return likelihood_.family.properties().is_quadratic; }

  /// Also for when the loss has changed.
  void restart(Vector w) {
    w_ = std::move(w);
    take(sums_at(w_));
  }

  /// Returns whether it got to within about 1e-6 standard errors of the minimum, or as near as rounding lets it.
  [[nodiscard]] bool minimize(double dispersion) {
    constexpr int most_steps = 200;
    constexpr double tolerance = 1e-12;  // of the squared length of a step, in standard errors
    double last = infinity;
    for (int steps = 0; steps < most_steps && Heartbeat::pulse(); ++steps) {
      const std::optional<Step> step = newton_step(dispersion);
      if (!step) return false;
      if (is_frozen() || step->decrement <= tolerance || (is_safe(*step) && step->decrement > 0.9 * last)) {
        move_on_quadratic(step->change);
        return true;
      }
      last = step->decrement;
      if (!search_along(*step, dispersion)) return false;
    }
    return false;
  }

  /// A single step. Returns its squared length in standard errors, or infinity if it fails.
  [[nodiscard]] double step_once(double dispersion) {
    const std::optional<Step> step = newton_step(dispersion);
    return step && search_along(*step, dispersion) ? step->decrement : infinity;
  }

  /// Until `thaw`, the loss is replaced by its quadratic expansion here, so a fit reads no rows.
  void freeze() { anchor_ = {w_, loss_, gradient_}; }
  /// Goes back to that point.
  void thaw() {
    if (anchor_) std::tie(w_, loss_, gradient_) = *anchor_;
    anchor_.reset();
  }
  [[nodiscard]] bool is_frozen() const { return anchor_.has_value(); }

  /// Brings `system` up to date. Returns false if the Hessian is not positive definite.
  [[nodiscard]] bool factor() {
    if (factored_at_.size() > 0 && factored_at_ == lambda) return true;
    const bool is_done = system_.factor(hessian_, lambda);
    factored_at_ = is_done ? lambda : Vector();
    return is_done;
  }

  /// Of log det H as w moves along `direction`, by a central difference.
  [[nodiscard]] double determinant_slope(const Vector& direction) const {
    constexpr double longest = 1e-4;  // of a coefficient's move, which is about a score's
    const double step = longest / parameters_.coefficients(direction).lpNorm<Eigen::Infinity>();
    if (!std::isfinite(step)) return 0;
    BorderedSystem system = system_;
    const auto at = [&](double length) {
      const AdditiveLikelihood::Sums sums = sums_at(w_ + length * direction);
      return sums.loss < infinity && system.factor(hessian_of(sums), lambda) ? system.log_determinant() : std::nan("");
    };
    const double behind = at(-step);
    return (at(step) - behind) / (2 * step);
  }

  /// Factors the expected information in place of the Hessian.
  [[nodiscard]] bool use_expected_information() {
    // For two classes under the logistic link they are the same, and a coupled loss keeps the observed one.
    const bool is_canonical = likelihood_.family.classifies() && likelihood_.family.properties().link == Link::logistic;
    if (!is_quadratic() && !is_canonical && !likelihood_.coupled)
      take(likelihood_.sums(rows_, coefficients(), Curvature::expected));
    return factor();
  }

 private:
  struct Step {
    Vector change;
    double decrement;
  };

  [[nodiscard]] std::optional<Step> newton_step(double dispersion) {
    if (!factor()) return std::nullopt;
    const Vector gradient = gradient_ + lambda.cwiseProduct(w_) + tilt;
    Vector change = -system_.solve(gradient);
    if (constraints.size() > 0 && !keep_constraints(change)) return std::nullopt;
    const double decrement = -gradient.dot(change) / dispersion;
    return Step{std::move(change), decrement};
  }

  /// The gain of so short a step may be lost in rounding.
  [[nodiscard]] bool is_safe(const Step& step) const { return step.decrement < 1e-4 || is_quadratic(); }

  void move_on_quadratic(const Vector& change) {
    w_ += change;
    const Vector before = gradient_;
    if (constraints.size() == 0) gradient_ = -lambda.cwiseProduct(w_) - tilt;
    loss_ += (before + gradient_).dot(change) / 2;
  }

  [[nodiscard]] AdditiveLikelihood::Sums sums_at(const Vector& w) const {
    return likelihood_.sums(rows_, parameters_.coefficients(w), is_quadratic() ? Curvature::none : Curvature::observed);
  }

  [[nodiscard]] BorderedMatrix hessian_of(const AdditiveLikelihood::Sums& sums) const {
    BorderedMatrix H = parameters_.hessian(sums.gram);
    H.U = sums.coupling;
    return H;
  }

  void take(const AdditiveLikelihood::Sums& sums) {
    loss_ = sums.loss;
    gradient_ = parameters_.gradient(sums.gradient);
    if (sums.gram.size() == 0) return;
    hessian_ = hessian_of(sums);
    factored_at_.resize(0);
  }

  bool search_along(const Step& step, double dispersion) {
    const double promise = is_safe(step) ? -infinity : step.decrement * dispersion;
    const double before = (loss_ + penalty()) * (1 + value_noise);
    const auto try_step = [&](double length) {
      Vector trial = w_ + length * step.change;
      const AdditiveLikelihood::Sums sums = sums_at(trial);
      const double value = sums.loss + trial.dot(lambda.cwiseProduct(trial)) / 2 + length * tilt.dot(step.change);
      if (!(value < before - sufficient_decrease * length * promise)) return false;
      w_ = std::move(trial);
      take(sums);
      return true;
    };
    return backtracking_search(1, 50, try_step).accepted;
  }

  /// Moves the end of the step to the nearest point that meets the constraints, in the metric of the Hessian.
  bool keep_constraints(Vector& step) const {
    const Matrix& L = system_.schur_factor();
    const Index fixed = L.rows();
    Matrix normals = constraints;
    for (Index k = 0; k < normals.cols(); ++k) {
      solve_lower(L, normals.col(k));
      normals.col(k).normalize();
    }
    const Vector end = (w_ + step).head(fixed);
    Vector whitened(fixed);
    for (Index j = 0; j < fixed; ++j) whitened[j] = L.col(j).tail(fixed - j).dot(end.tail(fixed - j));
    const std::optional<Vector> nearest = project_on_cone(normals, whitened, 1e-13);
    if (!nearest) return false;
    Vector move = *nearest - whitened;
    solve_upper(L, move);
    step += system_.with_levels(move);
    return true;
  }

  const AdditiveLikelihood& likelihood_;
  const AdditiveRows& rows_;
  const AdditiveParameters& parameters_;
  BorderedSystem system_;
  Vector w_;
  double loss_ = 0;
  Vector gradient_;
  BorderedMatrix hessian_;
  Vector factored_at_;  // the lambda of `system_`; empty if the Hessian is new
  std::optional<std::tuple<Vector, double, Vector>> anchor_;
};

}  // namespace ridgeline::detail
