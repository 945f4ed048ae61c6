#pragma once

#include <ridgeline/engine/coupled_loss.hpp>

namespace ridgeline {

/// What a loss with parameters of its own returns for some rows: their losses, and the first two derivatives by their
/// arguments. Argument 0 is a row's score, and the others are the parameters that it uses.
class Expansion {
 public:
  /// All zeros, for rows that each use that many parameters.
  Expansion(Eigen::Index rows, Eigen::Index uses)
      : value(Eigen::ArrayXd::Zero(rows)),
        first_(detail::Array::Zero(rows, 1 + uses)),
        second_(detail::Array::Zero(rows, (1 + uses) * (2 + uses) / 2)) {}

  Eigen::ArrayXd value;
  /// For each row, the positions of the parameters that it uses. Empty if every row uses all, in their order.
  Eigen::ArrayXXi places{};

  [[nodiscard]] Eigen::Index uses() const { return first_.cols() - 1; }

  /// Columns with an entry for each row. `second(a, b)` and `second(b, a)` are the same one.
  [[nodiscard]] auto first(Eigen::Index a) { return first_.col(a); }
  [[nodiscard]] auto second(Eigen::Index a, Eigen::Index b) {
    return second_.col(std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b));
  }

 private:
  detail::Array first_;
  detail::Array second_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/coupled/profiled_loss.ipp>
#endif
