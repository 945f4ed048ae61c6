#pragma once

// What the program adds for Cox's model.

#include "columns.hpp"
#include "gnuplot.hpp"

namespace cli {

/// How the columns of the event and the entry are read.
std::vector<Reading> survival_readings(const rl::ModelInfo& info, const rl::Table& table);

/// From the columns that `info` names.
rl::Survival survival_of(const rl::ModelInfo& info, const rl::Table& table);

/// The fitted curves of groups of rows, beside the observed ones. `model` takes the problem's X.
void draw_survival(Figure& figure, const Prepared& prepared, const rl::AnyModel& model);

}  // namespace cli
