#pragma once

#include <ridgeline/core/inputs.hpp>

namespace ridgeline {

/// A categorical column, which stands for an indicator column for each of its levels.
struct Categorical {
  [[no_unique_address]] detail::ByName by_name{};
  /// Each row's level, from 0. The base level is -1, and has no column.
  Eigen::VectorXi codes{};
  /// 0 for the largest code plus one. Give it for new rows, which may lack the last levels.
  Eigen::Index levels = 0;
  /// If given, each row's indicator is multiplied by its value. That makes an interaction with a number.
  Eigen::VectorXd values{};
};

/// An X whose columns are some numbers, and then the indicators of each categorical. Those are never stored, so a
/// categorical takes 4 bytes a row whatever its levels.
///
///     ridgeline::MixedMatrix X(numbers, {{.codes = zone}, {.codes = make}});
///
/// It keeps a copy of its arguments, in double, and never changes. Its own copies share that data.
class MixedMatrix {
 public:
  using Scalar = double;

  MixedMatrix() = default;

  /// `numbers` may have no columns.
  template <detail::Dense Numbers>
  MixedMatrix(const Numbers& numbers, std::vector<Categorical> categoricals)
      : MixedMatrix(detail::readable(numbers).template cast<double>(), std::move(categoricals),
                    std::numeric_limits<detail::ScalarOf<Numbers>>::epsilon()) {}

  [[nodiscard]] Eigen::Index rows() const { return numbers().rows(); }
  [[nodiscard]] Eigen::Index cols() const { return state().firsts.back(); }
  [[nodiscard]] const Eigen::MatrixXd& numbers() const { return state().numbers; }
  /// Each has its `levels` filled in.
  [[nodiscard]] const std::vector<Categorical>& categoricals() const { return state().categoricals; }

 private:
  friend detail::Access;

  struct State {
    Eigen::MatrixXd numbers{};
    std::vector<Categorical> categoricals{};
    detail::Indices firsts{0};               ///< the first column of each categorical, and then the number of columns
    double input_epsilon = detail::epsilon;  ///< the rounding of the user's numbers
  };

  MixedMatrix(Eigen::MatrixXd numbers, std::vector<Categorical> categoricals, double input_epsilon);

  /// Checks it, and fills in its levels.
  static void complete(Categorical& one, const std::string& name, Eigen::Index rows);

  [[nodiscard]] const State& state() const {
    static const State empty;
    return state_ ? *state_ : empty;
  }

  std::shared_ptr<const State> state_;
};

namespace detail {

/// The entry that row `i` has in the column of its level.
inline double indicator(const Categorical& one, Index i) { return one.values.size() > 0 ? one.values[i] : 1.0; }

/// The first column of categorical `c`.
inline Index first_column(const MixedMatrix& X, Index c) { return Access::state(X).firsts[c]; }

/// Calls `f(column, value)` on the numbers of row `i`, and on its indicators that have a column.
template <class F>
void for_each_in_row(const MixedMatrix& X, Index i, const F& f) {
  const auto& [numbers, categoricals, firsts, rounding] = Access::state(X);
  for (Index j = 0; j < numbers.cols(); ++j) f(j, numbers(i, j));
  for (std::size_t c = 0; c < categoricals.size(); ++c) {
    if (const int code = categoricals[c].codes[i]; code >= 0) f(firsts[c] + code, indicator(categoricals[c], i));
  }
}

/// A matrix made from `X`, whose numbers carry its rounding.
MixedMatrix derived_from(const MixedMatrix& X, Eigen::MatrixXd numbers, std::vector<Categorical> categoricals);

/// A copy of some rows, with the same levels.
MixedMatrix gather_rows(const MixedMatrix& X, const Indices& rows);

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inputs/mixed_matrix.ipp>
#endif
