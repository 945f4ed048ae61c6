#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

TEST_CASE("views whose strides Eigen misstates are read as the matrices that they stand for") {
  const VectorXd store = test::Random(6).normal(400, 1);
  const Eigen::Map<const VectorXd, 0, Eigen::InnerStride<2>> every_other(store.data(), 200);
  const auto view = every_other.reshaped(50, 4);
  const MatrixXd X = MatrixXd::NullaryExpr(50, 4, [&](Index i, Index j) { return store[2 * (i + 50 * j)]; });
  const VectorXd y = test::uniform(50, 0, 1, 7);
  const auto model = rl::Ridge{}.fit(X, y);
  CHECK(test::error(rl::Ridge{}.fit(view, y).coef(), model.coef()) < 1e-14);
  CHECK(test::error(model.predict(view), model.predict(X)) < 1e-14);
  CHECK(test::error(rl::Ridge{}.fit(view.transpose(), y.head(4)).coef(),
                    rl::Ridge{}.fit(X.transpose(), y.head(4)).coef()) < 1e-13);
  CHECK(rl::Standardizer{}.fit(X).transform(view) == rl::Standardizer{}.fit(X).transform(X));
  CHECK(rl::take_rows(view, {3, 49}) == rl::take_rows(X, {3, 49}));
  CHECK(rl::mean_squared_error(view, X) == 0);

  const auto even = Eigen::seq(0, Eigen::indexing::last, 2);
  const MatrixXd copy = X(even, Eigen::indexing::all);
  CHECK(rl::Ridge{}.fit(X(even, Eigen::indexing::all), y(even)).coef() ==
        rl::Ridge{}.fit(copy, VectorXd(y(even))).coef());
}

TEST_CASE("once on_iteration has returned false, it is not called again") {
  const auto [X, y] = test::regression_data(100, 4, 1);
  const VectorXd labels = test::multiclass_data(100, 4, 3, 1).y;
  const int allowed = GENERATE(0, 1, 2, 3);
  int calls = 0;
  const rl::FitOptions options{.on_iteration = [&](const rl::Progress&) { return ++calls <= allowed; }};
  const auto check = [&](const auto& model) {
    CHECK(model.report().status == Status::cancelled);
    CHECK(std::exchange(calls, 0) == allowed + 1);
  };
  const auto path = rl::lasso_path(X, y, {}, options);
  check(path.model(path.size() - 1));
  check(rl::Lasso{.lambda = 0.1}.fit(X, MatrixXd(y.replicate(1, 6)), options));
  check(rl::LinearSVM{.lambda = 0}.fit(X, labels, options));
}
