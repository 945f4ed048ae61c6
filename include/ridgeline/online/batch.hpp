#pragma once

// What an `OnlineLearner` gives the state that it keeps.

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/line.hpp>
#include <ridgeline/losses/constraint.hpp>

namespace ridgeline::detail {

/// What a state is built from, once the first rows have shown their form.
struct OnlineSetup {
  Index features;
  Index classes;  ///< zero for regression
  bool is_sparse;
  const Constraint& constraint;
  const Start& start;
  const InputForm& input;
};

/// A checked row with weight. The `target` of a classifier is the position of its class.
struct OnlineRow {
  Line x;
  double target;
  double weight;
  double offset;
  double input_epsilon;  ///< the rounding of the row's entries
};

/// The same for a batch.
struct OnlineBatch {
  const Rows& rows;
  const Vector& targets;
  const Vector& weights;
  const Vector& offset;  ///< may be empty
  double input_epsilon;

  void for_each(FunctionRef<void(const OnlineRow&)> f) const {
    Vector buffer;
    for (Index i = 0; i < weights.size(); ++i) {
      if (weights[i] > 0)
        f({rows.row(i, buffer), targets[i], weights[i], offset.size() > 0 ? offset[i] : 0.0, input_epsilon});
    }
  }
};

/// A row's score under a state that gives its coefficients one by one, with the intercept after `features` others.
double score_by_coefficients(const auto& state, const Line& x, Index features, Index k) {
  double sum = state.coefficient(features, k);
  x.for_each([&](Index j, double value) { sum += value * state.coefficient(j, k); });
  return sum;
}

/// One row, for a stepper that asks for rows by number.
class SingleRow final : public Rows {
 public:
  SingleRow(Line x, bool is_sparse) : x_(x), is_sparse_(is_sparse) {}

  [[nodiscard]] bool is_sparse() const override { return is_sparse_; }
  [[nodiscard]] Line row(Index /*i*/, Vector& /*buffer*/) const override { return x_; }
  void prefetch(std::span<const Index> /*order*/, std::size_t /*at*/, const double* /*w*/) const override {}

 private:
  Line x_;
  bool is_sparse_;
};

}  // namespace ridgeline::detail
