// What `fit --plot` draws.

#include "panels.hpp"
#include "ranking.hpp"
#include "survival.hpp"

namespace cli {
namespace {

/// The places of the largest `sizes`, from the largest on.
Indices largest(const ArrayXd& sizes, std::size_t most) {
  Indices order = first_indices(sizes.size());
  std::ranges::sort(order, {}, [&](Index j) { return std::pair(std::isnan(sizes[j]) ? 0.0 : -sizes[j], j); });
  order.resize(std::min(most, order.size()));
  return order;
}

std::string lambda_axis(const Choice& choice) {
  return concat("set logscale x\nset xrange ", log_range_of(as_vector(choice.curve.lambdas)), "\n",
                vertical_line(choice.lambda));
}

void draw_curve(Figure& figure, const Choice& choice) {
  const rl::ErrorCurve& curve = choice.curve;
  MatrixXd rows(curve.lambdas.size(), 4);
  rows << as_vector(curve.lambdas), as_vector(curve.errors), as_vector(curve.errors) - as_vector(curve.standard_errors),
      as_vector(curve.errors) + as_vector(curve.standard_errors);
  const std::string data = figure.data(rows);
  figure.add_panel(concat(labels("'Cross-validated error, and its standard error'", "'lambda; dashed, the one chosen'",
                                 figure.text(choice.metric)),
                          lambda_axis(choice), "set yrange ", range_of(rows.rightCols(3)), "\nplot ", data,
                          " using 1:3:4 with filledcurves lc rgb '#cfdff2', ", data, " using 1:2 with lines lw 2",
                          blue));
}

/// A coefficient for each class is drawn as their norm.
void draw_path(Figure& figure, const Prepared& prepared, const Choice& choice) {
  constexpr std::size_t most_lines = 60;
  constexpr std::size_t most_named = 8;  // gnuplot has that many colours
  const bool has_classes = choice.path[0].cols() > 1;
  MatrixXd values(choice.path.size(), choice.path[0].rows());
  for (Index l = 0; l < values.rows(); ++l)
    values.row(l) =
        has_classes ? Eigen::VectorXd(choice.path[l].rowwise().norm()) : Eigen::VectorXd(choice.path[l].col(0));
  const Indices shown = largest(values.cwiseAbs().colwise().sum().transpose(), most_lines);
  MatrixXd rows(values.rows(), shown.size() + 1);
  rows.col(0) = as_vector(choice.curve.lambdas).head(rows.rows());
  for (std::size_t at = 0; at < shown.size(); ++at) rows.col(static_cast<Index>(at) + 1) = values.col(shown[at]);
  const std::string data = figure.data(rows);
  std::string lines;
  for (std::size_t at = shown.size(); at-- > 0;) {
    lines += concat(data, " using 1:", at + 2, " with lines ",
                    at < most_named
                        ? concat("lw 2 lc ", at + 1, " title ", figure.text(prepared.problem.features[shown[at]]))
                        : "lc rgb '#bbbbbb' notitle",
                    at > 0 ? ", " : "");
  }
  const std::string unit = concat("'", has_classes ? "norm of the coefficients" : "coefficient",
                                  prepared.scaling ? " per standard deviation'" : "'");
  figure.add_panel(concat(labels("'The path'", "'lambda; dashed, the one chosen'", unit), lambda_axis(choice),
                          "set key below invert\nset yrange ", range_of(rows.rightCols(rows.cols() - 1)), "\nplot ",
                          lines));
}

/// With intervals if it has them. Of many, the clearest or the largest.
void draw_coefficients(Figure& figure, const Prepared& prepared, const Fitted& fitted, const Names& classes) {
  constexpr std::size_t most = 30;
  const MatrixXd W = listed_parameters(fitted.linear, prepared).bottomRows(std::ssize(prepared.problem.listed));
  const bool has_intervals = !fitted.terms.empty();
  ArrayXd sizes = W.rowwise().norm();
  for (Index j = 0; j < std::ssize(fitted.terms); ++j) sizes[j] = std::abs(fitted.terms[j].statistic);
  Indices shown = largest(sizes, most);
  std::ranges::sort(shown);
  MatrixXd rows = MatrixXd::Zero(std::ssize(shown), 3 + W.cols());  // the place, the interval, and the values
  std::string tics;
  for (Index at = 0; at < rows.rows(); ++at) {
    const Index j = shown[at];
    rows(at, 0) = static_cast<double>(-at);
    if (has_intervals) rows.row(at).segment(1, 2) << fitted.terms[j].lower, fitted.terms[j].upper;
    rows.row(at).tail(W.cols()) = W.row(j);
    tics += concat(at > 0 ? ", " : "", figure.text(prepared.problem.features[prepared.problem.listed[j]]), " ", -at);
  }
  const std::string data = figure.data(rows);
  std::string marks =
      concat(data, has_intervals ? " using 4:1:2:3 with xerrorbars" : " using 4:1", " pt 7 ps 0.6", blue);
  for (Index k = 0; W.cols() > 1 && k < W.cols(); ++k)
    marks = concat(k > 0 ? concat(marks, ", ") : "", data, " using ", 4 + k, ":1 pt ", 7 + 2 * (k / 8 % 4),
                   " ps 0.6 title ", figure.text(classes[k]));
  const std::string which =
      rows.rows() == W.rows()
          ? "Coefficients"
          : concat("The ", most, has_intervals ? " clearest of " : " largest of ", W.rows(), " coefficients");
  const MatrixXd with_zero =
      (MatrixXd(rows.rows(), rows.cols()) << Eigen::VectorXd::Zero(rows.rows()), rows.rightCols(rows.cols() - 1))
          .finished();
  figure.add_panel(concat(
      labels(concat("'", which, has_intervals ? ", with 95% intervals'" : "'"), "'in the units of the file'", "''"),
      vertical_line(0), W.cols() > 1 ? "set key below\n" : "", "set ytics (", tics, ")\nset yrange [", -rows.rows(),
      ":1]\nset xrange ", range_of(with_zero), "\nplot ", marks));
}

void draw_residuals(Figure& figure, const Prepared& prepared, const Fitted& fitted, const ArrayXd& mean,
                    const ArrayXd& weights, bool is_log) {
  constexpr Index most = 2000;  // points
  ArrayXd residuals = std::get<Eigen::VectorXd>(prepared.problem.y).array() - mean;
  if (is_log) residuals /= fitted.variance(mean).sqrt();
  // A level that was dropped has a mean of next to zero, which would take up the axis.
  const ArrayXd used = is_log ? ArrayXd((mean > 1e-12 * mean.maxCoeff()).select(weights, 0.0)) : weights;
  const Indices kept = positive_entries(used);
  MatrixXd points(std::min(most, std::ssize(kept)), 2);
  for (Index at = 0; at < points.rows(); ++at) {
    const Index i = kept[at * std::ssize(kept) / points.rows()];
    points.row(at) << mean[i], residuals[i];
  }
  const MatrixXd means = binned_means(mean, (used > 0).select(residuals, 0.0), used);
  const bool has_log_axis = is_log && points.col(0).maxCoeff() > 100 * points.col(0).minCoeff();
  const MatrixXd all = (MatrixXd(points.rows() + means.rows(), 2) << points, means).finished();
  const std::string title = points.rows() < std::ssize(kept)
                                ? concat("'Residuals of ", most, " rows, and the mean of all'")
                                : "'Residuals, and their mean'";
  figure.add_panel(
      concat(labels(title, figure.text("fitted " + prepared.info.target), is_log ? "'Pearson residual'" : "'residual'"),
             has_log_axis ? "set logscale x\n" : "", "set xrange ",
             has_log_axis ? log_range_of(all.col(0)) : range_of(all.col(0)), "\nset yrange ", range_of(all.col(1)),
             "\nplot ", figure.data(points), " pt 7 ps 0.3 lc rgb '#901f5fa8', 0", dashed, ", ", figure.data(means),
             " with lines lw 2 lc rgb '#d95f02'"));
}

}  // namespace

std::string plot(const Flags& flags, const Prepared& prepared, const Fitted& fitted, const rl::AnyModel& model) {
  const Problem& problem = prepared.problem;
  Figure figure;
  // Where nothing varies, every lambda is zero.
  const bool has_curve = fitted.choice && fitted.choice->curve.lambdas.back() > 0;
  const bool has_path = has_curve && !fitted.choice->path.empty();
  if (has_path) draw_path(figure, prepared, *fitted.choice);
  if (has_curve) draw_curve(figure, *fitted.choice);
  draw_effects(figure, prepared, fitted, model.link());
  if (!has_curve && !fitted.linear.empty() && !problem.listed.empty())
    draw_coefficients(figure, prepared, fitted, model.class_names());
  if (model.has_survival()) draw_survival(figure, prepared, model);
  if (has_path || flags.stream || model.has_survival()) return figure.to_svg();

  const Index rows = std::visit([](const auto& X) { return X.rows(); }, problem.X);
  const ArrayXd weights =
      problem.options.weights.size() > 0 ? problem.options.weights : Eigen::VectorXd::Ones(rows).eval();
  if (model.is_classifier()) {
    const auto rank = [&](const auto& X) { return ranking_of(model, X, problem.y, problem.options, {}); };
    draw_calibration(figure, std::visit(rank, problem.X), "'Calibration on the fitted rows'");
  } else {
    const auto predict = [&](const auto& X) { return model.predict(X, {.offset = problem.options.offset}); };
    draw_residuals(figure, prepared, fitted, std::visit(predict, problem.X), weights, flags.has_log_link());
  }
  return figure.to_svg();
}

}  // namespace cli
