#include <ridgeline/ridgeline.hpp>

#include "support/allocations.hpp"
#include "support/test.hpp"

namespace {

template <class Learner>
auto fed(Learner learner, const test::Data& data, Index chunk) {
  for (Index first = 0; first < data.y.size(); first += chunk) {
    learner.update(MatrixXd(data.X.middleRows(first, chunk)), VectorXd(data.y.segment(first, chunk)));
  }
  return learner;
}

const std::vector<double> two_classes{0, 1};
const std::vector<double> three_classes{2, 0, 1};

}  // namespace

TEST_CASE("updates in chunks equal one unshuffled epoch") {
  const test::Data numbers = test::regression_data(120, 4, 1);
  const test::Data two = test::binary_data(120, 4, 1);
  const test::Data three = test::multiclass_data(120, 4, 3, 1);
  const auto check = [](const auto& estimator, const test::Data& data, const auto&... classes) {
    const auto online = fed(rl::OnlineLearner(estimator, classes...), data, 8).model();
    CAPTURE(online.report().solver);
    CHECK(test::error(test::parameters(online), test::parameters(estimator.fit(data.X, data.y))) < 1e-12);
  };
  const rl::SGD sgd{.epochs = 1, .schedule = rl::Schedule::inverse_sqrt(), .average = true, .shuffle = false};
  const rl::Adam adam{.batch_size = 4, .epochs = 1, .shuffle = false};
  check(rl::Lasso{.lambda = 0.1, .optimizer = sgd}, numbers);
  check(rl::LogisticRegression{.class_weights = {1.0, 1.0}, .optimizer = adam}, two, two_classes);
  check(rl::SoftmaxRegression{.optimizer = adam}, three, three_classes);
  check(rl::SparsemaxRegression{.optimizer = sgd}, three, three_classes);
  check(rl::LinearSVM{.optimizer = sgd}, three, three_classes);
  check(rl::Perceptron{.epochs = 1, .average = true, .shuffle = false}, three, three_classes);
  check(rl::LinearDiscriminant{.lambda = 2}, three, three_classes);
  check(rl::PoissonNaiveBayes{}, {three.X.cwiseAbs(), three.y}, three_classes);
}

TEST_CASE("a long stream brings the default learners near the batch fit") {
  const test::Data numbers = test::regression_data(20000, 3, 2);
  const rl::Ridge<> ridge{.lambda = 4000};
  CHECK(test::error(test::parameters(fed(rl::OnlineLearner(ridge), numbers, 500).model()),
                    test::parameters(ridge.fit(numbers.X, numbers.y))) < 0.1);
  const test::Data two = test::binary_data(3000, 3, 2);
  const rl::BayesianLogisticRegression<> bayes;
  const rl::LinearPosterior online = fed(rl::OnlineLearner(bayes, two_classes), two, 100).model().posterior();
  const rl::LinearPosterior batch = bayes.fit(two.X, two.y).posterior();
  CHECK(test::error(online.mean(), batch.mean()) < 0.03);
  CHECK(test::error(online.covariance(), batch.covariance()) < 0.05);
}

TEST_CASE("a rejected batch leaves a learner unchanged") {
  const test::Data data = test::binary_data(40, 3, 3);
  const rl::LogisticRegression estimator{.class_weights = rl::ClassWeights::balanced(), .optimizer = rl::Adam{}};
  rl::OnlineLearner learner(estimator, two_classes);
  MatrixXd bad = data.X;
  bad(39, 2) = test::nan;
  VectorXd unknown = data.y;
  unknown[39] = 5;
  CHECK_REJECTS(learner.model(), "no rows yet");
  for (int round = 0; round < 2; ++round) {
    CHECK_REJECTS(learner.update(bad, data.y), "X(39, 2) is NaN");
    CHECK_REJECTS(learner.update(data.X, unknown), "y(39) is not one of the classes");
    CHECK_REJECTS(learner.update(data.X, data.y, {.weights = -data.y}), "weights");
    learner.update(data.X, data.y);
    CHECK_REJECTS(learner.update(MatrixXd(data.X.leftCols(2)), data.y), "X has 2 columns");
  }
  CHECK(learner.model().coef() ==
        fed(fed(rl::OnlineLearner(estimator, two_classes), data, 40), data, 40).model().coef());
}

