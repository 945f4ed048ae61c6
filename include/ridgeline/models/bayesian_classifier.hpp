#pragma once

#include <ridgeline/models/linear_classifier.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline {
namespace detail {

/// The score whose logistic function is about the mean of that function over a normal score (MacKay, 1992).
inline double moderated_score(double mean, double variance) {
  return mean / std::sqrt(1 + std::numbers::pi / 8 * variance);
}

/// The mean of the two classes' probabilities over draws of each score.
Matrix sampled_probabilities(const Marginal<double>& scores, int draws, std::uint64_t seed);

}  // namespace detail

/// A two-class logistic model with a Gaussian posterior. Its coefficients are those of the mode. Its probabilities
/// allow for the posterior's spread, so they are nearer one half far from the data; a threshold applies to them.
template <std::floating_point Scalar, class Label>
class BayesianClassifier : public LinearClassifier<Scalar, Label> {
 public:
  using Linear = LinearClassifier<Scalar, Label>;
  using typename Linear::Matrix;

  BayesianClassifier() = default;

  BayesianClassifier(Linear mode, LinearPosterior posterior)
      : Linear(std::move(mode)), posterior_(std::move(posterior)) {
    if (this->link() != Link::logistic || posterior_.mean().size() != this->coef().rows() + 1) {
      detail::reject("the posterior does not suit a logistic model of ", this->coef().rows(), " features");
    }
  }

  [[nodiscard]] const LinearPosterior& posterior() const& { return posterior_; }
  [[nodiscard]] LinearPosterior posterior() && { return std::move(posterior_); }
  /// The model that takes the mode for the truth.
  [[nodiscard]] Linear plug_in() const { return *this; }

  [[nodiscard]] BayesianClassifier with_threshold(double threshold) const {
    return {Linear::with_threshold(threshold), posterior_};
  }

  template <DesignMatrix Data>
  [[nodiscard]] std::vector<Label> predict(const Data& X, const PredictOptions& options = {}) const {
    return follows_mode() ? Linear::predict(X, options) : this->decide_rows(moderated_scores(X, options));
  }

  template <detail::OneRow Row>
  [[nodiscard]] decltype(auto) predict_one(const Row& sample, const PredictOptions& options = {}) const& {
    const auto& x = detail::as_eigen(sample);
    if (follows_mode()) return Linear::predict_one(x, options);
    this->origin().input.check_levels(x);
    const double offset = detail::offset_of_one(this->origin().input, options.offset, 1);
    const Eigen::MatrixXd& root = posterior_.root();
    const Eigen::Index p = this->inputs();
    const double mean = detail::linear_score(x, posterior_.mean().head(p), 0, posterior_.mean()[p] + offset);
    double variance = 0;
    for (Eigen::Index k = 0; k < root.cols(); ++k) {
      variance += std::pow(detail::linear_score(x, root.topRows(p), k, root(p, k)), 2);
    }
    if (!std::isfinite(variance)) detail::reject("the variance of x's score overflows");
    return this->decide([&](Eigen::Index) { return detail::moderated_score(mean, variance); });
  }

  /// A temporary model gives a copy.
  template <detail::OneRow Row>
  [[nodiscard]] Label predict_one(const Row& sample, const PredictOptions& options = {}) const&& {
    return predict_one(sample, options);
  }

  /// Of the score.
  template <DesignMatrix Data>
  [[nodiscard]] Marginal<Scalar> predict_marginal(const Data& X, const PredictOptions& options = {}) const {
    const auto [mean, variance] = marginal(X, options);
    return {detail::as_result<Eigen::VectorX<Scalar>>(mean), detail::as_result<Eigen::VectorX<Scalar>>(variance)};
  }

  /// By the probit approximation: the logistic function of  mean / sqrt(1 + pi variance / 8)  (MacKay, 1992).
  template <DesignMatrix Data>
  [[nodiscard]] Matrix predict_proba(const Data& X, const PredictOptions& options = {}) const {
    return detail::converted<Matrix>(detail::probabilities(Link::logistic, moderated_scores(X, options)));
  }

  template <DesignMatrix Data>
  [[nodiscard]] Matrix predict_log_proba(const Data& X, const PredictOptions& options = {}) const {
    return detail::converted<Matrix>(detail::log_probabilities(Link::logistic, moderated_scores(X, options)));
  }

  /// By the mean over `draws` draws of each score.
  template <DesignMatrix Data>
  [[nodiscard]] Matrix predict_proba_sampled(const Data& X, int draws = 1000, std::uint64_t seed = 0,
                                             const PredictOptions& options = {}) const {
    return detail::converted<Matrix>(detail::sampled_probabilities(marginal(X, options), draws, seed));
  }

 private:
  /// The spread shrinks a score and keeps its sign, so it changes no label at a threshold of one half.
  [[nodiscard]] bool follows_mode() const { return this->threshold() == 0.5; }

  template <DesignMatrix Data>
  [[nodiscard]] Marginal<double> marginal(const Data& X, const PredictOptions& options) const {
    detail::check_input(*this, X, options.offset);
    return posterior_.predict_marginal(X, options);
  }

  template <DesignMatrix Data>
  [[nodiscard]] detail::Matrix moderated_scores(const Data& X, const PredictOptions& options) const {
    const auto [mean, variance] = marginal(X, options);
    detail::Matrix scores(mean.size(), 1);
    for (Eigen::Index i = 0; i < mean.size(); ++i) scores(i) = detail::moderated_score(mean[i], variance[i]);
    return scores;
  }

  LinearPosterior posterior_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/posterior/bayesian_classifier.ipp>
#endif
