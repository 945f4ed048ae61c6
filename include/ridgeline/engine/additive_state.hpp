#pragma once

#include <ridgeline/engine/family.hpp>
#include <ridgeline/inference/coefficient_table.hpp>
#include <ridgeline/inference/smooth.hpp>
#include <ridgeline/inference/standard_errors.hpp>

namespace ridgeline::detail {

/// All that an `AdditiveModel` holds.
struct AdditiveState {
  std::shared_ptr<const AdditivePredictor> predictor{};
  std::vector<SmoothEffect> smooths{};
  std::vector<RandomEffect> random{};
  Origin origin{};
  Link link = Link::none;
  Report report{};
  double deviance = 0;
  double dispersion = 1;
  double freedom = 0;  ///< of all terms
  double residual_freedom = 0;
};

struct AdditiveResult {
  TableParts table;
  AdditiveState state;
};

/// An `Additive` and its data, with their types erased.
struct AdditiveRequest {
  Family family;
  MixedMatrix X;
  Matrix y;  ///< checked; classes are 0 and 1
  std::vector<Smooth> smooths;
  Indices random;
  Names names;
  Names random_names;
  FromData<Weighting> weighting;
  FromData<bool> estimate_dispersion;
  double level;
};

}  // namespace ridgeline::detail
