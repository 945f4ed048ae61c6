// The names that release 0.2 adds for tables, with the order of their fields.

#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/csv_chunks.hpp>
#include <ridgeline/io/model_file.hpp>

#include "release_0_1.hpp"

namespace release_0_2 {

TEST_CASE("release 0.2: tables") {
  using release_0_1::use;
  const rl::Table table = rl::parse_csv("kind,x,y\na,1,2\nb,2,3\n");
  const rl::MixedMap map = rl::MixedEncoder{
      .columns = {},
      .drop = {"y"},
      .categorical = {},
      .drop_first = true,
      .impute = false,
      .unseen = rl::Unseen::reject,
      .base = {{"kind", "b"}},
      .numeric_order = true,
      .interactions = {
          {"kind", "x"}}}.fit(table);
  CHECK(map.names() == rl::Names{"x", "kind=a", "kind=a:x"});
  use(map.columns(), map.inputs(), map.outputs(), map.transform(table),
      rl::MixedMap(rl::ColumnEncoder{.unseen = {}, .base = {}, .numeric_order = false, .interactions = {}}.fit(table)),
      rl::InputColumn{.fill = {}, .order = {}, .notation = rl::Notation::number}, rl::Notation::date,
      rl::Notation::time, rl::ModelInfo{.first_index = {}, .offset = "a", .exposure = "b"},
      rl::CsvRoles{.weights = {}, .offset = "a", .exposure = "b", .encoder = {}});
}

}  // namespace release_0_2
