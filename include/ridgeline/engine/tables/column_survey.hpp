#pragma once

#include <ridgeline/engine/tables/category_order.hpp>
#include <ridgeline/engine/tables/identifiers.hpp>
#include <ridgeline/engine/tables/tallies.hpp>
#include <ridgeline/engine/tables/term_reader.hpp>
#include <ridgeline/io/column_map.hpp>

namespace ridgeline::detail {

/// What an encoder learns of its columns, from one table or from many with the same columns. Text needs all its rows in
/// one.
template <class Encoder>
class ColumnSurvey {
 public:
  /// `encoder` must outlive this object.
  ColumnSurvey(const Encoder& encoder, const Table& first)
      : encoder_(encoder), imputes_(encoder.impute || encoder.missing_flags), format_(first.format()) {
    const TableCells& cells = TableAccess::cells(first);
    for (const Names* list : {&encoder.drop, &encoder.categorical, &encoder.random}) {
      for (const std::string& name : *list) static_cast<void>(cells.column(name));
    }
    const std::set<std::string> dropped(encoder.drop.begin(), encoder.drop.end());
    for (const std::string& name : encoder.columns.empty() ? first.names() : encoder.columns) {
      if (dropped.contains(name)) continue;
      const TableColumn& column = cells.column(name);
      const bool is_forced = std::ranges::count(encoder.categorical, name) > 0 || encoder.base.contains(name) ||
                             is_random(name) || is_text(name);
      if (column.is_vacant && !is_forced && encoder.columns.empty()) {
        vacant_.push_back(name);
        continue;
      }
      const Notation notation = is_forced ? Notation::number : column.notation;
      if (!is_forced) cells.check_no_doubt(column);
      const bool is_number =
          !is_forced && (column.is_numeric || notation != Notation::number) && !cells.has_codes(column);
      // A column that is named in `columns` is wanted, whatever it looks like.
      const bool is_checked = !is_forced && (!is_number || (encoder.columns.empty() && is_named_like_identifier(name)));
      tallies_.push_back({name, is_number, is_checked, notation, column.mark, is_number ? column.unit : ""});
    }
    if (tallies_.empty()) reject("no column is left to be a feature");
    for (const auto& entry : encoder.base) static_cast<void>(place_of(entry.first, cells, "a base"));
    for (const std::string& name : encoder.text) static_cast<void>(place_of(name, cells, "words"));
    for (const std::string& name : encoder.log) {
      Tally& tally = tallies_[place_of(name, cells, "a logarithm")];
      if (!tally.is_number || tally.notation != Notation::number)
        reject(in_quotes(name), " holds no plain numbers, so it cannot be in ", at_setting("log"));
      tally.is_log = true;
    }
    for (const auto& [a, b] : encoder.interactions) {
      if (is_text(a) || is_text(b)) reject(in_quotes(is_text(a) ? a : b), " is text, so it can be in no interaction");
      const Crossing crossing{place_of(a, cells, "an interaction"), place_of(b, cells, "an interaction")};
      const auto is_same = [&](const Crossing& other) {
        return std::minmax(other.first, other.second) == std::minmax(crossing.first, crossing.second);
      };
      if (std::ranges::any_of(crossings_, is_same))
        reject("the ", at_setting("interactions", "interaction"), " of ", in_quotes(a), " and ", in_quotes(b),
               " is listed twice");
      if (a == b && !tallies_[crossing.first].is_number) reject(in_quotes(a), " has no interaction with itself");
      crossings_.push_back(crossing);
    }
  }

  [[nodiscard]] bool needs_rows() const {
    return imputes_ || std::any_of(tallies_.begin(), tallies_.end(),
                                   [](const Tally& one) { return !one.is_number || one.may_identify; });
  }

  /// `weights` may be empty for ones.
  void add(const Table& table, const Vector& weights) {
    const TableCells& cells = TableAccess::cells(table);
    const Indices& rows = TableAccess::rows(table);
    for (Tally& tally : tallies_) {
      if (is_text(tally.name)) tally.vocabulary = vocabulary_of(table, tally.name, weights);
      if (tally.vocabulary || (tally.is_number && !imputes_ && !tally.may_identify)) continue;
      const TableColumn& column = cells.column(tally.name);
      if (tally.is_number && imputes_) note_words(tally, cells, column);
      for (Index i = 0; i < table.rows(); ++i)
        add_cell(tally, cells, rows[i], column, weights.size() > 0 ? weights[i] : 1.0);
    }
    for (Crossing& crossing : crossings_) {
      if (tallies_[crossing.first].is_number || tallies_[crossing.second].is_number) continue;
      const Names a = table.text(tallies_[crossing.first].name);
      const Names b = table.text(tallies_[crossing.second].name);
      for (Index i = 0; i < table.rows(); ++i) {
        if (weights.size() == 0 || weights[i] > 0) crossing.seen.emplace(a[i], b[i]);
      }
    }
  }

