#pragma once

#include <fstream>
#include <ridgeline/core/error.hpp>
#include <ridgeline/core/types.hpp>

#if __has_include(<unistd.h>) && __has_include(<sys/resource.h>)
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace ridgeline::detail {

/// The number that a one-line file holds, or infinity if there is none.
inline double number_in_file(const char* path) {
  double number = 0;
  std::ifstream(path) >> number;
  return number > 0 ? number : infinity;
}

/// The bytes this process may hold: the least of physical memory, its own limit and its container's.
inline double memory_limit() {
  double limit = std::min(number_in_file("/sys/fs/cgroup/memory.max"),
                          number_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes"));
#if defined(_SC_PHYS_PAGES) && defined(RLIMIT_AS)
  const auto physical = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (physical > 0) limit = std::min(limit, physical);
  rlimit own{};
  if (getrlimit(RLIMIT_AS, &own) == 0) limit = std::min(limit, static_cast<double>(own.rlim_cur));
#endif
  return limit;
}

/// Refuses to go on if `copies` matrices of `rows` x `cols` doubles cannot fit in memory.
inline void check_memory(const char* what, Index rows, Index cols, double copies = 1, const char* advice = "") {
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
         gigabytes(limit), " GB", advice);
}

}  // namespace ridgeline::detail
