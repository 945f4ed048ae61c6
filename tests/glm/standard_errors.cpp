#include <sstream>

#include "tables.hpp"

TEST_CASE("standard errors on a wide sparse X are those of the dense one") {
  const test::Portfolio data(700, {3, 45});
  const MatrixXd plain = test::written_out(data.X);
  const Eigen::VectorXi many = Eigen::VectorXi::LinSpaced(700, 0, 349);
  using enum rl::StandardErrors;
  for (const rl::StandardErrors errors : {classical, hc1, hc3, clustered}) {
    for (const bool has_intercept : {true, false}) {
      const rl::GLMInference inference{.loss = rl::GammaLoss{},
                                       .fit_intercept = has_intercept,
                                       .errors = errors,
                                       .weighting = rl::Weighting::precision};
      const rl::FitOptions options = test::for_errors(
          errors, {.weights = data.weights, .offset = data.offset, .groups = has_intercept ? data.groups : many});
      CHECK(test::error(inference.fit(data.X, data.amounts, options).covariance(),
                        inference.fit(plain, data.amounts, options).covariance()) < 1e-8);
    }
  }
  CHECK(test::error(rl::LeastSquaresInference{}.fit(data.X, data.amounts).leverage(),
                    rl::LeastSquaresInference{}.fit(plain, data.amounts).leverage()) < 1e-10);
}

TEST_CASE("a frequency weight is that many copies of its row, in every kind of standard error") {
  const test::Portfolio data(120);
  std::vector<Index> rows = rl::detail::identity_order(120);
  rows.insert(rows.end(), {0, 1, 1});
  VectorXd weights = VectorXd::Ones(120);
  weights.head(2) << 2, 3;
  using enum rl::StandardErrors;
  for (const rl::StandardErrors errors : {classical, hc1, hc2, clustered}) {
    const rl::GLMInference inference{
        .loss = rl::TweedieLoss{}, .errors = errors, .weighting = rl::Weighting::frequency};
    const auto copies = inference.fit(rl::take_rows(data.X, rows), rl::take_rows(data.counts, rows),
                                      test::for_errors(errors, {.groups = rl::take_rows(data.groups, rows)}));
    CHECK(test::error(
              inference.fit(data.X, data.counts, test::for_errors(errors, {.weights = weights, .groups = data.groups}))
                  .covariance(),
              copies.covariance()) < 1e-9);
  }
}

TEST_CASE("dependent and constant columns are left out and listed, and the rest of the table stands") {
  const int levels = GENERATE(4, 2200);
  const test::Portfolio data(5000, {3, levels});
  std::vector<rl::Categorical> categoricals = data.X.categoricals();
  categoricals[0].codes.array() += 1;
  categoricals[0].levels = 4;
  MatrixXd numbers(5000, 4);
  numbers << data.X.numbers(), data.X.numbers().rowwise().sum(), VectorXd::Ones(5000);
  const rl::MixedMatrix X(numbers, categoricals);
  std::string said;
  const auto got =
      rl::LeastSquaresInference{}.fit(X, data.amounts, {.warn = [&](std::string_view text) { said += text; }});
  const auto want = rl::LeastSquaresInference{}.fit(data.X, data.amounts);
  CHECK(got.left_out() == rl::Names{"x2", "x3", "x7"});
  CHECK(said.starts_with(R"(left out "x2", "x3" and "x7":)"));
  CHECK(got.residual_freedom() == want.residual_freedom());
  CHECK(test::error(test::errors_of(got).segment(1, 2), test::errors_of(want).segment(1, 2)) < 1e-8);
  CHECK(test::error(got.model().predict_interval(X).upper, want.model().predict_interval(data.X).upper) < 1e-8);
}

TEST_CASE("absorbed effects give the terms that their indicators would, whichever levels are the base") {
  const test::Portfolio data(400, {6, 3, 30});
  std::vector<rl::Categorical> full = data.X.categoricals();
  for (const std::size_t c : {0, 2}) full[c] = {.codes = full[c].codes.array() + 1};
  const auto check = [&](auto inference) {
    const rl::FitOptions options =
        test::for_errors(inference.errors, {.weights = data.weights, .offset = data.offset, .groups = data.groups});
    const auto want = inference.fit(data.X, data.amounts, options);
    inference.absorb = {2, 0};
    const std::vector<Index> terms{1, 2, 9, 10, 11};
    for (const rl::MixedMatrix& X : {data.X, rl::MixedMatrix(data.X.numbers(), full)}) {
      const auto got = inference.fit(X, data.amounts, options);
      CHECK(test::error(test::estimates_of(got), rl::take_rows(test::estimates_of(want), terms)) < 1e-8);
      CHECK(test::error(test::errors_of(got), rl::take_rows(test::errors_of(want), terms)) < 1e-8);
      CHECK(got.residual_freedom() == want.residual_freedom());
      CHECK(test::error(got.model().predict(X, {.offset = data.offset}),
                        want.model().predict(data.X, {.offset = data.offset})) < 1e-8);
    }
  };
  for (const auto errors : {rl::StandardErrors::classical, rl::StandardErrors::hc1, rl::StandardErrors::clustered}) {
    check(rl::LeastSquaresInference{.errors = errors});
    check(rl::GLMInference{.loss = rl::GammaLoss{}, .errors = errors});
  }
}

