#pragma once

// How the columns of a table become features, whatever kind of matrix then holds them.

#include <ridgeline/features/one_hot.hpp>
#include <ridgeline/io/table.hpp>

namespace ridgeline {

/// One of a table's columns as a model takes it: a number, or if it has `categories`, their indicators.
struct InputColumn {
  [[no_unique_address]] detail::ByName by_name{};
  std::string name{};
  std::optional<CategoryMap<std::string>> categories{};
  /// What stands in for a missing value: a number, or a position among the categories. Without it, that is an error.
  std::optional<double> fill{};
  /// The positions of the categories, in the order of their indicators and with any base first. Empty for 0, 1, ...
  std::vector<Eigen::Index> order{};
  Notation notation = Notation::number;
};

namespace detail {

/// A column, or the product of two. It is one feature, or a run of indicators of which a row has at most one.
struct ColumnTerm {
  Index first = 0;    ///< among the columns
  Index second = -1;  ///< negative for none
  /// For two columns of categories, the pairs of their indicators that have a feature, sorted.
  std::vector<std::array<Index, 2>> pairs{};

  // `ColumnTerms` fills these in.
  bool is_number = false;
  Index width = 0;
  Index first_output = 0;
};

/// What a row has in a term: the feature, or -1 for none; and its value there.
struct TermEntry {
  Index code;
  double value;
};

/// The terms of some columns: each alone, and then the interactions.
class ColumnTerms {
 public:
  ColumnTerms() = default;

  ColumnTerms(std::vector<InputColumn> columns, const std::vector<ColumnTerm>& interactions)
      : columns_(std::move(columns)) {
    std::set<std::string_view> seen;
    for (const InputColumn& one : columns_) {
      if (!seen.insert(one.name).second) reject("the column ", in_quotes(one.name), " is listed twice");
      check(one);
      terms_.push_back({.first = std::ssize(terms_), .is_number = !one.categories, .width = width_of(one)});
    }
    for (const ColumnTerm& term : interactions) terms_.push_back(completed(term));
    number_outputs();
  }

  [[nodiscard]] const std::vector<InputColumn>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<ColumnTerm>& terms() const { return terms_; }
  [[nodiscard]] Index outputs() const { return terms_.empty() ? 0 : terms_.back().first_output + terms_.back().width; }

  /// The same terms, in the order of a `MixedMatrix`.
  [[nodiscard]] ColumnTerms with_numbers_first() const {
    ColumnTerms moved = *this;
    const auto rest = std::ranges::copy_if(terms_, moved.terms_.begin(), &ColumnTerm::is_number).out;
    std::ranges::remove_copy_if(terms_, rest, &ColumnTerm::is_number);
    moved.number_outputs();
    return moved;
  }

  [[nodiscard]] Names names(const Names& of_inputs) const {
    input_names(of_inputs, std::ssize(columns_));
    const auto name = [&](Index j, Index code) {
      const InputColumn& one = columns_[j];
      const std::string& own = of_inputs.empty() ? one.name : of_inputs[j];
      if (!one.categories) return own;
      const Index rank = code + (one.categories->drop_first() ? 1 : 0);
      return own + "=" + one.categories->categories()[one.order.empty() ? rank : one.order[rank]];
    };
    Names all;
    for (const ColumnTerm& term : terms_) {
      for (Index code = 0; code < term.width; ++code) {
        const auto [first, second] = term.pairs.empty() ? std::array{code, code} : term.pairs[code];
        all.push_back(name(term.first, first));
        if (term.second >= 0) all.back().append(":").append(name(term.second, second));
      }
    }
    return all;
  }

 private:
  static Index width_of(const InputColumn& one) { return one.categories ? one.categories->outputs() : 1; }

  static void check(const InputColumn& one) {
    const double fill = one.fill.value_or(0);
    check_finite("fill", fill);
    const Index count = one.categories ? std::ssize(one.categories->categories()) : 0;
    if (one.categories && !(fill >= 0 && fill == std::floor(fill) && fill < static_cast<double>(count)))
      reject("the fill of ", in_quotes(one.name), " is not the position of a category");
    Indices sorted = one.order;
    std::ranges::sort(sorted);
    if (!sorted.empty() && sorted != identity_order(count))
      reject("the order of ", in_quotes(one.name), " must list the position of each category once");
    if (one.categories && one.notation != Notation::number)
      reject(in_quotes(one.name), " has both categories and a notation");
  }

  [[nodiscard]] ColumnTerm completed(ColumnTerm term) const {
    if (std::min(term.first, term.second) < 0 || std::max(term.first, term.second) >= std::ssize(columns_))
      reject("an interaction names a column that is not there");
    const InputColumn& a = columns_[term.first];
    const InputColumn& b = columns_[term.second];
    const bool has_pairs = a.categories && b.categories;
    const auto is_known = [&](const std::array<Index, 2>& pair) {
      return has_pairs && std::min(pair[0], pair[1]) >= 0 && pair[0] < width_of(a) && pair[1] < width_of(b);
    };
    if (!strictly_increase(term.pairs) || !std::ranges::all_of(term.pairs, is_known))
      reject("the pairs of ", in_quotes(a.name), " and ", in_quotes(b.name),
             " must be of their indicators, and sorted");
    term.is_number = !a.categories && !b.categories;
    term.width = has_pairs ? std::ssize(term.pairs) : width_of(a) * width_of(b);
    return term;
  }

