#pragma once

#include <ridgeline/online/make_learner.hpp>
#include <ridgeline/views/batch_rows.hpp>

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

/// `f` of a batch that has the row or column `x` as its only row.
template <DesignMatrix Row>
auto with_batch_of(const Row& x, const auto& f) {
  using Scalar = ScalarOf<Row>;
  if constexpr (Mixed<Row>) {
    return f(x);
  } else if constexpr (Dense<Row>) {
    const Line line = line_of(x);
    return f(Eigen::MatrixX<Scalar>(Eigen::Map<const Eigen::RowVectorXd>(line.value, line.size).cast<Scalar>()));
  } else {
    Eigen::SparseMatrix<Scalar, Eigen::RowMajor> X(1, length_of(x));
    X.startVec(0);
    line_of(x).for_each([&](Index j, double value) { X.insertBack(0, j) = static_cast<Scalar>(value); });
    X.finalize();
    return f(X);
  }
}

template <class Estimator>
concept LearnsClasses =
    requires(const Estimator& e, Eigen::MatrixXd X, std::vector<double> y) { e.fit(X, y).classes(); };

}  // namespace detail

struct OnlineOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// The coefficients are projected onto it after each step.
  Constraint constraint{};
  /// A model to go on from.
  Start start{};
  /// Told if the learner diverges, or if a setting has no effect on it.
  std::function<void(const Message&)> warn = detail::warn_on_stderr;
};

/// An estimator's model, kept up to date as rows arrive.
///
///     ridgeline::OnlineLearner learner(ridgeline::LogisticRegression{}, std::vector<std::string>{"ham", "spam"});
///     learner.update(X, labels);
///     std::string guess = learner.predict_one(x);
///     learner.update_one(x, "spam");
///
/// Each update is one epoch over its rows, in their order, and the optimizer keeps its state in between. So its
/// `epochs`, `shuffle` and `seed` have no part here. Under `Auto` the steps need no tuning, and the
/// features no scaling.
template <class Estimator, std::floating_point Scalar = double, class Label = Scalar>
class OnlineLearner {
  using State = decltype(detail::make_learner(std::declval<Estimator>(), std::declval<detail::OnlineSetup>()));
  static constexpr bool classifies = detail::LearnsClasses<Estimator>;
  /// Whether the state gives its coefficients one by one.
  static constexpr bool is_linear = requires(const State& state) { state.coefficient(0, 0); };
  using Target = std::conditional_t<classifies, Label, double>;

 public:
  explicit OnlineLearner(Estimator estimator, OnlineOptions options = {})
      : estimator_(std::move(estimator)), options_(std::move(options)) {
    static_assert(!classifies, "a classifier needs its list of classes: OnlineLearner(estimator, classes)");
  }

