#pragma once

#include <Eigen/Core>
#include <limits>
#include <utility>
#include <vector>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "Ridgeline cannot detect NaN under -ffast-math: compile the files that include it with -fno-fast-math"
#endif

namespace ridgeline::detail {

// Solvers work in double, whatever the scalar of X.
using Index = Eigen::Index;
using Indices = std::vector<Index>;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The first field of every settings struct. Nothing converts to it, so `Ridge{0.5}` does not
/// compile, and a release may add fields anywhere without changing what a program means.
struct ByName {
  explicit constexpr ByName() = default;
};

/// `template <OnDemand = {}>` marks code that needs no parameter but is costly to compile. As a
/// template it is compiled only in programs that call it, not in all that include its header.
struct OnDemand {};

/// The friend through which the library reaches what users should not name: a type's state, and constructors.
struct Access {
  static const auto& state(const auto& model) { return model.state(); }

  template <class Model, class... Parts>
  static Model make(Parts&&... parts) {
    return Model(std::forward<Parts>(parts)...);
  }
};

}  // namespace ridgeline::detail
