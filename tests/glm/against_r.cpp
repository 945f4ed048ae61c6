// The figures are those of tests/data/r_reference.R.

#include "tables.hpp"

namespace {

test::Json r_answer(const std::string& name) {
  return test::Json(test::source_file("tests/data/r_reference.json"))[name];
}

const std::map<std::string, rl::StandardErrors> kinds_of_errors{{"classical", rl::StandardErrors::classical},
                                                                {"hc0", rl::StandardErrors::hc0},
                                                                {"hc1", rl::StandardErrors::hc1},
                                                                {"hc2", rl::StandardErrors::hc2},
                                                                {"hc3", rl::StandardErrors::hc3},
                                                                {"clustered", rl::StandardErrors::clustered}};

/// Student's two tails on 6 degrees of freedom, by Abramowitz and Stegun 26.7.4.
MatrixXd tails_of_seven_clusters(const test::Json& fit) {
  const Eigen::ArrayXd t = fit["coef"].matrix().cwiseQuotient(fit["clustered"].matrix());
  const Eigen::ArrayXd cosine_squared = 6 / (6 + t.square());
  return 1 - (1 - cosine_squared).sqrt() * (1 + cosine_squared / 2 + 3 * cosine_squared.square() / 8);
}

/// With each kind of standard errors that R gave.
template <class Inference>
void check_against_r(const std::string& name, Inference inference, const rl::MixedMatrix& X, const VectorXd& y,
                     const rl::FitOptions& options) {
  const test::Json want = r_answer(name);
  for (const auto& kind : kinds_of_errors) {
    if (!want.has(kind.first)) continue;
    CAPTURE(name, kind.first);
    inference.errors = kind.second;
    const auto summary = inference.fit(X, y, test::for_errors(kind.second, options));
    CHECK(test::entrywise_error(test::estimates_of(summary), want["coef"].matrix()) < 1e-6);
    CHECK(test::entrywise_error(test::errors_of(summary), want[kind.first].matrix()) < 1e-6);
    if (want.has("p_values") && kind.first == (name.starts_with("absorbed") ? "clustered" : "classical")) {
      // For counts, fixest takes the ratio to be normal.
      const MatrixXd p_values = name == "absorbed_poisson" ? tails_of_seven_clusters(want) : want["p_values"].matrix();
      CHECK(test::error(test::column_of(summary, &rl::CoefficientTable::Term::p_value), p_values) < 1e-6);
    }
    if constexpr (requires { summary.dispersion(); }) {
      if (want.has("deviance")) CHECK(test::error(summary.deviance(), want["deviance"].number()) < 1e-9);
      if (want.has("null_deviance")) CHECK(test::error(summary.null_deviance(), want["null_deviance"].number()) < 1e-9);
      if (want.has("dispersion")) CHECK(test::error(summary.dispersion(), want["dispersion"].number()) < 1e-6);
    }
  }
}

/// glmnet lists each output's intercept before its coefficients.
void check_against_glmnet(const std::string& name, const auto& path) {
  const test::Json want = r_answer(name);
  CAPTURE(name);
  CHECK(test::error(rl::detail::as_vector(path.lambdas()), want["lambdas"].matrix()) < 1e-9);
  for (Index l = 0; l < path.size(); ++l) {
    const MatrixXd W = test::parameters(path.model(l));
    MatrixXd reordered(W.rows(), W.cols());
    reordered << W.bottomRows(1), W.topRows(W.rows() - 1);
    CHECK(path.model(l).report().status == Status::converged);
    CHECK(test::error(reordered.reshaped(), want["parameters"].matrix().col(l)) < 1e-6);
  }
}

}  // namespace

