// The commands that use a saved model.

#include <iostream>
#include <sstream>

#include "saved_model.hpp"
#include "scoring.hpp"
#include "status_line.hpp"

namespace cli {
namespace {

/// The rows of a file that a model can take.
struct Rows {
  rl::AnyModel model;
  std::variant<rl::Table, Sparse> X;
  std::variant<Eigen::VectorXd, Names> y{};
  rl::FitOptions options{};  ///< the weights and the offset
  Indices places{};          ///< of those rows among all of a table's, which are that many:
  Index all = 0;
  Names notes{};
};

/// Where gaps are allowed, a row of empty cells keeps its place. Those at the end of the file do not.
void number_rows(bool allows_gaps, const rl::Table& table, Rows& rows) {
  const auto place_of = [&](Index row) { return row + (allows_gaps ? table.empty_rows_above(row) : 0); };
  for (Index& row : rows.places) row = place_of(row);
  rows.all = place_of(table.rows() - 1) + 1;
}

Rows rows_of_table(const Flags& flags, const rl::AnyModel& model, const rl::Table& table, bool needs_target) {
  std::vector<Reading> more;
  if (needs_target) {
    more.push_back({flags.target.empty() ? model.info().target : flags.target,
                    model.is_classifier() && !model.has_numeric_labels()});
    if (more[0].name.empty()) throw rl::InvalidArgument("the model file names no target: give --target");
    if (!flags.weights.empty()) more.push_back({flags.weights});
  }
  const SavedModel saved(model, flags, table, more);
  const Indices kept = complete_rows(table, saved.readings);
  const rl::Table used = table.take_rows(kept);
  Rows rows{.model = saved.model, .X = used, .places = kept, .notes = table.notes()};
  number_rows(flags.allows_gaps() || std::ranges::any_of(saved.readings, &Reading::is_filled), table, rows);
  if (used.rows() < rows.all)
    rows.notes.push_back(concat("dropped ", rows.all - used.rows(), " of ", rows.all, " rows as incomplete"));
  if (const Index cells = count_imputed(used, saved.readings);
      flags.missing == "impute" || (cells > 0 && model.info().features.empty()))
    rows.notes.push_back(concat("imputed ", cells, cells == 1 ? " cell" : " cells"));
  rows.options.offset = used.offsets(saved.model.info().offset, saved.model.info().exposure);
  if (!needs_target) return rows;
  if (saved.readings[0].is_text)
    rows.y = used.labels(saved.readings[0].name);
  else
    rows.y = used.numbers(saved.readings[0].name);
  if (!flags.weights.empty()) rows.options.weights = used.numbers(saved.readings[1].name);
  return rows;
}

/// Empty unless the model takes one column of a table.
std::string only_column(const rl::AnyModel& model) {
  if (model.inputs() != 1) return "";
  if (!model.info().features.empty()) return model.info().features[0];
  return model.columns().empty() ? "" : model.columns()[0].name;
}

/// The file, read as the model's training file was.
Rows read_rows(const Flags& flags, bool needs_target) {
  const rl::AnyModel model = rl::load_any(path_of(flags.model_file));
  const rl::ModelInfo info = model.info();
  if (model.needs_offset() && info.offset.empty() && info.exposure.empty())
    throw rl::InvalidArgument("the model needs an offset, but its file names no column for it");
  auto input = read_input(
      flags, {.first_index = info.first_index, .features = model.inputs(), .ignore_extra = flags.ignore_extra},
      only_column(model));
  status_line().begin("predicting");
  if (const auto* table = std::get_if<rl::Table>(&input)) return rows_of_table(flags, model, *table, needs_target);
  auto& data = std::get<rl::LibsvmData>(input);
  Rows rows{.model = model, .X = Sparse(), .y = std::move(data.y)};
  std::get<Sparse>(rows.X).swap(data.X);
  return rows;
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

std::vector<rl::Metric> metrics_of(const rl::AnyModel& model) {
  using enum rl::Metric;
  if (model.is_classifier()) return {accuracy, log_loss, precision, recall, f1, roc_auc};
  std::vector metrics{r_squared, mean_squared_error, mean_absolute_error};
  const std::string loss = model.loss_name();
  if (loss == "quantile") metrics.push_back(pinball_loss);
  if (contains({"poisson", "gamma", "tweedie", "negative_binomial", "binomial"}, loss))
    metrics.insert(metrics.end(), {mean_deviance, deviance_explained});
  return metrics;
}

}  // namespace

int run_predict(const Flags& flags) {
  const Rows rows = read_rows(flags, false);
  auto columns = std::visit([&](const auto& X) { return predictions(flags, rows.model, X); }, rows.X);
  for (rl::CsvColumn& column : columns) {
    if (std::ssize(rows.places) == rows.all) break;
    Names spread(rows.all, "NA");
    for (Index i = 0; i < std::ssize(rows.places); ++i)
      spread[rows.places[i]] = std::visit([&](const auto& values) { return concat(values[i]); }, column.values);
    column.values = std::move(spread);
  }
  status_line().clear();
  rl::write_csv(std::cout, columns);
  for (const std::string& text : rows.notes) note(text);
  return 0;
}

int run_evaluate(const Flags& flags) {
  const Rows rows = read_rows(flags, true);
  const Index count = std::visit([](const auto& X) { return X.rows(); }, rows.X);
  if (count == 0) throw rl::InvalidArgument("no row is complete");
  Json json{{"rows", count}};
  std::ostringstream text;
  text << "rows: " << count << '\n';
  for (const rl::Metric metric : metrics_of(rows.model)) {
    const rl::Score score =
        std::visit([&](const auto& X) { return score_of(rows.model, X, rows.y, metric, rows.options); }, rows.X);
    text << to_string(metric) << ": " << score << '\n';
    json[std::string(to_string(metric))] = score.is_defined() ? Json(score.value()) : nullptr;
  }
  if (const Names classes = rows.model.class_names(); !classes.empty() && !flags.json) {
    const Names predicted = std::visit([&](const auto& X) { return rows.model.predict_labels(X); }, rows.X);
    text << '\n' << rl::confusion_matrix(as_labels(rows.y), predicted, rows.options.weights);
    if (classes.size() == 2) text << "\nThe positive class is " << printable(classes[1]) << ".\n";
  }
  status_line().clear();
  std::cout << (flags.json ? json.dump() + '\n' : text.str());
  for (const std::string& line : rows.notes) note(line);
  return 0;
}

}  // namespace cli
