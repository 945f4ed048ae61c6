// The example program: fits a model to a CSV file.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "demo.hpp"
#include "models.hpp"
#include "table.hpp"

namespace {

std::vector<double> list(const Eigen::VectorXd& v) { return {v.data(), v.data() + v.size()}; }

void print_json(const cli::Table& table, const cli::Fitted& model) {
  nlohmann::ordered_json out;
  out["features"] = table.features;
  if (model.coef.cols() == 1) {
    out["coef"] = list(model.coef.col(0));
    out["intercept"] = model.intercept[0];
  } else {
    for (Eigen::Index k = 0; k < model.coef.cols(); ++k) out["coef"].push_back(list(model.coef.col(k)));
    out["intercept"] = list(model.intercept);
  }
  if (!model.classes.empty()) out["classes"] = model.classes;
  out["status"] = to_string(model.report.status);
  out["rows"] = table.X.rows();
  std::puts(out.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).c_str());
}

void print_summary(const cli::Table& table, const cli::Fitted& model) {
  int width = 11;
  for (const std::string& name : table.features) width = std::max(width, static_cast<int>(name.size()));
  const auto row = [&](const char* label, const Eigen::VectorXd& values) {
    std::printf("%-*s", width, label);
    for (const double value : values) std::printf("  %14.8g", value);
    std::printf("\n");
  };
  if (model.coef.cols() > 1) row("(class)", Eigen::VectorXd::Map(model.classes.data(), model.coef.cols()));
  row("(intercept)", model.intercept);
  for (Eigen::Index j = 0; j < model.coef.rows(); ++j) row(table.features[j].c_str(), model.coef.row(j));

  const ridgeline::Report& report = model.report;
  std::printf("\n%td rows; %s (%s, %d iterations, %.2f ms)\n", table.X.rows(),
              std::string(to_string(report.status)).c_str(), report.solver.c_str(), report.iterations,
              1e3 * model.seconds);
  if (const double score = cli::score(model, table.X, table.y); std::isfinite(score)) {
    std::printf("%s on these rows: %.4f\n", model.classes.empty() ? "R^2" : "Accuracy", score);
  }
  if (!model.classes.empty() && model.coef.cols() == 1) {
    std::printf("A positive score means %g, and a negative one %g.\n", model.classes[1], model.classes[0]);
  }
  if (report.rank && *report.rank < table.X.cols()) {
    std::printf("The features have rank %td of %td: these are the coefficients of least norm.\n", *report.rank,
                table.X.cols());
  }
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Fits linear models with Ridgeline.", "ridgeline");
  app.require_subcommand(1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return std::string("ridgeline: ") + error.what() + " (see --help)\n";
  });
  app.add_subcommand("demo", "Fit the models to bundled data")->callback(cli::run_demo);

  std::string path;
  std::string target;
  std::string name;
  std::optional<double> lambda;
  bool json = false;
  int exit_code = 0;
  CLI::App* fit = app.add_subcommand("fit", "Fit a model to a numeric CSV file with a header");
  fit->add_option("file", path, "The CSV file")->required();
  fit->add_option("--target", target, "The column to predict; all others are features")->required();
  fit->add_option("--model", name, "The kind of model")->required()->check(CLI::IsMember(cli::model_names()));
  fit->add_option("--lambda", lambda, "The penalty's strength: by default the estimator's own");
  fit->add_flag("--json", json, "Print one JSON object");
  fit->footer("Exits with 0 after a good fit, 1 on bad input, and 2 if the fit ended short of its goal.");
  fit->callback([&] {
    const cli::Table table = cli::read_table(path, target);
    const cli::Fitted model = cli::fit_model(name, lambda, table.X, table.y);
    (json ? print_json : print_summary)(table, model);
    using enum ridgeline::Status;
    if (model.report.status != converged && model.report.status != completed) exit_code = 2;
  });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ridgeline: %s\n", error.what());
    return 1;
  }
  return exit_code;
}
