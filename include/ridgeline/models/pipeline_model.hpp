#pragma once

#include <ridgeline/core/input_form.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/models/cox_model.hpp>
#include <ridgeline/models/interval.hpp>
#include <tuple>

namespace ridgeline {
namespace detail {

/// `X` after the maps of `steps` from `first` up to the last step.
template <std::size_t first, class Steps, class Data>
auto apply_maps(const Steps& steps, const Data& X) {
  if constexpr (first + 2 == std::tuple_size_v<Steps>) {
    return std::get<first>(steps).transform(X);
  } else {
    return apply_maps<first + 1>(steps, std::get<first>(steps).transform(X));
  }
}

template <class Map>
concept MapsOneRow =
    requires(const Map& map, ConstVectorMap x, VectorMap out) { OneRowAccess::write_one(map, x, out, epsilon); };

/// Whether all but the last of `Steps` do.
template <class... Steps>
inline constexpr bool maps_one_row = (0 + ... + (MapsOneRow<Steps> ? 1 : 0)) + 1 == sizeof...(Steps);

/// The same for one dense row, in the thread's scratch space. Each map's outputs are rounded as a matrix's would be.
template <class Scalar, std::size_t first, class Steps>
ConstVectorMap apply_maps_in_place(const Steps& steps, ConstVectorMap x) {
  if constexpr (first + 1 == std::tuple_size_v<Steps>) {
    return x;
  } else {
    const auto& map = std::get<first>(steps);
    check_features(x.size(), map.inputs());
    VectorMap out = scratch_vector<std::pair<Steps, std::integral_constant<std::size_t, first>>>(map.outputs());
    OneRowAccess::write_one(map, x, out, std::numeric_limits<Scalar>::epsilon());
    for (Index j = 0; j < out.size(); ++j) out[j] = checked_feature<Scalar>(out[j], 0, j);
    return apply_maps_in_place<Scalar, first + 1>(steps, {out.data(), out.size()});
  }
}

}  // namespace detail

/// Fitted feature maps, and then a model of their outputs. For a method of that model which it lacks, call
/// `model()` on `transform(X)`.
template <class... Steps>
class PipelineModel {
  static_assert(sizeof...(Steps) >= 2, "a pipeline needs at least one feature map and a model");
  static constexpr std::size_t last = sizeof...(Steps) - 1;

  template <class Data>
  using Features = decltype(detail::apply_maps<0>(std::declval<std::tuple<Steps...>>(), std::declval<Data>()));

 public:
  using Model = std::tuple_element_t<last, std::tuple<Steps...>>;

  PipelineModel() = default;
  explicit PipelineModel(Steps... steps) : steps_(std::move(steps)...) {}

  template <std::size_t place>
  [[nodiscard]] const auto& step() const& {
    return std::get<place>(steps_);
  }
  template <std::size_t place>
  [[nodiscard]] auto step() && {
    return std::get<place>(std::move(steps_));
  }
  [[nodiscard]] const Model& model() const& { return step<last>(); }
  [[nodiscard]] Model model() && { return std::get<last>(std::move(steps_)); }

  [[nodiscard]] Eigen::Index inputs() const { return step<0>().inputs(); }
  [[nodiscard]] Report report() const { return model().report(); }
  [[nodiscard]] auto classes() const
    requires requires(const Model& m) { m.classes(); }
  {
    return model().classes();
  }
  [[nodiscard]] Link link() const
    requires requires(const Model& m) { m.link(); }
  {
    return model().link();
  }

  [[nodiscard]] bool needs_offset() const
    requires requires(const Model& m) { m.needs_offset(); }
  {
    return model().needs_offset();
  }

  [[nodiscard]] PipelineModel with_threshold(double threshold) const
    requires requires(const Model& m) { m.with_threshold(0.5); }
  {
    PipelineModel copy = *this;
    std::get<last>(copy.steps_) = model().with_threshold(threshold);
    return copy;
  }

  /// What the model receives, and the names of its columns.
  template <class Data>
  [[nodiscard]] Features<Data> transform(const Data& X) const {
    return detail::apply_maps<0>(steps_, X);
  }
  [[nodiscard]] Names names(Names of_inputs = {}) const {
    [&]<std::size_t... place>(std::index_sequence<place...>) {
      ((of_inputs = std::get<place>(steps_).names(of_inputs)), ...);
    }(std::make_index_sequence<last>());
    return of_inputs;
  }

  template <class Data>
    requires requires(const Model& m, Features<Data> Z) { m.predict(Z); }
  [[nodiscard]] auto predict(const Data& X) const {
    return model().predict(transform(X));
  }

  template <class Data>
    requires requires(const Model& m, Features<Data> Z) { m.decision_function(Z); }
  [[nodiscard]] auto decision_function(const Data& X) const {
    return model().decision_function(transform(X));
  }

  template <class Data>
    requires requires(const Model& m, Features<Data> Z) { m.predict_proba(Z); }
  [[nodiscard]] auto predict_proba(const Data& X) const {
    return model().predict_proba(transform(X));
  }

  template <class Data>
    requires requires(const Model& m, Features<Data> Z) { m.predict_log_proba(Z); }
  [[nodiscard]] auto predict_log_proba(const Data& X) const {
    return model().predict_log_proba(transform(X));
  }

