#pragma once

#include <ridgeline/engine/line.hpp>

namespace ridgeline::detail {

/// A line's `dot` and `add_to`, each of which loads half of another dense line into the cache as it goes. For rows in
/// random order that keeps the memory busy; asking for a whole row at once stalls instead.
/// It works in runs of `run` entries: by default, two cache lines.
template <Index run = 16>
struct ReadAhead {
  /// As long as the lines in use, or null.
  const double* next = nullptr;

  [[nodiscard]] double dot(const Line& line, const double* v) const {
    if (line.index != nullptr || line.size < least) return line.dot(v);
    Run sums = Run::Zero();
    const Index done = for_runs(line, 0, [&](Index e) { sums += Run::Map(line.value + e) * Run::Map(v + e); });
    double sum = sums.sum();
    for (Index e = done; e < line.size; ++e) sum += line.value[e] * v[e];
    return sum;
  }

  void add_to(const Line& line, double factor, double* out) const {
    if (line.index != nullptr || line.size < least) return line.add_to(factor, out);
    const Index done =
        for_runs(line, line.size / 2, [&](Index e) { Run::Map(out + e) += factor * Run::Map(line.value + e); });
    for (Index e = done; e < line.size; ++e) out[e] += factor * line.value[e];
  }

 private:
  static constexpr Index least = 64;  // `Line::prefetch` covers a shorter line
  using Run = Eigen::Array<double, run, 1>;

  /// Calls `f` at the start of each whole run, and returns where they end.
  template <class F>
  [[nodiscard]] Index for_runs(const Line& line, Index first_loaded, const F& f) const {
    const double* loaded = (next != nullptr ? next : line.value) + first_loaded;
    Index e = 0;
    for (; e + run <= line.size; e += run) {
      prefetch_address(loaded + e / 2);
      f(e);
    }
    return e;
  }
};

}  // namespace ridgeline::detail