TEST_CASE("models of motor insurance agree with R's glm, sandwich, glmnet and fixest") {
  const rl::Table motor = test::bundled_table("motorins.csv");
  const rl::MixedMatrix X = test::mixed_of(motor, {"Bonus"}, {"Kilometres", "Zone", "Make"});
  const VectorXd claims = motor.numbers("Claims");
  const VectorXd size = motor.numbers("perd");
  const rl::FitOptions exposed{.offset = motor.numbers("Insured").array().log(),
                               .groups = test::codes_of(motor, "Zone")};
  check_against_r("quasi_poisson", rl::GLMInference{.loss = rl::PoissonLoss{}, .estimate_dispersion = true}, X, claims,
                  exposed);
  check_against_r("negative_binomial",
                  rl::GLMInference{.loss = rl::NegativeBinomialLoss{.theta = 20}, .estimate_dispersion = false}, X,
                  claims, exposed);
  check_against_r("gamma", rl::GLMInference{.loss = rl::GammaLoss{}, .weighting = rl::Weighting::precision}, X, size,
                  {.weights = claims, .groups = exposed.groups});

  const rl::MixedMatrix two = test::mixed_of(motor, {"Bonus", "Insured"}, {"Kilometres", "Zone", "Make"});
  check_against_r("absorbed_least_squares", rl::LeastSquaresInference{.absorb = {0, 1, 2}}, two, size,
                  {.groups = exposed.groups});
  check_against_r("absorbed_poisson",
                  rl::GLMInference{.loss = rl::PoissonLoss{}, .absorb = {0, 1, 2}, .estimate_dispersion = false}, two,
                  claims, exposed);

  const rl::PathGrid grid{.count = 5};
  const rl::LinearEstimator counts{.loss = rl::PoissonLoss{}, .penalty = {.l1_ratio = 0.5}};
  check_against_glmnet("poisson_path", rl::fit_path(counts, X, claims, grid, exposed));
  MatrixXd logs(X.rows(), 2);
  logs << claims.array().log(), size.array().log();
  const rl::LinearEstimator positive{.penalty = {.l1_ratio = 1, .lower = VectorXd::Zero(X.cols())}};
  check_against_glmnet("positive_path", rl::fit_path(positive, X, VectorXd(logs.col(0)), grid));
  check_against_glmnet("joint_path", rl::fit_path(rl::LinearEstimator{.penalty = rl::GroupLassoPenalty{}},
                                                  test::written_out(X), logs, grid));
}

TEST_CASE("counts and shares of claims agree with R's glm and sandwich") {
  const rl::Table mass = test::bundled_table("mass_insurance.csv");
  const rl::MixedMatrix X = test::mixed_of(mass, {}, {"District", "Group", "Age"});
  const VectorXd holders = mass.numbers("Holders");
  const Eigen::VectorXi districts = test::codes_of(mass, "District");
  check_against_r("poisson", rl::GLMInference{.loss = rl::PoissonLoss{}}, X, mass.numbers("Claims"),
                  {.offset = holders.array().log(), .groups = districts});
  check_against_r("binomial", rl::GLMInference{.loss = rl::BinomialLoss{}}, X,
                  mass.numbers("Claims").cwiseQuotient(holders), {.weights = holders, .groups = districts});
}

TEST_CASE("totals of claims agree with R's Tweedie family") {
  const rl::Table table = test::bundled_table("autoclaim.csv.gz");
  check_against_r("tweedie", rl::GLMInference{.loss = rl::TweedieLoss{}},
                  test::mixed_of(table, {"AGE", "MVR_PTS", "BLUEBOOK"}, {"CAR_TYPE", "REVOLKED", "AREA"}),
                  table.numbers("CLM_AMT5"), {.groups = test::codes_of(table, "JOBCLASS")});
}

TEST_CASE("models of credit agree with R's glm, sandwich, glmnet and quantreg") {
  const rl::Table credit = test::bundled_table("credit_data.csv.gz");
  const rl::MixedMatrix X = test::mixed_of(credit, {"Seniority", "Time", "Expenses", "Price"}, {"Records"});
  const VectorXd good = test::codes_of(credit, "Status").cast<double>();
  const VectorXd amount = credit.numbers("Amount");
  const rl::FitOptions by_age{.groups = test::codes_of(credit, "Age")};
  check_against_r("logistic", rl::LogisticInference{}, X, good, by_age);
  check_against_r("least_squares", rl::LeastSquaresInference{}, X, amount, by_age);

  const double inf = test::inf;
  const rl::LinearEstimator bounded{.loss = rl::LogisticLoss{},
                                    .penalty = {.l1_ratio = 1,
                                                .penalty_factors = VectorXd{{2, 0.5, 0.5, 1, 1}},
                                                .lower = VectorXd{{-inf, -0.005, 0, -inf, -1}},
                                                .upper = VectorXd{{0.05, inf, inf, inf, 0}}}};
  check_against_glmnet("logistic_path", rl::fit_path(bounded, X, good, {.count = 5}));
  for (const int percent : {25, 90}) {
    const test::Json want = r_answer("quantile_" + std::to_string(percent));
    const auto model = rl::LinearEstimator{.loss = rl::QuantileLoss{.quantile = percent / 100.0}}.fit(X, amount);
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(rl::score(model, X, amount, rl::Metric::pinball_loss), want["loss"].number()) < 1e-8);
    CHECK(test::entrywise_error(model.coef(), want["coef"].matrix().bottomRows(X.cols())) < 1e-6);
  }
}
