#pragma once

#include <ridgeline/linalg/batch_rows.hpp>
#include <ridgeline/models/model_of.hpp>
#include <ridgeline/online/make_learner.hpp>

namespace ridgeline {

namespace detail {

/// An estimator may have been set up for a batch fit, so the settings that an update has no use for are no error.
template <class Settings>
void warn_of_idle_settings(const Settings& settings, const Warn& warn) {
  bool has_idle = false;
  if constexpr (requires { settings.optimizer; }) {
    warn_of_idle_settings(settings.optimizer, warn);
  } else if constexpr (std::same_as<Settings, Auto>) {
    has_idle = settings.tolerance != Auto{}.tolerance || settings.max_iterations != Auto{}.max_iterations;
  } else if constexpr (requires { settings.epochs; }) {
    has_idle = (settings.epochs != Settings{}.epochs && settings.epochs != 1) || settings.seed != 0;
    if constexpr (requires { settings.with_replacement; }) has_idle = has_idle || settings.with_replacement;
  }
  if (has_idle && warn)
    warn("an update is one pass over its rows, in order: epochs, sampling and stopping rules have no part in it");
}

}  // namespace detail

struct OnlineOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// The coefficients are projected onto it after each step.
  Constraint constraint{};
  /// A model to go on from.
  Start start{};
  /// Told if the learner diverges, or if a setting has no effect on it.
  std::function<void(std::string_view)> warn = detail::warn_on_stderr;
};

/// An estimator's model, kept up to date as rows arrive.
///
///     ridgeline::OnlineLearner learner(ridgeline::LogisticRegression{}, std::vector<std::string>{"ham", "spam"});
///     learner.update(X, labels);
///     learner.model().predict(X_new);
///
/// Each update is one epoch over its rows, in their order, and the optimizer keeps its state in between. So its
/// `epochs`, `shuffle` and `seed` have no part here. Under `Auto` the optimizer is AdaGrad.
template <class Estimator, std::floating_point Scalar = double, class Label = Scalar>
class OnlineLearner {
  using State = decltype(detail::make_learner(std::declval<Estimator>(), std::declval<detail::OnlineSetup>()));
  static constexpr bool classifies =
      requires(const Estimator& e, Eigen::MatrixXd X, std::vector<double> y) { e.fit(X, y).classes(); };

 public:
  explicit OnlineLearner(Estimator estimator, OnlineOptions options = {})
      : estimator_(std::move(estimator)), options_(std::move(options)) {
    static_assert(!classifies, "a classifier needs its list of classes: OnlineLearner(estimator, classes)");
  }

  /// A batch need not show every class, so they are listed here.
  OnlineLearner(Estimator estimator, const std::vector<Label>& classes, OnlineOptions options = {})
    requires classifies
      : estimator_(std::move(estimator)),
        options_(std::move(options)),
        classes_(detail::distinct_classes(classes)),
        totals_(detail::Vector::Zero(std::ssize(classes_))) {}

  /// Learns from a batch. One that is rejected leaves the learner unchanged.
  template <DesignMatrix Data, class Y>
    requires(Targets<Y> || Labels<Y>)
  void update(const Data& X, const Y& y, const UpdateOptions& options = {}) {
    using namespace detail;
    const BatchRows rows(X);
    if (state_) check_features(X.cols(), features_);
    InputForm input = InputForm::of(X, options.offset);
    if (state_) input_.check_same(input);
    check_offset(options.offset, X.rows());
    const Vector targets = encode(y, X.rows());
    Vector weights = checked_weights(options.weights, X.rows());
    Vector totals = totals_;
    if constexpr (classifies) totals += class_totals(targets, weights, totals.size());
    apply_class_weights(weights, targets, totals);
    if (state_) {
      state_->update({rows, targets, weights, options.offset, std::numeric_limits<ScalarOf<Data>>::epsilon()});
    } else {
      warn_of_idle_settings(estimator_, options_.warn);
      State fresh =
          make_learner(estimator_, {X.cols(), std::ssize(classes_), options_.constraint, options_.start, input});
      fresh.update({rows, targets, weights, options.offset, std::numeric_limits<ScalarOf<Data>>::epsilon()});
      state_.emplace(std::move(fresh));
      input_ = std::move(input);
    }
    features_ = X.cols();
    totals_ = std::move(totals);
    ++updates_;
    rows_ += X.rows();
    if constexpr (requires { state_->has_diverged(); }) {
      if (state_->has_diverged()) warn_if_unfinished(solution().report, options_.warn);
    }
  }

  /// A copy of the current model, which costs O(p). After a blow-up it is an earlier one, with status `diverged`.
  [[nodiscard]] auto model() const {
    if constexpr (!classifies) {
      return detail::make_regressor<LinearRegressor<Scalar>>(solution(), State::link, state().origin());
    } else {
      auto linear = detail::make_classifier<Scalar>(classes_, solution(), State::link, {input_});
      if constexpr (requires { estimator_.threshold; }) linear = linear.with_threshold(estimator_.threshold);
      if constexpr (requires { state_->posterior(); }) {
        return BayesianClassifier<Scalar, Label>(std::move(linear), state_->posterior());
      } else {
        return linear;
      }
    }
  }

