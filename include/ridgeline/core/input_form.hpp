#pragma once

// What a fit was given beside plain columns, and what its model therefore asks of later input.

#include <ridgeline/core/mixed_matrix.hpp>
#include <ridgeline/engine/effect_keys.hpp>

namespace ridgeline {

/// The last argument of `predict` and the functions like it.
///
///     model.predict(X_new, {.offset = log_years});
struct PredictOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// Added to each row's score. A model that was fitted with an offset needs one.
  Eigen::VectorXd offset{};
};

namespace detail {

/// A linear model, or a pipeline that ends in one.
template <class Model>
concept TakesOffset = requires(const Model& model) { model.needs_offset(); };

/// An offset that is empty, or finite and of the right length.
void check_offset(const Vector& offset, Index rows);

void check_offset_suits(Index scores);

void check_no_offset(const Vector& offset, const char* who);

/// `call(options)` for a model that takes an offset. For another it is `call()`, and an offset is refused.
template <class Model>
auto pass_offset(const PredictOptions& options, const auto& call) {
  if constexpr (TakesOffset<Model>) {
    return call(options);
  } else {
    check_no_offset(options.offset, "this model");
    return call();
  }
}

/// The entries of `values` at these rows; empty if it is.
template <class Values>
Values entries_at(const Values& values, const Indices& rows) {
  Values some(values.size() > 0 ? std::ssize(rows) : 0);
  for (Index i = 0; i < some.size(); ++i) some[i] = values[rows[i]];
  return some;
}

struct InputForm {
  bool has_offset = false;
  Indices levels{};  ///< of each categorical; empty unless X was a `MixedMatrix`
  /// Null unless absorbed effects leave the scores of some rows open.
  std::shared_ptr<const EffectKeys> effect_keys{};

  template <DesignMatrix Data>
  static InputForm of([[maybe_unused]] const Data& X, const Vector& offset) {
    InputForm form{offset.size() > 0};
    if constexpr (Mixed<Data>) {
      for (const Categorical& one : X.categoricals()) form.levels.push_back(one.levels);
    }
    return form;
  }

  /// Rejects a `MixedMatrix` whose codes would fall in other columns, or have no effect that the data identify. Any
  /// other X has the indicators written out.
  template <DesignMatrix Data>
  void check_levels([[maybe_unused]] const Data& X) const {
    if constexpr (Mixed<Data>) {
      if (!std::ranges::equal(levels, X.categoricals(), {}, {}, &Categorical::levels))
        check_same_levels(of(X, {}).levels);
      if (effect_keys && !X.categoricals().empty()) check_identified(*effect_keys, X);
    }
  }

  void check_same_levels(const Indices& given) const;

  /// Rejects an offset that does not suit a prediction of `rows` rows, with that many `scores` each.
  void check_prediction(const Vector& offset, Index rows, Index scores) const {
    if (offset.size() > 0) check_offset_suits(scores);
    if (has_offset && offset.size() == 0 && rows > 0)
      reject("the model was fitted with an offset, so it needs one to predict: pass {.offset = ...}");
    check_offset(offset, rows);
  }

  /// Rejects more rows for the same fit that have another form.
  void check_same(const InputForm& more) const;
};

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inputs/input_form.ipp>
#endif
