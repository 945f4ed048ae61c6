#include "columns.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

const char* wanted_in(rl::Notation notation) {
  if (notation == rl::Notation::number) return "a finite number";
  return notation == rl::Notation::date ? "a date like the others" : "a time like 14:30";
}

/// A few whole numbers beside a word, as in 2, 3, 4 and "more", are likely all categories.
bool has_few_whole_numbers(const rl::Table::Column& column, Index rows) {
  constexpr std::size_t many = 10;
  std::set<double> seen;
  for (Index row = 0; row < rows; ++row) {
    const double value = column.value(row);
    if (std::isnan(value)) continue;
    seen.insert(value);
    if (value != std::floor(value) || seen.size() == many) return false;
  }
  return column.is_numeric();
}

}  // namespace

Indices gaps_in(const rl::Table& table, const Reading& reading) {
  const rl::Table::Column column = table.column(reading.name);
  Indices gaps;
  for (Index row = 0; row < table.rows() && !reading.is_words; ++row) {
    if (reading.is_text ? column.is_missing(row) : std::isnan(column.value(row, reading.notation))) gaps.push_back(row);
  }
  return gaps;
}

Index count_imputed(const rl::Table& table, const std::vector<Reading>& readings) {
  Index count = 0;
  for (const Reading& one : readings) count += one.is_filled ? std::ssize(gaps_in(table, one)) : 0;
  return count;
}

Indices complete_rows(const rl::Table& table, const std::vector<Reading>& readings) {
  Eigen::VectorXd is_complete = Eigen::VectorXd::Ones(table.rows());
  for (const Reading& one : readings) {
    for (const Index i : one.is_filled ? Indices() : gaps_in(table, one)) is_complete[i] = 0;
  }
  return positive_entries(is_complete);
}

Eigen::VectorXi codes_among(const Names& categories, const rl::Table& table, const std::string& name, bool is_allowed) {
  const rl::InputColumn column{.name = name,
                               .categories = rl::CategoryMap(categories, false, rl::Unseen::ignore),
                               .fill = is_allowed ? std::optional(0.0) : std::nullopt};
  return rl::MixedMap(rl::ColumnMap({column}, {}, table.format())).transform(table).categoricals()[0].codes;
}

std::optional<std::string> find_column(const rl::Table& table, const std::string& name) {
  if (table.has(name)) return name;
  Names alike = table.names();
  std::erase_if(alike, [form = comparable_form(name)](const std::string& own) { return comparable_form(own) != form; });
  return alike.size() == 1 ? std::optional(alike[0]) : std::nullopt;
}

void Faults::add(const std::string& text, const std::string& remedy) {
  texts_.push_back(text);
  if (remedy.empty() || !contains(remedies_, remedy)) remedies_.push_back(remedy);
}

void Faults::add_at(const rl::Message& cell, const std::string& text, const std::string& remedy) {
  add(concat(cell.text(), " ", text), remedy);
  has_place_ = true;
}

void Faults::add_absent(const Names& columns) {
  if (columns.empty()) return;
  std::string text = "the table has no column ";
  for (const std::string& name : columns) text += (&name == columns.data() ? "" : " or ") + in_quotes(name);
  const auto is_on_delimiter = [](const rl::Message& one) { return names_setting(one, "delimiter"); };
  add(concat(text, ", only ", some_in_quotes(table_.names()),
             table_.names()[0] == "1" ? "; if its first row is a header, give --header yes" : "",
             std::ranges::any_of(table_.detailed_notes(), is_on_delimiter)
                 ? "; it was split at spaces, unless you give --delimiter"
                 : ""));
}

void Faults::add_cells(const std::vector<Reading>& readings, bool are_dropped, bool may_change_columns) {
  std::vector<Reading> with_gaps;
  Names lacking;
  rl::Message first_missing;
  Index missing = 0;
  for (const Reading& one : readings) {
    const rl::Table::Column column = table_.column(one.name);
    const bool may_change = may_change_columns && one.is_feature;
    const std::string drop = "--drop " + for_shell(one.name);
    const std::string categorical = "--categorical " + for_shell(one.name);
    if (const auto doubt = column.doubt(); doubt && !one.is_text) {
      std::vector<rl::MessagePart> parts = doubt->parts();
      if (!may_change) std::erase_if(parts, [](const rl::MessagePart& part) { return part.setting == "categorical"; });
      // Any other way out is a choice that only the user can make.
      const bool is_unreadable = !column.is_numeric() && one.notation == rl::Notation::number;
      add(worded(parts, {}), may_change && is_unreadable ? drop : "");
      has_place_ = true;
      continue;
    }
    if (!one.is_text && !one.is_feature && one.notation == rl::Notation::number && !column.is_numeric()) {
      add(in_quotes(one.name) + " is text, but must hold numbers");
      continue;
    }
    const Indices gaps = gaps_in(table_, one);
    if (may_change && std::ssize(gaps) == table_.rows()) {
      add(in_quotes(one.name) + " has no values: give " + drop, drop);
      continue;
    }
    if (gaps.empty() || are_dropped || one.is_filled) continue;
    Indices words = gaps;
    std::erase_if(words, [&](Index row) { return column.is_missing(row); });
    if (words.size() < gaps.size()) {
      if (missing == 0)
        first_missing = column.describe(*std::ranges::find_if(gaps, [&](Index row) { return column.is_missing(row); }));
      missing += std::ssize(gaps) - std::ssize(words);
      lacking.push_back(one.name);
    }
    with_gaps.push_back(one);
    if (words.empty()) continue;
    add_at(column.describe(words[0]),
           concat("is not ", wanted_in(one.notation), ": correct it, or give --missing drop",
                  one.is_feature ? " or --missing impute" : "", may_change ? ", or " + categorical : ""),
           may_change && has_few_whole_numbers(column, table_.rows()) ? categorical : "--missing drop");
  }
  if (missing == 0) return;
  const bool keeps_most = 2 * std::ssize(complete_rows(table_, with_gaps)) >= table_.rows();
  const bool can_impute = std::ranges::any_of(with_gaps, &Reading::is_feature);
  if (!keeps_most && can_impute) std::ranges::replace(remedies_, "--missing drop", std::string("--missing impute"));
  add_at(first_missing,
         concat("is a missing value", missing > 1 ? concat(", one of ", missing, " in ", some_in_quotes(lacking)) : "",
                ": give --missing drop", can_impute ? " or --missing impute" : ""),
         keeps_most || !can_impute ? "--missing drop" : "--missing impute");
}

void Faults::raise() const {
  constexpr std::size_t most = 20;
  const std::string source = table_.source();
  if (texts_.empty()) return;
  if (texts_.size() == 1) throw rl::ParseError(source + (has_place_ ? ", " : ": ") + texts_[0]);
  std::string message = concat(source, " has ", texts_.size(), " problems.");
  for (std::size_t at = 0; at < std::min(texts_.size(), most); ++at)
    message += concat(" (", at + 1, ") ", texts_[at], ".");
  if (!contains(remedies_, "")) {
    message += " To settle them all, add:";
    for (const std::string& remedy : remedies_) message += " " + remedy;
  }
  throw rl::ParseError(message);
}

}  // namespace cli
