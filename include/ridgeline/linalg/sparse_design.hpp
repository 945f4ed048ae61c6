#pragma once

#include <cmath>
#include <limits>
#include <mutex>
#include <ridgeline/linalg/design.hpp>
#include <ridgeline/linalg/sparse_input.hpp>

namespace ridgeline::detail {

/// A design over a sparse X. It keeps the nonzeros by column and, once asked for, by row, so that
/// both products are gathers, which threads share without a sum of their own.
template <OnDemand = {}>
class SparseDesign final : public Design {
 public:
  SparseDesign(Compressed lines, bool row_major, const Vector& weights, bool fit_intercept, double input_epsilon)
      : Design(row_major ? lines.lines() : lines.length, row_major ? lines.length : lines.lines(), weights,
               fit_intercept, input_epsilon) {
    if (rows() < (row_major ? lines.lines() : lines.length)) {
      lines = select(row_major ? lines : lines.transposed(), kept_rows());
      row_major = true;
    }
    if (row_major) {
      by_column_ = lines.transposed();
      by_row_ = std::move(lines);
    } else {
      by_column_ = std::move(lines);
    }
    parallel_ranges(features(), parts_for(features(), 16), [&](int, Range range) {
      for (Index j = range.first; j < range.end(); ++j) measure_column(j);
    });
  }

  [[nodiscard]] bool is_sparse() const override { return true; }
  [[nodiscard]] Index stored() const override { return by_column_.entries(); }

  [[nodiscard]] Line row(Index i, Vector& /*buffer*/) const override { return by_row()[i]; }
  void prefetch(std::span<const Index> order, std::size_t at) const override { by_row().prefetch(order, at); }

  [[nodiscard]] Vector gram_diagonal(const Vector& h) const override {
    const double total = sum_of(h);
    Vector diagonal = filled(cols(), scale()[features()] * total);
    parallel_ranges(features(), parts_for(features(), 8), [&](int, Range range) {
      for (Index j = range.first; j < range.end(); ++j) {
        double squares = 0;
        double on_zeros = total;
        by_column_[j].for_each([&](Index i, double x) {
          squares += h[i] * square((x - center()[j]) * scale()[j]);
          on_zeros -= h[i];
        });
        diagonal[j] = squares + std::max(on_zeros, 0.0) * square(center()[j] * scale()[j]);
      }
    });
    return diagonal;
  }

  [[nodiscard]] Matrix outer_gram(const Vector& d) const override {
    const Compressed A = columns(all_features());
    const Vector squares = product(d, d);
    Vector cross = zeros(rows());
    double constant = 0;
    for (Index j = 0; j < features(); ++j) {
      const double shift = center()[j] * scale()[j];
      A[j].add_to(squares[j] * shift, cross.data());
      constant += squares[j] * shift * shift;
    }
    Matrix G = A.outer_products(squares, rows());
    for (Index j = 0; j < rows(); ++j) {
      for (Index i = j; i < rows(); ++i) G(i, j) += constant - cross[i] - cross[j];
    }
    return G;
  }

  [[nodiscard]] Compressed columns(Selection features) const override {
    Compressed lines = select(by_column_, features);
    for (Index j = 0; j < features.size(); ++j) {
      for (Index e = lines.start[j]; e < lines.start[j + 1]; ++e) lines.value[e] *= scale()[features[j]];
    }
    return lines;
  }

 private:
  static double square(double x) { return x * x; }

  static Compressed select(const Compressed& all, Selection lines) {
    Compressed some{.length = all.length};
    for (Index l = 0; l < lines.size(); ++l) {
      const Index first = all.start[lines[l]];
      const Index last = all.start[lines[l] + 1];
      some.index.insert(some.index.end(), all.index.begin() + first, all.index.begin() + last);
      some.value.insert(some.value.end(), all.value.begin() + first, all.value.begin() + last);
      some.end_line();
    }
    return some;
  }

  [[nodiscard]] Index count(Index j) const { return by_column_.start[j + 1] - by_column_.start[j]; }

