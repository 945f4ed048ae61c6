#pragma once

#include <ridgeline/core/from_data.hpp>
#include <ridgeline/engine/memory.hpp>
#include <ridgeline/engine/message.hpp>

namespace ridgeline::detail {

void check_finite(const char* name, double value);

void check_nonnegative(const char* name, double value);

void check_positive(const char* name, double value);

void check_fraction(const char* name, double value);

void check_below_one(const char* name, double value);

void check_at_least(const char* name, Index value, Index least);

/// A seed that nothing would use is refused.
void check_seed(std::uint64_t seed, bool is_used, const char* needs);

void check_rows(const char* name, Index rows, Index rows_of_x);

/// For what needs a single score a row.
void check_one_output(const Matrix& targets, const char* who);

void check_not_empty(Index rows, Index cols);

/// Of an X that lies at `data`, and has `size` numbers if that is known.
void check_view(const void* data, Index rows, Index cols, std::optional<std::size_t> size);

[[noreturn]] void reject_entry(const char* name, Index row, Index col, double value);

template <class Derived>
void check_finite(const char* name, const Eigen::PlainObjectBase<Derived>& A) {
  for (Index j = 0; j < A.cols(); ++j) {
    for (Index i = 0; i < A.rows(); ++i) {
      if (std::isfinite(A(i, j))) continue;
      if (A.cols() == 1 && name != std::string_view("X")) reject(at_entry(name, i), " is ", A(i, j));
      reject_entry(name, i, j, A(i, j));
    }
  }
}

void check_nonnegative(const char* name, const Vector& values);

/// The weight of each of `rows` rows: `weights`, checked, or ones if it is empty.
Vector checked_weights(const Vector& weights, Index rows);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/support/checks.ipp>
#endif
