#pragma once

#include <ridgeline/models/pipeline_model.hpp>
#include <ridgeline/views/target_leak.hpp>

namespace ridgeline {
namespace detail {

/// False only for an estimator that is known to predict the same whichever category is the base. Random levels have
/// none.
template <class Estimator>
bool has_penalty([[maybe_unused]] const Estimator& estimator) {
  if constexpr (requires { estimator.random; }) {
    return !estimator.random.empty();
  } else if constexpr (requires { estimator.weighting; }) {
    return false;
  } else if constexpr (requires { Access::statement(estimator).penalty.lambda; }) {
    return Access::statement(estimator).penalty.lambda != 0;
  } else if constexpr (requires { estimator.class_priors, estimator.lambda; }) {
    return estimator.lambda != 0;
  } else {
    return true;
  }
}

}  // namespace detail

/// Feature maps and then an estimator, as one estimator.
///
///     auto model = ridgeline::Pipeline{ridgeline::Standardizer{}, ridgeline::Lasso{}}.fit(X, y);
template <class... Steps>
struct Pipeline {
  explicit Pipeline(Steps... given) : steps(std::move(given)...) {}

  std::tuple<Steps...> steps;

  /// Every step gets the weights and `warn`; the other options are the estimator's. It refuses a column of X that
  /// equals y.
  template <class Data, class Y>
  [[nodiscard]] auto fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    const detail::FitScope scope(options);
    return fit_from(X, y, options);
  }

 private:
  template <class Step, class Data>
  [[nodiscard]] auto fit_map(const Step& step, const Data& X, const FitOptions& options) const {
    if constexpr (requires { step.under_penalty(); }) {
      if (detail::has_penalty(std::get<sizeof...(Steps) - 1>(steps))) return step.under_penalty().fit(X, options);
    }
    return step.fit(X, options);
  }

  template <class Data, class Y, class... Maps>
  [[nodiscard]] auto fit_from(const Data& X, const Y& y, const FitOptions& options, Maps... fitted) const {
    const auto& step = std::get<sizeof...(Maps)>(steps);
    if constexpr (sizeof...(Maps) + 1 == sizeof...(Steps)) {
      return PipelineModel<Maps..., decltype(step.fit(X, y, options))>(std::move(fitted)..., step.fit(X, y, options));
    } else {
      auto map = fit_map(step, X, {.weights = options.weights, .warn = options.warn});
      if constexpr (sizeof...(Maps) == 0 && std::same_as<Y, Survival>) {
        for (const Numbers* column : {&y.time, &y.event}) detail::check_target_is_no_feature(map, X, *column);
      } else if constexpr (sizeof...(Maps) == 0) {
        detail::check_target_is_no_feature(map, X, y);
      }
      const auto Z = map.transform(X);
      return fit_from(Z, y, options, std::move(fitted)..., std::move(map));
    }
  }
};

}  // namespace ridgeline
