#pragma once

// The steps of a model file, with their types erased.

#include <ridgeline/engine/model_files/any_kernel.hpp>
#include <ridgeline/io/any_input.hpp>
#include <ridgeline/io/codecs/additive.hpp>
#include <ridgeline/io/codecs/maps.hpp>
#include <ridgeline/io/codecs/processes.hpp>

namespace ridgeline::detail {

enum class InputKind { matrix, text, table };

/// `f(data)`, if that is of one of these types.
template <class Result, class Type, class... Others>
Result with_one_of(const AnyData& data, const auto& f, const char* wanted) {
  if (const Type* X = std::any_cast<Type>(&data)) return f(*X);
  if constexpr (sizeof...(Others) > 0)
    return with_one_of<Result, Others...>(data, f, wanted);
  else
    reject("this model takes ", wanted);
}

/// `f(data)`, if that is of the given kind.
template <InputKind kind>
auto with_input(const AnyData& data, const auto& f) {
  if constexpr (kind == InputKind::matrix) {
    using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    return with_one_of<decltype(f(Matrix())), Matrix, RowMatrix, SparseRows<double>, Eigen::SparseMatrix<double>,
                       MixedMatrix>(data, f, "a matrix");
  } else {
    using Own = std::conditional_t<kind == InputKind::text, Names, Table>;
    return with_one_of<decltype(f(std::declval<Own>())), Own>(
        data, f, kind == InputKind::text ? "a list of strings" : "a Table");
  }
}

struct AnyStep {
  InputKind kind = InputKind::matrix;
  Index inputs = 0;
  Index outputs = 0;

