#pragma once

// How the cells of a table become features, whatever kind of matrix then holds them.

#include <map>
#include <ridgeline/engine/lazy.hpp>
#include <ridgeline/engine/tables/table_cells.hpp>
#include <ridgeline/io/column_terms.hpp>
#include <ridgeline/io/table.hpp>

namespace ridgeline::detail {

/// What a row has in a term: the feature, or -1 for none; and its value there.
struct TermEntry {
  Index code;
  double value;
};

/// Of an interaction, from those of its two columns.
inline TermEntry product_entry(const ColumnTerm& term, TermEntry a, TermEntry b) {
  if (a.code < 0 || b.code < 0 || term.width == 0) return {-1, 0};
  if (term.pairs.empty()) return {a.code + b.code, a.value * b.value};  // a number's code is zero
  const std::array pair{a.code, b.code};
  const auto found = std::ranges::lower_bound(term.pairs, pair);
  return {found != term.pairs.end() && *found == pair ? found - term.pairs.begin() : -1, 1};
}

/// A column's texts, in which a missing one has no words.
inline Names texts_in(const Table& table, const std::string& name) {
  Names texts = table.text(name);
  const Table::Column column = table.column(name);
  for (Index row = 0; row < table.rows(); ++row) {
    if (column.is_missing(row)) texts[row].clear();
  }
  return texts;
}

/// Which indicator each of a column's categories has; -1 for the base.
class CategoryCodes {
 public:
  /// `column` must outlive this object.
  CategoryCodes(const InputColumn& column, char decimal, std::optional<bool> ignore_case)
      : column_(&column), ranks_(column.order.size()), ignore_case_(ignore_case) {
    for (Index rank = 0; rank < std::ssize(ranks_); ++rank) ranks_[column.order[rank]] = rank;
    if (!column.categories) return;
    const Names& known = column.categories->categories();
    for (Index place = 0; place < std::ssize(known); ++place) {
      const double number = category_number(known[place], decimal);
      if (!std::isnan(number) && !by_number_.emplace(number, place).second) by_number_[number] = -1;
    }
    by_letters_ = std::make_shared<const Lazy<ByLetters>>([&known] {
      ByLetters places;
      for (Index place = 0; place < std::ssize(known); ++place) places[folded(known[place])].push_back(place);
      return places;
    });
  }

  /// By its text; or else as the same number, which has that `decimal` mark; or in another form.
  [[nodiscard]] std::optional<Index> find(const std::string& text, char decimal) const {
    const Names& known = column_->categories->categories();
    const auto found = std::ranges::lower_bound(known, text);
    if (found != known.end() && *found == text) return at(found - known.begin());
    if (const double number = category_number(text, decimal); !std::isnan(number)) {
      const auto same = by_number_.find(number);
      return same != by_number_.end() && same->second >= 0 ? std::optional(at(same->second)) : std::nullopt;
    }
    for (const Index place : with_same_letters(text)) {
      if (category_form(known[place], ignore_case_) == category_form(text, ignore_case_)) return at(place);
    }
    return std::nullopt;
  }

  /// The places of the categories that differ from `text` in letter case or Unicode form at most.
  [[nodiscard]] std::span<const Index> with_same_letters(const std::string& text) const {
    const ByLetters& places = by_letters_->get();
    const auto found = places.find(folded(text));
    return found != places.end() ? std::span<const Index>(found->second) : std::span<const Index>();
  }

  [[nodiscard]] Index of_fill() const { return at(static_cast<Index>(column_->fill.value_or(0))); }

 private:
  using ByLetters = std::unordered_map<std::string, Indices>;

  [[nodiscard]] Index at(Index place) const {
    return (ranks_.empty() ? place : ranks_[place]) - (column_->categories->drop_first() ? 1 : 0);
  }

  const InputColumn* column_;
  Indices ranks_;                      // the inverse of the column's order
  std::map<double, Index> by_number_;  // -1 where two codes share one
  std::shared_ptr<const Lazy<ByLetters>> by_letters_;
  std::optional<bool> ignore_case_;
};

/// Those terms on one table. The terms must outlive this object.
class TermReader {
 public:
  TermReader(const ColumnTerms& terms, const Table& table)
      : terms_(terms),
        table_(table.read_as(terms.format())),
        cells_(TableAccess::cells(table_)),
        rows_(TableAccess::rows(table_)) {
    check_fitted(std::ssize(terms.columns()));
    for (const InputColumn& one : terms.columns()) {
      found_.push_back(&cells_.column(one.name));
      if (!one.categories && !one.words) {
        cells_.check_no_doubt(*found_.back());
        check_unit(one, *found_.back());
      }
      words_.push_back(one.words ? one.words->transform(texts_in(table_, one.name)) : SparseRows<double>());
      codes_.emplace_back(one, terms.format().decimal.value_or('.'), cells_.given.ignore_case);
    }
  }