  template <class Data>
    requires requires(const Model& m, Features<Data> Z) { m.predict_marginal(Z, Noise{}); }
  [[nodiscard]] auto predict_marginal(const Data& X, Noise added) const {
    return model().predict_marginal(transform(X), added);
  }

  template <class Data>
    requires requires(const Model& m, Features<Data> Z) { m.predict_marginal(Z); }
  [[nodiscard]] auto predict_marginal(const Data& X) const {
    return model().predict_marginal(transform(X));
  }

  template <class Data>
    requires requires(const Model& m, Features<Data> Z) { m.predict_joint(Z); }
  [[nodiscard]] auto predict_joint(const Data& X, Noise added = Noise::excluded) const {
    return model().predict_joint(transform(X), added);
  }

  template <class Data>
    requires requires(const Model& m, Features<Data> Z) { m.predict_interval(Z); }
  [[nodiscard]] auto predict_interval(const Data& X, double level = 0.95, FromData<Noise> added = usual_noise) const {
    return model().predict_interval(transform(X), level, added);
  }

  /// Of a Cox model.
  template <class Data>
  [[nodiscard]] auto survival(const Data& X, const Numbers& times, const SurvivalOptions& options = {}) const {
    return model().survival(transform(X), times, options);
  }

  template <class Data>
  [[nodiscard]] auto median_time(const Data& X, const SurvivalOptions& options = {}) const {
    return model().median_time(transform(X), options);
  }

  /// For a row or a column of numbers, a `Table` of one row, or for one sample of a list, such as a text. For a
  /// dense row and maps of numbers, it allocates no more than the model does, after a thread's first call.
  template <class Sample>
  [[nodiscard]] auto predict_one(const Sample& x) const {
    return model().predict_one(transform_one(x));
  }

  // The same with an offset, which only a linear model takes.

  template <class Data>
    requires detail::TakesOffset<Model>
  [[nodiscard]] auto predict(const Data& X, const PredictOptions& options) const {
    return model().predict(transform(X), options);
  }

  template <class Data>
    requires requires(const Model& m, Features<Data> Z) { m.linear_predictor(Z); }
  [[nodiscard]] auto linear_predictor(const Data& X, const PredictOptions& options = {}) const {
    return model().linear_predictor(transform(X), options);
  }

  template <class Data>
  [[nodiscard]] auto decision_function(const Data& X, const PredictOptions& options) const {
    return model().decision_function(transform(X), options);
  }

  template <class Data>
  [[nodiscard]] auto predict_proba(const Data& X, const PredictOptions& options) const {
    return model().predict_proba(transform(X), options);
  }

  template <class Data>
  [[nodiscard]] auto predict_log_proba(const Data& X, const PredictOptions& options) const {
    return model().predict_log_proba(transform(X), options);
  }

  template <class Data>
  [[nodiscard]] auto predict_marginal(const Data& X, Noise added, const PredictOptions& options) const {
    return model().predict_marginal(transform(X), added, options);
  }

  template <class Data>
  [[nodiscard]] auto predict_interval(const Data& X, double level, FromData<Noise> added,
                                      const PredictOptions& options) const {
    return model().predict_interval(transform(X), level, added, options);
  }

  template <class Data>
  [[nodiscard]] auto predict_interval(const Data& X, double level, const PredictOptions& options) const {
    return predict_interval(X, level, usual_noise, options);
  }

  template <class Sample>
  [[nodiscard]] auto predict_one(const Sample& x, const PredictOptions& options) const {
    return model().predict_one(transform_one(x), options);
  }

 private:
  friend detail::Access;

  [[nodiscard]] const auto& origin() const
    requires detail::TakesOffset<Model>
  {
    return detail::Access::origin(model());
  }

  template <class Sample>
  [[nodiscard]] auto transform_one(const Sample& x) const {
    if constexpr ((detail::Dense<Sample> || detail::NumberList<Sample>) && detail::maps_one_row<Steps...>) {
      const auto& row = detail::as_eigen(x);
      const Eigen::Index length = detail::length_of(row);
      detail::VectorMap own = detail::scratch_vector<PipelineModel>(length);
      detail::copy_row(row, own);
      if (!own.allFinite()) detail::reject_not_finite(own.data(), length);
      return detail::apply_maps_in_place<detail::ScalarOfRow<Sample>, 0>(steps_, {own.data(), length});
    } else if constexpr (detail::NumberList<Sample> &&
                         !detail::takes_lists<std::tuple_element_t<0, std::tuple<Steps...>>>) {
      return transform_one(detail::as_eigen(x));
    } else if constexpr (DesignMatrix<Sample> && !detail::Mixed<Sample>) {
      if (x.rows() != 1 && x.cols() != 1) detail::reject("x must be one sample, but is ", x.rows(), " x ", x.cols());
      using Row = detail::SameKind<Sample>;
      return transform(x.rows() == 1 ? Row(x) : Row(x.transpose()));
    } else if constexpr (requires { x.rows(); }) {
      return transform(x);
    } else {
      using Item = std::conditional_t<std::convertible_to<const Sample&, std::string_view>, std::string, Sample>;
      return transform(std::vector<Item>(1, Item(x)));
    }
  }

  std::tuple<Steps...> steps_;
};

}  // namespace ridgeline
