#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// A cell is an outlier beyond this many times its column's typical size.
inline constexpr double outlying_size = 100;

/// The two greatest and the two least values of each column, for the first rows of a stream. Until those are in, no
/// typical size is known by which to tell an outlier.
class EarlyExtremes {
 public:
  explicit EarlyExtremes(Index columns) : tops_(Matrix::Constant(4, columns, -infinity)) {}

  void add(Index j, double value) {
    for (const Index side : {0, 2}) {
      const double own = side == 0 ? value : -value;
      tops_(side + 1, j) = std::max(tops_(side + 1, j), std::min(tops_(side, j), own));
      tops_(side, j) = std::max(tops_(side, j), own);
    }
  }

  [[nodiscard]] bool has_outlier() const {
    for (Index j = 0; j < tops_.cols(); ++j) {
      const double others = tops_(1, j) + tops_(3, j);
      if (others > 0 && tops_(0, j) + tops_(2, j) > outlying_size * others) return true;
    }
    return false;
  }

  static void archive(auto& self, auto& archive) { archive("tops", self.tops_); }

 private:
  Matrix tops_;
};

}  // namespace ridgeline::detail
