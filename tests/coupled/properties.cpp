// The losses whose rows are coupled, against their definitions.

#include <ridgeline/io/model_file.hpp>

#include "glm/tables.hpp"
#include "io/saved.hpp"

namespace {

/// Tied times, late entries, strata, weights and offsets; and five ordered classes.
struct Cohort {
  Cohort(Index n, Index p, std::uint64_t seed, double density = 1) : X(test::regression_data(n, p, seed, density).X) {
    weights = test::uniform(n, 0.5, 2, seed + 1);
    offset = test::uniform(n, -0.5, 0.5, seed + 2);
    const Eigen::ArrayXd score = X.col(0) - X.col(1) / 2 + offset;
    const Eigen::ArrayXd u = test::uniform(n, 0, 1, seed + 3);
    y.time = (-20 * u.log() / score.exp()).ceil();
    y.event = test::uniform(n, 0, 1, seed + 4).array() < 0.7;
    y.entry = (y.time.array() * test::uniform(n, -1, 1, seed + 5).array()).floor();
    y.strata = test::uniform(n, 0, 3, seed + 6).array().floor();
    ranks = ((score + (u / (1 - u)).log()) / 1.5).floor().max(-2).min(2) + 2;
  }

  [[nodiscard]] bool is_at_risk(Index j, Index i) const {
    return y.strata[j] == y.strata[i] && y.entry[j] < y.time[i] && y.time[j] >= y.time[i];
  }
  [[nodiscard]] bool is_tied(Index j, Index i) const {
    return is_at_risk(j, i) && y.event[j] > 0 && y.time[j] == y.time[i];
  }

  /// Of the mean loss by the scores, from Efron's formula.
  [[nodiscard]] VectorXd cox_slopes(const VectorXd& z) const {
    VectorXd slopes = -weights.cwiseProduct(y.event);
    for (Index i = 0; i < z.size(); ++i) {
      if (y.event[i] == 0) continue;
      const VectorXd tied = VectorXd::NullaryExpr(z.size(), [&](Index j) { return is_tied(j, i) ? 1.0 : 0.0; });
      const VectorXd logs =
          VectorXd::NullaryExpr(z.size(), [&](Index j) { return is_at_risk(j, i) ? z[j] : -test::inf; });
      const Eigen::ArrayXd hazards = weights.array() * (logs.array() - logs.maxCoeff()).exp() *
                                     (1 - tied.head(i).sum() / tied.sum() * tied.array());
      slopes += tied.dot(weights) / tied.sum() * hazards.matrix() / hazards.sum();
    }
    return slopes / weights.sum();
  }

  /// The same for the ranks, and after those by the thresholds.
  [[nodiscard]] VectorXd ordinal_slopes(const VectorXd& z, const VectorXd& thresholds) const {
    VectorXd slopes = VectorXd::Zero(z.size() + 4);
    for (Index i = 0; i < z.size(); ++i) {
      const auto k = static_cast<Index>(ranks[i]);
      const double below = k > 0 ? 1 / (1 + std::exp(z[i] - thresholds[k - 1])) : 0.0;
      const double above = k < 4 ? 1 / (1 + std::exp(z[i] - thresholds[k])) : 1.0;
      slopes[i] = weights[i] * (1 - above - below);
      if (k > 0) slopes[z.size() + k - 1] += weights[i] * below * (1 - below) / (above - below);
      if (k < 4) slopes[z.size() + k] -= weights[i] * above * (1 - above) / (above - below);
    }
    return slopes / weights.sum();
  }

  /// Of the coefficients of either loss under this penalty.
  template <class Penalty = rl::ElasticNetPenalty>
  [[nodiscard]] std::vector<std::array<VectorXd, 2>> fits_and_gradients(const auto& data,
                                                                        const Penalty& penalty) const {
    const rl::FitOptions options{.weights = weights, .offset = offset};
    const rl::Auto exact{.tolerance = 1e-11};
    const rl::CoxModel hazards =
        rl::LinearEstimator<rl::CoxLoss, Penalty>{.penalty = penalty, .optimizer = exact}.fit(data, y, options);
    const auto classes =
        rl::LinearEstimator<rl::OrdinalLoss, Penalty>{.penalty = penalty, .optimizer = exact}.fit(data, ranks, options);
    CHECK(hazards.report().status == Status::converged);
    CHECK(classes.report().status == Status::converged);
    const VectorXd slopes = ordinal_slopes(test::times(X, classes.coef()) + offset, classes.thresholds());
    CHECK(slopes.tail(4).norm() < 1e-9);
    return {{hazards.coef(), test::times(X.transpose(), cox_slopes(test::times(X, hazards.coef()) + offset))},
            {classes.coef(), test::times(X.transpose(), slopes.head(X.rows()))}};
  }

