// The command `fit`.

#include <iostream>
#include <ridgeline/optim/sgd.hpp>

#include "evaluation.hpp"

#include "outputs.hpp"
#include "scoring.hpp"
#include "status_line.hpp"

namespace cli {
namespace {

/// For a lambda that is left out. Where the rows are too few to be folded, the library's default serves.
Fitted fit_by_search(Flags flags, Prepared& prepared) {
  Problem& problem = prepared.problem;
  standardize(prepared, flags.standardize);
  const Fitter fit = models().at(flags.model);
  flags.lambda = "cv";
  try {
    return fit(flags, problem);
  } catch (const rl::InvalidArgument& error) {
    if (flags.folds || !names_setting(error.parts(), "folds")) throw;
  }
  problem.options.warn(concat("there are too few rows, or too few of some class",
                              flags.time.empty() ? "" : " among the earliest",
                              ", to choose lambda by cross-validation"));
  flags.lambda.clear();
  return fit(flags, problem);
}

Fitted fit_loaded(const Flags& flags, Prepared& prepared) {
  Problem& problem = prepared.problem;
  problem.options.on_progress =
      status_line().listener(flags.is_stochastic() ? flags.epochs.value_or(rl::SGD{}.epochs) : 0);
  status_line().begin("fitting");
  if (flags.searches_by_default() && !flags.asks_for_errors()) return fit_by_search(flags, prepared);
  // Without a penalty, standardizing changes nothing.
  if (auto fitted = flags.text.empty() ? fit_with_table(flags, problem) : std::nullopt) return std::move(*fitted);
  if (flags.standardize) standardize(prepared, true);
  return models().at(flags.model)(flags, problem);
}

void start_over(Prepared& prepared) {
  const auto warn = prepared.problem.options.warn;
  prepared = Prepared();
  prepared.problem.options.warn = warn;
  warn("the features separate the classes, so no fit without a penalty exists: this one has a penalty");
}

/// Logistic regression has no penalty by default. Where that fit does not exist, the table is encoded anew for one.
Fitted fit_logistic(Flags flags, const Input& input, Prepared& prepared) {
  flags.lambda = "0";
  Fitted fitted = fit_loaded(flags, prepared);
  if (fitted.report.status != rl::Status::separable || flags.asks_for_errors() || flags.is_additive()) return fitted;
  start_over(prepared);
  flags.lambda = "cv";
  load(flags, input, prepared);

  prepared.problem.options.on_progress = status_line().listener(0);
  return fit_by_search(flags, prepared);
}

/// The same in chunks, which cannot be folded, and so get the library's default penalty.
Fitted stream_logistic(Flags flags, Prepared& prepared) {
  flags.lambda = "0";
  if (Fitted fitted = fit_stream(flags, prepared); fitted.report.status != rl::Status::separable) return fitted;
  start_over(prepared);
  flags.lambda.clear();
  return fit_stream(flags, prepared);
}

/// Twice the summed loss, for the models whose loss is a negative log likelihood.
std::optional<double> deviance_of(const Flags& flags, const Problem& problem, const rl::AnyModel& model) {
  const Names others{"least-squares", "ridge", "lasso", "elastic-net", "logistic", "softmax", "probit", "ordinal"};
  if (!flags.has_log_link() && !contains(others, flags.model)) return std::nullopt;
  return std::visit(
      [&](const auto& X) {
        const Eigen::VectorXd& weights = problem.options.weights;
        return score_of(model, X, problem.y, rl::Metric::mean_deviance, problem.options).value() *
               (weights.size() > 0 ? weights.sum() : static_cast<double>(X.rows()));
      },
      problem.X);
}

bool is_plain_logistic(const Flags& flags) {
  return flags.model == "logistic" && flags.lambda.empty() && !flags.has_penalty();
}

/// `start` is set when the fit to all rows begins.
Fitted fit_file(const Flags& flags, Prepared& prepared, std::chrono::steady_clock::time_point& start) {
  if (flags.stream) return is_plain_logistic(flags) ? stream_logistic(flags, prepared) : fit_stream(flags, prepared);
  Input input = read_input(flags);
  load(flags, input, prepared);
  const auto held_out = flags.holdout ? std::optional(score_held_out(flags, input, prepared)) : std::nullopt;
  const char* which = prepared.groups.size() > 0  ? "whole groups"
                      : prepared.times.size() > 0 ? "the latest rows"
                                                  : "random rows";
  start = std::chrono::steady_clock::now();
  Fitted fitted = fit_input(flags, std::move(input), prepared);
  if (held_out) {
    fitted.keys["holdout"] = held_out->json;
    fitted.held_out = concat("\nScores on ", which, ", which a fit to the others never saw:\n", held_out->text);
  } else if (!fitted.choice && !flags.is_newey_west() && (flags.folds || !(flags.group + flags.time).empty())) {
    prepared.notes.emplace_back("nothing was cross-validated, so there were no folds; --holdout scores the fit");
  }
  return fitted;
}

/// The last fit was given its lambda, so its report does not know where that came from.
void name_choice(const Prepared& prepared, Fitted& fitted) {
  const rl::UsedSetting used{
      .name = "lambda",
      .values = {fitted.choice->lambda},
      .source = prepared.scaling ? "by cross-validation, per standard deviation" : "by cross-validation"};
  fitted.report.settings.push_back(used);
  Json file = Json::parse(fitted.json);
  last_step(file)["report"]["settings"].push_back(json_of(used));
  fitted.json = file.dump();
}

int fit_and_report(const Flags& flags, Prepared& prepared) {
  auto start = std::chrono::steady_clock::now();
  Fitted fitted = fit_file(flags, prepared, start);
  if (fitted.choice) name_choice(prepared, fitted);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  status_line().begin("writing");
  const rl::AnyModel model = rl::parse_model(fitted.json);
  const bool succeeded = is_good(fitted.report);
  if (flags.json && succeeded && !flags.stream && !fitted.deviance)
    fitted.deviance = deviance_of(flags, prepared.problem, model);
  const std::string file = !flags.model_file.empty() && succeeded ? model_file(model, prepared, fitted) : "";
  if (!file.empty()) write_output(flags.model_file, file);
  std::string picture;
  if (!flags.plot.empty())
    without_interruption([&] { picture = plot(flags, prepared, fitted, model); });  // it makes a folder
  if (!flags.plot.empty()) write_output(flags.plot, picture);
  status_line().clear();

  if (prepared.dropped > 0)
    note(concat("dropped ", prepared.dropped, " of ", prepared.rows + prepared.dropped, " rows as incomplete"));
  if (flags.missing == "impute") note(concat("imputed ", prepared.imputed, prepared.imputed == 1 ? " cell" : " cells"));
  if (!flags.model_file.empty() && !succeeded) prepared.notes.emplace_back(flags.model_file + " was not written");
  std::set<std::string> said;
  for (const rl::Message& message : prepared.notes) {
    if (const std::string text = worded(message.parts(), flags, prepared); said.insert(text).second) note(text);
  }
  std::ostream& out = is_standard_output(flags.model_file) || is_standard_output(flags.plot) ? std::cerr : std::cout;
  out << without_controls(flags.json ? json_report(flags, prepared, fitted, time.count() / 1000)
                                     : text_report(flags, prepared, fitted, model.class_names(), time.count()));
  return succeeded ? 0 : 2;
}

}  // namespace

Fitted fit_input(const Flags& flags, Input input, Prepared& prepared) {
  if (is_plain_logistic(flags)) return fit_logistic(flags, input, prepared);
  input = rl::LibsvmData{};  // frees the text
  return fit_loaded(flags, prepared);
}

Fitters models() {
  Fitters all = regressors();
  for (Fitters more : {generalized_models(), classifiers(), kernel_models()}) all.merge(more);
  return all;
}

int run_fit(const Flags& flags) {
  check_flags(flags);
  Prepared prepared;
  prepared.problem.options.warn = [&](const rl::Message& message) { prepared.notes.push_back(message); };
  try {
    return fit_and_report(flags, prepared);
  } catch (const rl::InvalidArgument& error) {
    throw rl::InvalidArgument(worded(error.parts(), flags, prepared));
  }
}

}  // namespace cli
