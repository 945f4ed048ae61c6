// The commands that use a saved model.

#include <iostream>
#include <sstream>

#include "saved_model.hpp"
#include "scoring.hpp"
#include "status_line.hpp"
#include "survival.hpp"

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
  rl::Survival survival{};  ///< the y of a Cox model
};

/// Where gaps are allowed, a row of empty cells keeps its place. Those at the end of the file do not.
void number_rows(bool allows_gaps, const rl::Table& table, Rows& rows) {
  const auto place_of = [&](Index row) { return row + (allows_gaps ? table.empty_rows_above(row) : 0); };
  for (Index& row : rows.places) row = place_of(row);
  rows.all = place_of(table.rows() - 1) + 1;
}

/// Skipping one would pair all later predictions with the wrong rows.
void check_no_empty_rows(const rl::Table& table) {
  if (table.empty_rows_above(table.rows() - 1) == 0) return;
  for (const rl::Message& note : table.detailed_notes()) {
    for (const rl::MessagePart& part : note.parts()) {
      if (part.line && names_setting(note, "missing"))
        throw rl::ParseError(concat(table.source(), ", line ", *part.line,
                                    ": the row is empty: remove it, or give --missing drop to predict NA for it"));
    }
  }
}

/// A model that allows them gives them no effect, which also hides a misspelling.
void note_new_categories(const rl::AnyModel& model, const rl::Table& table, Names& notes) {
  for (const rl::InputColumn& input : model.columns()) {
    if (!input.categories || input.categories->unseen() != rl::Unseen::ignore) continue;
    const Names known = input.categories->categories();
    const rl::InputColumn alone{
        .name = input.name, .categories = rl::CategoryMap(known, false, rl::Unseen::ignore), .fill = 0};
    const rl::MixedMatrix X = rl::MixedMap(rl::ColumnMap({alone}, {}, model.cell_format())).transform(table);
    const Eigen::VectorXi& codes = X.categoricals()[0].codes;
    if (const auto first = std::ranges::find(codes, -1); first != codes.end())
      notes.push_back(concat("a new category gets no effect of its own: ",
                             table.column(input.name).describe(first - codes.begin()).text()));
  }
}

/// As the model spells its classes, where a label differs from one in Unicode form alone, or in a letter case that is
/// to be ignored.
Names labels_for(const rl::AnyModel& model, const rl::Table& table, const std::string& name) {
  const Names classes = model.class_names();
  const rl::InputColumn target{.name = name, .categories = rl::CategoryMap(classes, false, rl::Unseen::ignore)};
  const rl::MixedMatrix X = rl::MixedMap(rl::ColumnMap({target})).transform(table);
  Names labels = table.text(name);
  for (Index i = 0; i < X.rows(); ++i) {
    if (const int code = X.categoricals()[0].codes[i]; code >= 0) labels[i] = classes[code];
  }
  return labels;
}

