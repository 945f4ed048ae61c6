#pragma once

#include <ridgeline/engine/first_order/linear_stepper.hpp>
#include <ridgeline/engine/online/normalized_steps.hpp>
#include <ridgeline/engine/problem/joint_loss.hpp>
#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/optim/adagrad.hpp>
#include <ridgeline/optim/sgd.hpp>

namespace ridgeline::detail {

/// The online state of an estimator that follows gradients.
template <Loss L, Penalty P, Stochastic Method>
class GradientLearner {
 public:
  static constexpr Link link = link_of<L>;

  /// Follows a `Statement`'s problem with `method`. Where that sums the loss, as ridge does, the penalty is divided by
  /// the weight seen so far. Under `Auto`, `NormalizedSteps` take the method's place if the penalty is an elastic net.
  GradientLearner(const auto& statement, const Method& method, const OnlineSetup& setup)
      : settings_{.loss = statement.loss,
                  .penalty = statement.penalty,
                  .fit_intercept = statement.fit_intercept,
                  .optimizer = method,
                  .input = setup.input},
        method_(stochastic_method(method)),
        loss_(erased_loss(statement.loss)),
        constraint_(setup.constraint),
        classes_(setup.classes),
        sum_form_(statement.sum_factor > 0) {
    check_settings(method_);
    statement.check_class_weights();
    if (classes_ > 2 && task_of<L> == Task::binary && link != Link::none) {
      reject("this model needs two classes, but has ", classes_, ": use SoftmaxRegression");
    }
    if (!TakesAnySteps<P> && method_.rule.is_adaptive()) reject_scalar_prox();
    parts_ = settings_.parts(1, classes_);
    penalty_ = penalty_weights(settings_.penalty, setup.features, setup.input.levels);
    if (penalty_.couples_outputs() && parts_.size() > 1) joined_ = std::exchange(parts_, {parts_[0]});
    if (!constraint_.empty()) {
      if (!penalty_.is_plain())
        reject("a constraint cannot be combined with a penalty of your own, with groups or with bounds");
      penalty_.custom = std::make_shared<const UserPenalty<Constraint>>(constraint_);
    }
    const Index columns = outputs() * std::ssize(parts_);
    safe_ = checked_start(setup.start, setup.features, columns);
    if (safe_.size() == 0) safe_ = Matrix::Zero(setup.features + 1, columns);
    Eigen::MatrixXd coef = gather_rows(safe_, Range{0, setup.features});
    constraint_.prox(coef, 1.0);
    for (Index j = 0; j < coef.rows(); ++j)
      coef.row(j) = coef.row(j).cwiseMax(penalty_.box.low(j)).cwiseMin(penalty_.box.high(j));
    safe_.topRows(setup.features) = coef;
    if (!settings_.fit_intercept) safe_.row(setup.features).setZero();
    if (safe_.lpNorm<Eigen::Infinity>() > 0) initial_ = safe_;
    scores_.resize(1, outputs());
    const SingleRow no_row({}, setup.is_sparse);
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      const Matrix start = safe_.middleCols(k, outputs());
      if (statement.is_auto && penalty_.is_plain())
        normalized_.emplace_back(start, loss_->properties(), penalty_, settings_.fit_intercept, setup.is_sparse);
      else
        steppers_.emplace_back(method_, LinearSum(no_row, *loss_, {}, outputs(), penalty_, settings_.fit_intercept, 1),
                               flat(start));
    }
  }

  [[nodiscard]] bool takes_one_row() const { return joined_.empty(); }

  /// The same as a batch of this row. With a loss of ours and an elastic net, it allocates nothing.
  void update_one(const OnlineRow& row) {
    check_not_diverged();
    if constexpr (HasCheck<L>) settings_.loss.check(one_target_.setConstant(1, coded(row, 0).target));
    learn(row);
    ++clock_.epochs;
    watch_one();
  }

