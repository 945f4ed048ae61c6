#include <ridgeline/models/bayesian_classifier.hpp>
#include <ridgeline/models/bayesian_regressor.hpp>
#include <ridgeline/models/interval_regressor.hpp>

#include "support/test.hpp"

TEST_CASE("a variance or a draw that overflows is refused, though the mean is finite") {
  // At x the score has mean x and variance x^2 + 1.
  const rl::LinearPosterior posterior(Eigen::Vector2d(1, 0), MatrixXd::Identity(2, 2));
  const auto rows = [](double x) { return MatrixXd{{1.0}, {x}}; };
  const char* const overflows = "the result for row 1 overflows";
  CHECK(test::error(posterior.predict_marginal(rows(1e150)).variance, Eigen::Vector2d(2, 1e300)) < 1e-15);
  CHECK_REJECTS(posterior.predict_marginal(rows(1e160)), overflows);

  const rl::IntervalRegressor intervals({VectorXd::Ones(1), 0.0}, posterior, 1e308, 10);
  CHECK_REJECTS(intervals.predict_interval(rows(1e160)), overflows);
  CHECK_REJECTS(intervals.predict_interval(rows(1e154)), overflows);
  CHECK_REJECTS(rl::BayesianRegressor<float>(posterior, 1, 1).sample(rows(1e50), 1), overflows);

  const rl::BayesianClassifier<float, int> classifier(
      {{0, 1}, Eigen::MatrixXf::Ones(1, 1), Eigen::VectorXf::Zero(1), rl::Link::logistic}, posterior);
  CHECK_REJECTS(classifier.predict_marginal(rows(1e30)), overflows);
  CHECK_REJECTS(classifier.predict_proba(rows(1e160)), overflows);
  CHECK_REJECTS(classifier.with_threshold(0.6).predict_one(rows(1e160).row(1)), "the variance of x's score overflows");
}
