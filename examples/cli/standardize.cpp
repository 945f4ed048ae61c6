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

}  // namespace

void standardize(Prepared& prepared, bool all) {
  Problem& problem = prepared.problem;
  prepared.scales_all = all;
  const auto rescale = [&](auto& X) {
    const rl::ScalingMap full = rl::Standardizer{}.fit(X, {.weights = problem.options.weights});
    Eigen::VectorXd center = full.center();
    Eigen::VectorXd scale = full.scale();
    Eigen::ArrayXi is_measured = all ? Eigen::ArrayXi(Eigen::ArrayXi::Ones(X.cols())) : measured_columns(X);
    if (!all && prepared.columns && std::holds_alternative<Sparse>(problem.X)) {
      for (const rl::ColumnTerm& term : prepared.columns->terms())
        is_measured.segment(term.first_output, term.width) = term.is_number && !term.is_flag ? 1 : 0;
    }
    for (Index j = 0; j < X.cols(); ++j) {
      if (is_measured[j] != 0) continue;
      center[j] = 0;
      scale[j] = 1;
    }
    if (is_measured.any()) X = prepared.scaling.emplace(std::move(center), std::move(scale)).transform(X);
  };
  std::visit(rescale, problem.X);
}

}  // namespace cli
