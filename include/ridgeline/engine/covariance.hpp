#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

class Design;

/// An upper triangle T with T T' the inverse of  Z' diag(h) Z  plus `lambda` on the user's coefficients, for a
/// standardized design. Its dead columns are of no account. It takes QR if the condition number exceeds 1 / `error`.
Matrix inverse_hessian_root(const Design& design, const Vector& h, const Vector& lambda, double error);

/// Whether Z' diag(h) Z determines every parameter of a standardized design, beyond the rounding of its entries.
bool hessian_has_full_rank(const Design& design, const Vector& h);

/// The features of a standardized design that the earlier ones explain, by Gram-Schmidt on a root of its Gram matrix.
/// If rounding hides them all, it gives the one that they come nearest to explaining, if that is near.
Indices dependent_features(const Design& design);

/// Replaces each of the `columns` by its residual from least squares on a standardized design, with the weights `h`,
/// which sum to 1. Returns the user's parameters of those fits.
Matrix remove_fit(const Design& design, const Vector& h, Matrix& columns);

/// How much each row's score follows its own target: h_i |T' z_i|^2, with T from `inverse_hessian_root`.
Vector leverages(const Design& design, const Vector& h, const Matrix& T);

/// A matrix T whose T T' is the covariance of the user's coefficients and intercept, when their precision is
/// [X 1]' diag(h) [X 1] plus `lambda` > 0 on the coefficients. `design` must be standardized. It also gives the
/// logarithm of T's determinant, over the parameters that are fitted.
Matrix posterior_root(const Design& design, const Vector& h, const Vector& lambda, double& log_determinant);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/posterior/covariance.ipp>
#endif
