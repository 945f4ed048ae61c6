#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void check_finite(const char* name, double value) {
  if (!std::isfinite(value)) reject(at_setting(name), " must be finite, got ", value);
}

RIDGELINE_INLINE void check_nonnegative(const char* name, double value) {
  if (!(value >= 0)) reject(at_setting(name), " must be >= 0, got ", value);
  check_finite(name, value);
}

RIDGELINE_INLINE void check_positive(const char* name, double value) {
  if (!(value > 0)) reject(at_setting(name), " must be > 0, got ", value);
  check_finite(name, value);
}

RIDGELINE_INLINE void check_fraction(const char* name, double value) {
  if (!(value >= 0 && value <= 1)) reject(at_setting(name), " must be in [0, 1], got ", value);
}

RIDGELINE_INLINE void check_below_one(const char* name, double value) {
  if (!(value >= 0 && value < 1)) reject(at_setting(name), " must be in [0, 1), got ", value);
}

RIDGELINE_INLINE void check_at_least(const char* name, Index value, Index least) {
  if (value < least) reject(at_setting(name), " must be >= ", least, ", got ", value);
}

RIDGELINE_INLINE void check_seed(std::uint64_t seed, bool is_used, const char* needs) {
  if (seed != 0 && !is_used) reject(at_setting("seed"), " needs ", needs);
}

RIDGELINE_INLINE void check_rows(const char* name, Index rows, Index rows_of_x) {
  if (rows != rows_of_x) reject(at_setting(name), " has ", rows, " rows but X has ", rows_of_x);
}

RIDGELINE_INLINE void check_one_output(const Matrix& targets, const char* who) {
  if (targets.cols() != 1) reject(who, " one output, but y has ", targets.cols(), " columns");
}

RIDGELINE_INLINE void check_not_empty(Index rows, Index cols) {
  if (rows == 0 || cols == 0) reject("X is empty: it has ", rows, " rows and ", cols, " columns");
}

RIDGELINE_INLINE void check_view(const void* data, Index rows, Index cols, std::optional<std::size_t> size) {
  const bool fills = !size || (cols > 0 ? std::cmp_equal(*size / cols, rows) && *size % cols == 0 : *size == 0);
  if (rows < 0 || cols < 0) reject("X cannot be ", rows, " x ", cols);
  if (!fills) reject("X cannot be ", rows, " x ", cols, ", since it has ", *size, " numbers");
  if (data == nullptr && rows > 0 && cols > 0) reject("X is a null pointer");
}

RIDGELINE_INLINE void reject_entry(const char* name, Index row, Index col, double value) {
  reject(at_entry(name, row, col), " is ", value);
}

RIDGELINE_INLINE void check_nonnegative(const char* name, const Vector& values) {
  for (Index i = 0; i < values.size(); ++i) {
    if (!(values[i] >= 0 && values[i] < infinity)) {
      reject(at_entry(name, i), " is ", values[i], ", but ", name, " must be finite and >= 0");
    }
  }
}

RIDGELINE_INLINE Vector checked_weights(const Vector& weights, Index rows) {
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
