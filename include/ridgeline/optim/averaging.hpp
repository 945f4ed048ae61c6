#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline {

/// Whether a stochastic optimizer returns a mean of its iterates, in place of the last (Polyak and Ruppert).
///
///     .average = true                              // the plain mean of those after each step
///     .average = ridgeline::Averaging::by_rate()
class Averaging {
 public:
  constexpr Averaging(bool averages = false) : kind_(averages ? Kind::plain : Kind::none) {}

  /// The point before each step counts by that step's rate, as in the bound for convex objectives. On sparse rows a
  /// step then costs O(p).
  [[nodiscard]] static constexpr Averaging by_rate() {
    Averaging averaging;
    averaging.kind_ = Kind::by_rate;
    return averaging;
  }

  constexpr operator bool() const { return kind_ != Kind::none; }

 private:
  friend detail::Access;

  static void archive(auto& self, auto& archive) { archive("kind", self.kind_); }

  enum class Kind { none, plain, by_rate };

  friend constexpr bool is_by_rate(Averaging averaging) { return averaging.kind_ == Kind::by_rate; }

  Kind kind_;
};

}  // namespace ridgeline
