#pragma once

// The files in this folder use every public name of release 0.1, as its users' programs do. They must go on compiling
// and passing unchanged: a later release only adds files beside them.

#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace release_0_1 {

using Eigen::VectorXi;

inline const MatrixXd X = test::regression_data(40, 2, 1).X;
inline const VectorXd y = test::regression_data(40, 2, 1).y;
inline const VectorXi labels = test::binary_data(40, 2, 1).y.cast<int>();
inline const VectorXd ones = VectorXd::Ones(2);
inline const rl::Names words{"ab ab", "ab cd", "cd ef"};
inline const VectorXd three{{1, 2, 4}};

/// Each value must at least exist, and be a number if it is one.
inline void use(const auto&... values) {
  const auto is_sound = []<class T>(const T& value) {
    if constexpr (std::floating_point<T>) return !std::isnan(value);
    if constexpr (requires { value.allFinite(); }) return value.allFinite();
    if constexpr (requires { value.report(); }) return value.report().status != Status::diverged;
    return true;
  };
  CHECK((is_sound(values) && ...));
}

inline std::string printed(const auto& value) { return (std::ostringstream() << value).str(); }

}  // namespace release_0_1
