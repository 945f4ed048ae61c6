#pragma once

#include <map>
#include <mutex>
#include <ridgeline/engine/problem/objective.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>

namespace ridgeline::detail {

/// Parameters in doubled precision, as the sum of two matrices: a column for each output, in the design's coordinates.
struct PreciseParameters {
  Matrix high;
  Matrix low;

  void subtract(Index k, const Vector& step) {
    for (Index j = 0; j < step.size(); ++j) {
      DoubleDouble sum{high(j, k), low(j, k)};
      sum.add(-step[j]);
      sum = sum.normalized();
      high(j, k) = sum.hi;
      low(j, k) = sum.lo;
    }
  }
};

/// The objective and the gradient of a least-squares problem, for all its outputs in one pass over X. On the
/// standardized design, each output's objective is
///
///     sum_i s_i (z_i . u - y_i)^2 / 2 + sum_j l2_j u_j^2 / 2.
class SquaredResiduals {
 public:
  /// Standardizes the rows. What `part` refers to must outlive this object.
  explicit SquaredResiduals(const Subproblem& part)
      : part_(part), design_(part.design()), means_(outputs()), null_values_(outputs()) {
    part.rows.standardize(part.penalty.l2);
    l2_ = in_design_units(part.penalty, design_).l2;
    for (Index k = 0; k < outputs(); ++k) {
      means_[k] = design_.has_intercept() ? target(k).dot(design_.weights()) : 0.0;
      null_values_[k] = (design_.weights().array() * (target(k).array() - means_[k]).square()).sum() / 2;
    }
  }

  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] Index outputs() const { return std::ssize(part_.losses); }
  [[nodiscard]] const Vector& target(Index k) const { return part_.losses[k].targets(); }
  /// The penalty in the design's coordinates.
  [[nodiscard]] const Vector& l2() const { return l2_; }

  /// A bound on how far output `k` is from its minimum, as the number that is compared with the tolerance.
  [[nodiscard]] double relative(double error, const Vector& values, Index k) const {
    return relative_error(error, values[k], null_values_[k]);
  }

  /// Shows the monitor the objectives of all outputs, as their sum. Returns true if the method ends here.
  [[nodiscard]] bool ends_at(Monitor& monitor, const Vector& values, double error, bool converged) const {
    Vector factors(outputs());
    for (Index k = 0; k < outputs(); ++k) factors[k] = std::pow(part_.target_unit() / part_.losses[k].coding().unit, 2);
    monitor.null_value = factors.dot(null_values_);
    return monitor.ends_at(factors.dot(values), error, converged);
  }

  /// Records the rank of X, given that of the design, unless a penalty has made it meaningless.
  void report_rank(Monitor& monitor, Index rank) const {
    if (part_.penalty.is_zero()) monitor.set_rank(rank - (design_.has_intercept() ? 1 : 0));
  }

  /// The least scale of a feature that varies.
  [[nodiscard]] double least_scale() const {
    const auto scale = design_.scale().head(design_.features()).array();
    return (scale > 0).select(scale, infinity).minCoeff();
  }

  /// Factors that restore the features' relative sizes in the user's units; the largest is 1, the last 0.
  [[nodiscard]] Vector user_units() const {
    const double least = least_scale();
    Vector units = Vector::Zero(design_.cols());
    for (Index j = 0; j < design_.features(); ++j) units[j] = design_.scale()[j] > 0 ? least / design_.scale()[j] : 0.0;
    return units;
  }

  /// The weights with which the sum of u^2 / weight is a multiple of the user's |w|^2, plus the centred intercept's
  /// square.
  [[nodiscard]] Vector norm_weights() const {
    Vector units = user_units();
    units[design_.features()] = design_.scale()[design_.features()];
    return units.cwiseAbs2();
  }

  /// The best parameters with all coefficients zero.
  [[nodiscard]] PreciseParameters null_parameters() const {
    const Matrix zero = Matrix::Zero(design_.cols(), outputs());
    PreciseParameters u{zero, zero};
    u.high.row(design_.features()) = means_.transpose();
    return u;
  }

