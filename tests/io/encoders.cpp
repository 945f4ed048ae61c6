#include <fstream>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/csv_chunks.hpp>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/ridgeline.hpp>

#include "support/scratch.hpp"
#include "support/test.hpp"

namespace {

const char* const policies = "zone,x,kind,z,y\n10,1,b,2,3\n2,2,a,1,1\n1,3,c,5,4\n2,4,b,3,2\n10,5,a,4,6\n2,6,c,7,5\n";

MatrixXd one_column(const std::string& cells) {
  const rl::Table table = rl::parse_csv("a;b\n" + cells, {.header = true});
  return rl::ColumnEncoder{.drop = {"b"}}.fit(table, test::quiet).transform(table);
}

MatrixXd written_out(const rl::MixedMatrix& X) {
  return rl::LinearRegressor<double, Eigen::Dynamic>(MatrixXd::Identity(X.cols(), X.cols()), VectorXd::Zero(X.cols()))
      .predict(X);
}

}  // namespace

TEST_CASE("a base, numeric order and interactions give the features that their names say") {
  const rl::Table table = rl::parse_csv(policies);
  const rl::ColumnMap dense = rl::ColumnEncoder{.drop = {"y"},
                                                .categorical = {"zone"},
                                                .drop_first = true,
                                                .base = {{"kind", "b"}},
                                                .interactions = {{"kind", "x"}, {"x", "z"}, {"zone", "kind"}}}
                                  .fit(table);
  const rl::Names names{"zone=2",   "zone=10",  "x",   "kind=a",        "kind=c",        "z",
                        "kind=a:x", "kind=c:x", "x:z", "zone=2:kind=a", "zone=2:kind=c", "zone=10:kind=a"};
  const MatrixXd X{{0, 1, 1, 0, 0, 2, 0, 0, 2, 0, 0, 0},  {1, 0, 2, 1, 0, 1, 2, 0, 2, 1, 0, 0},
                   {0, 0, 3, 0, 1, 5, 0, 3, 15, 0, 0, 0}, {1, 0, 4, 0, 0, 3, 0, 0, 12, 0, 0, 0},
                   {0, 1, 5, 1, 0, 4, 5, 0, 20, 0, 0, 1}, {1, 0, 6, 0, 1, 7, 0, 6, 42, 0, 1, 0}};
  CHECK(dense.names() == names);
  CHECK(dense.transform(table) == X);

  const auto check = [&](const rl::MixedMap& mixed) {
    const rl::MixedMatrix compact = mixed.transform(table);
    CHECK(compact.numbers().cols() == 3);
    REQUIRE(compact.cols() == X.cols());
    for (Index j = 0; j < X.cols(); ++j)
      CHECK(written_out(compact).col(j) == X.col(std::ranges::find(names, mixed.names()[j]) - names.begin()));
  };
  check(rl::MixedMap(dense));
  check(rl::parse_model<rl::MixedMap>(rl::to_json(rl::MixedMap(dense))));
  CHECK(rl::parse_model<rl::MixedMap>(rl::to_json(rl::MixedMap(dense))).names() == rl::MixedMap(dense).names());
  CHECK(rl::parse_model<rl::ColumnMap>(rl::to_json(dense)).transform(table) == X);
  CHECK(rl::to_json(dense).find("\"version\":3") != std::string::npos);
  CHECK_UNREADABLE(rl::parse_model<rl::MixedMap>(rl::to_json(dense)), "is a ColumnMap");
  CHECK_REJECTS((rl::MixedEncoder{.base = {{"kind", "q"}}}.fit(table)),
                "no category \"q\" to be its base, only \"a\", \"b\"");
  CHECK_REJECTS((rl::MixedEncoder{.drop = {"x"}, .interactions = {{"x", "z"}}}.fit(table)), "must be a feature");
}

TEST_CASE("both encoders lead to one model, and a plain mixed one also loads with a ColumnMap") {
  const rl::Table table = rl::parse_csv(policies);
  const VectorXd y = table.numbers("y");
  const auto mixed = rl::Pipeline{rl::MixedEncoder{.drop = {"y"}}, rl::Ridge{}}.fit(table, y);
  const VectorXd want = rl::Pipeline{rl::ColumnEncoder{.drop = {"y"}}, rl::Ridge{}}.fit(table, y).predict(table);
  CHECK(test::error(mixed.predict(table), want) < 1e-12);
  const std::string text = rl::to_json(mixed);
  CHECK(text.find("\"version\":3") != std::string::npos);
  CHECK(rl::parse_model(text).predict(table) == mixed.predict(table));
  CHECK(test::error(rl::parse_model<rl::PipelineModel<rl::ColumnMap, rl::LinearRegressor<double>>>(text).predict(table),
                    want) < 1e-12);
}

