// Additive and mixed models, and the losses whose rows are coupled.

#include <ridgeline/engine/additive/additive.ipp>
#include <ridgeline/engine/additive/additive_model.ipp>
#include <ridgeline/engine/coupled/baseline.ipp>
#include <ridgeline/engine/coupled/profiled_loss.ipp>
#include <ridgeline/engine/inputs/survival.ipp>
#include <ridgeline/engine/losses/cox_loss.ipp>
#include <ridgeline/engine/losses/ordinal_loss.ipp>
#include <ridgeline/engine/selection/score_survival.ipp>