  /// The objective of each output, with the gradients in `G`, from one pass.
  Vector evaluate(const Matrix& U, Matrix& G) const {
    std::map<Index, Vector> squares;  // by each block's first row, so that their sum does not depend on the threads
    std::mutex adding;
    const auto to_residuals = [&](Index first, Matrix& block) {
      const auto weights = design_.weights().segment(first, block.rows());
      Vector sums(block.cols());
      for (Index k = 0; k < block.cols(); ++k) {
        auto residuals = block.col(k);
        residuals -= target(k).segment(first, block.rows());
        sums[k] = weights.dot(residuals.cwiseAbs2());
        residuals = weights.cwiseProduct(residuals);
      }
      const std::scoped_lock lock(adding);
      squares.emplace(first, std::move(sums));
      return 0.0;
    };
    design_.pass(U, to_residuals, G);
    Vector values = Vector::Zero(outputs());
    for (const auto& [first, sums] : squares) values += sums / 2;
    add_penalty(U, values, G);
    return values;
  }

  /// The same in doubled precision, which lets refinement reach the last digit of the exact solution.
  Vector evaluate_accurately(const PreciseParameters& estimate, Matrix& G) const {
    G.resize(design_.cols(), outputs());
    Vector values(outputs());
    for (Index k = 0; k < outputs(); ++k) values[k] = accurate_gradient(estimate, k, G.col(k));
    add_penalty(estimate.high, values, G);
    return values;
  }

  [[nodiscard]] Matrix to_user(const PreciseParameters& u) const {
    return design_.to_user(u.high) + design_.to_user(u.low);
  }

 private:
  void add_penalty(const Matrix& U, Vector& values, Matrix& G) const {
    const Matrix gradient = l2_.asDiagonal() * U;
    values += gradient.cwiseProduct(U).colwise().sum() / 2;
    G += gradient;
  }

  /// Works on the uncentred rows, which are exact, and centres the sums afterwards.
  double accurate_gradient(const PreciseParameters& estimate, Index k, VectorRef gradient) const {
    constexpr Index block_rows = 64;
    const Index p = design_.features();
    const auto parameter = [&](Index j) { return DoubleDouble{estimate.high(j, k), estimate.low(j, k)}; };
    const auto mean = [&](Index j) { return design_.center()[j] * design_.scale()[j]; };
    DoubleDouble offset;
    for (Index j = 0; j < p; ++j) offset.add_product(-mean(j), parameter(j));

    const int threads = threads_for(design_.rows(), 8 * p);
    // For each thread, the sums of the gradient and then that of the value.
    const Index stride = p + 2 + 4;  // the padding keeps threads off each other's cache lines
    std::vector<DoubleDouble> all_sums(threads * stride);
    parallel_ranges(design_.rows(), threads, [&](int thread, Range range) {
      DoubleDouble* sums = &all_sums[thread * stride];
      Matrix block;
      for_blocks(range, block_rows, [&](Range rows) {
        design_.copy_rows(rows, design_.all_features(), block, false);
        for (Index i = 0; i < rows.size; ++i) {
          DoubleDouble residual = offset;
          residual.add(-target(k)[rows.first + i]);
          for (Index j = 0; j <= p; ++j) residual.add_product(block(j, i), parameter(j));
          DoubleDouble weighted;
          weighted.add_product(design_.weights()[rows.first + i], residual.normalized());
          for (Index j = 0; j <= p; ++j) sums[j].add_product(block(j, i), weighted);
          sums[p + 1].add(weighted.rounded() * residual.rounded());
        }
      });
    });
    DoubleDouble* total = all_sums.data();
    for (int thread = 1; thread < threads; ++thread) {
      for (Index j = 0; j < p + 2; ++j) total[j].add_product(1, all_sums[thread * stride + j]);
    }
    for (Index j = 0; j < p; ++j) total[j].add_product(-mean(j), total[p].normalized());
    for (Index j = 0; j <= p; ++j) gradient[j] = total[j].rounded();
    return total[p + 1].rounded() / 2;
  }

  Subproblem part_;
  const Design& design_;
  Vector l2_;
  Vector means_;        // the best intercepts with no features
  Vector null_values_;  // the objectives there
};

}  // namespace ridgeline::detail