TEST_CASE("ISO dates are days since 1970 and times are hours, and anything else is named") {
  // The days are those of R's as.numeric(as.Date(...)).
  CHECK(one_column("1970-01-01;1\n2000-02-29;1\n1969-12-31;1\n2024/03/01;1\n") ==
        MatrixXd{{0}, {11016}, {-1}, {19783}});
  CHECK(one_column(
            "1970-01-02T06:00:00Z;1\n1970-01-02 12:00;1\n1970-01-02T06:00:00.0-06:00;1\n1970-01-02T03:00+0600;1\n") ==
        MatrixXd{{1.25}, {1.5}, {1.5}, {0.875}});
  CHECK(one_column("14:30;1\n6:15:00;1\n") == MatrixXd{{14.5}, {6.25}});
  CHECK_UNREADABLE(one_column("2023-02-28;1\n2023-02-29;1\n2023-03-01;1\n"), "\"2023-02-29\" in \"a\" is not a date");
  const rl::Table gaps = rl::parse_csv("a,b\n1970-01-02,1\nNA,2\n1970-01-04,3\n");
  std::string note;
  const auto map = rl::ColumnEncoder{.impute = true}.fit(gaps, {.warn = [&](std::string_view text) { note += text; }});
  CHECK(note.starts_with("\"a\" was read as days since 1970-01-01"));
  CHECK(rl::parse_model<rl::ColumnMap>(rl::to_json(map)).transform(gaps).col(0) == VectorXd{{1, 2, 3}});
  CHECK(gaps.complete_rows({"a"}).rows() == 2);
}

TEST_CASE("labels of classes are categories, but limits among measurements are not") {
  for (const char* cells : {"<25;1\n25-29;1\n>35;1\n", "'10-19';1\n'20-29';1\n'30';1\n", "0–17;1\n18 - 64;1\n65+;1\n",
                            "(0,5];1\n(5,10];1\n(10,15];1\n", "<1l;1\n1-1.5l;1\n>2l;1\n"})
    CHECK(one_column(cells).cols() == 2);
  std::string levels;
  for (int i = 1; i <= 12; ++i) levels += rl::detail::concat(i, ";1\n<0.", i, ";1\n<1.", i, ";1\n");
  CHECK_UNREADABLE(one_column(levels), "is a number with a mark");
  CHECK_UNREADABLE(one_column("(1,200);1\n(300);1\n"), "is a number with a mark");
}

TEST_CASE("a column may have a hundred thousand categories") {
  std::string text = "id,x\n";
  for (int i = 0; i < 100000; ++i) text += rl::detail::concat("p", i, ",1\n");
  const rl::Table table = rl::parse_csv(text);
  CHECK(rl::MixedEncoder{.categorical = {"id"}}.fit(table).transform(table).cols() == 100000);
}

TEST_CASE("a file's exposure reaches a streamed fit, and a saved model finds it in a table") {
  const test::Scratch folder;
  const std::filesystem::path file = folder.path / "exposure.csv";
  std::ofstream(file) << policies;
  const rl::Table table = rl::parse_csv(policies);
  const rl::LinearEstimator claims{.loss = rl::PoissonLoss{}, .penalty = {.lambda = 0.1}};
  const rl::CsvChunks rows(file, {.target = "y", .offset = "x", .exposure = "z"});
  const rl::AnyModel saved = rl::AnyModel(claims.fit(rows)).after(rows.columns(), {.offset = "x", .exposure = "z"});
  const VectorXd offset = table.numbers("x").array() + table.numbers("z").array().log();
  const MatrixXd X = rows.columns().transform(table);
  const VectorXd want = claims.fit(X, table.numbers("y"), {.offset = offset}).predict(X, {.offset = offset});
  CHECK(test::error(rl::parse_model(rl::to_json(saved)).predict(table), want) < 1e-7);
  CHECK_UNREADABLE(saved.predict(rl::parse_csv("zone,x,kind,z\n1,1,a,0\n")), "must be above zero");
}

TEST_CASE("a file of version 2 with every new key of a table's columns opens") {
  const rl::AnyModel model = rl::load_any(test::source_file("tests/data/models/version_2/columns.json"));
  CHECK(model.names() == rl::Names{"day", "kind=a", "kind=a:day"});
  CHECK(test::error(model.predict_one(rl::parse_csv("kind,day,years\na,1970-01-03,3\n")),
                    3 * std::exp(2 * 0.5 + 1 - 2 * 0.25 - 2)) < 1e-15);
}
