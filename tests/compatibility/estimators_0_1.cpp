#include "release_0_1.hpp"

namespace release_0_1 {

static_assert(rl::DesignMatrix<MatrixXd> && rl::Targets<VectorXd> && rl::Labels<rl::Names> &&
              rl::KernelInput<rl::Names>);
static_assert(rl::RowSource<rl::Accumulator<>> && rl::Loss<rl::HuberLoss> && rl::Penalty<rl::Constraint> &&
              rl::Optimizer<rl::Auto>);
static_assert(std::derived_from<rl::InvalidArgument, rl::Error> && std::derived_from<rl::ParseError, rl::Error>);

TEST_CASE("0.1: regression") {
  const rl::Auto automatic{.tolerance = 1e-8, .max_iterations = 100};
  const rl::LinearRegressor<double> model = rl::LeastSquares{.fit_intercept = true, .optimizer = automatic}.fit(X, y);
  const rl::LinearRegressor<double>::Coef& coef = model.coef();
  const rl::LinearRegressor<double>::Intercept intercept = model.intercept();
  CHECK(test::error(model.predict(X), (X * coef).array() + intercept) < 1e-14);
  use(model.predict_one(X.row(0)), model.link(),
      rl::LinearRegressor<double>(coef, intercept, rl::Link::log, model.report()));
  const rl::Report& report = model.report();
  use(report.iterations, report.objective, report.optimality, report.solver, report.jitter, report.rank,
      report.mistakes);
  CHECK(printed(report.status) == to_string(Status::converged));
  use(Status::completed, Status::max_iterations, Status::stalled, Status::diverged, Status::separable,
      Status::cancelled, Status::inseparable);

  const rl::IterationCallback watch = [](const rl::Progress& at) {
    use(at.iteration, at.objective, at.optimality, at.x);
  };
  const rl::Start start = model;
  use(start.empty(), start.coef(), start.intercept(), static_cast<bool>(watch), watch({}));
  const rl::FitOptions options{
      .weights = VectorXd::Ones(40), .start = start, .threads = 1, .on_iteration = watch, .warn = nullptr};
  const rl::ModelOf<rl::Ridge<>, double> ridge =
      rl::Ridge{.lambda = 1, .fit_intercept = true, .optimizer = automatic}.fit(X, y, options);
  use(ridge, rl::degrees_of_freedom(rl::Ridge{}, X, options.weights));
  use(rl::Lasso{.lambda = 1, .fit_intercept = true, .penalty_factors = ones, .optimizer = automatic}.fit(X, y));
  use(rl::ElasticNet{
      .lambda = 1, .l1_ratio = 0.5, .fit_intercept = true, .penalty_factors = ones, .optimizer = automatic}
          .fit(X, y));
  const rl::PathOptions along{.count = 2,
                              .min_ratio = 0.1,
                              .lambdas = {},
                              .l1_ratio = 1,
                              .fit_intercept = true,
                              .penalty_factors = ones,
                              .optimizer = automatic};
  const rl::RegressionPath<double> path = rl::lasso_path(X, y, along);
  use(path.size(), path.inputs(), path.lambdas(), path.model(1), rl::lasso_path(X, y, {.lambdas = {2, 1}}));

  const rl::BayesianRegressor<double> bayes = rl::BayesianLinearRegression{.lambda = 1,
                                                                           .lambda_bounds = {0.1, 10},
                                                                           .noise = 1,
                                                                           .noise_bounds = rl::Bounds::fixed(),
                                                                           .fit_intercept = true,
                                                                           .tune = true}
                                                  .fit(X, y);
  const rl::BayesianRegressor<double>::Linear& mean_only = bayes;
  use(mean_only, bayes.lambda(), bayes.noise(), bayes.log_evidence(), bayes.predict_marginal(X, rl::Noise::included),
      bayes.sample(X, 1, 0), bayes.updated(X, y), bayes.predict_interval(X, 0.9), bayes.inputs());
  const rl::LinearPosterior& posterior = bayes.posterior();
  use(posterior.mean(), posterior.root(), posterior.covariance(), posterior.sample(1, 0),
      posterior.predict_marginal(X));
}

TEST_CASE("0.1: classification") {
  using Classifier = rl::LinearClassifier<double, int>;
  const Classifier model = rl::LogisticRegression{
      .lambda = 0.1,
      .l1_ratio = 0,
      .fit_intercept = true,
      .class_weights = rl::ClassWeights::balanced(),
      .threshold = 0.5,
      .optimizer = rl::Auto{}}.fit(X, labels);
  const Classifier::Matrix& coef = model.coef();
  const Classifier::Vector intercept = model.intercept();
  CHECK(Classifier(model.classes(), coef, intercept, model.link(), model.report()).predict(X) == model.predict(X));
  use(model.inputs(), model.threshold(), model.with_threshold(0.2), model.decision_function(X),
      model.predict_one(X.row(0)), model.predict_proba(X), model.predict_log_proba(X));
  use(rl::SoftmaxRegression{
      .lambda = 1, .l1_ratio = 0, .fit_intercept = true, .class_weights = {1, 2}, .optimizer = rl::Auto{}}
          .fit(X, labels));
  use(rl::SparsemaxRegression{
      .lambda = 1, .l1_ratio = 0, .fit_intercept = true, .class_weights = ones, .optimizer = rl::Auto{}}
          .fit(X, labels));
  const rl::SVMClassifier<double, int> svm = rl::LinearSVM{
      .lambda = 1,
      .loss = rl::SVMLoss::squared_hinge,
      .fit_intercept = true,
      .class_weights = {},
      .optimizer = rl::Auto{}}.fit(X, labels);
  use(svm.support(0), svm.margin(0), rl::SVMLoss::hinge);
  use(rl::Perceptron{.margin = 0, .fit_intercept = true, .epochs = 1, .average = true, .shuffle = true, .seed = 1}.fit(
      X, labels));
  const MatrixXd counts = X.cwiseAbs();
  use(rl::LinearDiscriminant{.lambda = 0, .class_priors = ones}.fit(X, labels),
      rl::BinomialNaiveBayes{.trials = 9, .smoothing = 1, .class_priors = ones}.fit(counts, labels),
      rl::MultinomialNaiveBayes{.smoothing = 1, .class_priors = ones}.fit(counts, labels),
      rl::PoissonNaiveBayes{.smoothing = 1, .class_priors = ones}.fit(counts, labels),
      rl::ExponentialNaiveBayes{.smoothing = 1, .class_priors = ones}.fit(counts, labels));
  const rl::BayesianClassifier<double, int> bayes =
      rl::BayesianLogisticRegression{.lambda = 1, .fit_intercept = true, .optimizer = rl::Auto{}}.fit(X, labels);
  use(bayes.posterior(), bayes.plug_in(), bayes.with_threshold(0.2).posterior(), bayes.predict_marginal(X),
      bayes.predict_proba(X), bayes.predict_log_proba(X), bayes.predict_proba_sampled(X, 5, 0));
}

TEST_CASE("0.1: losses and penalties") {
  const rl::ElasticNetPenalty penalty{.lambda = 0.1, .l1_ratio = 0.5, .penalty_factors = ones};
  use(rl::LinearEstimator{
      .loss = rl::HuberLoss{.delta = 1}, .penalty = penalty, .fit_intercept = true, .optimizer = rl::Auto{}}
          .fit(X, y));
  const Eigen::ArrayXd z = three;
  const Eigen::ArrayXd t = Eigen::ArrayXd::Ones(3);
  const auto smooth = [&](const auto& loss, const auto& scores) {
    use(loss.value(scores, t).eval(), loss.derivative(scores, t).eval(), loss.curvature(scores, t).eval());
  };
  std::apply([&](auto... loss) { (smooth(loss, z), ...); },
             std::tuple<rl::SquaredLoss, rl::HuberLoss, rl::PoissonLoss, rl::LogisticLoss, rl::ExponentialLoss,
                        rl::SquaredHingeLoss, rl::SquaredMarginLoss>());
  smooth(rl::SoftmaxLoss{}, Eigen::ArrayXXd(z.replicate(1, 2)));
  smooth(rl::SparsemaxLoss{}, Eigen::ArrayXXd(z.replicate(1, 2)));
  use(rl::AbsoluteLoss::prox(z, t, 1).eval(), rl::HingeLoss::prox(z, t, 1).eval(),
      rl::LogisticLoss::margin(z, t).eval());
  rl::PoissonLoss::check(three);
  CHECK((rl::LogisticLoss::task == rl::Task::binary && rl::LogisticLoss::link == rl::Link::logistic));
  use(rl::Task::regression, rl::Task::multiclass, rl::Link::none, rl::Link::softmax, rl::Link::sparsemax);
  for (const rl::Constraint& set :
       {rl::Constraint::ball(1), rl::Constraint::l1_ball(1), rl::Constraint::box(0, 1), rl::Constraint::simplex(1)}) {
    MatrixXd W = three;
    set.prox(W, 1.0);
    use(W, set.empty(), rl::Constraint::value(W));
  }
  use(rl::softmax(three, 1), rl::log_softmax(three, 1), rl::sparsemax(three, 1), rl::entmax(three, 1.5, 1),
      rl::argmax(three), rl::soft_threshold(three, 1), rl::soft_threshold(2.0, 1));
}

TEST_CASE("0.1: optimizers") {
  const auto f = [](const VectorXd& x, VectorXd& gradient) { return (gradient = x).squaredNorm() / 2; };
  rl::Penalized penalized{.objective = f, .l1 = 0.1, .l2 = 0.1};
  static_assert(rl::Differentiable<decltype(f)> && rl::Proximal<decltype(penalized)> &&
                !rl::TwiceDifferentiable<decltype(f)> && !rl::FiniteSum<decltype(f)>);
  rl::History history{.keep_iterates = true};
  const auto run = [&](const auto& optimizer) {
    const rl::Minimum result =
        rl::minimize(f, ones, optimizer, rl::MinimizeOptions{.on_iteration = history.recorder(), .warn = nullptr});
    CHECK((result.x.norm() < ones.norm() && result.report.objective < 1));
  };
  using Step = rl::StepSize;
  for (const Step& step : {Step(0.5), Step::backtracking(), Step::exact(), Step::barzilai_borwein(), Step::smooth(),
                           Step::smooth(2), Step::strongly_convex(1, 2)}) {
    run(rl::GradientDescent{.step = step, .momentum = 0, .tolerance = 1e-6, .max_iterations = 50});
  }
  run(rl::LBFGS{.memory = 3, .tolerance = 1e-6, .max_iterations = 9});
  run(rl::Newton{.tolerance = 1e-6, .max_iterations = 9});
  run(rl::ProximalGradient{.step = 0.5, .accelerated = true, .tolerance = 1e-6, .max_iterations = 9});
  run(rl::SGD{.learning_rate = 0.1,
              .batch_size = 1,
              .epochs = 2,
              .schedule = rl::Schedule::constant(),
              .average = true,
              .shuffle = true,
              .with_replacement = true,
              .seed = 1});
  run(rl::Momentum{.learning_rate = 0.1,
                   .momentum = 0.5,
                   .nesterov = true,
                   .schedule = rl::Schedule::inverse_sqrt(2),
                   .average = rl::Averaging::by_rate()});
  run(rl::AdaGrad{.learning_rate = 0.1, .epsilon = 1e-8, .schedule = rl::Schedule::inverse(2)});
  run(rl::RMSProp{.learning_rate = 0.1, .decay = 0.9, .epsilon = 1e-8, .schedule = rl::Schedule::linear(20)});
  run(rl::Adam{
      .learning_rate = 0.1, .beta1 = 0.9, .beta2 = 0.99, .epsilon = 1e-8, .schedule = rl::Schedule::per_epoch(0.9)});
  use(history.objective, history.optimality, history.iterates, rl::Schedule::inverse()(1, 0), rl::Newton::smooth_only,
      penalized.is_smooth(), penalized.penalty(ones), rl::minimize(penalized, ones).x);
  struct Sum {
    double operator()(const VectorXd& x, VectorXd& gradient) const { return (gradient = x).squaredNorm() / 2; }
    static MatrixXd hessian(const VectorXd& /*x*/) { return MatrixXd::Identity(2, 2); }
    static Index terms() { return 1; }
    static void batch_gradient(const VectorXd& x, std::span<const Index> /*batch*/, VectorXd& gradient) {
      gradient = x;
    }
  };
  rl::Penalized rich{.objective = Sum{}, .l2 = 1};
  use(rl::minimize(rich, ones, rl::Newton{}).x, rl::minimize(rich, ones, rl::SGD{}).x);
  const rl::GradientCheck check = rl::check_gradient(f, ones, 1e-6);
  use(check.passed, check.error, check.worst, check.analytic, check.numeric);
}

TEST_CASE("0.1: rows that come in batches") {
  const rl::UpdateOptions weighted{.weights = VectorXd::Ones(40)};
  rl::OnlineLearner learner(rl::Ridge{},
                            rl::OnlineOptions{.constraint = rl::Constraint::ball(1), .start = {}, .warn = nullptr});
  learner.update(X, y, weighted);
  use(learner.model(), learner.average_loss(), learner.average_regret(X, y, weighted));
  rl::OnlineLearner classifier(rl::Perceptron{}, std::vector{0, 1});
  classifier.update(X, labels);
  rl::Accumulator<double, 1> sums;
  sums.add(X, y, weighted);
  sums.merge(sums);
  CHECK(sums.rows() == 80);
  const rl::Chunks<double, double> chunks([&](const rl::Chunks<>::Sink& add) { add(X, y, weighted); });
  use(classifier.model(), rl::Ridge{}.fit(sums), rl::lasso_path(sums), rl::Lasso{}.fit(chunks),
      rl::Standardizer{}.fit(chunks));
}

}  // namespace release_0_1
