#pragma once

#include <ridgeline/models/gaussian_process_classifier.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE double log_mean_chance(double mean, double variance) {
  // The mean at m is exp(m + v / 2) times that at -m - v, which turns a far tail into the middle.
  if (mean < -variance / 2 - 1) return mean + variance / 2 + log_mean_chance(-mean - variance, variance);
  const double deviation = std::sqrt(variance);
  const bool is_narrow = deviation < 1;
  const int last = is_narrow ? 18 : 120;
  double sum = 0;
  double total = 0;
  for (int node = -last; node <= last; ++node) {
    const double t = node / 2.0;
    const double density = is_narrow ? std::exp(-t * t / 2) : 1 / (1 + std::cosh(t));
    sum += density * (is_narrow ? 1 / (1 + std::exp(-mean - deviation * t))
                                : std::erfc((t - mean) / (std::numbers::sqrt2 * deviation)) / 2);
    total += density;
  }
  return std::log(std::max(sum / total, std::numeric_limits<double>::min()));
}

RIDGELINE_INLINE Matrix latent_means(const Latents& latent, const Samples& queries) {
  Matrix Z(queries.size(), std::ssize(latent));
  for (Index k = 0; k < Z.cols(); ++k) Z.col(k) = latent[k].mean_at(queries);
  check_results(Z);
  return Z;
}

RIDGELINE_INLINE Matrix latent_probabilities(const Latents& latent, const Samples& queries, bool as_logarithms) {
  const bool is_binary = latent.size() == 1;
  Matrix logs(queries.size(), is_binary ? 2 : std::ssize(latent));
  for (Index k = 0; k < std::ssize(latent); ++k) {
    const auto [mean, variance] = latent[k].marginal(queries, Noise::excluded);
    check_results(mean);
    check_results(variance);
    for (Index i = 0; i < logs.rows(); ++i) {
      logs(i, is_binary ? 1 : k) = log_mean_chance(mean[i], variance[i]);
      if (is_binary) logs(i, 0) = log_mean_chance(-mean[i], variance[i]);
    }
  }
  logs = log_probabilities(Link::softmax, logs);
  return as_logarithms ? logs : Matrix(logs.array().exp());
}

RIDGELINE_INLINE Indices likeliest_classes(const Latents& latent, const Samples& queries) {
  const bool is_binary = latent.size() == 1;  // then the variance changes no label
  const Matrix Z = is_binary ? latent_means(latent, queries) : latent_probabilities(latent, queries, true);
  Indices classes(Z.rows());
  for (Index i = 0; i < Z.rows(); ++i)
    classes[i] = is_binary ? (Z(i) > 0 ? 1 : 0) : place_of_largest(Z.row(i).transpose());
  return classes;
}

}  // namespace ridgeline::detail
