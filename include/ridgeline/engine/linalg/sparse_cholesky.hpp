#pragma once

#include <Eigen/OrderingMethods>
#include <ridgeline/engine/compressed.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>

namespace ridgeline::detail {

/// The Cholesky factor of a sparse matrix, in the order of approximate minimum degree. Its first columns are computed
/// row by row, and stay sparse (Davis, 2006, chapter 4). The last ones fill up, so they are left to a dense
/// factorization, which is many times as fast.
class SparseCholesky {
 public:
  /// Finds the order from the pattern of `H`, which has both triangles and its whole diagonal. The dense part may have
  /// `most_dense` columns.
  SparseCholesky(const Compressed& H, Index most_dense) : order_(minimum_degree_order(H)), places_(order_.size()) {
    for (Index r = 0; r < size(); ++r) places_[order_[r]] = r;
    const Indices counts = count_columns(H, most_dense * most_dense / 2 + 30 * H.entries());
    double sparse_cost = 0;
    for (Index k = 0; k < std::ssize(counts); ++k) {
      const double total = sparse_cost + std::pow(size() - k, 3) / 3;
      if (size() - k <= most_dense && total < cost_) std::tie(cost_, split_) = std::pair(total, k);
      sparse_cost += 50 * std::pow(counts[k] + 2, 2);  // a scattered operation takes that much longer
    }
    columns_.length = size();
    for (Index k = 0; k < split_; ++k) columns_.start.push_back(columns_.entries() + counts[k]);
  }

  /// Of `factor`, in operations of a matrix product. Infinite if the dense part would be too large.
  [[nodiscard]] double cost() const { return cost_; }

  [[nodiscard]] Index dense_size() const { return size() - split_; }

  /// Of `H`, which has that pattern. Returns false if it is not positive definite.
  [[nodiscard]] bool factor(const Compressed& H) {
    columns_.index.resize(columns_.entries());
    columns_.value.resize(columns_.entries());
    diagonal_.resize(split_);
    corner_ = large_zeros(size() - split_, size() - split_);
    Work work{.row = Vector::Zero(size()), .marks = Indices(size(), -1), .ends = columns_.start};
    for (Index r = 0; r < split_; ++r) {
      diagonal_[r] = std::sqrt(add_row(H, r, work, work.ends));
      if (!(diagonal_[r] > 0)) return false;
    }
    const Indices tails = work.ends;  // where each column reaches the dense rows
    for (Index r = split_; r < size(); ++r) add_row(H, r, work, tails);
    for (Index k = 0; k < split_; ++k) {
      for (Index a = tails[k]; a < columns_.start[k + 1]; ++a) {
        double* target = &corner_(0, columns_.index[a] - split_);
        for (Index b = a; b < columns_.start[k + 1]; ++b)
          target[columns_.index[b] - split_] -= columns_.value[a] * columns_.value[b];
      }
      if (k % 64 == 0) Heartbeat::pulse();
    }
    return factor_large_cholesky(corner_);
  }

  /// H^-1 b
  [[nodiscard]] Vector solve(Vector b) const {
    Vector x = gather(b, order_);
    for (Index k = 0; k < split_; ++k) columns_[k].add_to(-(x[k] /= diagonal_[k]), x.data());
    solve_cholesky(corner_, x.tail(size() - split_));
    for (Index k = split_ - 1; k >= 0; --k) x[k] = (x[k] - columns_[k].dot(x.data())) / diagonal_[k];
    for (Index r = 0; r < size(); ++r) b[order_[r]] = x[r];
    return b;
  }

  [[nodiscard]] double log_determinant() const {
    return 2 * (diagonal_.array().log().sum() + corner_.diagonal().array().log().sum());
  }

 private:
  friend class SparseInverse;

  struct Work {
    Vector row;
    Indices marks;  // the last row that reached each column
    Indices ends;   // of what each column has so far
    Indices reached{};
  };

  [[nodiscard]] Index size() const { return std::ssize(order_); }

  static Indices minimum_degree_order(const Compressed& H) {
    Eigen::SparseMatrix<double> pattern(H.lines(), H.lines());
    pattern.resizeNonZeros(H.entries());
    std::copy(H.start.begin(), H.start.end(), pattern.outerIndexPtr());
    std::copy(H.index.begin(), H.index.end(), pattern.innerIndexPtr());
    std::fill_n(pattern.valuePtr(), H.entries(), 1.0);
    Eigen::AMDOrdering<int>::PermutationType permutation;
    Eigen::AMDOrdering<int>()(pattern, permutation);
    return {permutation.indices().data(), permutation.indices().data() + H.lines()};
  }

  /// Builds the elimination tree, and returns the entries that each column of the factor has below its diagonal.
  /// Nothing if they are over `most` in all.
  Indices count_columns(const Compressed& H, Index most) {
    parents_.assign(size(), -1);
    Indices counts(size(), 0);
    Indices marks(size(), -1);
    for (Index r = 0; r < size() && most >= 0; ++r) {
      H[order_[r]].for_each([&](Index j, double) {
        for (Index k = places_[j]; k < r && std::exchange(marks[k], r) != r; k = parents_[k], --most) {
          if (parents_[k] < 0) parents_[k] = r;
          ++counts[k];
        }
      });
    }
    return most >= 0 ? counts : Indices();
  }

  /// Appends row `r` to the sparse columns, whose entries up to `ends` are in sparse rows, and copies the rest of it to
  /// the corner. Returns its diagonal entry, less the squares of what it appended.
  double add_row(const Compressed& H, Index r, Work& work, const Indices& ends) {
    const Index sparse = std::min(r, split_);
    double pivot = 0;
    work.reached.clear();
    H[order_[r]].for_each([&](Index j, double entry) {
      const Index at = places_[j];
      if (at == r) pivot = entry;
      if (at >= split_ && at <= r) corner_(r - split_, at - split_) = entry;
      if (at >= sparse) return;
      work.row[at] = entry;
      // Read backwards, the list has each column before its parent.
      const Index before = std::ssize(work.reached);
      for (Index k = at; k < sparse && std::exchange(work.marks[k], r) != r; k = parents_[k]) work.reached.push_back(k);
      std::reverse(work.reached.begin() + before, work.reached.end());
    });
    for (auto k = work.reached.rbegin(); k != work.reached.rend(); ++k) {
      const double entry = std::exchange(work.row[*k], 0.0) / diagonal_[*k];
      for (Index e = columns_.start[*k]; e < ends[*k]; ++e) work.row[columns_.index[e]] -= columns_.value[e] * entry;
      columns_.index[work.ends[*k]] = static_cast<std::int32_t>(r);
      columns_.value[work.ends[*k]++] = entry;
      pivot -= entry * entry;
    }
    return pivot;
  }

  Indices order_;
  Indices places_;   // its inverse
  Indices parents_;  // in the elimination tree
  Index split_ = 0;  // the number of sparse columns
  double cost_ = infinity;
  Compressed columns_;  // below their diagonal
  Vector diagonal_;
  Matrix corner_;
};

}  // namespace ridgeline::detail
