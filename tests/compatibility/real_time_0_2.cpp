// The names that release 0.2 adds for real-time loops, with the order of their fields.

#include <ridgeline/features/feature_hasher.hpp>
#include <ridgeline/online/recursive_least_squares.hpp>
#include <ridgeline/ridgeline.hpp>

#include "release_0_1.hpp"

namespace release_0_2 {

TEST_CASE("release 0.2: real time") {
  using release_0_1::use;
  const std::array x{1.0, 2.0};
  rl::RecursiveLeastSquares<2, float> filter(
      rl::RecursiveOptions{.features = 2, .lambda = 1, .forgetting = 1, .window = 0, .fit_intercept = true});
  filter.update_one(x, 3);
  CHECK(filter.predict_one(std::span(x)) == 3);
  use(filter.coef(), filter.intercept(), filter.variance(x, rl::Noise::included), filter.inputs(), filter.model());

  const rl::FeatureHasher hasher{.features = 8, .seed = 1};
  use(hasher.fit(rl::Names{"a"}), hasher.inputs(), hasher.outputs(), hasher.names());
  rl::OnlineLearner learner(rl::LogisticRegression{}, rl::Names{"no", "yes"});
  learner.update_one(hasher.transform_one("a b"), "yes", {.weights = VectorXd::Ones(1)});
  CHECK(learner.predict_one(hasher.transform_one("a")) == "yes");
  use(learner.predict(hasher.transform(rl::Names{"a"})), learner.predict_proba(hasher.transform_one("a")),
      learner.inputs());

  const auto slope = [](const VectorXd& at, VectorXd& gradient) { return gradient.setOnes().dot(at); };
  const VectorXd one = VectorXd::Ones(2);
  CHECK(rl::minimize(slope, one, rl::LBFGS{}, {.lower = -one, .upper = one, .on_iteration = {}}).x == -one);
}

}  // namespace release_0_2
