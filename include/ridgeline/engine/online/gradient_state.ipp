#pragma once

#include <ridgeline/engine/first_order/linear_stepper.hpp>
#include <ridgeline/engine/online/checkpoint.hpp>
#include <ridgeline/engine/online/normalized_steps.hpp>
#include <ridgeline/engine/online_states.hpp>
#include <ridgeline/engine/problem/joint_loss.hpp>
#include <ridgeline/engine/statement.hpp>
#include <ridgeline/losses/penalty.hpp>

namespace ridgeline::detail {

/// The online state of an estimator that follows gradients: a stepper for each part of its problem.
class GradientState final : public OnlineStateOf<GradientState> {
 public:
  GradientState(GradientSettings settings, const OnlineSetup& setup) : settings_(std::move(settings)) {
    const StochasticMethod& method = settings_.method;
    const LossProperties& loss = settings_.loss->properties();
    PenaltyWeights& penalty = settings_.penalty;
    check_settings(method);
    if (setup.classes > 2 && loss.task == Task::binary && loss.link != Link::none) {
      reject("this model needs two classes, but has ", setup.classes, ": use SoftmaxRegression");
    }
    if (!settings_.penalty_takes_any_steps && method.rule.is_adaptive()) reject_scalar_prox();
    parts_ = parts_of_problem(loss, 1, setup.classes, setup.input.has_offset, "this loss", "");
    if (penalty.couples_outputs() && parts_.size() > 1) joined_ = std::exchange(parts_, {parts_[0]});
    if (!setup.constraint.empty()) {
      if (!penalty.is_plain())
        reject(at_setting("constraint", "a constraint"),
               " cannot be combined with a penalty of your own, with groups or with bounds");
      penalty.custom = std::make_shared<const UserPenalty<Constraint>>(setup.constraint);
    }
    scores_.resize(1, loss.task == Task::multiclass || !joined_.empty() ? setup.classes : 1);
    checkpoint_ = Checkpoint(feasible_start(setup));
    const Matrix& start = checkpoint_.parameters();
    if (start.lpNorm<Eigen::Infinity>() > 0) initial_ = start;
    const SingleRow no_row({}, setup.is_sparse);
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      const Matrix own = start.middleCols(k, outputs());
      if (settings_.is_auto && penalty.is_plain())
        normalized_.emplace_back(own, loss, penalty, settings_.fit_intercept, setup.is_sparse, settings_.stretches);
      else
        steppers_.emplace_back(method, sum_over(no_row, {}), flat(own));
    }
  }

  [[nodiscard]] bool takes_one_row() const override { return joined_.empty(); }

  /// With a loss of ours and an elastic net, it allocates nothing.
  void update_one(const OnlineRow& row) override {
    check_not_diverged();
    if (settings_.loss->properties().has_check) settings_.loss->check(one_target_.setConstant(1, coded(row, 0).target));
    learn(row);
    ++clock_.epochs;
    // Keeping parameters takes a time like the step's own.
    const bool is_lazy = !normalized_.empty() || steppers_[0].is_lazy();
    checkpoint_.after_row(has_blown_up(), is_lazy ? 1 : checkpoint_.parameters().size(),
                          [&](Index j, Index column) { return coefficient(j, column); });
  }

  void update(const OnlineBatch& batch) override {
    check_not_diverged();
    const Matrix targets = targets_with_offset(batch.targets, batch.offset, settings_.loss->properties());
    if (settings_.loss->properties().has_check) settings_.loss->check(parts_[0](targets));
    const Indices order = positive_entries(batch.weights);
    if (normalized_.empty()) {
      run_epoch(batch, targets, order);
    } else {
      batch.for_each([&](const OnlineRow& row) { learn(row); });
    }
    checkpoint_.after_batch(has_blown_up(), std::ssize(order), [&] { return current(); });
  }

  [[nodiscard]] bool has_diverged() const override { return checkpoint_.has_diverged(); }
  [[nodiscard]] double average_loss() const override { return suffered_ / weight_; }

  [[nodiscard]] double score(const Line& x, Index column) const override {
    const Index features = checkpoint_.parameters().rows() - 1;
    if (has_diverged())
      return score_by_coefficients(x, features, [&](Index j) { return checkpoint_.parameters()(j, column); });
    const Index part = part_of(column);
    if (!normalized_.empty()) return normalized_[part].score(x, column - part);
    return score_by_coefficients(x, features, [&](Index j) { return steppers_[part].coefficient(j, column - part); });
  }

