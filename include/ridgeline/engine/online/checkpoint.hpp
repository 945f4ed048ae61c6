#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// Parameters from before any blow-up, kept at a small share of the steps' cost. A learner that has diverged gives
/// these.
class Checkpoint {
 public:
  explicit Checkpoint(Matrix start = {}) : safe_(std::move(start)) {}

  [[nodiscard]] const Matrix& parameters() const { return safe_; }
  [[nodiscard]] bool has_diverged() const { return diverged_; }

  /// After one row: keeps the next `count` parameters in turn, from `coefficient(j, column)`.
  void after_row(bool has_blown_up, Index count, const auto& coefficient) {
    diverged_ = has_blown_up;
    for (Index done = 0; done < count && !diverged_; ++done) {
      const double value =
          safe_.cols() == 1 ? coefficient(next_, 0) : coefficient(next_ % safe_.rows(), next_ / safe_.rows());
      diverged_ = !std::isfinite(value);
      if (!diverged_) safe_(next_) = value;
      next_ = next_ + 1 < safe_.size() ? next_ + 1 : 0;
    }
  }

  /// After a batch: keeps all of `current()`, once enough rows have paid for the copy.
  void after_batch(bool has_blown_up, Index rows, const auto& current) {
    constexpr Index parameters_per_row = 16;
    diverged_ = has_blown_up;
    unsaved_ += rows * parameters_per_row;
    if (diverged_ || unsaved_ < safe_.size()) return;
    unsaved_ = 0;
    Matrix W = current();
    diverged_ = !std::isfinite(W.lpNorm<1>());
    if (!diverged_) safe_ = std::move(W);
  }

  static void archive(auto& self, auto& archive) {
    archive("safe", self.safe_)("unsaved", self.unsaved_)("next_saved", self.next_)("diverged", self.diverged_);
    archive.require(self.next_ >= 0 && self.next_ < self.safe_.size());
  }

 private:
  Matrix safe_;
  Index unsaved_ = 0;
  Index next_ = 0;
  bool diverged_ = false;
};

}  // namespace ridgeline::detail
