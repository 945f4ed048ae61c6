#pragma once

#include <ridgeline/core/types.hpp>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

namespace ridgeline::detail {

/// Asks for huge pages under a large buffer that has not been written yet. Filling it then takes a few page
/// faults and not thousands, and random reads stop missing the TLB. It is only a hint, on our own memory.
inline void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 4096;
  constexpr std::size_t least = std::size_t{4} << 20U;  // holds an aligned huge page wherever it starts
  if (bytes < least) return;
  const std::size_t skipped = page - reinterpret_cast<std::uintptr_t>(data) % page;
  madvise(static_cast<char*>(data) + skipped, bytes - skipped, MADV_HUGEPAGE);
#endif
}

/// A matrix that may be large, with unset entries.
inline Matrix large_matrix(Index rows, Index cols) {
  Matrix A(rows, cols);
  advise_huge_pages(A.data(), A.size() * sizeof(double));
  return A;
}

inline Vector large_vector(Index size) {
  Vector v(size);
  advise_huge_pages(v.data(), size * sizeof(double));
  return v;
}

inline Matrix large_zeros(Index rows, Index cols) {
  Matrix A = large_matrix(rows, cols);
  A.setZero();
  return A;
}

template <class List>
void reserve_large(List& list, std::size_t size) {
  list.reserve(size);
  advise_huge_pages(list.data(), size * sizeof(list[0]));
}

}  // namespace ridgeline::detail
