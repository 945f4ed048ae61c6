#pragma once

// What feature maps share.

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/linalg/product.hpp>
// The products above must come first.
#include <ridgeline/engine/kernels/pairs.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline {

/// The names of columns.
using Names = std::vector<std::string>;

namespace detail {

/// Whether a map's samples may themselves be lists of numbers, which are then no rows.
template <class Map>
inline constexpr bool takes_lists = false;

/// `given`, checked, or x0, x1, ... if it is empty.
inline Names input_names(Names given, Index count) {
  check_fitted(count);
  if (!given.empty() && std::ssize(given) != count)
    reject("there are ", given.size(), " names for ", count, " columns");
  for (Index j = std::ssize(given); j < count; ++j) given.push_back(concat("x", j));
  return given;
}

/// The names of outputs that each depend on all `inputs`.
inline Names numbered_names(const char* stem, Index count, const Names& given, Index inputs) {
  input_names(given, inputs);
  Names names;
  for (Index j = 0; j < count; ++j) names.push_back(concat(stem, j));
  return names;
}

inline void check_scaling(const Vector& center, const char* name, const Vector& scale) {
  if (center.size() != scale.size()) reject("center has ", center.size(), " entries but ", name, " has ", scale.size());
  for (Index j = 0; j < scale.size(); ++j) {
    check_finite("center", center[j]);
    check_positive(name, scale[j]);
  }
}

/// (x - center) / scale. A constant feature has the scale 1, and its rounding must not come out as a feature that
/// varies about zero, where it would no longer look like rounding.
template <class Scalar>
double centred_and_scaled(double x, double center, double scale) {
  const bool is_rounding = scale == 1 && equal_but_for_rounding(center, x, std::numeric_limits<Scalar>::epsilon());
  return is_rounding ? 0.0 : (x - center) / scale;
}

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
struct WeightedPoints {
  template <DesignMatrix Data>
  WeightedPoints(const Data& X, const FitOptions& options) : points(X), weights(options.weights) {
    check_not_empty(X.rows(), X.cols());
    check_no_start_or_offset(options, "a feature map");
    weights = checked_weights(weights, X.rows());
    const Indices kept = positive_entries(weights);
    points.flatten_constants(kept);
    if (std::ssize(kept) == X.rows()) return;
    points = Points(points.lines().select(kept));
    weights = gather(weights, kept);
  }

  /// Each feature's values, as a column.
  [[nodiscard]] Matrix by_feature() const {
    check_memory("X, as a dense matrix,", points.size(), points.features(), 2);
    return points.columns({0, points.size()}).transpose();
  }

  Points points;
  Vector weights;
};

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
Eigen::MatrixX<ScalarOf<Data>> map_rows(const Data& X, Index inputs, Index outputs,
                                        FunctionRef<Matrix(const Points&, Range)> f) {
  check_features(X.cols(), inputs);
  const Points points(X);
  return gather_blocks<ScalarOf<Data>>(X.rows(), outputs, [&](Range some) { return f(points, some); });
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
