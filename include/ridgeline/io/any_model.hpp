#pragma once

#include <ridgeline/engine/model_files/any_parts.hpp>
#include <ridgeline/io/model_document.hpp>

namespace ridgeline {

/// Any model or pipeline that a file can hold. X is a matrix, a list of strings or a `Table`, as the model needs; a
/// table also serves a model that has the names of its features. It computes in double, on a copy of X.
class AnyModel {
 public:
  AnyModel() = default;

  template <class Model>
    requires requires(const Model& model) { model.report(); }
  explicit AnyModel(const Model& model, const ModelInfo& info = {}) {
    State own{{}, info, [model] { return detail::write_json(model); }};
    own.take(model);
    set(std::move(own));
  }

  /// The same model behind one more feature map, whose inputs `info` describes.
  template <class Map>
  [[nodiscard]] AnyModel after(const Map& map, const ModelInfo& info = {}) const {
    using namespace detail;
    State own = state();
    const auto shared = std::make_shared<const Map>(map);
    own.maps.insert(own.maps.begin(), AnyParts::erase(shared));
    AnyParts::check_follows(own.maps[0], state().first_step());
    own.info = info;
    own.json = [shared, inner = state().json] {
      Json rest = inner();
      Json steps = rest.contains("steps") ? std::move(rest["steps"]) : Json::array({std::move(rest)});
      steps.insert(steps.begin(), write_json(*shared));
      return Json{{"type", "pipeline"}, {"steps", std::move(steps)}};
    };
    AnyModel longer;
    longer.set(std::move(own));
    return longer;
  }

  [[nodiscard]] ModelInfo info() const { return state().info; }
  [[nodiscard]] Report report() const { return state().predictor.report(); }
  /// The number of columns that it takes, and the names of those that its last step does.
  [[nodiscard]] Eigen::Index inputs() const { return state().first_step().inputs; }
  [[nodiscard]] Names names() const {
    Names names = state().info.features;
    for (const detail::AnyMap& map : state().maps) names = map.names(names);
    return detail::input_names(std::move(names), state().predictor.inputs);
  }

  [[nodiscard]] bool is_classifier() const { return !state().classes.empty(); }
  /// A classifier's labels as text, in the order of its columns of probabilities.
  [[nodiscard]] Names class_names() const { return state().classes; }
  [[nodiscard]] bool has_numeric_labels() const { return state().numeric_classes.size() > 0; }
  [[nodiscard]] Link link() const { return state().predictor.link; }
  [[nodiscard]] bool has_intervals() const { return static_cast<bool>(state().predictor.marginal); }

  [[nodiscard]] bool needs_offset() const { return origin().input.has_offset; }

  /// Of a regressor with one output, or a classifier whose labels are numbers.
  [[nodiscard]] Eigen::VectorXd predict(const auto& X, const PredictOptions& options = {}) const {
    if (state().predictor.outputs != 1)
      detail::reject("this model has ", state().predictor.outputs, " outputs: use predict_outputs");
    return detail::flat(predict_outputs(X, options));
  }

  /// The same for a row or a column of numbers, a text, or a `Table` of one row.
  template <class Sample>
  [[nodiscard]] double predict_one(const Sample& x, const PredictOptions& options = {}) const {
    Eigen::VectorXd values;
    if constexpr (std::convertible_to<const Sample&, std::string_view>)
      values = predict(Names{std::string(x)}, options);
    else if constexpr (detail::NumberList<Sample>)
      values = predict(detail::as_eigen(x), options);
    else if constexpr (DesignMatrix<Sample> && !detail::Mixed<Sample>)
      values = x.cols() == 1 ? predict(x.transpose(), options) : predict(x, options);
    else
      values = predict(x, options);
    if (values.size() != 1) detail::reject("x must be one sample, but has ", values.size(), " rows");
    return values[0];
  }

  /// The same, with a column for each output.
  [[nodiscard]] Eigen::MatrixXd predict_outputs(const auto& X, const PredictOptions& options = {}) const {
    if (is_classifier() && !has_numeric_labels()) detail::reject("this model's labels are text: use predict_labels");
    Eigen::MatrixXd values = state().predictor.predict(features(X), with_offset(X, options));
    for (Eigen::Index i = 0; is_classifier() && i < values.size(); ++i)
      values(i) = state().numeric_classes[static_cast<Eigen::Index>(values(i))];
    return is_classifier() ? values : rounded(std::move(values));
  }

  /// The scores that a link turns into predictions, with a column for each output.
  [[nodiscard]] Eigen::MatrixXd linear_predictor(const auto& X, const PredictOptions& options = {}) const {
    return rounded(state().predictor.scores(features(X), with_offset(X, options)));
  }

  [[nodiscard]] Names predict_labels(const auto& X, const PredictOptions& options = {}) const {
    const Eigen::MatrixXd positions = classifier().predict(features(X), with_offset(X, options));
    Names labels(positions.size());
    for (Eigen::Index i = 0; i < positions.size(); ++i)
      labels[i] = state().classes[static_cast<std::size_t>(positions(i))];
    return labels;
  }

