#pragma once

// A saved model as arithmetic on one row. A `Record` runs it, and `to_c` writes it out.

#include <ridgeline/engine/additive/predictor.hpp>
#include <ridgeline/engine/model_files/any_parts.hpp>
#include <ridgeline/engine/tables/numbers.hpp>

namespace ridgeline::detail {

/// A cubic on each stretch between knots, and below and above them all.
struct PiecewiseCubic {
  Index feature;
  std::vector<double> knots;
  /// A column for each stretch: an origin and a rate, and then the coefficients of the powers of (u - origin) rate.
  Matrix pieces;
  /// Its argument u is (feature - center) / scale.
  double center = 0;
  double scale = 1;

  [[nodiscard]] double at(double x) const {
    const double u = (x - center) / scale;
    const double* piece = &pieces(0, std::ranges::upper_bound(knots, u) - knots.begin());
    const double t = (u - piece[0]) * piece[1];
    return piece[2] + t * (piece[3] + t * (piece[4] + t * piece[5]));
  }
};

/// The fields become features by the encoder's terms, and those pass through any maps. Unless the model has a kernel,
/// the scores are then  intercepts + weights (features - centers) + curves.
class Formula {
 public:
  /// `model` must outlive this object. Without an encoder or names, its columns are called x0, x1, ...
  explicit Formula(const AnyParts& model) : parts(model) {
    list_steps(parts.document.model());
    read_inputs();
    end_map = std::ssize(parts.maps);
    const Node& last = steps.back();
    if (last.type() == "linear_classifier") cutoff = score_of_share(link(), last.get("threshold", 0.5));
    if (is_mixed() && parts.predictor.origin.input.effect_keys)
      parts.predictor.origin.input.check_same_levels(levels());
    const bool is_additive = last.type().starts_with("additive");
    if (!is_additive && !last.type().starts_with("linear")) return;
    is_additive ? read_additive_sum(last) : read_linear_sum(last);
    for (; end_map > first_map && steps[end_map - 1].type() == "scaling"; --end_map)
      take_in_scaling(steps[end_map - 1].as<ScalingMap>());
    take_in_bases();
    if (is_direct()) center_only_numbers();
    if (link() != Link::ordinal) return;
    thresholds = parts.predictor.origin.own_values();
    intercepts[0] -= thresholds[0];
    thresholds.array() -= double{thresholds[0]};
  }

  const AnyParts& parts;
  std::vector<Node> steps;  ///< one for each of its maps, and last the model
  ColumnTerms inputs;
  /// The columns of `inputs`, and then any others that these two name.
  std::vector<InputColumn> fields;
  Index offset = -1;
  Index exposure = -1;
  /// The maps that are left, without the encoder and the scalings that the weights have taken in.
  Index first_map = 0;
  Index end_map = 0;

  Matrix weights;  ///< with a row for each score; empty for a kernel model
  Vector centers;
  Vector intercepts;
  std::vector<PiecewiseCubic> curves;
  Indices need_levels;  ///< the terms for which a row must have an indicator
  /// Whether the scores after the first are the roots of its variance, by which it is to be moderated.
  bool is_moderated = false;
  Vector thresholds;  ///< of ordered classes; the first is zero
  double cutoff = 0;  ///< the score above which the second of two classes wins

  [[nodiscard]] Link link() const { return parts.predictor.link; }
  [[nodiscard]] Index classes() const { return std::ssize(parts.classes); }
  [[nodiscard]] bool is_sum() const { return weights.size() > 0; }

  /// Whether the terms give the scores at once, with no list of all features.
  [[nodiscard]] bool is_direct() const {
    return is_sum() && first_map == end_map &&
           std::ranges::all_of(curves, [&](const PiecewiseCubic& curve) { return term_of(curve.feature).is_number; });
  }

  /// The numbers that stand for a missing value in that field.
  [[nodiscard]] std::span<const double> missing_numbers(const InputColumn& field) const {
    return std::span(missing_numbers_).first(field.notation == Notation::number ? missing_numbers_.size() : 0);
  }

  [[nodiscard]] const ColumnTerm& term_of(Index feature) const {
    return *std::prev(std::ranges::upper_bound(inputs.terms(), feature, {}, &ColumnTerm::first_output));
  }

  /// The position among the terms of a `MixedMatrix`'s first categorical.
  [[nodiscard]] Index first_categorical() const {
    return std::ranges::count_if(inputs.terms(), &ColumnTerm::is_number);
  }
  [[nodiscard]] bool is_mixed() const { return first_map > 0 && steps[0].get("mixed", false); }

 private:
  /// The effect of having no indicator in a categorical of an additive model.
  struct Base {
    Range features;
    double effect;
  };

  /// Of each categorical of a `MixedMatrix`.
  [[nodiscard]] Indices levels() const {
    Indices all;
    for (const ColumnTerm& term : std::span(inputs.terms()).subspan(first_categorical())) all.push_back(term.width);
    if (all.empty()) reject("the model has categoricals, but its encoder gives none");
    return all;
  }

  void list_steps(const Node& model) {
    if (model.type() != "pipeline") return steps.push_back(model);
    for (Index k = 0; k < model["steps"].size(); ++k) list_steps(model["steps"].at(k));
  }

