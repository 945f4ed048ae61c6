#pragma once

#include "rows.hpp"

namespace cli {

/// Every score that suits a model.
struct Evaluation {
  Json json;
  std::string text;
};

Evaluation evaluate(const Flags& flags, const Rows& rows);

/// Does the whole job anew without some rows of an `input` that has been loaded, and scores those.
Evaluation score_held_out(Flags flags, const Input& input, const Prepared& whole);

}  // namespace cli
