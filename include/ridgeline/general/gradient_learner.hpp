#pragma once

#include <optional>
#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/losses/constraint.hpp>
#include <ridgeline/optim/adagrad.hpp>
#include <ridgeline/optim/sgd.hpp>

namespace ridgeline::detail {

/// What an online learner is built from, once the first batch has shown the number of features.
struct OnlineSetup {
  Index features;
  Index classes;  ///< zero for regression
  const Constraint& constraint;
  const Start& start;
};

/// A checked batch. `targets` holds class codes for a classifier.
struct OnlineBatch {
  const Rows& rows;
  const Vector& targets;
  const Vector& weights;
};

/// The online state of an estimator that follows gradients.
template <Loss L, Penalty P, Stochastic Method>
class GradientLearner {
 public:
  static constexpr Link link = link_of<L>;

  /// With `sum_form`, the penalty is divided by the weight seen so far, as ridge's is.
  GradientLearner(const LinearEstimator<L, P, Method>& settings, const OnlineSetup& setup, bool sum_form = false)
      : settings_(settings), constraint_(setup.constraint), classes_(setup.classes), sum_form_(sum_form) {
    check_settings(settings.optimizer);
    if (classes_ > 2 && task_of<L> == Task::binary && link != Link::none) {
      reject("this model needs two classes, but has ", classes_, ": use SoftmaxRegression");
    }
    if (!TakesAnySteps<P> && requires(Rule<Method> rule) { rule.scales(); }) reject_scalar_prox();
    const UserPenalty owner(settings.penalty);
    penalty_ = owner.weights(setup.features);
    if (std::exchange(penalty_.custom, nullptr) != nullptr && !constraint_.empty()) {
      reject("a constraint cannot be combined with a penalty of your own");
    }
    const Index columns = task_of<L> == Task::regression ? 1 : outputs() > 1 ? classes_ : binary_problems(classes_);
    safe_ = checked_start(setup.start, setup.features, columns);
    if (safe_.size() == 0) safe_ = zeros(setup.features + 1, columns);
    Matrix coef = gather_rows(safe_, Range{0, setup.features});
    constraint_.prox(coef, 1.0);
    for (Index k = 0; k < columns; ++k) {
      assign({&safe_(0, k), setup.features}, column(coef, k));
      if (!settings.fit_intercept) safe_(setup.features, k) = 0;
    }
    if (max_abs(safe_) > 0) initial_ = safe_;
  }

  void update(const OnlineBatch& batch) {
    if (diverged_) reject("the learner has diverged: start a new one, with a lower learning rate");
    check_loss(settings_.loss, targets_of(batch, 0));
    const UserPenalty own(settings_.penalty);
    const UserPenalty projection(constraint_);
    penalty_.custom = !constraint_.empty()                 ? static_cast<const CustomPenalty*>(&projection)
                      : std::same_as<P, ElasticNetPenalty> ? nullptr
                                                           : &own;
    const Indices order = positive_entries(batch.weights);
    const double total = weight_ + sum_of(batch.weights);
    Clock clock;
    for (Index k = 0; k < safe_.cols() / outputs(); ++k) {
      const BoundLoss loss(settings_.loss, batch.weights, targets_of(batch, k), outputs());
      LinearSum f(batch.rows, loss, penalty_, settings_.fit_intercept, 1);
      if (k == std::ssize(steppers_)) {
        steppers_.emplace_back(settings_.optimizer, f, to_vector({&safe_(0, k), safe_.rows() * outputs()}));
      }
      Matrix scores = zeros(batch.weights.size(), outputs());
      baseline_ += loss.differentiate(0, scores);
      if (initial_.size() > 0) baseline_ += initial_loss(f, loss, order, k);
      fill(scores, 0);
      f.seen = &scores;
      f.l2_multiple = sum_form_ ? 1 / total : 1.0;
      clock = clock_;
      clock.run_epoch(settings_.optimizer, steppers_[k], f, order);
      suffered_ += loss.differentiate(0, scores);
    }
    penalty_.custom = nullptr;
    clock_ = clock;
    weight_ = total;
    watch(std::ssize(order));
  }

  [[nodiscard]] bool has_diverged() const { return diverged_; }
  [[nodiscard]] double average_loss() const { return suffered_ / weight_; }

  [[nodiscard]] Solution solution() const {
    Solution solution{diverged_ ? safe_ : current(), {.solver = Rule<Method>::name}};
    if (diverged_ || !std::isfinite(sum_abs(solution.parameters))) {
      solution.parameters = safe_;
      solution.report.status = Status::diverged;
    }
    if (outputs() > 1) centre_classes(solution.parameters);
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
    const Report report = fit(ElasticNetPenalty{}, {.weights = options.weights, .warn = nullptr});
    if (report.status == Status::converged) return report.objective;
    constexpr double trace = 1e-14;  // follows separable data nearly to its infimum
    return std::min(report.objective, fit(ElasticNetPenalty{.lambda = trace}, options).objective);
  }

 private:
  /// The scores that one stepper has for a row.
  [[nodiscard]] Index outputs() const { return task_of<L> == Task::multiclass ? classes_ : 1; }

  [[nodiscard]] Vector targets_of(const OnlineBatch& batch, Index k) const {
    return task_of<L> == Task::binary ? signs_of_problem(batch.targets, k, classes_) : batch.targets;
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
    Matrix W = safe_;
    for (Index k = 0; k < std::ssize(steppers_); ++k) assign({&W(0, k), W.rows() * outputs()}, steppers_[k].result());
    return W;
  }

  /// Notices a blow-up, and keeps parameters from before it, at a small share of the steps' cost.
  void watch(Index rows) {
    constexpr double growth =
        1e4;  // of the loss over the zero and the first model's; long early steps do not come near it
    constexpr Index parameters_per_row = 16;
    diverged_ = !(suffered_ <= growth * baseline_);
    unsaved_ += rows * parameters_per_row;
    if (diverged_ || unsaved_ < safe_.size()) return;
    unsaved_ = 0;
    Matrix W = current();
    diverged_ = !std::isfinite(sum_abs(W));
    if (!diverged_) safe_ = std::move(W);
  }

  LinearEstimator<L, P, Method> settings_;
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

/// The learner for a loss and a penalty. Under `Auto` it uses AdaGrad, with an epsilon large enough that a tiny
/// first gradient does not undo a warm start; or SGD, if the penalty takes only one step.
template <Loss L, Penalty P, Optimizer Method>
auto gradient_learner(const L& loss, const P& penalty, bool fit_intercept, const Method& optimizer,
                      const OnlineSetup& setup, bool sum_form = false) {
  if constexpr (std::same_as<Method, Auto> && !TakesAnySteps<P>) {
    return gradient_learner(loss, penalty, fit_intercept, SGD{.schedule = Schedule::inverse_sqrt(100)}, setup,
                            sum_form);
  } else if constexpr (std::same_as<Method, Auto>) {
    return gradient_learner(loss, penalty, fit_intercept, AdaGrad{.epsilon = 0.1}, setup, sum_form);
  } else {
    static_assert(Stochastic<Method>, "online learning needs Auto, SGD, Momentum, AdaGrad, RMSProp or Adam");
    return GradientLearner<L, P, Method>(
        {.loss = loss, .penalty = penalty, .fit_intercept = fit_intercept, .optimizer = optimizer}, setup, sum_form);
  }
}

}  // namespace ridgeline::detail
