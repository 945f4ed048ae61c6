#pragma once

#include <ridgeline/inference/glm_inference.hpp>

namespace ridgeline {

/// Unpenalized logistic regression with Wald's standard errors, tests and intervals. It rejects classes that a
/// hyperplane separates.
using LogisticInference = GLMInference<LogisticLoss>;

}  // namespace ridgeline