  MatrixXd X;
  rl::Survival y;
  VectorXd ranks, weights, offset;
};

/// With the deviation as its parameter, this is the square-root lasso.
struct ScaledLoss {
  static VectorXd first_parameters(const VectorXd& y, const VectorXd& /*weights*/) {
    return VectorXd::Constant(1, y.norm());
  }
  static rl::Expansion expand(const Eigen::ArrayXd& score, const Eigen::ArrayXd& y, const VectorXd& own) {
    const double deviation = own[0] > 0 ? own[0] : test::nan;
    const Eigen::ArrayXd r = (score - y) / deviation;
    rl::Expansion rows(y.size(), 1);
    rows.value = deviation * (1 + r.square()) / 2;
    rows.first(0) = r;
    rows.first(1) = (1 - r.square()) / 2;
    rows.second(0, 0).setConstant(1 / deviation);
    rows.second(0, 1) = -r / deviation;
    rows.second(1, 1) = r.square() / deviation;
    return rows;
  }
};

const rl::LinearEstimator<rl::CoxLoss> plain_cox;
const rl::LinearEstimator<rl::OrdinalLoss> plain_ordinal;

}  // namespace

TEST_CASE("the fits of coupled losses are optimal, for every penalty and kind of X") {
  const auto [rows, columns, density] = GENERATE(std::tuple(200, 6, 1.0), std::tuple(60, 300, 1.0),
                                                 std::tuple(300, 90, 0.05), std::tuple(400, 1500, 0.02));
  const Cohort data(rows, columns, rows, density);
  const auto check = [&](const auto& X) {
    for (const auto& [lambda, l1_ratio] :
         {std::pair(0.0, 0.0), std::pair(0.02, 0.0), std::pair(0.01, 1.0), std::pair(0.002, 0.3)}) {
      if (lambda == 0 && data.X.cols() > 50) continue;
      CAPTURE(data.X.cols(), lambda, l1_ratio);
      for (const auto& [w, gradient] : data.fits_and_gradients(X, {.lambda = lambda, .l1_ratio = l1_ratio}))
        CHECK(test::kkt_violation(w, gradient, lambda * l1_ratio, lambda * (1 - l1_ratio)) < 1e-6);
    }
  };
  density < 1 ? check(test::Csr(data.X.sparseView())) : check(data.X);
}

TEST_CASE("coupled losses take bounds, groups and the optimizers that see all rows") {
  const Cohort data(200, 6, 1);
  for (const auto& [w, gradient] : data.fits_and_gradients(data.X, {.lower = VectorXd::Zero(6)})) {
    CHECK(w[1] == 0);
    CHECK(gradient.minCoeff() > -1e-7);
    CHECK(std::abs(gradient.dot(w)) < 1e-7);
  }
  for (const auto& [w, gradient] : data.fits_and_gradients(
           data.X, rl::GroupLassoPenalty{.lambda = 0.08, .groups = Eigen::VectorXi{{0, 0, 1, 1, 2, 2}}})) {
    CHECK((gradient.head(2) + 0.08 * std::sqrt(2) * w.head(2).normalized()).norm() < 1e-5);
    CHECK(w.tail(2).isZero(0));
    CHECK(gradient.tail(2).norm() < 0.08 * std::sqrt(2));
  }
  const VectorXd best = plain_cox.fit(data.X, data.y).coef();
  CHECK(test::error(rl::LinearEstimator{.loss = rl::CoxLoss{}, .optimizer = rl::Newton{}}.fit(data.X, data.y).coef(),
                    best) < 1e-5);
  CHECK_REJECTS((rl::LinearEstimator{.loss = rl::CoxLoss{}, .optimizer = rl::SGD{}}.fit(data.X, data.y)),
                "all rows at once");
}

