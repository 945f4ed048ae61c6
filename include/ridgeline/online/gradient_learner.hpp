#pragma once

#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/losses/constraint.hpp>
#include <ridgeline/optim/adagrad.hpp>
#include <ridgeline/optim/sgd.hpp>
#include <ridgeline/solvers/problem/joint_loss.hpp>

namespace ridgeline::detail {

/// What an online learner is built from, once the first batch has shown the number of features.
struct OnlineSetup {
  Index features;
  Index classes;  ///< zero for regression
  const Constraint& constraint;
  const Start& start;
  const InputForm& input;
};

/// A checked batch. `targets` holds class codes for a classifier.
struct OnlineBatch {
  const Rows& rows;
  const Vector& targets;
  const Vector& weights;
  const Vector& offset;  ///< may be empty
  double input_epsilon;  ///< the rounding of the rows' entries

  [[nodiscard]] double offset_of(Index i) const { return offset.size() > 0 ? offset[i] : 0.0; }
};

/// The online state of an estimator that follows gradients.
template <Loss L, Penalty P, Stochastic Method>
class GradientLearner {
 public:
  static constexpr Link link = link_of<L>;

  /// Follows a `Statement`'s problem with `method`. Where that sums the loss, as ridge does, the penalty is divided by
  /// the weight seen so far.
  GradientLearner(const auto& statement, const Method& method, const OnlineSetup& setup)
      : settings_{.loss = statement.loss,
                  .penalty = statement.penalty,
                  .fit_intercept = statement.fit_intercept,
                  .optimizer = method,
                  .input = setup.input},
        loss_(std::make_shared<const ErasedLoss<L>>(statement.loss)),
        constraint_(setup.constraint),
        classes_(setup.classes),
        sum_form_(statement.sum_factor > 0) {
    check_settings(method);
    statement.check_class_weights();
    if (classes_ > 2 && task_of<L> == Task::binary && link != Link::none) {
      reject("this model needs two classes, but has ", classes_, ": use SoftmaxRegression");
    }
    if (!TakesAnySteps<P> && requires(Rule<Method> rule) { rule.scales(); }) reject_scalar_prox();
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
  }

  void update(const OnlineBatch& batch) {
    if (diverged_) reject("the learner has diverged: start a new one, with a lower learning rate");
    const Matrix targets = settings_.with_offset(batch.targets, batch.offset);
    if constexpr (HasCheck<L>) settings_.check_targets(parts_[0](targets));
    const Indices order = positive_entries(batch.weights);
    const double total = weight_ + batch.weights.sum();
    Clock clock;
    const JointLoss joint(loss_, targets.rows());
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      const RowLoss loss = joined_.empty() ? RowLoss(*loss_, batch.weights, targets, parts_[k], outputs())
                                           : RowLoss(joint, batch.weights, targets, joined_);
      LinearSum f(batch.rows, loss, penalty_, settings_.fit_intercept, 1);
      if (k == std::ssize(steppers_)) {
        steppers_.emplace_back(settings_.optimizer, f, ConstVectorMap(&safe_(0, k), safe_.rows() * outputs()));
      }
      Matrix scores = Matrix::Zero(batch.weights.size(), outputs());
      baseline_ += loss.differentiate(0, scores);
      if (initial_.size() > 0) baseline_ += initial_loss(f, loss, order, k);
      scores.setZero();
      f.seen = &scores;
      f.l2_multiple = sum_form_ ? 1 / total : 1.0;
      clock = clock_;
      clock.run_epoch(settings_.optimizer, steppers_[k], f, order);
      suffered_ += loss.differentiate(0, scores);
    }
    clock_ = clock;
    weight_ = total;
    watch(std::ssize(order));
  }

  [[nodiscard]] Origin origin() const { return settings_.origin(); }
  [[nodiscard]] bool has_diverged() const { return diverged_; }
  [[nodiscard]] double average_loss() const { return suffered_ / weight_; }

  [[nodiscard]] Solution solution() const {
    Solution solution{diverged_ ? safe_ : current(), {.solver = Rule<Method>::name}};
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
    return W;
  }

  /// Notices a blow-up, and keeps parameters from before it, at a small share of the steps' cost.
  void watch(Index rows) {
    // A blow-up is a loss this many times the zero model's and the first model's. Long early steps stay far below it.
    constexpr double growth = 1e4;
    constexpr Index parameters_per_row = 16;
    diverged_ = !(suffered_ <= growth * baseline_);
    unsaved_ += rows * parameters_per_row;
    if (diverged_ || unsaved_ < safe_.size()) return;
    unsaved_ = 0;
    Matrix W = current();
    diverged_ = !std::isfinite(W.lpNorm<1>());
    if (!diverged_) safe_ = std::move(W);
  }

  Statement<L, Method, P> settings_;
  std::shared_ptr<const LossFunction> loss_;
  std::vector<TargetCoding> parts_;
  std::vector<TargetCoding> joined_;  // the classes that one part holds, if the penalty ties them together
  Constraint constraint_;
  Index classes_;
  bool sum_form_;
  PenaltyWeights penalty_;
  std::vector<LinearStepper<Method>> steppers_;  // one for each class that is fitted against the rest
  Clock clock_;
  Matrix initial_;  // empty if all zero
  Matrix safe_;
  Index unsaved_ = 0;
  bool diverged_ = false;
  double weight_ = 0;
  double suffered_ = 0;
  double baseline_ = 0;
};

/// The learner for a statement. Under `Auto` it uses AdaGrad, with an epsilon large enough that a tiny
/// first gradient does not undo a warm start; or SGD, if the penalty takes only one step.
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
