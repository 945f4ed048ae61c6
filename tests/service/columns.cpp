#include "sample.hpp"

TEST_CASE("an encoder takes logarithms and flags gaps, in every kind of matrix and from its file") {
  const rl::Table table = rl::parse_csv("zone,value,age\nb,1,30\n,100,40\nb,,50\na,10,60\n");
  const rl::ColumnMap map = rl::ColumnEncoder{.log = {"value"}, .missing_flags = true}.fit(table);
  const double ten = std::log(10);
  const MatrixXd want{{1, 0, 30, 0, 0}, {1, 2 * ten, 40, 0, 1}, {1, ten, 50, 1, 0}, {0, ten, 60, 0, 0}};
  CHECK(map.names() == rl::Names{"zone=b", "log(value)", "age", "missing(value)", "missing(zone)"});
  CHECK(test::error(map.transform(table), want) < 1e-15);
  CHECK(test::error(MatrixXd(rl::parse_model<rl::SparseMap>(rl::to_json(rl::SparseMap(map))).transform(table)), want) <
        1e-15);
  const auto mixed = rl::parse_model<rl::MixedMap>(rl::to_json(rl::MixedMap(map)));
  CHECK(test::error(mixed.transform(table).numbers(), want.rightCols(4)) < 1e-15);
  CHECK_UNREADABLE(map.transform(rl::parse_csv("zone,value,age\na,1,2\na,0,2\n")), "line 3, column 2");
  CHECK_REJECTS(rl::ColumnEncoder{.log = {"zone"}}.fit(table), "holds no plain numbers");
}

TEST_CASE("a column of text gives the features of a bag of words, in a table and in a record") {
  const rl::Names notes{"Win a prize, now", "see you at noon", "", "a prize for you"};
  const rl::Table table({{"note", notes}, {"hour", Eigen::Vector4d(3, 12, 9, 4)}});
  const rl::TermMap words = rl::BagOfWords{.weight = rl::TermWeight::tf_idf}.fit(notes);
  const auto model =
      rl::Pipeline{rl::SparseEncoder{.text = {"note"}}, rl::Ridge{}}.fit(table, Eigen::Vector4d(1, 0, 0, 1));
  CHECK(MatrixXd(model.transform(table)).leftCols(words.outputs()) == MatrixXd(words.transform(notes)));
  CHECK(MatrixXd(model.transform(table)) == rl::ColumnEncoder{.text = {"note"}}.fit(table).transform(table));
  CHECK(model.names()[0] == "note[a]");
  const rl::AnyModel any(model);
  CHECK(any.predict(table) == model.predict(table));
  rl::Record record = any.record();
  for (Index i = 0; i < 4; ++i)
    CHECK(test::error(any.predict_one(record.set("note", notes[i]).set("hour", table.numbers("hour")[i])),
                      model.predict(table)[i]) < 1e-13);
  CHECK_REJECTS(rl::to_c(any), "\"note\" is text");
  CHECK_REJECTS(rl::MixedEncoder{.text = {"note"}}.fit(table), "SparseEncoder");
}

TEST_CASE("a table in memory keeps its numbers' bits and its texts' quotes") {
  const VectorXd numbers = Eigen::Vector3d(1.125, 0.1 + 0.2, -1e-300);
  const rl::Names texts{"a \"b\"", "c,d", "\"\""};
  const rl::Table table({{"x", numbers}, {"t", texts}});
  CHECK(table.read_as({.decimal = ','}).numbers("x") == numbers);
  CHECK(table.labels("t") == texts);
  CHECK_REJECTS(rl::Table({{"x", numbers}, {"t", rl::Names{"a"}}}), "\"t\" has 1 rows");
  CHECK_REJECTS(rl::Table({{"x", numbers}, {"x", numbers}}), "used twice");
}

TEST_CASE("pointers, spans and lists of rows serve as X") {
  const std::vector<double> flat{1, 2, 3, 4, 5, 7};
  const MatrixXd want{{1, 2}, {3, 4}, {5, 7}};
  CHECK(rl::as_rows(flat.data(), 3, 2) == want);
  CHECK(rl::as_rows(std::span(flat), 3, 2).data() == flat.data());
  CHECK(rl::as_columns(flat, 2, 3) == want.transpose());
  CHECK(rl::as_rows(std::vector<std::vector<double>>{{1, 2}, {3, 4}, {5, 7}}) == want);
  const std::vector y{1.0, 2.0, 4.0};
  CHECK(test::error(rl::Ridge{}.fit(rl::as_rows(flat, 3, 2), y).coef(), rl::Ridge{}.fit(want, y).coef()) < 1e-13);
  CHECK_REJECTS(rl::as_rows(flat, 4, 2), "it has 6 numbers");
  CHECK_REJECTS(rl::as_rows(std::vector<std::vector<double>>{{1, 2}, {3}}), "row 1 has 1");
}

