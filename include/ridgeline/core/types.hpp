#pragma once

// The vocabulary of the whole library. Every header reaches this one, and does not repeat the includes below.

#include <ridgeline/core/link_checks.hpp>
// The checks above must come first.
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "Ridgeline needs Eigen 3.4 or later");
static_assert(std::is_same_v<Eigen::Index, std::ptrdiff_t>,
              "Ridgeline needs Eigen's own index type: compile without EIGEN_DEFAULT_DENSE_INDEX_TYPE");

namespace ridgeline::detail {

// Solvers work in double, whatever the scalar of X, and in column-major order, whatever Eigen's default is.
using Index = Eigen::Index;
using Indices = std::vector<Index>;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;
using Array = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;

// Eigen's views of numbers that someone else owns. A view is valid for as long as its owner is.
using VectorMap = Eigen::Map<Vector>;
using ConstVectorMap = Eigen::Map<const Vector>;

/// The entries of a matrix, column after column.
inline VectorMap flat(Matrix& A) { return {A.data(), A.size()}; }
inline ConstVectorMap flat(const Matrix& A) { return {A.data(), A.size()}; }

/// The reverse: a vector as the columns of a matrix with `rows` rows.
inline Eigen::Map<const Matrix> as_matrix(const Vector& v, Index rows) { return {v.data(), rows, v.size() / rows}; }

inline ConstVectorMap as_vector(const std::vector<double>& list) { return {list.data(), std::ssize(list)}; }

/// For parameters that take a vector, a column or a part of either. A `Ref` has a hidden copy for other expressions.
using VectorRef = Eigen::Ref<Vector>;
using ConstVectorRef = Eigen::Ref<const Vector>;

inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The first field of every settings struct. Nothing converts to it, so `Ridge{0.5}` does not
/// compile, and a release may add fields anywhere without changing what a program means.
struct ByName {
  // NOLINTNEXTLINE(modernize-use-equals-default): with a trivial one, Clang 17 miscompiles a struct inside another
  explicit constexpr ByName() {}
};

/// 0, 1, ..., `count - 1`
inline Indices identity_order(Index count) {
  Indices order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// The friend through which the library reaches what users should not name: a model's state, an estimator's
/// statement of its problem, and constructors.
struct Access {
  template <class Model>
  static const auto& state(const Model& model) {
    return model.state();
  }

  template <class Estimator, class... Choices>
  static auto statement(const Estimator& estimator, Choices... choices) -> decltype(estimator.statement(choices...)) {
    return estimator.statement(choices...);
  }

  /// `f(statement)`, also for an estimator whose statement's type depends on a setting.
  template <class Estimator>
  static auto with_statement(const Estimator& estimator, const auto& f) {
    if constexpr (requires { estimator.statement(); }) {
      return f(estimator.statement());
    } else {
      return estimator.with_statement(f);
    }
  }

  template <class Model>
  static auto origin(const Model& model) -> decltype(model.origin()) {
    return model.origin();
  }

  /// A linear model that remembers this of its fit.
  template <class Model, class Origin>
  static Model with_origin(Model model, Origin origin) {
    model.origin_ = std::move(origin);
    return model;
  }

  template <class Model, class... Parts>
  static Model with_parameters(const Model& model, Parts&&... parts) {
    return model.with_parameters(std::forward<Parts>(parts)...);
  }

  /// Calls `archive(name, member)` on all that makes up the state of `object`, to save it or to read it back.
  template <class Object, class Archive>
  static auto archive(Object& object, Archive& archive)
      -> decltype(std::remove_const_t<Object>::archive(object, archive)) {
    std::remove_const_t<Object>::archive(object, archive);
  }

  template <class Model, class... Parts>
  static Model make(Parts&&... parts) {
    return Model(std::forward<Parts>(parts)...);
  }
};

}  // namespace ridgeline::detail
