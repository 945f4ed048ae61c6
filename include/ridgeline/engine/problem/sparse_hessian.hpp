#pragma once

#include <ridgeline/engine/linalg/sparse_cholesky.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/schur_complement.hpp>

namespace ridgeline::detail {

/// Factors H = Z' diag(h) Z + diag(l2) where most features meet few others: rare words, or workers who link few firms.
/// Like a `SchurComplement`, it works on the uncentred features.
class SparseHessian {
 public:
  /// Of the constructor, in operations of a matrix product.
  static double analysis_cost(const Design& design) {
    const auto entries = static_cast<double>(design.stored() + design.rows());
    const double pairs = entries * entries / static_cast<double>(design.rows());

    constexpr double cached_pairs = 1e6;
    return pairs < most_pairs ? (pairs < cached_pairs ? 1000 : 4000) * pairs : infinity;
  }

  /// `design` must outlive this object.
  SparseHessian(const Design& design, const Vector& h) : design_(design), H_(uncentred_gram(design, h)) {
    if (H_.lines() > 0) cholesky_.emplace(H_, 2 * direct_size);
  }

  /// Of `factor`.
  [[nodiscard]] double cost() const { return cholesky_ ? cholesky_->cost() : infinity; }

  /// Once. Returns false if H is not positive definite.
  [[nodiscard]] bool factor(const Vector& l2) {
    for (Index j = 0; j < H_.lines(); ++j)
      H_.value[H_.start[j] + diagonal_place(j)] += design_.scale()[j] != 0 ? l2[j] : 1.0;
    return cholesky_->factor(std::exchange(H_, {}));
  }

  /// H^-1 g
  [[nodiscard]] Vector solve(Vector g) const {
    return solve_uncentred(design_, std::move(g), [&](Vector& b) { b = cholesky_->solve(std::move(b)); });
  }

 private:
  static constexpr double most_pairs = 5e7;  // of entries in one row, over all rows; they can take a gigabyte

  [[nodiscard]] Index diagonal_place(Index j) const {
    const Line line = H_[j];
    return std::lower_bound(line.index, line.index + line.size, j) - line.index;
  }

  /// Empty if a few long rows make far more work than `analysis_cost` foresaw.
  static Compressed uncentred_gram(const Design& design, const Vector& h) {
    Compressed columns = design.columns(design.all_features());
    for (Index i = 0; design.has_intercept() && i < design.rows(); ++i) columns.push(i, 1);
    columns.end_line();
    const Compressed rows = columns.transposed();
    double pairs = 0;
    for (Index i = 0; i < rows.lines(); ++i) pairs += std::pow(rows[i].size, 2);
    const double foreseen = std::pow(rows.entries(), 2) / static_cast<double>(rows.lines());
    if (pairs > std::min(8 * foreseen, most_pairs)) return {};

    Compressed H{.length = design.cols()};
    Indices places(H.length, -1);  // of each feature's entry, in the last line that had one
    for (Index j = 0; j < H.length; ++j, H.end_line()) {
      const auto add = [&](Index other, double amount) {
        if (places[other] < H.start[j]) {
          places[other] = std::ssize(H.value);
          H.push(other, 0);
        }
        H.value[places[other]] += amount;
      };
      add(j, 0);
      if (j % 256 == 0) Heartbeat::pulse();
      columns[j].for_each(
          [&](Index i, double x) { rows[i].for_each([&](Index other, double z) { add(other, h[i] * x * z); }); });
    }
    return H.transposed();  // which is the same matrix, with its lines sorted
  }

  const Design& design_;
  Compressed H_;
  std::optional<SparseCholesky> cholesky_;
};

}  // namespace ridgeline::detail
