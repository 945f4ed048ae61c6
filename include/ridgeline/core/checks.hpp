#pragma once

#include <ridgeline/core/error.hpp>
#include <ridgeline/core/huge_pages.hpp>

namespace ridgeline::detail {

inline void check_finite(const char* name, double value) {
  if (!std::isfinite(value)) reject(name, " must be finite, got ", value);
}

inline void check_nonnegative(const char* name, double value) {
  if (!(value >= 0)) reject(name, " must be >= 0, got ", value);
  check_finite(name, value);
}

inline void check_positive(const char* name, double value) {
  if (!(value > 0)) reject(name, " must be > 0, got ", value);
  check_finite(name, value);
}

inline void check_fraction(const char* name, double value) {
  if (!(value >= 0 && value <= 1)) reject(name, " must be in [0, 1], got ", value);
}

inline void check_below_one(const char* name, double value) {
  if (!(value >= 0 && value < 1)) reject(name, " must be in [0, 1), got ", value);
}

inline void check_at_least(const char* name, Index value, Index least) {
  if (value < least) reject(name, " must be >= ", least, ", got ", value);
}

/// A seed that nothing would use is refused.
inline void check_seed(std::uint64_t seed, bool is_used, const char* needs) {
  if (seed != 0 && !is_used) reject("seed needs ", needs);
}

inline void check_rows(const char* name, Index rows, Index rows_of_x) {
  if (rows != rows_of_x) reject(name, " has ", rows, " rows but X has ", rows_of_x);
}

/// For what needs a single score a row.
inline void check_one_output(const Matrix& targets, const char* who) {
  if (targets.cols() != 1) reject(who, " one output, but y has ", targets.cols(), " columns");
}

inline void check_not_empty(Index rows, Index cols) {
  if (rows == 0 || cols == 0) reject("X is empty: it has ", rows, " rows and ", cols, " columns");
}

[[noreturn]] inline void reject_entry(const char* name, Index row, Index col, double value) {
  reject(name, "(", row, ", ", col, ") is ", value);
}

template <class Derived>
void check_finite(const char* name, const Eigen::PlainObjectBase<Derived>& A) {
  for (Index j = 0; j < A.cols(); ++j) {
    for (Index i = 0; i < A.rows(); ++i) {
      if (std::isfinite(A(i, j))) continue;
      if (A.cols() == 1 && name != std::string_view("X")) reject(name, "(", i, ") is ", A(i, j));
      reject_entry(name, i, j, A(i, j));
    }
  }
}

inline void check_nonnegative(const char* name, const Vector& values) {
  for (Index i = 0; i < values.size(); ++i) {
    if (!(values[i] >= 0 && values[i] < infinity)) {
      reject(name, "(", i, ") is ", values[i], ", but ", name, " must be finite and >= 0");
    }
  }
}

/// The weight of each of `rows` rows: `weights`, checked, or ones if it is empty.
inline Vector checked_weights(const Vector& weights, Index rows) {
  Vector checked = large_vector(rows);
  if (weights.size() == 0) return std::move(checked.setOnes());
  check_rows("weights", weights.size(), rows);
  check_nonnegative("weights", weights);
  const double total = weights.sum();
  if (total == 0) reject("all weights are zero");
  if (total == infinity) reject("the sum of the weights overflows");
  checked = weights;
  return checked;
}

}  // namespace ridgeline::detail
