// From the flags that name columns to what a fit takes from a table.

#include <sstream>
#include <unordered_set>

#include "columns.hpp"
#include "survival.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

/// Whether the flags make that column categorical, whatever it holds.
bool forces_categories(const rl::ColumnEncoder& encoder, const std::string& name) {
  return contains(encoder.categorical, name) || encoder.base.contains(name) || contains(encoder.random, name);
}

/// Turns what the user typed into a table's names, and keeps those that it lacks.
struct Matcher {
  const rl::Table& table;
  Names absent{};

  /// Empty if there is no such column.
  std::string one(const std::string& name) {
    const auto found = name.empty() ? std::nullopt : find_column(table, name);
    if (!found && !name.empty() && !contains(absent, name)) absent.push_back(name);
    return found.value_or("");
  }

  /// `a,b` names two columns, unless one has exactly that name.
  Names list(const Names& arguments) {
    Names names;
    for (const std::string& argument : arguments) {
      for (std::size_t at = 0, end = 0; at < argument.size(); at = end + 1) {
        // The longest run of parts that is a name, or else the first part.
        end = argument.size();
        const std::size_t shortest = std::min(argument.find(',', at), argument.size());
        while (end > shortest && !table.has(argument.substr(at, end - at))) end = argument.rfind(',', end - 1);
        std::string part = argument.substr(at, end - at);
        if (!table.has(part)) part.erase(0, part.find_first_not_of(' '));
        if (const std::string name = one(part); !name.empty() && !contains(names, name)) names.push_back(name);
      }
    }
    return names;
  }

  /// A column, a `mark`, and a second column or any text. Names may hold the mark themselves.
  std::optional<std::pair<std::string, std::string>> pair(const std::string& argument, char mark, bool has_two_columns,
                                                          const char* usage) {
    const std::size_t first = argument.find(mark);
    if (first == std::string::npos || first == 0 || first + 1 == argument.size())
      throw rl::InvalidArgument(concat("write ", usage, ", not ", in_quotes(argument)));
    for (std::size_t at = first; at != std::string::npos; at = argument.find(mark, at + 1)) {
      const std::string rest = argument.substr(at + 1);
      const auto left = find_column(table, argument.substr(0, at));
      const auto right = has_two_columns ? find_column(table, rest) : rest;
      if (left && right) return std::pair(*left, *right);
    }
    one(argument.substr(0, first));
    if (has_two_columns) one(argument.substr(first + 1));
    return std::nullopt;
  }
};

/// `a:x` asks for random intercepts and random slopes. The flag is left with the names of all those terms.
void match_random(Matcher& match, Flags& flags, rl::ColumnEncoder& encoder) {
  Names arguments;
  for (const std::string& argument : std::exchange(flags.random, {})) {
    std::istringstream parts(argument);
    if (argument.find(':') == std::string::npos || match.table.has(argument)) {
      arguments.push_back(argument);
      continue;
    }
    for (std::string part; std::getline(parts, part, ',');) {
      const bool is_pair = part.find(':') != std::string::npos && !match.table.has(part);
      const auto both = is_pair ? match.pair(part, ':', true, "--random CATEGORIES:NUMBER") : std::nullopt;
      if (both && std::ranges::count(encoder.interactions, *both) == 0) encoder.interactions.push_back(*both);
      if (both) flags.random.push_back(both->first + ":" + both->second);
      if (both || !is_pair) arguments.push_back(both ? both->first : part);
    }
  }
  encoder.random = match.list(arguments);
  flags.random.insert(flags.random.end(), encoder.random.begin(), encoder.random.end());
}

