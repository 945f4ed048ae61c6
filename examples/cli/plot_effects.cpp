// The panels of an additive model.

#include "panels.hpp"

namespace cli {
namespace {

constexpr double normal_975 = 1.959964;

/// The ticks along the bottom are the knots, so they show where the column has values.
void draw_smooth(Figure& figure, const rl::SmoothEffect& smooth, bool is_date, const std::string& unit) {
  const Eigen::VectorXd knots = as_vector(smooth.knots);
  const Index parts = std::max<Index>(200 / knots.size(), 4);  // of the gap between two knots
  MatrixXd rows((knots.size() - 1) * parts + 1, 4);
  for (Index k = 0; k + 1 < knots.size(); ++k)
    rows.col(0).segment(k * parts, parts + 1).setLinSpaced(knots[k], knots[k + 1]);
  const auto [mean, variance] = smooth.effect(rows.col(0));
  const Eigen::VectorXd half = normal_975 * variance.cwiseSqrt();
  rows.rightCols(3) << mean, mean - half, mean + half;
  const double seconds = is_date ? 86400 : 1;
  rows.col(0) *= seconds;
  const std::string data = figure.data(rows);
  const std::string title = formatted("'Curve and 95%% band: %.1f degrees of freedom'", smooth.freedom);
  figure.add_panel(concat(
      labels(title, figure.text(smooth.name), unit), is_date ? "set xtics time format '%Y-%m-%d' rotate by -30\n" : "",
      "set xrange ", range_of(rows.col(0)), "\nset yrange ", range_of(rows.rightCols(3)), "\nplot ", data,
      " using 1:3:4 with filledcurves lc rgb '#cfdff2', 0", dashed, ", ", data, " using 1:2 with lines lw 2", blue,
      ", ", figure.data(seconds * knots), " using 1:(0) axes x1y2 pt 1 ps 0.6 lc rgb '#555555'"));
}

/// In order of size. Of many, an even selection without names.
void draw_levels(Figure& figure, const rl::RandomEffect& random, std::span<const std::string> levels,
                 const std::string& unit) {
  constexpr Index most_named = 30;
  constexpr Index most = 300;
  const Index count = random.effects.size();
  Indices order = first_indices(count);
  std::ranges::sort(order, {}, [&](Index k) { return std::pair(random.effects[k], k); });
  MatrixXd rows(std::min(count, most), 4);
  std::string tics;
  for (Index at = 0; at < rows.rows(); ++at) {
    const Index rank = at * (count - 1) / std::max<Index>(rows.rows() - 1, 1);
    const Index k = order[rank];
    const double half = normal_975 * random.standard_errors[k];
    rows.row(at) << static_cast<double>(rank + 1), random.effects[k], random.effects[k] - half,
        random.effects[k] + half;
    if (count <= most_named) tics += concat(at > 0 ? ", " : "", figure.text(levels[k]), " ", rank + 1);
  }
  const std::string data = figure.data(rows);
  const std::string title = formatted("'Random effects and 95%% intervals: deviation %.3g'", random.deviation);
  figure.add_panel(concat(labels(title, unit, count <= most_named ? "''" : figure.text(random.name + ", by rank")),
                          vertical_line(0), count <= most_named ? "set ytics (" + tics + ")\n" : "",
                          "set yrange [0:", count + 1, "]\nset xrange ", range_of(rows.rightCols(3)), "\nplot ", data,
                          " using 3:1:($4-$3):(0) with vectors nohead lc rgb '#8fb3dc', ", data,
                          " using 2:1 pt 7 ps 0.5", blue));
}

}  // namespace

void draw_effects(Figure& figure, const Prepared& prepared, const Fitted& fitted, rl::Link link) {
  if (!prepared.columns) return;
  const char* scale = link == rl::Link::log      ? "the logarithm of "
                      : link == rl::Link::probit ? "the probit of "
                      : link == rl::Link::none   ? ""
                                                 : "the log odds of ";
  const std::string unit =
      figure.text(concat("effect on ", scale, prepared.info.event.empty() ? prepared.info.target : "the hazard"));
  const auto& columns = prepared.columns->columns();
  for (const rl::SmoothEffect& smooth : fitted.smooths) {
    const auto column = std::ranges::find(columns, prepared.problem.features[smooth.column], &rl::InputColumn::name);
    draw_smooth(figure, smooth, column != columns.end() && column->notation == rl::Notation::date, unit);
  }
  for (const rl::RandomEffect& random : fitted.random) {
    const auto& X = std::get<rl::MixedMatrix>(prepared.problem.X);
    Index first = X.numbers().cols();
    for (Index c = 0; c < random.categorical; ++c) first += X.categoricals()[c].levels;
    draw_levels(figure, random, std::span(prepared.problem.features).subspan(first), unit);
  }
}

}  // namespace cli
