#pragma once

#include <bit>
#include <ridgeline/core/survival.hpp>
#include <ridgeline/engine/line.hpp>
#include <ridgeline/engine/memory.hpp>

namespace ridgeline::detail {

/// Times that differ by less than this are the same, as when one is a difference of ages and the other of dates.
inline double same_time(double time) { return std::isfinite(time) ? 1e-13 * std::abs(time) : 0.0; }

/// Which rows are at risk at each time of an event. Those times are numbered, one stratum after the other.
///
/// A row is at risk over a run of them. A sum over each risk set could be kept by adding rows and taking them out
/// again, but that cancels where hazards differ widely. So each run is cut in two at the time whose number has the most
/// trailing zeros. The halves that start from the same cut and go the same way form a chain, with a node for each time,
/// and a running sum along it only ever adds. Without late entry there is one chain for each stratum.
class RiskSets {
 public:
  using Places = std::vector<std::int32_t>;

  /// `Y` has the columns of a `Survival`.
  explicit RiskSets(const Matrix& Y) : first(Y.rows()), end(Y.rows()) {
    const Index n = Y.rows();
    const std::vector<Key> keys = event_times(Y);
    const auto after = [&](Index i, double time) {
      const Key key{Y(i, stratum_column), time + same_time(time)};
      return static_cast<std::int32_t>(std::ranges::upper_bound(keys, key) - keys.begin());
    };
    parallel_blocks(n, 4096, 100, [&](Range rows) {
      for (Index i = rows.first; i < rows.end(); ++i) {
        end[i] = after(i, Y(i, time_column)) - (Y(i, event_column) > 0 ? 1 : 0);
        first[i] = std::min(after(i, Y(i, entry_column)), end[i]);
      }
    });
    events = positive_entries(Y.col(event_column));
    Matrix list(keys.size(), 2);
    for (Index k = 0; k < list.rows(); ++k) std::tie(list(k, 0), list(k, 1)) = keys[k];
    times = std::make_shared<const Matrix>(std::move(list));
    link_rows();
  }

  std::shared_ptr<const Matrix> times;  ///< the stratum and the time of each
  /// A row has no event at the times from its `first` up to its `end`. If it has one, that is at the time `end`.
  Places first;
  Places end;
  Indices events;  ///< the rows that have one

  /// For each way in which a row can be linked, its node there; or the last, which leads nowhere.
  std::vector<Places> links;
  /// The sum that each node adds to: for time k of m, sum k is over its events and sum m + k over the other rows.
  Places sum_of;
  /// 1 if all that is linked to the next node counts for this one too, and else 0.
  std::vector<std::uint8_t> continues;

  [[nodiscard]] Index count() const { return times->rows(); }
  [[nodiscard]] Index nodes() const { return std::ssize(sum_of); }
  [[nodiscard]] bool starts_stratum(Index k) const { return k == 0 || (*times)(k, 0) != (*times)(k - 1, 0); }

  /// With the last one, which leads nowhere.
  [[nodiscard]] Vector at_all_nodes(double value) const {
    Vector all = large_vector(nodes() + 1);
    all.setConstant(value);
    return all;
  }

  /// The largest of the rows' `values` at each node, and in each sum.
  [[nodiscard]] std::array<Vector, 2> largest(const Vector& values) const {
    Vector tops = at_all_nodes(-infinity);
    Vector peaks = Vector::Constant(2 * count(), -infinity);
    for (const Places& way : links) {
      for (Index i = 0; i < values.size(); ++i) tops[way[i]] = std::max(tops[way[i]], values[i]);
    }
    for (Index j = nodes() - 1; j >= 0; --j) {
      if (continues[j] > 0) tops[j] = std::max(tops[j], tops[j + 1]);
      peaks[sum_of[j]] = std::max(peaks[sum_of[j]], tops[j]);
    }
    return {std::move(tops), std::move(peaks)};
  }

 private:
  using Key = std::pair<double, double>;

  static std::vector<Key> event_times(const Matrix& Y) {
    std::vector<Key> keys;
    // Most repeats are caught by a small cache, so that tied times need no long sort.
    constexpr unsigned bits = 15;
    std::vector<Key> recent(std::min<Index>(Y.rows(), 1U << bits), Key{infinity, infinity});
    for (const Index i : positive_entries(Y.col(event_column))) {
      const Key key{Y(i, stratum_column), Y(i, time_column)};
      Key& slot =
          recent[(std::bit_cast<std::uint64_t>(key.second) * 0x9E3779B97F4A7C15U >> (64U - bits)) % recent.size()];
      if (std::exchange(slot, key) != key) keys.push_back(key);
    }
    std::sort(keys.begin(), keys.end());
    std::size_t kept = 0;
    for (const Key& key : keys) {
      if (kept == 0 || keys[kept - 1].first != key.first ||
          keys[kept - 1].second + same_time(keys[kept - 1].second) < key.second)
        keys[kept++] = key;
    }
    keys.resize(kept);
    return keys;
  }

  /// The first time of the later half of a row's run.
  [[nodiscard]] std::int32_t cut_of(Index i) const {
    const auto low = static_cast<std::uint32_t>(first[i]);
    const auto high = static_cast<std::uint32_t>(end[i] - 1);
    return static_cast<std::int32_t>(low == high || starts_stratum(low) ? low
                                                                        : high & ~(std::bit_floor(low ^ high) - 1));
  }

  void link_rows() {
    const auto m = static_cast<std::int32_t>(count());
    const Index n = std::ssize(first);
    // For each cut, the lengths of its chains to later times and to earlier ones; and then their first nodes.
    std::vector<std::array<std::int32_t, 2>> chains(m);
    for (Index i = 0; i < n; ++i) {
      if (first[i] == end[i]) continue;
      const std::int32_t cut = cut_of(i);
      chains[cut] = {std::max(chains[cut][0], end[i] - cut), std::max(chains[cut][1], cut - first[i])};
    }
    const bool has_halves = std::ranges::any_of(chains, [](const auto& lengths) { return lengths[1] > 0; });
    sum_of.resize(m);
    std::iota(sum_of.begin(), sum_of.end(), 0);
    continues.resize(m);
    for (std::int32_t cut = 0; cut < m; ++cut) {
      for (const int way : {0, 1}) {
        const std::int32_t length = std::exchange(chains[cut][way], static_cast<std::int32_t>(nodes()));
        for (std::int32_t step = 0; step < length; ++step) {
          sum_of.push_back(m + (way == 0 ? cut + step : cut - 1 - step));
          continues.push_back(step + 1 < length ? 1 : 0);
        }
      }
    }

    links.assign(has_halves ? 3 : 2, Places(n, static_cast<std::int32_t>(nodes())));
    for (const Index i : events) links[0][i] = end[i];
    for (Index i = 0; i < n; ++i) {
      if (first[i] == end[i]) continue;
      const std::int32_t cut = cut_of(i);
      links[1][i] = chains[cut][0] + end[i] - 1 - cut;
      if (cut > first[i]) links[2][i] = chains[cut][1] + cut - 1 - first[i];
    }
  }
};

}  // namespace ridgeline::detail
