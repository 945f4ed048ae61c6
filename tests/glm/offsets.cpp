#include "support/in_chunks.hpp"
#include "tables.hpp"

TEST_CASE("an offset is a column whose coefficient is held at 1") {
  const test::Portfolio data(200);
  const MatrixXd X = test::written_out(data.X);
  const Index p = X.cols();
  MatrixXd wider(200, p + 1);
  wider << X, data.offset;
  rl::ElasticNetPenalty held{.lambda = 0.02,
                             .penalty_factors = VectorXd::Ones(p + 1),
                             .lower = VectorXd::Constant(p + 1, -test::inf),
                             .upper = VectorXd::Constant(p + 1, test::inf)};
  held.penalty_factors[p] = 0;
  held.lower[p] = held.upper[p] = 1;
  const auto check = [&](const auto& loss, const VectorXd& y) {
    for (const double ratio : {0.0, 1.0}) {
      held.l1_ratio = ratio;
      const auto want = rl::LinearEstimator{.loss = loss, .penalty = held}.fit(wider, y, {.weights = data.weights});
      const auto got = rl::LinearEstimator{.loss = loss, .penalty = {.lambda = 0.02, .l1_ratio = ratio}}.fit(
          X, y, {.weights = data.weights, .offset = data.offset});
      CAPTURE(ratio, got.report().solver, want.report().solver);
      CHECK((got.report().status == Status::converged && want.report().status == Status::converged));
      CHECK(test::error(got.report().objective, want.report().objective) < 2e-8);
      CHECK(test::error(got.coef(), want.coef().topRows(p)) < 1e-3);
    }
  };
  check(rl::SquaredLoss{}, data.amounts);
  check(rl::HuberLoss{}, data.amounts);
  check(rl::QuantileLoss{.quantile = 0.3}, data.amounts);
  check(rl::PoissonLoss{}, data.counts);
  check(rl::LogisticLoss{}, data.labels);
  check(rl::HingeLoss{}, data.labels);
}

TEST_CASE("a model that was fitted with an offset adds one to its scores, and refuses to predict without") {
  const test::Portfolio data(100);
  const MatrixXd X = test::written_out(data.X);
  const rl::FitOptions options{.offset = data.offset};
  const rl::PredictOptions same{.offset = data.offset};
  const auto scores = [&](const rl::Start& model) -> VectorXd {
    return test::times(test::with_ones(X), test::parameters(model)) + data.offset;
  };

  const auto counts = rl::LinearEstimator{.loss = rl::PoissonLoss{}}.fit(X, data.counts, options);
  CHECK(test::error(counts.predict(X, same), scores(counts).array().exp()) < 1e-14);
  CHECK(test::error(counts.predict_one(X.row(3), {.offset = data.offset.segment(3, 1)}), std::exp(scores(counts)[3])) <
        1e-14);
  CHECK_REJECTS(counts.predict(X), "fitted with an offset");
  CHECK_REJECTS(counts.predict_one(X.row(0)), "fitted with an offset");
  CHECK_REJECTS(counts.predict(X.topRows(5), same), "offset has 100 rows");

  const auto classes = rl::BayesianLogisticRegression{}.fit(X, data.labels, options);
  CHECK(test::error(classes.predict_marginal(X, same).mean, scores(classes)) < 1e-14);
  CHECK_REJECTS(classes.predict_proba(X), "fitted with an offset");

  const auto bayes = rl::BayesianLinearRegression{}.fit(X, data.amounts, options);
  CHECK(test::error(bayes.coef(), rl::BayesianLinearRegression{}.fit(X, VectorXd(data.amounts - data.offset)).coef()) <
        1e-12);
  CHECK(test::error(bayes.predict_marginal(X, rl::Noise::excluded, same).mean, scores(bayes)) < 1e-14);
  CHECK_REJECTS(bayes.predict_interval(X), "fitted with an offset");
  CHECK_REJECTS(bayes.updated(X, data.amounts), "no offset");

  const auto piped =
      rl::Pipeline{rl::Standardizer{}, rl::LinearEstimator{.loss = rl::PoissonLoss{}}}.fit(X, data.counts, options);
  CHECK(test::error(piped.predict(X, same), counts.predict(X, same)) < 1e-9);
  CHECK_REJECTS(piped.predict(X), "fitted with an offset");

  // An offset that decides every row leaves the perceptron nothing to learn.
  CHECK(rl::Perceptron{}.fit(X, data.labels, {.offset = 2 * data.labels.array() - 1}).report().mistakes == 0);
}

