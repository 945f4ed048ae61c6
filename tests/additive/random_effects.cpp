#include <Eigen/Cholesky>
#include <ridgeline/io/model_file.hpp>

#include "glm/tables.hpp"

namespace {

Eigen::VectorXi drawn_levels(Index n, Index levels, std::uint64_t seed) {
  return test::uniform(n, 0, static_cast<double>(levels), seed).cast<int>();
}

VectorXd effects_on(const Eigen::VectorXi& codes, double deviation, std::uint64_t seed) {
  return deviation * VectorXd(test::Random(seed).normal(codes.maxCoeff() + 1, 1))(codes);
}

/// One number, a chain of 150 levels that stays sparse, and two small categoricals, the last with slopes.
struct Crossed {
  explicit Crossed(Index n) {
    const Eigen::VectorXi first = drawn_levels(n, 150, 1);
    const Eigen::VectorXi second = (first + drawn_levels(n, 3, 2)) / 2;
    const Eigen::VectorXi third = drawn_levels(n, 5, 3);
    const VectorXd x = test::uniform(n, -1, 2, 4);
    X = rl::MixedMatrix(
        x, {{.codes = first, .levels = 150}, {.codes = second, .levels = 76}, {.codes = third, .values = x}});
    y = x + effects_on(first, 0.8, 5) + effects_on(second, 0.6, 6) + effects_on(third, 0.5, 7).cwiseProduct(x) +
        0.7 * test::Random(8).normal(n, 1);
  }

  /// The precisions of the coefficients under these deviations, with the intercept last.
  [[nodiscard]] VectorXd penalties(const Eigen::Vector3d& deviations) const {
    VectorXd lambda(X.cols() + 1);
    lambda << 0, VectorXd::Constant(150, std::pow(deviations[0], -2)),
        VectorXd::Constant(76, std::pow(deviations[1], -2)), VectorXd::Constant(5, std::pow(deviations[2], -2)), 0;
    return lambda;
  }

  rl::MixedMatrix X;
  VectorXd y;
};

Eigen::Vector3d three_deviations(const rl::AdditiveModel& model) {
  return {model.random(0).deviation, model.random(1).deviation, model.random(2).deviation};
}

}  // namespace

TEST_CASE("The predictions of a mixed model and their variances are those of the dense equations") {
  const Crossed data(900);
  const auto model = rl::Additive{.random = {0, 1, 2}}.fit(data.X, data.y);
  const MatrixXd Z = test::with_ones(test::written_out(data.X));
  MatrixXd H = test::times(Z.transpose(), Z) / model.dispersion();
  H.diagonal() += data.penalties(three_deviations(model));
  const MatrixXd covariance = H.llt().solve(MatrixXd::Identity(H.rows(), H.rows()));
  const VectorXd w = test::times(covariance, test::times(Z.transpose(), data.y)) / model.dispersion();

  // Most of these pairs of levels share no fitted row.
  std::vector<rl::Categorical> others = data.X.categoricals();
  others[1].codes.reverseInPlace();
  const rl::MixedMatrix X(data.X.numbers(), others);
  const MatrixXd rows = test::with_ones(test::written_out(X));
  const auto [mean, variance] = model.predict_marginal(X);
  CHECK(test::error(mean, test::times(rows, w)) < 1e-9);
  CHECK(test::entrywise_error(variance, test::times(rows, covariance).cwiseProduct(rows).rowwise().sum()) < 1e-9);
  CHECK(test::entrywise_error(model.random(1).standard_errors, covariance.diagonal().segment(151, 76).cwiseSqrt()) <
        1e-9);
  CHECK(test::error(model.residual_freedom(),
                    900 - test::times(Z, covariance).cwiseProduct(Z).sum() / model.dispersion()) < 1e-9);
}

