// Problems, least squares, Newton's method, and the algorithms for a loss with a kink.

#include <ridgeline/engine/dual/algorithms.ipp>
#include <ridgeline/engine/least_squares/algorithms.ipp>
#include <ridgeline/engine/least_squares/small_fit.ipp>
#include <ridgeline/engine/newton/algorithms.ipp>
#include <ridgeline/engine/posterior/covariance.ipp>
#include <ridgeline/engine/posterior/ridge_spectrum.ipp>
#include <ridgeline/engine/problem/problem.ipp>
#include <ridgeline/engine/problem/solution.ipp>
#include <ridgeline/engine/problem/statement.ipp>
#include <ridgeline/engine/problem/target_coding.ipp>
#include <ridgeline/engine/solve/solve.ipp>
