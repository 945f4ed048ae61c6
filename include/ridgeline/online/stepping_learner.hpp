#pragma once

#include <ridgeline/online/learner_settings.hpp>
#include <ridgeline/views/batch_rows.hpp>

namespace ridgeline {

namespace detail {

template <class Estimator>
concept LearnsClasses =
    requires(const Estimator& e, Eigen::MatrixXd X, std::vector<double> y) { e.fit(X, y).classes(); };

}  // namespace detail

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
  static constexpr bool classifies = detail::LearnsClasses<Estimator>;
  /// Whether it takes steps on its coefficients, and so can read them in place.
  static constexpr bool takes_steps = detail::FollowsGradients<Estimator> || std::same_as<Estimator, Perceptron>;
  using Target = std::conditional_t<classifies, Label, double>;

 public:
  explicit OnlineLearner(Estimator estimator, OnlineOptions options = {})
      : estimator_(std::move(estimator)), learner_(settings(), std::move(options)) {
    static_assert(!classifies, "a classifier needs its list of classes: OnlineLearner(estimator, classes)");
  }

  /// A batch need not show every class, so they are listed here.
  OnlineLearner(Estimator estimator, const std::vector<Label>& classes, OnlineOptions options = {})
    requires detail::LearnsClasses<Estimator>
      : estimator_(std::move(estimator)),
        classes_(detail::distinct_classes(classes)),
        learner_(settings(), std::move(options)) {}

  /// Learns from a batch. One that is rejected leaves the learner unchanged.
  template <DesignMatrix Data, class Y>
    requires(Targets<Y> || Labels<Y>)
  void update(const Data& X, const Y& y, const UpdateOptions& options = {}) {
    using namespace detail;
    const BatchRows rows(X);
    constexpr double rounding = std::numeric_limits<ScalarOf<Data>>::epsilon();
    learner_.update({rows, X.rows(), X.cols(), InputForm::of(X, options.offset), rounding}, encode(y, X.rows()),
                    options);
  }

  /// The same for one sample: a row, a column, a `SparseVector`, a `std::array` or a `std::span`. For a learner that
  /// follows gradients, and for the perceptron, it allocates nothing after the first call.
  template <detail::OneRow Row>
  void update_one(const Row& sample, const Target& y, const UpdateOptions& options = {}) {
    using namespace detail;
    const auto& x = as_eigen(sample);
    const Line line = line_of(x);
    constexpr double rounding = std::numeric_limits<ScalarOfRow<Row>>::epsilon();
    if (learner_.takes_one_row()) {
      learner_.input().check_levels(x);
      learner_.update_one(line, length_of(x), encode_one(y), options, rounding);
    } else {
      const SingleRow row(line, !Dense<std::remove_cvref_t<decltype(x)>>);
      learner_.update({row, 1, length_of(x), InputForm::of(x, options.offset), rounding},
                      encode(std::vector<Target>{y}, 1), options);
    }
  }

  /// What `model()` would predict. A learner that follows gradients, and the perceptron, read only the coefficients
  /// that the rows need. Before any update, they predict as their start does, or with scores of zero.
  template <DesignMatrix Data>
  [[nodiscard]] auto predict(const Data& X, const PredictOptions& options = {}) const {
    if constexpr (!takes_steps) {
      return model().predict(X, options);
    } else {
      const detail::Matrix Z = scores(X, options);
      std::conditional_t<classifies, std::vector<Label>, Eigen::VectorX<Scalar>> all(Z.rows());
      for (Eigen::Index i = 0; i < Z.rows(); ++i) all[i] = prediction([&](Eigen::Index k) { return Z(i, k); });
      return all;
    }
  }

  /// The same for one sample. Those learners allocate nothing after a thread's first call, and give a label as a
  /// reference.
  template <detail::OneRow Row>
  [[nodiscard]] decltype(auto) predict_one(const Row& sample, const PredictOptions& options = {}) const {
    const auto& x = detail::as_eigen(sample);
    if constexpr (takes_steps) {
      learner_.check_query(1, detail::length_of(x), options.offset);
      learner_.input().check_levels(x);
      const detail::Line line = detail::line_of(x);
      const double offset = options.offset.size() > 0 ? options.offset[0] : 0.0;
      return prediction([&](Eigen::Index k) { return learner_.score(line, k, offset); });
    } else {
      return Label(model().predict_one(x, options));
    }
  }

  /// With a row for each of `X`. A `std::array`, a `std::span` or a column vector is one sample.
  template <detail::OneRow Data>
    requires classifies
  [[nodiscard]] Eigen::MatrixX<Scalar> predict_proba(const Data& data, const PredictOptions& options = {}) const {
    const auto of_rows = [&](const auto& X) -> Eigen::MatrixX<Scalar> {
      if constexpr (takes_steps)
        return detail::probabilities(learner_.link(), scores(X, options)).template cast<Scalar>();
      else
        return model().predict_proba(X, options);
    };
    const auto& X = detail::as_eigen(data);
    const bool is_one = X.cols() == 1 && inputs() != 1;
    return is_one ? detail::with_batch_of(X, of_rows) : of_rows(X);
  }

  /// The number of features; zero before the first update.
  [[nodiscard]] Eigen::Index inputs() const { return learner_.features(); }

