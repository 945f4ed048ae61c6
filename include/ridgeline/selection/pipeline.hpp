#pragma once

#include <ridgeline/models/pipeline_model.hpp>

namespace ridgeline {

/// Feature maps and then an estimator, as one estimator.
///
///     auto model = ridgeline::Pipeline{ridgeline::Standardizer{}, ridgeline::Lasso{}}.fit(X, y);
template <class... Steps>
struct Pipeline {
  explicit Pipeline(Steps... given) : steps(std::move(given)...) {}

  std::tuple<Steps...> steps;

  /// Every step gets the weights and `warn`; the other options are the estimator's.
  template <class Data, class Y>
  [[nodiscard]] auto fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    const detail::FitScope scope(options);
    return fit_from(X, y, options);
  }

 private:
  template <class Data, class Y, class... Maps>
  [[nodiscard]] auto fit_from(const Data& X, const Y& y, const FitOptions& options, Maps... fitted) const {
    const auto& step = std::get<sizeof...(Maps)>(steps);
    if constexpr (sizeof...(Maps) + 1 == sizeof...(Steps)) {
      return PipelineModel<Maps..., decltype(step.fit(X, y, options))>(std::move(fitted)..., step.fit(X, y, options));
    } else {
      auto map = step.fit(X, {.weights = options.weights, .warn = options.warn});
      const auto Z = map.transform(X);
      return fit_from(Z, y, options, std::move(fitted)..., std::move(map));
    }
  }
};

}  // namespace ridgeline