  const Compressed& by_row() const {
    std::call_once(rows_built_, [&] {
      if (by_row_.lines() == 0) by_row_ = by_column_.transposed();
    });
    return by_row_;
  }

  /// Differences from one of its entries make a constant column exactly zero.
  void measure_column(Index j) {
    const double reference = count(j) == rows() ? by_column_.value[by_column_.start[j]] : 0.0;
    double offset = 0;
    double largest = 0;
    double on_zeros = 1;
    by_column_[j].for_each([&](Index i, double x) {
      offset += weights()[i] * (x - reference);
      largest = std::max(largest, std::abs(x - reference));
      on_zeros -= weights()[i];
    });
    const double unit = reciprocal_power_of_two(largest);
    double variance = count(j) == rows() ? 0.0 : std::max(on_zeros, epsilon) * square(offset * unit);
    by_column_[j].for_each(
        [&](Index i, double x) { variance += weights()[i] * square((x - reference - offset) * unit); });
    set_moments(j, reference, offset, std::sqrt(variance) / unit);
  }

  /// An anchor fills its column, so only columns that are mostly full get one.
  void set_anchor(Vector& anchor) override {
    Compressed anchored{.length = rows()};
    for (Index j = 0; j < features(); ++j) {
      if (2 * count(j) < rows()) anchor[j] = 0;
      if (anchor[j] == 0) {
        by_column_[j].for_each([&](Index i, double x) { anchored.push(i, x); });
      } else {
        Vector full = filled(rows(), -anchor[j]);
        by_column_[j].add_to(1, full.data());
        for (Index i = 0; i < rows(); ++i) anchored.push(i, full[i]);
      }
      anchored.end_line();
    }
    by_column_ = std::move(anchored);
    if (by_row_.lines() > 0) by_row_ = by_column_.transposed();
  }

  [[nodiscard]] Matrix storage_times(Selection features, const Matrix& W) const override {
    if (features.size() == this->features()) return by_row().times(W);
    Matrix product = zeros(rows(), W.cols());
    for (Index k = 0; k < W.cols(); ++k) {
      for (Index j = 0; j < features.size(); ++j) {
        if (W(j, k) != 0) by_column_[features[j]].add_to(W(j, k), &product(0, k));
      }
    }
    return product;
  }

  [[nodiscard]] Matrix storage_transposed_times(const Matrix& D) const override { return by_column_.times(D, 1); }

  void storage_copy(Selection rows, Selection features, Matrix& block) const override {
    fill(block, 0);
    const Compressed& lines = by_row();
    for (Index i = 0; i < rows.size(); ++i) {
      lines[rows[i]].for_each([&](Index j, double x) {
        if (const Index at = features.find(j); at >= 0) block(at, i) = x;
      });
    }
  }

  [[nodiscard]] Matrix lower_gram(const Vector& h, Selection features, Precision /*precision*/) const override {
    const Index count = features.size();
    const Compressed A = columns(features);
    const double total = sum_of(h);
    Vector shift(count);
    Vector sums(count);
    for (Index j = 0; j < count; ++j) {
      shift[j] = center()[features[j]] * scale()[features[j]];
      sums[j] = A[j].dot(h.data());
    }
    Matrix G = A.transposed().outer_products(h, count + 1);
    const double ones = scale()[this->features()];
    for (Index j = 0; j < count; ++j) {
      const double centred_sum = sums[j] - total * shift[j];
      for (Index i = j; i < count; ++i) G(i, j) -= shift[i] * centred_sum + sums[i] * shift[j];
      G(count, j) = ones * centred_sum;
    }
    G(count, count) = ones * total;
    return G;
  }

  Compressed by_column_;
  mutable Compressed by_row_;
  mutable std::once_flag rows_built_;
};

/// Validates `X` and `weights`, and wraps them.
template <Sparse Data>
auto make_design(const Data& X, const Vector& weights, bool fit_intercept) {
  check_not_empty(X.rows(), X.cols());
  return SparseDesign(compress(X), Data::IsRowMajor, weights, fit_intercept,
                      std::numeric_limits<ScalarOf<Data>>::epsilon());
}

}  // namespace ridgeline::detail