  /// A copy of the current model, which costs O(p). After a blow-up it is an earlier one, with status `diverged`.
  [[nodiscard]] auto model() const {
    using namespace detail;
    Solution solution = learner_.solution();
    if constexpr (requires { estimator_.lambda.is_given; }) {
      if (!estimator_.lambda.is_given)
        solution.report.settings.push_back({.name = "lambda", .values = {estimator_.lambda}, .source = "assumed"});
    }
    if constexpr (!classifies) {
      return make_regressor<LinearRegressor<Scalar>>(std::move(solution), learner_.link(),
                                                     Access::statement(estimator_).given(learner_.input()).origin());
    } else if constexpr (std::same_as<Estimator, BayesianLogisticRegression<>>) {
      LinearPosterior posterior(flat(solution.parameters), learner_.state().posterior_root());
      return BayesianClassifier<Scalar, Label>(classifier(std::move(solution)), std::move(posterior));
    } else {
      return classifier(std::move(solution));
    }
  }

  /// The mean over all rows so far of the loss on each before it was learnt, without the penalty. For the
  /// perceptron it is the share of mistakes.
  [[nodiscard]] double average_loss() const
    requires takes_steps
  {
    return learner_.state().average_loss();
  }

  /// `average_loss()` less that of the best single model within the constraint, in hindsight. The learner keeps no
  /// rows, so pass all that it has seen.
  template <DesignMatrix Data, class Y>
  [[nodiscard]] double average_regret(const Data& X, const Y& y, const UpdateOptions& options = {}) const
    requires detail::FollowsGradients<Estimator>
  {
    using namespace detail;
    const double suffered = average_loss();
    if (X.rows() != learner_.rows()) reject("X has ", X.rows(), " rows but the learner has seen ", learner_.rows());
    const FitOptions hindsight =
        learner_.hindsight_options(X.cols(), InputForm::of(X, options.offset), encode(y, X.rows()), options);
    const auto best = [&](const auto& statement) {
      return best_loss(statement, learner_.options().constraint, X, y, hindsight);
    };
    return suffered - Access::with_statement(estimator_, best);
  }

 private:
  friend detail::Access;

  /// For `archive` to fill.
  explicit OnlineLearner(detail::ByName /*blank*/) : estimator_{} {}

  static void archive(auto& self, auto& archive) {
    archive.settings("estimator", self.estimator_).settings("classes", self.classes_);
    archive.require((classifies ? self.classes_.size() > 1 : self.classes_.empty()) &&
                    detail::strictly_increase(self.classes_));
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(self)>>) self.learner_ = {self.settings(), {}};
    detail::Learner::archive(self.learner_, archive);
  }

  [[nodiscard]] detail::LearnerSettings settings() const {
    detail::LearnerSettings erased = detail::learner_settings(estimator_);
    erased.has_idle_settings = detail::has_idle_settings(estimator_);
    for (Eigen::Index k = 0; k < std::ssize(classes_); ++k)
      erased.class_names.push_back(detail::describe_label<Label>(classes_[k], k));
    return erased;
  }

  template <class Y>
  [[nodiscard]] Eigen::VectorXd encode(const Y& y, Eigen::Index rows) const {
    if constexpr (classifies) {
      static_assert(std::same_as<detail::LabelOf<Y>, Label>, "the labels must have the type of the learner's classes");
      detail::check_rows("y", static_cast<Eigen::Index>(y.size()), rows);
      return detail::class_codes(detail::label_list(y), classes_);
    } else {
      const detail::Matrix targets = detail::checked_targets(y, rows);
      detail::check_one_output(targets, "an online learner has");
      return targets;
    }
  }

  [[nodiscard]] double encode_one(const Target& y) const {
    if constexpr (classifies) {
      if constexpr (std::floating_point<Label>) detail::check_finite("y", y);
      const auto found = std::lower_bound(classes_.begin(), classes_.end(), y);
      if (found == classes_.end() || y < *found)
        detail::reject("the label ", detail::describe_label<Label>(y, learner_.rows()), " is not one of the classes");
      return static_cast<double>(found - classes_.begin());
    } else {
      return y;
    }
  }

  template <DesignMatrix Data>
  [[nodiscard]] detail::Matrix scores(const Data& X, const PredictOptions& options) const {
    learner_.check_query(X.rows(), X.cols(), options.offset);
    learner_.input().check_levels(X);
    if (X.rows() == 0) return detail::Matrix(0, learner_.columns());
    return learner_.scores(detail::BatchRows(X), X.rows(), options.offset);
  }

  [[nodiscard]] decltype(auto) prediction(const auto& score_of) const {
    if constexpr (classifies) {
      double cutoff = 0;
      if constexpr (requires { estimator_.threshold; })
        cutoff = estimator_.threshold == 0.5 ? 0.0 : std::log(estimator_.threshold / (1 - estimator_.threshold));
      return classes_[detail::winning_class(score_of, learner_.columns(), cutoff)];
    } else {
      const auto mean = static_cast<Scalar>(detail::mean_at(learner_.link(), score_of(0)));
      if (!std::isfinite(mean)) detail::reject("the prediction overflows");
      return Scalar{mean};
    }
  }

  [[nodiscard]] auto classifier(detail::Solution solution) const {
    auto linear = detail::make_classifier<Scalar>(classes_, std::move(solution), learner_.link(), {learner_.input()});
    if constexpr (requires { estimator_.threshold; }) linear = linear.with_threshold(estimator_.threshold);
    return linear;
  }

  Estimator estimator_;
  std::vector<Label> classes_;
  detail::Learner learner_;
};

template <class Estimator, class Label>
OnlineLearner(Estimator, std::vector<Label>, OnlineOptions = {}) -> OnlineLearner<Estimator, double, Label>;
template <class Estimator, std::convertible_to<std::string> Text>
OnlineLearner(Estimator, std::initializer_list<Text>, OnlineOptions = {})
    -> OnlineLearner<Estimator, double, std::string>;

}  // namespace ridgeline
