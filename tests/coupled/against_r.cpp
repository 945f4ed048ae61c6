// Cox's, the ordinal and the probit loss, against the answers that tests/data/coupled_reference.R stores.

#include "glm/tables.hpp"

namespace {

test::Json coupled_answer(const char* name) {
  return test::Json(test::source_file("tests/data/coupled_reference.json"))[name];
}
void check_equals(const MatrixXd& got, const test::Json& want) {
  CAPTURE(got, want.matrix());
  CHECK(test::entrywise_error(got, want.matrix()) < 1e-6);
}

/// `shown` are the rows whose survival is known at these `times`.
void check_cox(const char* name, const rl::MixedMatrix& X, const rl::Survival& y, const rl::FitOptions& options,
               const std::vector<Index>& shown, const rl::Numbers& times) {
  CAPTURE(name);
  const test::Json want = coupled_answer(name);
  rl::GLMInference<rl::CoxLoss> inference;
  const rl::CoxSummary summary = inference.fit(X, y, test::for_errors(rl::StandardErrors::classical, options));
  REQUIRE(summary.model().report().status == Status::converged);
  check_equals(test::estimates_of(summary), want["coef"]);
  check_equals(test::errors_of(summary), want["classical"]);
  check_equals(summary.residuals().head(8), want["residuals"]);
  CHECK(test::error(summary.log_likelihood(), want["log_likelihood"].number()) < 1e-9);
  CHECK(test::error(summary.aic(), want["aic"].number()) < 1e-9);
  CHECK(test::error(summary.concordance(), want["concordance"].number()) < 1e-9);
  VectorXd trends = VectorXd::Constant(X.cols() + 1, summary.proportional_hazards().statistic);
  for (Index j = 0; j < X.cols(); ++j) trends[j] = summary.proportional_hazards({summary.terms()[j].name}).statistic;
  check_equals(trends, want["trends"]);
  if (options.groups.size() == 0) inference.errors = rl::StandardErrors::hc0;
  check_equals(test::errors_of(inference.fit(X, y, options)), want["robust"]);

  const rl::CoxModel model = rl::LinearEstimator<rl::CoxLoss>{}.fit(test::written_out(X), y, options);
  check_equals(model.coef(), want["coef"]);
  const rl::SurvivalOptions how{.offset = options.offset.size() > 0 ? rl::take_rows(options.offset, shown) : VectorXd(),
                                .strata = y.take_rows(shown).strata};
  check_equals(model.survival(rl::take_rows(X, shown), times, how).transpose(), want["survival"]);
  check_equals(model.median_time(rl::take_rows(X, shown), how), want["median"]);
}

struct Livers {
  rl::Table table = test::bundled_table("pbc.csv");
  rl::Names numbers{"age", "bili", "albumin", "protime", "edema"};
  rl::Survival y{table.numbers("time"), table.numbers("status").array() == 2};

  [[nodiscard]] rl::Survival untied() const {
    return {y.time + VectorXd::LinSpaced(y.rows(), 1, static_cast<double>(y.rows())) / 1000, y.event};
  }
};

}  // namespace

