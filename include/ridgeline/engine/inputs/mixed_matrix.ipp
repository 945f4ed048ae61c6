#pragma once

#include <ridgeline/core/mixed_matrix.hpp>

namespace ridgeline {

RIDGELINE_INLINE MixedMatrix::MixedMatrix(Eigen::MatrixXd numbers, std::vector<Categorical> categoricals,
                                          double input_epsilon) {
  using namespace detail;
  if (numbers.cols() == 0 && !categoricals.empty()) numbers.resize(categoricals[0].codes.size(), 0);
  check_finite("X", numbers);
  constexpr Index most = std::numeric_limits<std::int32_t>::max() / 2;  // of rows or of columns
  Indices firsts{numbers.cols()};
  for (Categorical& one : categoricals) {
    complete(one, concat("categorical ", firsts.size() - 1), numbers.rows());
    if (one.levels > most - firsts.back() || numbers.rows() > most)
      reject("a MixedMatrix must have at most ", most, " rows and columns");
    firsts.push_back(firsts.back() + one.levels);
  }
  state_ = std::make_shared<const State>(
      State{std::move(numbers), std::move(categoricals), std::move(firsts), input_epsilon});
}

RIDGELINE_INLINE void MixedMatrix::complete(Categorical& one, const std::string& name, Eigen::Index rows) {
  using namespace detail;
  check_rows(name.c_str(), one.codes.size(), rows);
  if (one.values.size() > 0 && one.values.size() != rows)
    reject(name, " has ", one.values.size(), " values for ", rows, " rows");
  if (one.levels < 0) reject(name, " has ", one.levels, " levels");
  if (one.levels == 0 && rows > 0) one.levels = std::max<Index>(one.codes.maxCoeff(), -1) + 1;
  for (Index i = 0; i < rows; ++i) {
    if (one.codes[i] < -1 || one.codes[i] >= one.levels)
      reject(name, " has the code ", one.codes[i], " in ", at_row(i), ", but its codes go from -1 to ", one.levels - 1);
    if (one.values.size() > 0 && !std::isfinite(one.values[i]))
      reject(name, " has the value ", one.values[i], " in ", at_row(i));
  }
}

}  // namespace ridgeline

namespace ridgeline::detail {

RIDGELINE_INLINE MixedMatrix derived_from(const MixedMatrix& X, Eigen::MatrixXd numbers,
                                          std::vector<Categorical> categoricals) {
  return Access::make<MixedMatrix>(std::move(numbers), std::move(categoricals), Access::state(X).input_epsilon);
}

RIDGELINE_INLINE MixedMatrix gather_rows(const MixedMatrix& X, const Indices& rows) {
  const Eigen::Map<const Eigen::VectorX<Index>> picked(rows.data(), std::ssize(rows));
  std::vector<Categorical> parts;
  for (const Categorical& all : X.categoricals()) {
    parts.push_back({.codes = all.codes(picked), .levels = all.levels});
    if (all.values.size() > 0) parts.back().values = all.values(picked);
  }
  return derived_from(X, X.numbers()(picked, Eigen::indexing::all), std::move(parts));
}

}  // namespace ridgeline::detail
