#pragma once

#include <ridgeline/engine/linalg/inverse.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/engine/problem/objective.hpp>

namespace ridgeline::detail {

/// An approximate inverse Hessian for tall data: for each output, a float Gram matrix of rows drawn in
/// proportion to their curvature. It costs a few passes, and leaves L-BFGS a nearly round problem. Where so many
/// matrices would take too much time or memory, the outputs share one, each at its own scale.
class SampledPreconditioner {
 public:
  /// `outputs_are_alike` says that their Hessians differ only by a factor, as they do without coefficients.
  SampledPreconditioner(const Objective& objective, const CurvedRows& rows, Random& random,
                        bool outputs_are_alike = false)
      : cols_(objective.matrix().cols()) {
    const Matrix totals = rows.reduce(by_sum, [](const Design&, const Curvature& curvature) {
      Matrix sums(curvature.outputs(), 1);
      for (Index k = 0; k < sums.size(); ++k) sums(k) = curvature.entry(k, k).sum();
      return sums;
    });
    if ((outputs_are_alike && totals.size() > 2) || !own_blocks_pay(objective.shape())) {
      share_one_block(objective, rows, flat(totals), random);
      return;
    }
    const Index size = cols_ * cols_;
    // With 8, the sample's eigenvalues are within a factor 2 or so. Several blocks leave out the coupling between
    // outputs anyway, and do as well with fewer.
    const double rows_per_column = totals.size() == 1 ? 8 : 5;
    Matrix grams = rows.reduce(by_sum, [&](const Design& design, const Curvature& curvature) {
      Matrix all = large_matrix(size, totals.size());
      for (Index k = 0; k < all.cols(); ++k)
        all.col(k) = flat(sampled_gram(design, curvature.entry(k, k), totals(k), rows_per_column, random));
      return all;
    });

    blocks_.resize(totals.size());
    parallel_tasks(totals.size(), size * cols_ / 16, [&](Index k) {
      blocks_[k] = Inverse::by_cholesky(
          with_safe_diagonal(objective, Eigen::Map<const Matrix>(&grams(0, k), cols_, cols_), totals(k)), 0);
    });
    if (totals.size() > 1) return;
    grams.resize(cols_, cols_);
    objective.matrix().recent_gram =
        std::make_shared<const RecentGram>(RecentGram{std::move(grams), objective.matrix().scale(), totals(0)});
  }

  /// From the design's `recent_gram`, for one output.
  explicit SampledPreconditioner(const Objective& objective) : cols_(objective.matrix().cols()) {
    const RecentGram& recent = *objective.matrix().recent_gram;
    const Vector change =
        (recent.scale.array() != 0).select(objective.matrix().scale().cwiseQuotient(recent.scale), 0.0);
    blocks_.push_back(Inverse::by_cholesky(
        with_safe_diagonal(objective, change.asDiagonal() * recent.gram * change.asDiagonal(), recent.total), 0));
  }

  Vector operator()(const Vector& v) const {
    Vector result = v;
    remove_shift(result);
    if (shared_root_.size() > 0) {
      const Matrix V = as_matrix(result, cols_) * shared_factors_.asDiagonal();
      result = flat(products(rows_in(shared_root_), columns_in(products(columns_in(shared_root_), columns_in(V)))));
    }
    parallel_tasks(std::ssize(blocks_), cols_ * cols_, [&](Index k) {
      VectorMap own(&result[k * cols_], cols_);
      if (blocks_[k]) own = blocks_[k]->solve(own);
    });
    remove_shift(result);
    return result;
  }

 private:
  using RecentGram = StandardizedMatrix::RecentGram;

  void share_one_block(const Objective& objective, const CurvedRows& rows, const Vector& totals, Random& random) {
    const Matrix gram = rows.reduce(by_sum, [&](const Design& design, const Curvature& curvature) {
      return sampled_gram(design, curvature.mean_diagonal(), totals.mean(), 8, random);
    });
    shared_root_ = with_safe_diagonal(objective, gram, totals.mean());
    const double penalty = objective.l2().mean();
    shared_factors_ = (totals.mean() + penalty) / (totals.array() + penalty).max(1e-3 * totals.mean());
    const Vector is_live = (shared_root_.diagonal().array() > 0).cast<double>();
    shared_root_.diagonal().array() += 1 - is_live.array();
    if (!factor_large_cholesky(shared_root_)) return shared_root_.resize(0, 0);
    invert_factor(shared_root_);
    for (Index j = 0; j < cols_; ++j) shared_root_.col(j).tail(cols_ - j - 1).setZero();
    shared_root_.diagonal().array() *= is_live.array();
  }

  /// For each sparse row, the curvature that makes it sure to be drawn. Every feature keeps some dozens of its rows,
  /// however rare it is.
  static Vector sparse_quanta(const Design& design, const Vector& h) {
    constexpr double rows_per_feature = 32;
    const Eigen::ArrayXd squares = design.gram_diagonal(h);
    const Vector rarity = (squares > 0).select(design.scale().array().square() / squares, 0.0);
    Vector quanta(h.size());
    Vector unused;
    for (Index i = 0; i < h.size(); ++i) {
      double leverage = rarity[design.features()];
      design.row(i, unused).for_each([&](Index j, double x) { leverage += rarity[j] * x * x; });
      quanta[i] = leverage > 0 ? 1 / (rows_per_feature * leverage) : 0.0;
    }
    return quanta;
  }

  /// `total` is the sum of `h` over all chunks.
  static Matrix sampled_gram(const Design& design, Vector h, double total, double rows_per_column, Random& random) {
    constexpr double least_rows = 4096;  // cheap anyway, and they make narrow problems nearly exact
    if (design.has_cheap_gram()) return design.gram(h, design.all_features());

    const double wanted = std::max(rows_per_column * static_cast<double>(design.cols()), least_rows);
    const Vector quanta = design.is_sparse() ? sparse_quanta(design, h) : Vector();
    for (Index i = 0; i < h.size(); ++i) {
      const double quantum = design.is_sparse() ? quanta[i] : total / wanted;
      if (h[i] < quantum) h[i] = random.uniform() * quantum < h[i] ? quantum : 0.0;
    }
    return design.gram(h, design.all_features(), Precision::single);
  }

  static Matrix with_safe_diagonal(const Objective& objective, Matrix H, double total) {
    const StandardizedMatrix& design = objective.matrix();
    for (Index j = 0; j < design.cols(); ++j) {
      if (design.scale()[j] == 0) continue;
      // The sample can miss a rare feature, so it keeps a share of the curvature its variance suggests.
      // A little more on every column raises dependent ones above the rounding of a float.
      constexpr double least_share = 0.1;
      constexpr double jitter = 1e-4;
      const double spread = j < design.features() ? design.spread()[j] * design.scale()[j] : 1.0;
      H(j, j) = std::max(H(j, j), least_share * total * spread * spread) * (1 + jitter) + objective.l2()[j];
    }
    return H;
  }

  /// A multiclass optimum has coefficients that sum to zero over the classes; steps keep to that.
  void remove_shift(Vector& v) const {
    Eigen::Map<Matrix> V(v.data(), cols_, v.size() / cols_);
    if (V.cols() > 1) V.colwise() -= Vector(V.rowwise().mean());
  }

  Index cols_;
  std::vector<std::optional<Inverse>> blocks_;
  Matrix shared_root_;  // times its transpose, it is the inverse of the shared block
  Vector shared_factors_;
};

}  // namespace ridgeline::detail
