#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// log(sum_k exp(score_k)) - score_target
struct SoftmaxLoss {
  static constexpr Task task = Task::multiclass;
  static constexpr Link link = Link::softmax;

  template <class Scores>
  static Eigen::ArrayXd value(const Scores& score, const Eigen::ArrayXd& target) {
    return Terms<Scores>(score, target).value();
  }

  template <class Scores>
  static Scores derivative(const Scores& score, const Eigen::ArrayXd& target) {
    return Terms<Scores>(score, target).derivative(target);
  }

  template <class Scores>
  static Scores curvature(const Scores& score, const Eigen::ArrayXd& target) {
    Terms<Scores> terms(score, target);
    for (Eigen::Index i = 0; i < score.rows(); ++i) terms.e(i, static_cast<Eigen::Index>(target[i])) = terms.own[i];
    return terms.normalized();
  }

  template <class Scores>
  static Eigen::ArrayXd margin(const Scores& direction, const Eigen::ArrayXd& target) {
    return detail::lead_of_own_class(direction, target);
  }

 private:
  friend detail::JointForm<SoftmaxLoss>;

  template <class Scores>
  static Eigen::ArrayXd row_maxima(const Scores& score) {
    Eigen::ArrayXd largest = score.col(0);
    for (Eigen::Index k = 1; k < score.cols(); ++k) largest = largest.max(score.col(k));
    return largest;
  }

  /// exp(score - its row's largest). The target's term is kept apart, so that 1 - p never cancels.
  template <class Scores>
  struct Terms {
    Terms(const Scores& score, const Eigen::ArrayXd& target)
        : shortfall(row_maxima(score)), e(score.rows(), score.cols()), own(score.rows()) {
      for (Eigen::Index k = 0; k < score.cols(); ++k) e.col(k) = (score.col(k) - shortfall).exp();
      for (Eigen::Index i = 0; i < score.rows(); ++i) {
        own[i] = std::exchange(e(i, static_cast<Eigen::Index>(target[i])), 0.0);
        shortfall[i] -= score(i, static_cast<Eigen::Index>(target[i]));
      }
      others = e.col(0);
      for (Eigen::Index k = 1; k < score.cols(); ++k) others += e.col(k);
    }

    /// The digits that `own + others` loses are added back, as in a softplus.
    [[nodiscard]] Eigen::ArrayXd value() const {
      const Eigen::ArrayXd sum = own + others;
      return sum.log() + (others - (sum - own)) / sum + shortfall;
    }

    Scores derivative(const Eigen::ArrayXd& target) {
      for (Eigen::Index i = 0; i < e.rows(); ++i) e(i, static_cast<Eigen::Index>(target[i])) = -others[i];
      return normalized();
    }

    Scores normalized() {
      own = (own + others).inverse();
      for (Eigen::Index k = 0; k < e.cols(); ++k) e.col(k) *= own;
      return std::move(e);
    }

    Eigen::ArrayXd shortfall;  // of the target's score from the largest
    Scores e;
    Eigen::ArrayXd own;
    Eigen::ArrayXd others;
  };
};

template <>
struct detail::OneRowForm<SoftmaxLoss> {
  static double differentiate(VectorMap z, Index target);
};

template <>
struct detail::JointForm<SoftmaxLoss> {
  static Eigen::ArrayXd differentiate(Array& score, const Eigen::ArrayXd& target);
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/softmax_loss.ipp>
#endif
