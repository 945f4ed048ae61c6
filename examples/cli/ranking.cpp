#include "ranking.hpp"

#include "panels.hpp"

namespace cli {

Ranking ranking_of_means(const rl::AnyModel& model, const Eigen::VectorXd& y, const Eigen::VectorXd& means,
                         const rl::FitOptions& rows) {
  const bool has_exposure = model.link() == rl::Link::log && rows.offset.size() > 0;
  const std::string name = model.info().target + (has_exposure ? " per unit of exposure" : "");
  Ranking ranking{y, means, rows.weights, "actual " + name, "expected " + name};
  if (!has_exposure) return ranking;
  const ArrayXd exposure = rows.offset.array().exp();
  ranking.y.array() /= exposure;
  // Rows that differ in their exposure alone are ties, which rounding must not part.
  ranking.predicted = (means.array() / exposure).unaryExpr([](double rate) {
    int power = 0;
    const double digits = std::frexp(rate, &power);
    return std::ldexp(std::round(0x1p40 * digits), power - 40);
  });
  ranking.weights = rows.weights.size() > 0 ? ArrayXd(exposure * rows.weights.array()) : exposure;
  return ranking;
}

Ranking ranking_of_classes(const rl::AnyModel& model, const Names& labels, const MatrixXd& values,
                           const rl::FitOptions& rows, const std::optional<std::string>& positive) {
  const Names classes = model.class_names();
  const Index chosen = positive              ? std::ranges::find(classes, *positive) - classes.begin()
                       : classes.size() == 2 ? 1
                                             : -1;
  const bool is_mean = model.link() != rl::Link::none;
  const std::string what = chosen >= 0 ? classes[chosen] : "the predicted class";
  Ranking ranking{Eigen::VectorXd(values.rows()),
                  Eigen::VectorXd(values.rows()),
                  rows.weights,
                  "share that is " + (chosen >= 0 ? what : "right"),
                  (is_mean ? "probability of " : "score of ") + what,
                  is_mean,
                  chosen >= 0 ? what : ""};
  for (Index i = 0; i < values.rows(); ++i) {
    Index k = chosen;
    if (chosen < 0) values.row(i).maxCoeff(&k);
    ranking.predicted[i] = values.cols() > 1 ? values(i, k) : k == 1 ? values(i) : -values(i);
    ranking.y[i] = labels[i] == classes[k] ? 1 : 0;
  }
  return ranking;
}

MatrixXd binned_means(const Eigen::VectorXd& predicted, const Eigen::VectorXd& y, const Eigen::VectorXd& weights,
                      int bins) {
  if (bins == 0) bins = static_cast<int>(std::clamp<Index>(y.size() / 50, std::min<Index>(y.size(), 4), 20));
  const std::vector<rl::RankedBin> found = rl::ranked_bins(y, predicted, weights, bins);
  MatrixXd means(found.size(), 2);
  for (Index at = 0; const rl::RankedBin& bin : found)
    means.row(at++) << bin.expected / bin.weight, bin.actual / bin.weight;
  return means;
}

void draw_lift(Figure& figure, const Ranking& ranking) {
  const MatrixXd means = binned_means(ranking.predicted, ranking.y, ranking.weights, 10);
  const std::string data = figure.data(means);
  figure.add_panel(concat(
      labels("'Lift; dashed, the mean of all'", "'decile of the predictions'", figure.text(ranking.actual_name)),
      "set key below\nset xtics 1\nset xrange [0.5:10.5]\nset yrange ",
      range_of(means.rightCols(ranking.is_mean ? 2 : 1)), "\nplot ", means.col(1).mean(), dashed, " notitle, ", data,
      " using ($0+1):2 with linespoints pt 7 ps 0.6 lw 2", blue, " title 'actual'",
      ranking.is_mean ? concat(", ", data, " using ($0+1):1 with lines lw 2 lc rgb '#d95f02' title 'expected'") : ""));
}

void draw_calibration(Figure& figure, const Ranking& ranking, const std::string& title) {
  const MatrixXd means = binned_means(ranking.predicted, ranking.y, ranking.weights);
  figure.add_panel(concat(labels(title, figure.text(ranking.predicted_name), figure.text(ranking.actual_name)),
                          "set xrange ", range_of(means.leftCols(ranking.is_mean ? 2 : 1)), "\nset yrange ",
                          range_of(means.rightCols(ranking.is_mean ? 2 : 1)), "\nplot ",
                          ranking.is_mean ? concat("x", dashed, ", ") : "", figure.data(means),
                          " with linespoints pt 7 ps 0.6 lw 2", blue));
}

}  // namespace cli
