#pragma once

#include <ridgeline/engine/random.hpp>
#include <ridgeline/models/bayesian_classifier.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix sampled_probabilities(const Marginal<double>& scores, int draws, std::uint64_t seed) {
  check_at_least("draws", draws, 1);
  const Vector deviation = scores.variance.cwiseSqrt();
  Random random(seed);
  Matrix sum = Matrix::Zero(deviation.size(), 2);
  for (int draw = 0; draw < draws && sum.rows() > 0; ++draw) {
    const Matrix drawn = scores.mean + random.normal() * deviation;
    sum += 1.0 / draws * probabilities(Link::logistic, drawn);
  }
  return sum;
}

}  // namespace ridgeline::detail
