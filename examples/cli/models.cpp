#include "models.hpp"

#include <chrono>
#include <map>
#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace cli {
namespace {

Fitted describe(const rl::LinearRegressor<double>& model) {
  const auto predict = [model](const MatrixXd& X) { return model.predict(X); };
  return {model.coef(), VectorXd::Constant(1, model.intercept()), {}, model.report(), predict};
}

Fitted describe(const rl::LinearClassifier<double, double>& model) {
  const auto predict = [model](const MatrixXd& X) -> VectorXd {
    return VectorXd::Map(model.predict(X).data(), X.rows());
  };
  return {model.coef(), model.intercept(), model.classes(), model.report(), predict};
}

template <class Estimator>
Fitted fit(std::optional<double> lambda, const MatrixXd& X, const VectorXd& y) {
  Estimator estimator;
  if constexpr (requires { estimator.lambda; }) {
    estimator.lambda = lambda.value_or(estimator.lambda);
  } else if constexpr (requires { estimator.penalty; }) {
    estimator.penalty.lambda = lambda.value_or(0);
  } else if constexpr (requires { estimator.smoothing; }) {
    estimator.smoothing = lambda.value_or(estimator.smoothing);
  } else if (lambda) {
    throw rl::InvalidArgument("this model has no penalty, so --lambda does not apply");
  }
  return describe(estimator.fit(X, y));
}

const std::map<std::string, Fitted (*)(std::optional<double>, const MatrixXd&, const VectorXd&)> models{
    {"least-squares", fit<rl::LeastSquares<>>},
    {"ridge", fit<rl::Ridge<>>},
    {"lasso", fit<rl::Lasso<>>},
    {"elastic-net", fit<rl::ElasticNet<>>},
    {"logistic", fit<rl::LogisticRegression<>>},
    {"huber", fit<rl::LinearEstimator<rl::HuberLoss>>},
    {"absolute", fit<rl::LinearEstimator<rl::AbsoluteLoss>>},
    {"poisson", fit<rl::LinearEstimator<rl::PoissonLoss>>},
    {"softmax", fit<rl::SoftmaxRegression<>>},
    {"sparsemax", fit<rl::SparsemaxRegression<>>},
    {"svm", fit<rl::LinearSVM<>>},
    {"perceptron", fit<rl::Perceptron>},
    {"lda", fit<rl::LinearDiscriminant>},
    {"bayesian-logistic", fit<rl::BayesianLogisticRegression<>>},
    {"bernoulli-nb", fit<rl::BinomialNaiveBayes>},
    {"multinomial-nb", fit<rl::MultinomialNaiveBayes>},
    {"poisson-nb", fit<rl::PoissonNaiveBayes>},
    {"exponential-nb", fit<rl::ExponentialNaiveBayes>},
};

}  // namespace

std::vector<std::string> model_names() {
  std::vector<std::string> names;
  names.reserve(models.size());
  for (const auto& entry : models) names.push_back(entry.first);
  return names;
}

Fitted fit_model(const std::string& name, std::optional<double> lambda, const MatrixXd& X, const VectorXd& y) {
  const auto start = std::chrono::steady_clock::now();
  Fitted model = models.at(name)(lambda, X, y);
  model.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return model;
}

double score(const Fitted& model, const MatrixXd& X, const VectorXd& y) {
  const VectorXd predicted = model.predict(X);
  if (!model.classes.empty()) return (predicted.array() == y.array()).cast<double>().mean();
  return 1 - (y - predicted).squaredNorm() / (y.array() - y.mean()).square().sum();
}

}  // namespace cli
