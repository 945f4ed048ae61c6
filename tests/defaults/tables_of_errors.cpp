#include <ridgeline/io/model_file.hpp>

#include "draws.hpp"

namespace {

Eigen::VectorXi random_levels(Index rows, Index levels, test::Random& random) {
  Eigen::VectorXi codes(rows);
  for (int& code : codes) code = static_cast<int>(random.bits() % levels);
  return codes;
}

MatrixXd written_out(const rl::MixedMatrix& X) {
  MatrixXd A = MatrixXd::Zero(X.rows(), X.cols());
  for (Index i = 0; i < X.rows(); ++i) rl::detail::for_each_in_row(X, i, [&](Index j, double x) { A(i, j) = x; });
  return A;
}

}  // namespace

TEST_CASE("equal weights change no standard error, and the table says what they mean") {
  const MatrixXd x = VectorXd::LinSpaced(6, 1, 6);
  const VectorXd y{{2.1, 1.2, 3.3, 1.9, 2.4, 2.9}};
  const auto summary = rl::LeastSquaresInference{}.fit(x, y, {.weights = VectorXd::Constant(6, 1000)});
  CHECK(test::error(summary.terms()[1].standard_error, 0.17851999) < 1e-7);  // R's lm
  CHECK(summary.model().report().setting("weighting").word == "precision");
}

TEST_CASE("the dispersion of counts is estimated where Pearson's test rejects 1") {
  const VectorXd counts{{0, 0, 1, 2, 40, 0, 3, 14, 0, 1, 0, 60, 2, 0, 5, 32}};
  MatrixXd X = MatrixXd::Zero(16, 1);
  X.bottomRows(8).setOnes();
  const rl::GLMInference poisson{.loss = rl::PoissonLoss{}};
  CHECK(test::error(poisson.fit(X, counts).terms()[1].standard_error, 0.92957072) < 1e-4);  // R's quasipoisson
  CHECK(poisson.fit(X, VectorXd(counts.cwiseMin(3))).dispersion() == 1);
  CHECK(rl::GLMInference{.loss = rl::PoissonLoss{}, .estimate_dispersion = false}.fit(X, counts).dispersion() == 1);
  const Eigen::VectorXi any = (counts.array() > 0).cast<int>();
  CHECK(rl::LogisticInference{}.fit(X, any, {.weights = VectorXd::Constant(16, 50)}).dispersion() == 1);
}

TEST_CASE("groups give clustered errors, with t tests on one less than their number") {
  const MatrixXd x = VectorXd::LinSpaced(4, 1, 4).replicate(2, 1);
  const VectorXd y{{1, 3, 2, 6, 2, 2, 5, 7}};
  const Eigen::VectorXi groups{{0, 0, 0, 0, 1, 1, 1, 1}};
  const auto slope = rl::GLMInference{.loss = rl::PoissonLoss{}}.fit(x, y, {.groups = groups}).terms()[1];
  CHECK(test::error(slope.p_value, 2 * std::atan(1 / slope.statistic) / std::numbers::pi) < 1e-9);  // Cauchy's tail
  CHECK_REJECTS(rl::LeastSquaresInference{.errors = rl::StandardErrors::hc1}.fit(x, y, {.groups = groups}),
                "ignore the groups");
}

