#pragma once

#include <ridgeline/engine/tables/term_reader.hpp>
#include <ridgeline/io/column_map.hpp>

namespace ridgeline {

RIDGELINE_INLINE Eigen::MatrixXd ColumnMap::transform(const Table& table) const {
  using namespace detail;
  const TermReader reader(*this, table);
  check_memory("the transformed X", table.rows(), outputs());
  Matrix X = large_zeros(table.rows(), outputs());
  reader.for_each([&](Index i, const ColumnTerm& term, TermEntry entry) {
    if (entry.code >= 0) X(i, term.first_output + entry.code) = entry.value;
  });
  for (const ColumnTerm& term : terms()) {
    for (Index i = 0; term.is_text && i < X.rows(); ++i)
      reader.for_each_word(i, term, [&](Index j, double x) { X(i, j) = x; });
  }
  return X;
}

RIDGELINE_INLINE Eigen::SparseMatrix<double, Eigen::RowMajor> ColumnMap::transform_sparse(const Table& table) const {
  using namespace detail;
  const Index width = std::ssize(terms());
  std::vector<TermEntry> entries(table.rows() * width);
  const TermReader reader(*this, table);
  reader.for_each(
      [&](Index i, const ColumnTerm& term, TermEntry entry) { entries[i * width + (&term - terms().data())] = entry; });
  Compressed rows{.length = outputs()};
  rows.reserve(std::ssize(entries));
  for (auto entry = entries.begin(); entry != entries.end(); rows.end_line()) {
    for (const ColumnTerm& term : terms()) {
      if (term.is_text)
        reader.for_each_word(rows.lines(), term, [&](Index j, double x) { rows.push(j, x); });
      else if (entry->code >= 0)
        rows.push(term.first_output + entry->code, entry->value);
      ++entry;
    }
  }
  return to_sparse<double>(rows);
}

RIDGELINE_INLINE MixedMatrix MixedMap::transform(const Table& table) const {
  using namespace detail;
  const TermReader reader(*this, table);
  const Index n = table.rows();
  Eigen::MatrixXd numbers(n, std::ranges::count_if(terms(), &ColumnTerm::is_number));
  std::vector<Categorical> categoricals;
  for (const ColumnTerm& term : std::span(terms()).subspan(numbers.cols())) {
    const bool has_values = term.second >= 0 && term.pairs.empty();
    categoricals.push_back({.codes = Eigen::VectorXi(n), .levels = term.width, .values = Vector(has_values ? n : 0)});
  }
  reader.for_each([&](Index i, const ColumnTerm& term, TermEntry entry) {
    if (term.is_number) {
      numbers(i, term.first_output) = entry.value;
    } else {
      Categorical& one = categoricals[&term - terms().data() - numbers.cols()];
      one.codes[i] = static_cast<int>(entry.code);
      if (one.values.size() > 0) one.values[i] = entry.value;
    }
  });
  return Access::make<MixedMatrix>(std::move(numbers), std::move(categoricals), epsilon);
}

}  // namespace ridgeline
