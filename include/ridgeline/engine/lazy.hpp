#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <utility>

namespace ridgeline::detail {

/// A value that is made when it is first asked for, by whichever thread that is. If that throws, the next call tries
/// again.
template <class T>
class Lazy {
 public:
  explicit Lazy(std::function<T()> make) : make_(std::move(make)) {}
  Lazy(std::in_place_t /*is_made*/, T value) : value_(std::move(value)) {}

  [[nodiscard]] const T& get() const {
    const std::scoped_lock lock(mutex_);
    return value_ ? *value_ : value_.emplace(make_());
  }

 private:
  std::function<T()> make_;
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace ridgeline::detail
