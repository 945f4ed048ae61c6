#pragma once

#include <ridgeline/engine/coupled/partial_likelihood.hpp>
#include <ridgeline/losses/cox_loss.hpp>

namespace ridgeline {

RIDGELINE_INLINE std::shared_ptr<const detail::CoupledLoss> CoxLoss::on_rows(const detail::Matrix& targets,
                                                                             const detail::Vector& weights) {
  return std::make_shared<const detail::PartialLikelihood>(targets, weights);
}

}  // namespace ridgeline
