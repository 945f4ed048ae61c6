#include <ridgeline/ridgeline.hpp>

#include "tables.hpp"

TEST_CASE("groups are used, or the call is refused") {
  const test::Data data = test::regression_data(40, 2, 1);
  const rl::FitOptions options{.groups = Eigen::VectorXi::LinSpaced(40, 0, 9)};
  CHECK(rl::LeastSquaresInference{}.fit(data.X, data.y, options).covariance() ==
        rl::LeastSquaresInference{.errors = rl::StandardErrors::clustered}.fit(data.X, data.y, options).covariance());
  CHECK_REJECTS((rl::PathCV{.estimator = rl::Lasso{}, .folds = rl::KFold{}}.fit(data.X, data.y, options)),
                "part the rows of group");
  CHECK_REJECTS(rl::cross_validate(rl::Ridge{}, data.X, data.y, rl::TimeSeriesFolds{}, {.groups = options.groups}),
                "part the rows of group");
}

TEST_CASE("the codes of clusters may be any numbers") {
  const test::Data data = test::regression_data(40, 2, 1);
  const Eigen::VectorXi groups = Eigen::VectorXi::LinSpaced(40, 0, 9);
  CHECK(rl::LeastSquaresInference{}.fit(data.X, data.y, {.groups = (groups.array() - 5) * 400'000'000}).covariance() ==
        rl::LeastSquaresInference{}.fit(data.X, data.y, {.groups = groups}).covariance());
}

TEST_CASE("inference says what a categorical lacks") {
  const test::Data data = test::regression_data(30, 1, 1);
  const rl::MixedMatrix from_zero(data.X, {{.codes = Eigen::VectorXi::LinSpaced(30, 0, 2)}});
  CHECK(rl::LeastSquaresInference{}.fit(from_zero, data.y, test::quiet).left_out() == rl::Names{"x3"});
  CHECK(rl::LeastSquaresInference{.fit_intercept = false}.fit(from_zero, data.y).terms().size() == 4);
  CHECK_REJECTS((rl::LeastSquaresInference{.names = {"size", "zone"}}.fit(from_zero, data.y)), "each level");
}

TEST_CASE("a constant target is fitted by the intercept, however that rounds") {
  const auto check = [](const auto& loss) {
    for (const Index rows : {1, 7}) {
      const MatrixXd X = test::regression_data(rows, 2, 1).X;
      for (const double target : VectorXd::LinSpaced(19, 0.05, 0.95).eval()) {
        const auto model = rl::LinearEstimator{.loss = loss, .penalty = {.lambda = 0.1}}.fit(
            X, VectorXd::Constant(rows, target).eval(), test::quiet);
        CAPTURE(rows, target);
        // The objective is all rounding, so no share of it may be provable.
        CHECK((model.report().status == Status::converged || model.report().status == Status::stalled));
        CHECK(test::error(model.predict(X), VectorXd::Constant(rows, target)) < 1e-12);
      }
    }
  };
  check(rl::BinomialLoss{});
  check(rl::PoissonLoss{});
  check(rl::GammaLoss{});
  check(rl::TweedieLoss{});
  check(rl::NegativeBinomialLoss{});
}