  /// Makes it the survey of all ranks' rows.
  void share(const Communicator& ranks) { share_tallies(ranks, tallies_, crossings_); }

  [[nodiscard]] ColumnMap finish(const Warn& warn) const {
    std::vector<InputColumn> inputs;
    if (warn && !vacant_.empty()) warn("no row fills " + some_in_quotes(vacant_) + ", so it is no feature");
    for (const Tally& tally : tallies_) {
      if (tally.vocabulary) {
        inputs.push_back({.name = tally.name, .words = tally.vocabulary});
        continue;
      }
      if (tally.count == 0 && (imputes_ || !tally.is_number))
        reject(in_quotes(tally.name), " has no value to impute from: drop it");
      check_is_no_identifier(tally);
      inputs.push_back(tally.is_number ? InputColumn{.name = tally.name,
                                                     .notation = tally.notation,
                                                     .placeholders = {tally.words.begin(), tally.words.end()},
                                                     .unit = tally.unit,
                                                     .is_log = tally.is_log}
                                       : categories_of(tally));
      if (tally.is_number && imputes_) inputs.back().fill = tally.is_log ? std::exp(tally.mean) : tally.mean;
      inputs.back().has_flag = encoder_.missing_flags && tally.gaps > 0;
      if (!warn) continue;
      if (tally.notation != Notation::number)
        warn(concat(in_quotes(tally.name), " was read as ",
                    tally.notation == Notation::date ? "days since 1970-01-01" : "hours since midnight"));
      if (!tally.unit.empty())
        warn(concat(in_quotes(tally.name), " was read as numbers, without ", in_quotes(tally.unit)));
      if (!tally.written_gap.text().empty())
        warn(compose(at_setting("impute", "imputed"), " ", tally.gaps, " of the values of ", in_quotes(tally.name),
                     ", such as ", tally.written_gap));
      if (!tally.is_number) warn_of_twins(inputs.back(), warn);
    }
    std::vector<ColumnTerm> interactions;
    interactions.reserve(crossings_.size());
    for (const Crossing& crossing : crossings_)
      interactions.push_back({crossing.first, crossing.second, pairs_of(crossing, inputs)});
    return ColumnMap(std::move(inputs), interactions, format_);
  }

 private:
  [[nodiscard]] bool is_random(const std::string& name) const { return std::ranges::count(encoder_.random, name) > 0; }

  [[nodiscard]] bool is_text(const std::string& name) const { return std::ranges::count(encoder_.text, name) > 0; }

  static TermMap vocabulary_of(const Table& table, const std::string& name, const Vector& weights) {
    try {
      return BagOfWords{.weight = TermWeight::tf_idf}.fit(texts_in(table, name), {.weights = weights});
    } catch (const InvalidArgument& error) {
      reject("in ", in_quotes(name), ", ", error.parts());
    }
  }

  [[nodiscard]] Index place_of(const std::string& name, const TableCells& cells, const char* what) const {
    static_cast<void>(cells.column(name));
    const auto found = std::ranges::find(tallies_, name, &Tally::name);
    if (found == tallies_.end()) reject(in_quotes(name), " has ", what, ", so it must be a feature");
    return found - tallies_.begin();
  }

  /// In the whole file, so that a fold's model knows those of the other folds.
  static void note_words(Tally& tally, const TableCells& cells, const TableColumn& column) {
    constexpr std::size_t most = 1000;
    for (Index row = 0; row < cells.rows() && tally.words.size() < most; ++row) {
      if (std::isnan(cells.value(row, column, tally.notation)) && !cells.is_missing(row, column))
        tally.words.emplace(cells.field(row, column).raw(cells.text));
    }
  }

  static void check_is_no_identifier(const Tally& tally) {
    if (!tally.may_identify) return;
    if (tally.is_number ? tally.count >= least_identifier_rows
                        : is_nearly_all_different(std::ssize(tally.categories), tally.count)) {
      reject(
          in_quotes(tally.name),
          tally.is_number || std::ssize(tally.categories) == tally.count ? " differs in every row"
                                                                         : " differs in nearly every row",
          ", like an identifier: ",
          advising("drop", tally.is_number ? R"(list it under the option "drop", or under "columns" if it is a feature)"
                                           : R"(list it under the option "drop" or "categorical")"));
    }
  }

