#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

TEST_CASE("each cell of the manual's table of lambdas gives the peer's fit") {
  const test::Json file(test::source_file("tests/data/peer_lambdas.json"));
  const MatrixXd X = file["X"].matrix();
  const double lambda = file["lambda"].number();
  for (const test::Json& cell : file["cells"].items()) {
    const std::string model = cell["model"].text();
    const double classes = cell["classes"].number();
    const double ratio = cell["l1_ratio"].number();
    const bool b = cell["fit_intercept"].number() != 0;
    const VectorXd y = file[classes == 0 ? "y" : classes == 2 ? "two" : "three"].matrix();
    const rl::FitOptions options{.weights =
                                     cell["weighted"].number() != 0 ? VectorXd(file["weights"].matrix()) : VectorXd()};
    MatrixXd coef;
    if (model == "Ridge") {
      coef = rl::Ridge{.lambda = lambda, .fit_intercept = b}.fit(X, y, options).coef();
    } else if (model == "ElasticNet") {
      coef = rl::ElasticNet{.lambda = lambda, .l1_ratio = ratio, .fit_intercept = b}.fit(X, y, options).coef();
    } else if (model == "LogisticRegression") {
      coef = rl::LogisticRegression{.lambda = lambda, .l1_ratio = ratio, .fit_intercept = b}.fit(X, y, options).coef();
    } else if (model == "SoftmaxRegression") {
      coef = rl::SoftmaxRegression{.lambda = lambda, .l1_ratio = ratio, .fit_intercept = b}.fit(X, y, options).coef();
    } else if (model == "KernelRidge") {
      const rl::GaussianKernel kernel{.length_scale = file["length_scale"].number()};
      coef = rl::KernelRidge{.kernel = kernel, .lambda = lambda}.fit(X, y, options).dual_coef();
    } else {
      const rl::SVMLoss loss = model == "hinge" ? rl::SVMLoss::hinge : rl::SVMLoss::squared_hinge;
      coef = rl::LinearSVM{.lambda = lambda, .loss = loss, .fit_intercept = b}.fit(X, y, options).coef();
    }
    CAPTURE(cell["peer"].text(), model, classes, ratio, b);
    CHECK(test::error(coef, cell["coef"].matrix()) < (model == "hinge" ? 1e-4 : 2e-6));
  }
}
