#pragma once

#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/linalg/tile.hpp>
#include <ridgeline/views/dense_view.hpp>

namespace ridgeline::detail {

/// Passes over a dense design in single precision, which halves both the arithmetic and the memory that is read. Each
/// block of rows is centred and scaled as it is converted, so that a float keeps its digits. The blocks are kept for
/// the next pass if they take little memory.
class FloatRows {
 public:
  /// For the present coordinates of `design`.
  FloatRows(const Design& design, Index outputs)
      : revision_(design.revision()),
        outputs_(outputs),
        block_rows_(outputs > 2 ? 96 : 48 * std::clamp<Index>(1024 / design.cols(), 1, 10)) {
    if (keeps(design.rows() * design.cols())) kept_.resize(design.rows() * design.cols());
    advise_huge_pages(kept_.data(), kept_.size() * sizeof(float));
  }

  /// Whether a design with this many entries is converted only once.
  static constexpr bool keeps(Index entries) { return entries <= Index{1} << 25; }  // 128 MB

  [[nodiscard]] bool suits(const Design& design, Index outputs) const {
    return design.revision() == revision_ && outputs == outputs_;
  }

  /// `Design::pass`, for a design whose entries are in `X`.
  double pass(const Design& design, const DenseView& X, const Matrix& U, BlockFunction f, Matrix& G) {
    const Index cols = design.cols();
    const Index blocks = (design.rows() + block_rows_ - 1) / block_rows_;
    const Eigen::MatrixXf coefficients = U.cast<float>();
    Packed<float> packed(is_joint() ? outputs_ : 0, cols);
    if (is_joint()) packed.pack(columns_in(U));
    const int threads = threads_for(blocks, block_rows_ * cols * outputs_);
    // One more column than the gradient has: it carries the loss.
    const Matrix sum = parallel_sum(blocks, threads, outputs_, cols + 1, [&](Range range, Matrix& partial) {
      constexpr Index run = 32;  // blocks that are summed in float before the sum moves to double
      Work work{.floats = Eigen::VectorXf(kept_.size() > 0 ? 0 : block_rows_ * cols),
                .derivatives = {is_joint() ? outputs_ : 0, block_rows_}};
      for_blocks(range, run, [&](Range some) {
        work.gradient.setZero(outputs_, cols);
        for (Index first = some.first * block_rows_; first < some.end() * block_rows_; first += block_rows_) {
          const BasicStrided<float> Z = block(design, X, {first, std::min(block_rows_, design.rows() - first)}, work);
          work.by_row.setZero(outputs_, Z.lines);
          is_joint() ? packed.add_products(Z, 1, work.by_row.data(), outputs_)
                     : add_products(coefficients, Z, work.by_row);
          work.scores = work.by_row.transpose().cast<double>();
          partial(0, cols) += f(first, work.scores);
          add_gradient(Z, work);
          Heartbeat::pulse();
        }
        partial.leftCols(cols) += work.gradient.cast<double>();
      });
    });
    is_filled_ = kept_.size() > 0;
    G = sum.leftCols(cols).transpose();
    return sum(0, cols);
  }

 private:
  struct Work {
    Eigen::VectorXf floats;
    Packed<float> derivatives;
    Vector tile{};
    Eigen::MatrixXf by_row{};
    Matrix scores{};
    Eigen::MatrixXf gradient{};
  };

  /// From three outputs on, one product for them all is faster than one for each.
  [[nodiscard]] bool is_joint() const { return outputs_ > 2; }

  /// Adds the product of column k of `V` with line j of `Z` to `out(k, j)`. `Z` has no gaps.
  static void add_products(const Eigen::MatrixXf& V, const BasicStrided<float>& Z, Eigen::MatrixXf& out) {
    using Stored = Eigen::Map<const Eigen::MatrixXf>;
    Eigen::VectorXf products(Z.lines);
    for (Index k = 0; k < V.cols(); ++k) {
      if (Z.line_step == 1) {
        products.noalias() = Stored(Z.data, Z.lines, Z.depth) * V.col(k);
      } else {
        products.noalias() = Stored(Z.data, Z.depth, Z.lines).transpose() * V.col(k);
      }
      out.row(k) += products.transpose();
    }
  }

  void add_gradient(const BasicStrided<float>& Z, Work& work) const {
    if (!is_joint()) return add_products(work.scores.cast<float>(), Z.transposed(), work.gradient);
    work.derivatives.pack(columns_in(work.scores));
    work.derivatives.add_products(Z.transposed(), 1, work.gradient.data(), outputs_);
  }

  /// Those rows of the design, in the order in which `X` has them.
  BasicStrided<float> block(const Design& design, const DenseView& X, Range rows, Work& work) {
    const Index p = design.features();
    float* const data = kept_.size() > 0 ? kept_.data() + rows.first * (p + 1) : work.floats.data();
    const BasicStrided<float> Z{data, rows.size, p + 1, X.is_row_major() ? p + 1 : 1, X.is_row_major() ? 1 : rows.size};
    if (is_filled_) return Z;

    const Strided tile = X.tile(rows, design.all_features(), work.tile).rows();
    const Vector& center = design.center();
    const Vector& scale = design.scale();
    for (Index i = 0; X.is_row_major() && i < rows.size; ++i) {
      const ConstVectorMap x(tile.data + i * tile.line_step, p);
      Eigen::VectorXf::Map(data + i * (p + 1), p) = (x - center).cwiseProduct(scale.head(p)).cast<float>();
    }
    for (Index j = 0; !X.is_row_major() && j < p; ++j) {
      if (j + 4 < p) Line{tile.data + (j + 4) * tile.depth_step, nullptr, rows.size}.prefetch();
      const ConstVectorMap x(tile.data + j * tile.depth_step, rows.size);
      Eigen::ArrayXf::Map(data + j * rows.size, rows.size) = ((x.array() - center[j]) * scale[j]).cast<float>();
    }
    for (Index i = 0; i < rows.size; ++i) data[i * Z.line_step + p * Z.depth_step] = static_cast<float>(scale[p]);
    return Z;
  }

  int revision_;
  Index outputs_;
  Index block_rows_;
  Eigen::VectorXf kept_;
  bool is_filled_ = false;
};

}  // namespace ridgeline::detail