  void add_cell(Tally& tally, const TableCells& cells, Index row, const TableColumn& column, double weight) const {
    const Field& field = cells.field(row, column);
    const double value = cells.value(row, column, tally.notation);
    if (tally.is_number ? std::isnan(value) : cells.is_missing(row, column)) {
      if (!imputes_ && weight > 0) cells.fail_as_gap(row, column);
      tally.gaps += weight > 0 ? 1 : 0;
      if (imputes_ && weight > 0 && field.size > 0 && tally.written_gap.text().empty())
        tally.written_gap = compose(in_quotes(field.raw(cells.text)), " on ", at_line(cells.lines[row]));
      return;
    }
    if (weight == 0) return;
    ++tally.count;
    tally.total += weight;
    if (tally.is_number) {
      tally.mean += weight / tally.total * ((tally.is_log ? cells.logarithm(row, column) : value) - tally.mean);
      constexpr Index enough = 100000;
      if (tally.may_identify && tally.count <= enough)
        tally.may_identify = value == std::floor(value) && tally.numbers.insert(value).second;
      return;
    }
    tally.categories[field.unescaped(cells.text)] += weight;
    if (std::ssize(tally.categories) > Encoder::most_categories)
      cells.fail(row, column,
                 concat("is one category more than the limit of ", Encoder::most_categories, ": drop the column"));
  }

  [[nodiscard]] InputColumn categories_of(const Tally& tally) const {
    std::map<std::string, double> forms;
    for (const auto& [text, total] : tally.categories) forms[category_form(text, format_.ignore_case)] += total;
    const auto totals = with_numbers_merged(std::move(forms), tally.mark);
    const bool has_base = encoder_.drop_first || (!encoder_.drop_first.is_given && encoder_.base.contains(tally.name));
    Names categories;
    for (const auto& entry : totals) categories.push_back(entry.first);
    if (const auto twins = format_.ignore_case.has_value() ? std::nullopt : find_case_twins(tally.name, categories))
      fail_to_parse(*twins);
    const auto commonest = std::max_element(totals.begin(), totals.end(),
                                            [](const auto& a, const auto& b) { return a.second < b.second; });
    InputColumn input{
        .name = tally.name,
        .categories = CategoryMap<std::string>(std::move(categories), has_base && !is_random(tally.name),
                                               is_random(tally.name) ? Unseen::ignore : encoder_.unseen.value)};
    if (imputes_) input.fill = static_cast<double>(std::distance(totals.begin(), commonest));
    input.order = order_of(tally, input);
    return input;
  }

  [[nodiscard]] Indices order_of(const Tally& tally, const InputColumn& input) const {
    const std::string& name = tally.name;
    const Names& sorted = input.categories->categories();
    Indices order = natural_order(sorted, tally.mark);
    if (const auto base = encoder_.base.find(name); base != encoder_.base.end()) {
      auto found = std::ranges::find(order, category_form(base->second, format_.ignore_case),
                                     [&](Index k) { return sorted[k]; });
      if (found == order.end())
        found = std::ranges::find(order, category_number(base->second, tally.mark),
                                  [&](Index k) { return category_number(sorted[k], tally.mark); });
      if (found == order.end())
        reject(in_quotes(name), " has no category ", in_quotes(base->second), " to be its ", at_setting("base"),
               ", only ", some_in_quotes(sorted));
      std::rotate(order.begin(), found, found + 1);
    }
    return std::ranges::is_sorted(order) ? Indices() : order;
  }

  /// A text that is no category is a gap, and so stands for the fill.
  [[nodiscard]] std::vector<std::array<Index, 2>> pairs_of(const Crossing& crossing,
                                                           const std::vector<InputColumn>& inputs) const {
    if (crossing.seen.empty()) return {};
    const char first_mark = tallies_[crossing.first].mark;
    const char second_mark = tallies_[crossing.second].mark;
    const CategoryCodes first(inputs[crossing.first], first_mark, format_.ignore_case);
    const CategoryCodes second(inputs[crossing.second], second_mark, format_.ignore_case);
    std::set<std::array<Index, 2>> cells;
    for (const auto& [a, b] : crossing.seen)
      cells.insert({first.find(a, first_mark).value_or(first.of_fill()),
                    second.find(b, second_mark).value_or(second.of_fill())});
    return cells_with_features(
        cells, {inputs[crossing.first].categories->outputs(), inputs[crossing.second].categories->outputs()},
        encoder_.drop_first && !encoder_.drop_first.is_given);
  }

  /// Categories that differ only in a closing full stop are likely one.
  static void warn_of_twins(const InputColumn& input, const Warn& warn) {
    const Names& sorted = input.categories->categories();
    for (const std::string& category : sorted) {
      if (!category.ends_with('.') || !std::ranges::binary_search(sorted, category.substr(0, category.size() - 1)))
        continue;
      return warn(compose(in_quotes(input.name), " has the separate ", at_setting("categories"), " ",
                          in_quotes(category.substr(0, category.size() - 1)), " and ", in_quotes(category)));
    }
  }

  const Encoder& encoder_;
  bool imputes_;
  CellFormat format_;
  std::vector<Tally> tallies_;
  std::vector<Crossing> crossings_;
  Names vacant_;
};

}  // namespace ridgeline::detail
