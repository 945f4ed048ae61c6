#pragma once

#include <ridgeline/core/folds.hpp>
#include <ridgeline/core/survival.hpp>
#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// A copy of some rows of a matrix of any kind, of a list, of a `Survival`, or of a `Table`.
template <class Data>
[[nodiscard]] auto take_rows(const Data& X, const std::vector<Eigen::Index>& rows) {
  using namespace detail;
  for (const Index i : rows) {
    if (i < 0 || i >= count_rows(X)) reject("there is no ", at_row(i), " among ", count_rows(X));
  }
  if constexpr (Dense<Data>) {
    using Scalar = std::remove_const_t<typename Data::Scalar>;
    constexpr bool is_vector = Data::IsVectorAtCompileTime;
    constexpr int order = Data::IsRowMajor && !is_vector ? Eigen::RowMajor : Eigen::ColMajor;
    using Copy = Eigen::Matrix<Scalar, Eigen::Dynamic, is_vector ? 1 : Eigen::Dynamic, order>;
    if constexpr (is_vector) {
      return Copy(X.derived()(rows));
    } else {
      return Copy(readable(X)(rows, Eigen::indexing::all));
    }
  } else if constexpr (Sparse<Data>) {
    return to_sparse<ScalarOf<Data>>(rows_of(X).select(rows));
  } else if constexpr (List<Data>) {
    std::vector<std::remove_const_t<typename Data::value_type>> some;
    some.reserve(rows.size());
    for (const Index i : rows) some.push_back(X[i]);
    return some;
  } else if constexpr (Mixed<Data>) {
    return gather_rows(X, rows);
  } else {
    return X.take_rows(rows);
  }
}

/// What `train_test_split` returns.
template <class Data, class Y>
struct TrainAndTest {
  Data X_train;
  Data X_test;
  Y y_train;
  Y y_test;
};

/// Copies the rows into a training set and a test set.
///
///     auto [X_train, X_test, y_train, y_test] = ridgeline::train_test_split(X, y, {.test_share = 0.2});
template <class Data, class Y>
  requires Labels<Y> || std::same_as<Y, Survival>
[[nodiscard]] auto train_test_split(const Data& X, const Y& y, const HoldOut& how = {}) {
  detail::check_rows("y", detail::count_rows(y), detail::count_rows(X));
  const auto [train, test] = [&] {
    if constexpr (std::same_as<Y, Survival>)
      return how.split(y.event)[0];
    else
      return how.split(y)[0];
  }();
  return TrainAndTest<decltype(take_rows(X, train)), decltype(take_rows(y, train))>{
      take_rows(X, train), take_rows(X, test), take_rows(y, train), take_rows(y, test)};
}

}  // namespace ridgeline
