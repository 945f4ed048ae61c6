#pragma once

#include <ridgeline/engine/any_objective.hpp>
#include <ridgeline/engine/problem/row_loss.hpp>
#include <ridgeline/losses/elastic_net_penalty.hpp>
#include <ridgeline/losses/soft_threshold.hpp>
#include <ridgeline/views/one_row.hpp>

namespace ridgeline::detail {

/// A linear model's objective as a stochastic optimizer sees it, with a term a row and in the user's
/// coordinates. x holds, for each output, the coefficients and then the intercept.
class LinearSum {
 public:
  /// A row's term is `factor` times its weighted loss. The first three arguments must outlive this object.
  LinearSum(const Rows& rows, const RowLoss& loss, const PenaltyWeights& penalty, bool has_intercept, double factor)
      : LinearSum(rows, loss.function(), loss.from(0), loss.outputs(), penalty, has_intercept, factor) {}

  /// The same from the parts of a `RowLoss`, which allocates nothing.
  LinearSum(const Rows& rows, const LossFunction& loss, RowBlock targets, Index outputs, const PenaltyWeights& penalty,
            bool has_intercept, double factor)
      : rows_(rows),
        loss_(loss),
        targets_(targets),
        outputs_(outputs),
        penalty_(penalty),
        has_intercept_(has_intercept),
        factor_(factor) {}

  /// Multiplies the L2 penalty.
  double l2_multiple = 1;
  /// If set, receives the scores of each row as it is differentiated.
  Matrix* seen = nullptr;

  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] const PenaltyWeights& weights() const { return penalty_; }
  [[nodiscard]] bool has_intercept() const { return has_intercept_; }
  [[nodiscard]] Index features() const { return penalty_.l1.size(); }
  [[nodiscard]] Index outputs() const { return outputs_; }

  void prefetch(Batch order, std::size_t at, const double* w) const {
    rows_.prefetch(order, at, w);
    constexpr std::size_t ahead = 4;
    if (at + ahead >= order.size()) return;
    prefetch_address(targets_.targets + order[at + ahead]);
    prefetch_address(targets_.weights + order[at + ahead]);
  }
  /// Valid until the next call.
  [[nodiscard]] Line row(Index i) { return rows_.row(i, buffer_); }

  /// Replaces the scores of row `i` by the derivatives of its share in the mean of `batch`.
  void differentiate(Index i, double* scores, Batch batch) const {
    for (Index k = 0; seen != nullptr && k < outputs(); ++k) (*seen)(i, k) = scores[k];
    loss_.differentiate_row(targets_.after(i), scores, outputs_);
    for (Index k = 0; k < outputs(); ++k) scores[k] *= factor_ / static_cast<double>(batch.size());
  }

  void batch_gradient(const Vector& x, Batch batch, Vector& gradient) {
    const Index p = features();
    VectorMap d = scratch_vector<LinearSum>(outputs());
    for (const Index i : batch) {
      const Line line = row(i);
      for (Index k = 0; k < d.size(); ++k) d[k] = line.dot(&x[k * (p + 1)]) + x[k * (p + 1) + p];
      differentiate(i, d.data(), batch);
      for (Index k = 0; k < d.size(); ++k) {
        line.add_to(d[k], &gradient[k * (p + 1)]);
        if (has_intercept_) gradient[k * (p + 1) + p] += d[k];
      }
    }
    for (Index base = 0; base < x.size(); base += p + 1) {
      gradient.segment(base, p) += l2_multiple * penalty_.l2.cwiseProduct(x.segment(base, p));
    }
  }

  [[nodiscard]] bool is_smooth() const { return penalty_.is_plain() && penalty_.l1.sum() == 0; }

  [[nodiscard]] double penalty(const Vector& x) const {
    double sum = penalty_.custom != nullptr ? penalty_.custom->value(coefficients(x)) : 0.0;
    for (Index at = 0; at < x.size(); at += features() + 1)
      sum += penalty_.l1.dot(x.segment(at, features()).cwiseAbs());
    return sum;
  }

  void prox(Vector& x, const Vector& step) const {
    const Index p = features();
    for (Index base = 0; base < x.size(); base += p + 1) {
      for (Index j = 0; j < p; ++j)
        x[base + j] = penalty_.box.clamp(j, soft_threshold(x[base + j], step[base + j] * penalty_.l1[j]));
    }
    if (penalty_.custom == nullptr) return;
    Matrix W = coefficients(x);
    penalty_.custom->prox(W, coefficients(step));
    for (Index k = 0; k < W.cols(); ++k) x.segment(k * (p + 1), p) = W.col(k);
  }

 private:
  [[nodiscard]] Matrix coefficients(const Vector& x) const {
    return gather_rows(as_matrix(x, features() + 1), Range{0, features()});
  }

  const Rows& rows_;
  const LossFunction& loss_;
  RowBlock targets_;
  Index outputs_;
  const PenaltyWeights& penalty_;
  bool has_intercept_;
  double factor_;
  Vector buffer_;
};

}  // namespace ridgeline::detail