Rows rows_of_table(const Flags& flags, const rl::AnyModel& model, const rl::Table& table, bool needs_target,
                   bool keeps_places) {
  std::vector<Reading> more;
  if (needs_target) {
    more.push_back({flags.target.empty() ? model.info().target : flags.target,
                    model.is_classifier() && !model.has_numeric_labels()});
    if (more[0].name.empty()) throw rl::InvalidArgument("the model file names no target: give --target");
    if (!flags.weights.empty()) more.push_back({flags.weights});
    if (model.has_survival() && model.info().event.empty())
      throw rl::InvalidArgument("the model file names no column for the event");
    if (model.has_survival()) std::ranges::copy(survival_readings(model.info(), table), std::back_inserter(more));
  }
  const SavedModel saved(model, flags, table, more);
  const Indices kept = complete_rows(table, saved.readings);
  const rl::Table used = table.take_rows(kept);
  Rows rows{.model = saved.model, .X = used, .places = kept, .notes = table.notes()};
  const bool allows_gaps = flags.allows_gaps() || std::ranges::any_of(saved.readings, &Reading::is_filled);
  if (!allows_gaps && keeps_places) check_no_empty_rows(table);
  number_rows(allows_gaps, table, rows);
  note_new_categories(saved.model, used, rows.notes);
  if (used.rows() < rows.all)
    rows.notes.push_back(concat("dropped ", rows.all - used.rows(), " of ", rows.all, " rows as incomplete"));
  if (const Index cells = count_imputed(used, saved.readings);
      flags.missing == "impute" || (cells > 0 && model.info().features.empty()))
    rows.notes.push_back(concat("imputed ", cells, cells == 1 ? " cell" : " cells"));
  rows.options.offset = used.offsets(saved.model.info().offset, saved.model.info().exposure);
  if (!needs_target) return rows;
  if (saved.readings[0].is_text)
    rows.y = labels_for(model, used, saved.readings[0].name);
  else
    rows.y = used.numbers(saved.readings[0].name);
  if (!flags.weights.empty()) rows.options.weights = used.numbers(saved.readings[1].name);
  if (model.has_survival()) {
    rl::ModelInfo info = saved.model.info();  // with the table's spellings
    info.target = saved.readings[0].name;
    auto next = saved.readings.begin() + (flags.weights.empty() ? 1 : 2);
    for (std::string* name : {&info.event, &info.entry}) *name = name->empty() ? "" : (next++)->name;
    rows.survival = survival_of(info, used);
  }
  return rows;
}

/// Empty unless the model takes one column of a table.
std::string only_column(const rl::AnyModel& model) {
  if (model.inputs() != 1) return "";
  if (!model.info().features.empty()) return model.info().features[0];
  return model.columns().empty() ? "" : model.columns()[0].name;
}

/// The file, read as the model's training file was.
Rows read_rows(const Flags& flags, bool needs_target, bool keeps_places) {
  const rl::AnyModel model = rl::load_any(path_of(flags.model_file));
  const rl::ModelInfo info = model.info();
  if (model.needs_offset() && info.offset.empty() && info.exposure.empty())
    throw rl::InvalidArgument("the model needs an offset, but its file names no column for it");
  auto input = read_input(
      flags, {.first_index = info.first_index, .features = model.inputs(), .ignore_extra = flags.ignore_extra},
      only_column(model));
  status_line().begin("predicting");
  if (const auto* table = std::get_if<rl::Table>(&input))
    return rows_of_table(flags, model, table->read_as(model.cell_format()), needs_target, keeps_places);
  auto& data = std::get<rl::LibsvmData>(input);
  Rows rows{.model = model, .X = Sparse(), .y = std::move(data.y)};
  std::get<Sparse>(rows.X).swap(data.X);
  return rows;
}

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
  Eigen::VectorXd y;
  if (rows.model.is_classifier()) {
    const std::vector<double> positions = ByPosition{rows.model}.positions(as_labels(rows.y));
    y = Eigen::VectorXd::Map(positions.data(), std::ssize(positions)).array() - ByPosition::first;
  } else {
    y = std::get<Eigen::VectorXd>(rows.y);
  }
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

std::vector<rl::Metric> metrics_of(const rl::AnyModel& model) {
  using enum rl::Metric;
  if (model.is_classifier()) return {accuracy, log_loss, precision, recall, f1, roc_auc};
  if (model.has_survival()) return {concordance, mean_deviance, deviance_explained};
  std::vector metrics{r_squared, mean_squared_error, mean_absolute_error};
  const std::string loss = model.loss_name();
  if (loss == "quantile") metrics.push_back(pinball_loss);
  if (contains({"poisson", "gamma", "tweedie", "negative_binomial", "binomial"}, loss))
    metrics.insert(metrics.end(), {mean_deviance, deviance_explained});
  return metrics;
}

