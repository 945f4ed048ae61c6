#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/engine/processes/laplace.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/gaussian_process_classifier.hpp>

namespace ridgeline {

/// Classification whose log odds are drawn from GP(0, kernel), by Laplace's approximation. With more than two classes,
/// each is fitted, and tuned, against the rest.
///
///     auto model = ridgeline::GaussianProcessClassification{.tune = true}.fit(X, labels);
///     Eigen::MatrixXd chances = model.predict_proba(X_new);
///
/// It takes O(n^3) time and two n x n matrices, and the model keeps one for each process.
template <class Kernel = GaussianKernel>
struct GaussianProcessClassification {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  /// Whether to maximize the evidence over the kernel's parameters.
  bool tune = false;
  /// The number of further climbs, from random values.
  int restarts = 0;
  std::uint64_t seed = 0;

  template <KernelInput Data, Labels Y>
  [[nodiscard]] GaussianProcessClassifier<Kernel, detail::ResultOf<Data>, detail::LabelOf<Y>, detail::ItemOf<Data>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    check_restarts(restarts, tune, seed);
    check_no_start_or_offset(options, "GaussianProcessClassification");
    auto samples = samples_of(X);
    check_not_empty(std::ssize(samples), features_of(samples));
    auto [codes, classes] = encode_labels(y, std::ssize(samples));
    auto data = observe(std::move(samples), codes, options.weights);
    class_factors(classes, class_totals(data.targets, data.weights, std::ssize(classes)), {});  // each has weight
    check_kernel(kernel, features_of(data.samples));
    auto [latent, report] = fit_each<ItemOf<Data>>(std::move(data), std::ssize(classes), options);
    return Access::make<decltype(fit(X, y))>(
        LatentProcesses<Kernel, LabelOf<Y>, ItemOf<Data>>{std::move(classes), std::move(latent), std::move(report)});
  }

 private:
  template <class Item>
  [[nodiscard]] auto fit_each(detail::Observations<detail::SamplesOf<Item>> data, Eigen::Index classes,
                              const FitOptions& options) const {
    using namespace detail;
    const Index count = classes > 2 ? classes : 1;
    check_memory("the kernel matrix", data.size(), data.size(), static_cast<double>(count + 1),
                 ": fit LogisticRegression on Nystrom features instead");
    const Matrix codes = data.targets;
    const Latch latch(options.on_iteration);
    std::vector<ProcessModel<Kernel, double, Item>> latent;
    Report all{.status = Status::converged, .objective = 0, .optimality = 0};
    for (Index k = classes - count; k < classes; ++k) {
      data.targets = 2 * (codes.array() == static_cast<double>(k)).cast<double>() - 1;
      auto one = fit_one<Item>(data, latch.callback(), all.status == Status::cancelled);
      if (one.report.status != Status::converged && all.status != Status::cancelled) all.status = one.report.status;
      all.iterations += one.report.iterations;
      all.objective += one.report.objective / static_cast<double>(count);
      all.optimality = std::max(all.optimality, one.report.optimality);
      all.solver = one.report.solver;
      latent.push_back(Access::make<ProcessModel<Kernel, double, Item>>(std::move(one)));
    }
    warn_if_unfinished(all, options.warn);
    return std::pair(std::move(latent), std::move(all));
  }

  /// The regression that has the same posterior as the process for these targets of 1 and -1.
  template <class Item>
  [[nodiscard]] detail::ProcessPosterior<Kernel, Item> fit_one(
      const detail::Observations<detail::SamplesOf<Item>>& data, const IterationCallback& on_iteration,
      bool is_cancelled) const {
    using namespace detail;
    ProcessPosterior<Kernel, Item> state{kernel, 1, {}, data, data.size()};
    Report tuning;
    if (tune && !is_cancelled) tuning = tune_classifier(state.kernel, data, restarts, seed, on_iteration);
    LaplaceMode mode(state.kernel, data);
    if (!mode.find()) reject("the kernel is not positive semi-definite on these samples, or is far too large");
    state.data.targets = mode.latent + mode.alpha.cwiseQuotient(mode.curvatures);
    state.data.weights = mode.curvatures;
    state.data.rows = identity_order(data.size());
    state.factor = std::make_shared<const KernelFactor>(std::move(mode.factor));
    state.alpha = mode.alpha;
    state.report = mode.report;
    if (tune) note_tuning(state.report, tuning);
    return state;
  }
};

}  // namespace ridgeline