TEST_CASE("folds with their own features give the errors of a pipeline that is refitted in each") {
  const service::Policies data;
  const rl::Table table = data.table();
  const rl::ColumnEncoder encoder = rl::ColumnEncoder{.missing_flags = true}.under_penalty();
  const rl::Folds folds = rl::Folds(4).with_features(
      [&](const rl::Split& split) { return encoder.fit(table.take_rows(split.train)).transform(table); });
  const MatrixXd X = encoder.fit(table).transform(table);
  const rl::Lasso lasso{.lambda = 0.01};
  const rl::ValidationOptions squared{.metrics = {rl::Metric::mean_squared_error}};
  const double want = rl::cross_validate(rl::Pipeline{encoder, lasso}, table, data.signal, 4, squared).mean();
  CHECK(test::error(rl::LassoCV{.lambdas = {0.01}, .folds = folds}.fit(X, data.signal, test::quiet).curve().errors[0],
                    want) < 1e-7);
  CHECK(test::error(rl::grid_search(std::vector{lasso}, X, data.signal, folds, squared).results[0].mean().value(),
                    want) < 1e-12);
  CHECK(test::error(rl::cross_validate(lasso, X, data.signal, 4, squared).mean().value(), want) > 1e-6);
}

TEST_CASE("folds with their own features give the same errors by Gram matrices as by a fit at each lambda") {
  const test::Data data = test::regression_data(3000, 12, 4);
  const VectorXd w = test::uniform(3000, -0.2, 2, 5).cwiseMax(0);
  const auto stretched = [&](const rl::Split& split) -> MatrixXd {
    return data.X * (1 + static_cast<double>(split.test[0] % 7));
  };
  const rl::Folds plain = GENERATE(rl::Folds(3), rl::Folds(rl::TimeSeriesFolds{.folds = 3, .gap = 40}));
  const rl::Folds folds = plain.with_features(stretched);
  const rl::ErrorCurve curve = rl::ElasticNetCV{.lambdas = {3, 0.5, 0.01}, .l1_ratio = 0.7, .folds = folds}
                                   .fit(data.X, data.y, {.weights = w, .warn = nullptr})
                                   .curve();
  for (std::size_t l = 0; l < 3; ++l) {
    const auto want = rl::cross_validate(rl::ElasticNet{.lambda = curve.lambdas[l], .l1_ratio = 0.7}, data.X, data.y,
                                         folds, {.metrics = {rl::Metric::mean_squared_error}, .weights = w});
    CHECK(test::error(curve.errors[l], want.mean().value()) < 1e-7);
    CHECK(test::error(curve.standard_errors[l], want.standard_error().value()) < 1e-6);
  }
}

TEST_CASE("Gini's index and the ranked bins follow their definitions") {
  const VectorXd guess = test::uniform(90, 0, 6, 1).array().round();
  const VectorXd y = (guess + test::uniform(90, 0, 9, 2)).array().round();
  const VectorXd w = test::uniform(90, 0.5, 2, 3);
  const auto pairs = [&](const VectorXd& order) {
    double sum = 0;
    for (Index i = 0; i < y.size(); ++i) {
      for (Index j = 0; j < y.size(); ++j) sum += order[i] > order[j] ? w[i] * w[j] * (y[i] - y[j]) : 0.0;
    }
    return sum;
  };
  CHECK(test::error(rl::gini(y, guess, w).value(), pairs(guess) / pairs(y)) < 1e-13);
  const VectorXd high = (y.array() > 7).cast<double>();
  CHECK(test::error(rl::gini(high, guess, w).value(), 2 * rl::roc_auc(high, guess, 1.0, w).value() - 1) < 1e-13);
  CHECK(!rl::gini(VectorXd::Ones(90), guess).is_defined());
  const auto bins = rl::ranked_bins(Eigen::Vector4d(6, 1, 2, 4), Eigen::Vector4d(9, 3, 5, 5), {}, 2);
  CHECK((bins[0].weight == 2 && bins[0].actual == 4 && bins[0].expected == 8 && bins[1].actual == 9 &&
         bins[1].expected == 14));
}
