#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <ridgeline/ridgeline.hpp>
#include <sstream>

#include <ridgeline/engine/inference/number_format.hpp>

#include "support/test.hpp"

namespace {

VectorXd column_of(const rl::CoefficientTable& table, double rl::CoefficientTable::Term::* which) {
  VectorXd values(std::ssize(table.terms()));
  for (Index j = 0; j < values.size(); ++j) values[j] = table.terms()[j].*which;
  return values;
}

void check_book(const rl::CoefficientTable& table, const test::Json& book, double last_digit) {
  CHECK((column_of(table, &rl::CoefficientTable::Term::standard_error) - book["std_error"].matrix())
            .cwiseAbs()
            .maxCoeff() <= last_digit / 2);
  // A few of the printed z are known to be off.
  const VectorXd misses = (column_of(table, &rl::CoefficientTable::Term::statistic) - book["z"].matrix()).cwiseAbs();
  CHECK(static_cast<double>((misses.array() > 0.005).count()) <= book["misprints"].number());
  CHECK(test::entrywise_error(column_of(table, &rl::CoefficientTable::Term::statistic),
                              book["recomputed"]["z"].matrix()) < 1e-7);
  CHECK(test::entrywise_error(column_of(table, &rl::CoefficientTable::Term::standard_error),
                              book["recomputed"]["std_error"].matrix()) < 1e-8);
}

}  // namespace

TEST_CASE("standard errors reach NIST's certified digits") {
  for (const std::string name : test::Nist::names) {
    const test::Nist problem(name);
    const auto summary = rl::LeastSquaresInference{.fit_intercept = problem.has_intercept}.fit(problem.X, problem.y);
    const VectorXd errors = column_of(summary, &rl::CoefficientTable::Term::standard_error);
    const VectorXd& want = problem.standard_errors;
    const double bound = name == "Filip" ? 1e-6 : 1e-10;
    CAPTURE(name);
    CHECK((want.isZero(0) ? errors.maxCoeff() : test::entrywise_error(errors, want)) < bound);
    CHECK(test::error(summary.r_squared(), problem.r_squared) < bound);
  }
}

TEST_CASE("the summaries give Tables 3.2, 4.2 and 4.3 of The Elements of Statistical Learning") {
  const test::Json book(test::source_file("tests/data/textbook.json"));
  const test::Csv prostate(test::source_file("tests/data/tables/prostate.csv"));
  const MatrixXd raw = prostate.values.leftCols(8);
  const MatrixXd X = rl::Standardizer{}.fit(raw).transform(raw) * std::sqrt(96.0 / 97);
  check_book(rl::LeastSquaresInference{}.fit(X, VectorXd(prostate.columns({"lpsa"})),
                                             {.weights = prostate.columns({"train"})}),
             book["table_3_2"], 0.01);
  const test::Csv heart(test::source_file("tests/data/tables/saheart.csv"));
  for (const char* name : {"table_4_2", "table_4_3"}) {
    rl::Names terms;
    for (const test::Json& term : book[name]["terms"].items()) terms.push_back(term.text());
    terms.erase(terms.begin());
    check_book(rl::LogisticInference{.names = terms}.fit(heart.columns(terms), VectorXd(heart.columns({"chd"}))),
               book[name], 0.001);
  }
}

TEST_CASE("robust errors, leverage and intervals equal their formulas") {
  const auto [X, y] = test::regression_data(30, 3, 1);
  const VectorXd w = test::uniform(30, 0.5, 2, 2);
  MatrixXd A(30, 4);
  A << VectorXd::Ones(30), X;
  const MatrixXd bread = test::times(A.transpose(), w.asDiagonal() * A).inverse();
  const MatrixXd to_coef = test::times(bread, A.transpose()) * w.asDiagonal();
  const MatrixXd hat = test::times(A, to_coef);
  const Eigen::ArrayXd r = y - test::times(hat, y);
  const Eigen::ArrayXd rest = 1 - hat.diagonal().array();
  const double noise = (w.array() * r * r).sum() / 26;
  const auto fit = [&](rl::StandardErrors errors) {
    return rl::LeastSquaresInference{.errors = errors, .weighting = rl::Weighting::precision}.fit(X, y, {.weights = w});
  };
  const auto sandwich = [&](const VectorXd& middle) {
    return test::times(to_coef * middle.asDiagonal(), to_coef.transpose());
  };
  CHECK(test::error(fit(rl::StandardErrors::hc0).covariance(), sandwich(r * r)) < 1e-12);
  CHECK(test::error(fit(rl::StandardErrors::hc1).covariance(), sandwich(r * r * 30 / 26)) < 1e-12);
  CHECK(test::error(fit(rl::StandardErrors::hc2).covariance(), sandwich(r * r / rest)) < 1e-12);
  CHECK(test::error(fit(rl::StandardErrors::hc3).covariance(), sandwich(r * r / rest / rest)) < 1e-12);
  const auto summary = fit(rl::StandardErrors::classical);
  CHECK(test::error(summary.covariance(), noise * bread) < 1e-12);
  CHECK(test::error(summary.leverage(), hat.diagonal()) < 1e-12);
  const double total = w.dot((y.array() - w.dot(y) / w.sum()).square().matrix());
  CHECK(test::error(summary.adjusted_r_squared(), 1 - noise / (total / 29)) < 1e-12);
  CHECK(test::error(summary.f_statistic(), (total - 26 * noise) / 3 / noise) < 1e-12);
  constexpr double t_26 = 2.0555294386428713;  // Student's 97.5% point
  const rl::Interval interval = summary.model().predict_interval(X);
  CHECK(test::error(interval.upper - interval.lower,
                    2 * t_26 * (noise * (1 + hat.diagonal().array() / w.array())).sqrt()) < 1e-12);
  CHECK(test::error(summary.term("x1").upper - summary.term("x1").estimate, t_26 * std::sqrt(noise * bread(2, 2))) <
        1e-12);
}

