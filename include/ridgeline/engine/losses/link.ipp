#pragma once

#include <ridgeline/losses/link.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix log_probabilities(Link link, const Matrix& scores) {
  if (link == Link::none) reject("this model's loss defines no probabilities: use decision_function");
  if (link != Link::logistic) {
    Matrix mapped = scores;
    map_rows(flat(mapped), mapped.rows(), link == Link::softmax ? &shifted_log_softmax : &shifted_sparsemax);
    for (Index i = 0; link == Link::sparsemax && i < mapped.size(); ++i) mapped(i) = std::log(mapped(i));
    return mapped;
  }
  Matrix logs(scores.rows(), 2);
  for (Index i = 0; i < scores.rows(); ++i) {
    const double tail = std::log1p(std::exp(-std::abs(scores(i))));
    logs(i, 0) = -std::max(scores(i), 0.0) - tail;
    logs(i, 1) = std::min(scores(i), 0.0) - tail;
  }
  return logs;
}

RIDGELINE_INLINE Matrix probabilities(Link link, const Matrix& scores) {
  if (link == Link::softmax || link == Link::sparsemax) {
    Matrix mapped = scores;
    map_rows(flat(mapped), mapped.rows(), link == Link::softmax ? &shifted_softmax : &shifted_sparsemax);
    return mapped;
  }
  Matrix p = log_probabilities(link, scores);
  for (Index i = 0; i < p.size(); ++i) p(i) = std::exp(p(i));
  return p;
}

}  // namespace ridgeline::detail
