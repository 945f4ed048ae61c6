#pragma once

// What an `AnyModel` is made of, from a file or from a model of any type.

#include <ridgeline/engine/model_files/any_steps.hpp>

namespace ridgeline::detail {

struct AnyParts {
  std::vector<AnyMap> maps{};
  AnyPredictor predictor{};
  Names classes{};
  Vector numeric_classes{};
  bool is_float = false;

  void read(const Node& model) {
    const bool is_pipeline = model.type() == "pipeline";
    const Index count = is_pipeline ? model["steps"].size() : 1;
    if (count == 0) model["steps"].fail("is empty");
    for (Index k = 0; k < count; ++k) {
      const Node node = is_pipeline ? model["steps"].at(k) : model;
      if (k + 1 == count && node.type() == "pipeline") return read(node);
      const Index given = maps.empty() ? -1 : maps.back().outputs;
      const AnyStep step = k + 1 < count ? AnyStep(maps.emplace_back(read_any_map(node)))
                                         : AnyStep(predictor = read_any_predictor(node));
      if (given >= 0) check_chained(node, step.kind == InputKind::matrix ? step.inputs : 0, given);
      if (k + 1 < count) continue;
      is_float = detail::is_float(node);
      if (predictor.probabilities) read_classes(node["classes"]);
    }
  }

  [[nodiscard]] AnyStep first_step() const { return maps.empty() ? AnyStep(predictor) : AnyStep(maps[0]); }

  template <class Map>
  static AnyMap erase(const std::shared_ptr<const Map>& map) {
    using enum InputKind;
    constexpr bool takes_table = std::same_as<Map, ColumnMap> || std::same_as<Map, MixedMap>;
    constexpr bool takes_text = std::same_as<Map, TermMap> || std::same_as<Map, FeatureHasher>;
    if constexpr (requires { map->categories(); })
      return erase_with<typename std::remove_cvref_t<decltype(map->categories())>::value_type>(
          [&]<InputKind kind> { return erase_map<kind>(map); }, AnyMap());
    else if constexpr (requires { map->kernel(); })
      return erase_with<decltype(item_of(*map))>([&]<InputKind kind> { return erase_map<kind>(map); }, AnyMap());
    else
      return erase_map<takes_table ? table : takes_text ? text : matrix>(map);
  }

  template <class... Steps>
  void take(const PipelineModel<Steps...>& pipeline) {
    [&]<std::size_t... place>(std::index_sequence<place...>) {
      (maps.push_back(erase(
           std::make_shared<const std::tuple_element_t<place, std::tuple<Steps...>>>(pipeline.template step<place>()))),
       ...);
    }(std::make_index_sequence<sizeof...(Steps) - 1>());
    take(pipeline.model());
    for (std::size_t k = 0; k < maps.size(); ++k)
      check_follows(maps[k], k + 1 < maps.size() ? AnyStep(maps[k + 1]) : AnyStep(predictor));
  }

