#include "estimators.hpp"

TEST_CASE("fits to the bundled data agree with scikit-learn") {
  const test::Json answers(test::source_file("tests/data/scikit_learn.json"));
  REQUIRE(answers["bundled"].items().size() >= 10);
  for (const test::Json& answer : answers["bundled"].items()) {
    const MatrixXd table = test::Csv(test::source_file("examples/data/" + answer["data"].text())).values;
    MatrixXd X = table.leftCols(table.cols() - 1);
    if (answer["scaled"].number() != 0) X = X * VectorXd(X.colwise().maxCoeff().cwiseInverse()).asDiagonal();
    rl::FitOptions options;
    if (answer["weighted"].number() != 0) options.weights = VectorXd::LinSpaced(X.rows(), 0.5, 2);
    const test::Settings settings{.lambda = answer["lambda"].number(), .l1_ratio = answer["l1_ratio"].number()};
    CAPTURE(answer["model"].text(), settings.lambda, settings.l1_ratio, options.weights.size());
    const test::Fit fit = test::fit(answer["model"].text(), X, table.rightCols(1), settings, options);
    CHECK(test::entrywise_error(fit.parameters, answer["parameters"].matrix()) < 1e-6);
  }
}
