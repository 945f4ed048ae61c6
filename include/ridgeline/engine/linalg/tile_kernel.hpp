#pragma once

// The innermost step of every matrix-matrix product (Goto and van de Geijn, 2008). On x86-64 it is chosen at run time
// for the processor, so a build without -march loses nothing here, and files built with different -march agree on how
// data is packed. Elsewhere it is Eigen's own product.

#include <ridgeline/engine/linalg/strided.hpp>

namespace ridgeline::detail {

/// Add `factor` times the product of line i of `panel` with line j of `other` to `C[i + j * stride]`, for the first
/// `rows` and `cols` of them.
template <class Scalar>
struct TileTask {
  const Scalar* panel;  ///< its entries at one depth are adjacent, and as many as the kernel's height
  const Scalar* other;
  Index line_step;   ///< of `other`
  Index depth_step;  ///< of `other`
  Index depth;
  Index rows;
  Index cols;
  Scalar factor;
  Scalar* C;
  Index stride;
};

template <class Scalar>
struct TileKernel {
  Index height;  ///< the most rows of a tile; a multiple of `width`
  Index width;   ///< the most columns
  /// Kernels that fuse each multiplication with its addition give the same bits as each other.
  bool is_fused;
  void (*add_tile)(const TileTask<Scalar>&);
  /// Copies the lines into panels that start `panel_step` apart.
  void (*pack)(const Strided& source, Scalar* panels, Index panel_step);
};

template <Index height, class Scalar>
[[gnu::always_inline]] inline void pack_panels(const Strided& source, Scalar* panels, Index panel_step) {
  const Index run = source.line_step == 1 ? 8 : source.depth;  // the order that reads the source in runs
  for (Index first = 0; first < source.depth; first += run) {
    for (Index i = 0; i < source.lines; i += height) {
      const Index count = source.lines - i;
      for (Index k = first; k < std::min(first + run, source.depth); ++k) {
        const double* __restrict from = source.data + i * source.line_step + k * source.depth_step;
        Scalar* __restrict to = panels + i / height * panel_step + k * height;
        if (count >= height && source.line_step == 1) {
          for (Index r = 0; r < height; ++r) to[r] = static_cast<Scalar>(from[r]);
        } else if (count >= height) {
          for (Index r = 0; r < height; ++r) to[r] = static_cast<Scalar>(from[r * source.line_step]);
        } else {
          for (Index r = 0; r < height; ++r) to[r] = r < count ? static_cast<Scalar>(from[r * source.line_step]) : 0;
        }
      }
    }
  }
}

/// Tiles that are large enough for Eigen's product to pay.
template <class Scalar>
TileKernel<Scalar> eigen_kernel() {
  constexpr Index side = 48;
  const auto add_tile = [](const TileTask<Scalar>& task) {
    using Block = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;
    using Outer = Eigen::OuterStride<>;
    using Both = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const Eigen::Map<const Block, 0, Outer> A(task.panel, task.rows, task.depth, Outer(Index{side}));
    const Block B =
        Eigen::Map<const Block, 0, Both>(task.other, task.depth, task.cols, Both(task.line_step, task.depth_step));
    Eigen::Map<Block, 0, Outer>(task.C, task.rows, task.cols, Outer(task.stride)).noalias() += task.factor * A * B;
  };
  const auto pack = [](const Strided& source, Scalar* panels, Index step) { pack_panels<side>(source, panels, step); };
  return {side, side, false, add_tile, pack};
}

// On Windows, GCC does not align its stack for AVX.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)

/// A tile of `vectors` x `width` sums, each in a register of `bytes` bytes.
template <class Scalar, Index bytes, Index vectors, Index width>
struct RegisterTile {
  static constexpr Index lanes = bytes / sizeof(Scalar);
  static constexpr Index height = vectors * lanes;
  using Register [[gnu::vector_size(bytes)]] = Scalar;
  struct [[gnu::packed, gnu::may_alias]] InMemory {
    Register value;
  };