  [[nodiscard]] std::string kind() const override {
    std::array scores{-0.5, -0.25};
    const double probe =
        value_of({{}, 1, 1, 0, 0}, is_multiclass() ? VectorMap(scores.data(), 2) : VectorMap(&scores[1], 1));
    return concat(name(), ", for a loss that is ", static_cast<float>(probe), " at -0.25");
  }

  static void archive(auto& self, auto& archive) {
    archive("steppers", self.steppers_)("normalized", self.normalized_);
    archive("steps", self.clock_.steps)("epochs", self.clock_.epochs);
    Checkpoint::archive(self.checkpoint_, archive);
    archive("weight", self.weight_)("suffered", self.suffered_)("baseline", self.baseline_);
  }

  [[nodiscard]] Solution solution() const override {
    const Matrix& safe = checkpoint_.parameters();
    Solution solution{has_diverged() ? safe : current(), {.solver = name()}};
    if (has_diverged() || !std::isfinite(solution.parameters.lpNorm<1>())) {
      solution.parameters = safe;
      solution.report.status = Status::diverged;
    }
    if (is_multiclass()) centre_classes(solution.parameters);
    solution.report.objective = average_loss();
    return solution;
  }

 private:
  // A blow-up is a loss this many times the zero model's and the first model's. Long early steps stay far below it.
  static constexpr double growth = 1e4;

  [[nodiscard]] const char* name() const {
    return normalized_.empty() ? settings_.method.rule.name() : "normalized AdaGrad";
  }

  void check_not_diverged() const {
    if (has_diverged())
      reject("the learner has diverged: start a new one, with a lower ", at_setting("learning_rate", "learning rate"));
  }

  /// With the target of part `k`. The squared loss only needs an offset subtracted.
  [[nodiscard]] OnlineRow coded(OnlineRow row, Index k) const {
    if (parts_[k].positive_class >= 0)
      row.target = row.target == static_cast<double>(parts_[k].positive_class) ? 1 : -1;
    if (settings_.loss->properties().is_quadratic) row.target -= std::exchange(row.offset, 0.0);
    return row;
  }

  /// The weighted loss of a coded row. It may use up the scores.
  [[nodiscard]] double value_of(const OnlineRow& row, VectorMap scores) const {
    if (settings_.row_loss) return row.weight * settings_.row_loss(scores, row.offset, row.target);
    Matrix block = scores.transpose();
    return settings_.loss->differentiate({0, &row.target, &row.weight}, block);
  }