TEST_CASE("Cox's derivatives hold where hazards differ by more than a double can show") {
  const Cohort data(150, 2, GENERATE(1, 2, 3));
  const auto loss = rl::CoxLoss::on_rows(rl::detail::checked_targets(data.y, 150), data.weights / data.weights.sum());
  for (const double size : {1.0, 30.0, 2000.0}) {
    const VectorXd z = size * data.X.col(1);
    const auto point = loss->at(z);
    CHECK(test::error(point->gradient, data.cox_slopes(z)) < 1e-12);
    const VectorXd v = data.X.col(0);
    const VectorXd change = (data.cox_slopes(z + 1e-4 * v) - data.cox_slopes(z - 1e-4 * v)) / 2e-4;
    CHECK((point->diagonal.cwiseProduct(v) - point->spread(point->reduce(v)) - change).norm() < 1e-8);
    CHECK(std::abs(loss->at(z + 1e-4 * v)->value - loss->at(z - 1e-4 * v)->value - 2e-4 * point->gradient.dot(v)) <
          1e-10);
  }
}

TEST_CASE("concordance counts the pairs that can be compared") {
  const Cohort data(300, 2, 4);
  const MatrixXd X = data.X.array().round();
  const rl::CoxModel model = plain_cox.fit(X, data.y);
  const VectorXd z = model.linear_predictor(X);
  double right = 0;
  double all = 0;
  for (Index i = 0; i < 300; ++i) {
    for (Index j = 0; j < 300; ++j) {
      const double weight =
          data.y.event[i] > 0 && data.is_at_risk(j, i) && !data.is_tied(j, i) ? data.weights[i] * data.weights[j] : 0.0;
      right += weight * (z[i] > z[j] ? 1 : z[i] == z[j] ? 0.5 : 0);
      all += weight;
    }
  }
  CHECK(test::error(rl::score(model, X, data.y, rl::Metric::concordance, data.weights).value(), right / all) < 1e-12);
  CHECK_REJECTS(rl::score(model, X, data.y, rl::Metric::r_squared), "hazards");
}

TEST_CASE("a column that orders the events or the classes is named, and an outlier is not taken for one") {
  const Index n = GENERATE(40, 2000);
  Cohort data(n, 4, 5);
  const VectorXd noise = data.X.col(2);
  const VectorXd times = test::uniform(n, 1, 2, 1);
  const rl::Survival y{times, data.y.event};
  const auto check = [&](const auto& estimator, const VectorXd& column, const auto& target) {
    data.X.col(2) = column;
    std::string warning;
    CHECK(estimator.fit(data.X, target, {.warn = [&](std::string_view text) { warning = text; }}).report().status ==
          Status::separable);
    CAPTURE(warning);
    CHECK(warning.find("for column 2;") != std::string::npos);
  };
  rl::LinearEstimator lasso{.loss = rl::CoxLoss{},
                            .penalty = {.lambda = 0.01, .l1_ratio = 1, .penalty_factors = Eigen::Vector4d(1, 1, 0, 1)}};
  for (const auto& estimator : {plain_cox, lasso}) {
    check(estimator, times, y);
    check(estimator, (times.array() < 1.4).cast<double>(), y);
    check(estimator, (y.event.array() == 0 && noise.array() > 0.5).cast<double>(), y);
  }
  check(plain_ordinal, data.ranks + test::uniform(n, 0, 0.9, 2), data.ranks);
  check(plain_ordinal, (data.ranks.array() >= 2).cast<double>(), data.ranks);
  check(plain_ordinal, (data.ranks.array() == 4 && noise.array() > 0).cast<double>(), data.ranks);
  data.X.col(2) = times;
  CHECK_REJECTS(rl::GLMInference<rl::CoxLoss>{.names = rl::Names({"a", "b", "c", "d"})}.fit(data.X, y), "\"c\"");

  data.X.col(2) = noise;
  rl::Survival censored = data.y;
  censored.event[0] = 0;
  VectorXd weights = VectorXd::Ones(n);
  weights[0] = 0;
  const VectorXd without = plain_cox.fit(data.X, censored, {.weights = weights}).coef();
  data.X(0, 0) = -1e9;
  const rl::CoxModel with = plain_cox.fit(data.X, censored);
  CHECK(with.report().status == Status::converged);
  CHECK(test::error(with.coef(), without) < 1e-5);
}

