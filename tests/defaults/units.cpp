// What you leave out never assumes a unit: a good fit stays good when X's columns and y are scaled and moved.

#include "draws.hpp"

namespace {

/// Three columns, of which two matter, in the units that a seed draws. Seed 0 leaves them as they are.
struct InUnits {
  InUnits(unsigned seed, bool is_curved) : X(test::noise(240, 3, 1)) {
    y = is_curved ? VectorXd((1.5 * X.col(0)).array().sin() + 0.5 * X.col(1).array().square())
                  : VectorXd(X.col(0) - X.col(1));
    labels = (y.array() > y.mean()).cast<int>();
    y += 0.1 * test::noise(240, 1, 2);
    if (seed == 0) return;
    test::Random random(seed);
    const auto change = [&](auto column) {
      const double unit = std::pow(10, seed < 3 ? (seed == 1 ? -6 : 6) : 12 * random.uniform() - 6);
      column = unit * (column.array() + (random.uniform() < 0.5 ? 0 : 1e3));
    };
    for (Index j = 0; j < X.cols(); ++j) change(X.col(j));
    change(y.col(0));
  }

  MatrixXd X;
  VectorXd y;
  Eigen::VectorXi labels;
};

constexpr Index fitted_rows = 160;
constexpr Index new_rows = 80;

/// `merit` gives R^2 or the accuracy on rows that were held out.
void check_in_all_units(const char* name, bool is_curved, double least,
                        const std::function<double(const InUnits&)>& merit) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    CAPTURE(name, seed);
    CHECK(merit(InUnits(seed, is_curved)) > least);
  }
}

void check_regressor(const char* name, const auto& estimator, bool is_curved = false, double least = 0.97) {
  check_in_all_units(name, is_curved, least, [&](const InUnits& data) -> double {
    const auto model = estimator.fit(MatrixXd(data.X.topRows(fitted_rows)), VectorXd(data.y.head(fitted_rows)));
    CHECK(model.report().status == Status::converged);
    return rl::r_squared(VectorXd(data.y.tail(new_rows)), model.predict(MatrixXd(data.X.bottomRows(new_rows))));
  });
}

void check_classifier(const char* name, const auto& estimator, bool is_curved = false, double least = 0.9) {
  check_in_all_units(name, is_curved, least, [&](const InUnits& data) {
    const auto model =
        estimator.fit(MatrixXd(data.X.topRows(fitted_rows)), Eigen::VectorXi(data.labels.head(fitted_rows)));
    CHECK(model.report().status == Status::converged);
    return rl::accuracy(Eigen::VectorXi(data.labels.tail(new_rows)),
                        model.predict(MatrixXd(data.X.bottomRows(new_rows))));
  });
}

}  // namespace

TEST_CASE("a linear regressor with no settings fits well in any units") {
  check_regressor("least squares", rl::LeastSquares{});
  check_regressor("ridge", rl::Ridge{});
  check_regressor("lasso", rl::Lasso{});
  check_regressor("elastic net", rl::ElasticNet{});
  check_regressor("cross-validated ridge", rl::RidgeCV{});
  check_regressor("cross-validated lasso", rl::LassoCV{});
  check_regressor("cross-validated elastic net", rl::ElasticNetCV{});
  check_regressor("Huber", rl::LinearEstimator{.loss = rl::HuberLoss{}});
  check_regressor("absolute", rl::LinearEstimator{.loss = rl::AbsoluteLoss{}});
  check_regressor("Bayesian", rl::BayesianLinearRegression{});
}

TEST_CASE("a classifier with no settings fits well in any units") {
  check_classifier("logistic", rl::LogisticRegression{});
  check_classifier("cross-validated logistic", rl::LogisticRegressionCV{});
  check_classifier("softmax", rl::SoftmaxRegression{});
  check_classifier("sparsemax", rl::SparsemaxRegression{});
  check_classifier("SVM", rl::LinearSVM{});
  check_classifier("discriminant", rl::LinearDiscriminant{});
  check_classifier("Bayesian", rl::BayesianLogisticRegression{});
  check_classifier("process", rl::GaussianProcessClassification{}, true);
}

TEST_CASE("a kernel model with no settings fits well in any units") {
  check_regressor("process", rl::GaussianProcess{}, true, 0.95);
  check_regressor("Matern process", rl::GaussianProcess{.kernel = rl::MaternKernel{}}, true, 0.95);
  check_regressor("sparse process", rl::SparseGaussianProcess{.inducing = 40}, true, 0.95);
  check_regressor("kernel ridge", rl::KernelRidge{}, true, 0.95);
}

TEST_CASE("a feature map with no settings fits well in any units") {
  const auto check_map = [](const char* name, const auto& map, double least) {
    check_regressor(name, rl::Pipeline{map, rl::RidgeCV{}}, true, least);
  };
  check_map("Fourier", rl::RandomFourierFeatures{}, 0.9);
  check_map("ReLU", rl::RandomReLUFeatures{}, 0.85);
  check_map("Nystrom", rl::Nystrom{}, 0.9);
  check_map("splines", rl::SplineFeatures{}, 0.95);
  check_map("Legendre", rl::LegendreFeatures{}, 0.9);
  check_map("radial", rl::RadialFeatures{.count = 60}, 0.85);
  check_regressor("polynomial", rl::Pipeline{rl::PolynomialFeatures{}, rl::LeastSquares{}});
  check_regressor("standardizer", rl::Pipeline{rl::Standardizer{}, rl::Ridge{}});
}
