#pragma once

#include <ridgeline/engine/inference/information.hpp>
#include <ridgeline/inference/influence.hpp>
#include <ridgeline/losses/binomial_loss.hpp>
#include <ridgeline/losses/probit_loss.hpp>

namespace ridgeline::detail {

/// `ProbitLoss` for the shares 0 and 1.
struct ProbitShares {
  static constexpr Link link = Link::probit;

  static Eigen::ArrayXd value(const Eigen::ArrayXd& z, const Eigen::ArrayXd& y) {
    return ProbitLoss::value(z, 2 * y - 1);
  }
  static Eigen::ArrayXd derivative(const Eigen::ArrayXd& z, const Eigen::ArrayXd& y) {
    return ProbitLoss::derivative(z, 2 * y - 1);
  }
  static Eigen::ArrayXd variance(const Eigen::ArrayXd& mean) { return BinomialLoss::variance(mean); }
};

/// Some rows under a fit with one score. Two classes are the shares 0 and 1.
struct FittedRows {
  /// `own` may be null for a loss that is not known.
  FittedRows(const std::shared_ptr<const ModelLoss>& own, bool classifies, Link its_link, Vector z, Vector y, Vector s)
      : loss(!classifies                ? own
             : its_link == Link::probit ? model_loss(ProbitShares{})
                                        : model_loss(BinomialLoss{})),
        link(its_link),
        scores(std::move(z)),
        targets(std::move(y)),
        weights(std::move(s)) {
    if (classifies) targets = targets.cwiseMax(0.0);
  }

  std::shared_ptr<const ModelLoss> loss;
  Link link;
  Vector scores;  ///< with their offsets
  Vector targets;
  Vector weights;

  /// For a weight of 1: each row's residual over its standard deviation, and the same of its mean's slope.
  [[nodiscard]] std::array<Eigen::ArrayXd, 2> standardized() const {
    const Eigen::ArrayXd means = means_at(link, scores);
    const Eigen::ArrayXd deviations =
        loss && loss->deviation ? loss->deviation(means) : Eigen::ArrayXd::Ones(means.size());
    if (!deviations.allFinite() || (deviations.maxCoeff() == 0 && link == Link::log && means.maxCoeff() > 0))
      reject("the variance of y is out of range: rescale it");
    return {(deviations > 0).select((targets.array() - means) / deviations, 0.0),
            (deviations > 0).select(slopes_of_mean(link, scores) / deviations, 0.0)};
  }

  /// `leverage` may be empty. The fit has that many `parameters`.
  [[nodiscard]] Influence influence(Vector leverage, double dispersion, double parameters) const {
    Influence found{targets.array() - means_at(link, scores), std::move(leverage)};
    if (link != Link::none && loss)
      found.residuals =
          found.residuals.array().sign() * (2 * weights.array() * loss->values(scores, targets).max(0.0)).sqrt();
    if (found.leverage.size() == 0) return found;
    const Eigen::ArrayXd h = found.leverage;
    const Eigen::ArrayXd pearson = standardized()[0];
    // A row that alone decides a coefficient has no distance.
    found.cooks_distance =
        (h < 1 - 1e-10)
            .select(weights.array() * (pearson / (1 - h)).square() * h / (dispersion * parameters), std::nan(""));
    return found;
  }
};

/// From the rows that have weight to all, with zeros for the others.
inline std::shared_ptr<const Influence> on_all_rows(Influence some, const Indices& kept, Index rows) {
  for (Vector* list : {&some.residuals, &some.leverage, &some.cooks_distance}) {
    if (list->size() == 0 || list->size() == rows) continue;
    Vector all = Vector::Zero(rows);
    for (Index i = 0; i < list->size(); ++i) all[kept[i]] = (*list)[i];
    *list = std::move(all);
  }
  return std::make_shared<const Influence>(std::move(some));
}

}  // namespace ridgeline::detail
