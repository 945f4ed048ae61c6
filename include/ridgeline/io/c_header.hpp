#pragma once

#include <ridgeline/io/any_model.hpp>

namespace ridgeline {

/// The settings of `to_c`.
struct COptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// What the header's names start with. It must be an identifier.
  std::string name = "model";
  /// Whether to compute in float. What would lose its digits so, such as a timestamp, stays in double.
  bool use_float = false;
};

/// The model as one C99 header, which needs no heap and nothing but `<math.h>`. With the name `risk` it has a struct
/// `risk_input`, and a function `risk_predict`. That returns the mean, or the probability of the second of two classes.
/// With more classes or outputs, it fills an array.
///
///     ridgeline::write_file("risk.h", ridgeline::to_c(model, {.name = "risk"}));
[[nodiscard]] std::string to_c(const AnyModel& model, const COptions& options = {});

template <class Model>
  requires requires(const Model& model) { model.report(); }
[[nodiscard]] std::string to_c(const Model& model, const COptions& options = {}) {
  return to_c(AnyModel(model), options);
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/c_export/c_header.ipp>
#endif