/// The one that --positive names, or else the 1 of two numbers.
std::optional<std::string> positive_class(const Flags& flags, const rl::AnyModel& model) {
  const Names classes = model.class_names();
  if (!flags.positive.empty() && !contains(classes, flags.positive)) {
    throw rl::InvalidArgument(classes.empty() ? "--positive needs a classifier"
                                              : "--positive must be one of " + some_in_quotes(classes));
  }
  if (!flags.positive.empty()) return flags.positive;
  for (const char* one : {"1", "true"}) {
    if (classes.size() == 2 && model.has_numeric_labels() && contains(classes, one)) return one;
  }
  return std::nullopt;
}

/// The confusion matrix, and each class's precision, recall and F1.
void add_classes(const Rows& rows, const std::optional<std::string>& positive, Json& json, std::ostream& text) {
  const Names predicted = std::visit([&](const auto& X) { return rows.model.predict_labels(X); }, rows.X);
  const auto table = rl::confusion_matrix(as_labels(rows.y), predicted, rows.options.weights);
  text << '\n' << table << '\n';
  for (const std::string& name : rows.model.class_names()) {
    text << in_quotes(name) << ':';
    for (const auto& [key, score] : {std::pair("precision", table.precision(name)),
                                     std::pair("recall", table.recall(name)), std::pair("f1", table.f1(name))}) {
      text << ' ' << key << ' ' << (score.is_defined() ? concat(static_cast<float>(score.value())) : "undefined");
      json["classes"][name][key] = score.is_defined() ? Json(score.value()) : nullptr;
    }
    text << '\n';
  }
  json["positive"] = positive ? Json(*positive) : nullptr;
  text << (positive ? concat("\nThe positive class is ", printable(*positive), ".\n")
                    : "\nThe precision, recall and F1 at the top are means over the classes; --positive picks one.\n");
}

}  // namespace

int run_predict(const Flags& flags) {
  Rows rows = read_rows(flags, flags.residuals, true);
  auto columns = std::visit([&](const auto& X) { return predictions(flags, rows.model, X); }, rows.X);
  if (flags.residuals) add_influence(flags, rows, columns, rows.notes);
  for (rl::CsvColumn& column : columns) {
    if (std::ssize(rows.places) == rows.all) break;
    Names spread(rows.all, "NA");
    for (Index i = 0; i < std::ssize(rows.places); ++i)
      spread[rows.places[i]] = std::visit([&](const auto& values) { return concat(values[i]); }, column.values);
    column.values = std::move(spread);
  }
  status_line().clear();
  std::ostringstream csv;
  rl::write_csv(csv, columns);
  std::cout << without_controls(csv.view());
  for (const std::string& text : rows.notes) note(text);
  return 0;
}

int run_evaluate(const Flags& flags) {
  const Rows rows = read_rows(flags, true, false);
  const Index count = std::visit([](const auto& X) { return X.rows(); }, rows.X);
  if (count == 0) throw rl::InvalidArgument("no row is complete");
  const std::optional<std::string> positive = positive_class(flags, rows.model);
  Json json{{"rows", count}};
  std::ostringstream text;
  text << "rows: " << count << '\n';
  for (const rl::Metric metric : metrics_of(rows.model)) {
    const rl::Score score = std::visit(
        [&](const auto& X) {
          return rows.model.has_survival() ? rl::score(rows.model, X, rows.survival, metric, rows.options.weights,
                                                       {.offset = rows.options.offset})
                                           : score_of(rows.model, X, rows.y, metric, rows.options, positive);
        },
        rows.X);
    text << to_string(metric) << ": " << score << '\n';
    json[std::string(to_string(metric))] = score.is_defined() ? Json(score.value()) : nullptr;
  }
  if (rows.model.is_classifier()) add_classes(rows, positive, json, text);
  status_line().clear();
  std::cout << without_controls(flags.json ? json.dump() + '\n' : text.str());
  for (const std::string& line : rows.notes) note(line);
  return 0;
}

}  // namespace cli
