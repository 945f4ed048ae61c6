#pragma once

// Timed fits, each with its objective computed outside the solver.

#include <ridgeline/ridgeline.hpp>

#include "data.hpp"
#include "measure.hpp"

namespace rl = ridgeline;
using benchmark::State;
using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

inline constexpr rl::Auto accuracy{.tolerance = 1e-6};

template <class Data>
double lambda_max(const Data& X, const VectorXd& y) {
  const VectorXd centred = y.array() - y.mean();
  return (X.transpose() * centred).cwiseAbs().maxCoeff() / static_cast<double>(X.rows());
}

template <class Data>
double squared_error(const Data& X, const VectorXd& y, const rl::Start& model) {
  return ((X.template cast<double>() * model.coef().col(0) - y).array() + model.intercept()[0]).square().sum();
}

template <class Data>
double lasso_objective(const Data& X, const VectorXd& y, double lambda, const rl::Start& model) {
  return squared_error(X, y, model) / static_cast<double>(2 * X.rows()) + lambda * model.coef().lpNorm<1>();
}

/// The score of each row, signed so that it is positive where it is right.
template <class Data>
ArrayXd margins(const Data& X, const VectorXd& y, const rl::Start& model) {
  return (2 * y.array() - 1) * ((X.template cast<double>() * model.coef().col(0)).array() + model.intercept()[0]);
}

template <class Data>
void run_ridge(State& state, const Data& X, const VectorXd& y, double lambda) {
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

inline VectorXd is_shirt() { return (data::image_labels().array() == 6).cast<double>(); }
