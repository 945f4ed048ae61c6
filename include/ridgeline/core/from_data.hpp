#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline {

/// A setting that comes from the data if you leave it out. Set it and read it as a plain `T`.
template <class T>
struct FromData {
  constexpr FromData(T given) : value(given) {}
  constexpr operator T() const { return value; }

  constexpr FromData& operator+=(T other) { return *this = value + other; }
  constexpr FromData& operator-=(T other) { return *this = value - other; }
  constexpr FromData& operator*=(T other) { return *this = value * other; }
  constexpr FromData& operator/=(T other) { return *this = value / other; }

  /// If it is left out, this serves where there is no data to ask, as when you call a loss or a kernel yourself.
  T value;
  bool is_given = true;
};

namespace detail {

template <class T>
constexpr FromData<T> left_out(T stand_in) {
  FromData<T> setting(stand_in);
  setting.is_given = false;
  return setting;
}

template <class T>
concept MayBeLeftOut = requires(const T& setting) { requires std::derived_from<T, FromData<decltype(setting.value)>>; };

}  // namespace detail
}  // namespace ridgeline
