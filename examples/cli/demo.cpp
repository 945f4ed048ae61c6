#include "demo.hpp"

#include <cstdio>

#include "models.hpp"
#include "table.hpp"

namespace cli {
namespace {

struct Choice {
  const char* model;
  std::optional<double> lambda;
};

/// Holds out every fourth row, standardizes by the others, and prints the models side by side.
void compare(const char* title, const Table& table, const std::vector<Choice>& choices) {
  std::vector<Eigen::Index> train;
  std::vector<Eigen::Index> test;
  for (Eigen::Index i = 0; i < table.X.rows(); ++i) (i % 4 == 3 ? test : train).push_back(i);
  const auto columns = Eigen::seqN(0, table.X.cols());
  Eigen::MatrixXd X = table.X.rowwise() - table.X(train, columns).colwise().mean();
  const Eigen::RowVectorXd deviation = X(train, columns).array().square().colwise().mean().sqrt();
  X.array().rowwise() /= deviation.array();

  std::vector<Fitted> models;
  models.reserve(choices.size());
  for (const Choice& choice : choices) {
    models.push_back(fit_model(choice.model, choice.lambda, X(train, columns), table.y(train)));
  }

  const auto row = [&](const char* label, const char* format, const auto& value) {
    std::printf("  %-24s", label);
    for (std::size_t m = 0; m < models.size(); ++m) std::printf(format, value(m));
    std::printf("\n");
  };
  std::printf("%s\n%zu rows fitted and %zu held out; coefficients are per standard deviation.\n\n", title, train.size(),
              test.size());
  row("", "%15s", [&](auto m) { return choices[m].model; });
  row("lambda", "%15g", [&](auto m) { return choices[m].lambda.value_or(0); });
  row("(intercept)", "%15.3f", [&](auto m) { return models[m].intercept[0]; });
  for (Eigen::Index j = 0; j < X.cols(); ++j) {
    row(table.features[j].c_str(), "%15.3f", [&](auto m) { return models[m].coef(j, 0); });
  }
  std::printf("\n");
  row(models[0].classes.empty() ? "held-out R^2" : "held-out accuracy", "%15.3f",
      [&](auto m) { return score(models[m], X(test, columns), table.y(test)); });
  row("status", "%15s", [&](auto m) { return to_string(models[m].report.status).data(); });
  row("time", "%12.2f ms", [&](auto m) { return 1e3 * models[m].seconds; });
  std::printf("\n");
}

}  // namespace

void run_demo() {
  const std::string data = RIDGELINE_EXAMPLE_DATA;
  compare("Diabetes: how far the disease progresses in a year (Efron and others, 2004)",
          read_table(data + "/diabetes.csv", "progression"),
          {{"least-squares", {}}, {"ridge", 30}, {"lasso", 3}, {"elastic-net", 0.2}});
  compare("Wisconsin breast cancer: is the tumour malignant? (Wolberg, Street and Mangasarian, 1995)",
          read_table(data + "/breast_cancer.csv", "malignant"), {{"logistic", 1e-2}});
  std::printf("Try a file of your own:\n  examples/run.sh fit FILE.csv --target COLUMN --model ridge\n");
}

}  // namespace cli
