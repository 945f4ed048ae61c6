#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/csv_chunks.hpp>
#include <ridgeline/io/libsvm_chunks.hpp>
#include <ridgeline/io/model_file.hpp>

#include "release_0_1.hpp"
#include "support/scratch.hpp"

namespace release_0_1 {

TEST_CASE("0.1: files") {
  const test::Scratch scratch;
  const auto path = scratch.path / "file";
  std::ofstream out(path);
  rl::write_csv(out, {rl::CsvColumn{.name = "y", .values = three}, {"kind", words}});
  const rl::CsvOptions csv{.delimiter = ',',
                           .decimal = '.',
                           .header = true,
                           .skip = 0,
                           .encoding = "UTF-8",
                           .quotes = true,
                           .missing = {""}};
  const rl::Table table = rl::read_csv(path, csv);
  CHECK(table.numbers("y") == three);
  use(table.rows(), table.has("y"), table.notes(), table.names(), table.is_numeric("y"), table.matrix({"y"}),
      table.text("kind"), table.labels("kind"), table.take_rows({0}), table.complete_rows({"y"}, {}),
      rl::parse_csv("a,b\n1,2\n", csv, "source"));
  const rl::ColumnEncoder encoder{.columns = {},
                                  .drop = {"y"},
                                  .categorical = {"kind"},
                                  .drop_first = true,
                                  .impute = true,
                                  .unseen = rl::Unseen::ignore};
  const rl::ColumnMap map = encoder.fit(table);
  const rl::InputColumn column = map.columns()[0];
  use(column.name, column.categories, column.fill, rl::ColumnMap({column}).transform(table), map.inputs(),
      map.outputs(), map.names());
  const rl::ChunkOptions reading{.bytes = 100, .on_read = [](double) {}};
  const rl::CsvChunks<double> rows(
      path, rl::CsvRoles{.target = "y", .weights = "", .encoder = encoder, .drop_incomplete = true, .warn = nullptr},
      csv, reading);
  const rl::LinearRegressor<double> ridge = rl::Ridge{}.fit(rows);
  use(rows.head(), rows.columns(), rows.for_each([](const MatrixXd&, const rl::Table&) {}));

  rl::write_libsvm(path, X, y);
  const rl::LibsvmOptions libsvm{.first_index = 1, .features = 2, .ignore_extra = true};
  const rl::LibsvmData data = rl::read_libsvm(path, libsvm);
  CHECK(MatrixXd(data.X) == X);
  const rl::LibsvmChunks pieces(path, libsvm, reading);
  pieces.for_each([](const rl::LibsvmData&) {});
  use(data.y, data.groups, data.first_index, rl::parse_libsvm("1 1:2"), pieces.first_index(), pieces.features());

  rl::save(path, ridge, rl::ModelInfo{.features = {"a", "b"}, .target = "y", .first_index = 1});
  CHECK(rl::load<rl::LinearRegressor<double>>(path).coef() ==
        rl::parse_model<rl::LinearRegressor<double>>(rl::to_json(ridge)).coef());
  const rl::AnyModel any = rl::load_any(path);
  use(any.after(map).predict(table), any.info(), any.report(), any.inputs(), any.names(), any.is_classifier(),
      any.has_intervals(), any.predict_one(ones), any.predict_outputs(X));
  const rl::AnyModel odds(rl::LogisticRegression{}.fit(X, labels));
  use(odds.class_names(), odds.has_numeric_labels(), odds.link(), odds.predict_labels(X), odds.decision_function(X),
      odds.predict_proba(X), odds.predict_log_proba(X));
  const rl::AnyModel bands(rl::BayesianLinearRegression{}.fit(X, y));
  use(bands.predict_marginal(X), bands.predict_interval(X));
}

}  // namespace release_0_1
