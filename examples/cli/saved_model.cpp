#include "saved_model.hpp"

namespace cli {

SavedModel::SavedModel(const rl::AnyModel& saved, const Flags& flags, const rl::Table& table, std::vector<Reading> more)
    : readings(std::move(more)) {
  rl::ModelInfo info = saved.info();
  std::vector<rl::InputColumn> columns = saved.columns();
  std::vector<std::string*> names(readings.size());  // where the model has each reading's name
  const auto want = [&](std::string& name, Reading reading) {
    reading.name = name;
    readings.push_back(std::move(reading));
    names.push_back(&name);
  };
  for (std::string* name : {&info.offset, &info.exposure}) {
    if (!name->empty()) want(*name, {});
  }
  if (!info.strata.empty()) want(info.strata, {.name = {}, .is_text = true});
  for (rl::InputColumn& column : columns) {
    // Without --missing, a model imputes if its fit did.
    if (flags.missing == "error" || flags.missing == "drop") column.fill.reset();
    if (flags.missing == "impute" && !column.fill) column.fill = column.typical;
    want(column.name, {.name = {},
                       .is_text = column.categories || column.words,
                       .notation = column.notation,
                       .is_feature = true,
                       .is_filled = column.fill.has_value(),
                       .is_words = column.words.has_value()});
  }
  if (columns.empty()) {
    // A model of text takes any cell as it is.
    for (std::string& name : info.features)
      want(name, {.name = {}, .is_text = saved.takes_text(), .is_feature = true, .is_filled = saved.takes_text()});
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
  // Only this flag has any stray word imputed. Without it, a word that the fit did not meet is likely a slip.
  for (rl::InputColumn& column : columns) {
    if (flags.missing != "impute" || column.categories || column.words || !table.has(column.name)) continue;
    std::set<std::string> words(column.placeholders.begin(), column.placeholders.end());
    for (const Index row : gaps_in(table, {.name = column.name, .notation = column.notation}))
      words.emplace(table.column(column.name).raw(row));
    column.placeholders.assign(words.begin(), words.end());
  }
  Faults faults(table);
  faults.add_absent(absent);
  faults.add_cells(readings, flags.allows_gaps(), false);
  const auto lacks_fill = [&](const Reading& one) {
    return one.is_feature && !one.is_filled && !gaps_in(table, one).empty();
  };
  if (flags.missing == "impute" && std::ranges::any_of(readings, lacks_fill))
    faults.add("the model file has no values to impute: give --missing drop, or fit again with --missing impute");
  faults.raise();
  model = saved.with_columns(columns).with_info(info);
}

}  // namespace cli
