// Ridgeline's side of each workload; peers.py has the other, and docs/performance.md the method.

#include <ridgeline/ridgeline.hpp>

#include "data.hpp"
#include "measure.hpp"

namespace rl = ridgeline;
using benchmark::State;
using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

constexpr rl::Auto accuracy{.tolerance = 1e-6};

template <class Data>
double lambda_max(const Data& X, const VectorXd& y) {
  const VectorXd centred = y.array() - y.mean();
  return (X.transpose() * centred).cwiseAbs().maxCoeff() / static_cast<double>(X.rows());
}

template <class Data>
double squared_error(const Data& X, const VectorXd& y, const rl::LinearRegressor<double>& model) {
  return ((X * model.coef() - y).array() + model.intercept()).square().sum();
}

template <class Data>
double lasso_objective(const Data& X, const VectorXd& y, double lambda, const rl::LinearRegressor<double>& model) {
  return squared_error(X, y, model) / static_cast<double>(2 * X.rows()) + lambda * model.coef().lpNorm<1>();
}

/// The score of each row, signed so that it is positive where it is right.
template <class Data>
ArrayXd margins(const Data& X, const VectorXd& y, const rl::LinearClassifier<double, double>& model) {
  return (2 * y.array() - 1) * ((X * model.coef().col(0)).array() + model.intercept()[0]);
}

void run_ridge(State& state, double lambda) {
  const auto& X = data::images();
  const auto& y = data::image_labels();
  measure(
      state, [&] { return rl::Ridge{.lambda = lambda, .optimizer = accuracy}.fit(X, y); },
      [&](const auto& model) { return squared_error(X, y, model) + lambda * model.coef().squaredNorm(); });
}

template <class Data>
void run_lasso(State& state, const Data& X, const VectorXd& y, double ratio) {
  const double lambda = ratio * lambda_max(X, y);
  measure(
      state, [&] { return rl::Lasso{.lambda = lambda, .optimizer = accuracy}.fit(X, y); },
      [&](const auto& model) { return lasso_objective(X, y, lambda, model); });
}

template <class Data>
void run_path(State& state, const Data& X, const VectorXd& y, double ratio) {
  measure(
      state, [&] { return rl::lasso_path(X, y, {.min_ratio = ratio, .optimizer = accuracy}); },
      [&](const auto& path) { return lasso_objective(X, y, ratio * lambda_max(X, y), path.model(path.size() - 1)); });
}

template <class Data, class Method>
void run_logistic(State& state, const Data& X, const VectorXd& y, const rl::LogisticRegression<Method>& estimator) {
  measure(
      state, [&] { return estimator.fit(X, y); },
      [&](const auto& model) {
        const double penalty = estimator.l1_ratio > 0 ? model.coef().cwiseAbs().sum() : model.coef().squaredNorm() / 2;
        return (-margins(X, y, model)).exp().log1p().mean() + estimator.lambda * penalty;
      });
}

VectorXd is_shirt() { return (data::image_labels().array() == 6).cast<double>(); }
Eigen::SparseMatrix<double> glosses_by_column() { return data::glosses(); }

void least_squares(State& state) { run_ridge(state, 0); }
void ridge(State& state) { run_ridge(state, 1); }
void lasso_tall(State& state) { run_lasso(state, MatrixXd(data::images()), data::image_labels(), 1e-3); }
/// The objective is the lambda that it picks.
void ridge_loo(State& state) {
  const Eigen::ArrayXd lambdas = Eigen::pow(10, Eigen::ArrayXd::LinSpaced(50, -2, 5));
  const rl::RidgeCV estimator{.lambdas = {lambdas.begin(), lambdas.end()}};
  const auto& X = data::images();
  measure(
      state, [&] { return estimator.fit(X, data::image_labels()); }, [](const auto& model) { return model.lambda(); });
}

/// The objective is the least cross-validated error.
void lasso_tall_cv(State& state) {
  const MatrixXd X = data::images();
  const rl::LassoCV estimator{.folds = rl::KFold{.shuffle = false}, .optimizer = accuracy};
  measure(
      state, [&] { return estimator.fit(X, data::image_labels()); },
      [](const auto& model) { return model.curve().errors[model.curve().best()]; });
}

