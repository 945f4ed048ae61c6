// `OnlineLearner`, and its states.

#include <ridgeline/engine/online/direct_states.ipp>
#include <ridgeline/engine/online/gradient_state.ipp>
#include <ridgeline/engine/online/learner.ipp>
