// The contract, for every estimator on awkward data: a right answer, a named status, or a clear exception.

#include <ridgeline/ridgeline.hpp>

#include "troubles.hpp"

namespace {

using Long = long double;

/// The documented objective of a linear estimator:  factor * mean of loss(scores, row) + l1 |w| + l2 w^2 / 2.
struct Objective {
  std::function<Long(const std::vector<Long>&, Index)> loss;
  Long l1 = 0;
  Long l2 = 0;
  bool is_sum = false;
  bool stretches = false;  // as a default lambda does

  [[nodiscard]] Long at(const test::Troubled& data, const MatrixXd& W, Index j = 0, Index k = 0, Long move = 0) const {
    const Index p = data.X.cols();
    const auto parameter = [&](Index a, Index b) { return W(a, b) + (a == j && b == k ? move : 0); };
    Long sum = 0;
    Long total = 0;
    std::vector<Long> scores(W.cols());
    for (Index i = 0; i < data.X.rows(); ++i) {
      for (Index b = 0; b < W.cols(); ++b) {
        // A coefficient moves about its column's first entry, as it would with a timestamp centred.
        scores[b] = parameter(p, b) - (j < p && b == k ? move * data.X(0, j) : 0);
        for (Index a = 0; a < p; ++a) scores[b] += parameter(a, b) * data.X(i, a);
      }
      const Long weight = data.weights.size() > 0 ? data.weights[i] : 1;
      sum += weight * loss(scores, i);
      total += weight;
    }
    if (!is_sum) sum /= total;
    for (Index at = 0; at < p * W.cols(); ++at) {
      const Long range = data.X.col(at % p).maxCoeff() - data.X.col(at % p).minCoeff();
      const Long w = parameter(at % p, at / p) * (stretches && range > 0 ? std::min<Long>(range, 1) : 1);
      sum += l1 * std::abs(w) + l2 * w * w / 2;
    }
    return sum;
  }
};

/// No move of one parameter, of any size, may lower the objective by more than the tolerance and the model's rounding.
void check_optimal(const test::Troubled& data, const MatrixXd& W, const Objective& objective, Long unit) {
  const Long value = objective.at(data, W);
  const Long allowed = 1e-6 * value + 1e-12 * objective.at(data, 0 * W);
  Long gain = 0;
  for (Index at = 0; at < W.size(); ++at) {
    const Index j = at % W.rows();
    const Long spread = j < data.X.cols() ? data.X.col(j).maxCoeff() - data.X.col(j).minCoeff() : 1.0;
    for (const Long move : {1.0, -1.0, 1e-2, -1e-2, 1e-4, -1e-4}) {
      if (spread > 0) gain = std::max(gain, value - objective.at(data, W, j, at / W.rows(), move * unit / spread));
    }
  }
  CHECK(gain <= allowed);
}

struct Outcome {
  rl::Report report;
  MatrixXd parameters;  // if the model is linear
  std::function<MatrixXd(const MatrixXd&)> predict;
};

template <class Model>
Outcome outcome_of(const Model& model) {
  Outcome outcome{model.report(), {}, [model](const MatrixXd& X) -> MatrixXd {
                    if constexpr (requires { model.predict_marginal(X); }) {
                      const VectorXd variance = model.predict_marginal(X).variance;
                      CHECK((variance.allFinite() && variance.minCoeff() >= 0));
                    }
                    if constexpr (requires { model.classes(); }) {
                      const MatrixXd p =
                          model.link() != rl::Link::none ? model.predict_proba(X) : MatrixXd::Ones(X.rows(), 1);
                      CHECK(test::error(p.rowwise().sum(), VectorXd::Ones(X.rows())) < 1e-12);
                      return model.decision_function(X);
                    } else {
                      return model.predict(X);
                    }
                  }};
  if constexpr (requires { model.coef(); }) outcome.parameters = test::parameters(model);
  return outcome;
}

using Fit = std::function<Outcome(const rl::FitOptions&)>;

void check_outcome(const char* estimator, const test::Troubled& data, const Fit& fit, const Objective& objective,
                   Long unit) {
  CAPTURE(estimator, data.name);
  std::string warning;
  const rl::FitOptions options{.weights = data.weights, .warn = [&](std::string_view text) { warning = text; }};
  if (!data.fault.empty()) return CHECK_REJECTS(fit(options), data.fault);
  try {
    const Outcome outcome = fit(options);
    const Status status = outcome.report.status;
    CAPTURE(status, outcome.report.solver);
    const bool is_good = status == Status::converged || status == Status::completed;
    CHECK((is_good || warning.find(to_string(status)) != std::string::npos));
    CHECK((is_good || !data.is_plain));
    CHECK(!std::isnan(outcome.report.objective));
    if (status == Status::converged && objective.loss) check_optimal(data, outcome.parameters, objective, unit);
    CHECK(outcome.predict(data.X).allFinite());
    CHECK_REJECTS(outcome.predict(MatrixXd::Ones(1, data.X.cols() + 1)), "columns");
    CHECK_REJECTS(outcome.predict(MatrixXd::Constant(1, data.X.cols(), test::nan)), "NaN");
  } catch (const rl::InvalidArgument& error) {
    const std::string message = error.what();
    CAPTURE(message);
    CHECK(test::is_reason_to_refuse(message, estimator, data.name));
  }
}

void check_regressors(const test::Troubled& data) {
  const Long unit = data.y.cwiseAbs().maxCoeff();
  const auto check = [&](const char* name, const auto& estimator, const Objective& objective = {}) {
    const auto fit = [&](const rl::FitOptions& options) {
      const auto model = estimator.fit(data.X, data.y, options);
      if constexpr (requires { model.leverage(); }) {
        return outcome_of(model.model());
      } else {
        return outcome_of(model);
      }
    };
    check_outcome(name, data, fit, objective, unit);
  };
  const auto square = [&](const std::vector<Long>& z, Index i) { return (z[0] - data.y[i]) * (z[0] - data.y[i]) / 2; };
  const auto absolute = [&](const std::vector<Long>& z, Index i) { return std::abs(z[0] - data.y[i]); };
  const auto huber = [&](const std::vector<Long>& z, Index i) {
    return absolute(z, i) < 1 ? square(z, i) : absolute(z, i) - 0.5;
  };
  check("LeastSquares", rl::LeastSquares{}, {square});
  check("Ridge", rl::Ridge{}, {square, 0, 1, true, true});
  check("Ridge with a given lambda", rl::Ridge{.lambda = 1}, {square, 0, 1, true});
  check("Lasso", rl::Lasso{.lambda = 0.1}, {square, 0.1});
  check("ElasticNet", rl::ElasticNet{.lambda = 0.1}, {square, 0.05, 0.05});
  check("Huber", rl::LinearEstimator{.loss = rl::HuberLoss{.delta = 1}}, {huber});
  check("Huber with its own delta", rl::LinearEstimator{.loss = rl::HuberLoss{}});
  check("Lasso with its own lambda", rl::Lasso{});
  check("absolute", rl::LinearEstimator{.loss = rl::AbsoluteLoss{}}, {absolute});
  check("BayesianLinearRegression", rl::BayesianLinearRegression{.lambda = 1, .noise = 1}, {square, 0, 1, true});
  check("LeastSquaresInference", rl::LeastSquaresInference{}, {square});
  check("tuned BayesianLinearRegression", rl::BayesianLinearRegression{.tune = true});
  check("RidgeCV", rl::RidgeCV{});
  check("LassoCV", rl::LassoCV{.count = 5});
  check("ElasticNetCV", rl::ElasticNetCV{.count = 5});
  const rl::GaussianKernel kernel{.length_scale = 1};
  check("KernelRidge", rl::KernelRidge{.kernel = kernel, .lambda = 1});
  check("tuned KernelRidge", rl::KernelRidge{});
  check("GaussianProcess", rl::GaussianProcess{.kernel = kernel, .noise = 1e-2});
  check("tuned GaussianProcess", rl::GaussianProcess{});
  check("tuned GaussianProcess from given values", rl::GaussianProcess{.kernel = kernel, .noise = 1e-2, .tune = true});
  check("KernelRidge with centers",
        rl::KernelRidge{.kernel = kernel, .lambda = 1, .fit_intercept = true, .centers = 5});
  check("SparseGaussianProcess", rl::SparseGaussianProcess{.kernel = kernel, .noise = 1e-2, .inducing = 5});
  check("tuned SparseGaussianProcess", rl::SparseGaussianProcess{.inducing = 5});
  check("Pipeline", rl::Pipeline{rl::Standardizer{}, rl::PolynomialFeatures{}, rl::Ridge{}});

  const auto accumulate = [&](const rl::FitOptions& options) {
    rl::Accumulator rows;
    rows.add(data.X, data.y, {.weights = options.weights});
    return outcome_of(rl::Ridge{}.fit(rows, {.warn = options.warn}));
  };
  check_outcome("Accumulator", data, accumulate, {square, 0, 1, true, true}, unit);
}

/// The losses of counts, amounts, shares and quantiles, and the penalties with bounds or groups.
void check_generalized(const test::Troubled& given) {
  test::Troubled data = given;
  data.y = given.y.cwiseAbs();
  const Long unit = data.y.maxCoeff();
  const auto check = [&](const char* name, const auto& estimator, const Objective& objective = {}, Long step = 1) {
    const auto fit = [&](const rl::FitOptions& options) {
      const auto model = estimator.fit(data.X, data.y, options);
      if constexpr (requires { model.dispersion(); }) {
        return outcome_of(model.model());
      } else {
        return outcome_of(model);
      }
    };
    check_outcome(name, data, fit, objective, step);
  };
  using Scores = std::vector<Long>;
  const auto excess = [&](const Scores& z, Index i) { return z[0] - std::log(Long{data.y[i]}); };
  const auto poisson = [&](const Scores& z, Index i) { return data.y[i] * (std::expm1(excess(z, i)) - excess(z, i)); };
  const auto gamma = [&](const Scores& z, Index i) { return std::expm1(-excess(z, i)) + excess(z, i); };
  const auto tweedie = [&](const Scores& z, Index i) {
    return 8 * std::sqrt(Long{data.y[i]}) * std::pow(std::sinh(excess(z, i) / 4), 2);
  };
  const auto pinball = [&](const Scores& z, Index i) {
    return std::max(0.8L * (data.y[i] - z[0]), 0.2L * (z[0] - data.y[i]));
  };
  const auto square = [&](const Scores& z, Index i) { return (z[0] - data.y[i]) * (z[0] - data.y[i]) / 2; };
  const rl::ElasticNetPenalty ridge{.lambda = 0.1};
  const rl::ElasticNetPenalty lasso{.lambda = 0.1, .l1_ratio = 1};
  check("Poisson", rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = lasso}, {poisson, 0.1});
  check("Gamma", rl::LinearEstimator{.loss = rl::GammaLoss{}, .penalty = ridge}, {gamma, 0, 0.1});
  check("Tweedie", rl::LinearEstimator{.loss = rl::TweedieLoss{}, .penalty = ridge}, {tweedie, 0, 0.1});
  check("negative binomial", rl::LinearEstimator{.loss = rl::NegativeBinomialLoss{}, .penalty = ridge});
  check("quantile", rl::LinearEstimator{.loss = rl::QuantileLoss{.quantile = 0.8}}, {pinball}, unit);
  check("bounds", rl::LinearEstimator{.penalty = {.lower = VectorXd::Zero(data.X.cols())}});
  // Groups of one feature make it the lasso.
  check("groups", rl::LinearEstimator{.penalty = rl::GroupLassoPenalty{.lambda = 0.1}}, {square, 0.1}, unit);
  check("Poisson PathCV",
        rl::PathCV{.estimator = rl::LinearEstimator{.loss = rl::PoissonLoss{}, .penalty = lasso}, .count = 3});
  check("GLMInference", rl::GLMInference{.loss = rl::GammaLoss{}}, {gamma});

