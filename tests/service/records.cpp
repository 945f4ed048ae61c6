#include <thread>

#include "sample.hpp"
#include "support/allocations.hpp"

namespace {

void fill(rl::Record& record, const service::Policies& data, Index i) {
  record.set("age", data.age[i]).set("value", data.value[i]);
  if (record.has("zone")) record.set("zone", data.zone[i]).set("fuel", data.fuel[i]);
  if (record.has("years")) record.set("years", data.years[i]);
}

/// The prediction, or the word "refused".
std::string outcome(const std::function<double()>& predict) {
  try {
    return rl::detail::concat(static_cast<float>(predict()));
  } catch (const rl::Error&) {
    return "refused";
  }
}

}  // namespace

TEST_CASE("a record scores as its row of a table does, and allocates nothing") {
  const service::Policies data;
  const rl::Table table = data.table();
  for (const auto& named : service::every_model(data)) {
    const rl::AnyModel& model = named.second;
    CAPTURE(named.first);
    rl::Record record = model.record();
    if (named.first == "outputs") {
      fill(record, data, 0);
      CHECK_REJECTS(model.predict_one(record), "2 outputs");
      continue;
    }
    const bool has_probabilities = model.is_classifier() && model.link() != rl::Link::none;
    const MatrixXd want = has_probabilities ? model.predict_proba(table) : MatrixXd(model.predict(table));
    const rl::Names labels = model.is_classifier() ? model.predict_labels(table) : rl::Names();
    MatrixXd got(want.rows(), want.cols());
    Index mislabelled = 0;
    const auto score_all = [&] {
      for (Index i = 0; i < table.rows(); ++i) {
        fill(record, data, i);
        if (has_probabilities)
          got.row(i) = model.predict_proba_one(record);
        else
          got(i) = model.predict_one(record);
        mislabelled += !labels.empty() && model.predict_label_one(record) != labels[i] ? 1 : 0;
      }
    };
    score_all();
    CHECK(test::error(got, want) < 1e-12);
    CHECK(mislabelled == 0);
    if (const auto used = test::allocations_in(score_all)) CHECK(used->count == 0);
  }
}

TEST_CASE("a record's field follows the rules of a table's cell") {
  const rl::Table table = rl::parse_csv(
      "size,zone,since,price\n80,north,2024-01-30,$5\n-999,south,2024-03-01,$7\n60,2,2024-02-11,$4\n95,north,2024-05-"
      "05,$9\n",
      {.missing = {"", "NA", "-999"}});
  const VectorXd y = Eigen::Vector4d(1, 4, 2, 7);
  const std::array<rl::Names, 4> cells{
      rl::Names{"70", " 70 ", "7e1", "1'070", "", "NA", "-999", "-999.0", "0", "-3", "inf", "many"},
      {"north", "2", "2.0", "NORTH", "west", "", "-999"},
      {"2024-04-01", "1 Apr 2024", "", "soon"},
      {"$6", "6", "6 kg"}};
  for (const bool is_lenient : {false, true}) {
    const rl::ColumnEncoder encoder{
        .unseen = is_lenient ? rl::Unseen::ignore : rl::Unseen::reject, .log = {"size"}, .missing_flags = is_lenient};
    const std::vector<Index> rows = is_lenient ? std::vector<Index>{0, 1, 2, 3} : std::vector<Index>{0, 2, 3};
    const rl::AnyModel model(
        rl::Pipeline{encoder, rl::Ridge{.lambda = 1}}.fit(table.take_rows(rows), rl::take_rows(y, rows), test::quiet));
    rl::Record record = model.record();
    for (std::size_t j = 0; j < cells.size(); ++j) {
      for (const std::string& cell : cells[j]) {
        std::vector<rl::CsvColumn> row;
        for (std::size_t k = 0; k < cells.size(); ++k) {
          row.push_back({table.names()[k], rl::Names{k == j ? cell : cells[k][0]}});
          record.set(table.names()[k], k == j ? cell : cells[k][0]);
        }
        CAPTURE(is_lenient, cell);
        CHECK(outcome([&] { return model.predict_one(record); }) ==
              outcome([&] { return model.predict_one(rl::Table(row)); }));
      }
    }
    record.clear().set("zone", 2).set("since", 19814).set("price", 6);
    const std::string unset = outcome([&] { return model.predict_one(record); });
    CHECK(unset ==
          outcome([&] { return model.predict_one(rl::parse_csv("size,zone,since,price\nNA,2,2024-04-01,6")); }));
    CHECK((unset == "refused") == !is_lenient);
    CHECK(unset == outcome([&] { return model.predict_one(record.set("size", 3).set("size", test::nan)); }));
    CHECK_UNREADABLE(model.predict_one(record.set("size", -1)), "no logarithm");
    CHECK_UNREADABLE(record.set("sise", 1), "no column \"sise\"");
  }
}

TEST_CASE("records and fields belong to their model, which they keep alive and which threads share") {
  const service::Policies data;
  const auto fit = [&] { return rl::AnyModel(rl::Ridge{}.fit(data.value, data.signal), {.features = {"value"}}); };
  const rl::AnyModel model = fit();
  rl::Record orphan = fit().record();
  CHECK_REJECTS(model.predict_one(orphan.set("value", 1)), "another model's");
  CHECK_REJECTS(model.record().set(orphan.field("value"), 1), "not one of this record's model");
  CHECK_REJECTS(rl::AnyModel(rl::Ridge{}.fit(data.value, data.signal)).record(), "no names");
  VectorXd got(service::Policies::rows);
  const auto score_half = [&](Index first) {
    rl::Record record = model.record();
    const rl::Record::Field field = model.record().field("value");
    for (Index i = first; i < got.size(); i += 2) got[i] = model.predict_one(record.set(field, data.value[i]));
  };
  std::thread other(score_half, 1);
  score_half(0);
  other.join();
  CHECK(test::error(got, model.predict(data.value)) < 1e-14);
}

TEST_CASE("a record refuses absorbed levels that the data do not connect") {
  const rl::Table table = rl::parse_csv("x,worker,firm\n1,a,p\n2,b,p\n4,a,p\n3,c,q\n5,d,q\n9,c,q\n7,d,q\n");
  const VectorXd y = table.numbers("x") + test::uniform(7, 0, 1, 1);
  const rl::MixedMap map = rl::MixedEncoder{}.fit(table);
  const rl::AnyModel model =
      rl::AnyModel(rl::LeastSquaresInference{.absorb = {0, 1}}.fit(map.transform(table), y, test::quiet).model())
          .after(map);
  rl::Record record = model.record();
  CHECK(test::error(model.predict_one(record.set("x", 3).set("worker", "c").set("firm", "q")),
                    model.predict(table)[3]) < 1e-12);
  CHECK_REJECTS(model.predict_one(record.set("firm", "p")), "do not connect");
  CHECK_REJECTS(rl::to_c(model), "absorbed effects");
}

TEST_CASE("a number that marks a gap is no gap as a date") {
  const rl::Table table = rl::parse_csv("day\n1970-01-01\n1970-01-03\n1970-01-09\n", {.missing = {"", "0"}});
  const rl::AnyModel model(
      rl::Pipeline{rl::ColumnEncoder{}, rl::LeastSquares{}}.fit(table, Eigen::Vector3d(1, 3, 9), test::quiet));
  CHECK(test::error(model.predict_one(model.record().set("day", "1970-01-01")), 1) < 1e-12);
}
