// The workloads of generalized linear models, on the table that flights.R writes; see workloads.cpp.

#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/inference/least_squares_inference.hpp>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/losses/gamma_loss.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/losses/poisson_loss.hpp>
#include <ridgeline/selection/path_cv.hpp>

#include "measure.hpp"

namespace rl = ridgeline;
using benchmark::State;
using Eigen::ArrayXd;
using Eigen::VectorXd;

namespace {

constexpr rl::Auto six_digits{.tolerance = 1e-6};

const rl::Table& flights() {
  static const rl::Table table = rl::read_csv(RIDGELINE_BENCHMARK_DATA "/flights.csv");
  return table;
}

ArrayXd delays() { return flights().numbers("arr_delay"); }

/// The two numbers, and these categoricals without their first levels.
rl::MixedMatrix flights_with(const rl::Names& categories) {
  std::vector<rl::Categorical> categoricals;
  for (const std::string& name : categories)
    categoricals.push_back({.codes = flights().numbers(name).cast<int>().array() - 1});
  return {flights().matrix({"dep_delay", "air_time"}), categoricals};
}

template <class Loss>
void run_glm(State& state, const VectorXd& y, double l1_ratio) {
  constexpr double lambda = 1e-4;
  const rl::MixedMatrix X = flights_with({"carrier", "origin", "dest", "date", "hour"});
  const rl::LinearEstimator estimator{
      .loss = Loss{}, .penalty = {.lambda = lambda, .l1_ratio = l1_ratio}, .optimizer = six_digits};
  measure(
      state, [&] { return estimator.fit(X, y); },
      [&](const auto& model) {
        const ArrayXd mean = model.predict(X);
        const ArrayXd log_ratio = (y.array().max(1e-300) / mean).log();
        const double loss = std::same_as<Loss, rl::GammaLoss> ? (y.array() / mean - 1 - log_ratio).mean()
                                                              : (mean - y.array() + y.array() * log_ratio).mean();
        return loss +
               lambda * (l1_ratio * model.coef().cwiseAbs().sum() + (1 - l1_ratio) * model.coef().squaredNorm() / 2);
      });
}

/// The objective is the least cross-validated loss.
template <class Loss>
void run_path_cv(State& state, const VectorXd& y) {
  const rl::MixedMatrix X = flights_with({"carrier", "origin", "dest", "month", "hour"});
  const rl::PathCV choice{
      .estimator = rl::LinearEstimator{.loss = Loss{}, .penalty = {.l1_ratio = 0.5}, .optimizer = six_digits},
      .count = 50,
      .folds = rl::KFold{.shuffle = false}};
  measure(
      state, [&] { return choice.fit(X, y, {.warn = nullptr}); },
      [](const auto& model) { return model.curve().errors[model.curve().best()]; });
}

void poisson_l2(State& state) { run_glm<rl::PoissonLoss>(state, delays().max(0), 0); }
void poisson_l1(State& state) { run_glm<rl::PoissonLoss>(state, delays().max(0), 1); }
void gamma_l2(State& state) { run_glm<rl::GammaLoss>(state, delays().max(0) + 1, 0); }
void gamma_l1(State& state) { run_glm<rl::GammaLoss>(state, delays().max(0) + 1, 1); }

void squared_cv(State& state) {
  run_path_cv<rl::SquaredLoss>(state, delays() / std::sqrt((delays() - delays().mean()).square().mean()));
}
void logistic_cv(State& state) { run_path_cv<rl::LogisticLoss>(state, (delays() > 15).cast<double>()); }
void poisson_cv(State& state) { run_path_cv<rl::PoissonLoss>(state, delays().max(0)); }

/// The objective is the sum of the squared residuals.
void absorbed(State& state) {
  const rl::MixedMatrix X = flights_with({"tailnum", "dest", "date"});
  const VectorXd y = delays();
  const rl::FitOptions options{.groups = X.categoricals()[0].codes};
  const rl::LeastSquaresInference inference{.errors = rl::StandardErrors::clustered, .absorb = {0, 1, 2}};
  measure(
      state, [&] { return inference.fit(X, y, options); },
      [&](const auto& summary) { return (summary.model().predict(X) - y).squaredNorm(); });
}

}  // namespace

WORKLOAD(poisson_l2);
WORKLOAD(poisson_l1);
WORKLOAD(gamma_l2);
WORKLOAD(gamma_l1);
WORKLOAD(squared_cv);
WORKLOAD(logistic_cv);
WORKLOAD(poisson_cv);
WORKLOAD(absorbed);
