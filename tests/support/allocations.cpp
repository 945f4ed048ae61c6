#include "allocations.hpp"

#include <atomic>
#include <cstdlib>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define RIDGELINE_SANITIZED
#endif
#endif

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && \
    !defined(RIDGELINE_SANITIZED)
#include <malloc.h>

// Eigen calls malloc and not operator new, so these stand in front of glibc's own.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-*)
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void __libc_free(void*);
}

namespace {

std::atomic<std::size_t> count;
std::atomic<std::ptrdiff_t> held;
std::atomic<std::ptrdiff_t> peak;

void* counted(void* block) {
  ++count;
  const std::ptrdiff_t now = held += static_cast<std::ptrdiff_t>(malloc_usable_size(block));
  for (std::ptrdiff_t seen = peak; seen < now && !peak.compare_exchange_weak(seen, now);) {
  }
  return block;
}

void* released(void* block) {
  held -= static_cast<std::ptrdiff_t>(malloc_usable_size(block));
  return block;
}

}  // namespace

extern "C" {
void* malloc(std::size_t size) noexcept { return counted(__libc_malloc(size)); }
void* calloc(std::size_t items, std::size_t size) noexcept { return counted(__libc_calloc(items, size)); }
void* realloc(void* block, std::size_t size) noexcept { return counted(__libc_realloc(released(block), size)); }
void free(void* block) noexcept { __libc_free(released(block)); }
}
// NOLINTEND(bugprone-reserved-identifier, readability-*)

std::optional<test::Allocations> test::allocations_in(const std::function<void()>& work) {
  count = 0;
  held = 0;
  peak = 0;
  work();
  return Allocations{count, static_cast<std::size_t>(peak)};
}
#else
std::optional<test::Allocations> test::allocations_in(const std::function<void()>& /*work*/) { return std::nullopt; }
#endif
