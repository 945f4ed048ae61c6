// The figures are those of tests/data/additive_reference.R.

#include "glm/tables.hpp"

namespace {

test::Json additive_answer(const std::string& name) {
  return test::Json(test::source_file("tests/data/additive_reference.json"))[name];
}

VectorXd deviations_of(const rl::AdditiveModel& model) {
  return VectorXd::NullaryExpr(std::ssize(model.random()), [&](Index r) { return model.random(r).deviation; });
}

void check_against_lmer(const std::string& name, const rl::AdditiveModel& model) {
  CAPTURE(name);
  const test::Json want = additive_answer(name);
  CHECK(model.report().status == Status::converged);
  CHECK(test::entrywise_error(test::estimates_of(model), want["coef"].matrix()) < 1e-5);
  CHECK(test::entrywise_error(test::errors_of(model), want["errors"].matrix()) < 1e-4);
  CHECK(test::entrywise_error(deviations_of(model), want["deviations"].matrix()) < 1e-4);
  CHECK(test::error(std::sqrt(model.dispersion()), want["noise"].number()) < 1e-5);
  CHECK(test::error(model.random(0).effects.head(10), want["effects"].matrix()) < 1e-4);
}

/// The mean deviance on every third complete row, of a fit to the others.
template <class L>
double held_out_deviance(const L& loss, const std::string& file, const std::string& target, const rl::Names& curved,
                         const rl::Names& linear, const rl::Names& random) {
  rl::Table table = test::bundled_table(file);
  rl::Names columns = curved;
  for (const rl::Names* more : {&linear, &random}) columns.insert(columns.end(), more->begin(), more->end());
  std::array<std::vector<Index>, 2> parts;
  for (Index i = 0, complete = 0; i < table.rows(); ++i) {
    if (std::ranges::none_of(columns, [&](const std::string& name) { return table.column(name).is_missing(i); }))
      parts[++complete % 3 == 0 ? 1 : 0].push_back(i);
  }
  const rl::Table train = table.take_rows(parts[0]);
  const rl::Table held = table.take_rows(parts[1]);
  const auto map = rl::MixedEncoder{.columns = columns, .random = random}.fit(train);
  rl::Additive<L> additive{.loss = loss};
  for (Index j = 0; j < std::ssize(curved); ++j) additive.smooths.push_back({.column = j});
  const rl::MixedMatrix X = map.transform(train);
  for (Index r = std::ssize(random); r > 0; --r) additive.random.push_back(std::ssize(X.categoricals()) - r);
  const auto targets = [&](const rl::Table& rows) {
    if constexpr (std::same_as<L, rl::LogisticLoss>) {
      return rows.labels(target);
    } else {
      return rows.numbers(target);
    }
  };
  const auto model = additive.fit(X, targets(train));
  CHECK(model.report().status == Status::converged);
  return rl::score(model, map.transform(held), targets(held), rl::Metric::mean_deviance).value();
}

}  // namespace

TEST_CASE("Random intercepts and slopes, crossed or nested, equal lmer's") {
  const rl::Table sleep = test::bundled_table("sleepstudy.csv");
  const VectorXd days = sleep.numbers("Days");
  const Eigen::VectorXi subject = test::codes_of(sleep, "Subject");
  const rl::MixedMatrix slopes(days, {{.codes = subject}, {.codes = subject, .values = days}});
  check_against_lmer("sleepstudy", rl::Additive{.random = {0, 1}}.fit(slopes, sleep.numbers("Reaction")));
  check_against_lmer("weighted", rl::Additive{.random = {0}}.fit(
                                     rl::MixedMatrix(days, {{.codes = subject}}), sleep.numbers("Reaction"),
                                     {.weights = 1 / (1 + days.array()), .offset = days.cwiseAbs2()}));

  const rl::Table pastes = test::bundled_table("pastes.csv");
  const rl::MixedMatrix nested(
      MatrixXd(), {{.codes = test::codes_of(pastes, "batch")}, {.codes = test::codes_of(pastes, "sample")}});
  check_against_lmer("pastes", rl::Additive{.random = {0, 1}}.fit(nested, pastes.numbers("strength")));

  const rl::Table lectures = test::bundled_table("insteval.csv.gz");
  const rl::MixedMatrix crossed(lectures.numbers("service"),
                                {{.codes = test::codes_of(lectures, "s")}, {.codes = test::codes_of(lectures, "d")}});
  check_against_lmer("insteval", rl::Additive{.random = {0, 1}}.fit(crossed, lectures.numbers("y")));
}

