#include "estimators.hpp"

namespace {

void check_close(const MatrixXd& got, const MatrixXd& want, const test::Json& expect) {
  REQUIRE(got.size() == want.size());
  for (Index i = 0; i < want.size(); ++i) {
    CAPTURE(i, got(i), want(i));
    CHECK(std::abs(got(i) - want(i)) <= expect["atol"].number() + expect["rtol"].number() * std::abs(want(i)));
  }
}

}  // namespace

TEST_CASE("each hard case gets its exact answer from dense and from sparse input") {
  const std::string name =
      GENERATE("lasso_constant_target", "lasso_empty_column", "lasso_lambda_zero", "lasso_tied_features",
               "logistic_count_weights", "logistic_l1_uncentred", "logistic_start_is_optimal", "logistic_timestamp",
               "mixed_units", "negative_weight", "separable", "shifted_copy", "single_class", "sparse_weighted_ridge",
               "timestamp_column", "zero_weight_rows");
  const test::Json problem(test::source_file("tests/data/cases/" + name + ".json"));
  const test::Json given = problem["options"];
  const test::Json expect = problem["expect"];
  const test::Settings settings{.lambda = given.has("lambda") ? given["lambda"].number() : 0.0,
                                .l1_ratio = given.has("l1_ratio") ? given["l1_ratio"].number() : 0.0,
                                .fit_intercept = given["fit_intercept"].number() != 0};
  rl::FitOptions options = test::quiet;
  if (problem.has("weights")) options.weights = problem["weights"].matrix();
  const MatrixXd X = problem["X"].matrix();
  // sparseView() would drop an entry as small as 1e-190.
  test::Csc sparse(X.rows(), X.cols());
  for (Index i = 0; i < X.size(); ++i) sparse.insert(i % X.rows(), i / X.rows()) = X(i);

  for (const test::Stored& stored : std::vector<test::Stored>{X, test::RowMatrix(X), sparse, test::Csr(sparse)}) {
    CAPTURE(name, stored.index());
    const auto run = [&] {
      return test::fit(problem["model"].text(), stored, problem["y"].matrix(), settings, options);
    };
    if (expect.has("error")) {
      CHECK_REJECTS(run(), expect["error"].text());
      continue;
    }
    const test::Fit fit = run();
    CHECK(to_string(fit.report.status) == (expect.has("status") ? expect["status"].text() : "converged"));
    if (!expect.has("coef")) continue;
    const MatrixXd coef = expect["coef"].matrix();
    check_close(fit.parameters.topRows(X.cols()), coef.cols() > 1 ? coef.transpose() : coef, expect);
    check_close(fit.parameters.bottomRows(1), expect["intercept"].matrix(), expect);
    if (expect.has("predict")) check_close(fit.predict(problem["X_test"].matrix()), expect["predict"].matrix(), expect);
  }
}
