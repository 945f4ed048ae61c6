#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/model_file.hpp>

#include "draws.hpp"

namespace {

/// Least squares of y on the other columns, after a trip through its file.
rl::AnyModel saved_fit(const rl::Table& table, rl::ColumnEncoder encoder = {}) {
  encoder.drop = {"y"};
  return rl::parse_model(
      rl::to_json(rl::Pipeline{encoder, rl::LeastSquares{}}.fit(table, table.numbers("y"), test::quiet)));
}

rl::Table column_of(const std::string& name, const std::function<std::string(int)>& cell) {
  std::string text = name + ",y\n";
  for (int i = 0; i < 50; ++i) text += cell(i) + "," + std::to_string(i % 7) + "\n";
  return rl::parse_csv(text);
}

}  // namespace

TEST_CASE("a model reads later tables as its own was read") {
  const auto gaps =
      saved_fit(rl::parse_csv("x,y\n1,10\n2,20\n999.0,25\n3,30\n4,40\n", {.missing = {"", "999"}}), {.impute = true});
  CHECK(test::error(gaps.predict(rl::parse_csv("x\n999\n5\n")), Eigen::Vector2d(25, 50)) < 1e-12);

  const auto commas = saved_fit(rl::parse_csv("x\ty\n1.000\t10\n2.000\t20\n3.000\t30\n", {.decimal = ','}));
  CHECK(test::error(commas.predict(rl::parse_csv("x\tz\n1.250\ta\n"))[0], 12.5) < 1e-12);
  CHECK(test::error(commas.predict(rl::parse_csv("x\tz\n1250.5\ta\n"))[0], 12.505) < 1e-12);  // its cells decide

  const auto dashes = saved_fit(rl::parse_csv("x,y\n100,1\n-,4\n300,3\n800,8\n"), {.impute = true});
  CHECK(test::error(dashes.predict(rl::parse_csv("x\n100\n-\n300\n"))[1], 4) < 1e-12);
  CHECK_UNREADABLE(dashes.predict(rl::parse_csv("x\n100\n8O0\n300\n")), "8O0");
}

TEST_CASE("categories that are numbers are compared and ordered as numbers, and codes keep their zeros") {
  const auto zones = saved_fit(rl::parse_csv("zone,y\n1,10\n1.0,12\n10,30\n2,20\n"), {.categorical = {"zone"}});
  CHECK(zones.names() == rl::Names{"zone=2", "zone=10"});
  CHECK(test::error(zones.predict(rl::parse_csv("zone\n1.00\n1e1\n")), Eigen::Vector2d(11, 30)) < 1e-12);
  CHECK(saved_fit(rl::parse_csv("zip,y\n02134,1\n10001,2\n00501,3\n")).names() == rl::Names{"zip=02134", "zip=10001"});
}

TEST_CASE("a column that only tells the rows apart is refused") {
  const auto counter = [](int i) { return std::to_string(i + 1); };
  for (const char* name : {"Id", "PassengerId", "user_id", "index", "Order No."}) {
    CHECK(rl::is_identifier(column_of(name, counter), name));
    CHECK_REJECTS(saved_fit(column_of(name, counter)), "like an identifier");
  }
  for (const char* name : {"x", "paid", "price index", "year"})
    CHECK(saved_fit(column_of(name, counter)).inputs() == 1);
  CHECK(saved_fit(column_of("id", counter), {.columns = {"id"}}).inputs() == 1);
  CHECK(saved_fit(column_of("id", [](int i) { return std::to_string(i / 2); })).inputs() == 1);
  CHECK_REJECTS(saved_fit(column_of("message", [](int i) { return "call about order " + std::to_string(i % 45); })),
                "nearly every row");
}

TEST_CASE("an interaction with empty cells has as many features as the data can tell apart") {
  test::Random random(3);
  for (int round = 0; round < 20; ++round) {
    std::string text = "a,b\nA,P\nA,Q\nB,Q\n";
    std::set<std::string> cells{"A,P", "A,Q", "B,Q"};
    for (int row = 0; row < 9; ++row) {
      const std::string cell{static_cast<char>('A' + random.bits() % 4), ',',
                             static_cast<char>('P' + random.bits() % 4)};
      text += cell + "\n";
      cells.insert(cell);
    }
    const auto table = rl::parse_csv(text, {.header = true});
    const auto rank_of = [&](const rl::ColumnEncoder& encoder) {
      const MatrixXd X = encoder.fit(table).transform(table);
      const Index rank = *rl::LeastSquares{}.fit(X, VectorXd::LinSpaced(12, 0, 1)).report().rank;
      return std::pair(rank, X.cols() - rank);
    };
    const auto [rank, surplus] = rank_of({.interactions = {{"a", "b"}}});
    CHECK(rank + 1 == std::ssize(cells));
    CHECK(surplus == rank_of({}).second);
  }
}
