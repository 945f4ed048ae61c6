#pragma once

#include <ridgeline/solvers/scaled_target.hpp>
#include <ridgeline/solvers/tracker.hpp>
#include <vector>

namespace ridgeline::detail {

/// A column of parameters and its lower digits, for each output, in the design's coordinates.
struct SquaresEstimate {
  Matrix high;
  Matrix low;

  void subtract(Index k, ConstView step) {
    for (Index j = 0; j < step.size(); ++j) {
      DoubleDouble sum{high(j, k), low(j, k)};
      sum.add(-step[j]);
      sum = sum.normalized();
      high(j, k) = sum.hi;
      low(j, k) = sum.lo;
    }
  }
};

/// Least squares or ridge on a standardized design. For each output it minimizes
///
///     sum_i s_i (z_i . u - y_i)^2 / 2 + sum_j l2_j u_j^2 / 2,   with the weights s summing to 1.
class SquaresProblem {
 public:
  /// Standardizes `design`, which must outlive this object.
  SquaresProblem(Design& design, const Matrix& Y, double lambda)
      : design_(design), ridge_(lambda / design.total_weight()) {
    if (!std::isfinite(ridge_)) reject("lambda divided by the total weight overflows");
    design.standardize(filled(design.features(), ridge_));
    l2_ = zeros(design.cols());
    for (Index j = 0; j < design.features(); ++j) l2_[j] = ridge_ * design.scale()[j] * design.scale()[j];
    for (Index k = 0; k < Y.cols(); ++k) targets_.emplace_back(design, Y, k);
  }

  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] Index outputs() const { return std::ssize(targets_); }
  [[nodiscard]] const ScaledTarget& target(Index k) const { return targets_[k]; }
  /// The penalty in the user's coordinates, and in the design's.
  [[nodiscard]] double ridge() const { return ridge_; }
  [[nodiscard]] const Vector& l2() const { return l2_; }

  /// The least scale of a live feature.
  [[nodiscard]] double least_scale() const {
    double least = infinity;
    for (Index j = 0; j < design_.features(); ++j) {
      if (design_.scale()[j] > 0) least = std::min(least, design_.scale()[j]);
    }
    return least;
  }

  /// Factors that restore the features' relative sizes in the user's units; the largest is 1, the last 0.
  [[nodiscard]] Vector user_units() const {
    const double least = least_scale();
    Vector units = zeros(design_.cols());
    for (Index j = 0; j < design_.features(); ++j) units[j] = design_.scale()[j] > 0 ? least / design_.scale()[j] : 0.0;
    return units;
  }

  [[nodiscard]] SquaresEstimate null_estimate() const {
    const Matrix zero = zeros(design_.cols(), outputs());
    SquaresEstimate estimate{zero, zero};
    for (Index k = 0; k < outputs(); ++k) estimate.high(design_.features(), k) = targets_[k].mean;
    return estimate;
  }

  /// The objective of each output, with the gradients in `G`, from one pass.
  Vector evaluate(const Matrix& U, Matrix& G) const {
    Matrix squares = allocate(design_.rows(), outputs());
    const auto to_residuals = [&](Index first, Matrix& block) {
      for (Index k = 0; k < block.cols(); ++k) {
        for (Index i = 0; i < block.rows(); ++i) {
          const double residual = block(i, k) - targets_[k].values[first + i];
          block(i, k) = design_.weights()[first + i] * residual;
          squares(first + i, k) = block(i, k) * residual;
        }
      }
      return 0.0;
    };
    design_.pass(U, to_residuals, G);
    Vector values(outputs());
    for (Index k = 0; k < outputs(); ++k) values[k] = sum_of(column(squares, k)) / 2;
    add_penalty(U, values, G);
    return values;
  }

  /// The same in doubled precision, which lets refinement reach the last digit of the exact solution.
  Vector evaluate_accurately(const SquaresEstimate& estimate, Matrix& G) const {
    G.resize(design_.cols(), outputs());
    Vector values(outputs());
    for (Index k = 0; k < outputs(); ++k) values[k] = accurate_gradient(estimate, k, column(G, k));
    add_penalty(estimate.high, values, G);
    return values;
  }

  /// The user's objective, sum s r^2 + lambda |w|^2 over all outputs.
  [[nodiscard]] double user_objective(const Vector& values) const {
    double sum = 0;
    for (Index k = 0; k < outputs(); ++k) sum += values[k] / targets_[k].unit / targets_[k].unit;
    return 2 * design_.total_weight() * sum;
  }

  [[nodiscard]] Matrix to_user(const SquaresEstimate& estimate) const {
    Matrix W = design_.to_user(estimate.high);
    add_scaled(W, 1, design_.to_user(estimate.low));
    for (Index k = 0; k < outputs(); ++k) targets_[k].to_user(column(W, k));
    return W;
  }

  [[nodiscard]] Matrix from_user(Matrix W) const {
    for (Index k = 0; k < outputs(); ++k) targets_[k].from_user(column(W, k));
    return design_.from_user(W);
  }

 private:
  void add_penalty(const Matrix& U, Vector& values, Matrix& G) const {
    for (Index k = 0; k < outputs(); ++k) {
      const Vector pull = product(l2_, column(U, k));
      values[k] += dot(pull, column(U, k)) / 2;
      add_scaled(column(G, k), 1, pull);
    }
  }

  /// Works on the uncentred rows, which are exact, and centres the sums afterwards.
  double accurate_gradient(const SquaresEstimate& estimate, Index k, View gradient) const {
    constexpr Index block_rows = 64;
    const Index p = design_.features();
    const auto parameter = [&](Index j) { return DoubleDouble{estimate.high(j, k), estimate.low(j, k)}; };
    const auto shift = [&](Index j) { return design_.center()[j] * design_.scale()[j]; };
    DoubleDouble offset;
    for (Index j = 0; j < p; ++j) offset.add_product(-shift(j), parameter(j));

    const int parts = parts_for(design_.rows(), 8 * p);
    // For each part, the sums of the gradient and then that of the value.
    const Index stride = p + 2 + 4;  // the padding keeps threads off each other's cache lines
    std::vector<DoubleDouble> all_sums(parts * stride);
    parallel_ranges(design_.rows(), parts, [&](int part, Range range) {
      DoubleDouble* sums = &all_sums[part * stride];
      Matrix block;
      for_blocks(range, block_rows, [&](Range rows) {
        design_.copy_rows(rows, design_.all_features(), block, false);
        for (Index i = 0; i < rows.size; ++i) {
          DoubleDouble residual = offset;
          residual.add(-targets_[k].values[rows.first + i]);
          for (Index j = 0; j <= p; ++j) residual.add_product(block(j, i), parameter(j));
          DoubleDouble weighted;
          weighted.add_product(design_.weights()[rows.first + i], residual.normalized());
          for (Index j = 0; j <= p; ++j) sums[j].add_product(block(j, i), weighted);
          sums[p + 1].add(weighted.rounded() * residual.rounded());
        }
      });
    });
    DoubleDouble* total = all_sums.data();
    for (int part = 1; part < parts; ++part) {
      for (Index j = 0; j < p + 2; ++j) total[j].add_product(1, all_sums[part * stride + j]);
    }
    for (Index j = 0; j < p; ++j) total[j].add_product(-shift(j), total[p].normalized());
    for (Index j = 0; j <= p; ++j) gradient[j] = total[j].rounded();
    return total[p + 1].rounded() / 2;
  }

  const Design& design_;
  double ridge_;
  Vector l2_;
  std::vector<ScaledTarget> targets_;
};

}  // namespace ridgeline::detail