  [[nodiscard]] Eigen::MatrixXd decision_function(const auto& X, const PredictOptions& options = {}) const {
    return rounded(classifier().scores(features(X), with_offset(X, options)));
  }
  [[nodiscard]] Eigen::MatrixXd predict_proba(const auto& X, const PredictOptions& options = {}) const {
    return rounded(classifier().probabilities(features(X), false, with_offset(X, options)));
  }
  [[nodiscard]] Eigen::MatrixXd predict_log_proba(const auto& X, const PredictOptions& options = {}) const {
    return rounded(classifier().probabilities(features(X), true, with_offset(X, options)));
  }

  [[nodiscard]] Marginal<double> predict_marginal(const auto& X, Noise added = Noise::excluded,
                                                  const PredictOptions& options = {}) const {
    if (!has_intervals()) detail::reject("this model has no variances or intervals");
    Marginal<double> marginal = state().predictor.marginal(features(X), added, with_offset(X, options));
    return {rounded(std::move(marginal.mean)), rounded(std::move(marginal.variance))};
  }

  /// For a new observation at each row; or with `Noise::excluded`, for the mean there.
  [[nodiscard]] Interval predict_interval(const auto& X, double level = 0.95, Noise added = Noise::included,
                                          const PredictOptions& options = {}) const {
    return detail::central_interval(predict_marginal(X, added, options), level, state().predictor.freedom);
  }

 private:
  friend detail::Access;

  struct State : detail::AnyParts {
    ModelInfo info{};
    std::function<detail::Json()> json{};  ///< of the model, for its file
  };

  AnyModel(detail::Json document, const std::string& source) {
    using namespace detail;
    const auto kept = std::make_shared<const Json>(std::move(document));
    const Node root(*kept, source);
    try {
      State own{{}, read_info(root), [kept] { return kept->at("model"); }};
      own.read(root["model"]);
      if (!own.info.features.empty())
        check_chained(root["model"], own.first_step().inputs, std::ssize(own.info.features));
      set(std::move(own));
    } catch (const InvalidArgument& error) {
      root["model"].fail(concat("is inconsistent: ", error.what()));
    }
  }

  void set(State own) {
    if (!own.info.features.empty()) detail::input_names(own.info.features, own.first_step().inputs);
    state_ = std::make_shared<const State>(std::move(own));
  }

  [[nodiscard]] const State& state() const { return detail::fitted(state_); }
  [[nodiscard]] const detail::Origin& origin() const { return state().predictor.origin; }

  [[nodiscard]] const detail::AnyPredictor& classifier() const {
    if (!is_classifier()) detail::reject("this model is no classifier");
    return state().predictor;
  }

  template <class Values>
  [[nodiscard]] Values rounded(Values values) const {
    for (Eigen::Index i = 0; state().is_float && i < values.size(); ++i) {
      if (!std::isfinite(values(i))) continue;  // the logarithm of a zero probability
      values(i) = static_cast<float>(values(i));
      if (!std::isfinite(values(i))) detail::reject("the result for row ", i % values.rows(), " overflows");
    }
    return values;
  }

  /// Unless an offset is given, a table supplies it from the columns that the file names.
  template <class Data>
  [[nodiscard]] PredictOptions with_offset([[maybe_unused]] const Data& X, PredictOptions options) const {
    if constexpr (std::same_as<Data, Table>) {
      if (options.offset.size() == 0) options.offset = X.offsets(state().info.offset, state().info.exposure);
    }
    return options;
  }

  template <class Data>
  [[nodiscard]] detail::AnyData features(const Data& X) const {
    using namespace detail;
    AnyData data;
    [[maybe_unused]] constexpr int order = [] {
      if constexpr (Dense<Data> || Sparse<Data>)
        return Data::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
      else
        return Eigen::ColMajor;
    }();
    if constexpr (Dense<Data>) {
      data.emplace<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, order>>(readable(X).template cast<double>());
    } else if constexpr (Sparse<Data>) {
      data.emplace<Eigen::SparseMatrix<double, order>>(X.template cast<double>());
    } else if constexpr (Mixed<Data>) {
      data = X;
    } else if constexpr (Texts<Data>) {
      data.emplace<Names>(X.begin(), X.end());
    } else {
      data = columns_of(X);
    }
    for (const AnyMap& map : state().maps) data = map.transform(data);
    return data;
  }

  [[nodiscard]] detail::AnyData columns_of(const Table& table) const {
    const Names& wanted = state().info.features;
    if (state().first_step().kind == detail::InputKind::table) return table;
    if (wanted.empty()) detail::reject("this model has no names of features to find in a table");
    if (state().first_step().kind == detail::InputKind::text) return table.text(wanted[0]);
    return detail::AnyData(std::in_place_type<detail::Matrix>, table.matrix(wanted));
  }

  std::shared_ptr<const State> state_;
};

}  // namespace ridgeline
