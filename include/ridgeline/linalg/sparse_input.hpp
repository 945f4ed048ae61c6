#pragma once

#include <ridgeline/core/inputs.hpp>
#include <ridgeline/core/mixed_matrix.hpp>
#include <ridgeline/linalg/compressed.hpp>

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
inline void tidy_last_line(Compressed& lines) {
  const Index first = lines.start.back();
  const auto positions = std::span(lines.index).subspan(first);
  if (std::ranges::adjacent_find(positions, std::greater_equal<>()) == positions.end()) return;
  std::vector<std::pair<std::int32_t, double>> entries;
  for (Index e = first; e < std::ssize(lines.index); ++e) entries.emplace_back(lines.index[e], lines.value[e]);
  std::sort(entries.begin(), entries.end());
  lines.index.resize(first);
  lines.value.resize(first);
  for (const auto& [position, value] : entries) {
    if (std::ssize(lines.index) > first && lines.index.back() == position) {
      lines.value.back() += value;
    } else {
      lines.push(position, value);
    }
  }
}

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

inline Compressed rows_of(const MixedMatrix& X) {
  Compressed rows{.length = X.cols()};
  rows.start.reserve(X.rows() + 1);
  rows.reserve(X.rows() * (X.numbers().cols() + std::ssize(X.categoricals())));
  for (Index i = 0; i < X.rows(); ++i) {
    for_each_in_row(X, i, [&](Index j, double x) {
      if (x != 0) rows.push(j, x);
    });
    rows.end_line();
  }
  return rows;
}

}  // namespace ridgeline::detail
