// What keeps the cells of a table from serving in their roles.

#include <unordered_set>

#include "columns.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

/// A word among a classifier's numbers may be a class, so its row is never dropped for it.
void check_labels(const rl::Table& table, const Roles& roles, Faults& faults) {
  const Flags& flags = roles.flags;
  if (flags.target.empty() || !is_classifier(flags.model) || roles.readings[0].is_text ||
      table.column(flags.target).doubt())
    return;
  const rl::Table::Column column = table.column(flags.target);
  const std::string remedy = "--categorical " + for_shell(flags.target);
  for (const Index row : gaps_in(table, roles.readings[0])) {
    if (!column.is_missing(row))
      return faults.add_at(column.describe(row),
                           "is not a finite number: correct it, or if it is a class, give " + remedy, remedy);
  }
}

void check_categories(const rl::Table& table, const Roles& roles, const std::string& name, Faults& faults) {
  const rl::Table::Column column = table.column(name);

  constexpr Index most_categories = rl::ColumnEncoder::most_categories;

  std::unordered_set<std::string_view> seen;

  for (Index row = 0; row < table.rows() && table.rows() > most_categories; ++row) {
    if (!column.is_missing(row)) seen.insert(column.raw(row));
  }
  const std::string drop = "--drop " + for_shell(name);
  if (std::ssize(seen) > most_categories) {
    faults.add(concat(in_quotes(name), " has more than the limit of ", most_categories, " categories: give ", drop),
               drop);
  }
  const auto base = roles.encoder.base.find(name);
  if (base == roles.encoder.base.end()) return;
  const Names texts = table.text(name);
  const std::set<std::string> levels(texts.begin(), texts.end());
  const auto is_base = [form = comparable_form(base->second)](const std::string& level) {
    return comparable_form(level) == form;
  };
  if (std::ranges::none_of(levels, is_base) && !column.is_numeric())
    faults.add(concat(in_quotes(name), " has no category ", in_quotes(base->second), " for --base, only ",
                      some_in_quotes({levels.begin(), levels.end()})));
}

/// A feature that only tells the rows apart, or that repeats the target, gives a good fit and no predictions.
void check_leaks(const rl::Table& table, const Roles& roles, const Reading& feature, Faults& faults) {
  const std::string& name = feature.name;
  const std::string drop = "--drop " + for_shell(name);
  if (!forces_categories(roles.encoder, name) && feature.notation == rl::Notation::number &&
      (feature.is_text || (table.is_numeric(name) && roles.flags.features.empty())) && rl::is_identifier(table, name)) {
    const bool has_sentences = std::ranges::any_of(
        table.text(name), [](const std::string& cell) { return std::ranges::count(cell, ' ') > 2; });
    faults.add(concat(in_quotes(name), " differs in every row or nearly, like an identifier: give ", drop,
                      !feature.is_text
                          ? ", or name it in --features if it is a measurement"
                          : (has_sentences ? ", or for its words --text " : ", or --categorical ") + for_shell(name)),
               drop);
  }
  constexpr Index least_rows = 20;  // fewer may agree by design, as in a toy example
  if (table.rows() < least_rows || roles.flags.target.empty()) return;
  const rl::Table::Column own = table.column(name);
  const rl::Table::Column target = table.column(roles.flags.target);
  bool varies = false;
  for (Index row = 0; row < table.rows(); ++row) {
    if (own.raw(row) != target.raw(row) && own.value(row) != target.value(row)) return;
    varies = varies || target.raw(row) != target.raw(0);
  }
  if (varies) faults.add(concat(in_quotes(name), " equals the target: give ", drop), drop);
}

/// With no exposure nothing can happen, so there the target must be zero.
void check_exposures(const rl::Table& table, const Flags& flags, Faults& faults) {
  if (flags.exposure.empty() || flags.target.empty()) return;
  const rl::Table::Column column = table.column(flags.exposure);
  const rl::Table::Column target = table.column(flags.target);
  for (Index row = 0; row < table.rows(); ++row) {
    if (column.value(row) < 0 || (column.value(row) == 0 && (flags.stream || target.value(row) != 0)))
      return faults.add_at(column.describe(row),
                           "is an exposure, and must be above zero: correct it, or remove the row");
  }
}

void check_sign(const rl::Table& table, const std::string& name, bool allows_zero, const char* what, Faults& faults) {
  if (name.empty()) return;
  const rl::Table::Column column = table.column(name);
  for (Index row = 0; row < table.rows(); ++row) {
    const double value = column.value(row);
    if (value < 0 || (value == 0 && !allows_zero)) return faults.add_at(column.describe(row), what);
  }
}

}  // namespace

void check_cells(const rl::Table& table, const Roles& roles, Faults& faults) {
  const Flags& flags = roles.flags;
  if (flags.allows_gaps()) check_labels(table, roles, faults);
  for (const Reading& one : roles.readings) {
    if (one.is_words) continue;
    if (one.is_feature && one.is_text) check_categories(table, roles, one.name, faults);
    if (const auto twins = one.is_text ? table.column(one.name).doubt_of_case() : std::nullopt)
      faults.add(worded(twins->parts(), flags));
    if (one.is_feature) check_leaks(table, roles, one, faults);
  }
  faults.add_cells(roles.readings, flags.allows_gaps(), true);
  check_sign(table, flags.weights, true, "is a negative weight: correct it", faults);
  check_exposures(table, flags, faults);
  for (const std::string& name : flags.log)
    check_sign(table, name, false, "is not above zero, so it has no logarithm: correct it, or leave out --log", faults);
  if (flags.has_log_link()) {
    const bool allows_zero = flags.model != "gamma" || !flags.weights.empty();
    check_sign(table, flags.target, allows_zero,
               allows_zero ? "is negative, which this model does not allow"
                           : "is not above zero, as --model gamma needs; --model tweedie also takes zeros",
               faults);
  }
}

}  // namespace cli
