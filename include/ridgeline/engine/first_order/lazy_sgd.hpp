#pragma once

#include <ridgeline/engine/first_order/linear_sum.hpp>
#include <ridgeline/engine/first_order/read_ahead.hpp>
#include <ridgeline/engine/update_rule.hpp>

namespace ridgeline::detail {

/// SGD's own iterates, at the cost of each row's nonzeros.
///
/// The coefficients are `scale * u`, so weight decay changes one number. The L1 threshold and the running
/// mean reach a coefficient only when a row next needs it, from sums over the steps that it missed.
class LazySGD {
 public:
  /// One scale needs one L2 penalty. On dense rows, catching up costs more than it saves.
  static bool suits(const StochasticMethod& method, const LinearSum& f) {
    const Vector& l2 = f.weights().l2;
    return std::count(l2.data(), l2.data() + l2.size(), l2[0]) == l2.size() &&
           (f.rows().is_sparse() || (f.is_smooth() && !method.average));
  }

  LazySGD(const StochasticMethod& method, const LinearSum& f, const Vector& x0)
      : p_(f.features()), u_(as_matrix(x0, p_ + 1)), average_(method.average), lags_(average_ || !f.is_smooth()) {
    if (!lags_) return;
    l1_ = f.weights().l1;
    stamps_.assign(p_, 0);
    if (average_) sums_ = Matrix::Zero(p_ + 1, f.outputs());
  }

  void step(LinearSum& f, Batch batch, double rate) {
    derivatives_.resize(u_.cols(), std::ssize(batch));
    Line line{};
    for (Index b = 0; b < derivatives_.cols(); ++b) {
      line = f.row(batch[b]);
      if (lags_) line.for_each([&](Index j, double) { catch_up(j); });
      for (Index k = 0; k < u_.cols(); ++k) derivatives_(k, b) = scale_ * ahead_.dot(line, &u_(0, k)) + u_(p_, k);
      f.differentiate(batch[b], &derivatives_(0, b), batch);
    }
    decay(1 - rate * f.l2_multiple * f.weights().l2[0]);
    for (Index b = 0; b < derivatives_.cols(); ++b) {
      if (batch.size() > 1) line = f.row(batch[b]);
      for (Index k = 0; k < u_.cols(); ++k) {
        if (derivatives_(k, b) == 0) continue;
        ahead_.add_to(line, -rate * derivatives_(k, b) / scale_, &u_(0, k));
        if (f.has_intercept()) u_(p_, k) -= rate * derivatives_(k, b);
      }
    }
    ++count_;
    if (!lags_) return;
    totals_.reserve(std::max(p_, least_window) + 1);
    const Totals last = totals_.back();
    const double threshold = last.threshold + rate / scale_;
    totals_.push_back({threshold, last.scales + scale_, last.moments + scale_ * threshold});
    for (Index k = 0; average_ && k < u_.cols(); ++k) sums_(p_, k) += u_(p_, k);
  }

  void prefetch(const LinearSum& f, Batch order, std::size_t at) {
    f.prefetch(order, at, u_.data());
    ahead_.next = at + 1 < order.size() ? f.rows().stored_row(order[at + 1]) : nullptr;
  }

  [[nodiscard]] Vector result() const {
    if (!lags_) {
      Vector x = scale_ * flat(u_);
      for (Index k = 0; k < u_.cols(); ++k) x[k * (p_ + 1) + p_] = u_(p_, k);
      return x;
    }
    LazySGD caught_up = *this;
    caught_up.rescale(1);
    if (average_ && count_ > 0) return 1 / static_cast<double>(count_) * flat(caught_up.sums_);
    return flat(caught_up.u_);
  }

  /// One entry of the result, but for rounding.
  [[nodiscard]] double coefficient(Index j, Index k) const {
    double u = u_(j, k);
    double sum = average_ ? sums_(j, k) : 0.0;
    if (lags_ && j < p_) catch_up(j, u, sum);
    return average_ && count_ > 0 ? sum / static_cast<double>(count_) : j < p_ ? scale_ * u : u;
  }

  static void archive(auto& self, auto& archive) {
    archive("u", self.u_)("scale", self.scale_)("count", self.count_)("stamps", self.stamps_)("sums", self.sums_);
    archive.as_numbers("totals", self.totals_, true);
    const auto is_known = [&](Index stamp) { return stamp >= 0 && stamp < std::ssize(self.totals_); };
    archive.require(is_known(0) && std::ranges::all_of(self.stamps_, is_known));
  }

 private:
  static constexpr Index least_window = 4096;  // steps between two passes over all coefficients

  /// Sums over the steps since the last `rescale`.
  struct Totals {
    double threshold = 0;  // of rate / scale
    double scales = 0;
    double moments = 0;  // of scale * threshold
  };

  void decay(double factor) {
    // Differences of the totals lose the digits by which the scale has fallen.
    const double least_scale = average_ ? 1e-5 : 1e-100;
    if (scale_ * factor > least_scale && std::ssize(totals_) < std::max(p_, least_window)) {
      scale_ *= factor;
    } else {
      rescale(factor);
    }
  }

  /// Brings every coefficient up to date, multiplies it by `factor`, and returns to a scale of 1.
  void rescale(double factor) {
    for (Index j = 0; lags_ && j < p_; ++j) {
      catch_up(j);
      stamps_[j] = 0;
    }
    for (Index k = 0; k < u_.cols(); ++k) u_.col(k).segment(0, p_) *= scale_ * factor;
    scale_ = 1;
    totals_.resize(1);
  }

  void catch_up(Index j) {
    double unused = 0;
    for (Index k = 0; k < u_.cols(); ++k) catch_up(j, u_(j, k), average_ ? sums_(j, k) : unused);
    stamps_[j] = std::ssize(totals_) - 1;
  }

  /// Takes the steps that feature `j` has missed, on one of its coefficients and the `sum` of that over the steps.
  void catch_up(Index j, double& current, double& sum) const {
    const double u = current;
    if (u == 0) return;
    const auto from = totals_.begin() + stamps_[j];
    current = soft_threshold(u, l1_[j] * (totals_.back().threshold - from->threshold));
    if (!average_) return;
    const auto is_nonzero = [&](const Totals& at) { return l1_[j] * (at.threshold - from->threshold) < std::abs(u); };
    const auto last = (current != 0 ? totals_.end() : std::partition_point(from + 1, totals_.end(), is_nonzero)) - 1;
    const double scales = last->scales - from->scales;
    const double shrunk = l1_[j] * (last->moments - from->moments - from->threshold * scales);
    sum += u * scales - std::copysign(shrunk, u);
  }

  Index p_;
  Matrix u_;  // the intercepts, in the last row, are never scaled and never lag
  bool average_;
  bool lags_;
  double scale_ = 1;
  Index count_ = 0;
  Vector l1_;
  Indices stamps_;  // the entry of `totals_` that each feature has caught up with
  std::vector<Totals> totals_{Totals{}};
  Matrix sums_;
  Matrix derivatives_;
  ReadAhead<> ahead_;
};

}  // namespace ridgeline::detail
