#include "columns.hpp"
#include "terminal.hpp"

namespace cli {

using rl::detail::TableAccess;

Indices gaps_in(const rl::Table& table, const Reading& reading) {
  const auto& cells = TableAccess::cells(table);
  const auto& column = TableAccess::column(table, reading.name);
  Indices gaps;
  for (Index i = 0; i < table.rows(); ++i) {
    const Index row = TableAccess::rows(table)[i];
    if (reading.is_text ? cells.is_missing(row, column) : std::isnan(cells.value(row, column, reading.notation)))
      gaps.push_back(i);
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
  return rl::detail::positive_entries(is_complete);
}

std::optional<std::string> find_column(const rl::Table& table, const std::string& name) {
  if (table.has(name)) return name;
  Names alike = table.names();
  std::erase_if(alike, [form = comparable_form(name)](const std::string& own) { return comparable_form(own) != form; });
  return alike.size() == 1 ? std::optional(alike[0]) : std::nullopt;
}

std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c >= 0x80; };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

void Faults::add(std::string text, const std::string& remedy) {
  texts_.push_back(std::move(text));
  if (remedy.empty() || !contains(remedies_, remedy)) remedies_.push_back(remedy);
}

void Faults::add_absent(const Names& columns) {
  if (columns.empty()) return;
  std::string text = "the table has no column ";
  for (const std::string& name : columns) text += (&name == columns.data() ? "" : " or ") + in_quotes(name);
  add(concat(text, ", only ", rl::detail::some_in_quotes(table_.names()),
             table_.names()[0] == "1" ? "; if its first row is a header, give --header yes" : "",
             contains(table_.notes(), "the columns were split at spaces")
                 ? "; it was split at spaces, unless you give --delimiter"
                 : ""));
}

void Faults::add_cells(const std::vector<Reading>& readings, bool are_dropped, bool may_change_columns) {
  const auto& cells = TableAccess::cells(table_);
  std::vector<Reading> with_gaps;
  Names lacking;
  std::string first_missing;
  Index missing = 0;
  for (const Reading& one : readings) {
    const auto& column = TableAccess::column(table_, one.name);
    const bool may_change = may_change_columns && one.is_feature;
    const std::string drop = "--drop " + for_shell(one.name);
    const std::string categorical = "--categorical " + for_shell(one.name);
    if (!one.is_text && one.notation == rl::Notation::number && column.doubtful_row >= 0) {
      const std::string cell = cells.describe(column.doubtful_row, column);
      if (column.is_numeric) {
        add(cell + " may have a decimal mark or a thousands mark: give --decimal . or --decimal ,");
      } else {
        add(concat(cell, " is not a plain number: convert the column",
                   may_change ? concat(", or give ", categorical, " or ", drop) : ""),
            may_change ? drop : "");
      }
      continue;
    }
    if (!one.is_text && !one.is_feature && !column.is_numeric) {
      add(in_quotes(one.name) + " is text, but must hold numbers");
      continue;
    }
    Indices gaps = gaps_in(table_, one);
    if (may_change && std::ssize(gaps) == table_.rows()) {
      add(in_quotes(one.name) + " has no values: give " + drop, drop);
      continue;
    }
    if (gaps.empty() || are_dropped || one.is_filled) continue;
    const auto words = std::ranges::stable_partition(gaps, [&](Index row) { return cells.is_missing(row, column); });
    if (words.size() < gaps.size()) {
      if (missing == 0) first_missing = cells.describe(gaps[0], column);
      missing += std::ssize(gaps) - std::ssize(words);
      lacking.push_back(one.name);
    }
    with_gaps.push_back(one);
    if (words.empty()) continue;
    // A few numbers beside a word, as in 2, 3, 4 and "more", are likely all categories.
    const std::set<double>& numbers = column.kinds.distinct_numbers;
    const bool are_few = column.is_numeric && numbers.size() < rl::detail::CellKinds::many_numbers &&
                         std::ranges::all_of(numbers, [](double x) { return x == std::floor(x); });
    add(concat(cells.describe(words[0], column), " ", cells.gap(words[0], column, one.notation),
               ": correct it, or give --missing drop", one.is_feature ? " or --missing impute" : "",
               may_change ? ", or " + categorical : ""),
        may_change && are_few ? categorical : "--missing drop");
  }
  if (missing == 0) return;
  const bool keeps_most = 2 * std::ssize(complete_rows(table_, with_gaps)) >= table_.rows();
  const bool can_impute = std::ranges::any_of(with_gaps, &Reading::is_feature);
  if (!keeps_most && can_impute) std::ranges::replace(remedies_, "--missing drop", std::string("--missing impute"));
  add(concat(first_missing, " is a missing value",
             missing > 1 ? concat(", one of ", missing, " in ", rl::detail::some_in_quotes(lacking)) : "",
             ": give --missing drop", can_impute ? " or --missing impute" : ""),
      keeps_most || !can_impute ? "--missing drop" : "--missing impute");
}

void Faults::raise() const {
  constexpr std::size_t most = 20;
  const std::string& source = TableAccess::cells(table_).source;
  if (texts_.empty()) return;
  if (texts_.size() == 1) throw rl::ParseError(source + (texts_[0].starts_with("line") ? ", " : ": ") + texts_[0]);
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