  /// The method's steps through the rows in `order`, for each part.
  void run_epoch(const OnlineBatch& batch, const Matrix& targets, const Indices& order) {
    const double total = weight_ + batch.weights.sum();
    Clock clock;
    const JointLoss joint(settings_.loss, targets.rows());
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      const RowLoss loss = joined_.empty() ? RowLoss(*settings_.loss, batch.weights, targets, parts_[k], outputs())
                                           : RowLoss(joint, batch.weights, targets, joined_);
      LinearSum f(batch.rows, loss, settings_.penalty, settings_.fit_intercept, 1);
      Matrix scores = Matrix::Zero(batch.weights.size(), outputs());
      baseline_ += loss.differentiate(0, scores);
      if (initial_.size() > 0) baseline_ += initial_loss(f, loss, order, k);
      scores.setZero();
      f.seen = &scores;
      f.l2_multiple = settings_.sums_loss ? 1 / total : 1.0;
      clock = clock_;
      clock.run_epoch(settings_.method, steppers_[k], f, order);
      suffered_ += loss.differentiate(0, scores);
    }
    clock_ = clock;
    weight_ = total;
  }

  void learn(const OnlineRow& given) {
    weight_ += given.weight;
    const double l2_multiple = settings_.sums_loss ? 1 / weight_ : 1.0;
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      const OnlineRow row = coded(given, k);
      if (normalized_.empty())
        step_by_method(row, k, l2_multiple);
      else
        normalized_[k].step(row, *settings_.loss, settings_.penalty, l2_multiple, scores_.data());
      suffered_ += value_of(row, flat(scores_));
    }
    ++clock_.steps;
  }

  void step_by_method(const OnlineRow& row, Index k, double l2_multiple) {
    baseline_ += value_of(row, flat(scores_.setZero()));
    if (initial_.size() > 0) {
      for (Index c = 0; c < outputs(); ++c)
        scores_(c) = row.x.dot(&initial_(0, k + c)) + initial_(initial_.rows() - 1, k + c);
      baseline_ += value_of(row, flat(scores_));
    }
    const SingleRow rows(row.x, row.x.index != nullptr);
    LinearSum f = sum_over(rows, {0, &row.target, &row.weight, &row.offset});
    f.seen = &scores_;
    f.l2_multiple = l2_multiple;
    const Index only = 0;
    const StochasticMethod& method = settings_.method;
    steppers_[k].step(f, {&only, 1}, method.learning_rate * method.schedule(clock_.steps, clock_.epochs));
  }

  /// Normalized steps are bounded, so only overflow stops them.
  [[nodiscard]] bool has_blown_up() const {
    return !(normalized_.empty() ? suffered_ <= growth * baseline_ : suffered_ < infinity);
  }

  [[nodiscard]] bool is_multiclass() const { return settings_.loss->properties().task == Task::multiclass; }
  /// The scores that one stepper has for a row. It is 1 if there are several steppers.
  [[nodiscard]] Index outputs() const { return scores_.cols(); }
  [[nodiscard]] Index part_of(Index column) const { return parts_.size() > 1 ? column : 0; }

  /// An entry of the current parameters, in O(1).
  [[nodiscard]] double coefficient(Index j, Index column) const {
    const Index part = part_of(column);
    return normalized_.empty() ? steppers_[part].coefficient(j, column - part)
                               : normalized_[part].coefficient(j, column - part);
  }

  [[nodiscard]] LinearSum sum_over(const Rows& rows, RowBlock targets) const {
    return {rows, *settings_.loss, targets, outputs(), settings_.penalty, settings_.fit_intercept, 1};
  }

  /// The warm start or zeros, moved within the constraint and the bounds.
  [[nodiscard]] Matrix feasible_start(const OnlineSetup& setup) const {
    const Index columns = outputs() * std::ssize(parts_);
    Matrix W = checked_start(setup.start, setup.features, columns);
    if (W.size() == 0) W = Matrix::Zero(setup.features + 1, columns);
    Eigen::MatrixXd coef = gather_rows(W, Range{0, setup.features});
    setup.constraint.prox(coef, 1.0);
    for (Index k = 0; k < columns; ++k) {
      for (Index j = 0; j < setup.features; ++j) W(j, k) = settings_.penalty.box.clamp(j, coef(j, k));
      if (!settings_.fit_intercept) W(setup.features, k) = 0;
    }
    return W;
  }

  /// Of problem `k` on these rows, at the parameters that the learner began with.
  [[nodiscard]] double initial_loss(LinearSum& f, const RowLoss& loss, const Indices& rows, Index k) const {
    double sum = 0;
    Matrix scores(1, outputs());
    for (const Index i : rows) {
      const Line x = f.row(i);
      for (Index c = 0; c < outputs(); ++c) scores(c) = x.dot(&initial_(0, k + c)) + initial_(f.features(), k + c);
      sum += loss.differentiate(i, scores);
    }
    return sum;
  }

  [[nodiscard]] Matrix current() const {
    Matrix W = checkpoint_.parameters();
    for (Index k = 0; k < std::ssize(steppers_); ++k)
      W.middleCols(k, outputs()) = as_matrix(steppers_[k].result(), W.rows());
    for (Index k = 0; !normalized_.empty() && k < W.cols(); ++k) {
      for (Index j = 0; j < W.rows(); ++j) W(j, k) = coefficient(j, k);
    }
    return W;
  }

  GradientSettings settings_;
  std::vector<TargetCoding> parts_;
  std::vector<TargetCoding> joined_;         // the classes that one part holds, if the penalty ties them together
  std::vector<LinearStepper> steppers_;      // one for each class that is fitted against the rest
  std::vector<NormalizedSteps> normalized_;  // in their place
  Clock clock_;
  Matrix initial_;  // empty if all zero
  Checkpoint checkpoint_;
  Matrix scores_;  // of one row
  Vector one_target_ = Vector(1);
  double weight_ = 0;
  double suffered_ = 0;  // the sum of each row's loss before it was learnt
  double baseline_ = 0;  // the same under the zero model plus that under the first
};

RIDGELINE_INLINE std::unique_ptr<OnlineState> gradient_state(GradientSettings settings, const OnlineSetup& setup) {
  return std::make_unique<GradientState>(std::move(settings), setup);
}

}  // namespace ridgeline::detail
