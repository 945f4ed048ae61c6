#pragma once

#include <ridgeline/core/mixed_matrix.hpp>
#include <ridgeline/engine/design/design.hpp>

// Sums of h x x' over the rows x of a `MixedMatrix`, from its codes. Two categoricals' block is `G[a[i], b[i]] +=
// h[i]`.

namespace ridgeline::detail {

/// That sum for some features, each times its `scale`, and a last entry of 1.
class MixedGram {
 public:
  /// `X` must outlive this object.
  MixedGram(const MixedMatrix& X, const Vector& scale, IndexSet features)
      : X_(X),
        count_(features.size()),
        places_(Eigen::VectorXi::Constant(X.cols() + categoricals(), static_cast<int>(count_ + 1))),
        factors_(Vector::Zero(places_.size())) {
    for (Index at = 0, passed = 0; at < count_; ++at) {
      const Index j = features[at];
      while (j >= first_column(X, passed)) ++passed;
      if (passed == 0) numbers_.push_back(j);
      places_[j + passed] = static_cast<int>(at);
      factors_[j + passed] = scale[j];
    }
  }

  [[nodiscard]] Matrix lower_triangle(const Vector& h) const {
    constexpr Index block_rows = 1024;
    const Index n = X_.rows();
    const Index per_row = std::ssize(numbers_) + categoricals() + 1;
    const int threads = threads_for(n, n * per_row * per_row > 4 * count_ * count_ ? per_row * per_row : 0);
    check_memory("the Gram matrix", count_ + 2, count_ + 4, threads + 1);
    Matrix G = parallel_sum(n, threads, count_ + 2, count_ + 4, [&](Range range, Matrix& sum) {
      Block block;
      Indices used;
      for_blocks(range, block_rows, [&](Range some) {
        used.resize(some.size);
        Index size = 0;
        for (Index i = some.first; i < some.end(); ++i) {
          used[size] = i;
          size += h[i] != 0 ? 1 : 0;
        }
        used.resize(size);
        if (size == 0) return;
        fill(block, used);
        block.h = gather(h, used);
        add(block, sum);
      });
    });
    for (Index j = 0; j < count_; ++j) G(count_, j) = G(j, count_ + 2);
    G.diagonal().head(count_) += G.col(count_ + 3).head(count_);
    G(count_, count_) = h.sum();
    return G.topLeftCorner(count_ + 1, count_ + 1);
  }

 private:
  /// Some rows, reduced to the features.
  struct Block {
    Vector h;
    Matrix numbers;                                                              ///< scaled
    Eigen::Matrix<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor> places;  ///< of each categorical's indicator
    Matrix values;                                                               ///< of those, scaled
  };

  [[nodiscard]] Index categoricals() const { return std::ssize(X_.categoricals()); }

  void fill(Block& block, const Indices& rows) const {
    const Index size = std::ssize(rows);
    block.numbers.resize(size, std::ssize(numbers_));
    for (Index j = 0; j < block.numbers.cols(); ++j)
      block.numbers.col(j) = factors_[numbers_[j]] * gather(X_.numbers().col(numbers_[j]), rows);
    block.places.resize(size, categoricals());
    block.values.resize(size, categoricals());
    for (Index c = 0; c < categoricals(); ++c) {
      const Categorical& one = X_.categoricals()[c];
      const Index first = first_column(X_, c) + c + 1;
      for (Index i = 0; i < size; ++i) {
        block.places(i, c) = places_[first + one.codes[rows[i]]];
        block.values(i, c) = factors_[first + one.codes[rows[i]]] * indicator(one, rows[i]);
      }
    }
  }

