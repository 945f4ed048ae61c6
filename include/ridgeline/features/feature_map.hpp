#pragma once

// What feature maps share.

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/views/row_samples.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline {

/// The names of columns.
using Names = std::vector<std::string>;

namespace detail {

/// Whether a map's samples may themselves be lists of numbers, which are then no rows.
template <class Map>
inline constexpr bool takes_lists = false;

/// The friend through which a pipeline maps one dense row. A map's `write_one` writes its outputs to `out`, and
/// allocates nothing. `input_epsilon` is the rounding of the user's numbers.
struct OneRowAccess {
  template <class Map>
  static auto write_one(const Map& map, ConstVectorMap x, VectorMap out, double input_epsilon)
      -> decltype(map.write_one(x, out, input_epsilon)) {
    map.write_one(x, out, input_epsilon);
  }
};

/// `given`, checked, or x0, x1, ... if it is empty.
Names input_names(Names given, Index count);

/// The names of outputs that each depend on all `inputs`.
Names numbered_names(const char* stem, Index count, const Names& given, Index inputs);

void check_scaling(const Vector& center, const char* name, const Vector& scale);

/// Whether `x` is `constant` but for the rounding of the user's numbers, which is `input_epsilon`.
bool is_rounding_of(double constant, double x, double input_epsilon);

/// For a map that takes nothing from X but its shape.
template <DesignMatrix Data>
void check_fit_input(const Data& X, const FitOptions& options) {
  check_not_empty(X.rows(), X.cols());
  check_no_start_or_offset(options, "a feature map");
  checked_weights(options.weights, X.rows());
  if constexpr (Dense<Data>) {
    DenseView(X).check_finite(Range{0, X.rows()});
  } else if constexpr (Sparse<Data>) {
    const auto& stored = stored_sparse(X);
    for_each_entry(stored, {0, stored.outerSize()}, [](Index, Index, double) {}, [] {});
  }
}

/// The rows that a map is fitted on: those with weight.
template <DesignMatrix Data>
Observations training_rows(const Data& X, const FitOptions& options) {
  Samples samples = row_samples(X);
  check_not_empty(X.rows(), X.cols());
  check_no_start_or_offset(options, "a feature map");
  return observations_of(std::move(samples), Matrix(X.rows(), 0), options.weights);
}

/// Each feature's values, as a column.
Matrix by_feature(const Samples& rows);

template <class Scalar>
void check_output_memory(Index rows, Index cols) {
  check_memory("the transformed X", rows, cols, static_cast<double>(sizeof(Scalar)) / sizeof(double));
}

template <class Scalar>
Scalar checked_feature(double value, Index row, Index col) {
  if (!std::isfinite(static_cast<Scalar>(value))) reject("output ", col, " overflows in ", at_row(row));
  return static_cast<Scalar>(value);
}

/// The dense matrix whose rows `f` gives, a block at a time and in parallel.
template <class Scalar>
Eigen::MatrixX<Scalar> gather_blocks(Index rows, Index cols, FunctionRef<Matrix(Range)> f) {
  check_output_memory<Scalar>(rows, cols);
  Eigen::MatrixX<Scalar> result(rows, cols);
  parallel_blocks(rows, 128, 8 * cols, [&](Range some) {
    const Matrix block = f(some);
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < some.size; ++i)
        result(some.first + i, j) = checked_feature<Scalar>(block(i, j), some.first + i, j);
    }
  });
  return result;
}

/// The same, where `f` maps some of the rows of `X`.
template <DesignMatrix Data>
Eigen::MatrixX<ScalarOf<Data>> transform_rows(const Data& X, Index inputs, Index outputs,
                                              FunctionRef<Matrix(const Points&, Range)> f) {
  check_features(X.cols(), inputs);
  const Samples rows = row_samples(X);
  return gather_blocks<ScalarOf<Data>>(X.rows(), outputs, [&](Range some) { return f(rows.points(), some); });
}

template <class Scalar>
using SparseRows = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;

/// Rows whose positions increase, as an Eigen matrix.
template <class Scalar>
SparseRows<Scalar> to_sparse(const Compressed& rows) {
  if (rows.entries() > std::numeric_limits<int>::max())
    reject("the transformed X has ", rows.entries(), " nonzeros, too many to index");
  SparseRows<Scalar> X(rows.lines(), rows.length);
  X.resizeNonZeros(rows.entries());
  std::copy(rows.start.begin(), rows.start.end(), X.outerIndexPtr());
  std::copy(rows.index.begin(), rows.index.end(), X.innerIndexPtr());
  for (Index i = 0; i < rows.lines(); ++i) {
    for (Index e = rows.start[i]; e < rows.start[i + 1]; ++e)
      X.valuePtr()[e] = checked_feature<Scalar>(rows.value[e], i, rows.index[e]);
  }
  return X;
}

/// A dense matrix for a dense X, and else sparse rows.
template <DesignMatrix Data>
using SameKind = std::conditional_t<!Dense<Data>, SparseRows<ScalarOf<Data>>, Eigen::MatrixX<ScalarOf<Data>>>;

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/feature_map.ipp>
#endif
