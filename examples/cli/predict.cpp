// The commands that use a saved model.

#include <iostream>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/selection/score.hpp>

#include "program.hpp"

namespace cli {
namespace {

/// Calls `use(X, input)` on the file, read as the model's training file was.
template <class Use>
void with_rows(const Flags& flags, const rl::AnyModel& model, const Use& use) {
  const auto input = read_input(
      flags, {.first_index = model.info().first_index, .features = model.inputs(), .ignore_extra = flags.ignore_extra});
  if (const auto* table = std::get_if<rl::Table>(&input)) {
    use(*table, *table);
    for (const std::string& text : table->notes()) note(text);
  } else {
    use(std::get<rl::LibsvmData>(input).X, std::get<rl::LibsvmData>(input));
  }
}

/// A classifier whose labels are the positions of its classes.
struct ByPosition {
  const rl::AnyModel& model;

  [[nodiscard]] std::vector<double> positions(const rl::Names& labels) const {
    const rl::Names known = model.class_names();
    std::vector<double> found;
    for (const std::string& label : labels) {
      const auto place = std::find(known.begin(), known.end(), label);
      if (place == known.end())
        throw rl::InvalidArgument("the label \"" + label + "\" is not one of the model's classes");
      found.push_back(static_cast<double>(place - known.begin()));
    }
    return found;
  }

  [[nodiscard]] std::vector<double> classes() const { return positions(model.class_names()); }
  [[nodiscard]] rl::Link link() const { return model.link(); }
  [[nodiscard]] std::vector<double> predict(const auto& X) const { return positions(model.predict_labels(X)); }
  [[nodiscard]] Eigen::MatrixXd decision_function(const auto& X) const { return model.decision_function(X); }
  [[nodiscard]] Eigen::MatrixXd predict_proba(const auto& X) const { return model.predict_proba(X); }
  [[nodiscard]] Eigen::MatrixXd predict_log_proba(const auto& X) const { return model.predict_log_proba(X); }
};

rl::Names as_labels(const Eigen::VectorXd& numbers) {
  rl::Names labels;
  for (const double number : numbers) labels.push_back(rl::detail::concat(number + 0.0));
  return labels;
}

void print_scores(const Flags& flags, Eigen::Index rows, const std::vector<std::pair<rl::Metric, rl::Score>>& scores) {
  nlohmann::ordered_json json{{"rows", rows}};
  if (!flags.json) std::cout << "rows: " << rows << '\n';
  for (const auto& [metric, score] : scores) {
    if (!flags.json) std::cout << to_string(metric) << ": " << score << '\n';
    json[std::string(to_string(metric))] = score.is_defined() ? nlohmann::ordered_json(score.value()) : nullptr;
  }
  if (flags.json) std::cout << json.dump() << '\n';
}

}  // namespace

int run_predict(const Flags& flags) {
  const rl::AnyModel model = rl::load_any(path_of(flags.model_file));
  with_rows(flags, model, [&](const auto& X, const auto&) {
    std::vector<rl::CsvColumn> columns;
    if (model.is_classifier()) {
      columns.push_back({"prediction", model.predict_labels(X)});
    } else {
      const Eigen::MatrixXd values = model.predict_outputs(X);
      for (Eigen::Index k = 0; k < values.cols(); ++k)
        columns.push_back({"prediction" + (k > 0 ? std::to_string(k + 1) : ""), Eigen::VectorXd(values.col(k))});
    }
    if (flags.probabilities) {
      const Eigen::MatrixXd p = model.predict_proba(X);
      for (Eigen::Index k = 0; k < p.cols(); ++k)
        columns.push_back({"p(" + model.class_names()[k] + ")", Eigen::VectorXd(p.col(k))});
    }
    if (flags.intervals) {
      rl::Interval interval = model.predict_interval(X, flags.level);
      columns.push_back({"lower", std::move(interval.lower)});
      columns.push_back({"upper", std::move(interval.upper)});
    }
    rl::write_csv(std::cout, columns);
  });
  return 0;
}

int run_evaluate(const Flags& flags) {
  using enum rl::Metric;
  const rl::AnyModel model = rl::load_any(path_of(flags.model_file));
  with_rows(flags, model, [&]<class Input>(const auto& X, const Input& input) {
    Eigen::VectorXd y;
    rl::Names labels;
    Eigen::VectorXd weights;
    if constexpr (std::same_as<Input, rl::Table>) {
      const std::string target = flags.target.empty() ? model.info().target : flags.target;
      if (target.empty()) throw rl::InvalidArgument("the model file names no target: give --target");
      if (model.is_classifier() && !model.has_numeric_labels())
        labels = input.labels(target);
      else
        y = input.numbers(target);
      if (!flags.weights.empty()) weights = input.numbers(flags.weights);
    } else {
      y = input.y;
    }
    std::vector<std::pair<rl::Metric, rl::Score>> scores;
    if (!model.is_classifier()) {
      const Eigen::VectorXd predicted = model.predict(X);
      scores = {{r_squared, rl::r_squared(y, predicted, weights)},
                {mean_squared_error, rl::mean_squared_error(y, predicted, weights)},
                {mean_absolute_error, rl::mean_absolute_error(y, predicted, weights)}};
      return print_scores(flags, X.rows(), scores);
    }
    const ByPosition classifier{model};
    if (labels.empty()) labels = as_labels(y);
    const std::vector<double> truth = classifier.positions(labels);
    for (const rl::Metric metric : {accuracy, log_loss, precision, recall, f1, roc_auc})
      scores.emplace_back(metric, rl::score(classifier, X, truth, metric, weights));
    print_scores(flags, X.rows(), scores);
    if (flags.json) return;
    std::cout << '\n' << rl::confusion_matrix(labels, model.predict_labels(X), weights);
    if (model.class_names().size() == 2) std::cout << "\nThe positive class is " << model.class_names()[1] << ".\n";
  });
  return 0;
}

}  // namespace cli
