#pragma once

// What the parts of the `ridgeline` program share.

#include <map>
#include <nlohmann/json.hpp>
#include <ridgeline/core/folds.hpp>
#include <ridgeline/inference/coefficient_table.hpp>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/libsvm.hpp>
#include <ridgeline/io/model_file.hpp>
#include <set>

#include "flags.hpp"

namespace cli {

using Eigen::Index;
using Indices = std::vector<Index>;
using Json = nlohmann::ordered_json;
using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// 0, 1, ..., `count - 1`
inline Indices first_indices(Index count) {
  Indices all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

inline Indices positive_entries(const Eigen::VectorXd& values) {
  Indices found = first_indices(values.size());
  std::erase_if(found, [&](Index i) { return !(values[i] > 0); });
  return found;
}

/// In a model file, the model that comes after any feature maps.
inline Json& last_step(Json& file) {
  return file["model"].contains("steps") ? file["model"]["steps"].back() : file["model"];
}

/// A categorical, or an interaction with one.
struct Factor {
  std::string name;
  Indices columns;         ///< of X
  Indices interactions{};  ///< the columns of X of those that it is part of
};

struct Problem {
  std::variant<Eigen::MatrixXd, Sparse, rl::MixedMatrix> X;
  std::variant<Eigen::VectorXd, Names> y;
  Names features;    ///< in the order of X
  Indices listed;    ///< the columns of X that have a coefficient to list, in the order of the file
  Indices absorbed;  ///< categoricals of X
  rl::FitOptions options;
  Names absorbed_names{};
  std::vector<rl::Smooth> smooths{};
  Indices random{};  ///< categoricals of X
  Names random_names{};
  Names cluster_names{};
  Indices endogenous{};  ///< columns of X
  Indices instruments{};
  std::vector<Factor> factors{};
  rl::Survival survival{};           ///< for Cox's model, whose y is also the time
  std::optional<rl::Folds> folds{};  ///< empty for leave-one-out
};

/// A problem, and the maps that made it from the file.
struct Prepared {
  Problem problem;
  rl::ModelInfo info;
  std::optional<rl::ColumnMap> columns;       ///< X has its features, but in a `MixedMatrix` the numbers come first
  std::optional<rl::SelectionMap> selection;  ///< of a LIBSVM file's features
  std::optional<rl::ScalingMap> scaling;
  bool scales_all = false;
  std::map<std::string, double> typical;  ///< what would fill a gap in each column
  Indices lines;                          ///< of the rows, in a CSV file
  std::vector<rl::Message> notes;

  // For validation: the rows that are used, their groups, and their times, which then rise.
  std::optional<rl::Table> table;
  Eigen::VectorXi groups;
  Eigen::VectorXd times;

  Index rows = 0;
  Index dropped = 0;  ///< as incomplete
  Index imputed = 0;  ///< cells
};

/// What cross-validation found.
struct Choice {
  double lambda = 0;
  std::string metric{};
  rl::ErrorCurve curve{};
  rl::Start start{};                    ///< the fit at that lambda, if the model has a path
  std::vector<Eigen::MatrixXd> path{};  ///< for a plot, the coefficients at each lambda of the curve
};

/// What the program shows of a fitted model, and its file.
struct Fitted {
  std::string json;
  rl::Report report;
  rl::Start linear{};  ///< empty for a kernel model
  std::optional<double> lambda{};
  std::optional<Choice> choice{};
  std::function<Eigen::ArrayXd(const Eigen::ArrayXd&)> variance{};  ///< of a target with this mean, under a log link
  /// If it has standard errors: the table as text, and its keys for the JSON.
  std::string table{};
  Json keys = Json::object();
  /// With one score, the terms of the listed features.
  std::vector<rl::CoefficientTable::Term> terms{};
  std::optional<double> deviance{};
  Eigen::VectorXd thresholds{};  ///< of ordered classes

  std::string held_out{};  ///< the scores of --holdout, as text

  std::vector<rl::SmoothEffect> smooths{};
  std::vector<rl::RandomEffect> random{};

  /// The number that the fit used for a setting that was left out.
  [[nodiscard]] std::optional<double> used(const std::string& name) const {
    const auto found = std::ranges::find(report.settings, name, &rl::UsedSetting::name);
    return found != report.settings.end() && found->values.size() == 1 ? std::optional(found->values[0]) : std::nullopt;
  }
};

using Fitter = Fitted (*)(const Flags&, const Problem&);
using Fitters = std::map<std::string, Fitter>;

Fitters regressors();
Fitters generalized_models();
Fitters classifiers();
Fitters kernel_models();
/// All of those.
Fitters models();

inline bool is_classifier(const std::string& model) {
  return classifiers().contains(model) || model == "gaussian-process-classifier";
}

inline bool is_good(const rl::Report& report) {
  return report.status == rl::Status::converged || report.status == rl::Status::completed;
}

/// What can be refused of `fit` before the file is read.
void check_flags(const Flags& flags);

// input.cpp

using Input = std::variant<rl::Table, rl::LibsvmData>;

/// The file that the flags name, or stdin. If its first line is the name of the `only_column`, no space splits it.
Input read_input(const Flags& flags, rl::LibsvmOptions libsvm = {}, const std::string& only_column = {});
/// Whether a file that starts with `top` is to be read as LIBSVM. It checks that the flags suit its format.
bool is_libsvm(const Flags& flags, std::string_view top);

// prepare.cpp

/// From a whole file.
void load(const Flags& flags, const Input& input, Prepared& prepared);

/// Whether a LIBSVM file names so many more features than it has entries that only those in use are to be fitted.
bool is_mostly_unused(Index features, Index entries);
/// The columns that a model file names.
rl::ModelInfo info_of(const Flags& flags);
/// These fill in all but the data.
void describe_libsvm(Index features, int first_index, Prepared& prepared);
void describe_csv(const Flags& flags, rl::ColumnMap columns, bool is_mixed, Prepared& prepared);

/// Scales the columns to a standard deviation of 1. Unless it is to scale `all`, indicators and text keep theirs.
void standardize(Prepared& prepared, bool all);

/// Fits the file in chunks, and fills `prepared` but for its data.
Fitted fit_stream(const Flags& flags, Prepared& prepared);

/// The fit with standard errors, if the model has any. If this data gives none, `warn` is told why.
std::optional<Fitted> fit_with_table(const Flags& flags, Problem& problem);

/// For an `input` that has been loaded.
Fitted fit_input(const Flags& flags, Input input, Prepared& prepared);

// model_file.cpp

/// The whole way from a table to a prediction, for a `model` that takes the problem's X; and the text of its file.
rl::AnyModel whole_model(rl::AnyModel model, const Prepared& prepared);
std::string model_file(const rl::AnyModel& model, const Prepared& prepared, const Fitted& fitted);

// validation.cpp

/// Those that the flags ask for; none if they leave it to the estimator.
std::optional<rl::Folds> folds_for(const Flags& flags, const Prepared& prepared);
/// Whether lambda is chosen by leave-one-out, where the flags ask for no folds.
bool leaves_one_out(const Flags& flags, const Problem& problem);
/// The problem's weights, and zero for every row that is not among the split's training rows.
Eigen::VectorXd training_weights(const Problem& problem, const rl::Split& split);
/// The rows of --holdout, among those that are used.
rl::Split held_out_rows(const Flags& flags, const Prepared& prepared);

// summary.cpp

/// Adds a summary and its printed `text`, with the features in the order of the file. It takes those that have no term
/// off the problem's list.
void add_summary(const rl::CoefficientTable& summary, const std::string& text, const Flags& flags, Problem& problem,
                 Fitted& fitted);

// additive.cpp

/// What can be refused of curves and random effects before the file is read.
void check_additive(const Flags& flags);
/// It takes the features that get no term off the problem's list.
Fitted fit_additive(const Flags& flags, Problem& problem);

// print.cpp

/// The coefficients of the listed features, in the units of the file, below a first row with the intercepts.
Eigen::MatrixXd listed_parameters(const rl::Start& linear, const Prepared& prepared);
/// As a model file has it.
Json json_of(const rl::UsedSetting& setting);
std::string json_report(const Flags& flags, const Prepared& prepared, const Fitted& fitted, double seconds);
std::string text_report(const Flags& flags, const Prepared& prepared, const Fitted& fitted, const Names& classes,
                        double milliseconds);

/// The picture of a fit, as SVG. `model` takes the problem's X.
std::string plot(const Flags& flags, const Prepared& prepared, const Fitted& fitted, const rl::AnyModel& model);

// messages.cpp

/// Writes a line to stderr.
void note(const std::string& text);
/// A message of the library's, with flags in place of its settings, and with the file's names and lines in place of its
/// numbers of columns and rows.
std::string worded(const std::vector<rl::MessagePart>& parts, const Flags& flags, const Prepared& prepared = {});
/// Whether one of its parts names that setting.
bool names_setting(const rl::Message& message, std::string_view setting);

// Each returns the exit code.
int run_fit(const Flags& flags);
int run_predict(const Flags& flags);
int run_evaluate(const Flags& flags);
int run_export(const Flags& flags);
int run_demo();

}  // namespace cli
