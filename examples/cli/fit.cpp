// The command `fit`.

#include <iostream>
#include <ridgeline/optim/sgd.hpp>
#include <ridgeline/selection/train_test_split.hpp>

#include "evaluation.hpp"
#include "gnuplot.hpp"
#include "outputs.hpp"
#include "scoring.hpp"
#include "status_line.hpp"

namespace cli {
namespace {

bool is_stochastic(const Flags& flags) {
  return contains({"sgd", "momentum", "adagrad", "rmsprop", "adam"}, flags.optimizer);
}

void check_validation(const Flags& flags) {
  if (flags.holdout && !(*flags.holdout > 0 && *flags.holdout < 1))
    throw rl::InvalidArgument("--holdout is a share of the rows, between 0 and 1");
  if (flags.stream && (flags.holdout || flags.folds || !flags.group.empty() || !flags.time.empty()))
    throw rl::InvalidArgument("--stream fits all rows once, so it takes no --holdout, --folds, --group or --time");
  Flags without = flags;
  without.holdout.reset();
  if (flags.folds && !without.validates()) throw rl::InvalidArgument("--folds needs --lambda cv");
  if (!flags.group.empty() && !flags.validates()) throw rl::InvalidArgument("--group needs --holdout or --lambda cv");
  if (!flags.time.empty() && !flags.validates() && !flags.is_newey_west())
    throw rl::InvalidArgument("--time needs --errors newey-west, --holdout or --lambda cv");
  if (!flags.group.empty() && !flags.time.empty() && !flags.is_newey_west())
    throw rl::InvalidArgument("rows are left out by --group or by --time, so give only one");
  if (!flags.positive.empty() && !flags.holdout) throw rl::InvalidArgument("--positive needs --holdout");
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
  if (flags.lags && !flags.is_newey_west()) throw rl::InvalidArgument("--lags needs --errors newey-west");
  if (!flags.text.empty() && (flags.stream || flags.is_additive() || flags.asks_for_errors()))
    throw rl::InvalidArgument("--text does not go with --stream, standard errors, curves or random effects");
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
  check_validation(flags);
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
    if (flags.folds || !names_setting(error.parts(), "folds")) throw;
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

/// The whole way from a table to a prediction.
rl::AnyModel whole_model(rl::AnyModel model, const Prepared& prepared) {
  if (prepared.scaling) model = model.after(*prepared.scaling);
  if (prepared.selection) model = model.after(*prepared.selection);
  if (prepared.columns) {
    const rl::ColumnMap& map = *prepared.columns;
    model = std::holds_alternative<rl::MixedMatrix>(prepared.problem.X) ? model.after(rl::MixedMap(map))
            : std::holds_alternative<Sparse>(prepared.problem.X)        ? model.after(rl::SparseMap(map))
                                                                        : model.after(map);
  }
  if (!prepared.typical.empty()) {
    std::vector<rl::InputColumn> columns = model.columns();
    for (rl::InputColumn& column : columns) {
      if (!column.words) column.typical = prepared.typical.at(column.name);
    }
    model = model.with_columns(columns);
  }
  return model.with_info(prepared.info);
}

bool is_good(const rl::Report& report) {
  return report.status == rl::Status::converged || report.status == rl::Status::completed;
}

bool is_plain_logistic(const Flags& flags) {
  return flags.model == "logistic" && flags.lambda.empty() && !flags.has_penalty();
}

/// For an `input` that has been loaded.
Fitted fit_input(const Flags& flags, Input input, Prepared& prepared) {
  if (is_plain_logistic(flags)) return fit_logistic(flags, input, prepared);
  input = rl::LibsvmData{};  // frees the text
  return fit_loaded(flags, prepared);
}

Input some_rows(const Input& input, const Prepared& prepared, const Indices& rows) {
  if (prepared.table) return prepared.table->take_rows(rows);
  const auto& data = std::get<rl::LibsvmData>(input);
  return rl::LibsvmData{rl::take_rows(data.X, rows), rl::take_rows(data.y, rows),
                        data.groups.empty() ? data.groups : rl::take_rows(data.groups, rows), data.first_index};
}

/// Does the whole job anew without some rows, and scores those.
Evaluation score_held_out(Flags flags, const Input& input, const Prepared& whole) {
  const rl::Split split = held_out_rows(flags, whole);
  flags.ignore_unseen = true;
  flags.model_file = flags.plot = "";
  Prepared own;
  own.problem.options.warn = [](const rl::Message&) {};
  try {
    Input training = some_rows(input, whole, split.train);
    load(flags, training, own);
    const Fitted fitted = fit_input(flags, std::move(training), own);
    if (!is_good(fitted.report))
      whole.problem.options.warn(concat("the fit that --holdout scored ended as ", to_string(fitted.report.status)));
    own.info.stratum_names = whole.info.stratum_names;
    const Rows rows = rows_for(flags, whole_model(rl::parse_model(fitted.json), own),
                               some_rows(input, whole, split.test), Use::scores);
    return evaluate(flags, rows);
  } catch (const rl::Error& error) {
    throw rl::Error("with rows held out, " + worded(error.parts(), flags, own));
  }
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

std::string model_file(const rl::AnyModel& model, const Prepared& prepared, const Fitted& fitted) {
  Json file = Json::parse(rl::to_json(whole_model(model, prepared)));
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