  /// Calls `f(row, term, entry)` for all of them but texts, from several threads.
  void for_each(const auto& f) const {
    const Index n = std::ssize(rows_);
    parallel_ranges(n, threads_for(n, 4 * std::ssize(found_)), [&](int, Range part) {
      for_blocks(part, 64, [&](Range some) {
        for (const ColumnTerm& term : terms_.terms()) {
          for (Index i = some.first; i < some.end() && !term.is_text; ++i) f(i, term, entry_of(rows_[i], term));
        }
      });
    });
  }

  /// Calls `f(feature, value)` for the words that a row has in a term of text.
  void for_each_word(Index row, const ColumnTerm& term, const auto& f) const {
    for (SparseRows<double>::InnerIterator word(words_[term.first], row); word; ++word)
      f(term.first_output + word.index(), word.value());
  }

 private:
  /// Plain numbers are taken to be in the model's unit, but for percentages, which a spreadsheet may save as shares.
  void check_unit(const InputColumn& one, const TableColumn& column) const {
    if (column.unit == one.unit || (column.unit.empty() && one.unit != "%")) return;
    for (const Index row : rows_) {
      if (std::isnan(cells_.value(row, column))) continue;
      cells_.fail(row, column,
                  concat("is not written as the model's numbers were, ",
                         one.unit.empty() ? "without a unit" : "in " + in_quotes(one.unit), ": convert the column"));
    }
  }

  [[nodiscard]] TermEntry entry_of(Index row, const ColumnTerm& term) const {
    if (term.is_flag) return {0, is_gap(row, term.first) ? 1.0 : 0.0};
    if (term.second < 0) return of_column(row, term.first);
    const TermEntry both = product_entry(term, of_column(row, term.first), of_column(row, term.second));
    if (!std::isfinite(both.value)) cells_.fail(row, *found_[term.first], "overflows in an interaction");
    return both;
  }

  [[nodiscard]] bool is_gap(Index row, Index j) const {
    const InputColumn& one = terms_.columns()[j];
    if (!one.categories) return std::isnan(cells_.value(row, *found_[j], one.notation));
    return cells_.is_missing(row, *found_[j]);
  }

  [[nodiscard]] TermEntry of_column(Index row, Index j) const {
    const InputColumn& one = terms_.columns()[j];
    if (one.categories) return {code_of(row, j), 1};
    const double value = cells_.value(row, *found_[j], one.notation);
    if (!std::isnan(value)) return {0, one.is_log ? cells_.logarithm(row, *found_[j]) : value};
    if (!one.fill) cells_.fail_as_gap(row, *found_[j], one.notation);
    if (!cells_.is_missing(row, *found_[j]) &&
        std::ranges::count(one.placeholders, cells_.field(row, *found_[j]).raw(cells_.text)) == 0)
      cells_.fail(row, *found_[j], "is neither a value nor a mark of a missing one that the model knows: correct it");
    return {0, one.is_log ? std::log(*one.fill) : *one.fill};
  }

  [[nodiscard]] Index code_of(Index row, Index j) const {
    const InputColumn& one = terms_.columns()[j];
    const TableColumn& column = *found_[j];
    const std::string text = cells_.field(row, column).unescaped(cells_.text);
    if (const auto code = codes_[j].find(text, column.mark)) return *code;
    if (cells_.is_missing(row, column)) {
      if (!one.fill) cells_.fail_as_gap(row, column);
      return codes_[j].of_fill();
    }
    if (const auto twins = codes_[j].with_same_letters(text); !twins.empty() && !cells_.given.ignore_case.has_value()) {
      cells_.fail(
          row, column,
          compose("differs from the model's ", in_quotes(one.categories->categories()[twins[0]]), advice_on_case()));
    }
    if (one.categories->unseen() == Unseen::ignore) return -1;
    cells_.fail(row, column,
                compose("is a category that the model has not seen; ", advising("unseen", "a fit with Unseen::ignore"),
                        " allows those"));
  }

  const ColumnTerms& terms_;
  Table table_;
  const TableCells& cells_;
  const Indices& rows_;
  std::vector<const TableColumn*> found_;
  std::vector<CategoryCodes> codes_;
  std::vector<SparseRows<double>> words_;
};

}  // namespace ridgeline::detail