TEST_CASE(
    "Where a mixed model of classes has converged, the likelihoods are flat in its fixed effects and its deviations",
    "[simulation]") {
  const Crossed data(900);
  const VectorXd y = (data.y.array() > 0.5).cast<double>();
  const auto model = rl::Additive{.loss = rl::LogisticLoss{}, .random = {0, 1, 2}}.fit(data.X, y);
  REQUIRE(model.report().status == Status::converged);
  const MatrixXd Z = test::with_ones(test::written_out(data.X));
  const Index last = Z.cols() - 1;
  VectorXd w(Z.cols());
  w << model.terms()[1].estimate, model.random(0).effects, model.random(1).effects, model.random(2).effects,
      model.terms()[0].estimate;
  const auto gradient_at = [&](const VectorXd& v, const VectorXd& lambda) -> VectorXd {
    return test::times(Z.transpose(), (1 / (1 + (-test::times(Z, v).array()).exp())).matrix() - y) +
           lambda.cwiseProduct(v);
  };
  // Laplace's approximation over some coefficients, from where their gradient is `goal`.
  const auto laplace = [&](const Eigen::Vector3d& deviations, VectorXd v, Index first, Index count,
                           const VectorXd& goal) {
    const VectorXd lambda = data.penalties(deviations);
    for (int steps = 0;; ++steps) {
      const Eigen::ArrayXd p = 1 / (1 + (-test::times(Z, v).array()).exp());
      MatrixXd H = test::times(Z.transpose(), (p * (1 - p)).matrix().asDiagonal() * Z);
      H.diagonal() += lambda;
      const Eigen::LLT<MatrixXd> factor(H.block(first, first, count, count));
      if (steps == 3) {
        return -(y.array() == 1).select(p, 1 - p).log().sum() + v.dot(lambda.cwiseProduct(v)) / 2 +
               factor.matrixLLT().diagonal().array().log().sum() - lambda.segment(1, 231).array().log().sum() / 2;
      }
      v.segment(first, count) -= factor.solve(MatrixXd((gradient_at(v, lambda) - goal).segment(first, count)));
    }
  };
  const Eigen::Vector3d found = three_deviations(model);
  const VectorXd slopes = gradient_at(w, data.penalties(found));
  CHECK(slopes.segment(1, 231).norm() < 1e-6);
  for (const Index j : {Index{0}, last}) {
    const VectorXd move = 1e-3 * VectorXd::Unit(w.size(), j);
    CHECK(std::abs(laplace(found, w + move, 1, 231, slopes) - laplace(found, w - move, 1, 231, slopes)) / 2e-3 < 2e-4);
  }
  for (Index r = 0; r < 3; ++r) {
    const Eigen::Vector3d move = 1e-3 * found[r] * Eigen::Vector3d::Unit(r);
    CHECK(std::abs(laplace(found + move, w, 0, w.size(), slopes) - laplace(found - move, w, 0, w.size(), slopes)) /
              2e-3 <
          2e-4);
  }
}

TEST_CASE("Balanced levels get the deviation of the analysis of variance, or exactly zero where that is negative") {
  const Eigen::VectorXi codes = Eigen::VectorXi::NullaryExpr(60, [](Index i) { return static_cast<int>(i / 5); });
  const rl::MixedMatrix X(MatrixXd(), {{.codes = codes}});
  int zeros = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const VectorXd y =
        test::Random(seed).normal(60, 1) + effects_on(codes, std::array{0.0, 0.0, 1.0, 1e3}[seed % 4], 100 + seed);
    const Eigen::RowVectorXd means = y.reshaped(5, 12).colwise().mean();
    const double within = (y.reshaped(5, 12).rowwise() - means).squaredNorm() / 48;
    const double variance = (means.array() - y.mean()).square().sum() / 11 - within / 5;
    const auto model = rl::Additive{.random = {0}}.fit(X, y);
    CAPTURE(seed, variance);
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(model.random(0).deviation, std::sqrt(std::max(variance, 0.0))) < 1e-3);
    CHECK(model.random(0).effects.isZero(0) == (variance < 0));
    zeros += variance < 0 ? 1 : 0;
  }
  CHECK(zeros > 5);
}

TEST_CASE("A new level gets the effect 0 and the variance of a draw, and the code -1 is a level if the fit had it") {
  const Eigen::VectorXi codes = drawn_levels(200, 10, 1);
  const VectorXd y = effects_on(codes, 2, 2) + test::Random(3).normal(200, 1);
  const auto rows = [](const Eigen::VectorXi& some) { return rl::MixedMatrix(MatrixXd(), {{.codes = some}}); };
  const auto model = rl::Additive{.random = {0}}.fit(rows(codes), y);
  const auto [mean, variance] = model.predict_marginal(rows(Eigen::Vector3i(-1, 10, 500)));
  const rl::CoefficientTable::Term intercept = model.terms()[0];
  CHECK(test::error(mean, Eigen::Vector3d::Constant(intercept.estimate)) < 1e-14);
  CHECK(test::error(variance, Eigen::Vector3d::Constant(std::pow(intercept.standard_error, 2) +
                                                        std::pow(model.random(0).deviation, 2))) < 1e-12);

  const Eigen::VectorXi lowered = codes.array() - 1;
  const auto with_base = rl::Additive{.random = {0}}.fit(rows(lowered), y);
  CHECK(test::error(with_base.predict(rows(lowered)), model.predict(rows(codes))) < 1e-9);
  CHECK(test::error(with_base.random(0).base_effect.value_or(0), model.random(0).effects[0]) < 1e-9);
  CHECK_REJECTS(rl::Additive{}.fit(rows(codes), y).predict(rows(Eigen::Vector2i(3, -1))),
                "row 1 has a level of categorical 0");
}

