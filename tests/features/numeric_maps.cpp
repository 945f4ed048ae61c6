#include <numbers>
#include <ridgeline/features/legendre_features.hpp>
#include <ridgeline/features/polynomial_features.hpp>
#include <ridgeline/features/radial_features.hpp>
#include <ridgeline/features/random_features.hpp>
#include <ridgeline/features/spline_features.hpp>
#include <ridgeline/features/standardizer.hpp>
#include <ridgeline/general/nystrom.hpp>

#include "support/test.hpp"

namespace {

MatrixXd outer(const MatrixXd& Z) { return test::times(Z, Z.transpose()); }

/// By the recursive definition.
double b_spline(const std::vector<double>& t, std::size_t i, std::size_t degree, double x) {
  if (degree == 0) return t[i] <= x && x < t[i + 1] ? 1 : 0;
  const auto part = [&](double above, double width, std::size_t j) {
    return width > 0 ? above / width * b_spline(t, j, degree - 1, x) : 0;
  };
  return part(x - t[i], t[i + degree] - t[i], i) + part(t[i + degree + 1] - x, t[i + degree + 1] - t[i + 1], i + 1);
}

}  // namespace

TEST_CASE("standardized features have weighted mean 0 and variance 1, and sparse ones are only scaled") {
  MatrixXd X = test::regression_data(50, 3, 1, 0.5).X;
  X.col(1).setConstant(0.1);
  X.col(2) = (1e3 * X.col(2)).array().round() + 1.7e9;
  const VectorXd weights = test::uniform(50, 0, 2, 2);
  const auto map = rl::Standardizer{}.fit(X, {.weights = weights});
  const MatrixXd Z = map.transform(X);
  CHECK(test::times(weights.transpose(), Z).norm() < 1e-7);
  CHECK(test::error(test::times(weights.transpose(), Z.cwiseAbs2()) / weights.sum(), MatrixXd{{1, 0, 1}}) < 1e-12);
  const test::Csr sparse = X.sparseView();
  CHECK_REJECTS(map.transform(sparse), "centring would fill");
  const test::Csr scaled = rl::Standardizer{}.fit(sparse, {.weights = weights}).transform(sparse);
  CHECK(scaled.nonZeros() == sparse.nonZeros());
  CHECK(test::entrywise_error(scaled, X.array().rowwise() / map.scale().transpose().array()) < 1e-12);
  CHECK_REJECTS(map.transform(MatrixXd{{1, test::nan, 2}}), "X(0, 1) is NaN");
  CHECK_REJECTS(map.transform(MatrixXd(1, 2)), "X has 2 columns");
}

TEST_CASE("polynomial features are the monomials that their names say, dense or sparse") {
  const MatrixXd X{{2, 3, 5}};
  const auto map = rl::PolynomialFeatures{}.fit(X);
  CHECK(map.transform(X) == MatrixXd{{2, 3, 5, 4, 6, 10, 9, 15, 25}});
  CHECK(map.names({"a", "b", "c"}) == rl::Names{"a", "b", "c", "a^2", "a b", "a c", "b^2", "b c", "c^2"});
  const auto mixed = rl::PolynomialFeatures{.degree = 5, .interactions_only = true}.fit(X);
  CHECK(mixed.transform(X) == MatrixXd{{2, 3, 5, 6, 10, 15, 30}});
  CHECK(mixed.names().back() == "x0 x1 x2");
  const MatrixXd thin = test::regression_data(40, 7, 1, 0.5).X;
  const auto quartic = rl::PolynomialFeatures{.degree = 4, .interactions_only = GENERATE(false, true)}.fit(thin);
  CHECK(test::error(quartic.transform(test::Csc(thin.sparseView())), quartic.transform(thin)) < 1e-15);
  CHECK(std::ssize(quartic.names()) == quartic.outputs());
}

TEST_CASE("a polynomial kernel is the inner product of weighted monomials") {
  const MatrixXd X = test::Random(1).normal(10, 2);
  // The multinomial coefficients of (x z + y w + 2)^3.
  const VectorXd weights{{12, 12, 6, 12, 6, 1, 3, 3, 1}};
  const MatrixXd Z = rl::PolynomialFeatures{.degree = 3}.fit(X).transform(X) * weights.cwiseSqrt().asDiagonal();
  CHECK(test::error(outer(Z).array() + 8, rl::gram_matrix(rl::PolynomialKernel{.degree = 3, .offset = 2}, X)) < 1e-14);
}

TEST_CASE("a polynomial expansion too large to hold is refused by its size") {
  CHECK_REJECTS(rl::PolynomialFeatures{.degree = 5}.fit(MatrixXd::Ones(2, 784).eval()), "gives 2515874132156 columns");
  CHECK_REJECTS(rl::PolynomialFeatures{.degree = 3}.fit(MatrixXd::Ones(5000, 784).eval()), "5000 x 80931144");
  CHECK_REJECTS(rl::PolynomialFeatures{}.fit(MatrixXd{{1}}).transform(MatrixXd{{1e200}}),
                "output 1 overflows in row 0");
}

