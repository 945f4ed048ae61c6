#pragma once

#include "rows.hpp"

namespace cli {

/// Every score that suits a model.
struct Evaluation {
  Json json;
  std::string text;
};

Evaluation evaluate(const Flags& flags, const Rows& rows);

}  // namespace cli