  data.y /= 1.25 * data.y.maxCoeff();
  const auto binomial = [&](const Scores& z, Index i) {
    const Long y = data.y[i];
    return y * (std::log(y) + std::log1p(std::exp(-z[0]))) + (1 - y) * (std::log1p(-y) + std::log1p(std::exp(z[0])));
  };
  check("binomial", rl::LinearEstimator{.loss = rl::BinomialLoss{}, .penalty = ridge}, {binomial, 0, 0.1});
}

/// Those that take a row at a time. The filter takes no weights.
void check_learners(const test::Troubled& data) {
  const auto online = [&](const rl::FitOptions& options) {
    rl::OnlineLearner learner(rl::Ridge{}, {.warn = options.warn});
    learner.update(data.X, data.y, {.weights = options.weights});
    return outcome_of(learner.model());
  };
  check_outcome("OnlineLearner", data, online, {}, 1);
  if (data.weights.size() > 0 || !data.fault.empty()) return;
  const auto recursive = [&](const rl::FitOptions& /*options*/) {
    rl::RecursiveLeastSquares<Eigen::Dynamic> filter({.features = data.X.cols()});
    for (Index i = 0; i < data.X.rows(); ++i) filter.update_one(data.X.row(i), data.y[i]);
    return outcome_of(filter.model());
  };
  const auto square = [&](const std::vector<Long>& z, Index i) { return (z[0] - data.y[i]) * (z[0] - data.y[i]) / 2; };
  check_outcome("RecursiveLeastSquares", data, recursive, {square, 0, 1, true}, data.y.cwiseAbs().maxCoeff());
}

