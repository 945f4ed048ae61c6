// The command `predict`.

#include <iostream>
#include <sstream>

#include "rows.hpp"
#include "scoring.hpp"
#include "status_line.hpp"

namespace cli {
namespace {

/// With NA for those that are not finite.
Names as_cells(const Eigen::VectorXd& values) {
  Names cells;
  for (const double value : values) cells.push_back(std::isfinite(value) ? concat(value) : "NA");
  return cells;
}

std::vector<rl::CsvColumn> predictions(const Flags& flags, const rl::AnyModel& model, const auto& X) {
  std::vector<rl::CsvColumn> columns;
  if (model.is_classifier()) {
    columns.push_back({"prediction", model.predict_labels(X)});
  } else {
    const Eigen::MatrixXd values = model.predict_outputs(X);
    for (Index k = 0; k < values.cols(); ++k)
      columns.push_back({"prediction" + (k > 0 ? std::to_string(k + 1) : ""), Eigen::VectorXd(values.col(k))});
  }
  if (model.has_survival()) columns.push_back({"median_time", as_cells(model.median_time(X))});
  if (!flags.times.empty()) {
    const Eigen::MatrixXd chances = model.survival(X, flags.times);
    for (Index k = 0; k < chances.cols(); ++k)
      columns.push_back({concat("survival(", flags.times[k], ")"), Eigen::VectorXd(chances.col(k))});
  }
  if (flags.probabilities) {
    const Eigen::MatrixXd p = model.predict_proba(X);
    for (Index k = 0; k < p.cols(); ++k)
      columns.push_back({"p(" + model.class_names()[k] + ")", Eigen::VectorXd(p.col(k))});
  }
  if (flags.intervals) {
    rl::Interval interval = model.predict_interval(X, flags.level);
    columns.push_back({"lower", std::move(interval.lower)});
    columns.push_back({"upper", std::move(interval.upper)});
  }
  return columns;
}

void add_influence(const Flags& flags, const Rows& rows, std::vector<rl::CsvColumn>& columns, Names& notes) {
  if (std::ranges::count(rows.model.report().settings, "weighting", &rl::UsedSetting::name) > 0 &&
      flags.weights.empty())
    throw rl::InvalidArgument("the model was fitted with weights, so --residuals needs --weights");
  const Eigen::VectorXd y =
      rows.model.is_classifier() ? positions_of(as_labels(rows.y), rows.model) : std::get<Eigen::VectorXd>(rows.y);
  const rl::Influence found =
      std::visit([&](const auto& X) { return rows.model.influence(X, y, {.weights = rows.options.weights}); }, rows.X);
  columns.push_back({"residual", found.residuals});
  if (found.leverage.size() < y.size()) {
    notes.emplace_back("leverages and Cook's distances need a model with classical standard errors");
    return;
  }
  columns.push_back({"leverage", found.leverage});
  columns.push_back({"cooks_distance", as_cells(found.cooks_distance)});  // a row with a leverage of 1 has none
}

}  // namespace

int run_predict(const Flags& flags) {
  Rows rows = read_rows(flags, flags.residuals ? Use::residuals : Use::predictions);
  auto columns = std::visit([&](const auto& X) { return predictions(flags, rows.model, X); }, rows.X);
  if (flags.residuals) add_influence(flags, rows, columns, rows.notes);
  for (rl::CsvColumn& column : columns) {
    if (std::ssize(rows.places) == rows.all) break;
    Names spread(rows.all, "NA");
    for (Index i = 0; i < std::ssize(rows.places); ++i)
      spread[rows.places[i]] = std::visit([&](const auto& values) { return concat(values[i]); }, column.values);
    column.values = std::move(spread);
  }
  for (const rl::CsvColumn& kept : rows.kept) {
    if (std::ranges::count(columns, kept.name, &rl::CsvColumn::name) > 0)
      throw rl::InvalidArgument(
          concat("the output has a column ", in_quotes(kept.name), " of its own, so --keep cannot add one"));
  }
  columns.insert(columns.begin(), rows.kept.begin(), rows.kept.end());
  status_line().clear();
  std::ostringstream csv;
  rl::write_csv(csv, columns);
  std::cout << without_controls(csv.view());
  for (const std::string& text : rows.notes) note(text);
  return 0;
}

}  // namespace cli