  void update(const OnlineBatch& batch) {
    check_not_diverged();
    const Matrix targets = settings_.with_offset(batch.targets, batch.offset);
    if constexpr (HasCheck<L>) settings_.check_targets(parts_[0](targets));
    const Indices order = positive_entries(batch.weights);
    if (!normalized_.empty()) {
      batch.for_each([&](const OnlineRow& row) { learn(row); });
      return watch(std::ssize(order));
    }
    const double total = weight_ + batch.weights.sum();
    Clock clock;
    const JointLoss joint(loss_, targets.rows());
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      const RowLoss loss = joined_.empty() ? RowLoss(*loss_, batch.weights, targets, parts_[k], outputs())
                                           : RowLoss(joint, batch.weights, targets, joined_);
      LinearSum f(batch.rows, loss, penalty_, settings_.fit_intercept, 1);
      Matrix scores = Matrix::Zero(batch.weights.size(), outputs());
      baseline_ += loss.differentiate(0, scores);
      if (initial_.size() > 0) baseline_ += initial_loss(f, loss, order, k);
      scores.setZero();
      f.seen = &scores;
      f.l2_multiple = sum_form_ ? 1 / total : 1.0;
      clock = clock_;
      clock.run_epoch(method_, steppers_[k], f, order);
      suffered_ += loss.differentiate(0, scores);
    }
    clock_ = clock;
    weight_ = total;
    watch(std::ssize(order));
  }

  [[nodiscard]] Origin origin() const { return settings_.origin(); }
  [[nodiscard]] bool has_diverged() const { return diverged_; }
  [[nodiscard]] double average_loss() const { return suffered_ / weight_; }

  /// An entry of the solution's parameters, in O(1).
  [[nodiscard]] double coefficient(Index j, Index column) const {
    if (diverged_) return safe_(j, column);
    const bool has_parts = parts_.size() > 1;
    const Index part = has_parts ? column : 0;
    const Index k = has_parts ? 0 : column;
    return normalized_.empty() ? steppers_[part].coefficient(j, k) : normalized_[part].coefficient(j, k);
  }
  [[nodiscard]] double score(const Line& x, Index column) const {
    if (diverged_ || normalized_.empty()) return score_by_coefficients(*this, x, safe_.rows() - 1, column);
    return parts_.size() > 1 ? normalized_[column].score(x, 0) : normalized_[0].score(x, column);
  }
  [[nodiscard]] Index columns() const { return safe_.cols(); }

  /// What tells this kind of state from others with the same settings.
  [[nodiscard]] std::string kind() const {
    Vector scores = Vector::LinSpaced(task_of<L> == Task::multiclass ? 2 : 1, -0.5, -0.25);
    const double probe = value_of({{}, 1, 1, 0, 0}, {scores.data(), scores.size()});
    return concat(name(), ", for a loss that is ", static_cast<float>(probe), " at -0.25");
  }

  static void archive(auto& self, auto& archive) {
    archive("steppers", self.steppers_)("normalized", self.normalized_);
    archive("steps", self.clock_.steps)("epochs", self.clock_.epochs);
    archive("safe", self.safe_)("unsaved", self.unsaved_)("next_saved", self.next_saved_)("diverged", self.diverged_);
    archive("weight", self.weight_)("suffered", self.suffered_)("baseline", self.baseline_);
    archive.require(self.next_saved_ >= 0 && self.next_saved_ < self.safe_.size());
  }

  [[nodiscard]] Solution solution() const {
    Solution solution{diverged_ ? safe_ : current(), {.solver = name()}};
    if (diverged_ || !std::isfinite(solution.parameters.lpNorm<1>())) {
      solution.parameters = safe_;
      solution.report.status = Status::diverged;
    }
    if (task_of<L> == Task::multiclass) centre_classes(solution.parameters);
    solution.report.objective = average_loss();
    return solution;
  }

  /// The least mean loss that one model within the constraint has on these rows.
  template <class Data, class Y>
  [[nodiscard]] double best_loss(const Data& X, const Y& y, const FitOptions& options) const {
    const auto fit = [&]<class Q>(const Q& penalty, const FitOptions& how) {
      return LinearEstimator<L, Q>{.loss = settings_.loss, .penalty = penalty, .fit_intercept = settings_.fit_intercept}
          .fit(X, y, how)
          .report();
    };
    if (!constraint_.empty()) return fit(constraint_, options).objective;
    const Report report =
        fit(ElasticNetPenalty{}, {.weights = options.weights, .offset = options.offset, .warn = nullptr});
    if (report.status == Status::converged) return report.objective;
    constexpr double trace = 1e-14;  // follows separable data nearly to its infimum
    return std::min(report.objective, fit(ElasticNetPenalty{.lambda = trace}, options).objective);
  }

 private:
  // A blow-up is a loss this many times the zero model's and the first model's. Long early steps stay far below it.
  static constexpr double growth = 1e4;

  [[nodiscard]] const char* name() const { return normalized_.empty() ? method_.rule.name() : "normalized AdaGrad"; }

  void check_not_diverged() const {
    if (diverged_) reject("the learner has diverged: start a new one, with a lower learning rate");
  }

  /// With the target of part `k`. The squared loss only needs an offset subtracted.
  [[nodiscard]] OnlineRow coded(OnlineRow row, Index k) const {
    if (parts_[k].positive_class >= 0)
      row.target = row.target == static_cast<double>(parts_[k].positive_class) ? 1 : -1;
    if (properties_of_loss<L>.is_quadratic) row.target -= std::exchange(row.offset, 0.0);
    return row;
  }

  /// The weighted loss of a coded row. It may use up the scores.
  [[nodiscard]] double value_of(const OnlineRow& row, VectorMap scores) const {
    if constexpr (task_of<L> != Task::multiclass) {
      using One = Eigen::Array<double, 1, 1>;
      const One z(scores[0] + row.offset);
      const One y(row.target);
      return row.weight * settings_.loss.value(z, y).coeff(0);
    } else if constexpr (HasOneRowForm<L>) {
      return row.weight * OneRowForm<L>::differentiate(scores, static_cast<Index>(row.target));
    } else {
      Matrix block = scores.transpose();
      return loss_->differentiate({0, &row.target, &row.weight}, block);
    }
  }

  void learn(const OnlineRow& given) {
    weight_ += given.weight;
    const double l2_multiple = sum_form_ ? 1 / weight_ : 1.0;
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      const OnlineRow row = coded(given, k);
      if (normalized_.empty())
        step_by_method(row, k, l2_multiple);
      else
        normalized_[k].step(row, *loss_, penalty_, l2_multiple, scores_.data());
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
    LinearSum f(rows, *loss_, {0, &row.target, &row.weight, &row.offset}, outputs(), penalty_, settings_.fit_intercept,
                1);
    f.seen = &scores_;
    f.l2_multiple = l2_multiple;
    const Index only = 0;
    const Method& method = settings_.optimizer;
    steppers_[k].step(f, {&only, 1}, method.learning_rate * method.schedule(clock_.steps, clock_.epochs));
  }

  /// Normalized steps are bounded, so only overflow stops them.
  [[nodiscard]] bool has_blown_up() const {
    return !(normalized_.empty() ? suffered_ <= growth * baseline_ : suffered_ < infinity);
  }

  /// `watch` in a time like the step's own: where that is lazy, one parameter is kept for each row.
  void watch_one() {
    diverged_ = has_blown_up();
    const Index count = !normalized_.empty() || steppers_[0].is_lazy() ? 1 : safe_.size();
    for (Index done = 0; done < count && !diverged_; ++done) {
      const bool has_one_column = safe_.cols() == 1;
      const double value = coefficient(has_one_column ? next_saved_ : next_saved_ % safe_.rows(),
                                       has_one_column ? 0 : next_saved_ / safe_.rows());
      diverged_ = !std::isfinite(value);
      if (!diverged_) safe_(next_saved_) = value;
      next_saved_ = next_saved_ + 1 < safe_.size() ? next_saved_ + 1 : 0;
    }
  }

  /// The scores that one stepper has for a row.
  [[nodiscard]] Index outputs() const { return task_of<L> == Task::multiclass || !joined_.empty() ? classes_ : 1; }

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
    Matrix W = safe_;
    for (Index k = 0; k < std::ssize(steppers_); ++k)
      W.middleCols(k, outputs()) = as_matrix(steppers_[k].result(), W.rows());
    for (Index k = 0; !normalized_.empty() && k < W.cols(); ++k) {
      for (Index j = 0; j < W.rows(); ++j) W(j, k) = coefficient(j, k);
    }
    return W;
  }

  /// Notices a blow-up, and keeps parameters from before it, at a small share of the steps' cost.
  void watch(Index rows) {
    constexpr Index parameters_per_row = 16;
    diverged_ = has_blown_up();
    unsaved_ += rows * parameters_per_row;
    if (diverged_ || unsaved_ < safe_.size()) return;
    unsaved_ = 0;
    Matrix W = current();
    diverged_ = !std::isfinite(W.lpNorm<1>());
    if (!diverged_) safe_ = std::move(W);
  }

  Statement<L, Method, P> settings_;
  StochasticMethod method_;
  std::shared_ptr<const LossFunction> loss_;
  std::vector<TargetCoding> parts_;
  std::vector<TargetCoding> joined_;  // the classes that one part holds, if the penalty ties them together
  Constraint constraint_;
  Index classes_;
  bool sum_form_;
  PenaltyWeights penalty_;
  std::vector<LinearStepper> steppers_;      // one for each class that is fitted against the rest
  std::vector<NormalizedSteps> normalized_;  // in their place
  Clock clock_;
  Matrix initial_;  // empty if all zero
  Matrix safe_;
  Index unsaved_ = 0;
  Index next_saved_ = 0;
  Matrix scores_;  // of one row
  Vector one_target_ = Vector(1);
  bool diverged_ = false;
  double weight_ = 0;
  double suffered_ = 0;
  double baseline_ = 0;
};

/// The learner for a statement. Where `Auto` cannot normalize, it uses AdaGrad, with an epsilon large enough that a
/// tiny first gradient does not undo a warm start; or SGD, if the penalty takes only one step.
template <Loss L, Optimizer Method, Penalty P, PenaltyKind kind>
auto gradient_learner(const Statement<L, Method, P, kind>& statement, const OnlineSetup& setup) {
  if constexpr (std::same_as<Method, Auto> && !TakesAnySteps<P>) {
    return GradientLearner<L, P, SGD>(statement, {.schedule = Schedule::inverse_sqrt(100)}, setup);
  } else if constexpr (std::same_as<Method, Auto>) {
    return GradientLearner<L, P, AdaGrad>(statement, {.epsilon = 0.1}, setup);
  } else {
    static_assert(Stochastic<Method>, "online learning needs Auto, SGD, Momentum, AdaGrad, RMSProp or Adam");
    return GradientLearner<L, P, Method>(statement, statement.optimizer, setup);
  }
}

}  // namespace ridgeline::detail
