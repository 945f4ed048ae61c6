#pragma once

// Every matrix-matrix product, from one kernel on Eigen's packets (Goto and van de Geijn, 2008). Eigen's own product is
// a third slower with GCC, cannot convert as it packs, and takes seconds to compile for each form.

#include <ridgeline/core/threads.hpp>

namespace ridgeline::detail {

/// A view of `lines` vectors of `depth` entries each.
struct Strided {
  const double* data;
  Index lines;
  Index depth;
  Index line_step;
  Index depth_step;

  [[nodiscard]] Strided part(Range some, Range deep) const {
    return {data + some.first * line_step + deep.first * depth_step, some.size, deep.size, line_step, depth_step};
  }
  [[nodiscard]] Strided transposed() const { return {data, depth, lines, depth_step, line_step}; }
};

inline Strided rows_in(const Matrix& A) { return {A.data(), A.rows(), A.cols(), 1, A.rows()}; }
inline Strided columns_in(const Matrix& A) { return rows_in(A).transposed(); }

/// Vectors laid out for the kernel: in panels of `height`, whose entries at one depth are adjacent.
template <class Scalar>
class Packed {
  using Packet = typename Eigen::internal::packet_traits<Scalar>::type;
  static constexpr Index lanes = Eigen::internal::packet_traits<Scalar>::size;
  // The sums fill 12 of 16 registers. Without a fused multiply-add, one more is needed for each product.
#ifdef EIGEN_HAS_SINGLE_INSTRUCTION_MADD
  static constexpr Index packets = lanes > 1 ? 3 : 4;
#else
  static constexpr Index packets = lanes > 1 ? 2 : 4;
#endif
  // AVX-512 has 32 registers, and they fill 24.
  static constexpr Index width = sizeof(Packet) == 64 ? 8 : lanes * packets % 4 == 0 ? 4 : 2;

 public:
  static constexpr Index height = packets * lanes;
  /// A panel this deep stays in the L1 cache.
  static constexpr Index best_depth = 192;

  Packed(Index lines, Index depth) : most_depth_(depth), data_((lines + height - 1) / height * height * depth) {}

  /// Puts `source` at the depth `first`, which must follow what is there. Zero starts anew.
  void pack(const Strided& source, Index first = 0) {
    lines_ = source.lines;
    depth_ = first + source.depth;
    const auto copy = [&](Index i, Index k) {
      const double* from = source.data + i * source.line_step + k * source.depth_step;
      Scalar* to = panel(i) + (first + k) * height;
      if (i + height <= lines_ && source.line_step == 1) {
        for (Index r = 0; r < height; ++r) to[r] = static_cast<Scalar>(from[r]);
      } else {
        for (Index r = 0; r < height; ++r) to[r] = i + r < lines_ ? static_cast<Scalar>(from[r * source.line_step]) : 0;
      }
    };
    // In the order that reads the source in runs.
    for_blocks({0, source.depth}, source.line_step == 1 ? 8 : best_depth, [&](Range deep) {
      for (Index i = 0; i < lines_; i += height) {
        for (Index k = deep.first; k < deep.end(); ++k) copy(i, k);
      }
    });
  }

  /// Adds `factor` times the product of line i with line j of `other` to `C[i + j * stride]`. With `lower`, entries
  /// well above the diagonal are skipped.
  void add_products(const Packed& other, Scalar factor, Scalar* C, Index stride, bool lower = false) const {
    constexpr Index group = 12 * height;  // lines of `other` that stay in the L2 cache
    for_blocks({0, other.lines_}, group, [&](Range some) {
      for (Index i = lower ? some.first : 0; i < lines_; i += height) {
        for (Index j = some.first; j < (lower ? std::min(i + height, some.end()) : some.end()); j += width) {
          add_tile<packets>(i, other.panel(j) + j % height, 1, height, std::min(width, other.lines_ - j), factor,
                            C + i + j * stride, stride);
        }
      }
    });
  }

  /// The same with `other` read in place, which is faster while this has only a few panels.
  void add_products(const Strided& other, Scalar factor, Scalar* C, Index stride) const {
    for (Index j = 0; j < other.lines; j += width) {
      for (Index i = 0; i < lines_; i += height) {
        (this->*tile_for(lines_ - i))(i, other.data + j * other.line_step, other.line_step, other.depth_step,
                                      std::min(width, other.lines - j), factor, C + i + j * stride, stride);
      }
    }
  }

