#pragma once

#include <ridgeline/core/survival.hpp>
#include <ridgeline/engine/coupled_loss.hpp>

namespace ridgeline {

/// Half the deviance of Cox's partial likelihood, with Efron's rule for tied times. Its y is a `Survival`. A row's
/// hazard is exp(score) times a baseline, which takes the place of an intercept.
struct CoxLoss {
  static constexpr Task task = Task::survival;
  static constexpr Link link = Link::log;

  /// For the engine.
  static std::shared_ptr<const detail::CoupledLoss> on_rows(const detail::Matrix& targets,
                                                            const detail::Vector& weights);
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/cox_loss.ipp>
#include <ridgeline/engine/selection/score_survival.ipp>
#endif