  /// The mean over all rows so far of the loss on each before it was learnt, without the penalty. For the
  /// perceptron it is the share of mistakes.
  [[nodiscard]] double average_loss() const
    requires requires(const State& state) { state.average_loss(); }
  {
    return state().average_loss();
  }

  /// `average_loss()` less that of the best single model within the constraint, in hindsight. The learner keeps no
  /// rows, so pass all that it has seen.
  template <DesignMatrix Data, class Y>
  [[nodiscard]] double average_regret(const Data& X, const Y& y, const UpdateOptions& options = {}) const
    requires requires(const State& state, const FitOptions& hindsight) { state.best_loss(X, y, hindsight); }
  {
    const double suffered = average_loss();
    detail::check_features(X.cols(), features_);
    if (X.rows() != rows_) detail::reject("X has ", X.rows(), " rows but the learner has seen ", rows_);
    if constexpr (classifies) detail::check_all_seen(totals_);
    input_.check_same(detail::InputForm::of(X, options.offset));
    FitOptions hindsight{
        .weights = detail::checked_weights(options.weights, X.rows()), .offset = options.offset, .warn = options_.warn};
    apply_class_weights(hindsight.weights, encode(y, X.rows()), totals_);
    return suffered - state_->best_loss(X, y, hindsight);
  }

 private:
  [[nodiscard]] const State& state() const {
    if (!state_) detail::reject("the learner has seen no rows yet");
    return *state_;
  }

  [[nodiscard]] detail::Solution solution() const {
    detail::Solution current = state().solution();
    current.report.iterations = static_cast<int>(std::min<Eigen::Index>(updates_, std::numeric_limits<int>::max()));
    return current;
  }

  template <class Y>
  [[nodiscard]] Eigen::VectorXd encode(const Y& y, Eigen::Index rows) const {
    if constexpr (classifies) {
      static_assert(std::same_as<detail::LabelOf<Y>, Label>, "the labels must have the type of the learner's classes");
      detail::check_rows("y", static_cast<Eigen::Index>(y.size()), rows);
      return detail::class_codes(detail::label_list(y), classes_);
    } else {
      const Eigen::MatrixXd targets = detail::checked_targets(y, rows);
      detail::check_one_output(targets, "an online learner has");
      return targets;
    }
  }

  /// Balanced weights follow the totals so far.
  void apply_class_weights(Eigen::VectorXd& weights, const Eigen::VectorXd& codes,
                           const Eigen::VectorXd& totals) const {
    if constexpr (classifies && requires { estimator_.class_weights; }) {
      const Eigen::VectorXd factors = factors_of(estimator_.class_weights, totals);
      for (Eigen::Index k = 0; k < factors.size(); ++k) {
        if (factors[k] == 0) detail::reject("class ", detail::describe_label<Label>(classes_[k], k), " has no weight");
      }
      for (const Eigen::Index i : detail::positive_entries(weights))
        weights[i] *= factors[static_cast<Eigen::Index>(codes[i])];
    }
  }

  Estimator estimator_;
  OnlineOptions options_;
  std::vector<Label> classes_;
  Eigen::VectorXd totals_;
  std::optional<State> state_;
  detail::InputForm input_;
  Eigen::Index features_ = 0;
  Eigen::Index updates_ = 0;
  Eigen::Index rows_ = 0;
};

/// For `GaussianProcess` and `BayesianLinearRegression`, whose posterior after any batches is that of one fit on all
/// their rows. With `tune`, the first batch sets the parameters.
template <class Estimator, std::floating_point Scalar, class Label>
  requires requires(ModelOf<Estimator, Scalar> model, Eigen::MatrixX<Scalar> X) { model.updated(X, X); }
class OnlineLearner<Estimator, Scalar, Label> {
 public:
  explicit OnlineLearner(Estimator estimator, OnlineOptions options = {})
      : estimator_(std::move(estimator)), warn_(std::move(options.warn)) {
    if (!options.start.empty() || !options.constraint.empty())
      detail::reject("an exact posterior takes no start or constraint");
  }

  template <DesignMatrix Data, Targets Y>
  void update(const Data& X, const Y& y, const UpdateOptions& options = {}) {
    const FitOptions how{.weights = options.weights, .offset = options.offset, .warn = warn_};
    if (model_) {
      model_ = model_->updated(X, y, how);
    } else if constexpr (detail::Mixed<Data>) {
      static_assert(std::same_as<Scalar, double>, "a MixedMatrix needs a learner in double");
      model_ = estimator_.fit(X, y, how);
    } else {
      model_ = estimator_.fit(X.template cast<Scalar>(), y, how);
    }
  }

  [[nodiscard]] ModelOf<Estimator, Scalar> model() const {
    if (!model_) detail::reject("the learner has seen no rows yet");
    return *model_;
  }

 private:
  Estimator estimator_;
  detail::Warn warn_;
  std::optional<ModelOf<Estimator, Scalar>> model_;
};

template <class Estimator, class Label>
OnlineLearner(Estimator, std::vector<Label>, OnlineOptions = {}) -> OnlineLearner<Estimator, double, Label>;

}  // namespace ridgeline