TEST_CASE("coupled losses ignore shifts and units, and leave out what strata explain") {
  const Cohort data(200, 3, 6);
  MatrixXd X(200, 4);
  X << 1e6 * data.X.col(0).array() + 1.7e12, data.X.rightCols(2), data.y.strata;
  const rl::CoxModel plain = plain_cox.fit(data.X, data.y);
  const rl::CoxModel moved = plain_cox.fit(X, data.y);
  CHECK(moved.report().status == Status::converged);
  const rl::SurvivalOptions how{.strata = data.y.strata};
  CHECK(test::error(moved.survival(X, {5, 20}, how), plain.survival(data.X, {5, 20}, how)) < 1e-7);
  CHECK(rl::GLMInference<rl::CoxLoss>{}.fit(X, data.y, test::quiet).left_out() == rl::Names{"x3"});
  CHECK(test::error(plain_ordinal.fit(X.leftCols(3), data.ranks).predict_proba(X.leftCols(3)),
                    plain_ordinal.fit(data.X, data.ranks).predict_proba(data.X)) < 1e-7);

  rl::Survival quiet = data.y;
  quiet.event = (data.y.strata.array() == 1).select(0.0, data.y.event);
  const rl::CoxModel model = plain_cox.fit(data.X, quiet);
  CHECK(model.survival(data.X.topRows(1), {1e9}, {.strata = {1}})(0) == 1);
  CHECK(model.median_time(data.X.topRows(1), {.strata = {1}})[0] == test::inf);
  CHECK_REJECTS(model.survival(data.X.topRows(1), {1}, {.strata = {7}}), "stratum");
  CHECK_REJECTS(model.survival(data.X, {1}), "strata");
}

TEST_CASE("times and classes that cannot be fitted are refused with the cause") {
  const MatrixXd X = Eigen::Vector4d(1, 3, 2, 5);
  CHECK_REJECTS(plain_cox.fit(X, {{1, 2, 3, 4}, {0, 0, 0, 0}}), "no events");
  CHECK_REJECTS(plain_cox.fit(X, {{1, 2, 3, 4}, {1, 2, 1, 2}}), "the event of row 1 is 2");
  CHECK_REJECTS(plain_cox.fit(X, {{1, 2, 3, 4}, {1, 1, 0, 1}, {0, 0, 3.5, 0}}),
                "row 2 is 3, which is not after its entry");
  CHECK_REJECTS(plain_cox.fit(X, {{1, 2, 3, 4}, {1, 1, 0}}), "event has 3 rows");
  const rl::Names words{"low", "high", "low", "high"};
  const auto ordered = [&](rl::Names order) {
    return rl::LinearEstimator{.loss = rl::OrdinalLoss{.order = std::move(order)}}.fit(X, words);
  };
  CHECK_REJECTS(ordered({}), "no order of their own");
  CHECK_REJECTS(ordered({"low", "middle", "high"}), "\"middle\" has no rows");
  CHECK_REJECTS(ordered({"low"}), "\"high\" is not in order");
  CHECK_REJECTS(plain_ordinal.fit(X, std::vector{1, 2, 3, 1}, {.weights = Eigen::Vector4d(1, 0, 1, 1)}), "2");
}

TEST_CASE("the probit loss keeps its digits far into the tail") {
  // By mpmath, at 250 digits: the loss at these scores, and its two derivatives.
  const Eigen::Array<double, 5, 1> z{-1000, -30, -5.5, -1, 30};
  const Eigen::Array<double, 5, 1> y = Eigen::Array<double, 5, 1>::Ones();
  const MatrixXd want{{500007.82669481218, -1000.000999998, 0.99999900000599995},
                      {454.3212439563432, -30.033259667433677, 0.99889622848810991},
                      {17.779376352625261, -5.6714103138973056, 0.97213822214555377},
                      {1.8410216450092635, -1.5251352761609812, 0.80090233442965121},
                      {4.9067139271481871e-198, -1.4736461348785475e-196, 4.4209384046356426e-195}};
  CHECK(test::entrywise_error(rl::ProbitLoss::value(z, y), want.col(0)) < 1e-12);
  CHECK(test::entrywise_error(rl::ProbitLoss::derivative(z, y), want.col(1)) < 1e-12);
  CHECK(test::entrywise_error(rl::ProbitLoss::curvature(z, y), want.col(2)) < 1e-12);
  const rl::LinearClassifier<double, int> model({0, 1}, MatrixXd::Ones(1, 1), VectorXd::Zero(1), rl::Link::probit);
  CHECK(test::entrywise_error(-model.predict_log_proba(z.matrix()).col(1), want.col(0)) < 1e-12);
  CHECK(model.with_threshold(0.975).predict(Eigen::Vector2d(1.959963, 1.959965)) == std::vector{0, 1});
}

