#pragma once

#include <ridgeline/engine/scoring/formula.hpp>
#include <ridgeline/engine/scoring/record_fields.hpp>

namespace ridgeline::detail {

/// What all records of a model share. It works in the room that a record brings, and changes nothing else.
class RecordPlan {
 public:
  /// `parts` must outlive this object.
  explicit RecordPlan(const AnyParts& parts) : formula(parts), is_direct_(formula.is_direct()) {
    const CellFormat format = formula.inputs.format();
    for (const InputColumn& field : formula.fields) {
      places.emplace(field.name, std::ssize(readers));
      readers.emplace_back(field, format, formula.missing_numbers(field));
    }
    for (const PiecewiseCubic& curve : formula.curves) {
      if (is_direct_) curve_terms_.push_back(&formula.term_of(curve.feature));
    }
  }
  RecordPlan(const RecordPlan&) = delete;
  RecordPlan& operator=(const RecordPlan&) = delete;

  const Formula formula;
  std::vector<FieldReader> readers;
  std::unordered_map<std::string_view, Index> places;

  [[nodiscard]] Index place_of(std::string_view name) const {
    if (const auto found = places.find(name); found != places.end()) return found->second;
    fail_to_parse("the model has no column ", in_quotes(name), ", only ", some_in_quotes(names()));
  }

  [[nodiscard]] Names names() const {
    Names all;
    for (const InputColumn& field : formula.fields) all.push_back(field.name);
    return all;
  }

  void make_room(RecordState& record) const {
    constexpr std::size_t long_category = 256;
    Index widest = formula.inputs.outputs();
    for (const AnyMap& map : formula.parts.maps) widest = std::max(widest, map.outputs);
    record.cells.resize(readers.size());
    record.text.reserve(long_category);
    record.features.resize(is_direct_ ? 0 : widest);
    record.mapped.resize(record.features.size());
    record.scores.resize(formula.weights.rows());
    record.probabilities.resize(formula.classes());
  }

  /// Of a regressor with one output.
  [[nodiscard]] double mean(const RecordState& record) const {
    const AnyPredictor& predictor = formula.parts.predictor;
    if (predictor.outputs != 1)
      reject("this model has ", predictor.outputs, " outputs: use predict_outputs on a Table");
    const double value = formula.is_sum()        ? mean_at(formula.link(), scores(record)[0])
                         : predictor.predict_one ? predictor.predict_one(features(record))
                                                 : predictor.predict(as_row(record), {})(0);
    const double rounded = formula.parts.is_float ? static_cast<float>(value) : value;
    if (!std::isfinite(rounded)) reject("the record's prediction overflows");
    return rounded;
  }

  /// The position of the predicted class.
  [[nodiscard]] Index winner(const RecordState& record) const {
    const AnyPredictor& predictor = formula.parts.classifier();
    if (!formula.is_sum()) return static_cast<Index>(predictor.predict(as_row(record), {})(0));
    const Vector& z = scores(record);
    if (formula.link() == Link::ordinal) return likeliest_rank(z[0], formula.thresholds);
    return winning_class([&](Index k) { return z[k]; }, formula.is_moderated ? 1 : z.size(), formula.cutoff);
  }

  [[nodiscard]] const Vector& probabilities(const RecordState& record) const {
    const AnyPredictor& predictor = formula.parts.classifier();
    const Link link = formula.link();
    if (link == Link::none) reject("this model's loss defines no probabilities");
    Vector& p = record.probabilities;
    if (!formula.is_sum()) return p = flat(predictor.probabilities(as_row(record), {}));
    const Vector& z = scores(record);
    if (link == Link::softmax || link == Link::sparsemax) {
      p = z.array() - z.maxCoeff();
      link == Link::softmax ? shifted_softmax(p) : shifted_sparsemax(p);
    } else {
      for (Index k = 0; k < p.size(); ++k)
        p[k] = link == Link::ordinal ? std::exp(log_probability_of_rank(k, z[0], formula.thresholds))
                                     : mean_at(link, k == 1 ? z[0] : -z[0]);
    }
    return p;
  }

 private:
  static TermEntry entry_of(const ColumnTerm& term, const RecordState& record) {
    const RecordCell& a = record.cells[term.first];
    if (term.is_flag) return {0, a.is_missing ? 1.0 : 0.0};
    if (term.second < 0) return {a.code, a.value};
    const RecordCell& b = record.cells[term.second];
    return product_entry(term, {a.code, a.value}, {b.code, b.value});
  }

  /// Calls `f(feature, value)` on those of the encoder that may not be zero.
  void for_each_feature(const RecordState& record, const auto& f) const {
    check(record);
    for (const ColumnTerm& term : formula.inputs.terms()) {
      if (term.is_text) {
        for (const auto& [word, value] : record.cells[term.first].words) f(term.first_output + word, value);
      } else if (const TermEntry entry = entry_of(term, record); entry.code >= 0) {
        f(term.first_output + entry.code, entry.value);
      }
    }
  }

