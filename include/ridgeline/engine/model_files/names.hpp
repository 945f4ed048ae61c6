#pragma once

#include <ridgeline/engine/model_files/json_tree.hpp>
#include <ridgeline/losses/link.hpp>

namespace ridgeline::detail {

inline constexpr NamedValues<Link, 7> link_names{
    {"none", "logistic", "softmax", "sparsemax", "log", "probit", "ordinal"}};

}  // namespace ridgeline::detail
