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

  MixedMatrix(Eigen::MatrixXd numbers, std::vector<Categorical> categoricals, double input_epsilon) {
    using namespace detail;
    if (numbers.cols() == 0 && !categoricals.empty()) numbers.resize(categoricals[0].codes.size(), 0);
    check_finite("X", numbers);
    constexpr Index most = std::numeric_limits<std::int32_t>::max() / 2;  // of rows or of columns
    Indices firsts{numbers.cols()};
    for (Categorical& one : categoricals) {
      complete(one, concat("categorical ", firsts.size() - 1), numbers.rows());
      if (one.levels > most - firsts.back() || numbers.rows() > most)
        reject("a MixedMatrix must have at most ", most, " rows and columns");
      firsts.push_back(firsts.back() + one.levels);
    }
    state_ = std::make_shared<const State>(
        State{std::move(numbers), std::move(categoricals), std::move(firsts), input_epsilon});
  }

  /// Checks it, and fills in its levels.
  static void complete(Categorical& one, const std::string& name, Eigen::Index rows) {
    using namespace detail;
    check_rows(name.c_str(), one.codes.size(), rows);
    if (one.values.size() > 0 && one.values.size() != rows)
      reject(name, " has ", one.values.size(), " values for ", rows, " rows");
    if (one.levels < 0) reject(name, " has ", one.levels, " levels");
    if (one.levels == 0 && rows > 0) one.levels = std::max<Index>(one.codes.maxCoeff(), -1) + 1;
    for (Index i = 0; i < rows; ++i) {
      if (one.codes[i] < -1 || one.codes[i] >= one.levels)
        reject(name, " has the code ", one.codes[i], " in row ", i, ", but its codes go from -1 to ", one.levels - 1);
      if (one.values.size() > 0 && !std::isfinite(one.values[i]))
        reject(name, " has the value ", one.values[i], " in row ", i);
    }
  }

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
inline MixedMatrix derived_from(const MixedMatrix& X, Eigen::MatrixXd numbers, std::vector<Categorical> categoricals) {
  return Access::make<MixedMatrix>(std::move(numbers), std::move(categoricals), Access::state(X).input_epsilon);
}

/// A copy of some rows, with the same levels.
inline MixedMatrix gather_rows(const MixedMatrix& X, const Indices& rows) {
  const Eigen::Map<const Eigen::VectorX<Index>> picked(rows.data(), std::ssize(rows));
  std::vector<Categorical> parts;
  for (const Categorical& all : X.categoricals()) {
    parts.push_back({.codes = all.codes(picked), .levels = all.levels});
    if (all.values.size() > 0) parts.back().values = all.values(picked);
  }
  return derived_from(X, X.numbers()(picked, Eigen::indexing::all), std::move(parts));
}

}  // namespace detail
}  // namespace ridgeline