  [[noreturn]] void fail_as_missing(Index field) const {
    fail_to_parse("the record's ", in_quotes(formula.fields[field].name), " is a missing value: set it, ",
                  advising("impute", "or fit a model that imputes"));
  }

  void check(const RecordState& record) const {
    for (const RecordCell& cell : record.cells) {
      if (cell.is_usable) continue;
      if (cell.fault) std::rethrow_exception(cell.fault);
      fail_as_missing(&cell - record.cells.data());
    }
    const std::vector<ColumnTerm>& terms = formula.inputs.terms();
    for (const Index t : formula.need_levels) {
      if (entry_of(terms[t], record).code < 0)
        reject("the record's ", in_quotes(formula.fields[terms[t].first].name),
               " is a new category, which only random effects allow");
    }
    const auto& keys = formula.parts.predictor.origin.input.effect_keys;
    if (!keys || !formula.is_mixed()) return;
    const Index first = formula.first_categorical();
    const auto entry = [&](Index c) {
      const auto [code, value] = entry_of(terms[first + c], record);
      return std::pair(code, terms[first + c].pairs.empty() ? value : 1.0);
    };
    if (!is_identified(*keys, entry))
      reject("the record has no prediction: the training rows do not connect its levels of the absorbed effects");
  }

  /// After the maps.
  [[nodiscard]] ConstVectorMap features(const RecordState& record) const {
    Index count = formula.inputs.outputs();
    record.features.head(count).setZero();
    for_each_feature(record, [&](Index j, double value) { record.features[j] = value; });
    for (Index k = formula.first_map; k < formula.end_map; ++k) {
      const AnyMap& map = formula.parts.maps[k];
      map.write_one({record.features.data(), count}, {record.mapped.data(), map.outputs});
      record.features.swap(record.mapped);
      count = map.outputs;
    }
    return {record.features.data(), count};
  }

  [[nodiscard]] AnyData as_row(const RecordState& record) const { return Matrix(features(record).transpose()); }

  [[nodiscard]] double offset(const RecordState& record) const {
    for (const Index field : {formula.offset, formula.exposure}) {
      if (field >= 0 && record.cells[field].is_missing) fail_as_missing(field);
    }
    const double exposure = formula.exposure >= 0 ? record.cells[formula.exposure].number : 1.0;
    if (exposure <= 0)
      fail_to_parse("the record's ", exposure, " in ", in_quotes(formula.fields[formula.exposure].name),
                    " is an exposure, and must be above zero");
    return (formula.offset >= 0 ? record.cells[formula.offset].number : 0.0) +
           (exposure != 1 ? std::log(exposure) : 0.0);
  }

  [[nodiscard]] const Vector& scores(const RecordState& record) const {
    Vector& z = record.scores;
    const Index count = z.size();
    double first = 0;  // most models have no other, and this one stays in a register
    for (Index k = 1; k < count; ++k) z[k] = formula.intercepts[k];
    const auto add = [&](Index j, double value) {
      const double* weights = &formula.weights(0, j);
      const double x = value - formula.centers[j];
      first += weights[0] * x;
      for (Index k = 1; k < count; ++k) z[k] += weights[k] * x;
    };
    if (is_direct_) {
      for_each_feature(record, add);
      for (std::size_t c = 0; c < curve_terms_.size(); ++c)
        first += formula.curves[c].at(entry_of(*curve_terms_[c], record).value);
    } else {
      const ConstVectorMap x = features(record);
      for (Index j = 0; j < x.size(); ++j) add(j, x[j]);
      for (const PiecewiseCubic& curve : formula.curves) first += curve.at(x[curve.feature]);
    }
    z[0] = first + formula.intercepts[0] + offset(record);
    if (!z.allFinite()) reject("the record's score overflows");
    if (formula.is_moderated) z[0] = moderated_score(z[0], z.tail(count - 1).squaredNorm());
    return z;
  }

  bool is_direct_;
  std::vector<const ColumnTerm*> curve_terms_;
};

/// The result keeps the model alive.
inline std::shared_ptr<const RecordPlan> plan_of_records(const std::shared_ptr<const AnyParts>& parts) {
  const InputKind kind = parts->first_step().kind;
  if (kind == InputKind::text) reject("this model takes a text and no record: give that to predict_one");
  if (kind == InputKind::matrix && parts->info.features.empty())
    reject("this model has no names for a record's fields: give it `features` in its ModelInfo");
  const std::scoped_lock lock(parts->records.mutex);
  if (!parts->records.plan) parts->records.plan = std::make_shared<const RecordPlan>(*parts);
  return {parts, parts->records.plan.get()};
}

}  // namespace ridgeline::detail
