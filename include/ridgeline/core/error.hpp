#pragma once

#include <ridgeline/core/build_checks.hpp>
// The checks above must come first.
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace ridgeline {

/// The base of every exception that Ridgeline throws. A file that cannot be written throws it as it is.
class RIDGELINE_DETAIL_VISIBLE Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Data or settings that cannot be used. The message names the cause and the place.
class RIDGELINE_DETAIL_VISIBLE InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be opened or understood, or a table that lacks what is asked of it. The message names the place.
class RIDGELINE_DETAIL_VISIBLE ParseError : public Error {
 public:
  using Error::Error;
};

namespace detail {

inline void append(std::string& text, std::string_view part) { text += part; }

template <class Number>
  requires std::is_arithmetic_v<Number>
void append(std::string& text, Number number) {
  if (std::isnan(number)) return append(text, "NaN");
  std::array<char, 48> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), +number).ptr);
}

// Taken by value, literals of every length share one instantiation.
// NOLINTBEGIN(performance-unnecessary-value-param)

/// Joins text and numbers, whatever the locale.
template <class... Parts>
std::string concat(Parts... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold]] void reject(Parts... parts) {
  throw InvalidArgument(concat(parts...));
}

template <class... Parts>
[[noreturn, gnu::cold]] void fail_to_parse(Parts... parts) {
  throw ParseError(concat(parts...));
}

// NOLINTEND(performance-unnecessary-value-param)

}  // namespace detail
}  // namespace ridgeline
