#pragma once

#include <ridgeline/core/inputs.hpp>
#include <ridgeline/core/mixed_matrix.hpp>
#include <ridgeline/engine/compressed.hpp>

namespace ridgeline::detail {

/// Calls `f(row, col, value)` on each stored entry of the lines `outer` of a sparse matrix, map or
/// expression, after checking it, and `end_line()` after each line.
template <Sparse Data, class F, class EndLine>
void for_each_entry(const Data& X, Range outer, const F& f, const EndLine& end_line) {
  for (Index line = outer.first; line < outer.end(); ++line) {
    for (Eigen::InnerIterator<Data> entry(X, line); entry; ++entry) {
      const Index row = entry.row();
      const Index col = entry.col();
      const auto value = static_cast<double>(ScalarOf<Data>{entry.value()});
      if (row < 0 || row >= X.rows() || col < 0 || col >= X.cols()) {
        reject("X stores an entry at (", row, ", ", col, "), outside its ", X.rows(), " x ", X.cols());
      }
      if (!std::isfinite(value)) reject_entry("X", row, col, value);
      f(row, col, value);
    }
    end_line();
  }
}

/// `X` itself if its entries are stored, and else the matrix that the expression yields.
template <Sparse Data>
decltype(auto) stored_sparse(const Data& X) {
  if constexpr (requires { X.outerIndexPtr(); } && !Data::IsVectorAtCompileTime) {
    return (X);
  } else {
    return Eigen::SparseMatrix<ScalarOf<Data>, Data::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor, Index>(X);
  }
}

/// Puts the entries of the last line in order of position, and adds up those that share one.
void tidy_last_line(Compressed& lines);

/// A checked copy of `X` without its explicit zeros: its rows if it is row-major, else its columns.
template <Sparse Data>
Compressed compress(const Data& data) {
  constexpr Index most = std::numeric_limits<std::int32_t>::max();
  if (std::max<Index>(data.rows(), data.cols()) >= most) {
    reject("a sparse X must have under ", most, " rows and columns, but is ", data.rows(), " x ", data.cols());
  }
  const auto& X = stored_sparse(data);
  Compressed lines{.length = X.innerSize()};
  lines.start.reserve(X.outerSize() + 1);
  lines.reserve(X.nonZeros());
  const auto keep = [&](Index row, Index col, double value) {
    if (value != 0) lines.push(Data::IsRowMajor ? col : row, value);
  };
  for_each_entry(X, {0, X.outerSize()}, keep, [&] {
    tidy_last_line(lines);
    lines.end_line();
  });
  return lines;
}

/// A sparse X as its rows, or as its columns.
struct SparseLines {
  Compressed lines;
  bool are_rows;

  [[nodiscard]] Index rows() const { return are_rows ? lines.lines() : lines.length; }
  [[nodiscard]] Index cols() const { return are_rows ? lines.length : lines.lines(); }
};

/// `compress`, always by rows.
template <Sparse Data>
Compressed rows_of(const Data& X) {
  return Data::IsRowMajor ? compress(X) : compress(X).transposed();
}

Compressed rows_of(const MixedMatrix& X);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/design/sparse_input.ipp>
#endif
