#pragma once

#include <ridgeline/losses/simplex.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void shifted_log_softmax(VectorRef z) {
  double others = -1;  // counts the largest score's term out without rounding the rest
  double tail = 0;
  for (Index k = 0; k < z.size(); ++k) (z[k] == 0 ? others : tail) += std::exp(z[k]);
  z.array() -= std::log1p(others + tail);
}

RIDGELINE_INLINE void shifted_softmax(VectorRef z) {
  for (Index k = 0; k < z.size(); ++k) z[k] = std::exp(z[k]);
  z *= 1 / z.sum();
}

RIDGELINE_INLINE void shifted_sparsemax(VectorRef z) {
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

RIDGELINE_INLINE void shifted_entmax(VectorRef z, double alpha) {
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

RIDGELINE_INLINE void map_rows(VectorRef scores, Index rows, FunctionRef<void(VectorRef)> map, double temperature) {
  Vector z(scores.size() / std::max<Index>(rows, 1));
  for (Index i = 0; i < rows; ++i) {
    double largest = -infinity;
    for (Index k = 0; k < z.size(); ++k) largest = std::max(largest, z[k] = scores[k * rows + i]);
    for (Index k = 0; k < z.size(); ++k) z[k] = z[k] == largest ? 0.0 : (z[k] - largest) / temperature;
    map(z);
    for (Index k = 0; k < z.size(); ++k) scores[k * rows + i] = z[k];
  }
}

}  // namespace ridgeline::detail