TEST_CASE("Cox's model equals coxph, survfit and cox.zph") {
  const rl::Table lung = test::example_table("lung.csv");
  rl::Survival y{lung.numbers("days"), lung.numbers("died")};
  check_cox("lung", test::mixed_of(lung, {"age", "ecog", "weight_loss"}, {"sex"}), y, {}, {0, 1, 2}, {100, 365, 2000});

  y.strata = test::codes_of(lung, "sex");
  const Eigen::VectorXi clinics = lung.numbers("clinic").cast<int>();
  const VectorXd repeats = clinics.unaryExpr([](int clinic) { return 1 + (clinic % 3) * 0.5; });
  check_cox("weighted", test::mixed_of(lung, {"age", "ecog"}, {}), y,
            {.weights = repeats, .offset = lung.numbers("weight_loss") / 50, .groups = clinics}, {0, 5, 6},
            {100, 365, 700});

  const Livers livers;
  const rl::MixedMatrix X = test::mixed_of(livers.table, livers.numbers, {"stage"});
  check_cox("pbc", X, livers.y, {}, {0, 2, 3}, {500, 2000, 4000});
  const rl::GLMInference<rl::CoxLoss> named{.names = {"a", "b", "c", "d", "e", "stage=2", "stage=3", "stage=4"}};
  CHECK(test::error(named.fit(X, livers.y).proportional_hazards("stage").statistic, coupled_answer("stages").number()) <
        1e-6);

  const rl::Table heart = test::bundled_table("heart.csv");
  check_cox("heart", test::mixed_of(heart, {"age", "year", "surgery", "transplant"}, {}),
            {heart.numbers("stop"), heart.numbers("event"), heart.numbers("start")},
            {.groups = heart.numbers("id").cast<int>()}, {0, 1, 2}, {10, 100, 1000});
}

TEST_CASE("a Cox lasso equals glmnet's, and its folds are scored by the whole likelihood less the training rows'") {
  const Livers livers;
  const MatrixXd X = livers.table.matrix(livers.numbers);
  const std::vector lambdas{0.3, 0.1, 0.03, 0.003};
  const rl::LinearEstimator lasso{.loss = rl::CoxLoss{}, .penalty = {.lambda = 0.03, .l1_ratio = 1}};
  const auto path = rl::fit_path(lasso, X, livers.untied(), {.lambdas = lambdas});
  const VectorXd want = coupled_answer("lasso").matrix();
  for (Index l = 0; l < 4; ++l) CHECK(test::error(path.model(l).coef(), want.segment(5 * l, 5)) < 1e-6);
  CHECK(test::error(path.model(2).survival(X, {2000}), lasso.fit(X, livers.untied()).survival(X, {2000})) < 1e-7);

  std::vector<int> folds(X.rows());
  for (std::size_t i = 0; i < folds.size(); ++i) folds[i] = static_cast<int>((i + 1) % 4);
  const rl::GroupKFold<int> given{.groups = folds, .folds = 4};
  const auto chosen =
      rl::PathCV{.estimator = lasso, .lambdas = lambdas, .folds = given}.fit(X, livers.untied(), test::quiet);
  check_equals(rl::detail::as_vector(chosen.curve().errors), coupled_answer("folds"));
  const rl::CrossValidation scores = rl::cross_validate(lasso, X, livers.untied(), given);
  CHECK(test::error(scores.mean(rl::Metric::mean_loss).value(), coupled_answer("folds").matrix()(2)) < 1e-6);
  const auto ranked =
      rl::PathCV{.estimator = lasso, .lambdas = lambdas, .folds = given, .metric = rl::Metric::concordance}.fit(
          X, livers.untied(), test::quiet);
  CHECK(test::error(1 - ranked.curve().errors[2], scores.mean().value()) < 1e-9);
}

TEST_CASE("ordered classes equal clm's") {
  const auto check = [](const char* name, const auto& summary, const rl::MixedMatrix& rows) {
    const test::Json want = coupled_answer(name);
    check_equals(test::estimates_of(summary), want["coef"]);
    check_equals(test::errors_of(summary), want["classical"]);
    check_equals(summary.model().predict_proba(rows), want["probabilities"]);
    CHECK(test::error(summary.log_likelihood(), want["log_likelihood"].number()) < 1e-9);
    CHECK(test::error(summary.aic(), want["aic"].number()) < 1e-9);
  };
  const rl::Table homes = test::bundled_table("housing.csv");
  const rl::MixedMatrix houses = test::mixed_of(homes, {}, {"Infl", "Type", "Cont"});
  const auto satisfied = rl::GLMInference{.loss = rl::OrdinalLoss{.order = {"Low", "Medium", "High"}}}.fit(
      houses, homes.text("Sat"), {.weights = homes.numbers("Freq")});
  check("housing", satisfied, rl::take_rows(houses, {0, 39}));
  CHECK(satisfied.terms()[1].name == "Medium|High");
  CHECK(satisfied.model().classes() == rl::Names{"Low", "Medium", "High"});

  const rl::Table wine = test::example_table("wine.csv");
  const rl::MixedMatrix X = test::mixed_of(wine, {}, {"temp", "contact"});
  const VectorXd y = wine.numbers("rating");
  check("wine", rl::GLMInference<rl::OrdinalLoss>{}.fit(X, y), rl::take_rows(X, {0, 6}));
  check_equals(test::errors_of(rl::GLMInference<rl::OrdinalLoss>{.errors = rl::StandardErrors::hc0}.fit(X, y)),
               coupled_answer("wine")["robust"]);
  check_equals(
      test::errors_of(rl::GLMInference<rl::OrdinalLoss>{}.fit(X, y, {.groups = wine.numbers("judge").cast<int>()})),
      coupled_answer("wine")["clustered"]);
}