  /// The columns that a map before it must give. No map gives strings or a table.
  [[nodiscard]] Index matrix_inputs() const { return kind == InputKind::matrix ? inputs : 0; }
};

struct AnyMap : AnyStep {
  std::function<AnyData(const AnyData&)> transform{};
  std::function<Names(const Names&)> names{};
  std::function<void(ConstVectorMap, VectorMap)> write_one{};  ///< of a map that takes a matrix
};

/// A classifier predicts the positions of its classes. What a model cannot do is left empty.
struct AnyPredictor : AnyStep {
  std::function<Report()> report{};
  Link link = Link::none;
  double freedom = infinity;
  double dispersion = 1;
  double parameters = 0;  ///< their number, if the variances give leverages
  Origin origin{};
  std::function<Matrix(const AnyData&, const PredictOptions&)> predict{};
  std::function<Matrix(const AnyData&, const PredictOptions&)> scores{};
  std::function<Matrix(const AnyData&, const PredictOptions&)> probabilities{};
  std::function<Matrix(const AnyData&, const PredictOptions&)> log_probabilities{};
  std::function<Marginal<double>(const AnyData&, Noise, const PredictOptions&)> marginal{};
  std::function<double(ConstVectorMap)> predict_one{};  ///< of a kernel regressor with one output
};

inline bool compares_strings(const Node& node) {
  const Node samples = node["samples"];
  const bool is_list = samples.kind() == Node::Kind::list;
  if (is_list && samples.size() > 0 && samples.at(0).kind() != Node::Kind::text)
    samples.fail("are neither rows nor strings: use load<Model>");
  return is_list;
}

template <InputKind kind, class Map>
AnyMap erase_map(const Node& node) {
  const auto map = std::make_shared<const Map>(node.as<Map>());
  AnyMap any{{kind, map->inputs(), map->outputs()}};
  any.transform = [map](const AnyData& data) {
    return with_input<kind>(data, [&](const auto& X) { return AnyData(map->transform(X)); });
  };
  any.names = [map](const Names& inputs) { return map->names(inputs); };
  if constexpr (kind == InputKind::matrix)
    any.write_one = [map](ConstVectorMap x, VectorMap out) { OneRowAccess::write_one(*map, x, out, epsilon); };
  return any;
}

inline AnyMap read_any_map(const Node& node) {
  using enum InputKind;
  const std::string type = node.type();
  if (type == "columns" && node.get("sparse", false)) return erase_map<table, SparseMap>(node);
  if (type == "columns")
    return node.get("mixed", false) ? erase_map<table, MixedMap>(node) : erase_map<table, ColumnMap>(node);
  if (type == "scaling") return erase_map<matrix, ScalingMap>(node);
  if (type == "selection") return erase_map<matrix, SelectionMap>(node);
  if (type == "polynomial") return erase_map<matrix, PolynomialMap>(node);
  if (type == "legendre") return erase_map<matrix, LegendreMap>(node);
  if (type == "radial") return erase_map<matrix, RadialMap>(node);
  if (type == "spline") return erase_map<matrix, SplineMap>(node);
  if (type == "projection") return erase_map<matrix, ProjectionMap>(node);
  if (type == "one_hot") return erase_map<matrix, OneHotMap>(node);
  if (type == "terms") return erase_map<text, TermMap>(node);
  if (type == "hashing") return erase_map<text, FeatureHasher>(node);
  if (type == "categories") return erase_map<text, CategoryMap<std::string>>(node);
  if (type != "nystrom") node.fail("is no feature map: ", in_quotes(type));
  return compares_strings(node) ? erase_map<text, NystromMap<AnyKernel<std::string>, std::string>>(node)
                                : erase_map<matrix, NystromMap<AnyKernel<void>>>(node);
}

inline void take_sampling_error(const IntervalRegressor& model, AnyPredictor& any) {
  any.freedom = model.residual_freedom();
  any.dispersion = model.noise();
  any.parameters = Access::state(model).parameters;
}

template <InputKind kind, class Model>
AnyPredictor erase_model(Model fitted, Index outputs) {
  const auto model = std::make_shared<const Model>(std::move(fitted));
  AnyPredictor any{{kind, model->inputs(), outputs}, [model] { return model->report(); }};
  // `method(X)`, or for a linear model `method(X, options)`.
  static constexpr auto call = [](const AnyData& data, const PredictOptions& options, const auto& method) {
    return with_input<kind>(data, [&](const auto& X) {
      return pass_offset<Model>(options, [&](const auto&... offset) { return method(X, offset...); });
    });
  };
  any.predict = [model](const AnyData& data, const PredictOptions& options) {
    const auto values = call(data, options, [&](const auto&... input) { return model->predict(input...); });
    if constexpr (Dense<decltype(values)>)
      return converted<Matrix>(values);
    else
      return Matrix(as_vector(values));
  };
  if constexpr (TakesOffset<Model>) {
    any.origin = Access::origin(*model);
    any.link = model->link();
  }
  if constexpr (requires { model->classes(); }) {
    any.link = model->link();
    any.scores = [model](const AnyData& data, const PredictOptions& options) {
      return call(data, options, [&](const auto&... input) { return model->decision_function(input...); });
    };
    any.probabilities = [model](const AnyData& data, const PredictOptions& options) {
      return call(data, options, [&](const auto&... input) { return model->predict_proba(input...); });
    };
    any.log_probabilities = [model](const AnyData& data, const PredictOptions& options) {
      return call(data, options, [&](const auto&... input) { return model->predict_log_proba(input...); });
    };
  } else if constexpr (TakesOffset<Model>) {
    any.scores = [model](const AnyData& data, const PredictOptions& options) {
      return converted<Matrix>(
          call(data, options, [&](const auto&... input) { return model->linear_predictor(input...); }));
    };
  } else {
    any.origin.loss = model_loss(SquaredLoss{});
    any.scores = any.predict;
    if constexpr (kind == InputKind::matrix && requires {
                    { model->predict_one(Vector()) } -> std::same_as<double>;
                  })
      any.predict_one = [model](ConstVectorMap x) { return model->predict_one(x); };
  }
  constexpr bool is_additive = std::derived_from<Model, AdditiveModel>;
  constexpr bool has_share = std::same_as<Model, IntervalClassifier<double, double>>;
  if constexpr (is_additive || has_share || (requires { model->noise(); } && !requires { model->output(0); })) {
    any.marginal = [model](const AnyData& data, Noise added, const PredictOptions& options) {
      const auto [mean, variance] = call(data, options, [&](const auto& X, const auto&... offset) {
        return model->predict_marginal(X, added, offset...);
      });
      return Marginal<double>{converted<Vector>(mean), converted<Vector>(variance)};
    };
    if constexpr (is_additive) {
      any.freedom = Access::state<CoefficientTable>(*model).freedom;
      any.dispersion = model->dispersion();
      any.parameters = Access::state(*model).freedom;
    } else if constexpr (has_share) {
      take_sampling_error(Access::state(*model), any);
    } else if constexpr (std::same_as<Model, IntervalRegressor>) {
      take_sampling_error(*model, any);
    }
  }
  return any;
}

/// An `AnyModel` keeps a classifier's labels itself, and gives the classifier these.
inline std::vector<double> positions_of(Index classes) {
  std::vector<double> positions(classes);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

template <InputKind kind, class Item>
AnyPredictor read_kernel_predictor(const Node& node) {
  using Kernel = AnyKernel<Item>;
  using Process = ProcessModel<Kernel, double, Item>;
  if (node.type() == "gaussian_process")
    return erase_model<kind, Process>(node.as<GaussianProcessRegressor<Kernel, double, Item>>(), 1);
  if (node.type() == "sparse_gaussian_process")
    return erase_model<kind, Process>(node.as<SparseGaussianProcessRegressor<Kernel, double, Item>>(), 1);
  if (node.type() == "gaussian_process_outputs")
    return erase_model<kind>(node.as<GaussianProcessOutputs<Kernel, double, Item>>(), node["means"].size());
  if (node.type() == "gaussian_process_classifier")
    return erase_model<kind>(read_process_classifier<Kernel, double, Item>(node, positions_of(node["classes"].size())),
                             1);
  if (node["intercept"].size() == 1) return erase_model<kind>(node.as<KernelRegressor<Kernel, double, 1, Item>>(), 1);
  return erase_model<kind>(node.as<KernelRegressor<Kernel, double, Eigen::Dynamic, Item>>(), node["intercept"].size());
}

inline AnyPredictor read_any_predictor(const Node& node) {
  using enum InputKind;
  const std::string type = node.type();
  if (type == "linear_regressor") {
    if (node.has("posterior")) return erase_model<matrix>(node.as<BayesianRegressor<double>>(), 1);
    if (node.has("estimates")) return erase_model<matrix>(node.as<IntervalRegressor>(), 1);
    return erase_model<matrix>(node.as<LinearRegressor<double, Eigen::Dynamic>>(), node["intercept"].size());
  }
  if (type == "linear_classifier") {
    auto linear = read_classifier<double>(node, positions_of(node["classes"].size()));
    if (node.has("estimates"))
      return erase_model<matrix>(IntervalClassifier(std::move(linear), read_intervals(node)), 1);
    if (!node.has("posterior")) return erase_model<matrix>(std::move(linear), 1);
    return erase_model<matrix>(BayesianClassifier(std::move(linear), read_posterior(node, "posterior")), 1);
  }
  if (type == "additive_regressor") return erase_model<matrix>(node.as<AdditiveRegressor>(), 1);
  if (type == "additive_classifier") {
    return erase_model<matrix>(
        Access::make<AdditiveClassifier<double>>(read_additive(node, true), positions_of(node["classes"].size())), 1);
  }
  constexpr std::array kernel_models{"kernel_regressor", "gaussian_process", "sparse_gaussian_process",
                                     "gaussian_process_outputs", "gaussian_process_classifier"};
  if (std::ranges::find(kernel_models, type) == kernel_models.end())
    node.fail("is no model that predicts: ", in_quotes(type), "; a learner, a path or a map needs load<its type>");
  return compares_strings(type == kernel_models.back() ? node["latent"].at(0) : node)
             ? read_kernel_predictor<text, std::string>(node)
             : read_kernel_predictor<matrix, void>(node);
}

}  // namespace ridgeline::detail