  void number_outputs() {
    Index next = 0;
    for (ColumnTerm& term : terms_) term.first_output = std::exchange(next, next + term.width);
  }

  std::vector<InputColumn> columns_;
  std::vector<ColumnTerm> terms_;
};

/// Which indicator each of a column's categories has; -1 for the base.
class CategoryCodes {
 public:
  /// `column` must outlive this object.
  explicit CategoryCodes(const InputColumn& column) : column_(&column), ranks_(column.order.size()) {
    for (Index rank = 0; rank < std::ssize(ranks_); ++rank) ranks_[column.order[rank]] = rank;
  }

  [[nodiscard]] std::optional<Index> find(const std::string& text) const {
    const Names& known = column_->categories->categories();
    const auto found = std::ranges::lower_bound(known, text);
    if (found == known.end() || *found != text) return std::nullopt;
    return at(found - known.begin());
  }

  [[nodiscard]] Index of_fill() const { return at(static_cast<Index>(column_->fill.value_or(0))); }

 private:
  [[nodiscard]] Index at(Index place) const {
    return (ranks_.empty() ? place : ranks_[place]) - (column_->categories->drop_first() ? 1 : 0);
  }

  const InputColumn* column_;
  Indices ranks_;  // the inverse of the column's order
};

/// Those terms on one table. Both must outlive this object.
class TermReader {
 public:
  TermReader(const ColumnTerms& terms, const Table& table)
      : terms_(terms), cells_(TableAccess::cells(table)), rows_(TableAccess::rows(table)) {
    check_fitted(std::ssize(terms.columns()));
    for (const InputColumn& one : terms.columns()) {
      found_.push_back(&TableAccess::column(table, one.name));
      if (!one.categories && one.notation == Notation::number) cells_.check_no_doubt(*found_.back());
      codes_.emplace_back(one);
    }
  }

  /// Calls `f(row, term, entry)` for all of them, from several threads.
  void for_each(const auto& f) const {
    const Index n = std::ssize(rows_);
    parallel_ranges(n, parts_for(n, 4 * std::ssize(found_)), [&](int, Range part) {
      for_blocks(part, 64, [&](Range some) {
        for (const ColumnTerm& term : terms_.terms()) {
          for (Index i = some.first; i < some.end(); ++i)
            f(i, term, term.second < 0 ? of_column(rows_[i], term.first) : of_product(rows_[i], term));
        }
      });
    });
  }

 private:
  [[nodiscard]] TermEntry of_column(Index row, Index j) const {
    const InputColumn& one = terms_.columns()[j];
    if (one.categories) return {code_of(row, j), 1};
    const double value = cells_.value(row, *found_[j], one.notation);
    if (std::isnan(value) && !one.fill) cells_.fail_as_gap(row, *found_[j], one.notation);
    return {0, std::isnan(value) ? *one.fill : value};
  }

  [[nodiscard]] TermEntry of_product(Index row, const ColumnTerm& term) const {
    const TermEntry a = of_column(row, term.first);
    const TermEntry b = of_column(row, term.second);
    if (a.code < 0 || b.code < 0 || term.width == 0) return {-1, 0};
    if (!std::isfinite(a.value * b.value)) cells_.fail(row, *found_[term.first], "overflows in an interaction");
    if (term.pairs.empty()) return {a.code + b.code, a.value * b.value};  // a number's code is zero
    const std::array pair{a.code, b.code};
    const auto found = std::ranges::lower_bound(term.pairs, pair);
    return {found != term.pairs.end() && *found == pair ? found - term.pairs.begin() : -1, 1};
  }

  [[nodiscard]] Index code_of(Index row, Index j) const {
    const InputColumn& one = terms_.columns()[j];
    const TableColumn& column = *found_[j];
    if (const auto code = codes_[j].find(cells_.field(row, column).unescaped(cells_.text))) return *code;
    if (cells_.is_missing(row, column)) {
      if (!one.fill) cells_.fail_as_gap(row, column);
      return codes_[j].of_fill();
    }
    if (one.categories->unseen() == Unseen::ignore) return -1;
    cells_.fail(row, column, "is a category that the model has not seen; a fit with Unseen::ignore allows those");
  }

  const ColumnTerms& terms_;
  const TableCells& cells_;
  const Indices& rows_;
  std::vector<const TableColumn*> found_;
  std::vector<CategoryCodes> codes_;
};

}  // namespace detail
}  // namespace ridgeline
