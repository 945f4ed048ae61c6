#pragma once

// A model's predictions beside what happened, for deciles and their pictures.

#include <ridgeline/selection/ranking.hpp>

#include "gnuplot.hpp"
#include "scoring.hpp"

namespace cli {

/// With an exposure, these are rates, and that is part of the weights. For a classifier, y is 1 in the rows of one
/// class; or if none is singled out, in those that it gets right.
struct Ranking {
  Eigen::VectorXd y;
  Eigen::VectorXd predicted;
  Eigen::VectorXd weights;
  std::string actual_name;
  std::string predicted_name;
  bool is_mean = true;  ///< Otherwise the predictions are only scores.
  std::string of_class{};
};

Ranking ranking_of_means(const rl::AnyModel& model, const Eigen::VectorXd& y, const Eigen::VectorXd& means,
                         const rl::FitOptions& rows);
/// `values` are the probabilities, or the scores of a model without any.
Ranking ranking_of_classes(const rl::AnyModel& model, const Names& labels, const Eigen::MatrixXd& values,
                           const rl::FitOptions& rows, const std::optional<std::string>& positive);

Ranking ranking_of(const rl::AnyModel& model, const auto& X, const std::variant<Eigen::VectorXd, Names>& y,
                   const rl::FitOptions& rows, const std::optional<std::string>& positive) {
  const rl::PredictOptions how{.offset = rows.offset};
  if (!model.is_classifier()) return ranking_of_means(model, std::get<Eigen::VectorXd>(y), model.predict(X, how), rows);
  return ranking_of_classes(
      model, as_labels(y),
      model.link() != rl::Link::none ? model.predict_proba(X, how) : model.decision_function(X, how), rows, positive);
}

/// The mean prediction and the mean target, in a row for each of some bins. By default there are 50 rows or more a bin.
Eigen::MatrixXd binned_means(const Eigen::VectorXd& predicted, const Eigen::VectorXd& y, const Eigen::VectorXd& weights,
                             int bins = 0);

void draw_lift(Figure& figure, const Ranking& ranking);
void draw_calibration(Figure& figure, const Ranking& ranking, const std::string& title);

}  // namespace cli
