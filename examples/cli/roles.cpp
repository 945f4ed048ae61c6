// From the flags that name columns to what a fit takes from a table.

#include <sstream>

#include "columns.hpp"
#include "survival.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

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
                            &flags.entry, &flags.strata, &flags.group})
    *name = match.one(*name);
  roles.smooths_all = !table.has("all") && std::erase(flags.smooth, "all") > 0;
  for (Names* list :
       {&flags.drop, &flags.categorical, &flags.absorb, &flags.smooth, &flags.increasing, &flags.decreasing,
        &flags.cluster, &flags.endogenous, &flags.instruments, &flags.features, &flags.log, &flags.text})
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

/// A column of clusters, groups or times is a feature only if another flag treats it as one.
void choose_features(const rl::Table& table, Roles& roles, Faults& faults) {
  const Flags& flags = roles.flags;
  rl::ColumnEncoder& encoder = roles.encoder;
  encoder.categorical = flags.categorical;
  encoder.categorical.insert(encoder.categorical.end(), flags.absorb.begin(), flags.absorb.end());
  encoder.log = flags.log;
  encoder.text = flags.text;
  Names wanted = flags.absorb;
  for (const Names& more : {flags.smooth, flags.increasing, flags.decreasing, encoder.random, flags.endogenous,
                            flags.instruments, flags.features, flags.log, flags.text})
    wanted.insert(wanted.end(), more.begin(), more.end());
  for (const auto& entry : encoder.base) wanted.push_back(entry.first);
  for (const auto& [a, b] : encoder.interactions) wanted.insert(wanted.end(), {a, b});
  encoder.drop = flags.drop;
  Names others = flags.cluster;
  others.insert(others.end(), {flags.time, flags.strata, flags.group});
  std::erase_if(others, [&](const std::string& name) {
    return contains(wanted, name) || (contains(flags.categorical, name) && flags.features.empty());
  });
  others.insert(others.end(), {flags.target, flags.weights, flags.offset, flags.exposure, flags.event, flags.entry});
  for (const std::string& name : others) {
    if (!name.empty()) encoder.drop.push_back(name);
  }
  for (const std::string& name : std::set(wanted.begin(), wanted.end())) {
    const char* role = name == flags.target         ? "the target"
                       : contains(flags.drop, name) ? "in --drop"
                                                    : "the column of weights, offsets, exposures, events or entries";
    if (contains(encoder.drop, name))
      faults.add(concat(in_quotes(name), " is no feature, since it is ", role, ", but another flag names it as one"));
  }
  for (const std::string& name : flags.features.empty() ? Names() : table.names())
    (contains(wanted, name) ? encoder.columns : encoder.drop).push_back(name);
  for (const std::string& name : flags.text) {
    if (contains(flags.categorical, name) || encoder.base.contains(name))
      faults.add(in_quotes(name) + " cannot be both in --text and in --categorical or --base");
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
  for (const std::string& name : {flags.strata, flags.group}) {
    if (!name.empty()) groupings.push_back(name);
  }
  for (const std::string& name : groupings) {
    if (dropped.contains(name) || roles.encoder.impute) roles.readings.push_back({name, true});
  }
  if (!flags.time.empty() && (dropped.contains(flags.time) || roles.encoder.impute))
    roles.readings.push_back({flags.time, false, table.column(flags.time).notation()});
  for (const std::string& name : table.names()) {
    if (dropped.contains(name)) continue;
    const rl::Table::Column column = table.column(name);
    if (column.is_vacant() && !forces_categories(roles.encoder, name) && flags.features.empty()) continue;
    const bool is_text = forces_categories(roles.encoder, name) || column.has_codes() ||
                         (!column.is_numeric() && column.notation() == rl::Notation::number && !column.doubt());
    roles.readings.push_back(
        {name, is_text, column.notation(), true, roles.encoder.impute, contains(flags.text, name)});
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

}  // namespace

Names match_list(const rl::Table& table, const Names& arguments) {
  Matcher match{table};
  Names names = match.list(arguments);
  Faults faults(table);
  faults.add_absent(match.absent);
  faults.raise();
  return names;
}

Roles match_columns(const Flags& flags, const rl::Table& table) {
  if (flags.target.empty())
    throw rl::InvalidArgument("a CSV file needs --target, one of " + some_in_quotes(table.names()));
  // This model has no intercept to stand for a first category: a row without an indicator would count nothing.
  if (flags.model == "multinomial-nb" && !flags.base.empty()) refuse(flags, "--base");
  Roles roles{
      flags,
      {.impute = flags.missing == "impute", .missing_flags = flags.flags_missing, .date_format = flags.date_format},
      {}};
  if (flags.ignore_unseen) roles.encoder.unseen = rl::Unseen::ignore;
  if (flags.has_penalty()) roles.encoder = roles.encoder.under_penalty();
  Faults faults(table);
  match_names(table, roles, faults);
  choose_features(table, roles, faults);
  list_readings(table, roles, faults);
  choose_curves(table, roles, faults);
  check_cells(table, roles, faults);
  faults.raise();
  return roles;
}

}  // namespace cli
