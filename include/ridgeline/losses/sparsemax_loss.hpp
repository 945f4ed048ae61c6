#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// -z_target + z.p - |p|^2 / 2 + 1 / 2, with z the scores and p = sparsemax(z). It is zero once the target's
/// score leads by 1.
struct SparsemaxLoss {
  static constexpr Task task = Task::multiclass;
  static constexpr Link link = Link::sparsemax;

  template <class Scores>
  static Eigen::ArrayXd value(const Scores& score, const Eigen::ArrayXd& target) {
    // Written in the derivative d and in differences of scores, so that large scores do not cancel.
    const Scores d = derivative(score, target);
    Eigen::ArrayXd loss(score.rows());
    for (Eigen::Index i = 0; i < score.rows(); ++i) {
      const auto own = static_cast<Eigen::Index>(target[i]);
      loss[i] = -d(i, own) * d(i, own) / 2;
      for (Eigen::Index k = 0; k < score.cols(); ++k) {
        if (k != own) loss[i] += d(i, k) * (score(i, k) - score(i, own) + 1 - d(i, k) / 2);
      }
    }
    return loss;
  }

  template <class Scores>
  static Scores derivative(Scores score, const Eigen::ArrayXd& target) {
    detail::map_rows(detail::VectorMap(score.data(), score.size()), score.rows(), &detail::shifted_sparsemax);
    for (Eigen::Index i = 0; i < score.rows(); ++i) score(i, static_cast<Eigen::Index>(target[i])) -= 1;
    return score;
  }

  template <class Scores>
  static Scores curvature(Scores score, const Eigen::ArrayXd& /*target*/) {
    detail::map_rows(detail::VectorMap(score.data(), score.size()), score.rows(), &detail::shifted_sparsemax);
    return (score > 0).template cast<double>();
  }
};

template <>
struct detail::OneRowForm<SparsemaxLoss> {
  /// A positive probability is its score less a threshold, so z.p is |p|^2 plus that threshold.
  static double differentiate(VectorMap z, Index target);
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/sparsemax_loss.ipp>
#endif
