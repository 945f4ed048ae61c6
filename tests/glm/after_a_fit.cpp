// The figures are those of tests/data/inference_reference.R.

#include <ridgeline/io/model_file.hpp>

#include "io/saved.hpp"
#include "tables.hpp"

namespace {

constexpr double six_digits = 1e-6;

test::Json inference_answer(const std::string& name) {
  return test::Json(test::source_file("tests/data/inference_reference.json"))[name];
}

bool agrees(const MatrixXd& got, const test::Json& want) {
  const double error = test::entrywise_error(got, want.matrix());
  UNSCOPED_INFO("got " << got.transpose() << ", off by " << error);
  return error < six_digits;
}
bool agrees(double got, const test::Json& want) { return agrees(MatrixXd::Constant(1, 1, got), want); }
bool agrees(const rl::JointTest& got, const test::Json& want) {
  return agrees(Eigen::Vector2d(got.statistic, got.p_value), want);
}

struct Births {
  rl::Table table = test::example_table("births.csv");
  rl::MixedMatrix X = test::mixed_of(table, {"age", "weight"}, {"race"});
  rl::Names names{"age", "weight", "race=other", "race=white"};
  VectorXd repeats = 1 + table.numbers("smokes").array();
};

struct Roads {
  rl::Table table = test::bundled_table("fatalities.csv");
  VectorXd people = table.numbers("people");
  VectorXd rate = 1e4 * table.numbers("fatal").cwiseQuotient(people);
  MatrixXd X = table.matrix({"beertax", "unemp"});
  rl::FitOptions two_way{.groups = test::codes_of(table, "state"), .second_groups = test::codes_of(table, "year")};
};

}  // namespace

TEST_CASE("Likelihoods, joint tests, intervals, marginal effects and influence equal R's") {
  const Births data;
  MatrixXd R(2, 5);
  R << 0, 1, 2, 0, 0, 1, 0, 0, 1, -1;
  const auto check = [&](const std::string& name, auto inference, const VectorXd& y, const VectorXd& weights) {
    CAPTURE(name);
    const test::Json want = inference_answer(name);
    inference.names = data.names;
    const auto summary = inference.fit(data.X, y, {.weights = weights});
    CHECK(agrees(summary.log_likelihood(), want["log_likelihood"]));
    CHECK(agrees(summary.aic(), want["aic"]));
    CHECK(agrees(summary.test("race"), want["race"]));
    CHECK(agrees(summary.test({"race=white", "race=other"}), want["race"]));
    CHECK(agrees(summary.residuals().head(8), want["residuals"]));
    CHECK(agrees(summary.leverage().head(8), want["leverage"]));
    CHECK(agrees(summary.cooks_distance().head(8), want["cooks"]));

    const rl::AnyModel saved = rl::parse_model(rl::to_json(summary.model()));
    for (const rl::Interval& interval : {summary.model().predict_interval(data.X, 0.9, rl::Noise::excluded),
                                         saved.predict_interval(data.X, 0.9, rl::Noise::excluded)}) {
      CHECK(agrees(interval.lower.head(5), want["lower"]));
      CHECK(agrees(interval.upper.head(5), want["upper"]));
    }
    const rl::Influence again = saved.influence(data.X, y, {.weights = weights});
    CHECK(test::error(again.residuals, summary.residuals()) < 1e-10);
    CHECK(test::error(again.cooks_distance, summary.cooks_distance()) < 1e-10);

    const rl::CoefficientTable effects = summary.marginal_effects(data.X, {.weights = weights});
    if (want.has("effects")) {
      CHECK(agrees(test::estimates_of(effects), want["effects"]["estimates"]));
      CHECK(agrees(test::errors_of(effects), want["effects"]["errors"]));
      CHECK(summary.ratios()[3].upper == std::exp(summary.terms()[3].upper));
      CHECK(saved.predict_interval(data.X).upper == summary.model().predict_interval(data.X).upper);
      CHECK_REJECTS(saved.predict_interval(data.X, 0.9, rl::Noise::included), "for the mean");
    } else {
      CHECK(test::estimates_of(effects) == test::estimates_of(summary).tail(4));
      CHECK_REJECTS(summary.ratios(), "link");
    }
    inference.errors = rl::StandardErrors::hc3;
    const auto robust = inference.fit(data.X, y, {.weights = weights});
    CHECK(agrees(robust.test(R, Eigen::Vector2d(0.1, 1)), want["robust"]));
    CHECK(rl::AnyModel(robust.model()).influence(data.X, y).leverage.size() == 0);
    CHECK_REJECTS(robust.test("sex"), "no term \"sex\"");
    CHECK_REJECTS(robust.test(R.leftCols(4), Eigen::Vector2d(0, 0)), "intercept first");
  };
  const VectorXd visits = data.table.numbers("visits");
  const VectorXd trials = 6 * data.repeats;
  check("squared", rl::LeastSquaresInference{}, data.table.numbers("grams"), data.repeats);
  check("logistic", rl::LogisticInference{}, data.table.numbers("low"), {});
  check("binomial", rl::GLMInference{.loss = rl::BinomialLoss{}, .estimate_dispersion = false},
        visits.cwiseQuotient(trials), trials);
  check("poisson", rl::GLMInference{.loss = rl::PoissonLoss{}, .estimate_dispersion = false}, visits, data.repeats);
  check("gamma", rl::GLMInference{.loss = rl::GammaLoss{}}, data.table.numbers("grams"), data.repeats);

  const auto counts = rl::GLMInference{.loss = rl::NegativeBinomialLoss{}}.fit(data.X, visits);
  CHECK(agrees(counts.log_likelihood(), inference_answer("negative_binomial")["log_likelihood"]));
  CHECK(agrees(counts.aic(), inference_answer("negative_binomial")["aic"]));
  CHECK(agrees(rl::GLMInference{.loss = rl::TweedieLoss{.power = 1.3}}.fit(data.X, visits).log_likelihood(),
               inference_answer("tweedie")));
}