TEST_CASE("Legendre features are the standard library's polynomials on the training range") {
  const MatrixXd X = VectorXd::LinSpaced(11, 10, 30);
  const auto map = rl::LegendreFeatures{.degree = 30}.fit(X);
  MatrixXd want(11, 30);
  for (Index at = 0; at < want.size(); ++at)
    want(at) = std::legendre(static_cast<unsigned>(at / 11 + 1), (X(at % 11) - 20) / 10);
  CHECK(test::error(map.transform(X), want) < 1e-13);
  CHECK(map.names({"age"})[1] == "P2(age)");
}

TEST_CASE("radial features equal their formulas, and default centres spread over the data") {
  const MatrixXd X{{0, 0}, {3, 4}};
  rl::RadialFeatures settings{.centers = X, .widths = {5, 2.5}};
  CHECK(test::error(settings.fit(X).transform(X), MatrixXd{{1, std::exp(-4)}, {std::exp(-1), 1}}) < 1e-15);
  settings.basis = rl::RadialBasis::thin_plate;
  CHECK(test::error(settings.fit(X).transform(X), MatrixXd{{0, 4 * std::log(2)}, {0, 0}}) < 1e-15);
  const auto map = rl::RadialFeatures{.count = 3}.fit(MatrixXd(VectorXd::LinSpaced(9, 0, 8)));
  CHECK(map.centers() == MatrixXd{{0}, {8}, {4}});
  CHECK(map.widths() == VectorXd::Constant(3, 6));
  CHECK(rl::RadialFeatures{}.fit(X).outputs() == 2);
}

TEST_CASE("B-splines equal their recursive definition, and sum to one everywhere") {
  const int degree = GENERATE(0, 1, 3);
  MatrixXd X(40, 2);
  X << test::uniform(40, 0, 1, 1).array().square(), test::uniform(40, 5, 9, 2);
  const auto map = rl::SplineFeatures{.degree = degree, .knots = 6, .quantiles = true}.fit(X);
  std::vector<double> t = map.knots()[1];
  CHECK((X.col(1).array() <= t[1]).count() == 8);
  t.insert(t.begin(), degree, t.front());
  t.insert(t.end(), degree, t.back());
  const MatrixXd inside = test::uniform(20, 6, 8, 3).replicate(1, 2);
  MatrixXd want(20, 5 + degree);
  for (Index at = 0; at < want.size(); ++at) want(at) = b_spline(t, at / 20, degree, inside(at % 20));
  CHECK(test::error(map.transform(inside).rightCols(5 + degree), want) < 1e-14);
  CHECK(test::error(map.transform(MatrixXd(3 * X)).rowwise().sum(), VectorXd::Constant(40, 2)) < 1e-14);
  CHECK(std::ssize(map.names()) == map.outputs());
  CHECK(rl::SplineFeatures{.knots = 3}.fit(MatrixXd{{0}, {1}, {10}}).knots()[0] == std::vector<double>{0, 5, 10});
}

TEST_CASE("random features converge to their kernels as one over the root of their number") {
  const MatrixXd X = test::Random(1).normal(20, 3);
  const MatrixXd gaussian = rl::gram_matrix(rl::GaussianKernel{.length_scale = {1, 2, 3}, .variance = 2}, X);
  const auto arc_cosine = [](const VectorXd& x, const VectorXd& z) {
    const double lengths = std::sqrt((x.squaredNorm() + 1) * (z.squaredNorm() + 1));
    const double angle = std::acos(std::min((x.dot(z) + 1) / lengths, 1.0));
    return lengths * (std::sin(angle) + (std::numbers::pi - angle) * std::cos(angle)) / std::numbers::pi;
  };
  for (const int count : {400, 40000}) {
    const auto fourier = rl::RandomFourierFeatures{.count = count, .length_scale = {1, 2, 3}, .variance = 2}.fit(X);
    CHECK(test::error(outer(fourier.transform(X)), gaussian) < 4 / std::sqrt(count));
    const auto relu = rl::RandomReLUFeatures{.count = count, .length_scale = 1, .offset = 1}.fit(X);
    CHECK(test::error(outer(relu.transform(X)), rl::gram_matrix(arc_cosine, X)) < 7 / std::sqrt(count));
  }
}

TEST_CASE("Nystrom features approach their kernel, and drop landmarks that add nothing") {
  const MatrixXd X = test::Random(1).normal(300, 2);
  const auto error_with = [&](int count) {
    const auto map = rl::Nystrom{.kernel = rl::GaussianKernel{.length_scale = 1}, .count = count}.fit(X);
    return test::error(outer(map.transform(X)), rl::gram_matrix(rl::GaussianKernel{}, X));
  };
  CHECK(error_with(150) < error_with(20) / 3);
  CHECK(error_with(1000) < 1e-10);
  CHECK(rl::Nystrom{.kernel = rl::LinearKernel{}}.fit(X).outputs() == 2);
  const auto sigmoid = [](const VectorXd& x, const VectorXd& z) { return std::tanh(x.dot(z) + 1); };
  CHECK_REJECTS(rl::Nystrom{.kernel = sigmoid}.fit(X), "not positive semi-definite");
  const std::vector<std::string> words{"ridge", "bridge", "line", "ridge"};
  const auto map = rl::Nystrom{.kernel = rl::SpectrumKernel{}}.fit(words);
  CHECK(test::error(outer(map.transform(words)), rl::gram_matrix(rl::SpectrumKernel{}, words)) < 1e-14);
  CHECK(map.names() == rl::Names{"nystrom0", "nystrom1", "nystrom2"});
}
