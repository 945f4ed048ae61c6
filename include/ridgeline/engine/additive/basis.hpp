#pragma once

#include <ridgeline/core/mixed_matrix.hpp>
#include <ridgeline/engine/additive/natural_spline.hpp>

namespace ridgeline::detail {

/// The functions of a row that an additive model adds up. In order, they are the constant 1, the linear numbers, the
/// B-splines of each smooth, and an indicator for each level of each categorical. The levels of the random
/// categoricals come last, and all before them are called fixed. Few of them are not zero on any one row.
struct AdditiveBasis {
  struct Number {
    Index column;
    double center;
    double scale;
  };

  struct Curve {
    Index column;
    NaturalSpline spline;
    Index first = 0;

    [[nodiscard]] Range range() const { return {first, spline.size()}; }
  };

  struct Factor {
    Index categorical;
    Index levels;
    bool is_random;
    bool has_base;  ///< Whether the code -1 is a level that is known.
    bool has_values;
    double scale;     ///< of those
    Index first = 0;  ///< the indicator of the code -1, which that of each level follows

    [[nodiscard]] Range range() const { return {first, levels + 1}; }
  };

  std::vector<Number> numbers;
  std::vector<Curve> curves;
  std::vector<Factor> factors;  ///< with the random ones last
  Index fixed = 0;
  Index size = 0;

  /// Sets each `first`, and the two counts.
  void number_functions() {
    size = 1 + std::ssize(numbers);
    for (Curve& curve : curves) curve.first = std::exchange(size, size + curve.spline.size());
    fixed = size;
    for (Factor& factor : factors) {
      factor.first = std::exchange(size, size + factor.levels + 1);
      if (!factor.is_random) fixed = size;
    }
  }

  [[nodiscard]] Index number_columns() const { return std::ssize(numbers) + std::ssize(curves); }
  [[nodiscard]] std::span<const Factor> random_factors() const {
    return {std::ranges::find_if(factors, &Factor::is_random), factors.end()};
  }

  /// The column of X that a linear number's function, or a level's, stands for.
  [[nodiscard]] Index column_of(Index function) const {
    if (function <= std::ssize(numbers)) return numbers[function - 1].column;
    const Factor& own = *std::ranges::find_if(factors, [&](const Factor& one) { return function < one.range().end(); });
    return first_column(own) + function - own.first - 1;
  }

  /// The reverse: the function is  (x - center) / scale.
  struct Term {
    Index function;
    double center;
    double scale;
  };

  [[nodiscard]] Term linear_term(Index column) const {
    if (const auto number = std::ranges::find(numbers, column, &Number::column); number != numbers.end())
      return {1 + (number - numbers.begin()), number->center, number->scale};
    for (const Factor& factor : factors) {
      const Index level = column - first_column(factor);
      if (!factor.is_random && level >= 0 && level < factor.levels) return {factor.first + 1 + level, 0, factor.scale};
    }
    reject("there is no linear term of a column ", column);
  }

  [[nodiscard]] Index first_column(const Factor& factor) const {
    Index column = number_columns();
    for (const Factor& other : factors) column += other.categorical < factor.categorical ? other.levels : 0;
    return column;
  }

  /// Calls `f(function, value)` on those that are not zero on row `i`, and `on_new(factor, value)` for a level that the
  /// fit did not have.
  void for_each_in_row(const MixedMatrix& X, Index i, const auto& f, const auto& on_new) const {
    f(0, 1.0);
    for (Index at = 1; const Number& one : numbers) f(at++, (X.numbers()(i, one.column) - one.center) / one.scale);
    for (const Curve& curve : curves) {
      const double x = X.numbers()(i, curve.column);
      const NaturalSpline::Piece& piece = curve.spline.pieces()[curve.spline.locate(x)];
      const Eigen::Array4d values = piece.at(x);
      for (Index k = 0; k < 4; ++k) f(curve.first + piece.first + k, values[k]);
    }
    for (const Factor& factor : factors) {
      const Categorical& one = X.categoricals()[factor.categorical];
      const Index code = one.codes[i];
      const double value = indicator(one, i) / factor.scale;
      code >= factor.levels || (code < 0 && !factor.has_base) ? on_new(factor, value)
                                                              : f(factor.first + code + 1, value);
    }
  }
};

}  // namespace ridgeline::detail