TEST_CASE("an offset is refused where it has no meaning") {
  const auto [X, labels] = test::multiclass_data(40, 3, 3, 1);
  const MatrixXd rows = X;
  const VectorXd y = labels;
  const rl::FitOptions options{.offset = VectorXd::Ones(40)};
  CHECK_REJECTS(rl::SoftmaxRegression{}.fit(rows, y, options), "one score a row");
  CHECK_REJECTS(rl::LinearSVM{}.fit(rows, y, options), "one score a row");
  CHECK_REJECTS(rl::Perceptron{}.fit(rows, y, options), "one score a row");
  CHECK_REJECTS(rl::Ridge{}.fit(rows, rows, options), "one score a row");
  CHECK_REJECTS(rl::LinearDiscriminant{}.fit(rows, y, options), "takes no offset");
  CHECK_REJECTS(rl::KernelRidge{}.fit(rows, y, options), "takes no offset");
  CHECK_REJECTS(rl::Standardizer{}.fit(rows, options), "takes no offset");
  CHECK_REJECTS(rl::Ridge{}.fit(rows, y, {.offset = VectorXd::Constant(40, -test::inf)}), "offset(0) is -inf");
}

TEST_CASE("offsets and categoricals follow their rows into chunks and online updates") {
  const test::Portfolio data(300);
  const auto in_thirds = [&](const VectorXd& y) {
    return rl::Chunks<>([&](const auto& add) {
      for (Index first = 0; first < 300; first += 100) {
        std::vector<Index> rows(100);
        std::iota(rows.begin(), rows.end(), first);
        add(rl::take_rows(data.X, rows), rl::take_rows(y, rows), {.offset = rl::take_rows(data.offset, rows)});
      }
    });
  };
  const auto check = [&](const auto& estimator, const VectorXd& y) {
    const auto streamed = estimator.fit(in_thirds(y));
    test::check_same(streamed, estimator.fit(data.X, y, {.offset = data.offset}), 1e-5);
    CHECK(streamed.needs_offset());
  };
  check(rl::Lasso{.lambda = 0.1}, data.amounts);
  check(rl::LogisticRegression{}, data.labels);
  check(rl::LinearEstimator{.loss = rl::GammaLoss{}, .penalty = {.lower = VectorXd::Zero(data.X.cols())}},
        data.amounts);
  check(rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = rl::GroupLassoPenalty{.lambda = 0.1}}, data.counts);
  const auto path = rl::fit_path(rl::Lasso{}, in_thirds(data.amounts), {.count = 4});
  test::check_same(path.model(3),
                   rl::Lasso{.lambda = path.lambdas()[3]}.fit(data.X, data.amounts, {.offset = data.offset}), 1e-6);

  rl::Accumulator sums;
  sums.add(data.X, data.amounts, {.offset = data.offset});
  CHECK_REJECTS(sums.add(data.X, data.amounts), "no offset");
  CHECK(rl::Ridge{}.fit(sums).needs_offset());

  // One update is one epoch in the order of the rows.
  const rl::LinearEstimator steps{.loss = rl::PoissonLoss{},
                                  .optimizer = rl::SGD{.learning_rate = 0.002, .epochs = 1, .shuffle = false}};
  rl::OnlineLearner learner(steps);
  learner.update(data.X, data.counts, {.offset = data.offset});
  VectorXd by_hand = VectorXd::Zero(data.X.cols() + 1);
  const MatrixXd A = test::with_ones(test::written_out(data.X));
  for (Index i = 0; i < 300; ++i)
    by_hand -= 0.002 * (std::exp(A.row(i).dot(by_hand) + data.offset[i]) - data.counts[i]) * A.row(i).transpose();
  CHECK(test::error(test::parameters(learner.model()), by_hand) < 1e-12);
  CHECK_REJECTS(learner.update(data.X, data.counts), "no offset");
  CHECK_REJECTS(learner.model().predict(data.X), "fitted with an offset");
}