  void read_inputs() {
    const AnyStep first = parts.first_step();
    if (first.kind == InputKind::table) {
      first_map = 1;
      inputs = is_mixed() ? ColumnTerms(steps[0].as<MixedMap>()) : ColumnTerms(steps[0].as<ColumnMap>());
    } else {
      std::vector<InputColumn> columns;
      for (std::string& name : input_names(parts.info.features, first.inputs))
        columns.push_back({.name = std::move(name)});
      inputs = ColumnTerms(std::move(columns), {}, {});
    }
    fields = inputs.columns();
    const ModelInfo& info = parts.info;
    const bool lacks_name = parts.predictor.origin.input.has_offset && info.offset.empty() && info.exposure.empty();
    if (lacks_name && std::ranges::count(fields, "offset", &InputColumn::name) > 0)
      reject("the model needs an offset, but its ModelInfo names no column for it");
    offset = field_called(lacks_name ? "offset" : info.offset);
    exposure = field_called(info.exposure);
    if (std::max(offset, exposure) >= 0) check_takes_offset();
    missing_numbers_ = numbers_among(inputs.format().missing, inputs.format().decimal);
  }

  void check_takes_offset() const {
    const Node& last = steps.back();
    if (last.type().starts_with("linear")) return check_offset_suits(last["intercept"].size());
    if (!last.type().starts_with("additive")) reject("this model takes no offset");
  }

  Index field_called(const std::string& name) {
    if (name.empty()) return -1;
    const Index place = std::ranges::find(fields, name, &InputColumn::name) - fields.begin();
    if (place == std::ssize(fields)) fields.push_back({.name = name});
    if (fields[place].categories || fields[place].words)
      reject(in_quotes(name), " is an offset, and so must hold numbers");
    return place;
  }

  void read_linear_sum(const Node& model) {
    weights = model["coef"].as<Matrix>().transpose();
    intercepts = model["intercept"].as<Vector>();
    centers.setZero(weights.cols());
    is_moderated = classes() > 0 && model.has("posterior") && !model.has("estimates");
    if (!is_moderated) return;
    const auto posterior = model["posterior"].as<LinearPosterior>();
    Matrix all(1 + posterior.root().cols(), centers.size() + 1);
    all.row(0) = posterior.mean();
    all.bottomRows(all.rows() - 1) = posterior.root().transpose();
    weights = all.leftCols(centers.size());
    intercepts = all.col(centers.size());
  }

  void read_additive_sum(const Node& model) {
    const AdditiveState state = read_additive(model, classes() > 0).state;
    const AdditiveBasis& basis = state.predictor->basis;
    const Vector& coef = state.predictor->coef;
    weights.setZero(1, state.predictor->inputs());
    centers.setZero(weights.cols());
    intercepts = coef.head(1);
    for (Index at = 1; const AdditiveBasis::Number& one : basis.numbers) {
      weights(one.column) = coef[at++] / one.scale;
      centers[one.column] = one.center;
    }
    for (const AdditiveBasis::Curve& one : basis.curves) {
      Matrix pieces(6, one.spline.count() + 1);
      for (Index k = 0; const NaturalSpline::Piece& piece : one.spline.pieces())
        pieces.col(k++) << piece.origin, piece.rate,
            piece.powers.matrix().transpose() * coef.segment<4>(one.first + piece.first);
      curves.push_back({one.column, one.spline.knots(), std::move(pieces)});
    }
    for (const AdditiveBasis::Factor& one : basis.factors) read_levels(basis, one, coef);
  }

  void read_levels(const AdditiveBasis& basis, const AdditiveBasis::Factor& factor, const Vector& coef) {
    const Range features{basis.first_column(factor), factor.levels};
    weights.middleCols(features.first, features.size) =
        coef.segment(factor.first + 1, factor.levels).transpose() / factor.scale;
    const Index place = is_mixed() ? first_categorical() + factor.categorical : -1;
    if (place >= std::ssize(inputs.terms()) || (place >= 0 && inputs.terms()[place].width != factor.levels))
      reject("the model's categoricals are not those that its encoder gives");
    if (place < 0 && factor.has_values && factor.has_base)
      reject("a slope for each category needs a MixedEncoder in the model");
    if (place >= 0 && !factor.is_random && !factor.has_base) need_levels.push_back(place);
    // An encoder gives a slope without an indicator the value zero.
    const bool is_slope = place >= 0 && inputs.terms()[place].second >= 0 && inputs.terms()[place].pairs.empty();
    if (factor.has_base && !is_slope) bases_.push_back({features, coef[factor.first] / factor.scale});
  }

  void take_in_scaling(const ScalingMap& map) {
    const Vector center = map.center();
    const Vector scale = map.scale();
    for (Index j = 0; j < scale.size(); ++j) {
      weights.col(j) /= scale[j];
      centers[j] = center[j] + scale[j] * centers[j];
    }
    for (PiecewiseCubic& curve : curves) {
      curve.center = center[curve.feature] + scale[curve.feature] * curve.center;
      curve.scale *= scale[curve.feature];
    }
  }

  void take_in_bases() {
    for (const auto& [features, effect] : bases_) {
      intercepts[0] += effect;
      weights.middleCols(features.first, features.size).array() -= effect;
    }
  }

  /// So that an indicator which a row lacks adds nothing.
  void center_only_numbers() {
    for (const ColumnTerm& term : inputs.terms()) {
      for (Index j = term.first_output; !term.is_number && j < term.first_output + term.width; ++j)
        intercepts -= std::exchange(centers[j], 0.0) * weights.col(j);
    }
  }

  std::vector<Base> bases_;
  std::vector<double> missing_numbers_;
};

}  // namespace ridgeline::detail
