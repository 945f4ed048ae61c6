#include <ridgeline/classification/gaussian_process_classification.hpp>

#include "waves.hpp"

namespace {

struct Quadrants {
  explicit Quadrants(Index n) : X(n, 2) {
    for (Index i = 0; i < n; ++i) {
      const auto t = static_cast<double>(i);
      X.row(i) << 2 * std::sin(t), 2 * std::cos(1.7 * t);
      two.emplace_back(X.row(i).prod() + 1.5 * std::sin(5 * t) > 0 ? "yes" : "no");
      three.push_back((static_cast<int>(std::floor(X.row(i).prod() + std::sin(5 * t))) + 9) % 3);
    }
  }
  MatrixXd X;
  std::vector<std::string> two;
  std::vector<int> three;
};

}  // namespace

TEST_CASE("the process classifier agrees with scikit-learn's") {
  // GaussianProcessClassifier(4 * RBF(1.5)) of scikit-learn 1.9, with and without its optimizer.
  const Quadrants data(90);
  const rl::GaussianKernel kernel{.length_scale = 1.5, .variance = 4};
  const auto model = rl::GaussianProcessClassification{.kernel = kernel}.fit(data.X, data.two);
  CHECK(model.report().status == Status::converged);
  CHECK(test::error(model.log_evidence(), -42.2139626921) < 1e-9);
  CHECK(test::error(model.decision_function(data.X.topRows(3)),
                    VectorXd{{-0.4514585008, -0.2856555684, -2.447100737}}) < 1e-7);
  CHECK(std::abs(model.predict_proba(data.X)(0, 1) - 0.400885) < 1e-3);  // its integral is approximate
  CHECK(test::error(model.predict_proba(MatrixXd::Constant(1, 2, 50)), MatrixXd::Constant(1, 2, 0.5)) < 1e-14);
  const auto tuned = rl::GaussianProcessClassification{.kernel = kernel, .tune = true}.fit(data.X, data.two);
  CHECK(tuned.report().status == Status::converged);
  CHECK(test::error(tuned.log_evidence(), -35.23902611) < 1e-8);

  const auto several = rl::GaussianProcessClassification{.kernel = kernel}.fit(data.X, data.three);
  CHECK(test::error(several.log_evidence(), -60.335369565) < 1e-9);
  const MatrixXd chances = several.predict_proba(data.X);
  CHECK(test::error(chances.rowwise().sum(), VectorXd::Ones(90)) < 1e-14);
  for (Index i = 0; i < 90; i += 10) CHECK(chances(i, several.predict_one(data.X.row(i))) == chances.row(i).maxCoeff());
}

TEST_CASE("the classifier's weights repeat rows, and tuning through samples ends at a maximum") {
  const Quadrants few(30);
  std::vector<std::string> twice = few.two;
  twice.insert(twice.end(), few.two.begin(), few.two.end());
  const rl::GaussianProcessClassification plain{.kernel = rl::GaussianKernel{.length_scale = 1}};
  CHECK(test::error(plain.fit(few.X, few.two, {.weights = VectorXd::Constant(30, 2)}).log_evidence(),
                    plain.fit(MatrixXd(few.X.replicate(2, 1)), twice).log_evidence()) < 1e-9);
  CHECK_REJECTS(plain.fit(few.X, std::vector<std::string>(30, "no")), "two classes");

  const Quadrants many(1010);
  const auto tuned = rl::GaussianProcessClassification{.kernel = plain.kernel, .tune = true}.fit(many.X, many.two);
  CHECK(tuned.report().status == Status::converged);
  for (const double factor : {0.7, 1.4}) {
    rl::GaussianKernel near = tuned.kernel();
    near.length_scale[0] *= factor;
    CHECK(rl::GaussianProcessClassification{.kernel = near}.fit(many.X, many.two).log_evidence() <
          tuned.log_evidence());
  }
}

TEST_CASE("the mean chance under a normal score is right in the tails too") {
  for (const double mean : {-200.0, -30.0, -2.0, 0.5, 8.0}) {
    for (const double deviation : {0.0, 0.3, 0.99, 1.01, 6.0}) {
      const Eigen::ArrayXd z = Eigen::ArrayXd::LinSpaced(8001, -20, 20);
      const Eigen::ArrayXd density = (-z.square() / 2).exp();
      const double chance = (density / (1 + (-mean - deviation * z).exp())).sum() / density.sum();
      CHECK(std::abs(rl::detail::log_mean_chance(mean, deviation * deviation) - std::log(chance)) < 1e-10);
    }
  }
}
