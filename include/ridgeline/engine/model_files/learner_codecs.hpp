#pragma once

// Learners in a file, with all that they need to go on bit for bit.

#include <ridgeline/engine/model_files/state_archive.hpp>

namespace ridgeline {

template <class Estimator, std::floating_point Scalar, class Label>
class OnlineLearner;
template <int Size, std::floating_point Scalar>
class RecursiveLeastSquares;

namespace detail {

template <class Estimator, class Scalar, class Label>
struct Codec<OnlineLearner<Estimator, Scalar, Label>> {
  using Learner = OnlineLearner<Estimator, Scalar, Label>;
  static constexpr const char* type = "online_learner";

  static Json write(const Learner& learner) { return {{"type", type}, {"learner", StateWriter::write(learner)}}; }

  static Learner read(const Node& node) {
    auto learner = Access::make<Learner>(ByName());
    StateReader::read(node["learner"], learner, false);
    return learner;
  }
};

template <int Size, class Scalar>
struct Codec<RecursiveLeastSquares<Size, Scalar>> {
  using Filter = RecursiveLeastSquares<Size, Scalar>;
  static constexpr const char* type = "recursive_least_squares";

  static Json write(const Filter& filter) {
    return {
        {"type", type}, {"settings", StateWriter::write(Access::state(filter))}, {"state", StateWriter::write(filter)}};
  }

  static Filter read(const Node& node) {
    std::remove_cvref_t<decltype(Access::state(std::declval<const Filter&>()))> settings;
    StateReader reader(node);
    reader.settings("settings", settings);
    reader.require_numbers(settings.features, settings.features);
    reader.require_numbers(std::max<Index>(settings.window, 1), settings.features * settings.features);
    Filter filter(settings);
    reader("state", filter);
    return filter;
  }
};

}  // namespace detail
}  // namespace ridgeline
