// The workloads of statistics.sh. Each objective is a figure that the peer prints too, or else an error.

#include <random>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/ridgeline.hpp>

#include "measure.hpp"

namespace rl = ridgeline;
using benchmark::State;
using Eigen::Index;
using Eigen::VectorXd;

namespace {

rl::Table table_named(const std::string& name) {
  return rl::read_csv(RIDGELINE_BENCHMARK_DATA "/statistics_" + name + ".csv");
}

rl::Categorical levels_of(const rl::Table& table, const std::string& name, int first = 0) {
  return {.codes = table.numbers(name).cast<int>().array() + first};
}

template <class Distribution>
VectorXd draws(Index count, unsigned seed) {
  std::mt19937_64 generator(seed);
  Distribution distribution;
  return VectorXd::NullaryExpr(count, [&] { return distribution(generator); });
}
constexpr auto normal = draws<std::normal_distribution<>>;
constexpr auto uniform = draws<std::uniform_real_distribution<>>;

double deviance_of(const rl::AdditiveModel& model) { return model.deviance(); }

void additive_flights(State& state) {
  const rl::Table table = table_named("flights");
  const rl::MixedMatrix X(table.matrix({"dep_delay", "air_time", "hour"}),
                          {levels_of(table, "carrier", -1), levels_of(table, "dest")});
  const VectorXd late = (table.numbers("arr_delay").array() > 15).cast<double>();
  const rl::Additive additive{
      .loss = rl::LogisticLoss{}, .smooths = {{.column = 0}, {.column = 1}, {.column = 2}}, .random = {1}};
  measure(state, [&] { return additive.fit(X, late); }, deviance_of);
}

void mixed_lectures(State& state) {
  const rl::Table table = table_named("lectures");
  const rl::MixedMatrix X(table.numbers("service"), {levels_of(table, "s"), levels_of(table, "d")});
  const VectorXd y = table.numbers("y");
  measure(state, [&] { return rl::Additive{.random = {0, 1}}.fit(X, y); }, deviance_of);
}

/// The objective is the standard error of the endogenous column.
void instruments_flights(State& state) {
  const rl::Table table = table_named("flights");
  const rl::MixedMatrix X(table.matrix({"dep_delay", "air_time", "hour"}),
                          {levels_of(table, "tailnum"), levels_of(table, "date")});
  const VectorXd y = table.numbers("arr_delay");
  const rl::FitOptions options{.groups = X.categoricals()[0].codes, .second_groups = X.categoricals()[1].codes};
  const rl::InstrumentalInference inference{.endogenous = {0}, .instruments = {2}, .absorb = {0, 1}};
  measure(
      state, [&] { return inference.fit(X, y, options); },
      [](const auto& summary) { return summary.terms()[0].standard_error; });
}

/// The first rows of 300,000, with 30 normal columns. Times are rounded to a thousandth of their mean, and 70% are
/// events.
std::pair<Eigen::MatrixXd, rl::Survival> cohort(Index rows) {
  const rl::Table table = table_named("cohort");
  const Eigen::MatrixXd all = table.matrix(table.names()).topRows(rows);
  return {all.rightCols(30), {all.col(0), all.col(1)}};
}

double log_likelihood_of(const rl::CoefficientTable& summary) { return summary.log_likelihood(); }

void cox_cohort(State& state) {
  const auto data = cohort(300'000);
  measure(state, [&] { return rl::GLMInference<rl::CoxLoss>{}.fit(data.first, data.second); }, log_likelihood_of);
}

/// The objective is the L1 norm of the last coefficients.
void cox_lasso_path(State& state) {
  const auto data = cohort(100'000);
  rl::PathGrid grid;
  for (int l = 0; l < 100; ++l) grid.lambdas.push_back(0.2 * std::pow(1e-3, l / 99.0));
  const rl::LinearEstimator lasso{.loss = rl::CoxLoss{}, .penalty = {.l1_ratio = 1}};
  measure(
      state, [&] { return rl::fit_path(lasso, data.first, data.second, grid); },
      [](const auto& path) { return path.model(99).coef().template lpNorm<1>(); });
}

/// No two times are the same, and half of the rows enter late.
void run_late_entry(State& state, Index rows) {
  const Eigen::MatrixXd X = normal(10 * rows, 1).reshaped(rows, 10);
  const VectorXd time = -uniform(rows, 2).array().log() / (0.3 * X.rowwise().sum()).array().exp();
  const rl::Survival y{time, uniform(rows, 3).array() < 0.7, time.array() * (2 * uniform(rows, 4).array() - 1)};
  measure(state, [&] { return rl::GLMInference<rl::CoxLoss>{}.fit(X, y); }, log_likelihood_of);
}

void late_entry_100k(State& state) { run_late_entry(state, 100'000); }
void late_entry_1m(State& state) { run_late_entry(state, 1'000'000); }

void ordinal_flights(State& state) {
  const rl::Table table = table_named("flights");
  const rl::MixedMatrix X(table.matrix({"dep_delay", "air_time"}), {levels_of(table, "carrier", -1)});
  Eigen::VectorXi late = Eigen::VectorXi::Zero(X.rows());
  for (const double cut : {-15, 0, 15, 60}) late.array() += (table.numbers("arr_delay").array() > cut).cast<int>();
  measure(state, [&] { return rl::GLMInference<rl::OrdinalLoss>{}.fit(X, late); }, log_likelihood_of);
}

/// The objective is the root mean square error of the curve, under noise of deviation 1.
void long_curve(State& state) {
  constexpr Index rows = 1'000'000;
  const VectorXd share = uniform(rows, 1);
  const VectorXd seconds = 1.7e9 + 3e7 * share.array();
  const VectorXd truth = (200 * share.array()).sin();
  const VectorXd y = truth + normal(rows, 2);
  measure(
      state, [&] { return rl::Additive{.smooths = {{.column = 0, .basis = 300}}}.fit(seconds, y); },
      [&](const auto& model) { return (model.predict(seconds) - truth).norm() / std::sqrt(rows); });
}

/// Ten rows a level. Those have intercepts and slopes, lie in groups of twenty, and cross 200 other levels. The
/// objective is the first deviation, which is truly 1.
void run_levels(State& state, Index levels) {
  const Index rows = 10 * levels;
  const VectorXd x = normal(rows, 1);
  const Eigen::VectorXi level = (static_cast<double>(levels) * uniform(rows, 2)).cast<int>();
  const Eigen::VectorXi group = level / 20;
  const Eigen::VectorXi crossed = (200 * uniform(rows, 3)).cast<int>();
  const rl::MixedMatrix X(x, {{.codes = level}, {.codes = level, .values = x}, {.codes = group}, {.codes = crossed}});
  const VectorXd y = normal(levels, 4)(level) + 0.5 * normal(levels, 5)(level).cwiseProduct(x) +
                     normal(levels, 6)(group) + 0.3 * normal(200, 7)(crossed) + normal(rows, 8);
  measure(
      state, [&] { return rl::Additive{.random = {0, 1, 2, 3}}.fit(X, y); },
      [](const auto& model) { return model.random(0).deviation; });
}

void levels_10k(State& state) { run_levels(state, 10'000); }
void levels_100k(State& state) { run_levels(state, 100'000); }

}  // namespace

WORKLOAD(additive_flights);
WORKLOAD(mixed_lectures);
WORKLOAD(instruments_flights);
WORKLOAD(cox_cohort);
WORKLOAD(cox_lasso_path);
WORKLOAD(ordinal_flights);
WORKLOAD(late_entry_100k);
WORKLOAD(late_entry_1m);
WORKLOAD(long_curve);
WORKLOAD(levels_10k);
WORKLOAD(levels_100k);