 private:
  [[nodiscard]] Scalar* panel(Index line) { return data_.data() + line / height * height * most_depth_; }
  [[nodiscard]] const Scalar* panel(Index line) const { return data_.data() + line / height * height * most_depth_; }

  /// Multiplies the first `used` packets of a panel by `count` lines of `other`.
  template <Index used>
  [[gnu::noinline]] void add_tile(Index line, const Scalar* other, Index line_step, Index depth_step, Index count,
                                  Scalar factor, Scalar* C, Index stride) const {
    using namespace Eigen::internal;
    constexpr Index tall = used * lanes;
    Packet sums[width * used];  // NOLINT: std::array would drop the packet's attributes
    std::array<const Scalar*, width> b{};
#pragma GCC unroll 24
    for (Index n = 0; n < width; ++n) {
      b[n] = other + std::min(n, count - 1) * line_step;
      prefetch(C + std::min(n, count - 1) * stride);
    }
#pragma GCC unroll 24
    for (Packet& sum : sums) sum = pset1<Packet>(0);
    const Scalar* a = panel(line);
#pragma GCC unroll 2
    for (Index k = 0, at = 0; k < depth_; ++k, a += height, at += depth_step) {
#pragma GCC unroll 24
      for (Index n = 0; n < width; ++n) {
        const Packet y = pset1<Packet>(b[n][at]);
#pragma GCC unroll 24
        for (Index v = 0; v < used; ++v)
          sums[n * used + v] = pmadd(ploadu<Packet>(a + v * lanes), y, sums[n * used + v]);
      }
    }
    const bool is_whole = count == width && line + tall <= lines_;
    std::array<Scalar, width * tall> edge;
#pragma GCC unroll 24
    for (Index t = 0; t < width * used; ++t) {
      Scalar* target = is_whole ? C + t / used * stride + t % used * lanes : &edge[t * lanes];
      pstoreu(target, pmadd(pset1<Packet>(factor), sums[t], is_whole ? ploadu<Packet>(target) : pset1<Packet>(0)));
    }
    for (Index n = 0; !is_whole && n < count; ++n) {
      for (Index r = 0; r < std::min(tall, lines_ - line); ++r) C[r + n * stride] += edge[r + n * tall];
    }
  }

  /// The shortest tile that covers `lines` lines, or else the tallest.
  template <Index used = 1>
  static auto tile_for(Index lines) {
    if constexpr (used < packets) {
      if (lines > used * lanes) return tile_for<used + 1>(lines);
    }
    return &Packed::add_tile<used>;
  }

  Index most_depth_;
  Index lines_ = 0;
  Index depth_ = 0;
  Eigen::VectorX<Scalar> data_;
};

/// Adds `factor` times the product of line i of `A` with line j of `B` to `C[i + j * stride]`, on the calling thread.
inline void add_product(double* C, Index stride, double factor, const Strided& A, const Strided& B) {
  using Block = Packed<double>;
  constexpr Index most_left = 8 * Block::height;    // long enough runs of a column-major A
  constexpr Index most_right = 22 * Block::height;  // stays in the L2 cache
  const Index depth = std::min(A.depth, Block::best_depth);
  const bool is_thin = A.lines <= 2 * Block::height;
  Block left(std::min(A.lines, most_left), depth);
  Block right(is_thin ? 0 : std::min(B.lines, most_right), depth);
  for_blocks({0, A.depth}, Block::best_depth, [&](Range deep) {
    for_blocks({0, B.lines}, is_thin ? B.lines : most_right, [&](Range cols) {
      if (!is_thin) right.pack(B.part(cols, deep));
      for_blocks({0, A.lines}, most_left, [&](Range rows) {
        left.pack(A.part(rows, deep));
        double* corner = C + rows.first + cols.first * stride;
        is_thin ? left.add_products(B.part(cols, deep), factor, corner, stride)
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
    packed.pack(B.part({0, B.lines}, deep));
    packed.add_products(packed, factor, C, stride, true);
  });
}

}  // namespace ridgeline::detail
