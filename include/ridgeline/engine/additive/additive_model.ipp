#pragma once

#include <ridgeline/engine/additive/predictor.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/inference/additive_model.hpp>

namespace ridgeline {
namespace detail {

inline const AdditivePredictor& fitted_predictor(const std::shared_ptr<const AdditivePredictor>& predictor) {
  check_fitted(predictor ? 1 : 0);
  return *predictor;
}

inline void check_place(const char* what, Index place, std::size_t count) {
  if (place < 0 || std::cmp_greater_equal(place, count))
    reject("there is no ", what, " ", place, ": the model has ", count, ", numbered from 0");
}

}  // namespace detail

RIDGELINE_INLINE Marginal<double> SmoothEffect::effect(const Eigen::VectorXd& values) const {
  detail::check_finite("values", values);
  Marginal<double> marginal = detail::fitted_predictor(predictor).effect(column, values);
  detail::check_results(marginal.variance);
  return marginal;
}

RIDGELINE_INLINE const SmoothEffect& AdditiveModel::smooth(Eigen::Index place) const& {
  detail::check_place("smooth", place, state_.smooths.size());
  return state_.smooths[place];
}

RIDGELINE_INLINE const RandomEffect& AdditiveModel::random(Eigen::Index place) const& {
  detail::check_place("random effect", place, state_.random.size());
  return state_.random[place];
}

RIDGELINE_INLINE Eigen::Index AdditiveModel::inputs() const {
  return state_.predictor ? state_.predictor->inputs() : 0;
}

RIDGELINE_INLINE Eigen::VectorXd AdditiveModel::scores(const MixedMatrix& X, const PredictOptions& options) const {
  detail::fitted_predictor(state_.predictor);
  Eigen::VectorXd z = parts().scores(X, options.offset);
  detail::check_results(z);
  return z;
}

RIDGELINE_INLINE Eigen::VectorXd AdditiveModel::means(const MixedMatrix& X, const PredictOptions& options) const {
  Eigen::VectorXd y = scores(X, options);
  for (double& z : y) z = detail::mean_at(link(), z);
  detail::check_results(y);
  return y;
}

RIDGELINE_INLINE Marginal<double> AdditiveModel::marginal(const MixedMatrix& X, Noise added,
                                                          const PredictOptions& options) const {
  Marginal<double> result{scores(X, options), {}};
  if (added == Noise::included && !detail::has_noise(state_.origin, link())) detail::reject_noise();
  result.variance = state_.predictor->variances(X).array() + (added == Noise::included ? state_.dispersion : 0.0);
  detail::check_results(result.variance);
  return result;
}

RIDGELINE_INLINE Interval AdditiveModel::interval(const MixedMatrix& X, double level, FromData<Noise> added,
                                                  const PredictOptions& options) const {
  if (!added.is_given && !detail::has_noise(state_.origin, link())) added = Noise::excluded;
  return detail::through_link(detail::central_interval(marginal(X, added, options), level, parts().freedom), link());
}

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const AdditiveModel& model) {
  using namespace detail;
  const AdditiveState& state = model.state_;
  out << static_cast<const CoefficientTable&>(model);
  NameColumn names;
  names.widen("random effect");
  for (const SmoothEffect& smooth : state.smooths) names.widen(smooth.name);
  for (const RandomEffect& random : state.random) names.widen(random.name);
  if (!state.smooths.empty())
    out << '\n'
        << names("smooth") << "      freedom        knots "
        << (model.parts().freedom < infinity ? "         F" : "chi-square") << "    p-value\n";
  for (const SmoothEffect& smooth : state.smooths) {
    out << names(smooth.name) << padded(std::round(100 * smooth.freedom) / 100, 5, 13)
        << padded(static_cast<double>(smooth.knots.size()), 6, 13) << padded(smooth.statistic, 4, 11)
        << padded_p(smooth.p_value, 11)
        << (smooth.shape == Shape::any          ? ""
            : smooth.shape == Shape::increasing ? "  increasing"
                                                : "  decreasing")
        << '\n';
  }
  if (!state.random.empty()) out << '\n' << names("random effect") << "      freedom       levels  deviation\n";
  for (const RandomEffect& random : state.random) {
    out << names(random.name) << padded(std::round(100 * random.freedom) / 100, 8, 13)
        << padded(static_cast<double>(random.effects.size() + (random.base_effect ? 1 : 0)), 12, 13)
        << padded(random.deviation, 4, 11) << '\n';
  }
  if (state.link == Link::ordinal) {
    out << "\nThresholds";
    for (const double threshold : state.origin.own_values()) out << ' ' << padded(threshold, 6);
    out << '\n';
  }
  const bool is_squared = has_noise(state.origin, state.link);
  out << (is_squared ? "\nResidual standard deviation " + padded(std::sqrt(state.dispersion), 4)
                     : "\nDeviance " + padded(state.deviance, 6))
      << " on " << padded(std::round(10 * state.residual_freedom) / 10, 12) << " degrees of freedom\n";
  model.print_ending(out, state.report.status);
  return out;
}

}  // namespace ridgeline
