#include "rows.hpp"

#include "saved_model.hpp"
#include "status_line.hpp"
#include "survival.hpp"

namespace cli {
namespace {

/// Where gaps are allowed, a row of empty cells keeps its place. Those at the end of the file do not.
void number_rows(bool allows_gaps, const rl::Table& table, const Names& keep, Rows& rows) {
  const auto place_of = [&](Index row) { return row + (allows_gaps ? table.empty_rows_above(row) : 0); };
  for (Index& row : rows.places) row = place_of(row);
  rows.all = place_of(table.rows() - 1) + 1;
  for (const std::string& name : match_list(table, keep)) {
    Names cells(rows.all);
    for (Index row = 0; std::string & cell : table.text(name)) cells[place_of(row++)] = std::move(cell);
    rows.kept.push_back({name, std::move(cells)});
  }
}

/// Skipping one would pair all later predictions with the wrong rows.
void check_no_empty_rows(const rl::Table& table) {
  if (table.empty_rows_above(table.rows() - 1) == 0) return;
  for (const rl::Message& note : table.detailed_notes()) {
    for (const rl::MessagePart& part : note.parts()) {
      if (part.line && names_setting(note, "missing"))
        throw rl::ParseError(concat(table.source(), ", line ", *part.line,
                                    ": the row is empty: remove it, or give --missing drop to predict NA for it"));
    }
  }
}

/// A model that allows them gives them no effect, which also hides a misspelling.
void note_new_categories(const rl::AnyModel& model, const rl::Table& table, Names& notes) {
  for (const rl::InputColumn& input : model.columns()) {
    if (!input.categories || input.categories->unseen() != rl::Unseen::ignore) continue;
    const Eigen::VectorXi codes = codes_among(input.categories->categories(), table, input.name, true);
    if (const auto first = std::ranges::find(codes, -1); first != codes.end())
      notes.push_back(concat("a new category gets no effect of its own: ",
                             table.column(input.name).describe(first - codes.begin()).text()));
  }
}

bool has_bools(const rl::AnyModel& model) { return model.has_numeric_labels() && model.class_names()[0] == "false"; }

/// Without those that have no exposure and a target of zero, which say nothing.
Indices informative(Indices rows, const rl::Table& table, const std::string& exposure, const std::string& target) {
  if (exposure.empty()) return rows;
  const std::array columns{table.column(exposure), table.column(target)};
  std::erase_if(rows, [&](Index row) { return columns[0].value(row) == 0 && columns[1].value(row) == 0; });
  return rows;
}

/// As the model spells its classes, where a label differs from one in Unicode form alone, or in a letter case that is
/// to be ignored.
Names labels_for(const rl::AnyModel& model, const rl::Table& table, const std::string& name) {
  Names classes = model.class_names();
  std::ranges::sort(classes);
  const Eigen::VectorXi codes = codes_among(classes, table, name);
  Names labels = table.text(name);
  for (Index i = 0; i < codes.size(); ++i) {
    if (codes[i] >= 0) labels[i] = classes[codes[i]];
    if (has_bools(model) && contains({"0", "1"}, labels[i])) labels[i] = labels[i] == "1" ? "true" : "false";
  }
  return labels;
}

Rows rows_of_table(const Flags& flags, const rl::AnyModel& model, const rl::Table& table, bool needs_target,
                   bool keeps_places) {
  std::vector<Reading> more;
  if (needs_target) {
    more.push_back({flags.target.empty() ? model.info().target : flags.target,
                    model.is_classifier() && (!model.has_numeric_labels() || has_bools(model))});
    if (more[0].name.empty()) throw rl::InvalidArgument("the model file names no target: give --target");
    if (!flags.weights.empty()) more.push_back({flags.weights});
    if (model.has_survival() && model.info().event.empty())
      throw rl::InvalidArgument("the model file names no column for the event");
    if (model.has_survival()) std::ranges::copy(survival_readings(model.info(), table), std::back_inserter(more));
  }
  const SavedModel saved(model, flags, table, more);
  const Indices kept = complete_rows(table, saved.readings);
  const rl::Table used = table.take_rows(
      keeps_places ? kept : informative(kept, table, saved.model.info().exposure, saved.readings[0].name));
  Rows rows{.model = saved.model, .X = used, .places = kept, .notes = table.notes()};
  const bool allows_gaps = flags.allows_gaps() || std::ranges::any_of(saved.readings, &Reading::is_filled);
  if (!allows_gaps && keeps_places) check_no_empty_rows(table);
  number_rows(allows_gaps, table, flags.keep, rows);
  note_new_categories(saved.model, used, rows.notes);
  if (std::ssize(kept) < rows.all)
    rows.notes.push_back(concat("dropped ", rows.all - std::ssize(kept), " of ", rows.all, " rows as incomplete"));
  if (const Index cells = count_imputed(used, saved.readings);
      flags.missing == "impute" || (cells > 0 && model.info().features.empty()))
    rows.notes.push_back(concat("imputed ", cells, cells == 1 ? " cell" : " cells"));
  rows.options.offset = used.offsets(saved.model.info().offset, saved.model.info().exposure);
  if (!needs_target) return rows;
  if (saved.readings[0].is_text)
    rows.y = labels_for(model, used, saved.readings[0].name);
  else
    rows.y = used.numbers(saved.readings[0].name);
  if (!flags.weights.empty()) rows.options.weights = used.numbers(saved.readings[1].name);
  if (model.has_survival()) {
    rl::ModelInfo info = saved.model.info();  // with the table's spellings
    info.target = saved.readings[0].name;
    auto next = saved.readings.begin() + (flags.weights.empty() ? 1 : 2);
    for (std::string* name : {&info.event, &info.entry}) *name = name->empty() ? "" : (next++)->name;
    rows.survival = survival_of(info, used);
  }
  return rows;
}

/// Empty unless the model takes one column of a table.
std::string only_column(const rl::AnyModel& model) {
  if (model.inputs() != 1) return "";
  if (!model.info().features.empty()) return model.info().features[0];
  return model.columns().empty() ? "" : model.columns()[0].name;
}

}  // namespace

Rows rows_for(const Flags& flags, const rl::AnyModel& model, Input input, Use use) {
  if (const auto* table = std::get_if<rl::Table>(&input))
    return rows_of_table(flags, model, table->read_as(model.cell_format()), use != Use::predictions,
                         use != Use::scores);
  auto& data = std::get<rl::LibsvmData>(input);
  Rows rows{.model = model, .X = Sparse(), .y = std::move(data.y)};
  std::get<Sparse>(rows.X).swap(data.X);
  return rows;
}

Rows read_rows(const Flags& flags, Use use) {
  const rl::AnyModel model = rl::load_any(path_of(flags.model_file));
  const rl::ModelInfo info = model.info();
  if (model.needs_offset() && info.offset.empty() && info.exposure.empty())
    throw rl::InvalidArgument("the model needs an offset, but its file names no column for it");
  Input input = read_input(
      flags, {.first_index = info.first_index, .features = model.inputs(), .ignore_extra = flags.ignore_extra},
      only_column(model));
  status_line().begin("predicting");
  return rows_for(flags, model, std::move(input), use);
}

}  // namespace cli
