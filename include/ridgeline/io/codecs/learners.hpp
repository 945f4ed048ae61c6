#pragma once

// Learners in a file, with all that they need to go on bit for bit.

#include <ridgeline/io/codecs/state_archive.hpp>

namespace ridgeline {

template <class Estimator, std::floating_point Scalar, class Label>
class OnlineLearner;
template <int Size, std::floating_point Scalar>
class RecursiveLeastSquares;

namespace detail {

template <class Estimator, class Scalar, class Label>
void write_json(Writer out, const OnlineLearner<Estimator, Scalar, Label>& learner) {
  StateWriter::write(out("type", "online_learner")["learner"], learner);
}

template <class Estimator, class Scalar, class Label>
auto read_json(const Node& node, As<OnlineLearner<Estimator, Scalar, Label>> /*type*/) {
  node.expect_type("online_learner");
  auto learner = Access::make<OnlineLearner<Estimator, Scalar, Label>>(ByName());
  StateReader::read(node["learner"], learner, false);
  return learner;
}

template <int Size, class Scalar>
void write_json(Writer out, const RecursiveLeastSquares<Size, Scalar>& filter) {
  StateWriter writer(out("type", "recursive_least_squares"));
  writer("settings", Access::state(filter))("state", filter);
}

template <int Size, class Scalar>
auto read_json(const Node& node, As<RecursiveLeastSquares<Size, Scalar>> /*type*/) {
  using Filter = RecursiveLeastSquares<Size, Scalar>;
  node.expect_type("recursive_least_squares");
  std::remove_cvref_t<decltype(Access::state(std::declval<const Filter&>()))> settings;
  StateReader reader(node);
  reader.settings("settings", settings);
  reader.require_numbers(settings.features, settings.features);
  reader.require_numbers(std::max<Index>(settings.window, 1), settings.features * settings.features);
  Filter filter(settings);
  reader("state", filter);
  return filter;
}

}  // namespace detail
}  // namespace ridgeline