TEST_CASE("Random effects whose variance the data cannot show are refused by name") {
  const VectorXd y = test::Random(1).normal(50, 1);
  const Eigen::VectorXi codes = drawn_levels(50, 5, 2);
  const Eigen::VectorXi each = Eigen::VectorXi::LinSpaced(50, 0, 49);
  const auto fit = [&](const Eigen::VectorXi& a, const Eigen::VectorXi& b, const std::vector<Index>& random) {
    rl::Additive additive{.random = random};
    for (const Index c : random) additive.random_names.emplace_back(c == 0 ? "zone" : "make");
    return additive.fit(rl::MixedMatrix(MatrixXd(), {{.codes = a}, {.codes = b}}), y);
  };
  CHECK_REJECTS(fit(codes, Eigen::VectorXi::Constant(50, 3), {1}), "\"make\" has a single level");
  CHECK_REJECTS(fit(codes, each, {0, 1}), "\"make\" has a level for every row");
  CHECK_REJECTS(fit(codes, 4 - codes.array(), {0, 1}), "\"zone\" and \"make\" group the rows alike");
  CHECK_REJECTS(fit(codes, codes / 2, {1}), "the linear columns explain \"make\"");
  CHECK_REJECTS(fit(codes, codes, {2}), "random names categorical 2");
  CHECK_REJECTS(rl::Additive{.random = {0}}.fit(y, y), "needs a MixedMatrix");
  const rl::MixedMatrix lone(MatrixXd(), {{.codes = each}});
  CHECK_REJECTS((rl::Additive{.loss = rl::LogisticLoss{}, .random = {0}}.fit(lone, VectorXd(y.array().sign()))),
                "categorical 0 has a level for every row");
}

TEST_CASE("An additive model is saved with its encoder, and predicts a table the same from its file") {
  const rl::Table ticks = test::bundled_table("grouseticks.csv");
  const rl::MixedEncoder encoder{
      .columns = {"HEIGHT", "YEAR", "BROOD", "LOCATION"}, .categorical = {"YEAR"}, .random = {"BROOD", "LOCATION"}};
  const std::vector<rl::Smooth> smooths{{.column = 0, .shape = rl::Shape::decreasing}};
  std::vector<Index> some(300);
  std::iota(some.begin(), some.end(), 0);
  for (Index& i : some) i += i / 3;
  const rl::Table train = ticks.take_rows(some);
  const auto check = [&](const auto& model) {
    const std::string text = rl::to_json(model);
    const auto same = rl::parse_model<std::remove_cvref_t<decltype(model)>>(text);
    const rl::AnyModel any = rl::parse_model(text);
    CHECK(rl::to_json(same) == text);
    CHECK((std::ostringstream() << same.model()).str() == (std::ostringstream() << model.model()).str());
    CHECK(same.linear_predictor(ticks) == model.linear_predictor(ticks));
    CHECK(any.linear_predictor(ticks) == model.linear_predictor(ticks));
    CHECK(any.predict_interval(ticks).upper == model.predict_interval(ticks).upper);
    CHECK(same.predict_one(ticks.take_rows({402})) == model.predict(ticks)[402]);
    for (const char* key : {"\"coef\":[", "\"precision\":[", "\"pairs\":[", "\"knots\":[", "\"standard_errors\":["}) {
      std::string broken = text;
      CHECK_UNREADABLE(rl::parse_model(broken.insert(text.find(key) + std::strlen(key), "1,")), "the text");
    }
  };
  const VectorXd y = train.numbers("TICKS");
  check(rl::Pipeline{encoder, rl::Additive{.smooths = smooths, .random = {1, 2}}}.fit(train, y));
  check(rl::Pipeline{encoder, rl::Additive{.loss = rl::PoissonLoss{}, .smooths = smooths, .random = {1, 2}}}.fit(train,
                                                                                                                 y));
  rl::Names labels;
  for (const double count : y) labels.emplace_back(count > 1 ? "many" : "few");
  check(rl::Pipeline{encoder, rl::Additive{.loss = rl::LogisticLoss{}, .smooths = smooths, .random = {1, 2}}}.fit(
      train, labels));
}

