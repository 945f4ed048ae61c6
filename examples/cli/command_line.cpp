#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include "columns.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using Choices = std::vector<std::string>;

void add_input(CLI::App& command, Flags& flags) {
  rl::CsvOptions& csv = flags.csv;
  command.add_option("file", flags.file, "A CSV or LIBSVM file, or - for stdin")->required();
  CLI::App& file = *command.add_option_group("File", "Worked out from the file unless given");
  const auto add_character = [&](const char* name, std::optional<char>& setting, const char* help) {
    const auto set = [name, &setting](const std::string& text) {
      if (text.size() != 1 && text != "tab") throw CLI::ValidationError(name, "it must be one character, or tab");
      setting = text == "tab" ? '\t' : text[0];
    };
    file.add_option_function<std::string>(name, set, help);
  };
  file.add_option("--format", flags.format)->check(CLI::IsMember({"csv", "libsvm"}));
  add_character("--delimiter", csv.delimiter, "A character, or tab");
  add_character("--decimal", csv.decimal, "The decimal mark: . or ,");
  file.add_option("--header", csv.header, "yes or no; without one, the columns are named 1, 2, ...");
  file.add_option("--skip", csv.skip, "The number of lines above the table");
  file.add_option("--rows", csv.rows, "The table ends after this many rows");
  file.add_option("--units", csv.units, "yes or no: whether the row below the header holds units");
  file.add_option("--encoding", csv.encoding, "Such as WINDOWS-1252; by default UTF-8, or what a byte order mark says");
  file.add_option("--date-format", flags.date_format, "As for strptime, such as %d/%m/%Y");
  file.add_option("--ignore-case", csv.ignore_case, "yes or no: whether the categories West and WEST are the same");
  const auto set_flagged = [&csv](const std::string& word) {
    csv.flagged = word == "number" ? rl::Flagged::number : rl::Flagged::missing;
  };
  file.add_option_function<std::string>("--flagged", set_flagged, "What a number with a mark, such as 40.5#, is")
      ->check(CLI::IsMember({"number", "missing"}));
  file.add_option("--quotes", csv.quotes, "no, if quotes are plain characters");
  const auto set_missing = [&csv](const Choices& spellings) {
    csv.missing = spellings;
    csv.missing.emplace_back();
  };
  file.add_option_function<Choices>("--na", set_missing, "The spellings of a missing value, besides an empty cell")
      ->option_text("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
}

/// One that may be given again, and takes one word each time.
void add_list(CLI::App& group, const char* name, Choices& list, const char* type, const char* help) {
  group.add_option(name, list, help)->option_text(type)->allow_extra_args(false);
}

void add_missing(CLI::App& command, Flags& flags, const Choices& choices, const char* help) {
  const auto set = [&flags](const std::string& word) {
    flags.flags_missing = word == "flag";
    flags.missing = flags.flags_missing ? "impute" : word;
  };
  command.add_option_function<std::string>("--missing", set, help)->check(CLI::IsMember(choices));
}

void add_columns(CLI::App& group, Flags& flags) {
  const auto add_column = [&](const char* name, std::string& column, const char* help) {
    group.add_option(name, column, help)->type_name("COLUMN");
  };
  add_column("--target", flags.target, "The column to predict");
  add_column("--weights", flags.weights, "Weighs the rows, as the number of claims does their mean size");
  add_column("--offset", flags.offset, "Is added to each row's score, here and in predictions");
  add_column("--exposure", flags.exposure, "The same for its logarithm, as with the years behind a count of claims");
  add_column("--event", flags.event,
             "For cox, whose target is the time: 1 or yes if the event came then, or give COLUMN=VALUE");
  add_column("--entry", flags.entry, "For cox: the time after which a row was first at risk");
  add_column("--strata", flags.strata, "For cox: categories that each have a baseline hazard of their own");
  add_list(group, "--features", flags.features, "A,B", "Use only these columns, and those that other flags name");
  add_list(group, "--drop", flags.drop, "A,B", "Columns to leave out");
  add_list(group, "--categorical", flags.categorical, "A,B", "Columns whose numbers or dates are categories");
  add_list(group, "--log", flags.log, "A,B", "Features to take by their logarithms");
  add_list(group, "--text", flags.text, "A,B", "Columns of sentences, whose words become features");
  add_list(group, "--base", flags.base, "COLUMN=LEVEL",
           "The category that the others are compared with; by default the first");

  add_list(group, "--interaction", flags.interactions, "A:B", "Add the products of two columns, numbers or categories");
  add_missing(group, flags, {"error", "drop", "impute", "flag"},
              "For a row with a missing value or a stray word; by default an error.\n"
              "flag imputes, and adds a feature that marks the gap");
  group.add_flag("--ignore-unseen", flags.ignore_unseen,
                 "Let a model without a penalty take a category that it has not seen for the base");
}

void add_settings(CLI::App& group, Flags& flags) {
  Choices names;
  for (const auto& entry : models()) names.push_back(entry.first);
  group.add_option("--model", flags.model)
      ->required()
      ->check(CLI::IsMember(names).description(""))
      ->description(
          "For numbers: least-squares, ridge, lasso, elastic-net, huber, absolute, quantile,\n"
          "  bayesian-linear, kernel-ridge, gaussian-process, sparse-gaussian-process\n"
          "For counts: poisson, negative-binomial. For amounts: gamma, or with zeros tweedie\n"
          "For the time to an event: cox. For classes that have an order: ordinal\n"
          "For two classes: logistic, probit, bayesian-logistic. For any number: softmax, sparsemax, svm,\n"
          "  perceptron, lda, bernoulli-nb, multinomial-nb, poisson-nb, exponential-nb,\n"
          "  gaussian-process-classifier");
  group
      .add_option("--lambda", flags.lambda,
                  "The penalty's strength, or cv to choose it by cross-validation. A model that needs a\n"
                  "penalty chooses it so by default, per standard deviation")
      ->type_name("NUMBER|cv");
  group.add_option("--l1-ratio", flags.l1_ratio, "The penalty's L1 share, which sets coefficients to zero");
  group.add_flag("--standardize", flags.standardize, "Penalize features per standard deviation");
  group.add_option("--power", flags.power, "Of tweedie, from 1 to 2; by default 1.5");
  group.add_option("--theta", flags.theta,
                   "Of negative-binomial, whose variance is mean + mean^2 / theta; by default estimated");
  group.add_option("--delta", flags.delta, "Of huber: residuals beyond it count linearly; by default estimated");
  group.add_option("--quantile", flags.quantile, "Of quantile, between 0 and 1; by default 0.5");
  group.add_option("--order", flags.order, "Of ordinal: the classes from the lowest, unless they are numbers")
      ->option_text("A,B,C")
      ->delimiter(',')
      ->allow_extra_args(false);
  group.add_option("--length-scale", flags.length_scale,
                   "Of a kernel; by default each column gets its own, from the data");
  group.add_option("--inducing", flags.inducing, "The points of sparse-gaussian-process; by default 512")
      ->check(CLI::PositiveNumber.description(""));
  group
      .add_option("--centers", flags.centers, "Of kernel-ridge on many rows: the number that its function is built on")
      ->check(CLI::PositiveNumber.description(""));
  group.add_flag("--balanced", flags.balanced, "Give every class the same total weight");
  group.add_option("--optimizer", flags.optimizer)
      ->check(CLI::IsMember({"auto", "gradient-descent", "proximal-gradient", "newton", "lbfgs", "sgd", "momentum",
                             "adagrad", "rmsprop", "adam"}));
  group.add_option("--learning-rate", flags.learning_rate, "Of a stochastic optimizer");
  group.add_option("--epochs", flags.epochs, "Of a stochastic optimizer");
}

void add_curves(CLI::App& group, Flags& flags) {
  add_list(group, "--smooth", flags.smooth, "A,B|all",
           "Numbers that get a curve; all is those with over 10 distinct values");
  add_list(group, "--increasing", flags.increasing, "A,B", "Numbers that get a curve which never falls");
  add_list(group, "--decreasing", flags.decreasing, "A,B", "Numbers that get a curve which never rises");
  group.add_option("--basis", flags.basis, "The knots of every curve; by default as many as each needs");
  add_list(group, "--random", flags.random, "A,B",
           "Categories that get random effects; with A:NUMBER, random slopes too");
}

void add_errors(CLI::App& group, Flags& flags) {
  group.add_option("--errors", flags.errors, "By default classical; robust is hc1")
      ->check(CLI::IsMember({"classical", "robust", "hc0", "hc1", "hc2", "hc3", "clustered", "newey-west"}));
  add_list(group, "--cluster", flags.cluster, "A,B",
           "Cluster the errors by one column or two, which are then no features");
  group.add_option("--lags", flags.lags, "Of newey-west; by default from the number of rows");

  add_list(group, "--endogenous", flags.endogenous, "A,B",
           "Features that are correlated with the noise, for two-stage least squares");
  add_list(group, "--instruments", flags.instruments, "A,B", "Columns that affect the target only through those");
  group.add_flag("--marginal-effects", flags.marginal_effects, "Add each feature's average effect on the mean");
  add_list(group, "--absorb", flags.absorb, "A,B", "Fixed effects: categories that are fitted, but not listed");
  group
      .add_option("--weighting", flags.weighting,
                  "Whether a weight repeats its row, or makes it more precise, as in R.\n"
                  "By default precision")
      ->check(CLI::IsMember({"frequency", "precision"}));
  group
      .add_option("--dispersion", flags.dispersion,
                  "Of counts; by default estimated if they clearly vary more than the model says")
      ->check(CLI::IsMember({"fixed", "estimated"}));
}

void add_validation(CLI::App& group, Flags& flags) {
  group.add_option("--holdout", flags.holdout, "Score this share of the rows by a fit to the others, and then fit all")
      ->type_name("SHARE");
  group.add_option("--folds", flags.folds, "Of the cross-validation that chooses lambda; by default 5")
      ->check(CLI::Range(2, 1000000).description(""));
  group.add_option("--group", flags.group, "Rows that share its value are left out together")->type_name("COLUMN");
  group
      .add_option("--time", flags.time, "Later rows are scored by earlier ones. It also orders the rows for newey-west")
      ->type_name("COLUMN");
  group.add_option("--positive", flags.positive, "The class that the held-out precision, recall and F1 are about");
}

void add_fit(CLI::App& fit, Flags& flags) {
  add_settings(*fit.add_option_group("Model"), flags);
  add_columns(*fit.add_option_group(
                  "Columns", "Every column that no flag names is a feature. Text becomes categories, and dates days."),
              flags);
  add_errors(*fit.add_option_group("Standard errors",
                                   "For least-squares, quantile, logistic, probit, ordinal, softmax, cox, counts and "
                                   "amounts, without a penalty."),
             flags);
  add_curves(
      *fit.add_option_group("Curves and random effects",
                            "For the same but quantile and softmax. Their smoothness and spread come from the data."),
      flags);
  add_validation(*fit.add_option_group("Validation",
                                       "A column of groups or times is no feature, unless another flag makes it one."),
                 flags);
  add_input(fit, flags);
  fit.add_option("--output,-o", flags.model_file, "The model file to write after a good fit, or - for stdout");
  fit.add_option("--plot", flags.plot, "Draw the fit with gnuplot")->type_name("FILE.svg");
  fit.add_flag("--json", flags.json, "Print one JSON object");
  fit.add_flag("--stream", flags.stream, "Read the file in chunks, for one that does not fit in memory");
  fit.footer(R"(Examples:
  ridgeline fit policies.csv --target claims --model poisson --exposure years --categorical zone -o frequency.json
  ridgeline fit claims.csv --target mean_size --model gamma --weights claims
  ridgeline fit trial.csv --target days --event died --model cox --strata centre --plot survival.svg
  ridgeline fit loans.csv --target default --model logistic --missing impute --smooth all --random state
  gzip -dc flights.csv.gz | ridgeline fit - --target delay --model least-squares --absorb plane,date --cluster plane

Exits with 0 after a good fit, 1 on bad input or lost output, and 2 if the fit did not converge.)");
}

/// For a word that follows a list, as in `--drop a b`, the right spelling.
std::optional<std::string> advice_on_lists(const Choices& arguments, const CLI::App& fit, const Flags& flags) {
  const Choices stray = fit.remaining(true);
  for (std::size_t at = 0; at + 1 < arguments.size(); ++at) {
    const std::size_t equals = arguments[at].find('=');
    const std::string flag = arguments[at].substr(0, equals);
    const bool takes_commas =
        contains({"--drop", "--categorical", "--absorb", "--na", "--smooth", "--increasing", "--decreasing", "--random",
                  "--cluster", "--endogenous", "--instruments", "--order", "--features", "--log", "--text"},
                 flag);
    if (!takes_commas && flag != "--base" && flag != "--interaction") continue;
    std::size_t next = equals == std::string::npos ? at + 2 : at + 1;
    Choices words{equals == std::string::npos ? arguments[at + 1] : arguments[at].substr(equals + 1)};
    // If the file comes later, the first such word was taken for it.
    std::error_code ignored;
    const auto is_stray = [&](const std::string& word) {
      return !word.starts_with('-') && !std::filesystem::exists(path_of(word), ignored) &&
             (contains(stray, word) || word == flags.file);
    };
    for (; next < arguments.size() && is_stray(arguments[next]); ++next) words.push_back(arguments[next]);
    if (words.size() == 1) continue;
    std::string spelling = flag + " ";
    for (std::string word : words) {
      word.erase(word.find_last_not_of(',') + 1);
      spelling += (spelling.back() == ' ' ? "" : takes_commas ? "," : " " + flag + " ") + for_shell(word);
    }
    return concat(in_quotes(words[1]), " was not expected after ", flag, ": write ", spelling);
  }
  return std::nullopt;
}

void add_saved_model(CLI::App& command, Flags& flags) {
  command.add_option("model", flags.model_file, "A model file")->required();
  add_input(command, flags);
  command.add_flag("--ignore-extra", flags.ignore_extra, "Ignore LIBSVM features that the model does not have");
  add_missing(command, flags, {"error", "drop", "impute"},
              "For a row with a missing value. drop keeps its place in the predictions, as NA; impute\n"
              "fills in the training mean or commonest category. By default, impute if the fit did");
}

void add_predict(CLI::App& predict, Flags& flags) {
  add_saved_model(predict, flags);
  add_list(predict, "--keep", flags.keep, "A,B", "Columns to copy to the output, before the predictions");
  predict.add_flag("--probabilities", flags.probabilities, "Add each class's probability");
  predict.add_option("--times", flags.times, "Of a Cox model: add the chance of no event by each of these times")
      ->option_text("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  CLI::Option* intervals = predict.add_flag("--intervals", flags.intervals,
                                            "Add an interval: for a new observation, or under a link for the mean");
  CLI::Option* residuals =
      predict.add_flag("--residuals", flags.residuals,
                       "Add each row's residual; with classical errors, its leverage and Cook's distance too");
  predict.add_option("--target", flags.target, "By default, the column that the model was fitted to")->needs(residuals);
  predict.add_option("--weights", flags.weights, "The column that weighed the rows in the fit")->needs(residuals);
  predict.add_option("--level", flags.level, "Of the intervals; by default 0.95")->needs(intervals);
}

void add_evaluate(CLI::App& evaluate, Flags& flags) {
  add_saved_model(evaluate, flags);
  evaluate.add_option("--target", flags.target, "By default, the column that the model was fitted to");
  evaluate.add_option("--weights", flags.weights, "The column that weighs the rows");
  evaluate.add_option("--positive", flags.positive, "The class that precision, recall and F1 are about");
  evaluate.add_flag("--json", flags.json, "Print one JSON object");
  evaluate.add_option("--plot", flags.plot, "Draw lift and calibration with gnuplot")->type_name("FILE.svg");
}

void add_export(CLI::App& to_c, Flags& flags) {
  to_c.add_option("model", flags.model_file, "A model file")->required();
  to_c.add_option("--name", flags.c_name, "What the header's names start with; by default model");
  to_c.add_flag("--float", flags.use_float, "Compute in float, wherever that keeps the digits");
  to_c.add_option("--output,-o", flags.header_file, "The file to write; by default stdout");
}

}  // namespace

