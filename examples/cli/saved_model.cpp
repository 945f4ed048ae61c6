#include "saved_model.hpp"

namespace cli {
namespace {

/// Without --missing, a model imputes if its fit did.
void set_fill(Json& column, const Flags& flags) {
  if (flags.missing == "error" || flags.missing == "drop") column.erase("fill");
  if (flags.missing == "impute" && !column.contains("fill") && column.contains("typical"))
    column["fill"] = Json(column["typical"]);
}

}  // namespace

SavedModel::SavedModel(const std::string& file, const Flags& flags, const rl::Table& table, std::vector<Reading> more)
    : readings(std::move(more)) {
  Json document = Json::parse(file);
  std::vector<Json*> names(readings.size());  // where the file has each reading's name
  const auto want = [&](Json& name, Reading reading) {
    reading.name = name;
    readings.push_back(std::move(reading));
    names.push_back(&name);
  };
  for (const char* key : {"offset", "exposure"}) {
    if (document.contains(key) && document[key].is_string()) want(document[key], {});
  }
  Json& first = document["model"].contains("steps") ? document["model"]["steps"][0] : document["model"];
  if (first["type"] == "columns") {
    for (Json& column : first["columns"]) {
      set_fill(column, flags);
      const auto has = [&](const char* key) { return column.contains(key) && !column[key].is_null(); };
      const std::string notation = has("notation") ? column["notation"] : "number";
      want(column["name"], {.name = {},
                            .is_text = has("categories"),
                            .notation = notation == "date"   ? rl::Notation::date
                                        : notation == "time" ? rl::Notation::time
                                                             : rl::Notation::number,
                            .is_feature = true,
                            .is_filled = has("fill")});
    }
  } else if (document.contains("features")) {
    const bool is_text = first["type"] == "terms" || first["type"] == "categories" ||
                         (first.contains("samples") && first["samples"].is_array());
    // A model of text takes any cell as it is.
    for (Json& name : document["features"])
      want(name, {.name = {}, .is_text = is_text, .is_feature = true, .is_filled = is_text});
  }

  std::set<std::string> wanted;
  for (const Reading& one : readings) wanted.insert(one.name);
  Names absent;
  for (std::size_t at = 0; at < readings.size(); ++at) {
    std::string& name = readings[at].name;
    const auto found = find_column(table, name);
    if (!found || (*found != name && !wanted.insert(*found).second)) {
      absent.push_back(std::exchange(name, ""));
    } else {
      name = *found;
      if (names[at] != nullptr) *names[at] = name;
    }
  }
  std::erase_if(readings, [](const Reading& one) { return one.name.empty(); });
  Faults faults(table);
  faults.add_absent(absent);
  faults.add_cells(readings, flags.allows_gaps(), false);
  const auto lacks_fill = [&](const Reading& one) {
    return one.is_feature && !one.is_filled && !gaps_in(table, one).empty();
  };
  if (flags.missing == "impute" && std::ranges::any_of(readings, lacks_fill))
    faults.add("the model file has no values to impute: give --missing drop, or fit again with --missing impute");
  faults.raise();
  model = rl::parse_model(document.dump());
}

}  // namespace cli