TEST_CASE("On many rows, the short cut ends where the plain search does") {
  // Repeating each row is the same as weighing it, but only the long table takes the short cut.
  const Index n = 3000;
  const VectorXd x = test::uniform(n, 0, 1, 1);
  const rl::MixedMatrix X(x, {{.codes = drawn_levels(n, 30, 2)}, {.codes = drawn_levels(n, 3, 5)}});
  const Eigen::ArrayXd score = (25 * x.array()).sin() + effects_on(X.categoricals()[0].codes, 0.5, 3).array();
  const Eigen::ArrayXd amounts = -score.exp() * test::uniform(n, 0, 1, 4).array().log();
  std::vector<Index> repeated(4 * n);
  for (Index i = 0; i < 4 * n; ++i) repeated[i] = i % n;
  const auto check = [&]<class L>(const L& loss, const VectorXd& y, const rl::Smooth& smooth) {
    const rl::Additive<L> additive{
        .loss = loss, .smooths = {smooth}, .random = {0}, .weighting = rl::Weighting::frequency};
    const auto model = additive.fit(rl::detail::gather_rows(X, repeated), VectorXd(y(repeated)), test::quiet);
    const auto want = additive.fit(X, y, {.weights = VectorXd::Constant(n, 4), .warn = nullptr});
    CAPTURE(typeid(L).name(), model.smooth(0).knots.size(), want.smooth(0).knots.size());
    CHECK(model.report().status == Status::converged);
    CHECK(test::error(model.linear_predictor(X), want.linear_predictor(X)) < 1e-5);
    CHECK(test::error(model.random(0).deviation, want.random(0).deviation) < 1e-5);
  };
  check(rl::LogisticLoss{}, (amounts > 1).cast<double>(), {.column = 0, .basis = 30});
  check(rl::GammaLoss{}, amounts, {.column = 0, .basis = 30, .shape = rl::Shape::increasing});
  check(rl::PoissonLoss{}, (X.categoricals()[1].codes.array() == 2).select(0.0, amounts.floor()),
        {.column = 0, .basis = 30});
  const auto grown = rl::Additive{.loss = rl::GammaLoss{}, .smooths = {{.column = 0}}, .random = {0}}.fit(
      rl::detail::gather_rows(X, repeated), VectorXd(amounts(repeated)));
  CHECK(grown.report().status == Status::converged);
  CHECK(grown.smooth(0).knots.size() > 20);
}

TEST_CASE("Under every loss, a mixed model converges unless its few rows can be fitted exactly", "[simulation]") {
  int failures = 0;
  for (int seed = 0; seed < 48; ++seed) {
    const Index levels = std::array{6, 40, 150}[seed % 3];
    const Index n = levels * std::array{3, 12}[seed / 3 % 2];
    const double deviation = std::array{0.0, 0.3, 1.0, 2.0, 3.0}[seed % 5];
    const Eigen::VectorXi codes = drawn_levels(n, levels, seed);
    const VectorXd x = test::uniform(n, -1, 1, seed + 100);
    const rl::MixedMatrix X(x, {{.codes = codes}, {.codes = drawn_levels(n, 4, seed + 200)}});
    const Eigen::ArrayXd score = (3 * x.array()).sin() + effects_on(codes, deviation, seed + 300).array();
    const Eigen::ArrayXd amounts = -score.exp() * test::uniform(n, 0, 1, seed + 400).array().log();
    const auto check = [&]<class L>(const L& loss, const VectorXd& y) {
      const auto model =
          rl::Additive<L>{.loss = loss, .smooths = {{.column = 0}}, .random = {0, 1}}.fit(X, y, test::quiet);
      const rl::Report report = model.report();
      CAPTURE(seed, typeid(L).name(), report.iterations, report.optimality, model.deviance());
      CHECK((report.status == Status::converged || (n < 100 && model.deviance() < 1)));
      failures += report.status == Status::converged ? 0 : 1;
    };
    check(rl::SquaredLoss{}, amounts.log());
    check(rl::GammaLoss{}, amounts);
    check(rl::LogisticLoss{}, (amounts > 1).cast<double>());
    check(rl::PoissonLoss{}, amounts.floor());
    check(rl::TweedieLoss{}, (amounts - 0.3).max(0));
    check(rl::NegativeBinomialLoss{}, amounts.floor());
  }
  CHECK(failures < 15);
}

TEST_CASE("Under Tweedie's loss, levels of a few rows that are often all zero get no variance from that alone") {
  constexpr Index n = 3000;
  test::Random random(1);
  const Eigen::VectorXi codes = drawn_levels(n, n / 3, 2);
  for (const double deviation : {0.0, 0.7}) {
    // A Poisson number of exponential claims, both of which grow with the root of the mean, has the power 1.5.
    const VectorXd roots = (effects_on(codes, deviation, 3) / 2).array().exp();
    const VectorXd y = roots.unaryExpr([&](double root) {
      double total = 0;
      double time = 0;
      while ((time -= std::log(random.uniform())) < 0.4 * root) total -= root * std::log(random.uniform());
      return total;
    });
    const auto model =
        rl::Additive{.loss = rl::TweedieLoss{}, .random = {0}}.fit(rl::MixedMatrix(MatrixXd(), {{.codes = codes}}), y);
    CAPTURE(deviation, model.random(0).deviation, model.dispersion());
    CHECK(model.report().status == Status::converged);
    CHECK(std::abs(model.random(0).deviation - deviation) < 0.3);
    CHECK(test::error(model.dispersion(), 2 / std::sqrt(0.4)) < 0.1);
  }
}
