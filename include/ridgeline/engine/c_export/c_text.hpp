#pragma once

// C source: its lines, numbers and tables.

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/features/feature_map.hpp>

namespace ridgeline::detail {

/// float or double.
struct CType {
  bool is_float = false;

  [[nodiscard]] const char* name() const { return is_float ? "float" : "double"; }
  /// Of `<math.h>`.
  [[nodiscard]] std::string call(const char* function, const std::string& arguments) const {
    return concat(function, is_float ? "f(" : "(", arguments, ")");
  }

  /// With the fewest digits that give it back.
  [[nodiscard]] std::string operator()(double number) const {
    if (!std::isfinite(is_float ? static_cast<float>(number) : number))
      reject("the model has a number that overflows in C");
    const std::string digits = is_float ? concat(static_cast<float>(number)) : concat(number);
    return concat(digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "", is_float ? "f" : "");
  }

  /// `value - center`, in brackets.
  [[nodiscard]] std::string minus(const std::string& value, double center) const {
    return center == 0 ? value : concat("(", value, center > 0 ? " - " : " + ", (*this)(std::abs(center)), ")");
  }
};

inline constexpr CType c_double{};

class CText {
 public:
  template <class... Phrases>
  void line(const Phrases&... phrases) {
    const std::string words = text_of({phrases...});
    text_.append(words.empty() ? 0 : 2 * depth_, ' ').append(words).push_back('\n');
  }

  /// A line that ends in a brace, which `close` matches.
  template <class... Phrases>
  void open(const Phrases&... phrases) {
    line(phrases..., sizeof...(phrases) > 0 ? " {" : "{");
    ++depth_;
  }
  void close(std::string_view after = {}) {
    --depth_;
    line("}", after);
  }

  /// The head of a loop.
  static std::string each(const char* counter, Index count) {
    return concat("for (long ", counter, " = 0; ", counter, " < ", count, "; ++", counter, ")");
  }

  void list(const char* name, const Vector& values, CType type = {}) {
    open("static const ", type.name(), " ", name, "[", values.size(), "] =");
    numbers(values, type, "", "");
    close(";");
  }

  /// Each column is a row in C, with any of the `labels` as its comment. With `flattens`, one row gives a plain list.
  void table(const char* name, const Matrix& values, CType type = {}, const Names& labels = {}, bool flattens = false) {
    const bool is_flat = flattens && values.rows() == 1;
    open("static const ", type.name(), " ", name, "[", values.cols(), is_flat ? "" : concat("][", values.rows()),
         "] =");
    for (Index j = 0; j < values.cols(); ++j)
      numbers(values.col(j), type, is_flat ? "" : "{",
              concat(is_flat ? "," : "},", labels.empty() ? "" : " /* " + labels[j] + " */"));
    close(";");
  }

  [[nodiscard]] std::string text() && { return std::move(text_); }

 private:
  void numbers(const Vector& values, CType type, const char* before, const std::string& after) {
    constexpr std::size_t width = 96;
    std::string row = before;
    for (Index at = 0; at < values.size(); ++at) {
      row += type(values[at]);
      if (at + 1 == values.size()) break;
      if (row.size() > width)
        line(std::exchange(row, " "), ",");
      else
        row += ", ";
    }
    line(row, after);
  }

  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace ridgeline::detail
