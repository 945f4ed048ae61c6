#pragma once

// Maps from scores to probabilities. Each takes a vector, or a matrix with a row a sample, and returns the same
// shape. A score may be -infinity, which rules its class out; NaN, +infinity or a row of only -infinity throws.

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/engine/function_ref.hpp>

namespace ridgeline {
namespace detail {

// These work in place, on scores whose largest is zero. They use the standard library's `exp`, because
// Eigen's is inexact below 1e-308.

void shifted_log_softmax(VectorRef z);

void shifted_softmax(VectorRef z);

/// The threshold rises from -1 to its value as scores fall below it (Michelot, 1986), so nothing is sorted.
void shifted_sparsemax(VectorRef z);

/// Entry k is (1 + (alpha - 1) (z_k - t))^(1 / (alpha - 1)), or zero. The sum falls as t rises from 0 to log K.
void shifted_entmax(VectorRef z, double alpha);

/// Applies `map` to each of the `rows` rows of a column-major matrix, shifted and divided by the temperature.
void map_rows(VectorRef scores, Index rows, FunctionRef<void(VectorRef)> map, double temperature = 1);

template <class Derived>
typename Derived::PlainObject map_scores(const Eigen::DenseBase<Derived>& z, FunctionRef<void(VectorRef)> map,
                                         double temperature) {
  static_assert(std::floating_point<typename Derived::Scalar>, "scores must be float or double");
  check_nonnegative("temperature", temperature);
  Matrix scores = z.template cast<double>();
  const Index rows = Derived::IsVectorAtCompileTime ? 1 : scores.rows();
  if (rows > 0 && scores.size() == 0) reject("there are no scores");
  for (Index i = 0; i < rows; ++i) {
    bool possible = false;
    for (Index at = i; at < scores.size(); at += rows) {
      if (!(scores(at) < infinity)) reject("score ", at / rows, " of ", at_row(i), " is ", scores(at));
      possible = possible || scores(at) > -infinity;
    }
    if (!possible) reject("every score of ", at_row(i), " is -inf");
  }
  map_rows(flat(scores), rows, map, temperature + 0.0);
  return scores.cast<typename Derived::Scalar>();
}

}  // namespace detail

/// exp(z / temperature), normalized. At temperature zero it is `argmax`.
template <class Derived>
[[nodiscard]] auto softmax(const Eigen::DenseBase<Derived>& z, double temperature = 1) {
  return detail::map_scores(z, &detail::shifted_softmax, temperature);
}

/// The logarithm of `softmax`, which stays finite where a probability underflows.
template <class Derived>
[[nodiscard]] auto log_softmax(const Eigen::DenseBase<Derived>& z, double temperature = 1) {
  return detail::map_scores(z, &detail::shifted_log_softmax, temperature);
}

/// The probabilities nearest to z / temperature, which may be exactly zero (Martins and Astudillo, 2016).
template <class Derived>
[[nodiscard]] auto sparsemax(const Eigen::DenseBase<Derived>& z, double temperature = 1) {
  return detail::map_scores(z, &detail::shifted_sparsemax, temperature);
}

/// The probabilities p that maximize  p'z / temperature + sum (p - p^alpha) / (alpha (alpha - 1)),  where the sum is
/// Tsallis's entropy. `alpha` runs from 1, which is softmax, to 2, which is sparsemax.
template <class Derived>
[[nodiscard]] auto entmax(const Eigen::DenseBase<Derived>& z, double alpha = 1.5, double temperature = 1) {
  if (!(alpha >= 1 && alpha <= 2)) detail::reject("alpha must be in [1, 2], got ", alpha);
  const auto map = [alpha](detail::VectorRef row) {
    alpha == 1 ? detail::shifted_softmax(row) : detail::shifted_entmax(row, alpha);
  };
  return detail::map_scores(z, map, temperature);
}

/// The limit of all these at temperature zero: equal probabilities on the largest scores.
template <class Derived>
[[nodiscard]] auto argmax(const Eigen::DenseBase<Derived>& z) {
  return softmax(z, 0);
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/simplex.ipp>
#endif
