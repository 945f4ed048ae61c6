#include <chrono>
#include <ridgeline/features/standardizer.hpp>
#include <ridgeline/selection/metrics.hpp>
#include <ridgeline/selection/train_test_split.hpp>

#include "program.hpp"
#include "status_line.hpp"

namespace cli {
namespace {

struct Entry {
  const char* model;
  const char* lambda;
};

/// Holds out a quarter of the rows, standardizes by the others, and prints the models side by side.
void compare(const char* title, const char* file, const std::string& target, const Fitters& fitters,
             const std::vector<Entry>& entries) {
  const rl::Table table = rl::read_csv(std::string(RIDGELINE_EXAMPLE_DATA "/") + file);
  const rl::ColumnMap columns = rl::ColumnEncoder{.drop = {target}}.fit(table);
  const auto data = rl::train_test_split(columns.transform(table), table.numbers(target));
  const rl::ScalingMap scaling = rl::Standardizer{}.fit(data.X_train);
  const Problem problem{scaling.transform(data.X_train), data.y_train, columns.names(), {}, {}, {}};
  const bool classifies = fitters.contains("logistic");

  std::vector<Fitted> fits;
  std::vector<double> milliseconds;
  for (const Entry& entry : entries) {
    Flags flags;
    flags.model = entry.model;
    flags.lambda = entry.lambda;
    const auto start = std::chrono::steady_clock::now();
    fits.push_back(fitters.at(entry.model)(flags, problem));
    milliseconds.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }

  status_line().clear();
  const auto row = [&](const char* label, const char* format, const auto& value) {
    std::printf("  %-24s", label);
    for (std::size_t m = 0; m < fits.size(); ++m) std::printf(format, value(m));
    std::printf("\n");
  };
  std::printf("%s\n%td rows fitted and %td held out; coefficients are per standard deviation.\n\n", title,
              data.X_train.rows(), data.X_test.rows());
  row("", "%15s", [&](auto m) { return entries[m].model; });
  row("cross-validated lambda", "%15.3g", [&](auto m) { return fits[m].lambda.value_or(0); });
  row("(intercept)", "%15.3f", [&](auto m) { return fits[m].linear.intercept()[0]; });
  for (Eigen::Index j = 0; j < columns.outputs(); ++j) {
    row(problem.features[j].c_str(), "%15.3f", [&](auto m) { return fits[m].linear.coef()(j, 0); });
  }
  std::printf("\n");
  row(classifies ? "held-out accuracy" : "held-out R^2", "%15.3f", [&](auto m) {
    const rl::Start& linear = fits[m].linear;
    const Eigen::VectorXd scores =
        (scaling.transform(data.X_test) * linear.coef().col(0)).array() + linear.intercept()[0];
    return classifies ? rl::accuracy(data.y_test, (scores.array() > 0).cast<double>())
                      : rl::r_squared(data.y_test, scores).value();
  });
  row("status", "%15s", [&](auto m) { return to_string(fits[m].report.status).data(); });
  row("time", "%12.2f ms", [&](auto m) { return milliseconds[m]; });
  std::printf("\n");
}

}  // namespace

int run_demo() {
  compare("Diabetes: how far the disease progresses in a year (Efron and others, 2004)", "diabetes.csv", "progression",
          regressors(), {{"least-squares", ""}, {"ridge", "cv"}, {"lasso", "cv"}, {"elastic-net", "cv"}});
  compare("Wisconsin breast cancer: is the tumour malignant? (Wolberg, Street and Mangasarian, 1995)",
          "breast_cancer.csv", "malignant", classifiers(), {{"logistic", "cv"}});
  std::printf("Try a file of your own:\n  examples/run.sh fit FILE.csv --target COLUMN --model ridge\n");
  return 0;
}

}  // namespace cli
