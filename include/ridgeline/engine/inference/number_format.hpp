#pragma once

#include <charconv>
#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/message.hpp>

namespace ridgeline::detail {

/// With `digits` significant digits, padded on the left, whatever the locale.
inline std::string padded(double value, int digits, std::size_t width = 0) {
  std::array<char, 32> buffer{};
  char* end =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, std::chars_format::general, digits).ptr;
  const std::string text = std::isnan(value) ? "undefined" : std::string(buffer.data(), end);
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

/// The same for a p-value, which is a bound where it would underflow.
inline std::string padded_p(double p, std::size_t width = 0) {
  constexpr double least = 1e-300;
  return p < least ? std::string(width - std::min<std::size_t>(width, 7), ' ') + "<1e-300" : padded(p, 3, width);
}

/// The digits that tell the ends of a ratio's interval apart. A column in small units has a ratio very near 1.
inline int ratio_digits(double lower, double upper) {
  return static_cast<int>(std::fmin(std::fmax(3 - std::log10(upper / lower - 1), 5.0), 10.0));
}

/// The first column of a table, which is as wide as its longest name.
class NameColumn {
 public:
  void widen(const std::string& name) { width_ = std::max(width_, characters(name)); }
  std::string operator()(const std::string& name) const {
    return printable(name) + std::string(std::max<Index>(width_ - characters(name), 0), ' ');
  }

 private:
  static Index characters(const std::string& name) {
    return std::count_if(name.begin(), name.end(), [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
  }

  Index width_ = 0;
};

}  // namespace ridgeline::detail
