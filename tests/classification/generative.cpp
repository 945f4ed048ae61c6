#include <Eigen/LU>
#include <ridgeline/classification/bayesian_logistic_regression.hpp>
#include <ridgeline/classification/linear_discriminant.hpp>
#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/classification/naive_bayes.hpp>
#include <ridgeline/classification/softmax_regression.hpp>

#include "support/test.hpp"

namespace {

/// Bayes' rule, from each row's log-density in each class.
MatrixXd by_bayes(Index rows, const VectorXd& priors, const std::function<double(Index, Index)>& log_density) {
  MatrixXd P(rows, priors.size());
  for (Index i = 0; i < P.size(); ++i) P(i) = priors[i / rows] * std::exp(log_density(i % rows, i / rows));
  return P.array().colwise() / P.array().rowwise().sum();
}

/// Each row's weight, in its class's column.
MatrixXd memberships(const VectorXd& y, const VectorXd& s) {
  MatrixXd M = MatrixXd::Zero(y.size(), static_cast<Index>(y.maxCoeff()) + 1);
  for (Index i = 0; i < y.size(); ++i) M(i, static_cast<Index>(y[i])) = s[i];
  return M;
}

}  // namespace

TEST_CASE("linear discriminant analysis is Bayes' rule for Gaussians with one covariance") {
  const auto [lambda, p] = GENERATE(std::pair(0.0, 5), std::pair(7.0, 5), std::pair(200.0, 90));
  const auto [X, y] = test::multiclass_data(60, p, 3, 1, 0.7);
  const VectorXd s = test::uniform(60, 0.5, 2, 2);
  const MatrixXd M = memberships(y, s);
  const VectorXd totals = M.colwise().sum();
  const MatrixXd means = totals.cwiseInverse().asDiagonal() * test::times(M.transpose(), X);
  MatrixXd R = X;
  for (Index i = 0; i < 60; ++i) R.row(i) -= means.row(static_cast<Index>(y[i]));
  const MatrixXd precision =
      s.sum() * MatrixXd(test::times(R.transpose(), s.asDiagonal() * R) + lambda * MatrixXd::Identity(p, p)).inverse();
  const auto density = [&](Index i, Index k) {
    const VectorXd d = X.row(i) - means.row(k);
    return -d.dot(precision * d) / 2;
  };
  const auto model = rl::LinearDiscriminant{.lambda = lambda}.fit(X, y, {.weights = s});
  CHECK(model.report().status == Status::converged);
  CHECK(test::error(model.predict_proba(X), by_bayes(60, totals, density)) < 1e-11);
  const Eigen::Vector3d priors(1, 2, 7);
  const auto given = rl::LinearDiscriminant{.lambda = lambda, .class_priors = priors}.fit(test::Csr(X.sparseView()), y,
                                                                                          {.weights = s});
  CHECK(test::error(given.predict_proba(X), by_bayes(60, priors, density)) < 1e-11);
}

TEST_CASE("discriminant analysis ignores units and copies, and reports a feature with no spread in its classes") {
  const auto [X, y] = test::multiclass_data(80, 3, 3, 2);
  MatrixXd raw(80, 5);
  raw << 1e-9 * X.col(0), 1e7 * X.col(1).array() + 1.7e12, X.col(2), 2 * X.col(2), VectorXd::Constant(80, 4);
  CHECK(test::error(rl::LinearDiscriminant{}.fit(raw, y).predict_proba(raw),
                    rl::LinearDiscriminant{}.fit(X, y).predict_proba(X)) < 1e-9);
  raw.col(4) = y;
  const auto model = rl::LinearDiscriminant{}.fit(raw, y, test::quiet);
  CHECK(model.report().status == Status::separable);
  CHECK(model.predict(raw) == std::vector(y.begin(), y.end()));
}

