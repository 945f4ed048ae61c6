#pragma once

#include <ridgeline/core/labels.hpp>
#include <ridgeline/engine/additive_state.hpp>
#include <ridgeline/models/cox_model.hpp>
#include <ridgeline/models/interval.hpp>
#include <ridgeline/views/as_mixed.hpp>

namespace ridgeline {

/// What the regressor and the classifier that `Additive` returns have in common. Its `terms()` are the linear ones. It
/// prints as a table, owns its data, and never changes.
///
/// A level of a random categorical that the fit did not have gets the effect 0, and the variance of a new draw.
class AdditiveModel : public CoefficientTable {
 public:
  AdditiveModel() = default;

  /// In the order in which they were asked for.
  [[nodiscard]] std::vector<SmoothEffect> smooths() const { return state_.smooths; }
  [[nodiscard]] std::vector<RandomEffect> random() const { return state_.random; }
  [[nodiscard]] const SmoothEffect& smooth(Eigen::Index place) const&;
  [[nodiscard]] const RandomEffect& random(Eigen::Index place) const&;
  [[nodiscard]] SmoothEffect smooth(Eigen::Index place) const&& { return smooth(place); }
  [[nodiscard]] RandomEffect random(Eigen::Index place) const&& { return random(place); }

  /// Twice the summed loss of the fitted rows.
  [[nodiscard]] double deviance() const { return state_.deviance; }
  /// The factor on the loss's `variance`. Under the squared loss it is the variance of the noise.
  [[nodiscard]] double dispersion() const { return state_.dispersion; }
  /// The observations less the effective degrees of freedom of all terms.
  [[nodiscard]] double residual_freedom() const { return state_.residual_freedom; }

  [[nodiscard]] Report report() const { return state_.report; }
  [[nodiscard]] Eigen::Index inputs() const;
  [[nodiscard]] Link link() const { return state_.link; }
  /// Whether it was fitted with an offset, and so refuses to predict without one.
  [[nodiscard]] bool needs_offset() const { return state_.origin.input.has_offset; }

  /// The scores that the link turns into means.
  template <DesignMatrix Data>
  [[nodiscard]] Eigen::VectorXd linear_predictor(const Data& X, const PredictOptions& options = {}) const {
    return scores(detail::as_mixed(X), options);
  }

  /// Those scores, and their variances. Only the squared loss has a noise to include.
  template <DesignMatrix Data>
  [[nodiscard]] Marginal<double> predict_marginal(const Data& X, Noise added = Noise::excluded,
                                                  const PredictOptions& options = {}) const {
    return marginal(detail::as_mixed(X), added, options);
  }

  /// Under the squared loss it is for a new observation of weight 1, or with `Noise::excluded` for the mean. Under any
  /// other it is for the mean, which for classes is the probability of the second.
  template <DesignMatrix Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level = 0.95, FromData<Noise> added = usual_noise,
                                          const PredictOptions& options = {}) const {
    return interval(detail::as_mixed(X), level, added, options);
  }

  template <DesignMatrix Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level, const PredictOptions& options) const {
    return interval(detail::as_mixed(X), level, usual_noise, options);
  }

  friend std::ostream& operator<<(std::ostream& out, const AdditiveModel& model);

 protected:
  explicit AdditiveModel(detail::AdditiveResult result)
      : CoefficientTable(std::move(result.table)), state_(std::move(result.state)) {}

  [[nodiscard]] Eigen::VectorXd scores(const MixedMatrix& X, const PredictOptions& options) const;
  [[nodiscard]] Eigen::VectorXd means(const MixedMatrix& X, const PredictOptions& options) const;
  [[nodiscard]] const Eigen::VectorXd& cuts() const { return state_.origin.own_values(); }

  /// A row, a column or a list as a matrix of one row.
  template <detail::OneRow Row>
  static MixedMatrix one_row(const Row& sample) {
    const auto& x = detail::as_eigen(sample);
    detail::length_of(x);
    const MixedMatrix X = detail::as_mixed(x);
    return X.rows() == 1 ? X : MixedMatrix(X.numbers().transpose(), {});
  }

 private:
  friend detail::Access;

  [[nodiscard]] const detail::AdditiveState& state() const { return state_; }
  [[nodiscard]] const detail::Origin& origin() const { return state_.origin; }

  [[nodiscard]] Marginal<double> marginal(const MixedMatrix& X, Noise added, const PredictOptions& options) const;
  [[nodiscard]] Interval interval(const MixedMatrix& X, double level, FromData<Noise> added,
                                  const PredictOptions& options) const;

  detail::AdditiveState state_;
};

