#pragma once

#include <ridgeline/engine/algorithm.hpp>

namespace ridgeline::detail {

// In least_squares/algorithms.ipp
Algorithm dual_cholesky_algorithm();
Algorithm factorization_algorithm();
Algorithm conjugate_gradients_algorithm();
Algorithm late_factorization_algorithm();

// In dual/algorithms.ipp
Algorithm dual_ascent_algorithm();
Algorithm interior_point_algorithm();
Algorithm multipliers_algorithm();

// In newton/algorithms.ipp
Algorithm row_space_algorithm();
Algorithm newton_algorithm();

// In proximal_newton/algorithms.ipp
Algorithm proximal_newton_algorithm();

// In first_order/algorithms.ipp
Algorithm proximal_gradient_algorithm();

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/dual/algorithms.ipp>
#include <ridgeline/engine/first_order/algorithms.ipp>
#include <ridgeline/engine/least_squares/algorithms.ipp>
#include <ridgeline/engine/newton/algorithms.ipp>
#include <ridgeline/engine/proximal_newton/algorithms.ipp>
#endif
