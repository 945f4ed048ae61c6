#pragma once

#include <numbers>
#include <ridgeline/models/linear_classifier.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline {

/// A two-class logistic model with a Gaussian posterior. Its coefficients and labels are those of the mode. Its
/// probabilities allow for the posterior's spread, so they are nearer one half far from the data.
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

  /// Of the score.
  template <DesignMatrix Data>
  [[nodiscard]] Marginal<Scalar> predict_marginal(const Data& X) const {
    const auto [mean, variance] = posterior_.marginal(X);
    return {mean.template cast<Scalar>(), variance.template cast<Scalar>()};
  }

  /// By the probit approximation: the logistic function of  mean / sqrt(1 + pi variance / 8)  (MacKay, 1992).
  template <DesignMatrix Data>
  [[nodiscard]] Matrix predict_proba(const Data& X) const {
    return detail::converted<Matrix>(detail::probabilities(Link::logistic, moderated_scores(X)));
  }

  template <DesignMatrix Data>
  [[nodiscard]] Matrix predict_log_proba(const Data& X) const {
    return detail::converted<Matrix>(detail::log_probabilities(Link::logistic, moderated_scores(X)));
  }

  /// By the mean over `draws` draws of each score.
  template <DesignMatrix Data>
  [[nodiscard]] Matrix predict_proba_sampled(const Data& X, int draws = 1000, std::uint64_t seed = 0) const {
    detail::check_at_least("draws", draws, 1);
    const auto [mean, variance] = posterior_.marginal(X);
    const detail::Vector deviation = variance.cwiseSqrt();
    detail::Random random(seed);
    detail::Matrix sum = detail::zeros(X.rows(), 2);
    for (int draw = 0; draw < draws && X.rows() > 0; ++draw) {
      const detail::Matrix scores = detail::to_matrix(detail::plus(mean, random.normal(), deviation), X.rows());
      detail::add_scaled(sum, 1.0 / draws, detail::probabilities(Link::logistic, scores));
    }
    return detail::converted<Matrix>(sum);
  }

 private:
  template <DesignMatrix Data>
  [[nodiscard]] detail::Matrix moderated_scores(const Data& X) const {
    const auto [mean, variance] = posterior_.marginal(X);
    return mean.array() / (1 + std::numbers::pi / 8 * variance.array()).sqrt();
  }

  LinearPosterior posterior_;
};

}  // namespace ridgeline
