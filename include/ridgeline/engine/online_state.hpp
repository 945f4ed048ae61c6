#pragma once

// The state that an `OnlineLearner` keeps, and what it gives that state.

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/line.hpp>
#include <ridgeline/engine/solution.hpp>
#include <ridgeline/engine/state_visitor.hpp>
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

  void for_each(const auto& f) const {
    Vector buffer;
    for (Index i = 0; i < weights.size(); ++i) {
      if (weights[i] > 0)
        f(OnlineRow{rows.row(i, buffer), targets[i], weights[i], offset.size() > 0 ? offset[i] : 0.0, input_epsilon});
    }
  }
};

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

/// What one kind of estimator remembers of its rows.
class OnlineState {
 public:
  OnlineState& operator=(const OnlineState&) = delete;
  virtual ~OnlineState() = default;

  [[nodiscard]] virtual std::unique_ptr<OnlineState> clone() const = 0;
  /// What tells this kind of state from others with the same settings, in a file.
  [[nodiscard]] virtual std::string kind() const = 0;
  virtual void visit(StateVisitor& visitor) = 0;

  /// A batch that is rejected changes nothing.
  virtual void update(const OnlineBatch& batch) = 0;
  [[nodiscard]] virtual Solution solution() const = 0;
  /// A root of the parameters' covariance, if the state has one.
  [[nodiscard]] virtual Matrix posterior_root() const { return {}; }

  // The rest is for the states that take steps on their coefficients.

  [[nodiscard]] virtual bool takes_one_row() const { return false; }
  /// The same as a batch of this row.
  virtual void update_one(const OnlineRow& /*row*/) {}
  /// A row's score under one column of the solution, at the cost of the row's entries.
  [[nodiscard]] virtual double score(const Line& /*x*/, Index /*column*/) const { return 0; }
  [[nodiscard]] virtual double average_loss() const { return 0; }
  [[nodiscard]] virtual bool has_diverged() const { return false; }

 protected:
  OnlineState() = default;
  OnlineState(const OnlineState&) = default;
};

/// The base of a `State` that can be copied, and that lists its members in `archive`.
template <class State>
class OnlineStateOf : public OnlineState {
 public:
  [[nodiscard]] std::unique_ptr<OnlineState> clone() const final {
    return std::make_unique<State>(static_cast<const State&>(*this));
  }
  void visit(StateVisitor& visitor) final { State::archive(static_cast<State&>(*this), visitor); }

 private:
  friend State;
  OnlineStateOf() = default;
  OnlineStateOf(const OnlineStateOf&) = default;
};

/// A row's score from `coefficient(j)`, where the intercept comes after `features` others.
double score_by_coefficients(const Line& x, Index features, const auto& coefficient) {
  double sum = coefficient(features);
  x.for_each([&](Index j, double value) { sum += value * coefficient(j); });
  return sum;
}

}  // namespace ridgeline::detail
