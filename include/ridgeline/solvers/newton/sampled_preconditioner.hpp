#pragma once

#include <ridgeline/linalg/inverse.hpp>
#include <ridgeline/solvers/problem/objective.hpp>

namespace ridgeline::detail {

/// An approximate inverse Hessian for tall data: for each output, a float Gram matrix of rows drawn in
/// proportion to their curvature. It costs a few passes, and leaves L-BFGS a nearly round problem.
class SampledPreconditioner {
 public:
  SampledPreconditioner(const Objective& objective, const CurvedRows& rows, Random& random)
      : cols_(objective.matrix().cols()) {
    const Matrix totals = rows.reduce(by_sum, [](const Design&, const Curvature& curvature) {
      Matrix sums(curvature.outputs(), 1);
      for (Index k = 0; k < sums.size(); ++k) sums(k) = curvature.entry(k, k).sum();
      return sums;
    });
    const Index size = cols_ * cols_;
    // With 8, the sample's eigenvalues are within a factor 2 or so. Several blocks leave out the coupling between
    // outputs anyway, and do as well with fewer.
    const double rows_per_column = totals.size() == 1 ? 8 : 5;
    const Matrix grams = rows.reduce(by_sum, [&](const Design& design, const Curvature& curvature) {
      Matrix all = large_matrix(size, totals.size());
      for (Index k = 0; k < all.cols(); ++k)
        all.col(k) = flat(sampled_gram(design, curvature.entry(k, k), totals(k), rows_per_column, random));
      return all;
    });
    blocks_.resize(totals.size());
    parallel_tasks(totals.size(), size * cols_ / 16, [&](Index k) {
      blocks_[k] = block(objective, Eigen::Map<const Matrix>(&grams(0, k), cols_, cols_), totals(k));
    });
  }

  Vector operator()(const Vector& v) const {
    Vector result = v;
    remove_shift(result);
    parallel_tasks(std::ssize(blocks_), cols_ * cols_, [&](Index k) {
      VectorMap part(&result[k * cols_], cols_);
      if (blocks_[k]) part = blocks_[k]->solve(part);
    });
    remove_shift(result);
    return result;
  }

 private:
  /// `total` is the sum of `h` over all parts.
  static Matrix sampled_gram(const Design& design, Vector h, double total, double rows_per_column, Random& random) {
    constexpr double least_rows = 4096;  // cheap anyway, and they make narrow problems nearly exact

    const double wanted = std::max(rows_per_column * static_cast<double>(design.cols()), least_rows);
    const double quantum = total / wanted;
    for (Index i = 0; i < h.size(); ++i) {
      if (h[i] < quantum) h[i] = random.uniform() * quantum < h[i] ? quantum : 0.0;
    }
    return design.gram(h, design.all_features(), Precision::single);
  }

  static std::optional<Inverse> block(const Objective& objective, Matrix H, double total) {
    const StandardizedMatrix& design = objective.matrix();
    for (Index j = 0; j < design.cols(); ++j) {
      if (design.scale()[j] == 0) continue;
      // The sample can miss a rare feature, so it keeps a share of the curvature its variance suggests.
      // A little more on every column lifts dependent ones above the rounding of a float.
      constexpr double least_share = 0.1;
      constexpr double lift = 1e-4;
      const double spread = j < design.features() ? design.spread()[j] * design.scale()[j] : 1.0;
      H(j, j) = std::max(H(j, j), least_share * total * spread * spread) * (1 + lift) + objective.l2()[j];
    }
    return Inverse::by_cholesky(std::move(H), 0);
  }

  /// A multiclass optimum has coefficients that sum to zero over the classes; steps keep to that.
  void remove_shift(Vector& v) const {
    Eigen::Map<Matrix> V(v.data(), cols_, std::ssize(blocks_));
    if (V.cols() > 1) V.colwise() -= Vector(V.rowwise().mean());
  }

  Index cols_;
  std::vector<std::optional<Inverse>> blocks_;
};

}  // namespace ridgeline::detail