TEST_CASE("projected online gradient descent keeps to its set and to Zinkevich's bound") {
  const Index n = GENERATE(200, 3200);
  test::Data data = test::regression_data(n, 4, 4);
  data.X.rowwise().normalize();  // so that a gradient is at most 1 long
  const rl::LinearEstimator estimator{
      .loss = rl::AbsoluteLoss{},
      .fit_intercept = false,
      .optimizer = rl::SGD{.learning_rate = 2, .schedule = rl::Schedule::inverse_sqrt()}};
  for (const auto& set : {rl::Constraint::ball(1), rl::Constraint::box(-0.5, 0.5), rl::Constraint::simplex()}) {
    const auto learner = fed(rl::OnlineLearner(estimator, {.constraint = set}), data, 50);
    MatrixXd projected = learner.model().coef();
    set.prox(projected, 1.0);
    CHECK(test::error(projected, learner.model().coef()) < 1e-14);
    const double regret = learner.average_regret(data.X, data.y);
    CHECK((regret > 0 && regret < 1.5 * 2 / std::sqrt(n)));  // each set's diameter is at most 2
  }
}

TEST_CASE("regret compares the losses before each step with the best fixed model's") {
  rl::OnlineLearner learner(rl::LeastSquares{.fit_intercept = false, .optimizer = rl::SGD{.learning_rate = 0.5}});
  const MatrixXd X = MatrixXd::Ones(2, 1);
  const VectorXd y{{2, 4}};
  learner.update(X, y);
  CHECK(learner.average_loss() == (2 + 4.5) / 2);
  CHECK(test::error(learner.average_regret(X, y), 3.25 - 0.5) < 1e-14);
}

TEST_CASE("a learner that blows up says so, and keeps a finite model") {
  int warnings = 0;
  rl::OnlineLearner learner(rl::LeastSquares{.optimizer = rl::SGD{}}, {.warn = [&](std::string_view) { ++warnings; }});
  const MatrixXd X = VectorXd::LinSpaced(30, 100, 390);
  learner.update(X, VectorXd(2 * X));
  CHECK((warnings == 1 && learner.model().report().status == Status::diverged));
  CHECK_REJECTS(learner.update(X, VectorXd(2 * X)), "has diverged");
}

TEST_CASE("an update with a sparse row touches nothing as wide as X") {
  const test::Csr X = test::sparse_matrix(3, 1000000, 5, 1);
  const auto check = [&](const auto& method) {
    rl::OnlineLearner learner(rl::ElasticNet{.lambda = 1e-3, .optimizer = method});
    learner.update(X, VectorXd::Ones(3).eval());
    const auto used = test::allocations_in([&] { learner.update(X, VectorXd::Ones(3).eval()); });
    CHECK((!used || used->peak_bytes < 10000));
    CHECK((learner.model().coef().array() != 0).count() == 15);
  };
  check(rl::SGD{.average = true});
  check(rl::AdaGrad{});
}

TEST_CASE("a constraint that excludes zero does not make a learner look diverged") {
  const MatrixXd returns = 0.01 * test::Random(1).normal(1000, 3);
  rl::OnlineLearner learner(rl::LeastSquares{.fit_intercept = false}, {.constraint = rl::Constraint::simplex()});
  for (Index i = 0; i < returns.rows(); ++i) learner.update(returns.row(i), VectorXd::Zero(1));
  CHECK(learner.model().report().status == Status::completed);
  CHECK(test::error(learner.model().coef(), VectorXd::Constant(3, 1.0 / 3)) < 0.05);
}

TEST_CASE("a penalty that takes only one step learns online, or is refused before any step") {
  struct Shrinkage {
    static double value(const MatrixXd& W) { return W.squaredNorm() / 2; }
    static void prox(MatrixXd& W, double step) { W /= 1 + step; }
  };
  const auto [X, y] = test::regression_data(50, 3, 1);
  rl::OnlineLearner learner(rl::LinearEstimator{.penalty = Shrinkage{}});
  for (int epoch = 0; epoch < 400; ++epoch) learner.update(X, y);
  CHECK(test::error(learner.model().coef(), rl::Ridge{.lambda = 50}.fit(X, y).coef()) < 0.03);
  rl::OnlineLearner adaptive(rl::LinearEstimator{.penalty = Shrinkage{}, .optimizer = rl::AdaGrad{}});
  CHECK_REJECTS(adaptive.update(MatrixXd::Ones(1, 3), VectorXd::Ones(1)), "a matrix of steps");
}

TEST_CASE("regret needs the rows that were seen, and every class among them") {
  const auto [X, y] = test::binary_data(50, 3, 1);
  rl::OnlineLearner learner(rl::LinearSVM{}, std::vector<double>{0, 1, 2});
  learner.update(X, y);
  CHECK_REJECTS(learner.average_regret(X.topRows(3), y.head(3)), "the learner has seen 50");
  CHECK_REJECTS(learner.average_regret(X, y), "class");
}

TEST_CASE("an online learner says once that it has no use for epochs") {
  const auto [X, y] = test::regression_data(20, 2, 1);
  int warnings = 0;
  rl::OnlineLearner learner(rl::Ridge{.optimizer = rl::SGD{.epochs = 50}},
                            {.warn = [&](std::string_view) { ++warnings; }});
  learner.update(X, y);
  learner.update(X, y);
  CHECK(warnings == 1);
}
