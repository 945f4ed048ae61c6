#pragma once

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/engine/line.hpp>

namespace ridgeline::detail {

/// The perceptron's rule and what it remembers, with one column of parameters for two classes.
class PerceptronRule {
 public:
  PerceptronRule(Matrix start, double margin, bool has_intercept, bool average)
      : W_(std::move(start)), margin_(margin), has_intercept_(has_intercept), scores_(W_.cols()) {
    check_nonnegative("margin", margin);
    if (average) timed_ = Matrix::Zero(W_.rows(), W_.cols());
  }

  [[nodiscard]] Index mistakes() const { return mistakes_; }

  /// Whether a score has overflowed, after which the rule's verdicts mean nothing.
  [[nodiscard]] bool has_diverged() const { return diverged_; }

  /// Shows the rule a row of class `code`. Returns whether it made an update.
  bool visit(const Line& x, Index code, double weight, double offset) {
    const Index rival = strongest_rival(W_, x, code, offset);
    if (rival >= 0) {
      ++mistakes_;
      if (W_.cols() > 1) add(x, rival, -weight);
      add(x, W_.cols() > 1 ? code : 0, W_.cols() > 1 || code > 0 ? weight : -weight);
    }
    ++visits_;
    return rival >= 0;
  }

  /// Counts visits that are known to change nothing.
  void idle(double visits) { visits_ += visits; }

  /// The last parameters, or their mean over all visits.
  [[nodiscard]] Matrix result() const { return timed_.size() > 0 && visits_ > 0 ? W_ - 1 / visits_ * timed_ : W_; }

  /// One entry of that.
  [[nodiscard]] double coefficient(Index j, Index k) const {
    return timed_.size() > 0 && visits_ > 0 ? W_(j, k) - 1 / visits_ * timed_(j, k) : W_(j, k);
  }

  static void archive(auto& self, auto& archive) {
    archive("parameters", self.W_)("timed", self.timed_)("visits", self.visits_)("mistakes", self.mistakes_)(
        "diverged", self.diverged_);
  }

  /// The class that comes nearest to `code` under `W`, or -1 if `code` leads by more than the margin.
  Index strongest_rival(const Matrix& W, const Line& x, Index code, double offset) {
    for (Index k = 0; k < W.cols(); ++k) {
      scores_[k] = x.dot(&W(0, k)) + W(W.rows() - 1, k) + offset;
      if (!std::isfinite(scores_[k])) diverged_ = true;
    }
    if (W.cols() == 1) return (code > 0 ? scores_[0] : -scores_[0]) > margin_ ? -1 : 1 - code;
    Index rival = code == 0 ? 1 : 0;
    for (Index k = 0; k < W.cols(); ++k) rival = k != code && scores_[k] > scores_[rival] ? k : rival;
    return scores_[code] - scores_[rival] > margin_ ? -1 : rival;
  }

 private:
  void add(const Line& x, Index k, double factor) {
    const auto add_to = [&](Matrix& W, double amount) {
      x.add_to(amount, &W(0, k));
      if (has_intercept_) W(W.rows() - 1, k) += amount;
    };
    add_to(W_, factor);
    if (timed_.size() > 0) add_to(timed_, visits_ * factor);
  }

  Matrix W_;
  Matrix timed_;  // the updates, each times the visits before it: the mean then costs only a row's nonzeros
  double margin_;
  bool has_intercept_;
  Vector scores_;
  double visits_ = 0;
  Index mistakes_ = 0;
  bool diverged_ = false;
};

}  // namespace ridgeline::detail