  /// Only the first `used` registers of each column take part.
  template <Index used = vectors>
  [[gnu::always_inline]] static void add(const TileTask<Scalar>& task) {
    if constexpr (used > 1) {
      if (task.rows <= (used - 1) * lanes) return add<used - 1>(task);
    }
    const auto [panel, other, line_step, depth_step, depth, rows, cols, factor, C, stride] = task;
    Register sums[width * used] = {};
    const Scalar* b[width];
#pragma GCC unroll 8
    for (Index n = 0; n < width; ++n) {
      b[n] = other + std::min(n, cols - 1) * line_step;
      __builtin_prefetch(C + std::min(n, cols - 1) * stride);
    }
    const auto* a = reinterpret_cast<const InMemory*>(panel);
#pragma GCC unroll 2
    for (Index k = 0, at = 0; k < depth; ++k, a += vectors, at += depth_step) {
#pragma GCC unroll 24
      for (Index t = 0; t < width * used; ++t) sums[t] += a[t % used].value * b[t / used][at];
    }
    // Without the hint, GCC 12 at -O2 keeps a sum of floats in memory, and the loop above takes twice as long.
    if (cols == width && rows == used * lanes) [[likely]] {
#pragma GCC unroll 24
      for (Index t = 0; t < width * used; ++t)
        reinterpret_cast<InMemory*>(C + t / used * stride)[t % used].value += factor * sums[t];
      return;
    }
    Scalar edge[width * used * lanes];
#pragma GCC unroll 24
    for (Index t = 0; t < width * used; ++t) reinterpret_cast<InMemory*>(edge)[t].value = sums[t];
    for (Index n = 0; n < cols; ++n) {
      for (Index r = 0; r < rows; ++r) C[r + n * stride] += factor * edge[r + n * used * lanes];
    }
  }
};

/// The sums fill 24 of AVX-512's 32 registers, 12 of AVX2's 16, and 8 of SSE2's, which needs room for the products.
template <class Scalar>
struct X86Kernels {
  using Avx512 = RegisterTile<Scalar, 64, 3, 8>;
  using Avx2 = RegisterTile<Scalar, 32, 3, 4>;
  using Sse2 = RegisterTile<Scalar, 16, 2, 4>;

#ifdef __clang__
  [[clang::min_vector_width(512)]]  // Tuned for Intel's processors, it would split each register in two.
#endif
  [[gnu::target("avx512f,fma")]] static void
  add_avx512(const TileTask<Scalar>& task) {
    Avx512::add(task);
  }
  [[gnu::target("avx2,fma")]] static void add_avx2(const TileTask<Scalar>& task) { Avx2::add(task); }
  static void add_sse2(const TileTask<Scalar>& task) { Sse2::add(task); }

  template <Index height>
  [[gnu::target("avx2")]] static void pack_avx2(const Strided& source, Scalar* panels, Index step) {
    pack_panels<height>(source, panels, step);
  }
  static void pack_sse2(const Strided& source, Scalar* panels, Index step) {
    pack_panels<Sse2::height>(source, panels, step);
  }
};

/// The kernels that this processor can run, with the fastest last.
template <class Scalar>
std::vector<TileKernel<Scalar>> available_kernels() {
  using All = X86Kernels<Scalar>;
  __builtin_cpu_init();  // a fit may run before main
  std::vector<TileKernel<Scalar>> kernels{{All::Sse2::height, 4, false, All::add_sse2, All::pack_sse2}};
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return kernels;
  kernels.push_back({All::Avx2::height, 4, true, All::add_avx2, All::template pack_avx2<All::Avx2::height>});
  if (!__builtin_cpu_supports("avx512f")) return kernels;
  kernels.push_back({All::Avx512::height, 8, true, All::add_avx512, All::template pack_avx2<All::Avx512::height>});
  return kernels;
}

#else

template <class Scalar>
std::vector<TileKernel<Scalar>> available_kernels() {
  return {eigen_kernel<Scalar>()};
}

#endif

template <class Scalar>
const TileKernel<Scalar>& best_kernel() {
  static const TileKernel<Scalar> best = available_kernels<Scalar>().back();
  return best;
}

}  // namespace ridgeline::detail
