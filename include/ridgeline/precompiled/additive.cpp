// Additive and mixed models.

#include <ridgeline/engine/additive/additive.ipp>
#include <ridgeline/engine/additive/additive_model.ipp>