TEST_CASE("a user's loss may have parameters of its own") {
  const auto [X, y] = test::regression_data(100, 20, 1);
  const rl::LinearEstimator scaled{.loss = ScaledLoss{}, .penalty = {.lambda = 0.1, .l1_ratio = 1}};
  const auto model = scaled.fit(X, y);
  const double deviation = (y - model.predict(X)).norm() / 10;
  CHECK(model.report().status == Status::converged);
  CHECK(test::error(model.loss_parameters()[0], deviation) < 1e-9);
  CHECK(test::error(test::parameters(model), test::parameters(rl::Lasso{.lambda = 0.1 * deviation}.fit(X, y))) < 1e-6);
  CHECK(test::error(rl::score(model, X, y, rl::Metric::mean_loss).value(), deviation) < 1e-9);
  CHECK(rl::PathCV{.estimator = scaled}.fit(X, y).lambda() < 0.2);
  CHECK(rl::parse_model<rl::LinearRegressor<double>>(rl::to_json(model)).loss_parameters() == model.loss_parameters());
}

TEST_CASE("models of hazards and of ordered classes are validated, piped and saved") {
  const Cohort data(120, 3, 7);
  const auto hazards = rl::Pipeline{rl::Standardizer{}, rl::PathCV{.estimator = plain_cox}}.fit(data.X, data.y);
  const rl::SurvivalOptions how{.strata = data.y.strata};
  const MatrixXd chances = hazards.survival(data.X, {3, 30}, how);
  CHECK(test::error(test::saved_in_version(3, "cox", hazards).survival(data.X, {3, 30}, how), chances) < 1e-5);
  CHECK(rl::AnyModel(hazards).survival(data.X, {3, 30}, how) == chances);

  rl::Names words;
  const rl::Names order{"none", "few", "some", "many", "all"};
  for (const double rank : data.ranks) words.push_back(order[static_cast<std::size_t>(rank)]);
  const rl::LinearEstimator ordinal{.loss = rl::OrdinalLoss{.order = order}, .penalty = {.lambda = 0.01}};
  const auto classes = ordinal.fit(data.X, words);
  CHECK(test::error(test::saved_in_version(3, "ordinal", classes).predict_proba(data.X),
                    classes.predict_proba(data.X)) < 1e-6);
  CHECK(rl::AnyModel(classes).predict_labels(data.X) == classes.predict(data.X));
  const auto chosen =
      rl::PathCV{.estimator = ordinal, .lambdas = {0.01}, .folds = rl::KFold{}}.fit(data.X, words, test::quiet);
  const rl::CrossValidation scores =
      rl::cross_validate(ordinal, data.X, words, rl::KFold{}, {.metrics = {rl::Metric::log_loss}});
  CHECK(test::error(chosen.curve().errors[0], scores.mean().value()) < 1e-7);

  const auto curved = rl::Additive{.loss = rl::CoxLoss{}, .smooths = {{.column = 0}}}.fit(data.X, data.y);
  CHECK(rl::parse_model<rl::AdditiveCoxModel>(rl::to_json(curved)).median_time(data.X, how) ==
        curved.median_time(data.X, how));
  const auto ranked =
      rl::Additive{.loss = ordinal.loss, .smooths = {{.column = 0}}}.fit(data.X, words, {.weights = data.weights});
  CHECK(rl::AnyModel(ranked).predict_proba(data.X) == ranked.predict_proba(data.X));
  CHECK(data.ordinal_slopes(ranked.linear_predictor(data.X), ranked.thresholds()).tail(4).norm() < 1e-9);
}

TEST_CASE("thousands of random levels of a hazard get their deviation") {
  constexpr Index n = 12000;
  test::Random random(1);
  const Eigen::VectorXi codes = test::uniform(n, 0, 1000, 2).cast<int>();
  const VectorXd x = random.normal(n, 1);
  const VectorXd effects = 0.5 * random.normal(1000, 1);
  const rl::Survival y{-test::uniform(n, 0, 1, 3).array().log() / (x + effects(codes)).array().exp(),
                       VectorXd::Ones(n)};
  const auto model = rl::Additive{.loss = rl::CoxLoss{}, .random = {0}}.fit(rl::MixedMatrix(x, {{.codes = codes}}), y);
  CHECK(model.report().status == Status::converged);
  CHECK(std::abs(model.random(0).deviation - 0.5) < 0.04);
  CHECK(std::abs(model.terms()[0].estimate - 1) < 3 * model.terms()[0].standard_error);
}
