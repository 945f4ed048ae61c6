// The command `evaluate`.

#include "evaluation.hpp"

#include <iostream>
#include <sstream>

#include "outputs.hpp"
#include "ranking.hpp"
#include "scoring.hpp"
#include "status_line.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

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

std::optional<Ranking> ranking_in(const Rows& rows, const std::optional<std::string>& positive) {
  if (rows.model.has_survival()) return std::nullopt;
  return std::visit([&](const auto& X) { return ranking_of(rows.model, X, rows.y, rows.options, positive); }, rows.X);
}

void add_score(std::string_view name, const rl::Score& score, Json& json, std::ostream& text) {
  text << name << ": " << score << '\n';
  json[std::string(name)] = score.is_defined() ? Json(score.value()) : nullptr;
}

void add_deciles(const Ranking& ranking, Json& json, std::ostream& text) {
  text << formatted("\n%-6s %12s %12s", "decile", "weight", "actual")
       << (ranking.is_mean ? formatted(" %12s\n", "expected") : "\n");
  for (int decile = 1;
       const auto& [weight, actual, expected] : rl::ranked_bins(ranking.y, ranking.predicted, ranking.weights)) {
    text << formatted("%-6d %12.6g %12.6g", decile++, weight, actual)
         << (ranking.is_mean ? formatted(" %12.6g\n", expected) : "\n");
    json["deciles"].push_back(
        {{"weight", weight}, {"actual", actual}, {"expected", ranking.is_mean ? Json(expected) : nullptr}});
  }
  if (!ranking.of_class.empty()) text << "The deciles count the rows of class " << printable(ranking.of_class) << ".\n";
}

}  // namespace

Evaluation evaluate(const Flags& flags, const Rows& rows) {
  const Index count = std::visit([](const auto& X) { return X.rows(); }, rows.X);
  if (count == 0) throw rl::InvalidArgument("no row is complete");
  const std::optional<std::string> positive = positive_class(flags, rows.model);
  Json json{{"rows", count}};
  std::ostringstream text;
  text << "rows: " << count << '\n';
  for (const rl::Metric metric : metrics_of(rows.model)) {
    const auto score = [&](const auto& X) {
      return rows.model.has_survival() ? rl::score(rows.model, X, rows.survival, metric, rows.options.weights,
                                                   {.offset = rows.options.offset})
                                       : score_of(rows.model, X, rows.y, metric, rows.options, positive);
    };
    add_score(to_string(metric), std::visit(score, rows.X), json, text);
  }
  if (const auto ranking = ranking_in(rows, positive);
      ranking && (!rows.model.is_classifier() || !ranking->of_class.empty())) {
    add_score("gini", rl::gini(ranking->y, ranking->predicted, ranking->weights), json, text);
    add_deciles(*ranking, json, text);
  }
  if (rows.model.is_classifier()) add_classes(rows, positive, json, text);
  return {std::move(json), text.str()};
}

int run_evaluate(const Flags& flags) {
  Flags only_plot = flags;
  only_plot.model_file.clear();
  check_outputs(only_plot);
  if (!flags.plot.empty()) check_gnuplot();
  const Rows rows = read_rows(flags, Use::scores);
  const Evaluation found = evaluate(flags, rows);
  if (!flags.plot.empty()) {
    const auto ranking = ranking_in(rows, positive_class(flags, rows.model));
    if (!ranking)
      throw rl::InvalidArgument("a Cox model predicts no mean, so it has no lift or calibration for --plot");
    Figure figure;
    draw_lift(figure, *ranking);
    draw_calibration(figure, *ranking, "'Calibration'");
    std::string picture;
    without_interruption([&] { picture = figure.to_svg(); });  // it makes a folder
    write_output(flags.plot, picture);
  }
  status_line().clear();
  (is_standard_output(flags.plot) ? std::cerr : std::cout)
      << without_controls(flags.json ? found.json.dump() + '\n' : found.text);
  for (const std::string& line : rows.notes) note(line);
  return 0;
}

}  // namespace cli
