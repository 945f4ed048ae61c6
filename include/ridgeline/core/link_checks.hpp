#pragma once

// Stops a program whose files disagree on how Eigen allocates. Eigen aligns a matrix for the widest instructions that
// -march allows, and a file that frees what another aligned differently corrupts the heap. Files work together if they
// have the same -march, or all define EIGEN_MAX_ALIGN_BYTES=64.

#include <ridgeline/core/build_checks.hpp>
// The checks above must come first.
#include <Eigen/Core>
#include <cstdio>
#include <cstdlib>

namespace ridgeline::detail {

// NOLINTBEGIN(misc-definitions-in-headers): weak symbols, of which the linker keeps one
#ifdef __ELF__
// A linker refuses a symbol that is thread-local in one file and not in another, and prints its name. Some look in only
// one order of the files, so there are two symbols for each threshold, of which one is thread-local.
#define RIDGELINE_DETAIL_MARKERS(local, global)                                                                  \
  [[gnu::weak, gnu::used]] thread_local char give_all_files_the_same_march_or_eigen_max_align_bytes_##local = 0; \
  [[gnu::weak, gnu::used]] char give_all_files_the_same_march_or_eigen_max_align_bytes_##global = 0;
#if EIGEN_DEFAULT_ALIGN_BYTES >= 32
RIDGELINE_DETAIL_MARKERS(avx, no_avx)
#else
RIDGELINE_DETAIL_MARKERS(no_avx, avx)
#endif
#if EIGEN_DEFAULT_ALIGN_BYTES >= 64
RIDGELINE_DETAIL_MARKERS(avx512, no_avx512)
#else
RIDGELINE_DETAIL_MARKERS(no_avx512, avx512)
#endif
#undef RIDGELINE_DETAIL_MARKERS

// Weak and not inline, since GCC would share an inline variable even among plug-ins that never meet.
[[gnu::weak]] RIDGELINE_DETAIL_VISIBLE int eigen_layout_of_first_file = 0;
#else
RIDGELINE_DETAIL_VISIBLE inline int eigen_layout_of_first_file = 0;
#endif
// NOLINTEND(misc-definitions-in-headers)

/// For what a linker cannot see, such as a shared library, each file calls this as the program starts.
inline bool agree_on_eigen_layout(int own) {
  if (eigen_layout_of_first_file == 0) eigen_layout_of_first_file = own;
  if (eigen_layout_of_first_file == own) return true;
  std::fputs(
      "ridgeline: this program's files disagree on how Eigen lays out a matrix. Give them all the same -march or "
      "-DEIGEN_MAX_ALIGN_BYTES=64, the same -fsanitize=address, and the same EIGEN_DEFAULT_TO_ROW_MAJOR.\n",
      stderr);
  std::abort();
}

[[maybe_unused]] static const bool agrees_on_eigen_layout =
    agree_on_eigen_layout(8 * EIGEN_DEFAULT_ALIGN_BYTES + 4 * EIGEN_MALLOC_ALREADY_ALIGNED +
                          2 * (EIGEN_DEFAULT_MATRIX_STORAGE_ORDER_OPTION == Eigen::RowMajor) + 1);

}  // namespace ridgeline::detail
