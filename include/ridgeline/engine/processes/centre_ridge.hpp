#pragma once

#include <ridgeline/engine/processes/kernel_basis.hpp>

namespace ridgeline::detail {

struct CentreRidgeSolution {
  Matrix alpha;
  Vector intercept;
  Report report;
};

/// Kernel ridge over the span of m centres, which is ridge regression on their basis's features. One pass sums their
/// moments, at m operations for each kernel value. Falkon's iteration (Rudi, Carratino and Rosasco, 2017) forms the
/// kernel anew in each step instead, which is cheaper if that costs little and the steps are few. So it is tried where
/// it could win, and gives way to the pass as soon as its rate shows that it will not.
class CentreRidge {
 public:
  /// It refers to the first three. Uses up the targets of `data`.
  CentreRidge(const ErasedKernel& kernel, const Samples& centres, Observations& data, double lambda, bool fit_intercept)
      : basis_(kernel, centres),
        source_(source_of(data)),
        data_(data),
        lambda_(lambda),
        outputs_(data.targets.cols()),
        weight_(data.weights.sum()),
        means_(Vector::Zero(outputs_)) {
    basis_.factor_or_reject();
    for (int round = 0; fit_intercept && round < 2; ++round) {  // the second removes what the first left
      const Vector shifts = data.targets.transpose() * data.weights / weight_;
      data.targets.rowwise() -= shifts.transpose();
      means_ += shifts;
    }
    // One more target gives the features' means: ones, or zeros where they are not centred.
    data.targets.conservativeResize(Eigen::NoChange, outputs_ + 1);
    data.targets.col(outputs_).setConstant(fit_intercept ? 1 : 0);
  }

  [[nodiscard]] CentreRidgeSolution solve(const IterationCallback& on_iteration) const {
    constexpr Index fewest_steps = 15;
    // A value costs about this many of a matrix product's operations.
    const Index step_cost =
        40 + 4 * std::min<Index>(data_.samples.features(), 12) + 2 * data_.samples.features() + 8 * outputs_;
    const Index budget = basis_.size() / step_cost;
    if (data_.samples.are_rows() && !basis_.kernel()->is_users() && lambda_ > 0 && budget >= fewest_steps &&
        data_.size() > 3 * basis_.size()) {
      if (auto solution = by_iteration(static_cast<int>(budget), on_iteration)) return *solution;
    }
    return by_pass();
  }

  [[nodiscard]] CentreRidgeSolution by_pass() const {
    const Index m = basis_.size();
    Matrix G = basis_.moments(source_, outputs_ + 1, basis_.can_whiten_late(data_.size(), weight_, lambda_));
    const Vector mean = G.col(m + outputs_) / weight_;
    for (Index j = 0; j < G.cols(); ++j) G.col(j) -= weight_ * mean[j] * mean;
    BasisRidge ridge(std::move(G), m, lambda_);
    ridge.sizes += weight_ * mean.head(m).cwiseAbs2();  // the rounding is that of the sums before centring
    ridge.squares[outputs_] = 0;
    ridge.coef.col(outputs_).setZero();
    return solution(ridge.coef.leftCols(outputs_), mean.head(m), ridge.judge("Cholesky on centres"));
  }

