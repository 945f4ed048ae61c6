#pragma once

#include <ridgeline/core/build_checks.hpp>
#include <type_traits>
#include <utility>

namespace ridgeline::detail {

template <class Signature>
class FunctionRef;

/// A callable passed by reference: it never allocates, and must not outlive the callable.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
    requires(!std::is_same_v<F, FunctionRef>)
  FunctionRef(const F& f)
      : object_(static_cast<const void*>(&f)), call_([](const void* object, Args&&... args) -> Result {
          return (*static_cast<const F*>(object))(std::forward<Args>(args)...);
        }) {}

  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved on
  Result operator()(Args... args) const { return call_(object_, std::forward<Args>(args)...); }

 private:
  const void* object_;
  Result (*call_)(const void*, Args&&...);
};

}  // namespace ridgeline::detail