TEST_CASE("absorbed effects count as the rank of their columns, and only identified rows are predicted") {
  test::Random random(1);
  int refused = 0;
  for (int round = 0; round < 40; ++round) {
    constexpr Index n = 90;
    std::vector<rl::Categorical> effects;
    effects.reserve(5);
    const Eigen::VectorXi market = random_levels(n, 1 + round % 4, random);
    for (int c = 0; c < 2 + round % 3; ++c)
      effects.push_back({.codes = 5 * market + random_levels(n, 5 - c, random), .levels = 20});
    if (round % 5 == 0)
      effects.push_back(
          {.codes = effects[0].codes, .levels = 20, .values = random_levels(n, 2, random).cast<double>() / 10});
    const rl::MixedMatrix X(random.normal(n, 1), effects);
    const VectorXd y = random.normal(n, 1);
    const auto summary = rl::LeastSquaresInference{.absorb = rl::detail::identity_order(std::ssize(effects))}.fit(X, y);
    const MatrixXd A = written_out(X);
    const auto rank_of = [](const MatrixXd& rows) {
      return *rl::LeastSquares{}.fit(rows, VectorXd(rows.col(0))).report().rank + 1;
    };
    CHECK(summary.residual_freedom() == static_cast<double>(n - rank_of(A)));
    const rl::AnyModel model = rl::parse_model(rl::to_json(summary.model()));
    CHECK(test::error(model.predict(X), rl::LeastSquares{}.fit(A, y).predict(A)) < 1e-7);

    // The first row, with the second categorical of another.
    for (rl::Categorical& one : effects) {
      one.codes = Eigen::VectorXi::Constant(1, one.codes[&one == &effects[1] ? 1 : 0]);
      one.values = VectorXd(one.values.head(std::min<Index>(one.values.size(), 1)));
    }
    const rl::MixedMatrix row(MatrixXd::Zero(1, 1), effects);
    MatrixXd both(n + 1, A.cols());
    both << A, written_out(row);
    if (rank_of(both) > rank_of(A)) {
      CHECK_REJECTS(model.predict(row), "do not connect");
      ++refused;
    } else {
      CHECK(std::isfinite(model.predict(row)[0]));
    }
  }
  CHECK((refused > 5 && refused < 35));
}

TEST_CASE("a zero count that joins two markets is dropped, as R's glm in effect does") {
  const MatrixXd x = VectorXd{{1, 2, 1, 3, 2, 1, 2, 1, 2, 3, 1}};
  const Eigen::VectorXi worker{{0, 0, 1, 1, 2, 2, 2, 3, 3, 4, 4}};
  const Eigen::VectorXi firm{{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1}};
  const VectorXd y{{2, 4, 1, 5, 3, 2, 0, 3, 4, 7, 2}};
  const auto summary = rl::GLMInference{.loss = rl::PoissonLoss{}, .absorb = {0, 1}}.fit(
      rl::MixedMatrix(x, {{.codes = worker}, {.codes = firm}}), y, test::quiet);
  CHECK(test::error(summary.terms()[0].estimate, 0.6220) < 1e-3);
}

TEST_CASE("logistic effects are refused in a short panel, and fitted in a long one") {
  test::Random random(3);
  const MatrixXd x = random.normal(4000, 1);
  Eigen::VectorXi y(4000);
  for (Index i = 0; i < y.size(); ++i) y[i] = random.uniform() < 1 / (1 + std::exp(-x(i))) ? 1 : 0;
  const auto fit = [&](int people) {
    const rl::MixedMatrix X(x, {{.codes = Eigen::VectorXi::LinSpaced(4000, 0, people - 1)}});
    return rl::LogisticInference{.absorb = {0}}.fit(X, y, test::quiet);
  };
  CHECK_REJECTS(fit(2000), "come out too large");
  CHECK_REJECTS(fit(500), "come out too large");
  CHECK(test::error(fit(40).terms()[0].estimate, 1) < 0.1);
}

TEST_CASE("one last row that joins two large markets adds to the rank of the effects") {
  const int n = 401;
  Eigen::VectorXi worker(n);
  Eigen::VectorXi firm(n);
  for (int i = 0; i < n; ++i) {
    worker[i] = 5 * (i % 2) + i / 2 % 5;
    firm[i] = 4 * (i % 2) + i / 2 % 4;
  }
  const auto rank = [&] {
    const rl::MixedMatrix X(MatrixXd(n, 0), {{.codes = worker}, {.codes = firm}});
    return rl::detail::rank_of_effects(X, {0, 1}, VectorXd::Ones(n), true).rank;
  };
  CHECK(rank() == 10 + 8 - 2);
  firm[n - 1] = 7;
  CHECK(rank() == 10 + 8 - 1);
}