TEST_CASE("an absorbed level without a finite effect is dropped and reported") {
  const test::Portfolio data(300, {8});
  const Eigen::VectorXi& codes = data.X.categoricals()[0].codes;
  const int level = GENERATE(-1, 4);
  const VectorXd y = (codes.array() == level).select(0.0, data.counts);
  const rl::GLMInference inference{.loss = rl::PoissonLoss{}, .names = {"a", "b"}, .absorb = {0}};
  int warnings = 0;
  const auto got = inference.fit(data.X, y, {.warn = [&](std::string_view) { ++warnings; }});
  const auto want = inference.fit(data.X, y, {.weights = (codes.array() != level).cast<double>()});
  REQUIRE(got.dropped().size() == 1);
  CHECK(
      (warnings == 1 && got.dropped()[0].level == level && got.dropped()[0].rows == (codes.array() == level).count()));
  CHECK(test::error(got.covariance(), want.covariance()) < 1e-10);
  const MatrixXd plain = test::written_out(data.X);
  CHECK(test::error(got.model().predict(data.X), (codes.array() == level).select(0.0, want.model().predict(plain))) <
        1e-10);
  CHECK_REJECTS(want.model().predict(data.X), "has no prediction");
  std::ostringstream printed;
  printed << got;
  CHECK(printed.str().find("dropped") != std::string::npos);
  CHECK_REJECTS(rl::GLMInference{.loss = rl::PoissonLoss{}}.fit(data.X, y), "no finite estimate");
}

TEST_CASE("a term that absorbed effects explain is left out") {
  Eigen::VectorXi fine(40);
  Eigen::VectorXi coarse(40);
  for (int i = 0; i < 40; ++i) {
    fine[i] = i % 4 - 1;
    coarse[i] = i % 2 - 1;
  }
  const VectorXd x = VectorXd::LinSpaced(40, 0, 9);
  const rl::MixedMatrix X(x, {{.codes = fine}, {.codes = coarse}});
  const auto check = [&](const auto& inference) {
    const VectorXd y = x.array().sin() + 2;
    const auto summary = inference.fit(X, y, test::quiet);
    CHECK(summary.left_out() == rl::Names{"x4"});
    CHECK(test::error(summary.covariance(), inference.fit(rl::MixedMatrix(x, {{.codes = fine}}), y).covariance()) <
          1e-9);
  };
  check(rl::LeastSquaresInference{.absorb = {0}});
  check(rl::GLMInference{.loss = rl::GammaLoss{}, .absorb = {0}});
}

TEST_CASE("two classes get the table of the shares 0 and 1") {
  const MatrixXd X = VectorXd::LinSpaced(30, -1, 1);
  VectorXd y(30);
  for (Index i = 0; i < 30; ++i) y[i] = i % 3 == 0 || i > 20 ? 1 : 0;
  const rl::FitOptions options{.weights = test::uniform(30, 1, 3, 1)};
  const auto shares =
      rl::GLMInference{.loss = rl::BinomialLoss{}, .errors = rl::StandardErrors::hc1}.fit(X, y, options);
  const auto classes =
      rl::GLMInference{.loss = rl::LogisticLoss{}, .errors = rl::StandardErrors::hc1}.fit(X, y, options);
  CHECK(test::error(VectorXd(classes.model().predict_proba(X).col(1)), shares.model().predict(X)) < 1e-10);
  CHECK(test::error(classes.covariance(), shares.covariance()) < 1e-9);
}

TEST_CASE("inference refuses what absorbed effects or clusters cannot give") {
  const test::Portfolio data(100);
  const rl::LeastSquaresInference absorbing{.absorb = {0}};
  MatrixXd numbers = data.X.numbers();
  numbers.col(1) = data.X.categoricals()[0].codes.cast<double>() / 3;
  CHECK_REJECTS(absorbing.fit(rl::MixedMatrix(numbers.col(1), {data.X.categoricals()[0]}), data.amounts),
                "\"x0\" is constant or explained by the absorbed effects");
  CHECK_REJECTS(absorbing.fit(numbers, data.amounts), "needs a MixedMatrix");
  CHECK_REJECTS(absorbing.fit(data.X, data.amounts).model().predict_interval(data.X), "no intervals");
  CHECK_REJECTS(rl::LeastSquaresInference{.absorb = {2}}.fit(data.X, data.amounts), "X has 2");
  CHECK_REJECTS((rl::LeastSquaresInference{.errors = rl::StandardErrors::hc3, .absorb = {0}}.fit(data.X, data.amounts)),
                "hc3");
  CHECK_REJECTS(rl::LeastSquaresInference{.errors = rl::StandardErrors::clustered}.fit(data.X, data.amounts), "groups");
}

TEST_CASE("a level that was dropped first decides the predictions for its rows") {
  const test::Portfolio data(300, {3, 3});
  const auto first = data.X.categoricals()[0].codes.array() == 0;
  const VectorXd y =
      first.select(0.0, (data.X.categoricals()[1].codes.array() == 0).select(1.0, data.offset.array().abs()));
  const auto summary = rl::GLMInference{.loss = rl::BinomialLoss{}, .absorb = {0, 1}}.fit(data.X, y, test::quiet);
  CHECK(summary.dropped().size() == 2);
  CHECK(first.select(summary.model().predict(data.X), 0.0).maxCoeff() < 1e-15);
}

TEST_CASE("a clustered error that is zero by construction gets a warning") {
  const Eigen::VectorXi halves = Eigen::VectorXi::LinSpaced(40, 0, 1);
  std::string warning;
  static_cast<void>(rl::LeastSquaresInference{.errors = rl::StandardErrors::clustered}.fit(
      MatrixXd(halves.cast<double>()), test::uniform(40, 0, 1, 1),
      {.groups = halves, .warn = [&](std::string_view text) { warning = text; }}));
  CHECK(warning.find("\"x0\" is zero but for rounding") != std::string::npos);
}