  /// The products with the ones, and the indicators' squares, go to the last two columns of `sum`.
  static void add(const Block& block, Matrix& sum) {
    const Index size = block.h.size();
    const Index dense = block.numbers.cols();
    const Index by_ones = sum.cols() - 2;
    const Matrix weighted = block.h.asDiagonal() * block.numbers;
    if (dense > 0) add_product(sum.data(), sum.rows(), 1, columns_in(weighted), columns_in(block.numbers));
    sum.col(by_ones).head(dense) += weighted.colwise().sum().transpose();
    for (Index c = 0; c < block.places.cols(); ++c) {
      const Vector hx = block.h.cwiseProduct(block.values.col(c));
      const int* own = &block.places(0, c);
      for (Index i = 0; i < size; ++i) {
        double* row = &sum(own[i], 0);
        for (Index j = 0; j < dense; ++j) row[j * sum.rows()] += hx[i] * block.numbers(i, j);
        row[by_ones * sum.rows()] += hx[i];
        row[(by_ones + 1) * sum.rows()] += hx[i] * block.values(i, c);
      }
      for (Index earlier = 0; earlier < c; ++earlier) {
        for (Index i = 0; i < size; ++i) sum(own[i], block.places(i, earlier)) += hx[i] * block.values(i, earlier);
      }
    }
  }

  const MixedMatrix& X_;
  Index count_;
  Indices numbers_;  // the features that are numbers
  // For each column, with a spare entry before each categorical's, so that the code -1 needs no test. Indicators that
  // are left out go to one more place, which is then dropped.
  Eigen::VectorXi places_;
  Vector factors_;
};

/// The same sum for all features, split around the levels of categorical `own`. The last `scale` is that of the ones.
inline BorderedGram mixed_bordered_gram(const MixedMatrix& X, Index own, const Vector& scale, const Vector& h) {
  const Categorical& levels = X.categoricals()[own];
  const Index first = first_column(X, own);
  Indices rest = identity_order(X.cols());
  rest.erase(rest.begin() + first, rest.begin() + first + levels.levels);
  const Index others = std::ssize(rest) + 1;
  BorderedGram G{.diagonal = Vector::Zero(levels.levels),
                 .border = {.length = others, .dense = true},
                 .corner = MixedGram(X, scale, rest).lower_triangle(h)};
  G.corner.bottomRows(1) *= scale[X.cols()];
  reserve_large(G.border.value, others * levels.levels);
  G.border.value.resize(others * levels.levels);
  for (Index level = 1; level <= levels.levels; ++level) G.border.start.push_back(level * others);
  Eigen::Map<Matrix> B(G.border.value.data(), others, levels.levels);

  // Calls `f(i, level, h x)` for each row that has a level, with x its entry there.
  const auto for_rows = [&](const auto& f) {
    for (Index i = 0; i < X.rows(); ++i) {
      if (const int level = levels.codes[i]; level >= 0)
        f(i, level, h[i] * scale[first + level] * indicator(levels, i));
    }
  };
  // Each categorical fills rows of B of its own. That of the levels themselves does the numbers and the ones.
  parallel_tasks(std::ssize(X.categoricals()), 8 * X.rows(), [&](Index c) {
    const Categorical& other = X.categoricals()[c];
    const Index start = first_column(X, c);
    if (c != own) {
      return for_rows([&, place = c < own ? start : start - levels.levels](Index i, int level, double weighted) {
        if (const int code = other.codes[i]; code >= 0)
          B(place + code, level) += weighted * scale[start + code] * indicator(other, i);
      });
    }
    const Index numbers = X.numbers().cols();
    Matrix sums = Matrix::Zero(numbers + 1, levels.levels);
    for_rows([&](Index i, int level, double weighted) {
      for (Index j = 0; j < numbers; ++j) sums(j, level) += weighted * scale[j] * X.numbers()(i, j);
      sums(numbers, level) += weighted;
      G.diagonal[level] += weighted * scale[first + level] * indicator(levels, i);
    });
    B.topRows(numbers) = sums.topRows(numbers);
    B.bottomRows(1) = scale[X.cols()] * sums.bottomRows(1);
  });
  return G;
}

}  // namespace ridgeline::detail
