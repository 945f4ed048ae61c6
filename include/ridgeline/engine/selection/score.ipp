#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/engine/selection/deviance.hpp>
#include <ridgeline/losses/binomial_loss.hpp>
#include <ridgeline/losses/sparsemax_loss.hpp>
#include <ridgeline/selection/score.hpp>
#include <ridgeline/views/erased_loss.hpp>

namespace ridgeline::detail {

constexpr bool is_deviance(Metric metric) {
  return metric == Metric::mean_deviance || metric == Metric::deviance_explained;
}

RIDGELINE_INLINE void check_metric_suits(Metric metric, bool classifies, bool is_of_hazards) {
  if (!is_deviance(metric) && metric != Metric::mean_loss && (metric == Metric::concordance) != is_of_hazards)
    reject(to_string(metric), is_of_hazards ? " is no metric for a model of hazards" : " needs a Survival as y");
  if (!is_deviance(metric) && metric != Metric::mean_loss &&
      (metric >= Metric::accuracy && metric <= Metric::roc_auc) != classifies)
    reject(to_string(metric), " is no metric for a ", classifies ? "classifier" : "regressor");
}

/// Its position among the classes, if there is one.
inline std::optional<Index> find_positive(const ErasedResponse& y, const PositiveClass& positive) {
  const bool is_given = !positive.text().empty();
  const auto found = std::ranges::find(y.classes, is_given ? positive.text() : "1", &ClassName::text);
  if (found == y.classes.end() && is_given)
    reject(at_setting("positive"), " is ", positive.text(), ", which is not one of the classes");
  if (found == y.classes.end() || (!is_given && y.classes.size() > 2)) return std::nullopt;
  return found - y.classes.begin();
}

/// `of_class(k)` for the `positive` class, or its mean over all.
inline Score over_classes(Index classes, std::optional<Index> positive, FunctionRef<Score(Index)> of_class) {
  if (positive) return of_class(*positive);
  double sum = 0;
  for (Index k = 0; k < classes; ++k) {
    Score one = of_class(k);
    if (!one.is_defined()) return one;
    sum += one.value();
  }
  return sum / static_cast<double>(classes);
}

/// Numbers in the same order as each class's probabilities under a multiclass `link`. Unlike those, they do not tie at
/// 0 and 1.
inline Matrix ranking_scores(Link link, const Matrix& z) {
  const Matrix p = link == Link::softmax ? log_probabilities(link, z) : probabilities(link, z);
  Matrix ranks(z.rows(), z.cols());
  for (Index i = 0; i < z.rows(); ++i) {
    Vector others = z.row(i);
    const Index top = place_of_largest(others);
    others[top] = -infinity;
    const double second = others.maxCoeff();
    for (Index k = 0; k < z.cols(); ++k) {
      // Under softmax, the log odds. Under sparsemax, the probability, continued beyond 0 and 1 by the scores.
      if (link == Link::softmax) {
        ranks(i, k) = k == top ? z(i, k) - second - std::log((others.array() - second).exp().sum())
                               : p(i, k) - std::log1p(-std::exp(p(i, k)));
      } else {
        ranks(i, k) = k == top ? std::max(p(i, k), z(i, k) - second) : z(i, k) - z(i, top) + p(i, top);
      }
    }
  }
  return ranks;
}

/// The least mean deviance of class probabilities that do not depend on X.
inline double null_class_deviance(const Vector& codes, Index classes, const Vector& shares, const Vector& offset) {
  if (offset.size() > 0) return Deviance(*model_loss(BinomialLoss{}), codes, shares, offset).null();
  const Eigen::ArrayXd totals = class_totals(codes, shares, classes);
  return (totals > 0).count() > 1 ? -2 * (totals > 0).select(totals * totals.log(), 0.0).sum() : 0.0;
}

inline Score score_probabilities(const ErasedResponse& y, const Matrix& logs, Metric metric, const Vector& weights,
                                 const Vector& offset) {
  const Vector shares = metric_weights(y.targets.rows(), logs.rows(), weights);
  double sum = 0;
  for (const Index i : positive_entries(shares)) sum -= shares[i] * logs(i, static_cast<Index>(y.targets(i)));
  if (metric != Metric::deviance_explained) return metric == Metric::mean_deviance ? 2 * sum : sum;
  return share_explained(2 * sum, null_class_deviance(y.targets, std::ssize(y.classes), shares, offset));
}

inline Score score_ranks(const ErasedResponse& y, Link link, Matrix z, const Scoring& how) {
  // A multiclass score means something only beside the others.
  if (link == Link::softmax || link == Link::sparsemax)
    z = z.cols() == 2 ? Matrix(z.col(1) - z.col(0)) : ranking_scores(link, z);
  const Vector shares = metric_weights(y.targets.rows(), z.rows(), how.weights);
  check_finite("scores", z);
  const std::optional<Index> positive = find_positive(y, how.positive);
  return over_classes(std::ssize(y.classes), y.classes.size() == 2 ? 1 : positive, [&](Index k) {
    return area_under_roc(y.targets, k, y.classes[k].text, z.col(z.cols() == 1 ? 0 : k), shares);
  });
}

inline Score score_decisions(const ErasedResponse& y, const Vector& predicted, const Scoring& how) {
  const Metric metric = how.metric;
  const Vector& weights = how.weights;
  metric_weights(y.targets.rows(), predicted.size(), weights);
  std::vector<ClassTally> tallies(y.classes.size());
  for (Index i = 0; i < predicted.size(); ++i) {
    const double weight = weights.size() > 0 ? weights[i] : 1.0;
    ClassTally& own = tallies[static_cast<Index>(y.targets(i))];
    own.actual += weight;
    own.right += predicted[i] == y.targets(i) ? weight : 0.0;
    tallies[static_cast<Index>(predicted[i])].predicted += weight;
  }
  double right = 0;
  double total = 0;
  for (std::size_t k = 0; k < tallies.size(); ++k) {
    tallies[k].name = y.classes[k].text;
    right += tallies[k].right;
    total += tallies[k].actual;
  }
  if (metric == Metric::accuracy) return right / total;
  if (metric == Metric::mean_loss) return 1 - right / total;
  return over_classes(std::ssize(tallies), find_positive(y, how.positive), [&](Index k) {
    if (metric == Metric::precision) return tallies[k].precision();
    return metric == Metric::recall ? tallies[k].recall() : tallies[k].f1();
  });
}

/// The mean loss of a model with the sparsemax link, or of one that fits each class against the rest.
inline Score score_margins(const ErasedResponse& y, Link link, const Matrix& z, const Scoring& how) {
  const Vector shares = metric_weights(y.targets.rows(), z.rows(), how.weights);
  if (link == Link::sparsemax) {
    Matrix scores = z;
    return erased_loss(SparsemaxLoss{})->differentiate({0, y.targets.data(), shares.data()}, scores);
  }
  double sum = 0;
  for (Index k = 0; k < z.cols(); ++k) {
    const Eigen::ArrayXd signs =
        2 * (y.targets.array() == static_cast<double>(z.cols() == 1 ? 1 : k)).cast<double>() - 1;
    sum += shares.dot(how.loss->values(z.col(k), signs).matrix());
  }
  return sum;
}

RIDGELINE_INLINE Score score_classes(const ErasedResponse& y, const ClassPredictions& predictions, const Scoring& how) {
  const Link link = predictions.link;
  if (how.metric == Metric::roc_auc && link == Link::ordinal)
    return score_ranks(y, Link::softmax, predictions.log_probabilities(), how);
  if (how.metric == Metric::roc_auc) return score_ranks(y, link, predictions.scores(), how);
  if (how.metric == Metric::deviance_explained && how.options.offset.size() > 0 &&
      (link == Link::probit || link == Link::ordinal))
    return Score::undefined("with an offset, the null model of this link takes a fit of its own");
  if (how.metric == Metric::mean_loss) {
    if (link == Link::sparsemax || (link == Link::none && how.loss != nullptr))
      return score_margins(y, link, predictions.scores(), how);
    if (link == Link::none) return score_decisions(y, predictions.codes(), how);  // the share of mistakes
  } else if (how.metric != Metric::log_loss && !is_deviance(how.metric)) {
    return score_decisions(y, predictions.codes(), how);
  }
  if (link == Link::none) return Score::undefined("the model gives no probabilities");
  return score_probabilities(y, predictions.log_probabilities(), how.metric, how.weights, how.options.offset);
}

RIDGELINE_INLINE Score score_by_loss(const ModelLoss* loss, const Matrix& Y, const Matrix& scores, Metric metric,
                                     const Vector& weights, const Vector& offset) {
  if (loss == nullptr) return Score::undefined("the model does not know its loss");
  if (metric == Metric::pinball_loss) {
    if (loss->name != "quantile" && loss->name != "absolute") return Score::undefined("the model predicts no quantile");
    return pinball_loss(Y, scores, loss->settings.empty() ? 0.5 : loss->settings[0].second, weights);
  }
  const Vector shares = Residuals(Y, scores, weights).shares();
  double sum = 0;
  double null_sum = 0;
  for (Index k = 0; k < Y.cols(); ++k) {
    const Deviance deviance(*loss, Y.col(k), shares, offset);
    sum += deviance.at(scores.col(k));
    if (metric == Metric::deviance_explained) null_sum += deviance.null();
  }
  if (metric == Metric::deviance_explained) return share_explained(sum, null_sum);
  return (metric == Metric::mean_loss ? sum / 2 : sum) / static_cast<double>(Y.cols());
}

RIDGELINE_INLINE Score score_residuals(const Residuals& residuals, Metric metric) {
  if (metric == Metric::r_squared) return residuals.r_squared();
  return metric == Metric::mean_squared_error ? residuals.mean_square() : residuals.mean_size(1, 1);
}

}  // namespace ridgeline::detail
