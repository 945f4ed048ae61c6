// The `ridgeline` program's command line.

#include <CLI/CLI.hpp>

#include "program.hpp"
#include "terminal.hpp"

namespace {

using Choices = std::vector<std::string>;

void add_input(CLI::App& command, cli::Flags& flags) {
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
  file.add_option("--encoding", csv.encoding, "Such as ISO-8859-2");
  file.add_option("--quotes", csv.quotes, "no, if quotes are plain characters");
  const auto set_missing = [&csv](const Choices& spellings) {
    csv.missing = spellings;
    csv.missing.emplace_back();
  };
  file.add_option_function<Choices>("--na", set_missing, "The spellings of a missing value, besides an empty cell")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_fit(CLI::App& fit, cli::Flags& flags) {
  Choices models;
  for (const cli::Fitters& kind : {cli::regressors(), cli::kernel_models(), cli::classifiers()}) {
    for (const auto& entry : kind) models.push_back(entry.first);
  }
  add_input(fit, flags);
  fit.add_option("--target", flags.target, "The column of a CSV file to predict");
  fit.add_option("--model", flags.model, "The kind of model")->required()->check(CLI::IsMember(models));
  fit.add_option("--lambda", flags.lambda, "The penalty's strength, or cv to choose it by cross-validation");
  fit.add_option("--l1-ratio", flags.l1_ratio, "The penalty's L1 share");
  fit.add_option("--length-scale", flags.length_scale, "Of a kernel");
  fit.add_flag("--standardize", flags.standardize, "Penalize features per standard deviation");
  fit.add_flag("--balanced", flags.balanced, "Give every class the same total weight");
  fit.add_option("--weights", flags.weights, "The column that weighs the rows");
  fit.add_option("--drop", flags.drop, "Columns to leave out")->delimiter(',')->allow_extra_args(false);
  fit.add_option("--categorical", flags.categorical, "Columns whose numbers are categories")
      ->delimiter(',')
      ->allow_extra_args(false);
  fit.add_option("--missing", flags.missing, "For a row with a missing value or a stray word")
      ->check(CLI::IsMember({"error", "drop", "impute"}));
  fit.add_flag("--ignore-unseen", flags.ignore_unseen,
               "Let the model take a category that it has not seen for the first");
  fit.add_option("--optimizer", flags.optimizer)
      ->check(CLI::IsMember({"auto", "gradient-descent", "proximal-gradient", "newton", "lbfgs", "sgd", "momentum",
                             "adagrad", "rmsprop", "adam"}));
  fit.add_option("--learning-rate", flags.learning_rate, "Of a stochastic optimizer");
  fit.add_option("--epochs", flags.epochs, "Of a stochastic optimizer");
  fit.add_flag("--stream", flags.stream, "Read the file in chunks, for one that does not fit in memory");
  fit.add_option("--output,-o", flags.model_file, "The model file to write after a good fit");
  fit.add_flag("--json", flags.json, "Print one JSON object");
  fit.footer("Exits with 0 after a good fit, 1 on bad input, and 2 if the fit ended short of its goal.");
}

void add_saved_model(CLI::App& command, cli::Flags& flags) {
  command.add_option("model", flags.model_file, "A model file")->required();
  add_input(command, flags);
  command.add_flag("--ignore-extra", flags.ignore_extra, "Ignore LIBSVM features that the model does not have");
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Fits and applies linear models with Ridgeline.", "ridgeline");
  app.require_subcommand(1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return std::string("ridgeline: ") + error.what() + " (see --help)\n";
  });
  cli::Flags flags;
  CLI::App& fit = *app.add_subcommand("fit", "Fit a model to a file");
  add_fit(fit, flags);

  CLI::App& predict =
      *app.add_subcommand("predict", "Write a saved model's predictions as CSV; columns are matched by name");
  add_saved_model(predict, flags);
  predict.add_flag("--probabilities", flags.probabilities, "Add each class's probability");
  CLI::Option* intervals = predict.add_flag("--intervals", flags.intervals, "Add an interval for a new observation");
  predict.add_option("--level", flags.level, "Of the intervals; by default 0.95")->needs(intervals);

  CLI::App& evaluate = *app.add_subcommand("evaluate", "Score a saved model on a file");
  add_saved_model(evaluate, flags);
  evaluate.add_option("--target", flags.target, "By default, the column that the model was fitted to");
  evaluate.add_option("--weights", flags.weights, "The column that weighs the rows");
  evaluate.add_flag("--json", flags.json, "Print one JSON object");

  app.add_subcommand("demo", "Fit the models to bundled data");
  try {
    const std::vector<std::string> arguments = cli::set_up_terminal(argc, argv);
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));  // CLI11 takes them from the back
    return fit        ? cli::run_fit(flags)
           : predict  ? cli::run_predict(flags)
           : evaluate ? cli::run_evaluate(flags)
                      : cli::run_demo();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    cli::note(error.what());
    return 1;
  }
}
