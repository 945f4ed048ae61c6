#include <ridgeline/io/csv.hpp>

#include "draws.hpp"
#include "io/saved.hpp"

TEST_CASE("a file of format 3 keeps what was estimated, how cells are read, and which effects are identified") {
  const auto table = rl::parse_csv(
      "x;worker;firm;y\n1,5;a;p;1\n999;a;q;3\n-;b;p;2\n2;b;q;5\n4;c;r;4\n3;c;r;2\n1;a;p;2\n", {.missing = {"", "999"}});
  const rl::MixedMap map = rl::MixedEncoder{.drop = {"y"}, .impute = true}.fit(table, test::quiet);
  const auto fitted = rl::LeastSquaresInference{.absorb = {0, 1}}.fit(map.transform(table), table.numbers("y"),
                                                                      {.weights = VectorXd::Ones(7)});
  const rl::PipelineModel model(map, fitted.model());
  const auto saved = test::saved_in_version(3, "panel", model);
  CHECK(saved.report().setting("weighting").word == "precision");
  const auto later = rl::parse_csv("x;worker;firm\n999;a;p\n-;a;p\n2,300;a;p\n");
  CHECK(test::error(saved.predict(later), VectorXd::Constant(3, model.predict(later)[0])) < 1e-12);  // 2.3 is the mean
  CHECK_REJECTS(saved.predict(rl::parse_csv("x;worker;firm\n1;a;r\n")), "do not connect");
}

TEST_CASE("a learner in format 3 keeps what it left out, and goes on bit for bit from any row") {
  const MatrixXd X = test::noise(60, 2, 1) * Eigen::Vector2d(1, 1e-3).asDiagonal();
  VectorXd counts = (X.col(0).array().exp() + 1e3 * X.col(1).array() + 2).round();
  counts[3] = 1e9;
  const auto check = [&]<class Learner>(const std::string& name, Learner learner, Index pause) {
    learner.update(X.topRows(pause), counts.head(pause));
    auto resumed = rl::parse_model<Learner>(rl::to_json(learner));
    auto saved = test::saved_in_version(3, name, learner);
    for (Learner* each : {&learner, &resumed, &saved}) each->update(X.bottomRows(60 - pause), counts.tail(60 - pause));
    CHECK(rl::to_json(resumed) == rl::to_json(learner));
    CHECK(test::error(saved.predict(X), learner.predict(X)) < 1e-6);
    CHECK(learner.predict(X).maxCoeff() < 100);
  };
  check("learner_early", rl::OnlineLearner(rl::Ridge{}), 10);
  check("learner_poisson", rl::OnlineLearner(rl::LinearEstimator{.loss = rl::PoissonLoss{}}), 50);
}
