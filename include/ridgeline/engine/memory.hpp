#pragma once

#include <ridgeline/engine/message.hpp>

namespace ridgeline::detail {

/// The least memory limit of this process's control group and of all groups above it, on Linux. `membership` has a line
/// "number:controllers:path" for each hierarchy, and `root` is where they are mounted.
double control_group_limit(const std::string& membership = "/proc/self/cgroup",
                           const std::string& root = "/sys/fs/cgroup");

/// The same for the cores' worth of processor time that it may use.
double control_group_cores(const std::string& membership = "/proc/self/cgroup",
                           const std::string& root = "/sys/fs/cgroup");

/// The bytes this process may hold: the least of physical memory, its own limit and its container's.
double memory_limit();

/// Refuses to go on if `copies` matrices of `rows` x `cols` doubles cannot fit in memory.
void check_memory(const char* what, Index rows, Index cols, double copies = 1, const char* advice = "");

/// The same for a fit with a score for each class, which holds that many copies of the rows' scores and of the
/// coefficients.
void check_class_memory(Index classes, Index rows, double score_copies, Index features, double coefficient_copies);

/// For memory that ran out although it was checked, since others use some too.
[[noreturn]] void reject_for_lack_of_memory(const std::string& what);

/// Asks for huge pages under a large buffer that has not been written yet. Filling it then takes a few page
/// faults and not thousands, and random reads stop missing the TLB. It is only a hint, on our own memory.
void advise_huge_pages(void* data, std::size_t bytes);

/// For a loop whose every step allocates and frees about this many `bytes`. Glibc would hand them back to the system
/// each time and fault them in again, which can take as long as the step. It keeps twice the largest block that it has
/// seen freed, so this frees one. The block is never touched.
void expect_temporaries(std::size_t bytes);

/// A matrix that may be large, with unset entries.
Matrix large_matrix(Index rows, Index cols);

Vector large_vector(Index size);

Matrix large_zeros(Index rows, Index cols);

template <class List>
void reserve_large(List& list, std::size_t size) {
  list.reserve(size);
  advise_huge_pages(list.data(), size * sizeof(list[0]));
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/support/memory.ipp>
#endif
