#pragma once

#include <ridgeline/engine/linalg/cholesky.hpp>
#include <ridgeline/engine/linalg/jitter.hpp>
#include <ridgeline/engine/proximal_newton/working_set.hpp>

namespace ridgeline::detail {

/// Solves a `QuadraticModel` whose Hessian is stored, by an active-set method (Osborne, Presnell and Turlach, 2000).
///
/// 1. Sweep over the coordinates, minimizing each in turn, until their signs stop changing.
/// 2. With those signs the problem is a linear system, which Cholesky solves however correlated the features are.
/// 3. Move toward that solution, dropping each coordinate that reaches zero or a bound on the way, and repeat.
class GramDescent {
 public:
  /// `H` includes the L2 penalty. `root` is empty, or an R with H = R' R + diag(l2), which resolves
  /// features too nearly dependent for H itself. `factor` is empty, or what a solve with the same H left in it.
  GramDescent(const Matrix& H, const Matrix& root, const QuadraticModel& model, SubsetCholesky& factor)
      : H_(H), root_(root), model_(model), factor_(factor), x_(model.x), gradient_(model.gradient) {}

  /// Stops when no optimality condition is violated by more than `accuracy`, or by more than rounding.
  ModelSolution solve(double accuracy) {
    constexpr int most_rounds = 40;
    constexpr Index cheap_support = 128;  // its factorization costs no more than a few sweeps
    bool well_conditioned = true;
    for (int round = 0; round < most_rounds; ++round) {
      if (!Heartbeat::pulse()) break;
      // Sweep for about as long as a factorization, or its update, takes.
      bool signs_changed = sweep();
      const Index support = std::ssize(this->support());
      for (Index sweeps = factor_.order.empty() ? 4 + support / 8 : 1; signs_changed && sweeps > 0; --sweeps) {
        if (support > cheap_support && violation() <= accuracy) break;
        signs_changed = sweep();
      }
      if (support > cheap_support && violation() <= accuracy) return {x_, true, false};

      well_conditioned = solve_on_support();
      const Vector change = x_ - model_.x;
      gradient_ = model_.gradient + curve(change);
      const double size = H_.diagonal().dot(change.cwiseAbs() + x_.cwiseAbs());
      const double noise = 4 * epsilon * (size + model_.gradient.lpNorm<Eigen::Infinity>());
      const double left = violation();
      if (left <= noise || (left <= accuracy && support > cheap_support)) {
        return {x_, true, left <= noise && well_conditioned, !well_conditioned};
      }
    }
    return {x_, false, false, !well_conditioned};
  }

 private:
  [[nodiscard]] bool has_root() const { return root_.size() > 0; }

  /// A relative error in H, as small as the same error in its root makes it.
  [[nodiscard]] double refined(double error) const { return has_root() ? error * error : error; }

  [[nodiscard]] Vector curve(const Vector& v) const {
    if (!has_root()) return H_ * v;
    return root_.transpose() * (root_ * v) + model_.l2.cwiseProduct(v);
  }

  [[nodiscard]] bool try_factor(const Indices& active, double jitter, Matrix& L) const {
    const Index n = std::ssize(active);
    L = Matrix::Zero(n, n);
    if (!has_root()) {
      for (Index j = 0; j < n; ++j) {
        for (Index i = j; i < n; ++i) L(i, j) = H_(active[i], active[j]);
        L(j, j) *= 1 + jitter;
      }
      return factor_cholesky(L);
    }
    for (Index j = 0; j < n; ++j) L(j, j) = std::sqrt(model_.l2[active[j]] + jitter * H_(active[j], active[j]));
    Matrix rows = gather_rows(root_.transpose(), active);
    absorb_vectors(L, rows);
    return true;
  }

  [[nodiscard]] Indices support() const {
    Indices active;
    for (Index j = 0; j < x_.size(); ++j) {
      if (H_(j, j) > 0 && model_.is_smooth_at(j, x_[j])) active.push_back(j);
    }
    return active;
  }

