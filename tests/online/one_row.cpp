#include <ridgeline/ridgeline.hpp>

#include "support/allocations.hpp"
#include "support/test.hpp"

TEST_CASE("a learner's rows one at a time are its batch, and it predicts as its model does") {
  const test::Data data = test::binary_data(120, 6, 1, 0.5);
  const test::Csr S = data.X.sparseView();
  const auto check = [&](const auto& fresh, const auto& X) {
    auto whole = fresh;
    auto single = fresh;
    CHECK(single.predict_one(X.row(0)) == 0);
    whole.update(X, data.y);
    const auto tick = [&](Index i) { single.update_one(X.row(i), data.y[i]); };
    tick(0);
    tick(1);
    double sum = single.predict_one(X.row(0));
    const auto go_on = [&] {
      for (Index i = 2; i < X.rows(); ++i) {
        sum += single.predict_one(X.row(i));
        tick(i);
      }
    };
    const auto taken = test::allocations_in(go_on);
    if (!taken) go_on();
    CHECK((!taken || taken->count == 0));
    const auto model = single.model();
    CHECK(test::error(test::parameters(model), test::parameters(whole.model())) < 1e-12);
    const auto all = single.predict(X);
    for (Index i = 0; i < X.rows(); ++i) {
      CHECK(test::error(single.predict_one(X.row(i)), model.predict_one(X.row(i))) < 1e-10);
      CHECK(all[i] == single.predict_one(X.row(i)));
    }
    if constexpr (requires { model.classes(); }) {
      if (model.link() != rl::Link::none) CHECK(test::error(single.predict_proba(X), model.predict_proba(X)) < 1e-12);
    }
    CHECK_REJECTS(single.update_one(VectorXd::Constant(6, test::nan), 1), "NaN");
    CHECK_REJECTS(single.predict_one(std::array{1.0, 2.0}), "columns");
    CHECK(test::parameters(single.model()) == test::parameters(model));
  };
  const std::vector<double> classes{0, 1};
  check(rl::OnlineLearner(rl::Ridge{}), data.X);
  check(rl::OnlineLearner(rl::LogisticRegression{}, classes), S);
  check(rl::OnlineLearner(rl::SoftmaxRegression{}, classes), data.X);
  check(rl::OnlineLearner(rl::LogisticRegression{.optimizer = rl::AdaGrad{}}, classes), S);
  check(rl::OnlineLearner(rl::LogisticRegression{.optimizer = rl::SGD{}}, classes), data.X);
  check(rl::OnlineLearner(rl::Perceptron{}, classes), S);
}

TEST_CASE("under Auto one pass over raw units comes near the batch fit") {
  constexpr Index n = 20'000;
  const VectorXd units{{1e-3, 1, 3e4, 50}};
  const auto raw = [&](test::Data data) {
    data.X = (data.X.rowwise() + Eigen::RowVector4d(0, 2000, 1, -30)) * units.asDiagonal();
    return data;
  };
  const test::Data amounts = raw(test::regression_data(n, 4, 2));
  const VectorXd y = GENERATE(1e-6, 1e5) * (amounts.y.array() + 100);
  rl::OnlineLearner regressor(rl::LeastSquares{});
  regressor.update(amounts.X, y);
  const auto squares = [&](const auto& model) { return (model.predict(amounts.X) - y).squaredNorm(); };
  CHECK(squares(regressor) < 1.01 * squares(rl::LeastSquares{}.fit(amounts.X, y)));

  const test::Data labels = raw(test::binary_data(n, 4, 3));
  const rl::LogisticRegression logistic{.lambda = 0};
  rl::OnlineLearner classifier(logistic, std::vector{0.0, 1.0});
  classifier.update(labels.X, labels.y);
  const auto log_loss = [&](const auto& model) {
    return -(model.predict_proba(labels.X).col(0) - labels.y).array().abs().log().sum();
  };
  CHECK(log_loss(classifier) < 1.01 * log_loss(logistic.fit(labels.X, labels.y)));
}

