#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/gaussian_process_classifier.hpp>

namespace ridgeline {

template <class Kernel>
struct GaussianProcessClassification;

namespace detail {

using ErasedClassification = GaussianProcessClassification<ErasedKernel>;

/// The targets are each row's position among the classes.
std::pair<Latents, Report> fit_latents(const ErasedClassification& process, Observations data, Index classes,
                                       const FitOptions& options);

}  // namespace detail

/// Classification whose log odds are drawn from GP(0, kernel), by Laplace's approximation. With more than two classes,
/// each is fitted, and tuned, against the rest.
///
///     auto model = ridgeline::GaussianProcessClassification{}.fit(X, labels);
///     Eigen::MatrixXd chances = model.predict_proba(X_new);
///
/// It takes O(n^3) time and two n x n matrices, and the model keeps one for each process.
template <class Kernel = GaussianKernel>
struct GaussianProcessClassification {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  /// Whether to maximize the evidence over the kernel's parameters, even where they are given. If the length is
  /// left out, all that is left out is chosen so in any case.
  bool tune = false;
  /// The number of further climbs, from random values.
  int restarts = 0;
  std::uint64_t seed = 0;

  template <KernelInput Data, Labels Y>
  [[nodiscard]] GaussianProcessClassifier<Kernel, detail::ResultOf<Data>, detail::LabelOf<Y>, detail::ItemOf<Data>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    Samples samples = samples_of(X);
    check_not_empty(samples.size(), samples.features());
    auto [codes, classes] = encode_labels(y, samples.size());
    Observations data = observations_of(std::move(samples), std::move(codes), options.weights);
    class_factors(classes, class_totals(data.targets, data.weights, std::ssize(classes)), {});  // each has weight
    auto [latent, report] = fit_latents(erased<Data>(), std::move(data), std::ssize(classes), options);
    return Access::make<decltype(fit(X, y))>(
        LatentProcesses<LabelOf<Y>>{std::move(classes), std::move(latent), std::move(report)});
  }

 private:
  template <class Data>
  [[nodiscard]] detail::ErasedClassification erased() const {
    return {by_name, detail::erased_kernel<detail::ItemOf<Data>>(kernel), tune, restarts, seed};
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/processes/gaussian_process_classification.ipp>
#endif
