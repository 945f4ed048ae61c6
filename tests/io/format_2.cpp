#include <ridgeline/io/model_file.hpp>
#include <ridgeline/ridgeline.hpp>

#include "glm/tables.hpp"
#include "saved.hpp"

TEST_CASE("a model file keeps the offset, the levels and the loss") {
  const test::Portfolio data(60);
  const rl::PredictOptions same{.offset = data.offset};
  const rl::Pipeline pipeline{rl::Standardizer{}, rl::LinearEstimator{.loss = rl::TweedieLoss{.power = 1.3}}};
  const auto model = pipeline.fit(data.X, data.counts, {.offset = data.offset});
  const std::string text = rl::to_json(model);
  CHECK(text.find("\"version\":3") != std::string::npos);
  CHECK(rl::to_json(pipeline.fit(data.X, data.counts)).find("\"version\":3") != std::string::npos);

  const auto check = [&](const auto& loaded) {
    CHECK(loaded.predict(data.X, same) == model.predict(data.X, same));
    CHECK(rl::score(loaded, data.X, data.counts, rl::Metric::mean_deviance, {}, same).value() ==
          rl::score(model, data.X, data.counts, rl::Metric::mean_deviance, {}, same).value());
    CHECK_REJECTS(loaded.predict(data.X), "fitted with an offset");
    const rl::MixedMatrix swapped(data.X.numbers(), {data.X.categoricals()[1], data.X.categoricals()[0]});
    CHECK_REJECTS(loaded.predict(swapped, same), "levels");
  };
  check(rl::parse_model<std::remove_const_t<decltype(model)>>(text));
  check(rl::parse_model(text));
}

TEST_CASE("shares, a classifier's path and absorbed effects come back from their files") {
  const test::Portfolio data(60);
  const auto again = []<class Model>(const Model& model) { return rl::parse_model<Model>(rl::to_json(model)); };
  const auto shares =
      rl::LinearEstimator{.loss = rl::BinomialLoss{}, .penalty = {.lambda = 0.1}}.fit(data.X, data.labels);
  CHECK(again(shares).predict(data.X) == shares.predict(data.X));
  const auto path = rl::fit_path(rl::LogisticRegression{.threshold = 0.3}, data.X, data.labels, {.count = 3});
  CHECK(again(path).model(2).predict_proba(data.X) == path.model(2).predict_proba(data.X));
  CHECK(again(path).model(2).threshold() == 0.3);
  const auto absorbed = rl::LeastSquaresInference{.absorb = {1}}.fit(data.X, data.amounts).model();
  CHECK(again(absorbed).predict(data.X) == absorbed.predict(data.X));
  CHECK(test::error(test::saved_in_version(2, "classification_path", path).model(2).predict_proba(data.X),
                    path.model(2).predict_proba(data.X)) < 1e-4);
  for (const int version : {1, 2}) {
    const auto saved = test::saved_in_version(version, "absorbed", absorbed);
    CHECK(test::error(saved.predict(data.X), absorbed.predict(data.X)) < 1e-6);
  }
}

TEST_CASE("files of format version 2 open") {
  const rl::MixedMatrix X(VectorXd{{2}}, {{.codes = Eigen::VectorXi{{1}}}});
  const rl::AnyModel claims = rl::load_any(test::source_file("tests/data/models/version_2/offset.json"));
  CHECK(test::error(claims.predict_one(X, {.offset = VectorXd{{3}}}), std::exp(2 * 0.5 + 0.25 - 1 + 3)) < 1e-15);
  CHECK(claims.needs_offset());
  CHECK(test::error(rl::load_any(test::source_file("tests/data/models/version_2/share.json")).predict_one(X),
                    1 / (1 + std::exp(-0.25))) < 1e-15);
}

TEST_CASE("the new Gaussian processes come back from their files, and open from saved ones") {
  const MatrixXd X = VectorXd{{0, 1, 2, 4}};
  const VectorXd y{{1, 3, 2, 2}};
  const auto check = [&]<class Model>(const Model& model, const std::string& name, const auto& answer) {
    const std::string text = rl::to_json(model);
    CHECK(text.find("\"version\":3") != std::string::npos);
    CHECK(answer(rl::parse_model<Model>(text)) == answer(model));
    CHECK(answer(rl::AnyModel(model)) == answer(model));
    const rl::AnyModel saved = rl::load_any(test::source_file("tests/data/models/version_2/" + name));
    CHECK(test::error(answer(saved), answer(model)) < 1e-8);
  };
  const rl::GaussianKernel unit{.length_scale = 1};
  check(rl::SparseGaussianProcess{.kernel = unit, .noise = 1e-2, .inducing = X.topRows(2)}.fit(X, y),
        "sparse_process.json", [&](const auto& model) { return model.predict_interval(X).upper; });
  check(rl::GaussianProcessClassification{.kernel = unit}.fit(X, rl::Names{"a", "b", "c", "a"}),
        "process_classifier.json", [&](const auto& model) { return model.predict_proba(X); });
  check(rl::GaussianProcess{.kernel = unit, .noise = 1e-2, .mean = rl::TargetMean{}}.fit_outputs(
            X, (MatrixXd(4, 2) << y, X).finished()),
        "process_outputs.json", [&]<class Model>(const Model& model) {
          if constexpr (std::same_as<Model, rl::AnyModel>)
            return model.predict_outputs(X);
          else
            return model.predict(X);
        });

  const auto gaps = rl::GaussianProcess{}.fit(X, y, {.weights = VectorXd{{0, 1, 1, 1}}});
  const auto loaded = rl::parse_model<std::remove_const_t<decltype(gaps)>>(rl::to_json(gaps));
  CHECK(loaded.without({1}).predict(X) == gaps.without({1}).predict(X));
}

TEST_CASE("a saved regressor remembers each loss with its setting") {
  const MatrixXd X{{1, 0}, {0, 2}, {1, 1}};
  const VectorXd y{{1, 2, 4}};
  const rl::PredictOptions how{.offset = VectorXd::Zero(3)};
  const auto check = [&](const std::string& name, const auto& loss) {
    CAPTURE(name);
    const std::string path = test::source_file("tests/data/models/version_2/loss_" + name + ".json");
    const auto model = rl::load<rl::LinearRegressor<double>>(path);
    CHECK(rl::AnyModel(model).loss_name() == name);
    CHECK(rl::to_json(model) == rl::to_json(rl::load_any(path)));
    const Eigen::ArrayXd scores = model.linear_predictor(X, how);
    const Eigen::ArrayXd want = loss.value(scores, Eigen::ArrayXd(y));
    CHECK(test::error(rl::detail::Access::origin(model).loss->values(scores, y).matrix(), want.matrix()) < 1e-15);
  };
  check("absolute", rl::AbsoluteLoss{});
  check("gamma", rl::GammaLoss{});
  check("huber", rl::HuberLoss{.delta = 0.5});
  check("negative_binomial", rl::NegativeBinomialLoss{.theta = 3});
  check("quantile", rl::QuantileLoss{.quantile = 0.8});
}
