#include <ridgeline/io/model_file.hpp>
#include <ridgeline/ridgeline.hpp>

#include "saved.hpp"

TEST_CASE("a learner that was saved goes on bit for bit, and so does its file of version 2") {
  const test::Data data = test::binary_data(24, 4, 1, 0.6);
  const test::Csr S = data.X.cwiseAbs().sparseView();
  const auto check = [&]<class Learner>(const std::string& name, Learner learner, const auto& X) {
    CAPTURE(name);
    const auto learn = [&](Learner& which, Index from, Index to) {
      for (Index i = from; i < to; ++i) which.update_one(X.row(i), data.y[i]);
    };
    learner = rl::parse_model<Learner>(rl::to_json(learner));
    learn(learner, 0, 14);
    auto resumed = rl::parse_model<Learner>(rl::to_json(learner));
    auto old = test::saved_in_version(2, name, learner);
    learn(old, 14, 24);
    learn(learner, 14, 24);
    if constexpr (requires { learner.model().coef(); })
      CHECK(test::error(test::parameters(old.model()), test::parameters(learner.model())) < 1e-6);
    else
      CHECK(test::error(old.predict(X), learner.predict(X)) < 1e-6);
    learn(resumed, 14, 24);
    CHECK(rl::to_json(resumed.model()) == rl::to_json(learner.model()));
    CHECK(rl::to_json(resumed) == rl::to_json(learner));
  };
  const std::vector<double> classes{0, 1};
  check("recursive_forgetting", rl::RecursiveLeastSquares<4>({.forgetting = 0.9}), data.X);
  check("recursive_window", rl::RecursiveLeastSquares<Eigen::Dynamic, float>({.features = 4, .window = 9}), data.X);
  check("learner_ridge", rl::OnlineLearner(rl::Ridge{.lambda = 3}), data.X);
  check("learner_constrained", rl::OnlineLearner(rl::Ridge{}, {.constraint = rl::Constraint::simplex()}), data.X);
  check("learner_balanced",
        rl::OnlineLearner(rl::LogisticRegression{.class_weights = rl::ClassWeights::balanced()}, classes), S);
  check("learner_sgd", rl::OnlineLearner(rl::LogisticRegression{.l1_ratio = 0.5, .optimizer = rl::SGD{}}, classes), S);
  check("learner_adagrad", rl::OnlineLearner(rl::LogisticRegression{.optimizer = rl::AdaGrad{}}, classes), S);
  check("learner_adam", rl::OnlineLearner(rl::LogisticRegression{.optimizer = rl::Adam{}}, classes), data.X);
  check("learner_perceptron", rl::OnlineLearner(rl::Perceptron{}, classes), S);
  check("learner_naive_bayes", rl::OnlineLearner(rl::MultinomialNaiveBayes{}, classes), S);
  check("learner_discriminant", rl::OnlineLearner(rl::LinearDiscriminant{}, classes), data.X);
  check("learner_laplace", rl::OnlineLearner(rl::BayesianLogisticRegression{}, classes), data.X);
  check("learner_bayesian", rl::OnlineLearner(rl::BayesianLinearRegression{.tune = false}), data.X);
  check("learner_process", rl::OnlineLearner(rl::GaussianProcess{}), data.X);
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