Command parse_command_line(const std::vector<std::string>& arguments, Flags& flags) {
  CLI::App app("Fits and applies linear models with Ridgeline.", "ridgeline");
  app.require_subcommand(1);
  app.set_version_flag("--version", concat("ridgeline ", RIDGELINE_VERSION_MAJOR, ".", RIDGELINE_VERSION_MINOR, ".",
                                           RIDGELINE_VERSION_PATCH));
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "ridgeline: " + printable(error.what()) + " (see --help)\n";
  });
  CLI::App& fit = *app.add_subcommand("fit", "Fit a model to a file");
  CLI::App& predict =
      *app.add_subcommand("predict", "Write a saved model's predictions as CSV; columns are matched by name");
  CLI::App& evaluate = *app.add_subcommand("evaluate", "Score a saved model on a file");
  CLI::App& to_c = *app.add_subcommand("export", "Write a saved model as one C99 header");
  app.add_subcommand("demo", "Fit the models to bundled data");
  add_fit(fit, flags);
  add_predict(predict, flags);
  add_evaluate(evaluate, flags);
  add_export(to_c, flags);
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));  // CLI11 takes them from the back
  } catch (const CLI::ParseError& error) {
    const auto advice = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr
                            ? advice_on_lists(arguments, fit, flags)
                            : std::nullopt;
    if (advice) note(*advice);
    return !advice && app.exit(error) == 0 ? Command::answered : Command::refused;
  }
  return fit        ? Command::fit
         : predict  ? Command::predict
         : evaluate ? Command::evaluate
         : to_c     ? Command::to_c
                    : Command::demo;
}

}  // namespace cli
