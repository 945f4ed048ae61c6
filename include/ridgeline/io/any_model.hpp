#pragma once

#include <ridgeline/io/any_input.hpp>
#include <ridgeline/io/codecs/additive.hpp>
#include <ridgeline/io/codecs/maps.hpp>
#include <ridgeline/io/codecs/processes.hpp>
#include <ridgeline/io/model_document.hpp>
#include <ridgeline/io/record.hpp>

namespace ridgeline {

class AnyModel;

namespace detail {

struct AnyParts;

/// An `info` that says nothing leaves the model its own.
Document document_of(const AnyModel& model, const ModelInfo& info);

}  // namespace detail

/// Any model or pipeline that a file can hold. X is a matrix, a list of strings or a `Table`, as the model needs; a
/// table also serves a model that has the names of its features. It computes in double, on a copy of X.
class AnyModel {
  using Input = const detail::AnyInput&;

 public:
  AnyModel() = default;

  /// What loading this model's file would give.
  template <class Model>
    requires requires(const Model& model) { model.report(); }
  explicit AnyModel(const Model& model, const ModelInfo& info = {}) : AnyModel(detail::document_of(model, info)) {}

  /// The same model behind one more feature map, whose inputs `info` describes.
  template <class Map>
  [[nodiscard]] AnyModel after(const Map& map, const ModelInfo& info = {}) const {
    return after_document(detail::document_of(map, info));
  }

  [[nodiscard]] ModelInfo info() const;
  [[nodiscard]] AnyModel with_info(const ModelInfo& info) const;

  /// How its first step reads a table, if that is an encoder's map. Otherwise there are none.
  [[nodiscard]] std::vector<InputColumn> columns() const;
  [[nodiscard]] CellFormat cell_format() const;
  /// The same model with those columns changed, such as in their names or fills. Each must give as many features as
  /// before.
  [[nodiscard]] AnyModel with_columns(const std::vector<InputColumn>& columns) const;
  /// Whether its samples are strings.
  [[nodiscard]] bool takes_text() const;

  [[nodiscard]] Report report() const;
  /// The number of columns that it takes, and the names of those that its last step does.
  [[nodiscard]] Eigen::Index inputs() const;
  [[nodiscard]] Names names() const;

  [[nodiscard]] bool is_classifier() const;
  /// A classifier's labels as text, in the order of its columns of probabilities.
  [[nodiscard]] Names class_names() const;
  [[nodiscard]] bool has_numeric_labels() const;
  [[nodiscard]] Link link() const;
  /// A regressor's loss as its file names it, such as "poisson". Empty if it is not known.
  [[nodiscard]] std::string loss_name() const;
  [[nodiscard]] bool has_intervals() const;
  [[nodiscard]] bool needs_offset() const { return origin().input.has_offset; }

  /// Of a regressor with one output, or a classifier whose labels are numbers.
  [[nodiscard]] Eigen::VectorXd predict(Input X, const PredictOptions& options = {}) const;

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

  /// An empty row, for a model of a table or one with the names of its features.
  [[nodiscard]] Record record() const;
  /// These allocate nothing, but for a Gaussian process classifier, and for a kernel model on a thread's first call.
  [[nodiscard]] double predict_one(const Record& record) const;
  [[nodiscard]] RecordProbabilities predict_proba_one(const Record& record) const;
  /// The name lives as long as the model or the record does.
  [[nodiscard]] const std::string& predict_label_one(const Record& record) const;

  /// As `predict`, with a column for each output.
  [[nodiscard]] Eigen::MatrixXd predict_outputs(Input X, const PredictOptions& options = {}) const;
  /// The scores that a link turns into predictions, with a column for each output.
  [[nodiscard]] Eigen::MatrixXd linear_predictor(Input X, const PredictOptions& options = {}) const;

  [[nodiscard]] Names predict_labels(Input X, const PredictOptions& options = {}) const;
  [[nodiscard]] Eigen::MatrixXd decision_function(Input X, const PredictOptions& options = {}) const;
  [[nodiscard]] Eigen::MatrixXd predict_proba(Input X, const PredictOptions& options = {}) const;
  [[nodiscard]] Eigen::MatrixXd predict_log_proba(Input X, const PredictOptions& options = {}) const;

  [[nodiscard]] Marginal<double> predict_marginal(Input X, Noise added = Noise::excluded,
                                                  const PredictOptions& options = {}) const;
  /// Under the squared loss it is for a new observation, or with `Noise::excluded` for the mean. Under any other it is
  /// for the mean.
  [[nodiscard]] Interval predict_interval(Input X, double level = 0.95, FromData<Noise> added = usual_noise,
                                          const PredictOptions& options = {}) const;
  [[nodiscard]] Interval predict_interval(Input X, double level, const PredictOptions& options) const {
    return predict_interval(X, level, usual_noise, options);
  }

  /// Whether it is a Cox model, which has the next two; see `SurvivalModel`.
  [[nodiscard]] bool has_survival() const { return origin().own && origin().own->times; }
  [[nodiscard]] Eigen::MatrixXd survival(Input X, const Numbers& times, const SurvivalOptions& options = {}) const;
  [[nodiscard]] Eigen::VectorXd median_time(Input X, const SurvivalOptions& options = {}) const;
  /// Those of ordered classes. Otherwise there are none.
  [[nodiscard]] Eigen::VectorXd thresholds() const {
    return link() == Link::ordinal ? origin().own_values() : Eigen::VectorXd();
  }

  /// How these rows sit in the model; for two classes, `y` is 1 for the second and else 0. Only a model with classical
  /// standard errors has leverages and distances, and they hold for the rows and the weights that it was fitted to.
  [[nodiscard]] Influence influence(Input X, const Eigen::VectorXd& y, const UpdateOptions& options = {}) const;

 private:
  friend detail::Access;

  explicit AnyModel(const detail::Document& document);
  explicit AnyModel(std::shared_ptr<const detail::AnyParts> parts) : parts_(std::move(parts)) {}

  [[nodiscard]] AnyModel after_document(const detail::Document& map) const;
  [[nodiscard]] const detail::AnyParts& state() const;
  [[nodiscard]] const detail::Origin& origin() const;
  [[nodiscard]] const detail::RecordState& state_of(const Record& record) const;

  std::shared_ptr<const detail::AnyParts> parts_;
};

namespace detail {

inline AnyModel model_in(const Document& document, As<AnyModel> /*type*/) { return Access::make<AnyModel>(document); }

}  // namespace detail

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/model_files/any_model.ipp>
#endif