  /// A batch need not show every class, so they are listed here.
  OnlineLearner(Estimator estimator, const std::vector<Label>& classes, OnlineOptions options = {})
    requires detail::LearnsClasses<Estimator>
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
      State fresh = new_state(X.cols(), rows.is_sparse(), input);
      fresh.update({rows, targets, weights, options.offset, std::numeric_limits<ScalarOf<Data>>::epsilon()});
      state_.emplace(std::move(fresh));
      input_ = std::move(input);
      is_sparse_ = rows.is_sparse();
    }
    features_ = X.cols();
    totals_ = std::move(totals);
    count_update(X.rows());
  }

  /// The same for one sample: a row, a column, a `SparseVector`, a `std::array` or a `std::span`. For a learner that
  /// follows gradients, and for the perceptron, it allocates nothing after the first call.
  template <detail::OneRow Row>
  void update_one(const Row& sample, const Target& y, const UpdateOptions& options = {}) {
    using namespace detail;
    const auto& x = as_eigen(sample);
    const Line line = line_of(x);
    if constexpr (is_linear) {
      if (state_ && state_->takes_one_row()) {
        check_features(length_of(x), features_);
        input_.check_levels(x);
        if ((options.offset.size() > 0) != input_.has_offset) input_.check_same({!input_.has_offset});
        return learn_one(line, y, options, std::numeric_limits<ScalarOfRow<Row>>::epsilon());
      }
    }
    with_batch_of(x, [&](const auto& X) { update(X, std::vector<Target>{y}, options); });
  }

  /// What `model()` would predict. A learner that follows gradients, and the perceptron, read only the coefficients
  /// that the rows need. Before any update, they predict as their start does, or with scores of zero.
  template <DesignMatrix Data>
  [[nodiscard]] auto predict(const Data& X, const PredictOptions& options = {}) const {
    if constexpr (!is_linear) {
      return model().predict(X, options);
    } else {
      const detail::Matrix Z = scores(X, options);
      std::conditional_t<classifies, std::vector<Label>, Eigen::VectorX<Scalar>> all(Z.rows());
      for (Eigen::Index i = 0; i < Z.rows(); ++i)
        all[i] = prediction([&](Eigen::Index k) { return Z(i, k); }, Z.cols());
      return all;
    }
  }

  /// The same for one sample. Those learners allocate nothing after a thread's first call, and give a label as a
  /// reference.
  template <detail::OneRow Row>
  [[nodiscard]] decltype(auto) predict_one(const Row& sample, const PredictOptions& options = {}) const {
    const auto& x = detail::as_eigen(sample);
    if constexpr (is_linear) {
      check_query(x, detail::length_of(x), 1, options);
      const detail::Line line = detail::line_of(x);
      const double offset = options.offset.size() > 0 ? options.offset[0] : 0.0;
      return prediction([&](Eigen::Index k) { return score(line, k, offset); }, columns());
    } else {
      return Label(model().predict_one(x, options));
    }
  }

  /// With a row for each of `X`. A `std::array`, a `std::span` or a column vector is one sample.
  template <detail::OneRow Data>
    requires classifies
  [[nodiscard]] Eigen::MatrixX<Scalar> predict_proba(const Data& data, const PredictOptions& options = {}) const {
    const auto of_rows = [&](const auto& X) -> Eigen::MatrixX<Scalar> {
      if constexpr (is_linear)
        return detail::probabilities(State::link, scores(X, options)).template cast<Scalar>();
      else
        return model().predict_proba(X, options);
    };
    const auto& X = detail::as_eigen(data);
    const bool is_one = X.cols() == 1 && features_ != 1;
    return is_one ? detail::with_batch_of(X, of_rows) : of_rows(X);
  }

  /// The number of features; zero before the first update.
  [[nodiscard]] Eigen::Index inputs() const { return features_; }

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
  friend detail::Access;

  /// For `archive` to fill.
  explicit OnlineLearner(detail::ByName /*blank*/) : estimator_{} {}

  static void archive(auto& self, auto& archive) {
    archive.settings("estimator", self.estimator_).settings("constraint", self.options_.constraint);
    archive.settings("start", self.options_.start).settings("classes", self.classes_).settings("totals", self.totals_);
    archive("features", self.features_)("is_sparse", self.is_sparse_)("updates", self.updates_)("rows", self.rows_);
    archive("offset", self.input_.has_offset).settings("levels", self.input_.levels);
    archive.require((classifies ? self.classes_.size() > 1 : self.classes_.empty()) &&
                    detail::strictly_increase(self.classes_) && self.totals_.size() == std::ssize(self.classes_));
    if (self.features_ == 0) return;
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(self)>>) {
      archive.require_numbers(self.features_, self.columns());
      if constexpr (requires { State::is_square; }) archive.require_numbers(self.features_, self.features_);
      Eigen::Index room = self.features_;
      for (const Eigen::Index levels : self.input_.levels) archive.require(levels >= 0 && (room -= levels) >= 0);
      self.state_.emplace(self.new_state(self.features_, self.is_sparse_, self.input_));
    }
    archive.constant("kind", self.state_->kind())("state", *self.state_);
  }

  [[nodiscard]] State new_state(Eigen::Index features, bool is_sparse, const detail::InputForm& input) const {
    return detail::make_learner(
        estimator_, {features, std::ssize(classes_), is_sparse, options_.constraint, options_.start, input});
  }

  void learn_one(const detail::Line& x, const Target& y, const UpdateOptions& options, double input_epsilon) {
    using namespace detail;
    check_offset(options.offset, 1);
    if (options.weights.size() > 0) check_rows("weights", options.weights.size(), 1);
    const double weight = options.weights.size() > 0 ? options.weights[0] : 1.0;
    check_positive("the weight", weight);
    OnlineRow row{x, 0, weight, options.offset.size() > 0 ? options.offset[0] : 0.0, input_epsilon};
    if constexpr (classifies) {
      const auto k = std::lower_bound(classes_.begin(), classes_.end(), y) - classes_.begin();
      if constexpr (std::floating_point<Label>) check_finite("y", y);
      if (k == totals_.size() || y < classes_[k])
        reject("the label ", describe_label<Label>(y, rows_), " is not one of the classes");
      row.target = static_cast<double>(k);
      const double before = std::exchange(totals_[k], totals_[k] + weight);
      if constexpr (requires { estimator_.class_weights; })
        row.weight *= factor_of(estimator_.class_weights, totals_, k);
      totals_[k] = before;  // until the row is accepted
      state_->update_one(row);
      totals_[k] += weight;
    } else {
      check_finite("y", row.target = y);
      state_->update_one(row);
    }
    count_update(1);
  }

  void count_update(Eigen::Index rows) {
    ++updates_;
    rows_ += rows;
    if constexpr (is_linear) {
      if (state_->has_diverged()) detail::warn_if_unfinished(solution().report, options_.warn);
    }
  }

  /// The scores that a row has.
  [[nodiscard]] Eigen::Index columns() const {
    const bool has_one_a_class = State::link == Link::softmax || State::link == Link::sparsemax;
    if constexpr (is_linear) {
      if (state_) return state_->columns();
    }
    return !classifies ? 1 : has_one_a_class ? totals_.size() : detail::binary_problems(totals_.size());
  }

  void check_query(const auto& X, Eigen::Index features, Eigen::Index rows, const PredictOptions& options) const {
    if (state_) detail::check_features(features, features_);
    if (!state_) detail::checked_start(options_.start, features, columns());
    input_.check_levels(X);
    input_.check_prediction(options.offset, rows, columns());
  }

  [[nodiscard]] double score(const detail::Line& x, Eigen::Index k, double offset) const {
    double sum = offset;
    if (state_) {
      sum += state_->score(x, k);
    } else if (const Start& start = options_.start; !start.empty()) {
      x.for_each([&](Eigen::Index j, double value) { sum += value * start.coef()(j, k); });
      sum += start.intercept()[k];
    }
    if (!std::isfinite(sum)) detail::reject("the score of x overflows");
    return sum;
  }

  template <DesignMatrix Data>
  [[nodiscard]] detail::Matrix scores(const Data& X, const PredictOptions& options) const {
    check_query(X, X.cols(), X.rows(), options);
    detail::Matrix Z(X.rows(), columns());
    if (X.rows() == 0) return Z;
    const detail::BatchRows rows(X);
    detail::Vector buffer;
    for (Eigen::Index i = 0; i < Z.rows(); ++i) {
      const detail::Line x = rows.row(i, buffer);
      for (Eigen::Index k = 0; k < Z.cols(); ++k)
        Z(i, k) = score(x, k, options.offset.size() > 0 ? options.offset[i] : 0.0);
    }
    return Z;
  }

  [[nodiscard]] decltype(auto) prediction(const auto& score_of, [[maybe_unused]] Eigen::Index count) const {
    if constexpr (classifies) {
      double cutoff = 0;
      if constexpr (requires { estimator_.threshold; })
        cutoff = estimator_.threshold == 0.5 ? 0.0 : std::log(estimator_.threshold / (1 - estimator_.threshold));
      return classes_[detail::winning_class(score_of, count, cutoff)];
    } else {
      const auto mean = static_cast<Scalar>(detail::mean_at(State::link, score_of(0)));
      if (!std::isfinite(mean)) detail::reject("the prediction overflows");
      return Scalar{mean};
    }
  }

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
  bool is_sparse_ = false;  // the first rows were
  Eigen::Index features_ = 0;
  Eigen::Index updates_ = 0;
  Eigen::Index rows_ = 0;
};

template <class Estimator, class Label>
OnlineLearner(Estimator, std::vector<Label>, OnlineOptions = {}) -> OnlineLearner<Estimator, double, Label>;
template <class Estimator, std::convertible_to<std::string> Text>
OnlineLearner(Estimator, std::initializer_list<Text>, OnlineOptions = {})
    -> OnlineLearner<Estimator, double, std::string>;

}  // namespace ridgeline
