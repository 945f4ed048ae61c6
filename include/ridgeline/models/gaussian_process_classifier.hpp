#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/models/process_model.hpp>

namespace ridgeline {
namespace detail {

/// The logarithm of the mean of the logistic function over a normal score. The trapezoid rule gives 12 digits, over
/// whichever of the two densities is the narrower.
double log_mean_chance(double mean, double variance);

/// One for two classes, which favours the second, and else one for each class against the rest.
using Latents = std::vector<ProcessPosterior>;

template <class Label>
struct LatentProcesses {
  std::vector<Label> classes;
  Latents latent;
  Report report;
};

/// With a column for each process.
Matrix latent_means(const Latents& latent, const Samples& queries);
/// With a column for each class.
Matrix latent_probabilities(const Latents& latent, const Samples& queries, bool as_logarithms);
/// The position of each query's most probable class.
Indices likeliest_classes(const Latents& latent, const Samples& queries);

}  // namespace detail

/// A Gaussian process's posterior over log odds. Copies share their data, and threads may share a model. With more than
/// two classes it has a process for each against the rest, which `k` chooses.
template <class Kernel, std::floating_point Scalar, class Label, class Item = void>
class GaussianProcessClassifier {
  using State = detail::LatentProcesses<Label>;

 public:
  using Matrix = Eigen::MatrixX<Scalar>;

  GaussianProcessClassifier() = default;

  [[nodiscard]] std::vector<Label> classes() const { return state().classes; }
  [[nodiscard]] static Link link() { return Link::logistic; }
  [[nodiscard]] Kernel kernel(Eigen::Index k = 0) const { return latent(k).kernel.template as<Kernel>(); }
  [[nodiscard]] Eigen::Index inputs() const { return latent(0).data.samples.features(); }
  /// By Laplace's approximation. With several processes it is the mean of theirs.
  [[nodiscard]] double log_evidence() const { return -state().report.objective; }
  [[nodiscard]] Report report() const { return state().report; }

  /// The most probable class of each row.
  template <KernelInput Data>
  [[nodiscard]] std::vector<Label> predict(const Data& X) const {
    std::vector<Label> labels;
    for (const Eigen::Index k : detail::likeliest_classes(state().latent, detail::queries_of<Item>(X)))
      labels.push_back(state().classes[k]);
    return labels;
  }

  template <class Sample = detail::SampleOf<Item>>
  [[nodiscard]] Label predict_one(const Sample& x) const {
    using namespace detail;
    if (state().latent.size() == 1) return state().classes[posterior_mean_at<double, Item>(latent(0), x) > 0 ? 1 : 0];
    return state().classes[likeliest_classes(state().latent, one_sample<Item>(x))[0]];
  }

  /// The posterior mean of the log odds, with a column for each process. At the training rows it is the mode.
  template <KernelInput Data>
  [[nodiscard]] Matrix decision_function(const Data& X) const {
    return detail::as_result<Matrix>(detail::latent_means(state().latent, detail::queries_of<Item>(X)));
  }

  /// Of the log odds.
  template <KernelInput Data>
  [[nodiscard]] Marginal<Scalar> predict_marginal(const Data& X, Eigen::Index k = 0) const {
    const auto [mean, variance] = latent(k).marginal(detail::queries_of<Item>(X), Noise::excluded);
    return {detail::as_result<Eigen::VectorX<Scalar>>(mean), detail::as_result<Eigen::VectorX<Scalar>>(variance)};
  }

  /// Averaged over the posterior, so they are nearer even far from the data. Each row adds up to 1.
  template <KernelInput Data>
  [[nodiscard]] Matrix predict_proba(const Data& X) const {
    return detail::latent_probabilities(state().latent, detail::queries_of<Item>(X), false).template cast<Scalar>();
  }

  template <KernelInput Data>
  [[nodiscard]] Matrix predict_log_proba(const Data& X) const {
    return detail::latent_probabilities(state().latent, detail::queries_of<Item>(X), true).template cast<Scalar>();
  }

 private:
  friend detail::Access;

  explicit GaussianProcessClassifier(State state) : state_(std::make_shared<const State>(std::move(state))) {}

  [[nodiscard]] const State& state() const { return detail::fitted(state_); }

  [[nodiscard]] const detail::ProcessPosterior& latent(Eigen::Index k) const {
    if (k < 0 || k >= std::ssize(state().latent))
      detail::reject("there is no process ", k, " among the model's ", state().latent.size());
    return state().latent[k];
  }

  std::shared_ptr<const State> state_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/processes/latent_processes.ipp>
#endif
