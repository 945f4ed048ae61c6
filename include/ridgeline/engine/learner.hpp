#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/engine/online_state.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/online/online_options.hpp>

namespace ridgeline::detail {

/// An estimator as a `Learner` sees it.
struct LearnerSettings {
  std::function<std::unique_ptr<OnlineState>(const OnlineSetup&)> make_state{};
  Link link = Link::none;
  bool is_multiclass = false;  ///< Even two classes have a score each.
  bool is_square = false;      ///< The state keeps p x p numbers.
  ClassWeights class_weights{};
  bool has_idle_settings = false;          ///< such as `epochs`, for which an update has no use
  std::vector<std::string> class_names{};  ///< for messages; empty in a regression
};

/// Rows of X with their shape and form.
struct OnlineInput {
  const Rows& rows;
  Index count;
  Index features;
  InputForm form;
  double epsilon;  ///< the rounding of the entries
};

/// All of an `OnlineLearner` that depends on no type of the user's. A class is its position among the classes.
class Learner {
 public:
  Learner() = default;
  Learner(LearnerSettings settings, OnlineOptions options);

  [[nodiscard]] const OnlineOptions& options() const { return options_; }
  [[nodiscard]] Link link() const { return settings_.link; }
  [[nodiscard]] const InputForm& input() const { return input_; }
  [[nodiscard]] Index features() const { return features_; }
  /// Those seen so far.
  [[nodiscard]] Index rows() const { return rows_; }
  /// The scores that a row has.
  [[nodiscard]] Index columns() const { return columns_; }

  void update(const OnlineInput& X, const Vector& targets, const UpdateOptions& options);

  [[nodiscard]] bool takes_one_row() const { return state_ && state_->takes_one_row(); }
  /// Only if it `takes_one_row`. `x` has `length` entries, zeros included.
  void update_one(const Line& x, Index length, double target, const UpdateOptions& options, double input_epsilon);

  /// Rejects rows to predict whose width or offset does not suit.
  void check_query(Index rows, Index features, const Vector& offset) const {
    if (!state_ || features != features_) check_width(features);
    if (input_.has_offset || offset.size() > 0) input_.check_prediction(offset, rows, columns_);
  }

  /// Before any update it is that of the start, or zero.
  [[nodiscard]] double score(const Line& x, Index column, double offset) const {
    const double sum = offset + (state_ ? state_->score(x, column) : start_score(x, column));
    if (!std::isfinite(sum)) reject("the score of x overflows");
    return sum;
  }
  [[nodiscard]] Matrix scores(const Rows& rows, Index count, const Vector& offset) const;

  /// These two throw before the first update.
  [[nodiscard]] const OnlineState& state() const;
  [[nodiscard]] Solution solution() const;

  /// For a fit in hindsight to all rows so far, with their weights as they are now.
  [[nodiscard]] FitOptions hindsight_options(Index features, const InputForm& form, const Vector& targets,
                                             const UpdateOptions& options) const;

  static void archive(auto& self, auto& archive) {
    archive.settings("constraint", self.options_.constraint)
        .settings("start", self.options_.start)
        .settings("totals", self.totals_);
    archive("features", self.features_)("is_sparse", self.is_sparse_)("updates", self.updates_)("rows", self.rows_);
    archive("offset", self.input_.has_offset).settings("levels", self.input_.levels);
    archive.require(self.totals_.size() == std::ssize(self.settings_.class_names));
    if (self.features_ == 0) return;
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(self)>>) {
      archive.require_numbers(self.features_, self.columns_);
      if (self.settings_.is_square) archive.require_numbers(self.features_, self.features_);
      if (self.totals_.size() > 0) factors_of(self.settings_.class_weights, self.totals_);  // which checks them
      Index room = self.features_;
      for (const Index levels : self.input_.levels) archive.require(levels >= 0 && (room -= levels) >= 0);
      self.state_ = self.new_state(self.features_, self.is_sparse_, self.input_);
    }
    NestedState state{[&](StateVisitor& visitor) { self.state_->visit(visitor); }};
    archive.constant("kind", self.state_->kind())("state", state);
  }

 private:
  /// A copy has a state of its own.
  struct OwnedState : std::unique_ptr<OnlineState> {
    using unique_ptr::operator=;
    OwnedState() = default;
    OwnedState(const OwnedState& other) : unique_ptr(other ? other->clone() : nullptr) {}
    OwnedState(OwnedState&&) noexcept = default;
    OwnedState& operator=(const OwnedState& other) { return *this = OwnedState(other); }
    OwnedState& operator=(OwnedState&&) noexcept = default;
    ~OwnedState() = default;
  };

  [[nodiscard]] std::unique_ptr<OnlineState> new_state(Index features, bool is_sparse, const InputForm& form) const;
  void check_width(Index features) const;
  [[nodiscard]] double start_score(const Line& x, Index column) const;
  void apply_class_weights(Vector& weights, const Vector& codes, const Vector& totals) const;
  void count_update(Index rows);

  LearnerSettings settings_;
  OnlineOptions options_;
  Index columns_ = 1;
  Vector totals_;  // of each class's weights
  OwnedState state_;
  InputForm input_;
  bool is_sparse_ = false;  // the first rows were
  Index features_ = 0;
  Index updates_ = 0;
  Index rows_ = 0;
};

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/online/learner.ipp>
#endif
