#pragma once

#include <fstream>
#include <new>
#include <ridgeline/engine/function_ref.hpp>
#include <ridgeline/engine/memory.hpp>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif
#if __has_include(<unistd.h>) && __has_include(<sys/resource.h>)
#include <sys/resource.h>
#include <unistd.h>
#elif defined(_WIN32)
// As in <windows.h>, whose macros would spill into every user's program.
extern "C" __declspec(dllimport) int __stdcall GetPhysicallyInstalledSystemMemory(unsigned long long*);
#endif

namespace ridgeline::detail {

/// The number that a one-line file holds, or infinity if there is none.
inline double number_in_file(const std::string& path) {
  double number = 0;
  std::ifstream(path) >> number;
  return number > 0 ? number : infinity;
}

/// The least `limit_in(folder, is_version_2)` over the process's groups, whose hierarchy in version 1 is the
/// `controller`'s.
inline double least_over_groups(const std::string& membership, const std::string& root, const std::string& controller,
                                FunctionRef<double(const std::string&, bool)> limit_in) {
  double limit = infinity;
  std::ifstream lines(membership);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t first = line.find(':');
    const std::size_t last = line.find(':', first + 1);
    const bool is_version_2 = line.starts_with("0::");
    if (!is_version_2 &&
        concat(",", line.substr(first + 1, last - first - 1), ",").find("," + controller + ",") == std::string::npos)
      continue;
    const std::string top = is_version_2 ? root : concat(root, "/", controller);
    for (std::string group = top + line.substr(last + 1);; group.erase(group.rfind('/'))) {
      limit = std::min(limit, limit_in(group, is_version_2));
      if (group.size() <= top.size()) break;
    }
  }
  return limit;
}

RIDGELINE_INLINE double control_group_limit(const std::string& membership, const std::string& root) {
  return least_over_groups(membership, root, "memory", [](const std::string& group, bool is_version_2) {
    return number_in_file(group + (is_version_2 ? "/memory.max" : "/memory.limit_in_bytes"));
  });
}

RIDGELINE_INLINE double control_group_cores(const std::string& membership, const std::string& root) {
  return least_over_groups(membership, root, "cpu", [](const std::string& group, bool is_version_2) {
    double quota = 0;
    double period = 0;
    if (is_version_2) {
      std::ifstream(group + "/cpu.max") >> quota >> period;
    } else {
      std::ifstream(group + "/cpu.cfs_quota_us") >> quota;
      std::ifstream(group + "/cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? quota / period : infinity;
  });
}

RIDGELINE_INLINE double memory_limit() {
  double limit = control_group_limit();
#if defined(_SC_PHYS_PAGES) && defined(RLIMIT_AS)
  const auto physical = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (physical > 0) limit = std::min(limit, physical);
  rlimit own{};
  if (getrlimit(RLIMIT_AS, &own) == 0) limit = std::min(limit, static_cast<double>(own.rlim_cur));
#elif defined(_WIN32)
  unsigned long long kilobytes = 0;
  if (GetPhysicallyInstalledSystemMemory(&kilobytes) != 0) limit = 1024 * static_cast<double>(kilobytes);
#endif
  return limit;
}

RIDGELINE_INLINE void check_memory(const char* what, Index rows, Index cols, double copies, const char* advice) {
  constexpr double always_fits = 64e6;  // small fits skip the system calls
  const double bytes = copies * static_cast<double>(rows) * static_cast<double>(cols) * sizeof(double);
  if (bytes < always_fits) return;
  const double limit = memory_limit();
  if (bytes <= limit) return;
  const auto gigabytes = [](double amount) {
    const auto tenths = static_cast<long long>(std::min(amount / 1e8, 1e18));
    return concat(tenths / 10, ".", tenths % 10);
  };
  reject(what, " is ", rows, " x ", cols, " and needs ", gigabytes(bytes), " GB, but memory is limited to ",
         gigabytes(limit), " GB", *advice != 0 ? advising("estimator", advice) : MessagePart{});
}

RIDGELINE_INLINE void check_class_memory(Index classes, Index rows, double score_copies, Index features,
                                         double coefficient_copies) {
  const double scores = score_copies * static_cast<double>(rows);
  const double all = scores + coefficient_copies * static_cast<double>(features);
  const bool by_rows = 2 * scores > all;
  const Index size = by_rows ? rows : features;
  check_memory(by_rows ? "the table of rows by classes" : "the table of features by classes", size, classes,
               all / static_cast<double>(size));
}

RIDGELINE_INLINE void reject_for_lack_of_memory(const std::string& what) {
  reject("there is not enough free memory for ", what);
}

RIDGELINE_INLINE void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 4096;
  constexpr std::size_t least = std::size_t{4} << 20U;  // holds an aligned huge page wherever it starts
  if (bytes < least) return;
  const std::size_t skipped = page - reinterpret_cast<std::uintptr_t>(data) % page;
  madvise(static_cast<char*>(data) + skipped, bytes - skipped, MADV_HUGEPAGE);
#endif
}

RIDGELINE_INLINE void expect_temporaries([[maybe_unused]] std::size_t bytes) {
#ifdef __GLIBC__
  constexpr std::size_t least = std::size_t{128} << 10U;  // it keeps that much in any case
  constexpr std::size_t most = std::size_t{31} << 20U;    // it takes no notice of a larger block
  if (bytes < least) return;
  void* volatile block = ::operator new(std::min(bytes, most), std::nothrow);
  ::operator delete(block);
#endif
}

RIDGELINE_INLINE Matrix large_matrix(Index rows, Index cols) {
  check_memory("a working matrix", rows, cols);
  try {
    Matrix A(rows, cols);
    advise_huge_pages(A.data(), A.size() * sizeof(double));
    return A;
  } catch (const std::bad_alloc&) {
    reject_for_lack_of_memory(concat("a working matrix of ", rows, " x ", cols));
  }
}

RIDGELINE_INLINE Vector large_vector(Index size) {
  Vector v(size);
  advise_huge_pages(v.data(), size * sizeof(double));
  return v;
}

RIDGELINE_INLINE Matrix large_zeros(Index rows, Index cols) {
  Matrix A = large_matrix(rows, cols);
  A.setZero();
  return A;
}

}  // namespace ridgeline::detail
