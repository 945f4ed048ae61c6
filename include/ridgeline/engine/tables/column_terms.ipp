#pragma once

#include <ridgeline/engine/files/files.hpp>
#include <ridgeline/io/column_terms.hpp>
#include <set>

namespace ridgeline::detail {

inline Index outputs_of_column(const InputColumn& one) {
  return one.categories ? one.categories->outputs() : one.words ? one.words->outputs() : 1;
}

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
  if (one.is_log && (one.categories || one.words || one.notation != Notation::number))
    reject(in_quotes(one.name), " holds no plain numbers, so it cannot be in ", at_setting("log"));
  if (one.is_log && one.fill && *one.fill <= 0) reject("the fill of ", in_quotes(one.name), " has no logarithm");
  if (one.words && (one.categories || one.has_flag || one.words->outputs() == 0))
    reject(in_quotes(one.name), " is text, so it needs words, and has neither categories nor a flag");
}

/// Checks it, and fills in its kind and its width.
inline ColumnTerm completed_interaction(ColumnTerm term, const std::vector<InputColumn>& columns) {
  if (std::min(term.first, term.second) < 0 || std::max(term.first, term.second) >= std::ssize(columns))
    reject("an interaction names a column that is not there");
  const InputColumn& a = columns[term.first];
  const InputColumn& b = columns[term.second];
  if (a.words || b.words) reject(in_quotes((a.words ? a : b).name), " is text, so it can be in no interaction");
  const bool has_pairs = a.categories && b.categories;
  const auto is_known = [&](const std::array<Index, 2>& pair) {
    return has_pairs && std::min(pair[0], pair[1]) >= 0 && pair[0] < outputs_of_column(a) &&
           pair[1] < outputs_of_column(b);
  };
  if (!strictly_increase(term.pairs) || !std::ranges::all_of(term.pairs, is_known))
    reject("the pairs of ", in_quotes(a.name), " and ", in_quotes(b.name), " must be of their indicators, and sorted");
  term.is_number = !a.categories && !b.categories;
  term.is_flag = term.is_text = false;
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
    terms_.push_back({.first = std::ssize(terms_),
                      .is_number = !one.categories && !one.words,
                      .width = outputs_of_column(one),
                      .is_text = one.words.has_value()});
  }
  for (const bool of_numbers : {true, false}) {
    for (Index j = 0; j < inputs(); ++j) {
      if (columns_[j].has_flag && terms_[j].is_number == of_numbers)
        terms_.push_back({.first = j, .is_number = true, .width = 1, .is_flag = true});
    }
  }
  for (const ColumnTerm& term : interactions) terms_.push_back(completed_interaction(term, columns_));
  number_outputs();
}

RIDGELINE_INLINE void ColumnTerms::number_outputs() {
  Index next = 0;
  for (ColumnTerm& term : terms_) term.first_output = std::exchange(next, next + term.width);
}

RIDGELINE_INLINE void ColumnTerms::put_numbers_first() {
  for (const InputColumn& one : columns_) {
    if (one.words) reject(in_quotes(one.name), " is text, which a MixedMatrix cannot hold: use a SparseEncoder");
  }
  const std::vector<ColumnTerm> before = terms_;
  const auto rest = std::ranges::copy_if(before, terms_.begin(), &ColumnTerm::is_number).out;
  std::ranges::remove_copy_if(before, rest, &ColumnTerm::is_number);
  number_outputs();
}

RIDGELINE_INLINE Names ColumnTerms::names(const Names& of_inputs) const {
  input_names(of_inputs, std::ssize(columns_));
  const auto name_of = [&](Index j) -> const std::string& {
    return of_inputs.empty() ? columns_[j].name : of_inputs[j];
  };
  const auto name = [&](Index j, Index code) {
    const InputColumn& one = columns_[j];
    const std::string& own = name_of(j);
    if (!one.categories) return one.is_log ? "log(" + own + ")" : own;
    const Index rank = code + (one.categories->drop_first() ? 1 : 0);
    return own + "=" + one.categories->categories()[one.order.empty() ? rank : one.order[rank]];
  };
  Names all;
  for (const ColumnTerm& term : terms_) {
    if (term.is_flag) all.push_back("missing(" + name_of(term.first) + ")");
    for (const std::string& word : term.is_text ? columns_[term.first].words->names() : Names())
      all.push_back(concat(name_of(term.first), "[", word, "]"));
    for (Index code = 0; code < term.width && !term.is_flag && !term.is_text; ++code) {
      const auto [first, second] = term.pairs.empty() ? std::array{code, code} : term.pairs[code];
      all.push_back(name(term.first, first));
      if (term.second >= 0) all.back().append(":").append(name(term.second, second));
    }
  }
  return all;
}

}  // namespace ridgeline::detail
