#include "survival.hpp"

#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/losses/cox_loss.hpp>
#include <ridgeline/selection/train_test_split.hpp>

#include "panels.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

Eigen::VectorXd events_of(const rl::ModelInfo& info, const rl::Table& table) {
  const rl::Table::Column column = table.column(info.event);
  if (info.event_value.empty() && column.is_numeric()) return table.numbers(info.event);
  if (!info.event_value.empty()) {
    const rl::CategoryMap<std::string> value({info.event_value}, false, rl::Unseen::ignore);
    return rl::ColumnMap({{.name = info.event, .categories = value}}).transform(table);
  }
  static const std::map<std::string, double> words{{"true", 1}, {"yes", 1}, {"false", 0}, {"no", 0}};
  Eigen::VectorXd events(table.rows());
  for (Index row = 0; std::string cell : table.text(info.event)) {
    for (char& c : cell) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (!words.contains(cell))
      throw rl::InvalidArgument(concat(column.describe(row).text(),
                                       " is neither yes nor no: name the value that is an event, as in --event ",
                                       for_shell(info.event + "=" + std::string(column.raw(row)))));
    events[row++] = words.at(cell);
  }
  return events;
}

/// The largest strata, or else the thirds of the rows by their hazard.
std::vector<std::pair<std::string, Indices>> groups_of(const Prepared& prepared, const Eigen::VectorXd& scores) {
  constexpr std::size_t most = 6;
  const rl::Survival& y = prepared.problem.survival;
  std::vector<std::pair<std::string, Indices>> groups;
  if (y.strata.size() > 0) {
    for (const std::string& name : prepared.info.stratum_names)
      groups.emplace_back(prepared.info.strata + "=" + name, Indices());
    for (Index i = 0; i < y.rows(); ++i) groups[static_cast<std::size_t>(y.strata[i])].second.push_back(i);
    std::ranges::sort(groups, {}, [](const auto& group) { return std::pair(-std::ssize(group.second), group.first); });
    groups.resize(std::min(groups.size(), most));
    return groups;
  }
  Eigen::VectorXd sorted = scores;
  std::ranges::sort(sorted);
  groups = {{"low hazard", {}}, {"middle hazard", {}}, {"high hazard", {}}};
  const double low = sorted[(y.rows() - 1) / 3];
  const double high = sorted[2 * y.rows() / 3];
  for (Index i = 0; i < y.rows(); ++i) groups[scores[i] <= low ? 0 : scores[i] < high ? 1 : 2].second.push_back(i);
  std::erase_if(groups, [](const auto& group) { return group.second.empty(); });
  return groups;
}

Eigen::VectorXd entries_at(const Eigen::VectorXd& list, const Indices& rows) {
  return list.size() > 0 ? rl::take_rows(list, rows) : list;
}

}  // namespace

std::vector<Reading> survival_readings(const rl::ModelInfo& info, const rl::Table& table) {
  std::vector<Reading> readings;
  const auto event = find_column(table, info.event);
  readings.push_back({info.event, !info.event_value.empty() || (event && !table.column(*event).is_numeric())});
  if (!info.entry.empty()) readings.push_back({info.entry});
  return readings;
}

rl::Survival survival_of(const rl::ModelInfo& info, const rl::Table& table) {
  rl::Survival y{.time = table.numbers(info.target), .event = events_of(info, table)};
  if (!info.entry.empty()) y.entry = table.numbers(info.entry);
  if (info.strata.empty()) return y;
  const rl::ColumnMap strata(
      {{.name = info.strata,
        .categories = rl::CategoryMap<std::string>(info.stratum_names, false, rl::Unseen::reject)}});
  y.strata = rl::MixedMap(strata).transform(table).categoricals()[0].codes;
  return y;
}

void draw_survival(Figure& figure, const Prepared& prepared, const rl::AnyModel& model) {
  constexpr Index points = 400;
  constexpr Index most_rows = 500;  // of a group, in its mean curve
  const Problem& problem = prepared.problem;
  const rl::Survival& y = problem.survival;
  const auto scores = [&](const auto& X) { return model.linear_predictor(X, {.offset = problem.options.offset}); };
  const double start = std::min(y.entry.size() > 0 ? y.entry.minCoeff() : 0.0, y.time.minCoeff());
  std::string lines;
  for (int colour = 1; const auto& [name, rows] : groups_of(prepared, std::visit(scores, problem.X))) {
    const rl::Survival own = y.take_rows(rows);
    MatrixXd curves = MatrixXd::Ones(points, 3);
    const Eigen::VectorXd times = curves.col(0) = Eigen::VectorXd::LinSpaced(points, start, own.time.maxCoeff());
    Indices some(std::min(most_rows, std::ssize(rows)));
    for (Index at = 0; at < std::ssize(some); ++at) some[at] = rows[at * std::ssize(rows) / std::ssize(some)];
    const rl::SurvivalOptions how{.offset = entries_at(problem.options.offset, some),
                                  .strata = entries_at(y.strata, some)};
    curves.col(1) =
        std::visit([&](const auto& X) { return model.survival(rl::take_rows(X, some), times, how); }, problem.X)
            .colwise()
            .mean();
    if (own.event.sum() > 0) {  // a fit without features is the observed curve
      const MatrixXd none = MatrixXd::Zero(own.rows(), 1);
      const rl::CoxModel observed = rl::LinearEstimator<rl::CoxLoss>{}.fit(
          none, own, {.weights = entries_at(problem.options.weights, rows), .warn = nullptr});
      curves.col(2) = observed.survival(none.topRows(1), times).transpose();
    }
    const std::string data = figure.data(curves);
    lines += concat(lines.empty() ? "" : ", ", data, " using 1:2 with steps lw 2 lc ", colour, " title ",
                    figure.text(name), ", ", data, " using 1:3 with steps lw 0.7 lc ", colour, " notitle");
    ++colour;
  }
  figure.add_panel(concat(
      labels("'Survival: fitted, and thin as observed'", figure.text(prepared.info.target), "'share without an event'"),
      "set key below\nset yrange [0:1.02]\nset xrange ", range_of(Eigen::Array2d(start, y.time.maxCoeff())), "\nplot ",
      lines));
}

}  // namespace cli