TEST_CASE("the vowel data gives Table 4.1 of The Elements of Statistical Learning") {
  NEEDS_REFERENCE_DATA();
  const MatrixXd train = test::Csv(test::reference_file("esl/vowel_train.csv")).values;
  const MatrixXd held_out = test::Csv(test::reference_file("esl/vowel_test.csv")).values;
  const test::Json table = test::Json(test::reference_file("esl/published.json"))["table_4_1"];
  const auto check = [&](const auto& estimator, const std::string& name) {
    const auto model = estimator.fit(MatrixXd(train.rightCols(10)), VectorXd(train.col(0)));
    CHECK(model.report().status == Status::converged);
    for (const auto& [part, rows] : {std::pair("train", train), std::pair("test", held_out)}) {
      const std::vector<double> guess = model.predict(MatrixXd(rows.rightCols(10)));
      const auto errors =
          static_cast<double>((VectorXd::Map(guess.data(), rows.rows()).array() != rows.col(0).array()).count());
      CHECK(errors == table["recomputed"][name][part + std::string("_errors")].number());
      CHECK(std::abs(errors / static_cast<double>(rows.rows()) - table["error_rates"][name][part].number()) <= 0.005);
    }
  };
  check(rl::LinearDiscriminant{}, "Linear discriminant analysis");
  check(rl::SoftmaxRegression{.lambda = 0}, "Logistic regression");
}

TEST_CASE("each naive Bayes model is Bayes' rule for its family") {
  const double a = GENERATE(0.0, 0.7);
  const VectorXd y = test::multiclass_data(90, 2, 3, 3).y;
  const MatrixXd X = test::uniform(360, 0, 4, 4).array().floor().reshaped(90, 4);
  const VectorXd s = test::uniform(90, 0.5, 2, 5);
  const VectorXd n = memberships(y, s).colwise().sum();
  const MatrixXd sums = test::times(X.transpose(), memberships(y, s));
  const auto mean = [&](Index j, Index k) { return (sums(j, k) + a * sums.row(j).sum() / s.sum()) / (n[k] + a); };
  const auto check = [&](const auto& estimator, const std::function<double(double, Index, Index)>& density) {
    const MatrixXd want = by_bayes(90, n, [&](Index i, Index k) {
      return std::log(density(X(i, 0), 0, k) * density(X(i, 1), 1, k) * density(X(i, 2), 2, k) *
                      density(X(i, 3), 3, k));
    });
    CHECK(test::error(estimator.fit(X, y, {.weights = s}).predict_proba(X), want) < 1e-13);
    CHECK(test::error(estimator.fit(test::Csr(X.sparseView()), y, {.weights = s}).predict_proba(X), want) < 1e-13);
  };
  check(rl::BinomialNaiveBayes{.trials = 3, .smoothing = a}, [&](double x, Index j, Index k) {
    const double theta = (sums(j, k) + a) / (3 * n[k] + 2 * a);
    return std::pow(theta, x) * std::pow(1 - theta, 3 - x);
  });
  check(rl::MultinomialNaiveBayes{.smoothing = a},
        [&](double x, Index j, Index k) { return std::pow((sums(j, k) + a) / (sums.col(k).sum() + 4 * a), x); });
  check(rl::PoissonNaiveBayes{.smoothing = a},
        [&](double x, Index j, Index k) { return std::pow(mean(j, k), x) * std::exp(-mean(j, k)); });
  check(rl::ExponentialNaiveBayes{.smoothing = a},
        [&](double x, Index j, Index k) { return std::exp(-x / mean(j, k)) / mean(j, k); });
}

TEST_CASE("naive Bayes refuses what its family cannot explain") {
  const MatrixXd X{{1, 0, 0}, {0, 0, 0}, {1, 2, 0}, {0, 1, 0}};
  const VectorXd y{{0, 0, 1, 1}};
  CHECK_REJECTS(rl::BinomialNaiveBayes{}.fit(X, y), "X(2, 1) is 2, outside this model's [0, 1]");
  CHECK_REJECTS(rl::PoissonNaiveBayes{}.fit(MatrixXd(-X), y), "X(0, 0) is -1");
  CHECK_REJECTS(rl::MultinomialNaiveBayes{.smoothing = 0}.fit(X, y), "column 1 never varies in class number 0");
  CHECK_REJECTS(rl::PoissonNaiveBayes{.class_priors = VectorXd::Ones(3)}.fit(X, y), "class_priors has 3 entries");
  CHECK(rl::PoissonNaiveBayes{}.fit(X, y).coef().row(2).isZero(0));
}