TEST_CASE("An additive model has the same abilities, and without curves the same answers") {
  const Births data;
  const VectorXd low = data.table.numbers("low");
  const test::Json want = inference_answer("logistic");
  const auto model = rl::Additive{.loss = rl::LogisticLoss{}, .names = data.names}.fit(data.X, low);
  CHECK(agrees(model.aic(), want["aic"]));
  CHECK(agrees(model.test("race"), want["race"]));
  CHECK(agrees(model.residuals().head(8), want["residuals"]));
  CHECK(agrees(model.cooks_distance().head(8), want["cooks"]));
  const auto saved = rl::parse_model<std::remove_const_t<decltype(model)>>(rl::to_json(model));
  CHECK(agrees(test::errors_of(saved.marginal_effects(data.X)), want["effects"]["errors"]));
  CHECK_REJECTS(saved.residuals(), "a saved model keeps no rows");

  const VectorXd grams = data.table.numbers("grams");
  CHECK(agrees(rl::Additive{}.fit(data.X, grams, {.weights = data.repeats}).aic(), inference_answer("squared")["aic"]));
  const auto curved = rl::Additive{.smooths = {{.column = 0}}, .random = {0}}.fit(data.X, grams);
  CHECK(test::error(curved.leverage().sum(), 189 - curved.residual_freedom()) < 1e-9);
  CHECK(test::error(curved.residuals(), grams - curved.predict(data.X)) < 1e-9);
  CHECK(test::error(rl::AnyModel(curved).influence(data.X, grams).cooks_distance, curved.cooks_distance()) < 1e-9);
  CHECK(test::error(test::saved_in_version(3, "additive", curved).predict_interval(data.X).upper,
                    curved.predict_interval(data.X).upper) < 1e-5);
}

