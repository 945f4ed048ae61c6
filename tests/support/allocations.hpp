#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace test {

struct Allocations {
  std::size_t count = 0;
  std::size_t peak_bytes = 0;
};

/// What `work` takes from `malloc`, on all threads. Nothing where `malloc` cannot be watched: without
/// glibc, or under a sanitizer.
std::optional<Allocations> allocations_in(const std::function<void()>& work);

}  // namespace test