void match_names(const rl::Table& table, Roles& roles, Faults& faults) {
  Flags& flags = roles.flags;
  rl::ColumnEncoder& encoder = roles.encoder;
  Matcher match{table};
  if (flags.event.find('=') != std::string::npos && !table.has(flags.event))
    std::tie(flags.event, flags.event_value) =
        match.pair(flags.event, '=', false, "--event COLUMN=VALUE").value_or(std::pair("", ""));
  for (std::string* name : {&flags.target, &flags.weights, &flags.offset, &flags.exposure, &flags.time, &flags.event,
                            &flags.entry, &flags.strata})
    *name = match.one(*name);
  roles.smooths_all = !table.has("all") && std::erase(flags.smooth, "all") > 0;
  for (Names* list : {&flags.drop, &flags.categorical, &flags.absorb, &flags.smooth, &flags.increasing,
                      &flags.decreasing, &flags.cluster, &flags.endogenous, &flags.instruments})
    *list = match.list(*list);
  for (const std::string& argument : flags.base) {
    const auto base = match.pair(argument, '=', false, "--base COLUMN=LEVEL");
    if (base && !encoder.base.insert(*base).second) faults.add(in_quotes(base->first) + " is given two bases");
  }
  for (const std::string& argument : flags.interactions) {
    if (const auto both = match.pair(argument, ':', true, "--interaction COLUMN:COLUMN"))
      encoder.interactions.push_back(*both);
  }
  match_random(match, flags, encoder);
  if (flags.cluster.size() > 2) faults.add("--cluster takes one column or two");
  faults.add_absent(match.absent);
}

/// A column of clusters or of times is a feature only if another flag treats it as one.
void choose_features(Roles& roles, Faults& faults) {
  const Flags& flags = roles.flags;
  rl::ColumnEncoder& encoder = roles.encoder;
  encoder.categorical = flags.categorical;
  encoder.categorical.insert(encoder.categorical.end(), flags.absorb.begin(), flags.absorb.end());
  Names wanted = flags.absorb;
  for (const Names& more :
       {flags.smooth, flags.increasing, flags.decreasing, encoder.random, flags.endogenous, flags.instruments})
    wanted.insert(wanted.end(), more.begin(), more.end());
  for (const auto& entry : encoder.base) wanted.push_back(entry.first);
  for (const auto& [a, b] : encoder.interactions) wanted.insert(wanted.end(), {a, b});
  encoder.drop = flags.drop;
  Names others = flags.cluster;
  others.insert(others.end(), {flags.time, flags.strata});
  std::erase_if(others,
                [&](const std::string& name) { return contains(wanted, name) || contains(flags.categorical, name); });
  others.insert(others.end(), {flags.target, flags.weights, flags.offset, flags.exposure, flags.event, flags.entry});
  for (const std::string& name : others) {
    if (!name.empty()) encoder.drop.push_back(name);
  }
  for (const std::string& name : wanted) {
    if (contains(encoder.drop, name))
      faults.add(in_quotes(name) +
                 " is no feature, so it cannot be in --absorb, --base, --interaction, --smooth, --random, --endogenous "
                 "or --instruments");
  }
}

void list_readings(const rl::Table& table, Roles& roles, Faults& faults) {
  const Flags& flags = roles.flags;
  if (!flags.target.empty()) {
    const rl::Table::Column column = table.column(flags.target);
    const bool classifies = is_classifier(flags.model);
    const bool has_words = (!column.is_numeric() && (classifies || !column.doubt())) ||
                           (classifies && (column.has_codes() || !column.unit().empty()));
    if (has_words && !classifies)
      faults.add(concat("the target ", in_quotes(flags.target),
                        flags.model == "cox"
                            ? " is text, but must be the time that has passed, as a number"
                            : " is text, so it needs a classifier, such as --model logistic or --model softmax"));
    else
      roles.readings.push_back({flags.target, classifies && (has_words || contains(flags.categorical, flags.target))});
  }
  for (const std::string& name : {flags.weights, flags.offset, flags.exposure}) {
    if (!name.empty()) roles.readings.push_back({name});
  }
  const std::set<std::string> dropped(roles.encoder.drop.begin(), roles.encoder.drop.end());
  if (!flags.event.empty())
    std::ranges::copy(survival_readings(info_of(flags), table), std::back_inserter(roles.readings));
  Names groupings = flags.cluster;
  if (!flags.strata.empty()) groupings.push_back(flags.strata);
  for (const std::string& name : groupings) {
    if (dropped.contains(name) || roles.encoder.impute) roles.readings.push_back({name, true});
  }
  if (!flags.time.empty() && (dropped.contains(flags.time) || roles.encoder.impute))
    roles.readings.push_back({flags.time, false, table.column(flags.time).notation()});
  for (const std::string& name : table.names()) {
    if (dropped.contains(name)) continue;
    const rl::Table::Column column = table.column(name);
    if (column.is_vacant() && !forces_categories(roles.encoder, name)) continue;
    const bool is_text = forces_categories(roles.encoder, name) || column.has_codes() ||
                         (!column.is_numeric() && column.notation() == rl::Notation::number && !column.doubt());
    roles.readings.push_back({name, is_text, column.notation(), true, roles.encoder.impute});
  }
}