TEST_CASE("Two-way clusters and Newey and West's errors equal sandwich's, for dense and for sparse X") {
  const Roads data;
  const test::Json want = inference_answer("roads");
  const auto check = [&](const std::string& name, const auto& inference, const auto& X, const VectorXd& y,
                         rl::FitOptions options) {
    CAPTURE(name);
    auto lagged = inference;
    lagged.lags = 3;
    CHECK(agrees(test::errors_of(lagged.fit(X, y, options)), want[name]["newey_west"]));
    options.groups = data.two_way.groups;
    options.second_groups = data.two_way.second_groups;
    const auto summary = inference.fit(X, y, options);
    CHECK(agrees(test::estimates_of(summary), want[name]["coef"]));
    CHECK(agrees(test::errors_of(summary), want[name]["two_way"]));
    CHECK(summary.test("x0").residual_freedom == 6);
    CHECK(std::ranges::count(summary.settings(), "covariance", &rl::UsedSetting::name) == (name == "repaired" ? 1 : 0));
  };
  check("squared", rl::LeastSquaresInference{}, data.X, data.rate, {.weights = data.people});
  check("repaired", rl::LeastSquaresInference{}, test::mixed_of(data.table, {"beertax", "unemp"}, {"year"}), data.rate,
        {});
  check("poisson", rl::GLMInference{.loss = rl::PoissonLoss{}}, data.X, data.table.numbers("fatal"),
        {.offset = data.people.array().log()});
  check("logistic", rl::LogisticInference{}, data.X, VectorXd((data.rate.array() > 2).cast<double>()), {});

  const rl::MixedMatrix states = test::mixed_of(data.table, {"beertax", "unemp"}, {"state"});
  CHECK(agrees(test::errors_of(rl::LeastSquaresInference{.lags = 3}.fit(states, data.rate)).segment(1, 2),
               want["states"]));
  CHECK(agrees(test::errors_of(rl::LeastSquaresInference{.lags = 3, .absorb = {0}}.fit(states, data.rate)),
               want["states"]));
  CHECK(agrees(test::errors_of(
                   rl::LeastSquaresInference{.lags = 2}.fit(data.X, data.rate, {.time = data.table.numbers("year")})),
               want["by_year"]));
  CHECK(test::entrywise_error(test::errors_of(rl::LeastSquaresInference{}.fit(states, data.rate, data.two_way)),
                              test::errors_of(rl::LeastSquaresInference{}.fit(test::written_out(states), data.rate,
                                                                              data.two_way))) < 1e-7);
  CHECK(std::isnan(rl::LeastSquaresInference{}
                       .fit(states, data.rate, data.two_way)
                       .test({"x2", "x3", "x4", "x5", "x6", "x7", "x8"})
                       .p_value));

  const rl::Table juice = test::bundled_table("frozen_juice.csv");
  std::vector<Index> shuffled(juice.rows());
  for (Index i = 0; i < juice.rows(); ++i) shuffled[i] = 7 * i % juice.rows();
  const rl::Table mixed = juice.take_rows(shuffled);
  const VectorXd time = Eigen::VectorX<Index>::Map(shuffled.data(), juice.rows()).cast<double>();
  CHECK(agrees(test::errors_of(rl::LeastSquaresInference{.lags = 14}.fit(mixed.numbers("frost"), mixed.numbers("price"),
                                                                         {.time = time})),
               inference_answer("juice")));
  CHECK(rl::LeastSquaresInference{.errors = rl::StandardErrors::newey_west}
            .fit(juice.numbers("frost"), juice.numbers("price"))
            .model()
            .report()
            .setting("lags")
            .values[0] == 5);

  CHECK_REJECTS(rl::LeastSquaresInference{.lags = 336}.fit(data.X, data.rate), "lags must be from 0 to 335");
  CHECK_REJECTS(rl::LeastSquaresInference{.lags = 1}.fit(data.X, data.rate, data.two_way), "lags is only for");
  CHECK_REJECTS(rl::LeastSquaresInference{}.fit(data.X, data.rate, {.second_groups = data.two_way.groups}), "groups");
}

