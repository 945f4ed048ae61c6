#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

TEST_CASE("a setting that another leaves without effect is refused") {
  const auto [X, y] = test::binary_data(20, 2, 1, 0.5);
  const char* const unshuffled = "seed needs shuffle = true";
  CHECK_REJECTS((rl::KFold{.shuffle = false, .seed = 1}.split(y)), unshuffled);
  CHECK_REJECTS((rl::StratifiedKFold{.shuffle = false, .seed = 1}.split(y)), unshuffled);
  CHECK_REJECTS((rl::HoldOut{.shuffle = false, .seed = 1}.split(y)), unshuffled);
  CHECK_REJECTS((rl::Perceptron{.shuffle = false, .seed = 1}.fit(X, y)), unshuffled);
  CHECK_REJECTS((rl::Ridge{.optimizer = rl::SGD{.shuffle = false, .seed = 1}}.fit(X, y)), unshuffled);
  CHECK_REJECTS((rl::GaussianProcess{.tune = true, .seed = 1}.fit(X, y)), "seed needs restarts > 0");

  const char* const both = "give one or the other";
  CHECK_REJECTS(rl::lasso_path(X, y, {.count = 5, .lambdas = {2, 1}}), both);
  CHECK_REJECTS((rl::LassoCV{.min_ratio = 0.1, .lambdas = {2, 1}}.fit(X, y)), both);
  CHECK_REJECTS((rl::LogisticRegressionCV{.count = 5, .lambdas = {2, 1}}.fit(X, y)), both);
  CHECK_REJECTS((rl::RadialFeatures{.count = 5, .centers = X.topRows(3)}.fit(X)), both);
}
