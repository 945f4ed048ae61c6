#pragma once

// Declares that the built-in losses are compiled elsewhere: in precompiled.cpp, which the CMake target
// ridgeline::precompiled adds to a program. With RIDGELINE_PRECOMPILED defined, ridgeline.hpp includes this.

#include <ridgeline/losses/softmax_loss.hpp>

// Programs written for release 0.1 may count on this.
#include <ridgeline/regression/elastic_net.hpp>

namespace ridgeline::detail {

extern template class ErasedLoss<SquaredLoss>;
extern template class ErasedLoss<LogisticLoss>;
extern template class ErasedLoss<SoftmaxLoss>;

}  // namespace ridgeline::detail
