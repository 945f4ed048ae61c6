#pragma once

// A target that is left among the features gives a perfect score and a useless model.

#include <ridgeline/core/folds.hpp>
#include <ridgeline/core/mixed_matrix.hpp>

namespace ridgeline::detail {

/// Whether `equals(i)` for every row, of a y that has enough rows and variety for that to be no accident.
template <class Y>
bool repeats_target(const Y& y, const auto& equals) {
  constexpr Index least_rows = 4;
  bool varies = false;
  for (Index i = 0; i < std::ssize(y); ++i) {
    if (!equals(i)) return false;
    varies = varies || y[i] != y[0];
  }
  return varies && std::ssize(y) >= least_rows;
}

/// For the input of a pipeline, whose first fitted step is `map`.
template <class Map, class Data, class Y>
void check_target_is_no_feature([[maybe_unused]] const Map& map, [[maybe_unused]] const Data& X,
                                [[maybe_unused]] const Y& y) {
  using Value = std::remove_const_t<typename Y::value_type>;
  constexpr bool is_number = std::is_arithmetic_v<Value>;
  if constexpr (Dense<Y>) {
    if (y.cols() > 1 && y.rows() > 1) return;
  }
  if constexpr (is_number || std::convertible_to<Value, std::string_view>) {
    const auto targets = label_list(y);
    if (std::ssize(targets) != count_rows(X)) return;
    if constexpr (requires { X.column(map.columns()[0].name); }) {
      for (const auto& input : map.columns()) {
        const auto column = X.column(input.name);
        const auto equals = [&](Index i) {
          if constexpr (is_number) {
            return static_cast<float>(column.value(i)) == static_cast<float>(targets[i]) &&
                   (std::same_as<Value, float> || column.value(i) == static_cast<double>(targets[i]));
          } else {
            return column.raw(i) == targets[i];
          }
        };
        if (repeats_target(targets, equals))
          reject("the column ", describe_label(input.name, 0),
                 " equals y: ", advising("drop", R"(list it under the option "drop")"));
      }
    } else if constexpr (Mixed<Data>) {
      check_target_is_no_feature(map, X.numbers(), y);
    } else if constexpr (is_number && (requires { X.innerIndexPtr(); } || requires { X.data(); X.outerStride(); })) {
      // A row with a target other than zero tells most columns of a sparse X apart at once.
      const Index probe = std::ranges::find_if(targets, [](Value one) { return one != 0; }) - targets.begin();
      for (Index j = 0; probe < X.rows() && j < X.cols(); ++j) {
        const auto equals = [&](Index i) { return X.coeff(i, j) == static_cast<ScalarOf<Data>>(targets[i]); };
        if (equals(probe) && repeats_target(targets, equals)) reject(at_column(j), " of X equals y: leave it out");
      }
    }
  }
}

}  // namespace ridgeline::detail