  /// Conjugate gradients for all outputs at once, preconditioned by the moments of the centres themselves. The
  /// objective's curvature is at least lambda, so it is within |r|^2 / lambda of its least, for the residual r.
  [[nodiscard]] std::optional<CentreRidgeSolution> by_iteration(int budget,
                                                                const IterationCallback& on_iteration) const {
    constexpr double tolerance = 1e-10;
    constexpr int first_steps = 5;  // before the rate says anything
    const Index m = basis_.size();
    KernelFactor preconditioner{
        weight_ / static_cast<double>(m) * parallel_products(columns_in(basis_.lower()), columns_in(basis_.lower())),
        {}};
    if (!preconditioner.factor(Vector::Constant(m, lambda_))) return std::nullopt;
    const Matrix cross = correlate(outputs_ + 1, [&](const Matrix& V) -> Matrix { return V.rightCols(outputs_ + 1); });
    const Vector mean = cross.col(outputs_) / weight_;
    const auto times_hessian = [&](const Matrix& C) -> Matrix {
      const Matrix alpha = basis_.dual(C);
      const auto fitted = [&](const Matrix& V) {  // for one column, reading V once beats packing it
        return outputs_ == 1 ? Matrix(V.leftCols(m) * alpha.col(0))
                             : products(panel(V, {0, V.rows()}, {0, m}), columns_in(alpha));
      };
      return correlate(outputs_, fitted) - weight_ * mean * (mean.transpose() * C) + lambda_ * C;
    };
    const auto dots = [](const Matrix& A, const Matrix& B) -> Eigen::ArrayXd {
      return A.cwiseProduct(B).colwise().sum();
    };
    const auto ratios = [](const Eigen::ArrayXd& a, const Eigen::ArrayXd& b) -> Vector {
      return (b > 0).select(a / b, 0.0);
    };
    const Matrix b = cross.leftCols(outputs_);
    const Eigen::ArrayXd squares = data_.targets.leftCols(outputs_).cwiseAbs2().transpose() * data_.weights;
    Matrix C = Matrix::Zero(m, outputs_);
    Matrix r = b;
    Report report{.solver = "Falkon"};
    const auto measure = [&] {
      const Eigen::ArrayXd objectives = (squares - dots(C, b + r)).max(epsilon * squares);
      report.objective = objectives.sum();
      return report.optimality = ratios(dots(r, r) / lambda_, objectives).maxCoeff();
    };
    const double first_gap = measure();
    Matrix direction = preconditioner.solve(r);
    Eigen::ArrayXd size = dots(r, direction);
    while (report.optimality > tolerance / 2) {
      const double share_done = std::log(first_gap / report.optimality) / std::log(2 * first_gap / tolerance);
      if (report.iterations >= first_steps && !(report.iterations < share_done * budget)) return std::nullopt;
      const Matrix image = times_hessian(direction);
      const Vector lengths = ratios(size, dots(direction, image));
      C += direction * lengths.asDiagonal();
      r -= image * lengths.asDiagonal();
      const Matrix preconditioned = preconditioner.solve(r);
      const Eigen::ArrayXd before = std::exchange(size, dots(r, preconditioned));
      direction = preconditioned + direction * ratios(size, before).asDiagonal();
      measure();
      if (!show_iteration(
              on_iteration,
              {.iteration = ++report.iterations, .objective = report.objective, .optimality = report.optimality})) {
        report.status = Status::cancelled;
        return solution(C, mean, report);
      }
    }
    r = b - times_hessian(C);
    if (!(measure() <= tolerance)) return std::nullopt;
    report.status = Status::converged;
    return solution(C, mean, report);
  }

 private:
  /// The weighted sum of the features times `values(V)`, which has `count` columns for each block of rows.
  [[nodiscard]] Matrix correlate(Index count, const auto& values) const {
    const Index m = basis_.size();
    Matrix sums = basis_.sum(source_, false, m, count, [&](const KernelRows&, Range, const Matrix& V, Matrix& sum) {
      const Matrix Z = values(V);
      if (count == 1) sum.col(0).noalias() += V.leftCols(m).transpose() * Z.col(0);
      if (count > 1) add_product(sum.data(), m, 1, columns_in(V).block({0, m}, {0, V.rows()}), columns_in(Z));
    });
    for (Index k = 0; k < count; ++k) solve_lower(basis_.lower(), sums.col(k));
    return sums;
  }

  [[nodiscard]] CentreRidgeSolution solution(const Matrix& C, const Vector& mean, Report report) const {
    report.jitter = std::max(report.jitter, basis_.factored().jitter);
    return {basis_.dual(C), means_ - C.transpose() * mean, std::move(report)};
  }

  KernelBasis basis_;
  KernelSource source_;
  const Observations& data_;
  double lambda_;
  Index outputs_;
  double weight_;
  Vector means_;  // of the targets
};

}  // namespace ridgeline::detail