TEST_CASE("Random effects on shares and counts are near glmer's, whose likelihood is not the restricted one") {
  const auto check = [](const std::string& name, const rl::AdditiveModel& model) {
    CAPTURE(name, deviations_of(model), test::estimates_of(model));
    CHECK(model.report().status == Status::converged);
    CHECK(test::entrywise_error(deviations_of(model), additive_answer(name)["deviations"].matrix()) < 0.1);
    CHECK(test::entrywise_error(test::estimates_of(model), additive_answer(name)["coef"].matrix()) < 0.1);
  };
  const rl::Table herds = test::bundled_table("cbpp.csv");
  const VectorXd size = herds.numbers("size");
  check("cbpp", rl::Additive{.loss = rl::BinomialLoss{}, .random = {1}}.fit(
                    test::mixed_of(herds, {}, {"period", "herd"}),
                    VectorXd(herds.numbers("incidence").cwiseQuotient(size)), {.weights = size}));
  const rl::Table ticks = test::bundled_table("grouseticks.csv");
  const rl::MixedMatrix X(VectorXd((ticks.numbers("HEIGHT").array() - 450) / 100),
                          test::mixed_of(ticks, {}, {"YEAR", "BROOD", "INDEX", "LOCATION"}).categoricals());
  check("grouseticks", rl::Additive{.loss = rl::PoissonLoss{}, .random = {1, 2, 3}}.fit(X, ticks.numbers("TICKS")));
}

TEST_CASE("With a knot at every value, a curve and its band equal those of mgcv's cubic spline") {
  const rl::Table ticks = test::bundled_table("grouseticks.csv");
  const MatrixXd X = ticks.numbers("HEIGHT");
  const VectorXd y = ticks.numbers("TICKS");
  const std::vector<rl::Smooth> smooths{{.column = 0, .basis = 2000}};
  const auto check = [](const std::string& name, const rl::AdditiveModel& model, double tolerance) {
    CAPTURE(name);
    const test::Json want = additive_answer("spline")[name];
    const auto [mean, variance] = model.smooth(0).effect(want["values"].matrix());
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(model.smooth(0).freedom, want["freedom"].number()) < tolerance);
    CHECK(test::error(mean, want["effect"].matrix()) < tolerance);
    CHECK(test::entrywise_error(variance.cwiseSqrt(), want["errors"].matrix()) < tolerance);
    CHECK(test::error(model.deviance(), want["deviance"].number()) < tolerance);
  };
  check("squared", rl::Additive{.smooths = smooths}.fit(X, VectorXd(y.array().log1p())), 1e-4);
  check("logistic",
        rl::Additive{.loss = rl::LogisticLoss{}, .smooths = smooths}.fit(X, VectorXd((y.array() > 0).cast<double>())),
        1e-4);
  const auto counts = rl::Additive{.loss = rl::NegativeBinomialLoss{}, .smooths = smooths}.fit(X, y);
  check("negative_binomial", counts, 1e-3);
  CHECK(test::error(counts.report().setting("theta").values[0],
                    additive_answer("spline")["negative_binomial"]["theta"].number()) < 1e-3);
}

TEST_CASE("Held-out deviance on real tables is within 1% of mgcv's, or better") {
  const test::Json want = additive_answer("held_out");
  CHECK(held_out_deviance(rl::LogisticLoss{}, "credit_data.csv.gz", "Status",
                          {"Seniority", "Age", "Income", "Assets", "Amount", "Price"}, {"Time", "Records", "Job"},
                          {"Home"}) < 1.01 * want["credit_data"].number());
  CHECK(held_out_deviance(rl::LogisticLoss{}, "lending_club.csv.gz", "Class",
                          {"int_rate", "annual_inc", "revol_util", "funded_amnt"}, {"inq_last_6mths", "term"},
                          {"addr_state", "sub_grade"}) < 1.01 * want["lending_club"].number());
  CHECK(held_out_deviance(rl::TweedieLoss{}, "autoclaim.csv.gz", "CLM_AMT5", {"AGE", "BLUEBOOK", "MVR_PTS", "TRAVTIME"},
                          {"REVOLKED", "AREA"}, {"JOBCLASS", "CAR_TYPE"}) < 1.01 * want["autoclaim"].number());
}
