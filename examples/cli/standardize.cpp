#include "program.hpp"

namespace cli {
namespace {

// Which columns are measurements. An indicator holds only 0 and 1, and a word's column is empty in most rows.

Eigen::ArrayXi measured_columns(const Eigen::MatrixXd& X) {
  return (X.array() != 0 && X.array() != 1).colwise().any().transpose().cast<int>();
}

Eigen::ArrayXi measured_columns(const rl::MixedMatrix& X) {
  Eigen::ArrayXi is_measured = Eigen::ArrayXi::Zero(X.cols());
  is_measured.head(X.numbers().cols()) = measured_columns(X.numbers());
  return is_measured;
}

Eigen::ArrayXi measured_columns(const Sparse& X) {
  Eigen::ArrayXi others = Eigen::ArrayXi::Zero(X.cols());
  for (Index at = 0; at < X.nonZeros(); ++at) others[X.innerIndexPtr()[at]] += X.valuePtr()[at] != 1 ? 1 : 0;
  return (others > static_cast<int>(X.rows() / 4)).cast<int>();
}

/// It leaves the columns that are not measured as they are.
rl::ScalingMap scaling_of(const auto& X, const Eigen::VectorXd& weights, const Eigen::ArrayXi& is_measured) {
  const rl::ScalingMap full = rl::Standardizer{}.fit(X, {.weights = weights});
  return {Eigen::VectorXd((is_measured != 0).select(full.center(), 0.0)),
          Eigen::VectorXd((is_measured != 0).select(full.scale(), 1.0))};
}

/// Each fold standardizes X anew, by its training rows. `problem` must outlive the result.
rl::Folds::Features scales_by_fold(const Problem& problem, const Eigen::ArrayXi& is_measured) {
  return [&problem, is_measured](const rl::Split& split) {
    const auto rescale = [&]<class Data>(const Data& X) {
      return std::any(Data(scaling_of(X, training_weights(problem, split), is_measured).transform(X)));
    };
    return std::visit(rescale, problem.X);
  };
}

}  // namespace

void standardize(Prepared& prepared, bool all) {
  Problem& problem = prepared.problem;
  prepared.scales_all = all;
  const auto rescale = [&](auto& X) {
    Eigen::ArrayXi is_measured = all ? Eigen::ArrayXi(Eigen::ArrayXi::Ones(X.cols())) : measured_columns(X);
    if (!all && prepared.columns && std::holds_alternative<Sparse>(problem.X)) {
      for (const rl::ColumnTerm& term : prepared.columns->terms())
        is_measured.segment(term.first_output, term.width) = term.is_number && !term.is_flag ? 1 : 0;
    }
    if (!is_measured.any()) return;
    X = prepared.scaling.emplace(scaling_of(X, problem.options.weights, is_measured)).transform(X);
    if (problem.folds && !problem.folds->features())
      problem.folds = problem.folds->with_features(scales_by_fold(problem, is_measured));
  };
  std::visit(rescale, problem.X);
}

}  // namespace cli
