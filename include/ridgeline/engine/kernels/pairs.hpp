#pragma once

#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/engine/linalg/product.hpp>
#include <ridgeline/engine/samples.hpp>

namespace ridgeline::detail {

using PointPairs = Pairs<Points>;

inline bool is_dense_block(const PointPairs& pairs) {
  return pairs.left.is_dense() && pairs.right.is_dense() && !pairs.matched;
}

inline double inner_product(const Line& x, const Line& z) {
  if (x.size == 0 || z.size == 0) return 0;
  if (z.index == nullptr) return x.dot(z.value);
  if (x.index == nullptr) return z.dot(x.value);
  double sum = 0;
  for_both(x, z, [&](Index, double u, double v) { sum += u * v; });
  return sum;
}

/// The sum over features of ((x_j - z_j) factor(j))^2.
double squared_distance(const Line& x, const Line& z, const auto& factor) {
  double sum = 0;
  const auto add = [&](Index j, double u, double v) { sum += ((u - v) * factor(j)) * ((u - v) * factor(j)); };
  if (x.index == nullptr && z.index == nullptr && x.size == z.size) {
    for (Index j = 0; j < x.size; ++j) add(j, x.value[j], z.value[j]);
  } else {
    for_both(x, z, add);
  }
  return sum;
}

inline Matrix inner_products(const PointPairs& pairs) {
  if (is_dense_block(pairs)) return products(pairs.left.strided(pairs.a), pairs.right.strided(pairs.b));
  return pairs.each(
      [&](Index i, Index k) { return inner_product(pairs.left[pairs.a.first + i], pairs.right[pairs.b.first + k]); });
}

/// ((x - z) factor)^2 for each x in a column. Subtracting comes first, and is exact for neighbours.
inline auto scaled_squares(const Matrix& by_feature, Index j, double z, double factor) {
  return ((by_feature.col(j).array() - z) * factor).square();
}

/// The sum over features of ((x_j - z_j) factors_j)^2, to 12 digits however far the points are from the origin.
inline Matrix squared_distances(const PointPairs& pairs, const Vector& factors) {
  constexpr Index most_direct = 12;     // features; past it, a matrix product is faster than differences
  constexpr double least_share = 1e-3;  // of |x|^2 + |z|^2, below which their difference has lost too many digits
  const Index d = factors.size();
  const auto direct = [&](Index i, Index k) {
    const Line x = pairs.left[pairs.a.first + i];
    const Line z = pairs.right[pairs.b.first + k];
    if (pairs.left.is_dense() && pairs.right.is_dense()) {
      return (ConstVectorMap(x.value, d) - ConstVectorMap(z.value, d)).cwiseProduct(factors).squaredNorm();
    }
    return squared_distance(x, z, factors);
  };
  if (!is_dense_block(pairs) || (d > most_direct && pairs.rows() == 1)) return pairs.each(direct);
  const auto right = pairs.right.view(pairs.b);
  if (d <= most_direct) {
    const Matrix by_feature = pairs.left.view(pairs.a).transpose();
    Matrix sums = Matrix::Zero(pairs.rows(), pairs.cols());
    for (Index k = 0; k < sums.cols(); ++k) {
      for (Index j = 0; j < d; ++j) {
        sums.col(k).array() += scaled_squares(by_feature, j, right(j, k), factors[j]);
      }
    }
    return sums;
  }
  const auto centred = [&](const Points& points, Range some, Vector& norms) {
    Matrix block(d, some.size);
    norms.resize(some.size);
    for (Index i = 0; i < some.size; ++i) {
      const ConstVectorMap x(points[some.first + i].value, d);
      block.col(i) = (x - ConstVectorMap(right.data(), d)).cwiseProduct(factors);
      norms[i] = block.col(i).squaredNorm();
    }
    return block;
  };
  Vector left_norms;
  Vector right_norms;
  Matrix sums = products(columns_in(centred(pairs.left, pairs.a, left_norms)),
                         columns_in(centred(pairs.right, pairs.b, right_norms)));
  for (Index k = 0; k < sums.cols(); ++k) {
    for (Index i = 0; i < sums.rows(); ++i) {
      const double norms = left_norms[i] + right_norms[k];
      const double expanded = norms - 2 * sums(i, k);
      sums(i, k) = expanded > least_share * norms ? expanded : direct(i, k);
    }
  }
  return sums;
}

/// Adds to `sums[j]` the sum over pairs of W times ((x_j - z_j) factors_j)^2.
void add_weighted_squares(const PointPairs& pairs, const Vector& factors, const Dense auto& W, double* sums) {
  const Matrix by_feature = is_dense_block(pairs) ? Matrix(pairs.left.view(pairs.a).transpose()) : Matrix();
  for (Index k = 0; k < W.cols(); ++k) {
    for (Index j = 0; j < by_feature.cols(); ++j) {
      const double z = pairs.right[pairs.b.first + k].value[j];
      sums[j] += (scaled_squares(by_feature, j, z, factors[j]) * W.col(k).array()).sum();
    }
    for (Index i = 0; !is_dense_block(pairs) && i < W.rows(); ++i) {
      for_both(
          pairs.left[pairs.a.first + i], pairs.right[pairs.b.first + pairs.partner(i, k)],
          [&](Index j, double u, double v) { sums[j] += W(i, k) * ((u - v) * factors[j]) * ((u - v) * factors[j]); });
    }
  }
}

/// exp(-s) for s >= 0. What is below 1e-150 becomes zero, since products of such numbers are subnormal, and slow.
void decay_in_place(Dense auto& s) {
  constexpr double cut = 345;
  const double floor = std::exp(-cut) * (1 + 1e-9);
  s.array() = ((-s.array().min(cut)).exp() - floor).max(0.0);
}

}  // namespace ridgeline::detail