TEST_CASE("p-values equal closed forms, and a frequency weight repeats a row") {
  const auto line = rl::LeastSquaresInference{}.fit(MatrixXd{{0}, {1}, {2}, {4}}, VectorXd{{0, 2, 1, 5}});
  const double t = line.term("x0").statistic;
  CHECK(test::error(line.term("x0").p_value, 1 - t / std::sqrt(2 + t * t)) < 1e-13);  // for two degrees of freedom
  CHECK(test::error(line.f_p_value(), line.term("x0").p_value) < 1e-13);
  // The log odds ratio of a 2 x 2 table, with Woolf's variance.
  const auto odds = rl::LogisticInference{.names = {"exposed"}}.fit(
      MatrixXd{{0}, {0}, {1}, {1}}, std::vector{0, 1, 0, 1}, {.weights = VectorXd{{20, 5, 10, 8}}});
  const double error = std::sqrt(1 / 20.0 + 1 / 5.0 + 1 / 10.0 + 1 / 8.0);
  CHECK(test::error(odds.term("exposed").standard_error, error) < 1e-10);
  CHECK(test::error(odds.term("exposed").p_value, std::erfc(std::log(3.2) / error / std::sqrt(2))) < 1e-10);
  CHECK(test::error(odds.null_deviance(), -2 * (30 * std::log(30 / 43.0) + 13 * std::log(13 / 43.0))) < 1e-12);
  std::ostringstream shown;
  shown << odds << line;
  CHECK(shown.str().find("exposed          1.16315       0.6892      1.688     0.0915") != std::string::npos);

  const auto [X, y] = test::regression_data(10, 2, 1);
  const std::vector<Index> repeated{0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8};
  const rl::LeastSquaresInference robust{.errors = rl::StandardErrors::hc3, .weighting = rl::Weighting::frequency};
  CHECK(test::error(robust.fit(X, y, {.weights = VectorXd{{3, 1, 1, 1, 1, 1, 1, 1, 1, 0}}}).covariance(),
                    robust.fit(rl::take_rows(X, repeated), rl::take_rows(y, repeated)).covariance()) < 1e-12);
}

TEST_CASE("what has no standard error is left out or rejected, by name") {
  auto [X, y] = test::binary_data(40, 3, 1);
  const rl::Names names{"a", "b", "c"};
  CHECK_REJECTS(rl::LeastSquaresInference{}.fit(MatrixXd(X.topRows(4)), VectorXd(y.head(4))), "need more observations");
  CHECK_REJECTS(rl::LogisticInference{}.fit(X, VectorXd((X.col(0).array() > 0).cast<double>())), "separates");
  X.col(2) = X.col(0) - 2 * X.col(1);
  CHECK(rl::LeastSquaresInference{.names = names}.fit(X, y, test::quiet).left_out() == rl::Names{"c"});
  const auto odds = rl::LogisticInference{.names = names}.fit(test::Csr(X.sparseView()), y, test::quiet);
  CHECK(odds.left_out() == rl::Names{"c"});
  CHECK(test::error(odds.covariance(), rl::LogisticInference{}.fit(X.leftCols(2), y).covariance()) < 1e-9);
  X.col(1).setConstant(3);
  CHECK(rl::LeastSquaresInference{.names = names}.fit(X, y, test::quiet).left_out() == rl::Names{"b"});
}

TEST_CASE("a summary says when its R^2 is uncentred, and prints the test that suits its errors") {
  const auto [X, y] = test::regression_data(60, 3, 1);
  const auto printed = [](const auto& summary) {
    std::ostringstream text;
    text << summary;
    return text.str();
  };
  CHECK(printed(rl::LeastSquaresInference{.fit_intercept = false}.fit(X, y)).find("\nUncentred R^2 ") !=
        std::string::npos);
  CHECK(printed(rl::LeastSquaresInference{}.fit(X, y)).find("\nR^2 ") != std::string::npos);
  const auto robust = rl::LeastSquaresInference{.errors = rl::StandardErrors::hc1}.fit(X, y);
  const VectorXd w = robust.model().coef();
  const double wald = w.dot(MatrixXd(robust.covariance().bottomRightCorner(3, 3)).llt().solve(w)) / 3;
  CHECK(test::error(wald, robust.f_statistic()) > 0.01);
  CHECK(printed(robust).find("robust Wald F " + rl::detail::padded(wald, 4) + ",") != std::string::npos);
}