  template <class Scalar, int Outputs>
  void take(const LinearRegressor<Scalar, Outputs>& model) {
    const Start parameters(model);
    LinearRegressor<double, Eigen::Dynamic> same(parameters.coef(), parameters.intercept(), model.link(),
                                                 model.report());
    take_predictor<Scalar>(Access::with_origin(std::move(same), Access::origin(model)), parameters.intercept().size());
  }
  template <class Scalar>
  void take(const BayesianRegressor<Scalar>& model) {
    BayesianRegressor<double> same(model.posterior(), model.lambda(), model.noise(), model.report());
    take_predictor<Scalar>(Access::with_origin(std::move(same), Access::origin(model)), 1);
  }
  void take(const IntervalRegressor& model) {
    model.estimates().mean().size() > 0 ? take_predictor<double>(model, 1) : take(LinearRegressor<double>(model));
  }
  template <class Scalar, class Label>
  void take(const LinearClassifier<Scalar, Label>& model) {
    take_predictor<Scalar>(by_position(model), 1);
  }
  template <class Scalar, class Label>
  void take(const BayesianClassifier<Scalar, Label>& model) {
    take_predictor<Scalar>(BayesianClassifier(by_position(model.plug_in()), model.posterior()), 1);
  }
  template <class Kernel, class Scalar, int Outputs, class Item>
  void take(const KernelRegressor<Kernel, Scalar, Outputs, Item>& model) {
    take_predictor<Scalar, Item>(model, Access::state(model).intercept.size());
  }
  template <class Kernel, class Scalar, class Item>
  void take(const ProcessModel<Kernel, Scalar, Item>& model) {
    take_predictor<Scalar, Item>(model, 1);
  }
  template <class Kernel, class Scalar, class Item>
  void take(const GaussianProcessOutputs<Kernel, Scalar, Item>& model) {
    take_predictor<Scalar, Item>(model, model.outputs());
  }
  template <class Kernel, class Scalar, class Label, class Item>
  void take(const GaussianProcessClassifier<Kernel, Scalar, Label, Item>& model) {
    LatentProcesses<double> same{take_classes(model), Access::state(model).latent, model.report()};
    take_predictor<Scalar, Item>(Access::make<GaussianProcessClassifier<Kernel, double, double, Item>>(std::move(same)),
                                 1);
  }

  static void check_follows(const AnyStep& map, const AnyStep& next) {
    const Index inputs = next.kind == InputKind::matrix ? next.inputs : 0;
    if (inputs != map.outputs) reject("a step takes ", inputs, " columns, but is given ", map.outputs);
  }

 private:
  template <class Kernel, class Item>
  static Item item_of(const NystromMap<Kernel, Item>&);

  /// `make<kind>()` for a step whose samples are of this type.
  template <class Item, class Step>
  static Step erase_with(const auto& make, const Step& /*kind_of_step*/) {
    if constexpr (std::is_void_v<Item>)
      return make.template operator()<InputKind::matrix>();
    else if constexpr (std::same_as<Item, std::string>)
      return make.template operator()<InputKind::text>();
    else
      fail_to_parse("the model's samples are neither rows nor strings, so an AnyModel cannot hold it");
  }

  template <class Scalar, class Item = void>
  void take_predictor(const auto& model, Index outputs) {
    check_fitted(model.inputs());
    predictor = erase_with<Item>([&]<InputKind kind> { return erase_model<kind>(model, outputs); }, AnyPredictor());
    is_float = std::same_as<Scalar, float>;
  }

  /// The same classifier in double, with the positions of its classes for labels.
  template <class Scalar, class Label>
  LinearClassifier<double, double> by_position(const LinearClassifier<Scalar, Label>& model) {
    const Start parameters(model);
    const auto same =
        Access::with_origin(LinearClassifier<double, double>(take_classes(model), parameters.coef(),
                                                             parameters.intercept(), model.link(), model.report()),
                            Access::origin(model));
    return model.link() == Link::logistic ? same.with_threshold(model.threshold()) : same;
  }

  /// Keeps them, and returns their positions.
  std::vector<double> take_classes(const auto& model) {
    check_fitted(model.inputs());
    const Json labels = write_json(model.classes());
    read_classes({labels, "the model"});
    return positions_of(std::ssize(classes));
  }

  void read_classes(const Node& list) {
    const bool is_text = list.at(0).json().is_string();
    if (!is_text) numeric_classes.resize(list.size());
    for (Index k = 0; k < list.size(); ++k) {
      const Json& label = list.at(k).json();
      if (!is_text)
        numeric_classes[k] = label.is_boolean() ? static_cast<double>(label.get<bool>()) : list.at(k).as<double>();
      classes.push_back(is_text                   ? list.at(k).as<std::string>()
                        : label.is_number_float() ? concat(numeric_classes[k])
                                                  : label.dump());
      if (k > 0 && !(list.at(k - 1).json() < label)) list.fail("must be distinct and sorted");
    }
  }
};

}  // namespace ridgeline::detail
