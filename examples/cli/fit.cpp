#include <chrono>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/optim/sgd.hpp>

#include "program.hpp"
#include "progress_bar.hpp"

namespace cli {
namespace {

void prepare(const Flags& flags, rl::Table table, Prepared& out) {
  out.notes = table.notes();
  rl::ColumnEncoder encoder = encoder_of(flags);
  rl::Names needed{flags.target};  // these are never imputed
  if (!flags.weights.empty()) needed.push_back(flags.weights);
  encoder.drop.insert(encoder.drop.end(), needed.begin(), needed.end());
  for (const std::string& name : flags.missing == "drop" ? table.names() : rl::Names()) {
    if (std::count(flags.drop.begin(), flags.drop.end(), name) == 0) needed.push_back(name);
  }
  const Eigen::Index all = table.rows();
  rl::Names as_text = flags.categorical;
  if (classifiers().contains(flags.model)) as_text.push_back(flags.target);  // a word among its numbers may be a class
  if (flags.missing != "error") table = table.complete_rows(needed, as_text);
  out.dropped = all - table.rows();

  const bool is_text = !table.is_numeric(flags.target) ||
                       std::count(flags.categorical.begin(), flags.categorical.end(), flags.target) > 0;
  if (is_text && classifiers().contains(flags.model))
    out.problem.y = table.labels(flags.target);
  else
    out.problem.y = table.numbers(flags.target);
  if (!flags.weights.empty()) out.problem.options.weights = table.numbers(flags.weights);
  out.columns = encoder.fit(table, out.problem.options);
  out.problem.X = out.columns->transform(table);
  out.problem.features = out.columns->names();
  out.info.target = flags.target;
}

void prepare(const Flags& /*flags*/, rl::LibsvmData data, Prepared& out) {
  out.problem.features = libsvm_names(data.X.cols(), data.first_index);
  out.problem.X.emplace<Sparse>().swap(data.X);
  out.problem.y = std::move(data.y);
  out.info.first_index = data.first_index;
}

void load(const Flags& flags, Prepared& out) {
  std::visit([&](auto&& input) { prepare(flags, std::forward<decltype(input)>(input), out); }, read_input(flags));
  out.rows = std::visit([](const auto& X) { return X.rows(); }, out.problem.X);
  const auto standardize = [&](auto& X) {
    X = out.scaling.emplace(rl::Standardizer{}.fit(X, out.problem.options)).transform(X);
  };
  if (flags.standardize) std::visit(standardize, out.problem.X);
}

Fitted fit_loaded(const Flags& flags, Problem& problem, bool is_stochastic) {
  Fitters fitters = regressors();
  fitters.merge(classifiers());
  fitters.merge(kernel_models());
  ProgressBar bar(is_stochastic ? flags.epochs.value_or(rl::SGD{}.epochs) : 0);
  problem.options.on_iteration = bar.callback();
  return fitters.at(flags.model)(flags, problem);
}

/// The coefficients for the features as the file has them, with the intercepts in a first row.
Eigen::MatrixXd in_file_units(const rl::Start& linear, const std::optional<rl::ScalingMap>& scaling) {
  Eigen::MatrixXd W(linear.coef().rows() + 1, linear.coef().cols());
  W << linear.intercept().transpose(), linear.coef();
  for (Eigen::Index k = 0; scaling && k < W.cols(); ++k) {
    auto coef = W.col(k).tail(W.rows() - 1);
    coef.array() /= scaling->scale().array();
    W(0, k) -= coef.dot(scaling->center());
  }
  return W;
}

void print_json(const Problem& problem, const Fitted& fitted, const Eigen::MatrixXd& W, Eigen::Index rows) {
  nlohmann::ordered_json out{{"features", problem.features}};
  for (Eigen::Index k = 0; k < W.cols(); ++k) {
    out["coef"].push_back(std::vector<double>(&W(0, k) + 1, &W(0, k) + W.rows()));
    out["intercept"].push_back(W(0, k));
  }
  for (const char* key : {"coef", "intercept"}) {
    if (W.cols() == 1) out[key] = nlohmann::ordered_json(out[key][0]);
  }
  if (auto model = nlohmann::ordered_json::parse(fitted.json)["model"]; model.contains("classes"))
    out["classes"] = model["classes"];
  if (fitted.chosen_lambda) out["lambda"] = *fitted.chosen_lambda;
  out["status"] = to_string(fitted.report.status);
  out["rows"] = rows;
  std::puts(out.dump().c_str());
}

/// Of many features, the first that have a coefficient.
void print_coefficients(const rl::Names& features, const Eigen::MatrixXd& W, const rl::Names& classes) {
  constexpr Eigen::Index most = 100;
  std::vector<Eigen::Index> shown{0};
  std::size_t width = 11;
  for (Eigen::Index j = 1; j < W.rows() && std::ssize(shown) <= most; ++j) {
    if (W.rows() > most && W.row(j).isZero(0)) continue;
    shown.push_back(j);
    width = std::max(width, features[j - 1].size());
  }
  const auto label = [&](const std::string& text) { std::printf("%-*s", static_cast<int>(width), text.c_str()); };
  if (W.cols() > 1) {
    label("(class)");
    for (const std::string& name : classes) std::printf("  %14s", name.c_str());
    std::printf("\n");
  }
  for (const Eigen::Index j : shown) {
    label(j == 0 ? "(intercept)" : features[j - 1]);
    for (const double value : W.row(j)) std::printf("  %14.8g", value);
    std::printf("\n");
  }
  if (std::ssize(shown) < W.rows()) std::printf("... and %td more, which --json lists\n", W.rows() - std::ssize(shown));
  if (W.cols() == 1 && !classes.empty())
    std::printf("A positive score means %s, and a negative one %s.\n", classes[1].c_str(), classes[0].c_str());
}

}  // namespace

int run_fit(const Flags& flags) {
  const bool is_stochastic =
      std::set<std::string>{"sgd", "momentum", "adagrad", "rmsprop", "adam"}.contains(flags.optimizer);
  if (!is_stochastic && (flags.epochs || flags.learning_rate))
    throw rl::InvalidArgument("--epochs and --learning-rate need a stochastic --optimizer");
  if (!is_stochastic && flags.optimizer != "auto" && (flags.model == "svm" || flags.model == "absolute")) {
    throw rl::InvalidArgument("this model's loss has a kink, so it needs auto or a stochastic --optimizer");
  }
  if (std::error_code absent; std::filesystem::equivalent(path_of(flags.file), path_of(flags.model_file), absent))
    throw rl::InvalidArgument("--output would overwrite the data");
  Prepared prepared;
  prepared.problem.options.warn = [&](std::string_view message) { prepared.notes.emplace_back(message); };
  const Problem& problem = prepared.problem;
  if (!flags.stream) load(flags, prepared);
  const auto start = std::chrono::steady_clock::now();
  const Fitted fitted = flags.stream ? fit_stream(flags, prepared) : fit_loaded(flags, prepared.problem, is_stochastic);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  const Eigen::Index rows = prepared.rows;
  if (prepared.dropped > 0)
    note("dropped " + std::to_string(prepared.dropped) + " of " + std::to_string(rows + prepared.dropped) +
         " rows as incomplete");

  rl::AnyModel model = rl::parse_model(fitted.json);
  if (prepared.scaling) model = model.after(*prepared.scaling);
  if (prepared.columns) model = model.after(*prepared.columns);
  const rl::Report& report = fitted.report;
  const bool is_good = report.status == rl::Status::converged || report.status == rl::Status::completed;
  if (!flags.model_file.empty() && is_good) rl::save(path_of(flags.model_file), model, prepared.info);
  if (!flags.model_file.empty() && !is_good) prepared.notes.push_back(flags.model_file + " was not written");
  for (const std::string& text : prepared.notes) note(text);

  const Eigen::MatrixXd W = fitted.linear.empty() ? Eigen::MatrixXd() : in_file_units(fitted.linear, prepared.scaling);
  if (flags.json) {
    print_json(problem, fitted, W, rows);
    return is_good ? 0 : 2;
  }
  if (!fitted.table.empty())
    std::fputs(fitted.table.c_str(), stdout);
  else if (W.size() > 0)
    print_coefficients(problem.features, W, model.class_names());
  std::printf("\n%td rows; %s (%s, %d iterations, %.2f ms)\n", rows, std::string(to_string(report.status)).c_str(),
              report.solver.c_str(), report.iterations, time.count());
  if (fitted.chosen_lambda) std::printf("Cross-validation chose lambda = %g.\n", *fitted.chosen_lambda);
  if (report.rank && *report.rank < std::ssize(problem.features)) {
    std::printf("The features have rank %td of %zu: these are the coefficients of least norm.\n", *report.rank,
                problem.features.size());
  }
  return is_good ? 0 : 2;
}

}  // namespace cli