TEST_CASE("predict_one takes an array or a span, and allocates nothing after its first call") {
  const MatrixXd X = test::regression_data(40, 3, 4).X;
  const VectorXd y = X.rowwise().norm();
  const std::array x{X(7, 0), X(7, 1), X(7, 2)};
  const auto check = [&](const auto& model) {
    const double want = model.predict(X)[7];
    CHECK(test::error(model.predict_one(x), want) < 1e-9);
    double got = model.predict_one(std::span(x));
    const auto taken = test::allocations_in([&] { got = model.predict_one(std::span(x)); });
    CHECK(test::error(got, want) < 1e-9);
    CHECK((!taken || taken->count == 0));
    CHECK_REJECTS(model.predict_one(std::span(x).first(2)), "columns");
    CHECK_REJECTS(model.predict_one(std::array{1.0, test::nan, 1.0}), "NaN");
  };
  check(rl::Ridge{}.fit(X, y));
  check(rl::KernelRidge{}.fit(X, y));
  const auto kernel = rl::ConstantKernel{} * rl::MaternKernel{.length_scale = VectorXd{{1, 2, 3}}} +
                      rl::PeriodicKernel{} * rl::RationalQuadraticKernel{} + rl::PolynomialKernel{};
  check(rl::GaussianProcess{.kernel = kernel, .tune = false}.fit(X, y));
  check(rl::Pipeline{rl::Standardizer{}, rl::PolynomialFeatures{}, rl::Ridge{}}.fit(X, y));
  check(rl::Pipeline{rl::SplineFeatures{}, rl::Ridge{}}.fit(X, y));
  check(rl::Pipeline{rl::RandomFourierFeatures{}, rl::Ridge{}}.fit(X, y));
}

TEST_CASE("a small fit is the general one, with few allocations") {
  const Index p = GENERATE(1, 3, 5);
  const MatrixXd X = test::regression_data(20 * p, p, 5).X;
  const VectorXd y = X.rowwise().norm();
  const rl::Ridge ridge{.lambda = GENERATE(0.0, 2.0), .fit_intercept = GENERATE(true, false)};
  const auto small = ridge.fit(X, y);
  const auto general = ridge.fit(X, y, {.weights = VectorXd::Ones(X.rows())});
  CHECK(small.report().solver != general.report().solver);
  CHECK(small.report().status == Status::converged);
  CHECK(test::error(test::parameters(small), test::parameters(general)) < 1e-14);
  CHECK(test::error(small.report().objective, general.report().objective) < 1e-13);
  const auto taken = test::allocations_in([&] { static_cast<void>(ridge.fit(X, y)); });
  CHECK((!taken || taken->count <= 6));
}

TEST_CASE("hashed features are the same everywhere, whatever form a sample has") {
  const rl::FeatureHasher hasher{.features = 1000, .seed = 3};
  const VectorXd x = hasher.transform_one(rl::Names{"free", "prize", "free"});
  CHECK(VectorXd(hasher.transform_one("Free prize, FREE!")) == x);
  CHECK(VectorXd(hasher.transform_one(std::map<std::string, double>{{"free", 2}, {"prize", 1}})) == x);
  CHECK(MatrixXd(hasher.transform(rl::Names{"", "free free prize"})).row(1) == x.transpose());
  // FNV-1a and SplitMix64 as published, worked out in Python.
  CHECK((x[94] == 2 && x[151] == 1));

  rl::Names tokens;
  for (int i = 0; i < 40'000; ++i) tokens.push_back("word" + std::to_string(i));
  CHECK(std::abs(hasher.transform_one(tokens).squaredNorm() / 40'000 - 1) < 0.15);  // collisions cancel
  CHECK_REJECTS(rl::FeatureHasher{.features = 0}.transform_one("a"), "features");
  CHECK_REJECTS(hasher.transform_one(std::map<std::string, double>{{"age", test::nan}}), "\"age\"");
}
