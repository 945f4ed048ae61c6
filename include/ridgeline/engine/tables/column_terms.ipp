#pragma once

#include <ridgeline/engine/files/files.hpp>
#include <ridgeline/io/column_terms.hpp>
#include <set>

namespace ridgeline::detail {

inline Index outputs_of_column(const InputColumn& one) { return one.categories ? one.categories->outputs() : 1; }

inline void check_input_column(const InputColumn& one) {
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

/// Checks it, and fills in its kind and its width.
inline ColumnTerm completed_interaction(ColumnTerm term, const std::vector<InputColumn>& columns) {
  if (std::min(term.first, term.second) < 0 || std::max(term.first, term.second) >= std::ssize(columns))
    reject("an interaction names a column that is not there");
  const InputColumn& a = columns[term.first];
  const InputColumn& b = columns[term.second];
  const bool has_pairs = a.categories && b.categories;
  const auto is_known = [&](const std::array<Index, 2>& pair) {
    return has_pairs && std::min(pair[0], pair[1]) >= 0 && pair[0] < outputs_of_column(a) &&
           pair[1] < outputs_of_column(b);
  };
  if (!strictly_increase(term.pairs) || !std::ranges::all_of(term.pairs, is_known))
    reject("the pairs of ", in_quotes(a.name), " and ", in_quotes(b.name), " must be of their indicators, and sorted");
  term.is_number = !a.categories && !b.categories;
  term.width = has_pairs ? std::ssize(term.pairs) : outputs_of_column(a) * outputs_of_column(b);
  return term;
}

RIDGELINE_INLINE ColumnTerms::ColumnTerms(std::vector<InputColumn> columns, const std::vector<ColumnTerm>& interactions,
                                          CellFormat format)
    : columns_(std::move(columns)), format_(std::move(format)) {
  if (format_.decimal.value_or('.') != '.' && format_.decimal != ',')
    reject(at_setting("decimal"), " must be a point or a comma");
  std::set<std::string_view> seen;
  for (const InputColumn& one : columns_) {
    if (!seen.insert(one.name).second) reject("the column ", in_quotes(one.name), " is listed twice");
    check_input_column(one);
    terms_.push_back({.first = std::ssize(terms_), .is_number = !one.categories, .width = outputs_of_column(one)});
  }
  for (const ColumnTerm& term : interactions) terms_.push_back(completed_interaction(term, columns_));
  number_outputs();
}

RIDGELINE_INLINE void ColumnTerms::number_outputs() {
  Index next = 0;
  for (ColumnTerm& term : terms_) term.first_output = std::exchange(next, next + term.width);
}

RIDGELINE_INLINE void ColumnTerms::put_numbers_first() {
  const std::vector<ColumnTerm> before = terms_;
  const auto rest = std::ranges::copy_if(before, terms_.begin(), &ColumnTerm::is_number).out;
  std::ranges::remove_copy_if(before, rest, &ColumnTerm::is_number);
  number_outputs();
}

RIDGELINE_INLINE Names ColumnTerms::names(const Names& of_inputs) const {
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

}  // namespace ridgeline::detail