TEST_CASE("With absorbed effects, two-way clusters, the within R^2 and two stages equal fixest's") {
  const Roads data;
  const test::Json want = inference_answer("absorbed");
  const auto check = [&](const std::string& name, const auto& inference, const rl::MixedMatrix& X) {
    CAPTURE(name);
    auto summary = inference.fit(X, data.rate);
    CHECK(agrees(test::estimates_of(summary), want[name]["coef"]));
    CHECK(agrees(test::errors_of(summary), want[name]["classical"]));
    CHECK(agrees(test::errors_of(inference.fit(X, data.rate, data.two_way)), want[name]["two_way"]));
    CHECK(test::error(summary.residuals(), data.rate - summary.model().predict(X)) < 1e-9);
    CHECK_REJECTS(summary.leverage(), "absorbed effects");
    return summary;
  };
  const auto plain = check("squared", rl::LeastSquaresInference{.absorb = {0, 1}},
                           test::mixed_of(data.table, {"beertax", "unemp"}, {"state", "year"}));
  CHECK(agrees(plain.within_r_squared(), want["squared"]["within"]));
  CHECK(agrees(plain.log_likelihood(), want["squared"]["log_likelihood"]));
  CHECK((std::ostringstream() << plain).str().find(", within 0.") != std::string::npos);
  const auto two_stages =
      check("instruments", rl::InstrumentalInference{.endogenous = {0}, .instruments = {2, 3}, .absorb = {0, 1}},
            test::mixed_of(data.table, {"spirits", "unemp", "beertax", "drinkage"}, {"state", "year"}));
  CHECK(agrees(two_stages.first_stage_f(), want["instruments"]["first_stage"]));
}

TEST_CASE("Two-stage least squares and its tests equal ivreg's") {
  const rl::Table wages = test::example_table("wages.csv");
  const VectorXd y = wages.numbers("log_wage");
  const auto check = [&](const std::string& name, rl::InstrumentalInference inference, const auto& X,
                         const VectorXd& weights) {
    CAPTURE(name);
    const test::Json want = inference_answer("instruments")[name];
    const auto first_stages = [](const rl::InstrumentalSummary& summary) {
      return VectorXd::NullaryExpr(std::ssize(summary.first_stages()),
                                   [&](Index k) { return summary.first_stages()[k].test.statistic; })
          .eval();
    };
    const auto summary = inference.fit(X, y, {.weights = weights});
    CHECK(agrees(test::estimates_of(summary), want["coef"]));
    CHECK(agrees(test::errors_of(summary), want["classical"]));
    CHECK(agrees(first_stages(summary), want["first_stage"]));
    CHECK(agrees(summary.overidentification().value_or(rl::JointTest{}), want["sargan"]));
    CHECK(agrees((y - summary.model().predict(X)).head(8), want["residuals"]));
    CHECK(agrees(test::errors_of(inference.fit(X, y, {.weights = weights, .groups = test::codes_of(wages, "husband")})),
                 want["clustered"]));
    inference.errors = rl::StandardErrors::hc1;
    CHECK(agrees(test::errors_of(inference.fit(X, y, {.weights = weights})), want["hc1"]));
    CHECK(agrees(first_stages(inference.fit(X, y, {.weights = weights})), want["robust_first_stage"]));
    if (want.has("hc3")) {
      inference.errors = rl::StandardErrors::hc3;
      CHECK(agrees(test::errors_of(inference.fit(X, y)), want["hc3"]));
      CHECK(agrees(summary.leverage().head(8), want["leverage"]));
      CHECK(test::error(summary.first_stages()[0].conditional_f, summary.first_stage_f()) < 1e-9);
    }
    inference.errors = rl::StandardErrors::newey_west;
    inference.lags = 3;
    CHECK(agrees(test::errors_of(inference.fit(X, y, {.weights = weights})), want["newey_west"]));
    CHECK(((std::ostringstream() << summary).str().find("are weak for x1") != std::string::npos) == (name == "two"));
  };
  const rl::MixedMatrix X = test::mixed_of(wages, {"education", "experience", "mother", "father"}, {"city"});
  check("one", {.endogenous = {0}, .instruments = {2, 3}}, X, {});
  check("two", {.endogenous = {0, 1}, .instruments = {2, 3, 4}},
        test::written_out(test::mixed_of(wages, {"education", "experience", "mother", "father", "husband"}, {"city"})),
        wages.numbers("father").unaryExpr([](double years) { return 1 + std::fmod(years, 3); }));

  MatrixXd more(X.rows(), 5);
  more << X.numbers(), X.numbers().col(1) - 2 * X.numbers().col(2);
  const auto fit = [&](const std::vector<Index>& endogenous, const std::vector<Index>& instruments) {
    return rl::InstrumentalInference{
        .names = {"school", "years", "mother", "father", "sum"}, .endogenous = endogenous, .instruments = instruments}
        .fit(more, y, test::quiet);
  };
  CHECK_REJECTS(fit({0, 1}, {3}), "\"school\" and \"years\" need at least 2 instruments");
  CHECK_REJECTS(fit({0}, {3, 4}), "the instrument \"sum\" is constant, or the other columns explain it");
  CHECK_REJECTS(fit({4}, {3}), "say nothing of \"sum\"");
  CHECK_REJECTS(fit({0}, {0}), "\"school\" is listed twice");
  CHECK_REJECTS(fit({0}, {5}), "instruments names column 5");
  CHECK(fit({0}, {3}).left_out() == rl::Names{"sum"});
  CHECK(!fit({0}, {3}).overidentification());
}

