// The named optimizers, and the online learners.

#include <ridgeline/engine/first_order/algorithms.ipp>
#include <ridgeline/engine/first_order/perceptron.ipp>
#include <ridgeline/engine/first_order/stochastic.ipp>
#include <ridgeline/engine/minimize/check_gradient.ipp>
#include <ridgeline/engine/minimize/gradient_descent.ipp>
#include <ridgeline/engine/minimize/lbfgs.ipp>
#include <ridgeline/engine/minimize/minimize.ipp>
#include <ridgeline/engine/minimize/newton.ipp>
#include <ridgeline/engine/minimize/proximal_gradient.ipp>
#include <ridgeline/engine/online/direct_states.ipp>
#include <ridgeline/engine/online/gradient_state.ipp>
#include <ridgeline/engine/online/learner.ipp>
