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
  check("learner_bayesian", rl::OnlineLearner(rl::BayesianLinearRegression{.lambda = 1, .noise = 1}), data.X);
  check("learner_process",
        rl::OnlineLearner(rl::GaussianProcess{.kernel = rl::GaussianKernel{.length_scale = 1}, .noise = 1e-2}), data.X);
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

TEST_CASE("the settings of each loss, penalty, optimizer and estimator come back from a file of version 2") {
  const MatrixXd X{{1, 0}, {0, 2}, {1, 1}, {2, 1}, {0, 1}, {3, 0}};
  const VectorXd y{{1, 2, 2, 1, 2, 1}};
  const auto check = [&]<class Learner>(const std::string& name, Learner learner) {
    CAPTURE(name);
    for (Index i = 0; i < 4; ++i) learner.update_one(X.row(i), y[i]);
    auto old = test::saved_in_version(2, "learner_" + name, learner);
    const auto settings = [](const std::string& text) { return text.substr(0, text.find("\"state\"")); };
    CHECK(settings(rl::to_json(old)) == settings(rl::to_json(learner)));
    for (Learner* each : {&learner, &old}) {
      for (Index i = 4; i < 6; ++i) each->update_one(X.row(i), y[i]);
    }
    CHECK(test::error(test::parameters(old.model()), test::parameters(learner.model())) < 1e-6);
  };
  const auto linear = [&](const std::string& name, const auto& loss, const auto& penalty, const auto& optimizer) {
    check(name, rl::OnlineLearner(rl::LinearEstimator{.loss = loss, .penalty = penalty, .optimizer = optimizer}));
  };
  const rl::ElasticNetPenalty none;
  const rl::ElasticNetPenalty bounded{
      .lambda = 0.1, .l1_ratio = 0.5, .penalty_factors = VectorXd{{1, 2}}, .lower = VectorXd{{0, -1}}};
  const rl::GroupLassoPenalty grouped{.lambda = 0.1, .groups = Eigen::VectorXi{{0, 0}}};
  linear("huber", rl::HuberLoss{.delta = 0.5}, bounded, rl::Auto{});
  linear("quantile", rl::QuantileLoss{.quantile = 0.8}, grouped, rl::SGD{.schedule = rl::Schedule::inverse(3)});
  linear("tweedie", rl::TweedieLoss{.power = 1.2}, none, rl::Momentum{.nesterov = true});
  linear("negative_binomial", rl::NegativeBinomialLoss{.theta = 3}, none, rl::RMSProp{.decay = 0.8});
  const std::vector<double> classes{1, 2};
  check("lasso", rl::OnlineLearner(rl::Lasso{.lambda = 0.1}));
  check("elastic_net", rl::OnlineLearner(rl::ElasticNet{.lambda = 0.1}));
  check("svm", rl::OnlineLearner(rl::LinearSVM{.lambda = 1e-4, .loss = rl::SVMLoss::squared_hinge}, classes));
  check("softmax", rl::OnlineLearner(rl::SoftmaxRegression{.lambda = 1e-4}, classes));
  check("sparsemax", rl::OnlineLearner(rl::SparsemaxRegression{.lambda = 1e-4}, classes));
  check("binomial_bayes", rl::OnlineLearner(rl::BinomialNaiveBayes{.trials = 3}, classes));
  check("poisson_bayes", rl::OnlineLearner(rl::PoissonNaiveBayes{}, classes));
  check("exponential_bayes", rl::OnlineLearner(rl::ExponentialNaiveBayes{}, classes));
}

namespace {

/// The squared loss, with another weight for each sign of the residual.
struct LopsidedLoss {
  double above = 1;
  double below = 1;

  static void list_settings(auto& self, auto& list) { list("above", self.above)("below", self.below); }

  [[nodiscard]] auto value(const auto& score, const auto& target) const {
    return (derivative(score, target) * (score - target) / 2).eval();
  }
  [[nodiscard]] auto derivative(const auto& score, const auto& target) const {
    return (above * (score - target).max(0.0) + below * (score - target).min(0.0)).eval();
  }
};

/// An L2 penalty around other values than zero.
struct CentredPenalty {
  double strength = 0;
  std::vector<double> centres{};

  static void list_settings(auto& self, auto& list) { list("strength", self.strength)("centres", self.centres); }

  [[nodiscard]] double value(const MatrixXd& W) const {
    double sum = 0;
    for (Index j = 0; j < W.rows(); ++j) sum += strength * (W(j, 0) - centres[j]) * (W(j, 0) - centres[j]) / 2;
    return sum;
  }
  void prox(MatrixXd& W, double step) const {
    for (Index j = 0; j < W.rows(); ++j) W(j, 0) = (W(j, 0) + step * strength * centres[j]) / (1 + step * strength);
  }
};

struct ForgetfulPenalty {
  VectorXd unlisted{};
  double listed = 0;

  static void list_settings(auto& self, auto& list) { list("listed", self.listed); }
  static double value(const MatrixXd& /*W*/) { return 0; }
  static void prox(MatrixXd& /*W*/, double /*step*/) {}
};

struct ScaledLoss : rl::SquaredLoss {
  double scale = 1;

  static void list_settings(auto& self, auto& list) { list("scale", self.scale); }
};

/// It inherits a list that lacks its own member.
struct ExtendedPenalty : CentredPenalty {
  double unlisted = 0;
};

}  // namespace

TEST_CASE("a learner's file keeps the settings that a user's loss and penalty list, and needs them all") {
  const auto [X, y] = test::regression_data(12, 2, 1);
  const CentredPenalty penalty{.strength = 0.5, .centres = {1, -2}};
  rl::OnlineLearner learner(
      rl::LinearEstimator{.loss = LopsidedLoss{.above = 3, .below = 0.5}, .penalty = penalty, .optimizer = rl::SGD{}});
  learner.update(X, y);
  const std::string text = rl::to_json(learner);
  CHECK(text.find(R"("loss":{"above":3.0,"below":0.5},"penalty":{"strength":0.5,"centres":[1.0,-2.0]})") != text.npos);
  auto resumed = rl::parse_model<decltype(learner)>(text);
  learner.update(X, y);
  resumed.update(X, y);
  CHECK(resumed.model().coef() == learner.model().coef());

  CHECK_NOTHROW(rl::to_json(rl::OnlineLearner(rl::LinearEstimator{.loss = ScaledLoss{}})));
  const rl::OnlineLearner forgetful(rl::LinearEstimator{.penalty = ForgetfulPenalty{}, .optimizer = rl::SGD{}});
  CHECK_REJECTS(rl::to_json(forgetful), "leaves out a member");
  const rl::OnlineLearner extended(rl::LinearEstimator{.penalty = ExtendedPenalty{}, .optimizer = rl::SGD{}});
  CHECK_REJECTS(rl::to_json(extended), "leaves out a member");
}
