#pragma once

#include <ridgeline/engine/tables/term_reader.hpp>
#include <ridgeline/engine/text/words.hpp>
#include <ridgeline/io/column_map.hpp>

namespace ridgeline::detail {

/// What a `ColumnEncoder` or a `MixedEncoder` learns of its columns, from one table or from many with the same columns.
template <class Encoder>
class ColumnSurvey {
 public:
  /// `encoder` must outlive this object.
  ColumnSurvey(const Encoder& encoder, const Table& first) : encoder_(encoder) {
    const TableCells& cells = TableAccess::cells(first);
    for (const Names* list : {&encoder.drop, &encoder.categorical}) {
      for (const std::string& name : *list) static_cast<void>(cells.column(name));
    }
    const std::set<std::string> dropped(encoder.drop.begin(), encoder.drop.end());
    for (const std::string& name : encoder.columns.empty() ? first.names() : encoder.columns) {
      if (dropped.contains(name)) continue;
      const TableColumn& column = cells.column(name);
      const bool is_forced = std::ranges::count(encoder.categorical, name) > 0 || encoder.base.contains(name);
      const Notation notation = is_forced ? Notation::number : column.notation;
      if (!is_forced && notation == Notation::number) cells.check_no_doubt(column);
      tallies_.push_back(
          {name, !is_forced && (column.is_numeric || notation != Notation::number), is_forced, notation});
    }
    if (tallies_.empty()) reject("no column is left to be a feature");
    for (const auto& entry : encoder.base) static_cast<void>(place_of(entry.first, cells, "a base"));
    for (const auto& [a, b] : encoder.interactions) {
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
    return encoder_.impute ||
           std::any_of(tallies_.begin(), tallies_.end(), [](const Tally& one) { return !one.is_number; });
  }

  /// `weights` may be empty for ones.
  void add(const Table& table, const Vector& weights) {
    const TableCells& cells = TableAccess::cells(table);
    const Indices& rows = TableAccess::rows(table);
    for (Tally& tally : tallies_) {
      if (tally.is_number && !encoder_.impute) continue;
      const TableColumn& column = cells.column(tally.name);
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

  [[nodiscard]] ColumnMap finish(const Warn& warn) const {
    std::vector<InputColumn> inputs;
    for (const Tally& tally : tallies_) {
      if (tally.count == 0 && (encoder_.impute || !tally.is_number))
        reject(in_quotes(tally.name), " has no value to impute from: drop it");
      inputs.push_back(tally.is_number ? InputColumn{.name = tally.name, .notation = tally.notation}
                                       : categories_of(tally));
      if (tally.is_number && encoder_.impute) inputs.back().fill = tally.mean;
      if (!warn) continue;
      if (tally.notation != Notation::number)
        warn(concat(in_quotes(tally.name), " was read as ",
                    tally.notation == Notation::date ? "days since 1970-01-01" : "hours since midnight"));
      if (!tally.written_gap.text().empty())
        warn(compose(at_setting("impute", "imputed"), " ", tally.gaps, " of the values of ", in_quotes(tally.name),
                     ", such as ", tally.written_gap));
      if (!tally.is_number) warn_of_twins(inputs.back(), warn);
    }
    std::vector<ColumnTerm> interactions;
    interactions.reserve(crossings_.size());
    for (const Crossing& crossing : crossings_)
      interactions.push_back({crossing.first, crossing.second, pairs_of(crossing, inputs)});
    return ColumnMap(std::move(inputs), interactions);
  }

 private:
  struct Tally {
    std::string name;
    bool is_number;
    bool is_forced;
    Notation notation;
    Index count = 0;  // of values with weight
    double total = 0;
    double mean = 0;
    std::map<std::string, double> categories{};
    Index gaps = 0;
    Message written_gap{};  // An empty cell is what the user had in mind; any other may be a value.
  };

  /// An interaction, with the pairs of texts that it has met if both its columns have categories.
  struct Crossing {
    Index first;
    Index second;
    std::set<std::pair<std::string, std::string>> seen{};
  };

  [[nodiscard]] Index place_of(const std::string& name, const TableCells& cells, const char* what) const {
    static_cast<void>(cells.column(name));
    const auto found = std::ranges::find(tallies_, name, &Tally::name);
    if (found == tallies_.end()) reject(in_quotes(name), " has ", what, ", so it must be a feature");
    return found - tallies_.begin();
  }

  void add_cell(Tally& tally, const TableCells& cells, Index row, const TableColumn& column, double weight) const {
    const Field& field = cells.field(row, column);
    const double value = cells.value(row, column, tally.notation);
    if (tally.is_number ? std::isnan(value) : cells.is_missing(row, column)) {
      if (!encoder_.impute && weight > 0) cells.fail_as_gap(row, column);
      ++tally.gaps;
      if (encoder_.impute && field.size > 0 && tally.written_gap.text().empty())
        tally.written_gap = compose(in_quotes(field.raw(cells.text)), " on ", at_line(cells.lines[row]));
      return;
    }
    if (weight == 0) return;
    ++tally.count;
    tally.total += weight;
    if (tally.is_number) {
      tally.mean += weight / tally.total * (value - tally.mean);
      return;
    }
    tally.categories[field.unescaped(cells.text)] += weight;
    if (std::ssize(tally.categories) > Encoder::most_categories)
      cells.fail(row, column,
                 concat("is one category more than the limit of ", Encoder::most_categories, ": drop the column"));
  }

  [[nodiscard]] InputColumn categories_of(const Tally& tally) const {
    const auto& totals = tally.categories;
    if (!tally.is_forced && tally.count >= Encoder::identifier_rows && std::ssize(totals) == tally.count) {
      reject(in_quotes(tally.name), " differs in every row, like an identifier: ",
             advising("drop", R"(list it under the option "drop" or "categorical")"));
    }
    Names categories;
    for (const auto& entry : totals) categories.push_back(entry.first);
    const auto commonest = std::max_element(totals.begin(), totals.end(),
                                            [](const auto& a, const auto& b) { return a.second < b.second; });
    InputColumn input{.name = tally.name,
                      .categories = CategoryMap(std::move(categories), encoder_.drop_first, encoder_.unseen)};
    if (encoder_.impute) input.fill = static_cast<double>(std::distance(totals.begin(), commonest));
    input.order = order_of(tally.name, input.categories->categories());
    return input;
  }

  [[nodiscard]] Indices order_of(const std::string& name, const Names& sorted) const {
    Indices order = identity_order(std::ssize(sorted));
    if (encoder_.numeric_order && std::ranges::all_of(sorted, is_number)) {
      const auto by_point = [](const std::string& text) { return !std::isnan(spelled_number(text, '.')); };
      const char mark = std::ranges::all_of(sorted, by_point) ? '.' : ',';
      const Vector values =
          Vector::NullaryExpr(std::ssize(sorted), [&](Index k) { return spelled_number(sorted[k], mark); });
      if (values.allFinite()) std::ranges::sort(order, {}, [&](Index k) { return std::pair(values[k], k); });
    }
    if (const auto base = encoder_.base.find(name); base != encoder_.base.end()) {
      const auto found = std::ranges::find(order, base->second, [&](Index k) { return sorted[k]; });
      if (found == order.end())
        reject(in_quotes(name), " has no category ", in_quotes(base->second), " to be its ", at_setting("base"),
               ", only ", some_in_quotes(sorted));
      std::rotate(order.begin(), found, found + 1);
    }
    return std::ranges::is_sorted(order) ? Indices() : order;
  }

  /// A text that is no category is a gap, and so stands for the fill.
  static std::vector<std::array<Index, 2>> pairs_of(const Crossing& crossing, const std::vector<InputColumn>& inputs) {
    if (crossing.seen.empty()) return {};
    const CategoryCodes first(inputs[crossing.first]);
    const CategoryCodes second(inputs[crossing.second]);
    std::set<std::array<Index, 2>> pairs;
    for (const auto& [a, b] : crossing.seen) {
      const std::array pair{first.find(a).value_or(first.of_fill()), second.find(b).value_or(second.of_fill())};
      if (pair[0] >= 0 && pair[1] >= 0) pairs.insert(pair);
    }
    return {pairs.begin(), pairs.end()};
  }

  /// Categories that differ only in case, or in a closing full stop, are likely one.
  static void warn_of_twins(const InputColumn& input, const Warn& warn) {
    std::map<std::u32string, std::string> seen;
    for (const std::string& category : input.categories->categories()) {
      std::u32string key;
      for (std::size_t at = 0; at < category.size();) key += to_lower(next_character(category, at));
      if (key.ends_with(U'.')) key.pop_back();
      if (const auto [found, is_new] = seen.emplace(key, category); !is_new) {
        return warn(compose(in_quotes(input.name), " has the separate ", at_setting("categories"), " ",
                            in_quotes(found->second), " and ", in_quotes(category)));
      }
    }
  }

  const Encoder& encoder_;
  std::vector<Tally> tallies_;
  std::vector<Crossing> crossings_;
};

}  // namespace ridgeline::detail