TEST_CASE("The errors of quantiles equal quantreg's, and those of softmax regression nnet's") {
  const rl::Table food = test::bundled_table("engel.csv");
  const MatrixXd income = food.numbers("income");
  const test::Json want = inference_answer("quantile");
  const auto upper = rl::GLMInference{.loss = rl::QuantileLoss{.quantile = 0.9}}.fit(income, food.numbers("foodexp"));
  CHECK(agrees(test::estimates_of(upper), want["upper"]["coef"]));
  CHECK(agrees(test::errors_of(upper), want["upper"]["errors"]));
  CHECK(test::error(test::column_of(upper, &rl::CoefficientTable::Term::p_value), want["upper"]["p_values"].matrix()) <
        1e-5);
  CHECK(agrees(upper.aic(), want["upper"]["aic"]));
  const auto median = rl::GLMInference{.loss = rl::AbsoluteLoss{}}.fit(income, food.numbers("foodexp"),
                                                                       {.weights = 1000 / income.array()});
  CHECK(agrees(test::errors_of(median), want["weighted"]["errors"]));
  CHECK_REJECTS(
      rl::GLMInference{.loss = rl::AbsoluteLoss{}}.fit(income, VectorXd((income.array() > 2000).cast<double>())),
      "few distinct values");

  const rl::Table homes = test::bundled_table("housing.csv");
  const rl::MixedMatrix X = test::mixed_of(homes, {}, {"Infl", "Cont"});
  rl::GLMInference softmax{.loss = rl::SoftmaxLoss{}, .names = {"Infl=Low", "Infl=Medium", "Cont=Low"}};
  const auto classes = softmax.fit(X, homes.labels("Sat"), {.weights = homes.numbers("Freq")});
  CHECK(agrees(test::estimates_of(classes), inference_answer("softmax")["coef"]));
  CHECK(agrees(test::errors_of(classes), inference_answer("softmax")["errors"]));
  CHECK(agrees(classes.aic(), inference_answer("softmax")["aic"]));
  CHECK(classes.term("Medium: Cont=Low").estimate == classes.model().coef()(2, 2));
  CHECK(classes.test("Infl").freedom == 4);

  // With two classes it is logistic regression, under every kind of error.
  const Roads roads;
  const VectorXd high = (roads.rate.array() > 2).cast<double>();
  softmax.names = {};
  CHECK(test::error(softmax.fit(roads.X, high, roads.two_way).covariance(),
                    rl::LogisticInference{}.fit(roads.X, high, roads.two_way).covariance()) < 1e-8);
}

TEST_CASE("A categorical's test leaves out its interactions") {
  const Births data;
  std::vector<rl::Categorical> both(2, data.X.categoricals()[0]);
  both[1].values = data.X.numbers().col(0);
  rl::Names names = data.names;
  names.insert(names.end(), {"race=other:age", "race=white:age"});
  const auto summary = rl::LeastSquaresInference{.names = names}.fit(rl::MixedMatrix(data.X.numbers(), both),
                                                                     data.table.numbers("grams"));
  CHECK(summary.test("race").statistic == summary.test({"race=other", "race=white"}).statistic);
}
