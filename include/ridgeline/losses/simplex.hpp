#pragma once

// Maps from scores to probabilities. Each takes a vector, or a matrix with a row a sample, and returns the same
// shape. A score may be -infinity, which rules its class out; NaN, +infinity or a row of only -infinity throws.

#include <ridgeline/core/checks.hpp>
#include <ridgeline/core/function_ref.hpp>

namespace ridgeline {
namespace detail {

// These work in place, on scores whose largest is zero. They use the standard library's `exp`, because
// Eigen's is inexact below 1e-308.

inline void shifted_log_softmax(VectorRef z) {
  double others = -1;  // counts the largest score's term out without rounding the rest
  double tail = 0;
  for (Index k = 0; k < z.size(); ++k) (z[k] == 0 ? others : tail) += std::exp(z[k]);
  z.array() -= std::log1p(others + tail);
}

inline void shifted_softmax(VectorRef z) {
  for (Index k = 0; k < z.size(); ++k) z[k] = std::exp(z[k]);
  z *= 1 / z.sum();
}

/// The threshold rises from -1 to its value as scores fall below it (Michelot, 1986), so nothing is sorted.
inline void shifted_sparsemax(VectorRef z) {
  double threshold = -1;
  for (Index last = z.size() + 1;;) {
    Index count = 0;
    double sum = 0;
    for (Index k = 0; k < z.size(); ++k) {
      count += z[k] > threshold ? 1 : 0;
      sum += z[k] > threshold ? z[k] : 0.0;
    }
    if (count >= last) break;
    last = count;
    threshold = (sum - 1) / static_cast<double>(count);
  }
  z = (z.array() - threshold).max(0.0);
}

/// Entry k is (1 + (alpha - 1) (z_k - t))^(1 / (alpha - 1)), or zero. The sum falls as t rises from 0 to log K.
inline void shifted_entmax(VectorRef z, double alpha) {
  const auto entry = [&](Index k, double t) {
    return std::exp(std::log1p(std::max((alpha - 1) * (z[k] - t), -1.0)) / (alpha - 1));
  };
  double low = 0;
  double high = std::log(static_cast<double>(z.size()));
  for (int bit = 0; bit < 64; ++bit) {
    double sum = 0;
    for (Index k = 0; k < z.size(); ++k) sum += entry(k, (low + high) / 2);
    (sum >= 1 ? low : high) = (low + high) / 2;
  }
  for (Index k = 0; k < z.size(); ++k) z[k] = entry(k, low);
  z *= 1 / z.sum();
}

/// Applies `map` to each of the `rows` rows of a column-major matrix, shifted and divided by the temperature.
inline void map_rows(VectorRef scores, Index rows, FunctionRef<void(VectorRef)> map, double temperature = 1) {
  Vector z(scores.size() / std::max<Index>(rows, 1));
  for (Index i = 0; i < rows; ++i) {
    double largest = -infinity;
    for (Index k = 0; k < z.size(); ++k) largest = std::max(largest, z[k] = scores[k * rows + i]);
    for (Index k = 0; k < z.size(); ++k) z[k] = z[k] == largest ? 0.0 : (z[k] - largest) / temperature;
    map(z);
    for (Index k = 0; k < z.size(); ++k) scores[k * rows + i] = z[k];
  }
}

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
      if (!(scores(at) < infinity)) reject("score ", at / rows, " of row ", i, " is ", scores(at));
      possible = possible || scores(at) > -infinity;
    }
    if (!possible) reject("every score of row ", i, " is -inf");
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

/// Its logarithm, which stays finite where a probability underflows.
template <class Derived>
[[nodiscard]] auto log_softmax(const Eigen::DenseBase<Derived>& z, double temperature = 1) {
  return detail::map_scores(z, &detail::shifted_log_softmax, temperature);
}

/// The probabilities nearest to z / temperature, which may be exactly zero (Martins and Astudillo, 2016).
template <class Derived>
[[nodiscard]] auto sparsemax(const Eigen::DenseBase<Derived>& z, double temperature = 1) {
  return detail::map_scores(z, &detail::shifted_sparsemax, temperature);
}

/// The probabilities p that maximize  p . z / temperature + sum (p - p^alpha) / (alpha (alpha - 1)),  where the sum is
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
