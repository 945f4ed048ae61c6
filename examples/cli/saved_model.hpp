#pragma once

#include "columns.hpp"

namespace cli {

/// A model file, fitted to one table: it has the table's spelling of its columns, and fills gaps as the flags ask.
struct SavedModel {
  /// It throws all that would keep the table from being used. `more` is what else the command reads.
  SavedModel(const rl::AnyModel& saved, const Flags& flags, const rl::Table& table, std::vector<Reading> more);

  rl::AnyModel model;
  std::vector<Reading> readings;  ///< `more`, and then the model's
};

}  // namespace cli
