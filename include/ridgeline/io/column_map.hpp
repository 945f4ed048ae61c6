#pragma once

#include <ridgeline/engine/tables/column_terms.hpp>

namespace ridgeline {

/// Turns a `Table` into a matrix. It finds its columns by name, in any order, and ignores others. Any interactions come
/// last.
class ColumnMap {
 public:
  ColumnMap() = default;
  explicit ColumnMap(std::vector<InputColumn> columns) : terms_(std::move(columns), {}) {}

  [[nodiscard]] std::vector<InputColumn> columns() const { return terms_.columns(); }
  [[nodiscard]] Eigen::Index inputs() const { return std::ssize(terms_.columns()); }
  [[nodiscard]] Eigen::Index outputs() const { return terms_.outputs(); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const { return terms_.names(of_inputs); }

  [[nodiscard]] Eigen::MatrixXd transform(const Table& table) const {
    using namespace detail;
    const TermReader reader(terms_, table);
    check_output_memory<double>(table.rows(), outputs());
    Matrix X = large_zeros(table.rows(), outputs());
    reader.for_each([&](Index i, const ColumnTerm& term, TermEntry entry) {
      if (entry.code >= 0) X(i, term.first_output + entry.code) = entry.value;
    });
    return X;
  }

 private:
  friend detail::Access;

  explicit ColumnMap(detail::ColumnTerms terms) : terms_(std::move(terms)) {}
  [[nodiscard]] const detail::ColumnTerms& state() const { return terms_; }

  detail::ColumnTerms terms_;
};

}  // namespace ridgeline
