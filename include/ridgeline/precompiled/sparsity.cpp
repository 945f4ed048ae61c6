// Proximal Newton, and paths of penalties.

#include <ridgeline/engine/losses/group_lasso_penalty.ipp>
#include <ridgeline/engine/proximal_newton/algorithms.ipp>
#include <ridgeline/engine/proximal_newton/fold_grams.ipp>
#include <ridgeline/engine/solve/path.ipp>
