// The command `fit`.

#include <ridgeline/optim/sgd.hpp>

#include "gnuplot.hpp"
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
  if (flags.errors == "clustered" && flags.cluster.empty())
    throw rl::InvalidArgument("--errors clustered needs --cluster");
  if (!flags.cluster.empty() && !flags.errors.empty() && flags.errors != "clustered")
    throw rl::InvalidArgument("--cluster gives clustered errors, so leave out --errors " + flags.errors);
  if (!flags.weighting.empty() && flags.weights.empty()) throw rl::InvalidArgument("--weighting needs --weights");
  for (const auto& [flag, output] : {std::pair("--output", flags.model_file), std::pair("--plot", flags.plot)}) {
    if (std::error_code absent; std::filesystem::equivalent(path_of(flags.file), path_of(output), absent))
      throw rl::InvalidArgument(concat(flag, " would overwrite the data"));
  }
  if (flags.plot.empty()) return;
  if (comparable_form(path_of(flags.plot).extension().string()) != ".svg" || flags.plot == flags.model_file)
    throw rl::InvalidArgument("--plot needs a file of its own, whose name ends in .svg");
  check_gnuplot();
}

Fitted fit_loaded(const Flags& flags, Prepared& prepared) {
  Problem& problem = prepared.problem;
  problem.options.on_progress =
      status_line().listener(is_stochastic(flags) ? flags.epochs.value_or(rl::SGD{}.epochs) : 0);
  status_line().begin("fitting");
  // Without a penalty, standardizing changes nothing.
  if (auto fitted = fit_with_table(flags, problem)) return std::move(*fitted);
  const auto standardize = [&](auto& X) {
    X = prepared.scaling.emplace(rl::Standardizer{}.fit(X, {.weights = problem.options.weights})).transform(X);
  };
  if (flags.standardize) std::visit(standardize, problem.X);
  return models().at(flags.model)(flags, problem);
}

/// Twice the summed loss, for the models whose loss is a negative log likelihood.
std::optional<double> deviance_of(const Flags& flags, const Problem& problem, const rl::AnyModel& model) {
  const Names others{"least-squares", "ridge", "lasso", "elastic-net", "logistic", "softmax"};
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

int fit_and_report(const Flags& flags, Prepared& prepared) {
  if (!flags.stream) load(flags, prepared);
  const auto start = std::chrono::steady_clock::now();
  Fitted fitted = flags.stream ? fit_stream(flags, prepared) : fit_loaded(flags, prepared);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  status_line().begin("writing");
  const rl::AnyModel model = rl::parse_model(fitted.json);
  const bool is_good = fitted.report.status == rl::Status::converged || fitted.report.status == rl::Status::completed;
  if (flags.json && is_good && !flags.stream && !fitted.deviance)
    fitted.deviance = deviance_of(flags, prepared.problem, model);
  const std::string file = !flags.model_file.empty() && is_good ? model_file(model, prepared, fitted) : "";
  without_interruption([&] {
    if (!flags.plot.empty()) rl::write_file(path_of(flags.plot), plot(flags, prepared, fitted, model));
    if (!file.empty()) rl::write_file(path_of(flags.model_file), file);
  });
  status_line().clear();

  if (prepared.dropped > 0)
    note(concat("dropped ", prepared.dropped, " of ", prepared.rows + prepared.dropped, " rows as incomplete"));
  if (flags.missing == "impute") note(concat("imputed ", prepared.imputed, prepared.imputed == 1 ? " cell" : " cells"));
  if (!flags.model_file.empty() && !is_good) prepared.notes.emplace_back(flags.model_file + " was not written");
  std::set<std::string> said;
  for (const rl::Message& message : prepared.notes) {
    if (const std::string text = worded(message.parts(), flags, prepared); said.insert(text).second) note(text);
  }
  flags.json ? print_json(flags, prepared, fitted)
             : print_text(flags, prepared, fitted, model.class_names(), time.count());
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
