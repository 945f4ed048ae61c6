#pragma once

#include <exception>
#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

class RecordPlan;

/// A field of a record, as the encoder makes it.
struct RecordCell {
  Index code = 0;     ///< of its category's indicator, or -1 for none
  double value = 0;   ///< 1 for a category
  double number = 0;  ///< before any fill or logarithm
  bool is_missing = true;
  bool is_usable = false;
  std::exception_ptr fault{};  ///< why it is not, unless it is only missing
  std::vector<std::pair<Index, double>> words{};
};

struct RecordState {
  std::shared_ptr<const RecordPlan> plan;
  std::vector<RecordCell> cells{};
  // Room to work in.
  std::string text{};
  mutable Vector features{};
  mutable Vector mapped{};
  mutable Vector scores{};
  mutable Vector probabilities{};
};

}  // namespace ridgeline::detail