bool has_many_values(const rl::Table& table, const Reading& feature) {
  constexpr std::size_t few = 10;
  const rl::Table::Column column = table.column(feature.name);
  std::set<std::string_view> seen;
  for (Index row = 0; row < table.rows() && seen.size() <= few; ++row) {
    if (!column.is_missing(row)) seen.insert(column.raw(row));
  }
  return seen.size() > few;
}

/// Leaves `smooth` with every column that gets a curve, in the order of the file.
void choose_curves(const rl::Table& table, Roles& roles, Faults& faults) {
  Flags& flags = roles.flags;
  const Names named = std::exchange(flags.smooth, {});
  for (const Reading& one : roles.readings) {
    if (!one.is_feature) continue;
    const bool rises = contains(flags.increasing, one.name);
    const bool falls = contains(flags.decreasing, one.name);
    const bool is_named = rises || falls || contains(named, one.name);
    if (rises && falls) faults.add(in_quotes(one.name) + " cannot be both in --increasing and in --decreasing");
    if (is_named && one.is_text) faults.add(in_quotes(one.name) + " is taken as categories, so it can have no curve");
    if (is_named || (roles.smooths_all && !one.is_text && has_many_values(table, one)))
      flags.smooth.push_back(one.name);
  }
  for (const std::string& name : roles.encoder.random) {
    if (roles.encoder.base.contains(name)) faults.add(in_quotes(name) + " has random effects, and so no --base");
  }
  for (const auto& [first, second] : roles.encoder.interactions) {
    const auto slope = std::ranges::find(roles.readings, second, &Reading::name);
    if (contains(flags.random, concat(first, ":", second)) && slope != roles.readings.end() && slope->is_text)
      faults.add(
          concat(in_quotes(second),
                 " holds categories, so it can have no random slope. To nest it, give each of its categories within ",
                 in_quotes(first), " a label of its own, and name both after --random"));
  }
}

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
      (feature.is_text || table.is_numeric(name)) && rl::is_identifier(table, name)) {
    faults.add(
        concat(in_quotes(name), " differs in every row or nearly, like an identifier: give ", drop,
               feature.is_text ? ", or --categorical " + for_shell(name) : ", or rename it if it is a measurement"),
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

Roles match_columns(const Flags& flags, const rl::Table& table) {
  if (flags.target.empty())
    throw rl::InvalidArgument("a CSV file needs --target, one of " + some_in_quotes(table.names()));
  // This model has no intercept to stand for a first category: a row without an indicator would count nothing.
  if (flags.model == "multinomial-nb" && !flags.base.empty()) refuse(flags, "--base");
  Roles roles{flags, {.impute = flags.missing == "impute", .date_format = flags.date_format}, {}};
  if (flags.ignore_unseen) roles.encoder.unseen = rl::Unseen::ignore;
  if (flags.has_penalty()) roles.encoder = roles.encoder.under_penalty();
  Faults faults(table);
  match_names(table, roles, faults);
  choose_features(roles, faults);
  list_readings(table, roles, faults);
  choose_curves(table, roles, faults);
  if (flags.allows_gaps()) check_labels(table, roles, faults);
  for (const Reading& one : roles.readings) {
    if (one.is_feature && one.is_text) check_categories(table, roles, one.name, faults);
    if (const auto twins = one.is_text ? table.column(one.name).doubt_of_case() : std::nullopt)
      faults.add(worded(twins->parts(), flags));
    if (one.is_feature) check_leaks(table, roles, one, faults);
  }
  faults.add_cells(roles.readings, flags.allows_gaps(), true);
  check_sign(table, roles.flags.weights, true, "is a negative weight: correct it", faults);
  check_exposures(table, roles.flags, faults);
  if (flags.has_log_link()) {
    const bool allows_zero = flags.model != "gamma" || !flags.weights.empty();
    check_sign(table, roles.flags.target, allows_zero,
               allows_zero ? "is negative, which this model does not allow"
                           : "is not above zero, as --model gamma needs; --model tweedie also takes zeros",
               faults);
  }
  faults.raise();
  return roles;
}

}  // namespace cli
