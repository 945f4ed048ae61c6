#pragma once

// Every matrix-matrix product, in blocks that suit the caches, over a `TileKernel`.

#include <ridgeline/engine/linalg/tile_kernel.hpp>

namespace ridgeline::detail {

/// Vectors laid out for a kernel: in panels of its height, whose entries at one depth are adjacent.
template <class Scalar>
class Packed {
 public:
  /// A panel this deep stays in the L1 cache.
  static constexpr Index best_depth = 192;

  Packed(Index lines, Index depth, const TileKernel<Scalar>& kernel = best_kernel<Scalar>())
      : kernel_(kernel), most_depth_(depth) {
    constexpr std::size_t cache_line = 64;  // a register that is loaded across two takes twice as long
    const auto size = static_cast<std::size_t>((lines + kernel.height - 1) / kernel.height * kernel.height * depth);
    if (size == 0) return;
    storage_ = std::make_unique_for_overwrite<Scalar[]>(size + cache_line);
    void* start = storage_.get();
    std::size_t room = (size + cache_line) * sizeof(Scalar);
    data_ = static_cast<Scalar*>(std::align(cache_line, size * sizeof(Scalar), start, room));
  }

  /// Puts `source` at the depth `first`, which must follow what is there. Zero starts anew.
  void pack(const Strided& source, Index first = 0) {
    lines_ = source.lines;
    depth_ = first + source.depth;
    kernel_.pack(source, data_ + first * kernel_.height, most_depth_ * kernel_.height);
  }

  /// Adds `factor` times the product of line i with line j of `other` to `C[i + j * stride]`. With `lower`, entries
  /// well above the diagonal are skipped. So are those well above the row `first`.
  void add_products(const Packed& other, Scalar factor, Scalar* C, Index stride, bool lower = false,
                    Index first = 0) const {
    const Index height = kernel_.height;
    const Index group = 12 * height;  // lines of `other` that stay in the L2 cache
    for_blocks({0, other.lines_}, group, [&](Range some) {
      for (Index i = std::max(lower ? some.first : 0, first / height * height); i < lines_; i += height) {
        for (Index top = some.first; top < (lower ? std::min(i + height, some.end()) : some.end()); top += height) {
          for (Index j = top; j < std::min(top + height, some.end()); j += kernel_.width) {
            kernel_.add_tile({panel(i), other.panel(top) + (j - top), 1, height, depth_, std::min(height, lines_ - i),
                              std::min(kernel_.width, other.lines_ - j), factor, C + i + j * stride, stride});
          }
        }
      }
    });
  }

  /// The same with `other` read in place, which is faster while this has only a few panels.
  void add_products(const BasicStrided<Scalar>& other, Scalar factor, Scalar* C, Index stride) const {
    for (Index j = 0; j < other.lines; j += kernel_.width) {
      for (Index i = 0; i < lines_; i += kernel_.height) {
        kernel_.add_tile({panel(i), other.data + j * other.line_step, other.line_step, other.depth_step, depth_,
                          std::min(kernel_.height, lines_ - i), std::min(kernel_.width, other.lines - j), factor,
                          C + i + j * stride, stride});
      }
    }
  }

 private:
  /// The panel that starts with this line.
  [[nodiscard]] const Scalar* panel(Index line) const { return data_ + line * most_depth_; }

  TileKernel<Scalar> kernel_;
  Index most_depth_;
  Index lines_ = 0;
  Index depth_ = 0;
  std::unique_ptr<Scalar[]> storage_;
  Scalar* data_ = nullptr;
};

/// Adds `factor` times the product of line i of `A` with line j of `B` to `C[i + j * stride]`, on the calling thread.
inline void add_product(double* C, Index stride, double factor, const Strided& A, const Strided& B,
                        const TileKernel<double>& kernel = best_kernel<double>()) {
  using Block = Packed<double>;
  const Index most_left = 8 * kernel.height;    // long enough runs of a column-major A
  const Index most_right = 22 * kernel.height;  // stays in the L2 cache
  const Index depth = std::min(A.depth, Block::best_depth);
  const bool is_thin = A.lines <= 2 * kernel.height;
  Block left(std::min(A.lines, most_left), depth, kernel);
  Block right(is_thin ? 0 : std::min(B.lines, most_right), depth, kernel);
  for_blocks({0, A.depth}, Block::best_depth, [&](Range deep) {
    for_blocks({0, B.lines}, is_thin ? B.lines : most_right, [&](Range cols) {
      if (!is_thin) right.pack(B.block(cols, deep));
      for_blocks({0, A.lines}, most_left, [&](Range rows) {
        left.pack(A.block(rows, deep));
        double* corner = C + rows.first + cols.first * stride;
        is_thin ? left.add_products(B.block(cols, deep), factor, corner, stride)
                : left.add_products(right, factor, corner, stride);
      });
    });
  });
}

/// The product of each line of `A`, in a row, with each of `B`.
inline Matrix products(const Strided& A, const Strided& B) {
  Matrix C = Matrix::Zero(A.lines, B.lines);
  add_product(C.data(), C.rows(), 1, A, B);
  return C;
}

/// Adds `factor * B B'` to the lower triangle at `C`, and changes some entries above it too.
inline void rank_update(double* C, Index stride, double factor, const Strided& B) {
  Packed<double> packed(B.lines, std::min(B.depth, Packed<double>::best_depth));
  for_blocks({0, B.depth}, Packed<double>::best_depth, [&](Range deep) {
    packed.pack(B.block({0, B.lines}, deep));
    packed.add_products(packed, factor, C, stride, true);
  });
}

}  // namespace ridgeline::detail
