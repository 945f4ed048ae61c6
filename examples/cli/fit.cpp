// The command `fit`.

#include <iostream>
#include <ridgeline/optim/sgd.hpp>

#include "gnuplot.hpp"
#include "outputs.hpp"
#include "scoring.hpp"
#include "status_line.hpp"

namespace cli {
namespace {

bool is_stochastic(const Flags& flags) {
  return contains({"sgd", "momentum", "adagrad", "rmsprop", "adam"}, flags.optimizer);
}

/// What can be refused before the file is read.
void check_flags(const Flags& flags) {
  if (!is_stochastic(flags) && (flags.epochs || flags.learning_rate))
    throw rl::InvalidArgument("--epochs and --learning-rate need a stochastic --optimizer");
  if (!is_stochastic(flags) && flags.optimizer != "auto" && contains({"svm", "absolute", "quantile"}, flags.model))
    throw rl::InvalidArgument("this model's loss has a kink, so it needs auto or a stochastic --optimizer");
  if (!flags.exposure.empty() && !flags.has_log_link()) refuse(flags, "--exposure");
  if (flags.model == "cox" && flags.event.empty())
    throw rl::InvalidArgument("--model cox needs --event, the column that says whether the event came");
  if (flags.model != "cox" && !(flags.event + flags.entry + flags.strata).empty())
    refuse(flags, !flags.event.empty() ? "--event" : !flags.entry.empty() ? "--entry" : "--strata");
  if (flags.model != "ordinal" && !flags.order.empty()) refuse(flags, "--order");
  if (flags.errors == "clustered" && flags.cluster.empty())
    throw rl::InvalidArgument("--errors clustered needs --cluster");
  if (!flags.cluster.empty() && !flags.errors.empty() && flags.errors != "clustered")
    throw rl::InvalidArgument("--cluster gives clustered errors, so leave out --errors " + flags.errors);
  if ((flags.lags || !flags.time.empty()) && !flags.is_newey_west())
    throw rl::InvalidArgument(concat(flags.lags ? "--lags" : "--time", " needs --errors newey-west"));
  if (flags.lags && !flags.cluster.empty())
    throw rl::InvalidArgument("--cluster gives clustered errors, so leave out --lags");
  if (flags.endogenous.empty() != flags.instruments.empty())
    throw rl::InvalidArgument("--endogenous and --instruments need each other");
  if (flags.has_instruments() && flags.model != "least-squares") refuse(flags, "--endogenous");
  if (flags.basis && !flags.is_additive()) throw rl::InvalidArgument("--basis needs --smooth");
  if (flags.marginal_effects && !flags.interactions.empty())
    throw rl::InvalidArgument("--marginal-effects moves one feature at a time, so it does not go with --interaction");
  if (!flags.weighting.empty() && flags.weights.empty()) throw rl::InvalidArgument("--weighting needs --weights");
  if (flags.is_additive()) check_additive(flags);
  check_outputs(flags);
  if (!flags.plot.empty()) check_gnuplot();
}

/// For a lambda that is left out. Where the rows are too few to be folded, the library's default serves.
Fitted fit_by_search(Flags flags, Prepared& prepared) {
  Problem& problem = prepared.problem;
  standardize(prepared, flags.standardize);
  const Fitter fit = models().at(flags.model);
  flags.lambda = "cv";
  try {
    return fit(flags, problem);
  } catch (const rl::InvalidArgument& error) {
    if (!names_setting(error.parts(), "folds")) throw;
  }
  problem.options.warn("there are too few rows, or too few of some class, to choose lambda by cross-validation");
  flags.lambda.clear();
  return fit(flags, problem);
}

Fitted fit_loaded(const Flags& flags, Prepared& prepared) {
  Problem& problem = prepared.problem;
  problem.options.on_progress =
      status_line().listener(is_stochastic(flags) ? flags.epochs.value_or(rl::SGD{}.epochs) : 0);
  status_line().begin("fitting");
  if (flags.searches_by_default() && !flags.asks_for_errors()) return fit_by_search(flags, prepared);
  // Without a penalty, standardizing changes nothing.
  if (auto fitted = fit_with_table(flags, problem)) return std::move(*fitted);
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

/// `start` is set once the file is read.
Fitted fit_file(const Flags& flags, Prepared& prepared, std::chrono::steady_clock::time_point& start) {
  const bool is_plain_logistic = flags.model == "logistic" && flags.lambda.empty() && !flags.l1_ratio;
  if (flags.stream) return is_plain_logistic ? stream_logistic(flags, prepared) : fit_stream(flags, prepared);
  Input input = read_input(flags);
  load(flags, input, prepared);
  start = std::chrono::steady_clock::now();
  if (is_plain_logistic) return fit_logistic(flags, input, prepared);
  input = rl::LibsvmData{};  // frees the text
  return fit_loaded(flags, prepared);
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

/// The text of the file for the whole way from a table to a prediction.
std::string model_file(rl::AnyModel model, const Prepared& prepared, const Fitted& fitted) {
  if (prepared.scaling) model = model.after(*prepared.scaling);
  if (prepared.selection) model = model.after(*prepared.selection);
  const bool is_mixed = std::holds_alternative<rl::MixedMatrix>(prepared.problem.X);
  if (prepared.columns)
    model = is_mixed ? model.after(rl::MixedMap(*prepared.columns)) : model.after(*prepared.columns);
  if (!prepared.typical.empty()) {
    std::vector<rl::InputColumn> columns = model.columns();
    for (rl::InputColumn& column : columns) column.typical = prepared.typical.at(column.name);
    model = model.with_columns(columns);
  }
  Json file = Json::parse(rl::to_json(model, prepared.info));
  Json& last = last_step(file);
  if (fitted.choice && !fitted.choice->start.empty()) {
    const rl::ErrorCurve& curve = fitted.choice->curve;
    last["lambda"] = fitted.choice->lambda;
    last["curve"] = {{"lambdas", curve.lambdas}, {"errors", curve.errors}, {"standard_errors", curve.standard_errors}};
  }
  return file.dump() + '\n';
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
  const bool is_good = fitted.report.status == rl::Status::converged || fitted.report.status == rl::Status::completed;
  if (flags.json && is_good && !flags.stream && !fitted.deviance)
    fitted.deviance = deviance_of(flags, prepared.problem, model);
  const std::string file = !flags.model_file.empty() && is_good ? model_file(model, prepared, fitted) : "";
  if (!file.empty()) write_output(flags.model_file, file);
  std::string picture;
  if (!flags.plot.empty())
    without_interruption([&] { picture = plot(flags, prepared, fitted, model); });  // it makes a folder
  if (!flags.plot.empty()) write_output(flags.plot, picture);
  status_line().clear();

  if (prepared.dropped > 0)
    note(concat("dropped ", prepared.dropped, " of ", prepared.rows + prepared.dropped, " rows as incomplete"));
  if (flags.missing == "impute") note(concat("imputed ", prepared.imputed, prepared.imputed == 1 ? " cell" : " cells"));
  if (!flags.model_file.empty() && !is_good) prepared.notes.emplace_back(flags.model_file + " was not written");
  std::set<std::string> said;
  for (const rl::Message& message : prepared.notes) {
    if (const std::string text = worded(message.parts(), flags, prepared); said.insert(text).second) note(text);
  }
  std::ostream& out = is_standard_output(flags.model_file) || is_standard_output(flags.plot) ? std::cerr : std::cout;
  out << without_controls(flags.json ? json_report(flags, prepared, fitted)
                                     : text_report(flags, prepared, fitted, model.class_names(), time.count()));
  return is_good ? 0 : 2;
}

}  // namespace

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
