#pragma once

#include <map>
#include <ridgeline/engine/linalg/sparse_cholesky.hpp>

namespace ridgeline::detail {

/// Parts of the inverse of a sparse matrix, from its Cholesky factor, which must outlive this object.
class SparseInverse {
 public:
  /// Finds the entries at which the factor has one, from the last column backwards (Takahashi, Fagan and Chin, 1973).
  /// That costs about twice the factorization.
  explicit SparseInverse(const SparseCholesky& factor)
      : factor_(factor), L_(factor.columns_), values_(L_.entries()), diagonal_(factor.split_) {
    invert_corner();
    for (Index k = factor.split_ - 1; k >= 0; --k) {
      const Line column = L_[k];
      double* own = values_.data() + L_.start[k];
      for (Index a = 0; a < column.size; ++a) {
        double sum = ordered(column.index[a], column.index[a]) * column.value[a];
        for_later_entries(column, a, [&](Index b, double entry) {
          sum += entry * column.value[b];
          own[b] -= entry * column.value[a];
        });
        own[a] -= sum;
      }
      const double pivot = factor.diagonal_[k];
      diagonal_[k] = 1 / pivot;
      for (Index a = 0; a < column.size; ++a) diagonal_[k] -= column.value[a] * (own[a] /= pivot);
      diagonal_[k] /= pivot;
      if (k % 64 == 0) Heartbeat::pulse();
    }
  }

  /// Only where the matrix has an entry.
  [[nodiscard]] double operator()(Index i, Index j) const {
    const auto [first, second] = std::minmax(factor_.places_[i], factor_.places_[j]);
    return ordered(first, second);
  }

  /// x' H^-1 x, for any x with few entries. Forward substitution goes as far as the dense corner.
  [[nodiscard]] double quadratic_form(std::span<const std::pair<Index, double>> x) const {
    if (x.size() == 1) return x[0].second * x[0].second * (*this)(x[0].first, x[0].first);
    std::map<Index, double> rest;
    for (const auto& [i, value] : x) rest[factor_.places_[i]] += value;
    double sum = 0;
    for (; !rest.empty() && rest.begin()->first < factor_.split_; rest.erase(rest.begin())) {
      const Index k = rest.begin()->first;
      const double solved = rest.begin()->second / factor_.diagonal_[k];
      sum += solved * solved;
      L_[k].for_each([&](Index i, double entry) { rest[i] -= entry * solved; });
    }
    for (auto a = rest.begin(); a != rest.end(); ++a) {
      for (auto b = a; b != rest.end(); ++b)
        sum += (a == b ? 1 : 2) * a->second * b->second * ordered(a->first, b->first);
    }
    return sum;
  }

 private:
  void invert_corner() {
    Matrix U = factor_.corner_;
    invert_factor(U);
    corner_ = large_matrix(U.rows(), U.rows());
    parallel_blocks(U.rows(), inverse_tile, U.size(), [&](Range rows) {
      corner_.block(rows.first, 0, rows.size, rows.end()) = tile_of_inverse(U, rows, {0, rows.end()});
    });
  }

  /// Calls `f(b, entry)` on the inverse's entries at the indices a and b > a of a column. The column of index a has all
  /// those indices too.
  void for_later_entries(const Line& column, Index a, const auto& f) const {
    const Index first = column.index[a];
    const Index split = factor_.split_;
    if (first >= split) {
      const double* entries = &corner_(0, first - split);
      for (Index b = a + 1; b < column.size; ++b) f(b, entries[column.index[b] - split]);
      return;
    }
    const std::int32_t* at = L_[first].index;
    const std::int32_t* end = at + L_[first].size;
    for (Index b = a + 1; b < column.size; ++b, ++at) {
      for (int steps = 0; *at != column.index[b]; ++steps)
        at = steps < 8 ? at + 1 : std::lower_bound(at, end, column.index[b]);
      f(b, values_[at - L_.index.data()]);
    }
  }

  /// In the factor's order, with `first` <= `second`.
  [[nodiscard]] double ordered(Index first, Index second) const {
    if (first >= factor_.split_) return corner_(second - factor_.split_, first - factor_.split_);
    if (first == second) return diagonal_[first];
    const Line column = L_[first];
    return values_[std::lower_bound(column.index, column.index + column.size, second) - L_.index.data()];
  }

  const SparseCholesky& factor_;
  const Compressed& L_;
  std::vector<double> values_;  // at the entries of L
  Vector diagonal_;
  Matrix corner_;  // its lower triangle
};

}  // namespace ridgeline::detail