  [[nodiscard]] double violation() const {
    double worst = 0;
    for (Index j = 0; j < x_.size(); ++j) {
      worst = std::max(worst, std::abs(model_.violation(j, x_[j], gradient_[j])));
    }
    return worst;
  }

  /// Minimizes over each coordinate in turn. Returns whether any penalized one changed its sign, or any met or left a
  /// bound.
  bool sweep() {
    bool signs_changed = false;
    for (Index j = 0; j < x_.size(); ++j) {
      if (!(H_(j, j) > 0)) continue;
      const double next = model_.box.clamp(j, soft_threshold(H_(j, j) * x_[j] - gradient_[j], model_.l1[j]) / H_(j, j));
      if (next == x_[j]) continue;
      signs_changed = signs_changed || (model_.l1[j] > 0 && !(next * x_[j] > 0)) ||
                      model_.box.is_inside(j, next) != model_.box.is_inside(j, x_[j]);
      gradient_ += (next - x_[j]) * H_.col(j);
      x_[j] = next;
    }
    return signs_changed;
  }

  /// Factors H on `active`, with the least jitter that makes it possible. Jitter only
  /// shortens a step, so it never changes the answer. Returns the least squared pivot, relative to the
  /// diagonal; zero with jitter, and below zero on failure.
  double factor(const Indices& active, Matrix& L) const {
    constexpr double least_pivot = 1e-14;  // below it a pivot is mostly rounding
    const Index n = std::ssize(active);
    double pivot = 1;
    const std::optional<double> used = factor_with_jitter({0.0, 1e-13, 1e-10, 1e-6}, [&](double jitter) {
      if (!try_factor(active, refined(jitter), L)) return false;
      pivot = 1;
      for (Index j = 0; j < n; ++j) pivot = std::min(pivot, L(j, j) * L(j, j) / H_(active[j], active[j]));
      return pivot > refined(least_pivot);
    });
    if (!used) return -1;
    return *used == 0 ? pivot : 0.0;
  }

  /// Heads for the minimum with the current signs. A coordinate that reaches its `next_stop` is dropped,
  /// and the rest go on. Leaves `gradient_` stale. Returns whether the factorization can be trusted.
  bool solve_on_support() {
    constexpr double trusted_pivot = 1e-11;
    Indices wanted = support();
    if (wanted.empty()) return true;
    double pivot = 1;
    if (has_root() || !factor_.move_to(wanted, H_, trusted_pivot)) {
      factor_.order.clear();
      pivot = factor(wanted, factor_.lower);
      if (pivot < 0) return false;
      factor_.order = std::move(wanted);
    }
    const Indices& active = factor_.order;
    Vector descent = Vector::Zero(x_.size());
    for (const Index j : active) descent[j] = -model_.violation(j, x_[j], gradient_[j]);
    while (!active.empty()) {
      const Index n = std::ssize(active);
      Vector step = gather(descent, active);
      solve_cholesky(factor_.lower, step);
      double length = 1;
      Index blocker = -1;
      double stop = 0;
      for (Index i = 0; i < n; ++i) {
        const double x = x_[active[i]];
        const double own = model_.next_stop(active[i], x, step[i]);
        if (step[i] == 0 || (step[i] > 0 ? x + length * step[i] < own : x + length * step[i] > own)) continue;
        length = std::max((own - x) / step[i], 0.0);
        blocker = i;
        stop = own;
      }
      for (Index i = 0; i < n; ++i) x_[active[i]] = model_.box.clamp(active[i], x_[active[i]] + length * step[i]);
      if (blocker < 0) break;
      x_[active[blocker]] = stop;
      descent *= 1 - length;
      factor_.remove(blocker);
    }
    if (!(pivot > trusted_pivot)) factor_.order.clear();
    return pivot > refined(trusted_pivot);
  }

  const Matrix& H_;
  const Matrix& root_;
  const QuadraticModel& model_;
  SubsetCholesky& factor_;
  Vector x_;
  Vector gradient_;
};

}  // namespace ridgeline::detail
