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
WORKLOAD(long_curve);
WORKLOAD(levels_10k);
WORKLOAD(levels_100k);
