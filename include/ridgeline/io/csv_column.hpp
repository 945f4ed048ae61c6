#pragma once

#include <ridgeline/features/feature_map.hpp>
#include <variant>

namespace ridgeline {

/// A header, and the numbers or texts below it. It will never gain a field.
struct CsvColumn {
  std::string name;
  std::variant<Eigen::VectorXd, Names> values;
};

}  // namespace ridgeline
