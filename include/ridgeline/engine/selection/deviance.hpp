#pragma once

// The metrics that depend on a model's own loss.

#include <ridgeline/engine/index_set.hpp>
#include <ridgeline/engine/linalg/golden_section.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/models/origin.hpp>
#include <ridgeline/selection/metrics.hpp>

namespace ridgeline::detail {

/// A loss on some weighted targets.
class Deviance {
 public:
  /// `shares` sum to 1. `offset` may be empty. `loss` must outlive this object.
  Deviance(const ModelLoss& loss, const Vector& y, const Vector& shares, const Vector& offset)
      : loss_(loss),
        rows_(positive_entries(shares)),
        y_(gather(y, rows_)),
        shares_(gather(shares, rows_)),
        offset_(offset.size() > 0 ? gather(offset, rows_) : Vector(Vector::Zero(y_.size()))) {
    loss.check(y);
  }

  /// Twice the mean loss at these scores, which include the offset.
  [[nodiscard]] double at(const Vector& scores) const { return of_kept(gather(scores, rows_)); }

  /// The least that an intercept alone reaches. The loss is convex, so this brackets the minimum and takes golden
  /// sections.
  [[nodiscard]] double null() const {
    constexpr double growth = 16;
    constexpr int most_growths = 20;
    constexpr int sections = 60;
    if (y_.minCoeff() == y_.maxCoeff() && offset_.minCoeff() == offset_.maxCoeff()) return 0;
    const auto value = [&](double intercept) { return of_kept(offset_ + intercept); };
    const double best = first_guess();
    const double least = value(best);
    const auto is_higher = [&](double intercept) { return !(value(intercept) < least); };
    double width = 1e-7 * (loss_.link == Link::none ? (shares_ * (y_ - offset_ - best).abs()).sum() : 1.0);
    if (is_higher(best - width) && is_higher(best + width)) return least;
    for (int count = 0; count < most_growths && !(is_higher(best - width) && is_higher(best + width)); ++count)
      width *= growth;
    Bracket bracket{best - width, best, best + width, least};
    bracket.narrow(value, sections);
    return bracket.least;
  }

 private:
  [[nodiscard]] double of_kept(const Eigen::ArrayXd& scores) const {
    return 2 * (shares_ * loss_.values(scores, y_)).sum();
  }

  /// It is the minimum for most losses.
  [[nodiscard]] double first_guess() const {
    const double mean = (shares_ * y_).sum();
    const double guess = loss_.link == Link::none  ? mean - (shares_ * offset_).sum()
                         : loss_.link == Link::log ? std::log(mean / (shares_ * offset_.exp()).sum())
                                                   : std::log(mean / (1 - mean)) - (shares_ * offset_).sum();
    return std::isfinite(guess) ? guess : 0.0;
  }

  const ModelLoss& loss_;

  Indices rows_;  // those with weight
  Eigen::ArrayXd y_;
  Eigen::ArrayXd shares_;
  Eigen::ArrayXd offset_;
};

inline Score concordance_score(double value) {
  return std::isnan(value) ? Score::undefined("no event has another row at risk with it") : Score(value);
}

inline Score share_explained(double deviance, double null_deviance) {
  return null_deviance > 0 ? Score(1 - deviance / null_deviance) : Score::undefined("y is constant");
}

}  // namespace ridgeline::detail