TEST_CASE("Bayesian logistic regression has the Laplace posterior") {
  const Index p = GENERATE(3, 70);
  const bool intercept = GENERATE(true, false);
  auto [X, y] = test::binary_data(50, p, 1);
  X.col(1).setConstant(2);
  const auto model = rl::BayesianLogisticRegression{.lambda = 0.5, .fit_intercept = intercept}.fit(X, y);
  const auto mode = rl::LogisticRegression{.lambda = 0.01, .fit_intercept = intercept}.fit(X, y);
  CHECK(test::error(model.posterior().mean(), test::parameters(mode)) < 1e-12);
  CHECK(model.plug_in().predict_proba(X) == mode.predict_proba(X));

  const MatrixXd A = intercept ? test::with_ones(X) : X;
  MatrixXd H = test::times(A.transpose(), VectorXd(mode.predict_proba(X).rowwise().prod()).asDiagonal() * A);
  H.diagonal().head(p).array() += 0.5;
  const MatrixXd C = H.inverse();
  CHECK(test::error(model.posterior().covariance().topLeftCorner(A.cols(), A.cols()), C) < 1e-10);
  const auto [mean, variance] = model.predict_marginal(X);
  CHECK(test::error(variance, test::times(A, C).cwiseProduct(A).rowwise().sum()) < 1e-10);

  VectorXd integral = VectorXd::Zero(50);
  for (int step = -800; step <= 800; ++step) {
    const double t = step / 100.0;
    integral.array() += std::exp(-t * t / 2) / std::sqrt(2e4 * std::numbers::pi) /
                        (1 + (-mean.array() - t * variance.array().sqrt()).exp());
  }
  CHECK(test::error(model.predict_proba_sampled(X, 20000, 1).col(1), integral) < 0.01);
  CHECK(test::error(model.predict_proba(X).col(1), integral) < 0.02);  // the probit approximation's own error
  const MatrixXd draws = model.posterior().sample(20000, 1).colwise() - model.posterior().mean();
  CHECK(test::error(test::times(draws, draws.transpose()) / 20000, model.posterior().covariance()) < 0.05);
}

TEST_CASE("a discriminant that rounding spoils says so") {
  auto [X, y] = test::multiclass_data(200, 3, 3, 1);
  X.col(0) += 1e7 * (y.array() == 2).cast<double>().matrix();
  CHECK(rl::LinearDiscriminant{}.fit(X, y, test::quiet).report().status == Status::stalled);
  const auto wide = test::binary_data(20, 50, 1);
  CHECK(rl::LinearDiscriminant{.lambda = 1}.fit(1e7 * wide.X, wide.y, test::quiet).report().status == Status::stalled);
}

TEST_CASE("a class with no failures is noticed whatever the rounding of its weights") {
  const MatrixXd X{{3}, {3}, {3}, {3}, {3}, {1}, {2}};
  const rl::FitOptions options{.weights = VectorXd{{0.139, 0.7, 0.3, 0.9, 0.11, 1, 1}}};
  const rl::BinomialNaiveBayes estimator{.trials = 3, .smoothing = 0};
  CHECK_REJECTS(estimator.fit(X, std::vector{0, 0, 0, 0, 0, 1, 1}, options), "infinite");
}

TEST_CASE("a threshold on a Bayesian classifier applies to its own probabilities") {
  const auto [X, y] = test::binary_data(30, 3, 1);
  const auto model = rl::BayesianLogisticRegression{.lambda = 0.1}.fit(X, y);
  const auto cautious = model.with_threshold(0.9);
  const MatrixXd far = 5 * X;
  const MatrixXd p = model.predict_proba(far);
  CHECK(cautious.predict_proba(far) == p);
  const std::vector<double> labels = cautious.predict(far);
  CHECK(labels != cautious.plug_in().predict(far));
  for (Index i = 0; i < far.rows(); ++i) {
    CHECK(labels[i] == (p(i, 1) > 0.9 ? 1 : 0));
    CHECK(cautious.predict_one(far.row(i)) == labels[i]);
  }
}