TEST_CASE("probit regression equals glm's") {
  const rl::Table births = test::example_table("births.csv");
  const rl::MixedMatrix X = test::mixed_of(births, {"age", "weight"}, {"race"});
  const VectorXd y = births.numbers("low");
  const test::Json want = coupled_answer("probit");
  const auto summary = rl::GLMInference<rl::ProbitLoss>{}.fit(X, y);
  check_equals(test::estimates_of(summary), want["coef"]);
  check_equals(test::errors_of(summary), want["classical"]);
  check_equals(summary.model().predict_proba(X).col(1).head(5), want["fitted"]);
  check_equals(summary.residuals().head(5), want["residuals"]);
  const auto effect = summary.marginal_effects(X).terms()[0];
  check_equals(Eigen::Vector2d(effect.estimate, effect.standard_error), want["effect"]);
  CHECK(test::error(summary.aic(), want["aic"].number()) < 1e-9);
  check_equals(test::errors_of(rl::GLMInference<rl::ProbitLoss>{.errors = rl::StandardErrors::hc3}.fit(X, y)),
               want["robust"]);
}

TEST_CASE("curves and random effects of hazards and of ordered classes are those of the restricted likelihood") {
  const Livers livers;
  const rl::MixedMatrix X(livers.table.matrix({"age", "bili"}), {{.codes = test::codes_of(livers.table, "stage")}});
  const auto hazards = rl::Additive{.loss = rl::CoxLoss{}, .smooths = {{.column = 1, .basis = 20}}, .random = {0}}.fit(
      X, livers.untied());
  const test::Json want = coupled_answer("curved");
  CHECK(hazards.report().status == Status::converged);
  CHECK(test::error(hazards.terms()[0].estimate, want["age"].number()) < 2e-3);
  CHECK(test::error(hazards.terms()[0].standard_error, want["error"].number()) < 2e-3);
  CHECK(test::error(hazards.smooth(0).freedom, want["freedom"].number()) < 1e-2);
  CHECK(test::error(hazards.random(0).deviation, want["deviation"].number()) < 1e-2);

  const rl::Table wine = test::example_table("wine.csv");
  const rl::MixedMatrix bottles = test::mixed_of(wine, {}, {"temp", "contact", "judge"});
  const auto ranks = rl::Additive{.loss = rl::OrdinalLoss{}, .random = {2}}.fit(bottles, wine.numbers("rating"));
  CHECK(ranks.report().status == Status::converged);
  CHECK(test::error(test::estimates_of(ranks), coupled_answer("judges")["coef"].matrix()) < 1e-4);
  CHECK(test::error(test::errors_of(ranks), coupled_answer("judges")["errors"].matrix()) < 1e-4);
  CHECK(test::error(ranks.thresholds(), coupled_answer("judges")["thresholds"].matrix()) < 1e-4);
  CHECK(test::error(ranks.random(0).deviation, coupled_answer("judges")["deviation"].number()) < 1e-4);
}