void lasso_wide(State& state) { run_lasso(state, data::images().transpose(), data::test_image(), 1e-2); }
void lasso_wide_path(State& state) { run_path(state, data::images().transpose(), data::test_image(), 1e-2); }
void lasso_sparse(State& state) { run_lasso(state, glosses_by_column(), data::is_noun(), 1e-3); }
void lasso_sparse_path(State& state) { run_path(state, glosses_by_column(), data::is_noun(), 1e-3); }

void logistic_dense(State& state) {
  run_logistic(state, data::images(), is_shirt(), rl::LogisticRegression{.lambda = 1e-4, .optimizer = accuracy});
}

void logistic_sparse(State& state) {
  run_logistic(state, data::glosses(), data::is_noun(), rl::LogisticRegression{.lambda = 1e-6, .optimizer = accuracy});
}

void logistic_l1_sparse(State& state) {
  const double lambda = 1e-3 * lambda_max(data::glosses(), data::is_noun());
  run_logistic(state, data::glosses(), data::is_noun(),
               rl::LogisticRegression{.lambda = lambda, .l1_ratio = 1, .optimizer = accuracy});
}

void softmax_dense(State& state) {
  const auto& X = data::images();
  const auto& y = data::image_labels();
  measure(
      state, [&] { return rl::SoftmaxRegression{.lambda = 1e-4, .optimizer = accuracy}.fit(X, y); },
      [&](const auto& model) {
        const MatrixXd scores = (X * model.coef()).rowwise() + model.intercept().transpose();
        double sum = scores.array().exp().rowwise().sum().log().sum();
        for (Eigen::Index i = 0; i < y.size(); ++i) sum -= scores(i, static_cast<Eigen::Index>(y[i]));
        return sum / static_cast<double>(y.size()) + 1e-4 * model.coef().squaredNorm() / 2;
      });
}

void svm_sparse(State& state) {
  const auto& X = data::glosses();
  const auto& y = data::is_noun();
  measure(
      state, [&] { return rl::LinearSVM{.lambda = 1e-5, .fit_intercept = false, .optimizer = accuracy}.fit(X, y); },
      [&](const auto& model) {
        return (1 - margins(X, y, model)).max(0.0).mean() + 1e-5 * model.coef().squaredNorm() / 2;
      });
}

/// Five epochs of single rows, at a rate that falls to zero from 3 / |x|^2 for a typical row. That is
/// just under 1 / L, since the logistic loss has curvature at most |x|^2 / 4.
template <class Data>
void run_sgd(State& state, const Data& X, const VectorXd& y, double lambda) {
  const auto rows = static_cast<double>(X.rows());
  const rl::SGD sgd{
      .learning_rate = 3 * rows / X.squaredNorm(), .epochs = 5, .schedule = rl::Schedule::linear(5 * rows)};
  run_logistic(state, X, y, rl::LogisticRegression{.lambda = lambda, .optimizer = sgd});
}

void sgd_dense(State& state) { run_sgd(state, data::images(), is_shirt(), 1e-4); }
void sgd_sparse(State& state) { run_sgd(state, data::glosses(), data::is_noun(), 1e-6); }

}  // namespace

WORKLOAD(least_squares);
WORKLOAD(ridge);
WORKLOAD(ridge_loo);
WORKLOAD(lasso_tall);
WORKLOAD(lasso_tall_cv);
WORKLOAD(lasso_wide);
WORKLOAD(lasso_wide_path);
WORKLOAD(lasso_sparse);
WORKLOAD(lasso_sparse_path);
WORKLOAD(logistic_dense);
WORKLOAD(logistic_sparse);
WORKLOAD(logistic_l1_sparse);
WORKLOAD(softmax_dense);
WORKLOAD(svm_sparse);
WORKLOAD(sgd_dense);
WORKLOAD(sgd_sparse);
