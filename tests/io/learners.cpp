#include <ridgeline/io/model_file.hpp>
#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

TEST_CASE("a learner that was saved goes on bit for bit") {
  const test::Data data = test::binary_data(60, 4, 1, 0.6);
  const test::Csr S = data.X.cwiseAbs().sparseView();
  const auto check = [&]<class Learner>(Learner learner, const auto& X) {
    const auto learn = [&](Learner& which, Index from, Index to) {
      for (Index i = from; i < to; ++i) which.update_one(X.row(i), data.y[i]);
    };
    learner = rl::parse_model<Learner>(rl::to_json(learner));
    learn(learner, 0, 37);
    auto resumed = rl::parse_model<Learner>(rl::to_json(learner));
    learn(learner, 37, 60);
    learn(resumed, 37, 60);
    CHECK(rl::to_json(resumed.model()) == rl::to_json(learner.model()));
    CHECK(rl::to_json(resumed) == rl::to_json(learner));
  };
  const std::vector<double> classes{0, 1};
  check(rl::RecursiveLeastSquares<4>({.forgetting = 0.9}), data.X);
  check(rl::RecursiveLeastSquares<Eigen::Dynamic, float>({.features = 4, .window = 9}), data.X);
  check(rl::OnlineLearner(rl::Ridge{.lambda = 3}), data.X);
  check(rl::OnlineLearner(rl::Ridge{}, {.constraint = rl::Constraint::simplex()}), data.X);
  check(rl::OnlineLearner(rl::LogisticRegression{.class_weights = rl::ClassWeights::balanced()}, classes), S);
  check(rl::OnlineLearner(rl::LogisticRegression{.l1_ratio = 0.5, .optimizer = rl::SGD{}}, classes), S);
  check(rl::OnlineLearner(rl::LogisticRegression{.optimizer = rl::AdaGrad{}}, classes), S);
  check(rl::OnlineLearner(rl::LogisticRegression{.optimizer = rl::Adam{}}, classes), data.X);
  check(rl::OnlineLearner(rl::Perceptron{}, classes), S);
  check(rl::OnlineLearner(rl::MultinomialNaiveBayes{}, classes), S);
  check(rl::OnlineLearner(rl::LinearDiscriminant{}, classes), data.X);
  check(rl::OnlineLearner(rl::BayesianLogisticRegression{}, classes), data.X);
  check(rl::OnlineLearner(rl::BayesianLinearRegression{.tune = false}), data.X);
}

TEST_CASE("learners and hashers in files of format version 2 open") {
  const auto path = [](const std::string& name) { return test::source_file("tests/data/models/version_2/" + name); };
  // Both have seen y = 2 x + 1 at x = 0, 1, ..., 7.
  auto filter = rl::load<rl::RecursiveLeastSquares<1>>(path("recursive.json"));
  auto learner = rl::load<rl::OnlineLearner<rl::LeastSquares<>>>(path("learner.json"));
  filter.update_one(std::array{8.0}, 17);
  learner.update_one(std::array{8.0}, 17);
  CHECK(test::error(filter.predict_one(std::array{9.0}), 19) < 1e-12);
  CHECK(test::error(learner.predict_one(std::array{7.0}), 15) < 0.1);
  CHECK(rl::load<rl::FeatureHasher>(path("hashing.json")).seed == 3);
  std::string text = rl::to_json(learner);
  text.replace(text.find("\"levels\":[]"), 11, "\"levels\":[9]");
  CHECK_UNREADABLE(rl::parse_model<decltype(learner)>(text), "inconsistent");
  CHECK_UNREADABLE(rl::load<rl::RecursiveLeastSquares<2>>(path("recursive.json")), "features");
}
