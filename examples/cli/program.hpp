#pragma once

// What the parts of the `ridgeline` program share.

#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/libsvm.hpp>
#include <ridgeline/io/model_document.hpp>

namespace rl = ridgeline;

namespace cli {

/// The command line.
struct Flags {
  std::string file;
  std::string format;
  rl::CsvOptions csv;
  std::string target;
  std::string weights;
  rl::Names drop;
  rl::Names categorical;
  std::string missing = "error";
  bool ignore_unseen = false;
  bool ignore_extra = false;

  std::string model;
  std::string lambda;
  std::optional<double> l1_ratio;
  std::optional<double> length_scale;
  bool balanced = false;
  bool standardize = false;
  bool stream = false;
  std::string optimizer = "auto";
  std::optional<double> learning_rate;
  std::optional<int> epochs;

  std::string model_file;
  bool json = false;
  bool probabilities = false;
  bool intervals = false;
  double level = 0.95;
};

using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;

struct Problem {
  std::variant<Eigen::MatrixXd, Sparse> X;
  std::variant<Eigen::VectorXd, rl::Names> y;
  rl::Names features;
  rl::FitOptions options;
};

/// A problem, and the maps that made it from the file.
struct Prepared {
  Problem problem;
  rl::ModelInfo info;
  std::optional<rl::ColumnMap> columns;
  std::optional<rl::ScalingMap> scaling;
  rl::Names notes;
  Eigen::Index rows = 0;
  Eigen::Index dropped = 0;  ///< as incomplete
};

/// What the program shows of a fitted model, and its file.
struct Fitted {
  std::string json;
  rl::Report report;
  rl::Start linear{};  ///< empty for a kernel model
  std::optional<double> chosen_lambda{};
  std::string table{};  ///< of standard errors, if it has them
};

using Fitter = Fitted (*)(const Flags&, const Problem&);
using Fitters = std::map<std::string, Fitter>;

Fitters regressors();
Fitters classifiers();
Fitters kernel_models();

/// The file that the flags name, or stdin.
std::variant<rl::Table, rl::LibsvmData> read_input(const Flags& flags, const rl::LibsvmOptions& libsvm = {});

/// Whether a file that starts with `top` is to be read as LIBSVM. It checks that the flags suit its format.
bool is_libsvm(const Flags& flags, std::string_view top);

rl::ColumnEncoder encoder_of(const Flags& flags);
rl::Names libsvm_names(Eigen::Index features, int first_index);

/// Fits the file in chunks, and fills `prepared` but for its data.
Fitted fit_stream(const Flags& flags, Prepared& prepared);

void note(const std::string& text);

/// Arguments are in UTF-8 on every system.
inline std::filesystem::path path_of(const std::string& argument) {
  return std::u8string(argument.begin(), argument.end());
}

// Each returns the exit code.
int run_fit(const Flags& flags);
int run_predict(const Flags& flags);
int run_evaluate(const Flags& flags);
int run_demo();

}  // namespace cli
