#pragma once

#include <ridgeline/io/column_terms.hpp>
#include <ridgeline/io/table.hpp>

namespace ridgeline {

/// Turns a `Table` into a matrix. It finds its columns by name, in any order, and ignores others. Any flags and
/// interactions come last. All these maps have `columns()`, `terms()`, `inputs()`, `outputs()` and `names()`.
class ColumnMap : public detail::ColumnTerms {
 public:
  ColumnMap() = default;
  explicit ColumnMap(std::vector<InputColumn> columns, const std::vector<ColumnTerm>& interactions = {},
                     CellFormat format = {})
      : ColumnTerms(std::move(columns), interactions, std::move(format)) {}

  [[nodiscard]] Eigen::MatrixXd transform(const Table& table) const;
  /// The same features, without the zeros of the indicators.
  [[nodiscard]] Eigen::SparseMatrix<double, Eigen::RowMajor> transform_sparse(const Table& table) const;
  /// Whether most features are such zeros, and there are enough for that to matter.
  [[nodiscard]] bool is_mostly_zeros() const { return outputs() > 32 && outputs() > 3 * std::ssize(terms()); }
};

/// Turns a `Table` into a sparse matrix, with the features of a `ColumnMap`.
class SparseMap : public ColumnMap {
 public:
  SparseMap() = default;
  explicit SparseMap(ColumnMap dense) : ColumnMap(std::move(dense)) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the same numbers, stored in another way
  [[nodiscard]] detail::SparseRows<double> transform(const Table& table) const { return transform_sparse(table); }
};

/// Turns a `Table` into a `MixedMatrix`. It has the features of a `ColumnMap`, but with all numbers first. The
/// categoricals are the columns of categories, in order, and then the interactions that have any.
class MixedMap : public detail::ColumnTerms {
 public:
  MixedMap() = default;
  explicit MixedMap(const ColumnMap& dense) : ColumnTerms(dense) { put_numbers_first(); }

  [[nodiscard]] MixedMatrix transform(const Table& table) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/column_map.ipp>
#endif
