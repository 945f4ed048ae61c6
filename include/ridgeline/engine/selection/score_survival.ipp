#pragma once

#include <ridgeline/engine/selection/deviance.hpp>
#include <ridgeline/losses/cox_loss.hpp>
#include <ridgeline/selection/score.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Score score_survival(const Survival& y, const Vector& scores, const Scoring& how, const Split* rows) {
  const Vector shares = metric_weights(y.rows(), scores.size(), how.weights);
  const Matrix Y = checked_targets(y, scores.size());
  const auto weighted = [&](Indices some) {
    std::erase_if(some, [&](Index i) { return shares[i] == 0; });
    return some;
  };
  const Indices test = weighted(rows != nullptr ? rows->test : identity_order(y.rows()));
  const auto loss_on = [&](const Indices& some) {
    return CoxLoss::on_rows(gather_rows(Y, some), gather(shares, some));
  };
  if (how.metric == Metric::concordance) return concordance_score(loss_on(test)->concordance(gather(scores, test)));

  const Indices train = weighted(rows != nullptr ? rows->train : Indices());
  Indices both = train;
  both.insert(both.end(), test.begin(), test.end());
  const auto mean_loss = [&](const Vector& z) {
    const auto sum = [&](const Indices& some) {
      return some.empty() ? 0.0 : loss_on(some)->value_with(gather(z, some), {});
    };
    return (sum(both) - sum(train)) / gather(shares, test).sum();
  };
  if (how.metric != Metric::deviance_explained) return (how.metric == Metric::mean_loss ? 1 : 2) * mean_loss(scores);
  const Vector& offset = how.options.offset;
  return share_explained(mean_loss(scores), mean_loss(offset.size() > 0 ? offset : Vector::Zero(y.rows())));
}

}  // namespace ridgeline::detail