/// What `Additive` returns for a regression loss.
class AdditiveRegressor : public AdditiveModel {
 public:
  AdditiveRegressor() = default;

  /// The mean of each row.
  template <DesignMatrix Data>
  [[nodiscard]] Eigen::VectorXd predict(const Data& X, const PredictOptions& options = {}) const {
    return means(detail::as_mixed(X), options);
  }

  template <detail::OneRow Row>
  [[nodiscard]] double predict_one(const Row& sample, const PredictOptions& options = {}) const {
    return means(one_row(sample), options)[0];
  }

 private:
  friend detail::Access;

  explicit AdditiveRegressor(detail::AdditiveResult result) : AdditiveModel(std::move(result)) {}
};

/// What `Additive` returns for `CoxLoss`.
using AdditiveCoxModel = SurvivalModel<AdditiveRegressor>;

/// What `Additive` returns for two classes, where a positive score means the second, and for ordered ones.
template <class Label>
class AdditiveClassifier : public AdditiveModel {
 public:
  AdditiveClassifier() = default;

  /// The labels, sorted, or under the ordinal link in their order.
  [[nodiscard]] const std::vector<Label>& classes() const& { return classes_; }
  [[nodiscard]] std::vector<Label> classes() && { return std::move(classes_); }
  /// Under that link, the scores at which each class gives way to the next.
  [[nodiscard]] Eigen::VectorXd thresholds() const { return cuts(); }

  template <DesignMatrix Data>
  [[nodiscard]] std::vector<Label> predict(const Data& X, const PredictOptions& options = {}) const {
    std::vector<Label> labels;
    for (const double score : linear_predictor(X, options))
      labels.push_back(classes_[link() == Link::ordinal ? detail::likeliest_rank(score, cuts()) : score > 0 ? 1 : 0]);
    return labels;
  }

  template <detail::OneRow Row>
  [[nodiscard]] Label predict_one(const Row& sample, const PredictOptions& options = {}) const {
    return predict(one_row(sample), options)[0];
  }

  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixXd decision_function(const Data& X, const PredictOptions& options = {}) const {
    return linear_predictor(X, options);
  }

  /// n x K, in the order of `classes()`.
  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixXd predict_proba(const Data& X, const PredictOptions& options = {}) const {
    return detail::probabilities(link(), linear_predictor(X, options), cuts());
  }

  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixXd predict_log_proba(const Data& X, const PredictOptions& options = {}) const {
    return detail::log_probabilities(link(), linear_predictor(X, options), cuts());
  }

  friend std::ostream& operator<<(std::ostream& out, const AdditiveClassifier& model) {
    return out << static_cast<const AdditiveModel&>(model)
               << detail::caption_of_scores(model.link(), detail::names_of_classes(model.classes_));
  }

 private:
  friend detail::Access;

  AdditiveClassifier(detail::AdditiveResult result, std::vector<Label> classes)
      : AdditiveModel(std::move(result)), classes_(std::move(classes)) {
    if (link() == Link::ordinal ? std::ssize(classes_) != cuts().size() + 1 || !detail::are_distinct(classes_)
                                : classes_.size() != 2 || !detail::strictly_increase(classes_))
      detail::reject("classes must be two distinct labels, sorted, or one more than there are thresholds");
  }

  std::vector<Label> classes_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/additive/additive_model.ipp>
#endif
