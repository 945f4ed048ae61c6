#pragma once

#include <ridgeline/engine/design/dense_design.hpp>
#include <ridgeline/engine/dual/straight_pieces.hpp>
#include <ridgeline/views/make_design.hpp>

namespace ridgeline::detail {

/// A small problem that stands in for a tall one near its minimum (Portnoy and Koenker, 1997). Most rows are then
/// surely on one of their straight pieces, where their losses add up to a single linear term. So it keeps the doubtful
/// rows, and has one mean row for all that lie above their corners and one for all below. Its objective is nowhere
/// above the true one, and equals it wherever those rows keep their sides.
///
/// Quantile regression and support vector machines on tall data need it, and are 2 to 8 times as fast for it.
class ScreenedRows {
 public:
  /// `residuals` say which side each of the other rows is on. The small problem has the coordinates of `all`.
  ScreenedRows(const Design& all, const StraightPieces& whole, const Eigen::ArrayXd& residuals, Indices doubtful)
      : doubtful_(std::move(doubtful)), slopes_(all.rows(), 2) {
    const Index count = std::ssize(doubtful_);
    slopes_.col(0) = (residuals > 0).select(whole.high, 0.0);
    slopes_.col(1) = (residuals > 0).select(0.0, whole.low);
    for (const Index i : doubtful_) slopes_.row(i).setZero();
    const Matrix sums = all.transposed_times(slopes_);
    Matrix means = Matrix::Zero(all.features(), 2);
    const auto kept = [&](const Eigen::ArrayXd& values) -> Eigen::ArrayXd {
      Vector some = gather(values, doubtful_);
      some.conservativeResizeLike(Vector::Zero(count + 2));
      return some;
    };
    pieces = {kept(whole.corner), kept(whole.low), kept(whole.high), kept(whole.rounding)};
    for (Index side = 0; side < 2; ++side) {
      const auto slopes = slopes_.col(side).array();
      const double total = slopes.sum();
      // A side without rows gets a row with next to no weight.
      (side == 0 ? pieces.high : pieces.low)[count + side] =
          total != 0 ? total : (side == 0 ? epsilon : -epsilon) * (whole.high - whole.low).minCoeff();
      if (total != 0) means.col(side) = sums.col(side).head(all.features()) / total;
      pieces.corner[count + side] =
          total != 0 ? (slopes * (whole.corner + whole.rounding * slopes / 2)).sum() / total : 0.0;
    }
    design = all.is_sparse() ? sparse_copy(all, means) : dense_copy(all, means);
  }

  /// The dual variables of all rows, from those of the small problem's.
  [[nodiscard]] Eigen::ArrayXd all_duals(const Eigen::ArrayXd& own) const {
    const Index count = std::ssize(doubtful_);
    Eigen::ArrayXd duals =
        own[count] / pieces.high[count] * slopes_.col(0) + own[count + 1] / pieces.low[count + 1] * slopes_.col(1);
    for (Index at = 0; at < count; ++at) duals[doubtful_[at]] = own[at];
    return duals;
  }

  std::shared_ptr<Design> design;
  StraightPieces pieces;

 private:
  /// The doubtful rows, and then the two `means`.
  [[nodiscard]] std::shared_ptr<Design> dense_copy(const Design& all, const Matrix& means) const {
    Matrix block;
    all.copy_rows(doubtful_, all.all_features(), block);
    const auto X = std::make_shared<Matrix>(large_matrix(block.cols() + 2, all.features()));
    X->topRows(block.cols()) = block.topRows(all.features()).transpose();
    X->bottomRows(2) = means.transpose();
    return design_over(DenseView(X), {}, all.has_intercept(), epsilon);
  }

  /// The same, with the centre left to the design, so that zeros stay zeros.
  [[nodiscard]] std::shared_ptr<Design> sparse_copy(const Design& all, const Matrix& means) const {
    const Index p = all.features();
    Compressed lines{.length = p};
    const auto add_rows = [&](const Matrix& block) {
      for (Index i = 0; i < block.cols(); ++i) {
        for (Index j = 0; j < p; ++j) {
          if (block(j, i) != 0) lines.push(j, block(j, i));
        }
        lines.end_line();
      }
    };
    Matrix block;
    for_blocks({0, std::ssize(doubtful_)}, 256, [&](Range some) {
      all.copy_rows(IndexSet(doubtful_).slice(some), all.all_features(), block, false);
      add_rows(block);
    });
    const Vector center = all.center().cwiseProduct(all.scale().head(p));
    add_rows(means.colwise() + center);
    const auto copy = design_over(SparseLines{std::move(lines), true}, {}, all.has_intercept(), epsilon);
    copy->set_center(center);
    return copy;
  }

  Indices doubtful_;
  Matrix slopes_;  // each row's slope, in the column of the mean row that holds it
};

}  // namespace ridgeline::detail
