#pragma once

#include <ridgeline/engine/record_state.hpp>
#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// One row for the `AnyModel` whose `record()` made it. Each thread needs its own.
///
///     auto record = model.record();
///     double y = model.predict_one(record.set("age", 30).set("zone", "north"));
///
/// A field keeps its value until it is set again. One that was never set is missing, as is NaN. Values follow the rules
/// of a table's cells, and one that breaks them makes the prediction throw.
class Record {
 public:
  /// A field that has been looked up. It serves every record of the same model.
  class Field {
   public:
    Field() = default;

   private:
    friend Record;
    Field(std::shared_ptr<const void> plan, Eigen::Index place) : plan_(std::move(plan)), place_(place) {}

    std::shared_ptr<const void> plan_;
    Eigen::Index place_ = 0;
  };

  /// The model's columns, with those of its offset and its exposure.
  [[nodiscard]] Names names() const;
  [[nodiscard]] bool has(std::string_view name) const;
  /// It throws for a name that the model lacks, and so does `set`.
  [[nodiscard]] Field field(std::string_view name) const;

  /// A date is a number of days since 1970-01-01, and a time of day one of hours.
  Record& set(std::string_view name, double number);
  Record& set(const Field& field, double number);
  /// A category, a text, or any cell as a file would have it. It allocates for a date, a number with a unit, and words.
  Record& set(std::string_view name, std::string_view text);
  Record& set(const Field& field, std::string_view text);

  /// Makes every field missing.
  Record& clear();

 private:
  friend detail::Access;

  explicit Record(std::shared_ptr<const detail::RecordPlan> plan);

  [[nodiscard]] Eigen::Index place_of(const Field& field) const;
  template <class Value>
  Record& set_at(Eigen::Index place, Value value);
  [[nodiscard]] const detail::RecordState& state() const { return state_; }

  detail::RecordState state_;
};

/// A record's probability of each class. It is a view, which holds until that record is scored again. With two classes,
/// it also converts to the probability of the second.
class RecordProbabilities : public Eigen::Map<const Eigen::VectorXd> {
 public:
  explicit RecordProbabilities(const Eigen::VectorXd& values) : Map(values.data(), values.size()) {}

  template <std::floating_point Scalar>
  operator Scalar() const {
    if (size() != 2) detail::reject("there are ", size(), " classes, so no single probability");
    return static_cast<Scalar>(data()[1]);
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/scoring/record.ipp>
#endif