void check_classifiers(const test::Troubled& data) {
  const auto check = [&](const char* name, const auto& estimator, const Objective& objective = {}) {
    const auto fit = [&](const rl::FitOptions& options) {
      const auto model = estimator.fit(data.X, data.labels, options);
      if constexpr (requires { model.deviance(); }) {
        return outcome_of(model.model());
      } else {
        return outcome_of(model);
      }
    };
    check_outcome(name, data, fit, objective, 1);
  };
  const auto lead = [&](const std::vector<Long>& z, Index i) {
    return (data.labels[i] > 0 ? 1 : -1) * (z.size() > 1 ? z[1] - z[0] : z[0]);
  };
  const auto logistic = [&](const std::vector<Long>& z, Index i) {
    return std::max<Long>(-lead(z, i), 0) + std::log1p(std::exp(-std::abs(lead(z, i))));
  };
  const auto hinge = [&](const std::vector<Long>& z, Index i) { return std::max<Long>(1 - lead(z, i), 0); };
  const auto sparsemax = [&](const std::vector<Long>& z, Index i) {
    return lead(z, i) < -1 ? -lead(z, i) : hinge(z, i) * hinge(z, i) / 4;
  };
  check("LogisticRegression", rl::LogisticRegression{}, {logistic, 0, 1e-4, false, true});
  check("unpenalized LogisticRegression", rl::LogisticRegression{.lambda = 0}, {logistic});
  check("L1 LogisticRegression", rl::LogisticRegression{.lambda = 0.01, .l1_ratio = 1}, {logistic, 0.01});
  check("SoftmaxRegression", rl::SoftmaxRegression{}, {logistic, 0, 1e-4, false, true});
  check("SparsemaxRegression", rl::SparsemaxRegression{}, {sparsemax, 0, 1e-4, false, true});
  check("LinearSVM", rl::LinearSVM{}, {hinge, 0, 1e-4, false, true});
  check("BayesianLogisticRegression", rl::BayesianLogisticRegression{.lambda = 1}, {logistic, 0, 1, true});
  check("LogisticInference", rl::LogisticInference{}, {logistic});
  check("SGD", rl::LogisticRegression{.optimizer = rl::SGD{}});
  check("LogisticRegressionCV", rl::LogisticRegressionCV{.count = 3});
  check("GaussianProcessClassification",
        rl::GaussianProcessClassification{.kernel = rl::GaussianKernel{.length_scale = 1}});
  check("tuned GaussianProcessClassification", rl::GaussianProcessClassification{});
  check("Perceptron", rl::Perceptron{});
  check("LinearDiscriminant", rl::LinearDiscriminant{});
  check("BinomialNaiveBayes", rl::BinomialNaiveBayes{.trials = 10});
  check("MultinomialNaiveBayes", rl::MultinomialNaiveBayes{});
  check("PoissonNaiveBayes", rl::PoissonNaiveBayes{});
  check("ExponentialNaiveBayes", rl::ExponentialNaiveBayes{});

  const auto in_chunks = [&](const rl::FitOptions& options) {
    const rl::Chunks<int> rows([&](const auto& add) { add(data.X, data.labels, {.weights = options.weights}); });
    return outcome_of(rl::LogisticRegression{}.fit(rows, {.warn = options.warn}));
  };
  check_outcome("Chunks", data, in_chunks, {logistic, 0, 1e-4, false, true}, 1);
}

}  // namespace

TEST_CASE("every estimator gives a right answer, a named status or a clear exception") {
  const std::uint64_t seed = GENERATE(100, 200);
  CAPTURE(seed);
  for (const test::Troubled& data : test::troubled_problems(seed)) {
    check_regressors(data);
    check_generalized(data);
    check_learners(data);
    check_classifiers(data);
  }
}
