#pragma once

#include <ridgeline/engine/compressed.hpp>

namespace ridgeline::detail {

/// Finds the small groups of sparse columns that nearly repeat each other, as a word and the pair that it mostly occurs
/// in do. A working set changes little between steps, so only the columns that are new to it are looked into.
///
/// L1 fits on text with word pairs need it: they take up to half as long again without.
class SimilarColumns {
 public:
  /// The groups of two or more, as increasing places in `columns`, which are those of the increasing `features`.
  [[nodiscard]] std::vector<Indices> groups(const Compressed& columns, const Indices& features) {
    if (columns.dense) return {};
    const Indices fresh = carry_over(features);
    if (!fresh.empty()) join_similar(columns, fresh);
    std::vector<Indices> members(features.size());
    for (Index j = 0; j < columns.lines(); ++j) {
      if (sizes_[root(j)] > 1) members[root(j)].push_back(j);
    }
    std::erase_if(members, [](const Indices& group) { return group.empty(); });
    return members;
  }

 private:
  /// A column that shares half its rows with another then shows in two of its probed rows 9 times in 10.
  static constexpr Index probes = 6;
  static constexpr Index largest_group = 12;  // solving with its block then costs about as much as reading its columns
  /// Two columns with cosine c have the condition number (1 + c) / (1 - c), which a block removes. From 1/3 on it is 2.
  static constexpr double least_cosine = 1.0 / 3;

  [[nodiscard]] Index root(Index j) const {
    while (parents_[j] != j) j = parents_[j];
    return j;
  }

  [[nodiscard]] bool may_join(Index j, Index k) const {
    return root(j) != root(k) && sizes_[root(j)] + sizes_[root(k)] <= largest_group;
  }

  void join(Index j, Index k) {
    sizes_[root(k)] += sizes_[root(j)];
    parents_[root(j)] = root(k);
  }

  /// Keeps the groups of the features that stay, and returns the places of the others.
  Indices carry_over(const Indices& features) {
    Indices old_roots(features.size());
    for (std::size_t j = 0; j < features.size(); ++j) {
      const Index before = IndexSet(features_).find(features[j]);
      old_roots[j] = before >= 0 ? root(before) : -1;
    }
    Indices first_member(features_.size(), -1);
    features_ = features;
    parents_ = identity_order(std::ssize(features));
    sizes_.assign(features.size(), 1);
    Indices fresh;
    for (Index j = 0; j < std::ssize(features); ++j) {
      if (old_roots[j] < 0) {
        fresh.push_back(j);
      } else if (first_member[old_roots[j]] < 0) {
        first_member[old_roots[j]] = j;
      } else {
        join(j, first_member[old_roots[j]]);
      }
    }
    return fresh;
  }

  /// Calls `f` on a few of the rows where `x` has entries, evenly spread.
  template <class F>
  static void for_probes(const Line& x, const F& f) {
    const Index count = std::min(probes, x.size);
    for (Index probe = 0; probe < count; ++probe) f(x.index[(2 * probe + 1) * x.size / (2 * count)]);
  }

  /// The matrix by rows, with only those filled in that the `fresh` columns probe.
  static Compressed probed_rows(const Compressed& columns, const Indices& fresh) {
    std::vector<char> is_probed(columns.length, 0);
    for (const Index j : fresh) for_probes(columns[j], [&](Index i) { is_probed[i] = 1; });
    return columns.filtered([&](Index i) { return is_probed[i] != 0; }).transposed();
  }

  /// The share of a column's probed rows that another has too estimates their cosine, and names the candidates.
  void join_similar(const Compressed& columns, const Indices& fresh) {
    constexpr int most_products = 16;  // for each column; in fuller data, unrelated columns share the probed rows
    const Compressed rows = probed_rows(columns, fresh);
    Indices hits(columns.lines(), 0);
    Indices seen;
    Vector spread = Vector::Zero(columns.length);
    for (const Index j : fresh) {
      const Line x = columns[j];
      seen.clear();
      for_probes(x, [&](Index i) {
        rows[i].for_each([&](Index k, double) {
          if (hits[k]++ == 0) seen.push_back(k);
        });
      });
      const Index count = std::min(probes, x.size);
      int products = 0;
      for (const Index k : seen) {
        const Index shared = std::exchange(hits[k], 0);
        const Line z = columns[k];
        // The estimated cosine, squared, is at least 1/8: about the square of `least_cosine`.
        const bool is_likely = shared >= std::min<Index>(count, 2) && 5 * z.size >= x.size &&
                               8 * shared * shared * x.size >= count * count * z.size;
        if (!is_likely || products == most_products || !may_join(j, k)) continue;
        if (products++ == 0) x.add_to(1, spread.data());
        if (std::abs(z.dot(spread.data())) >= least_cosine * std::sqrt(x.squared_norm() * z.squared_norm())) join(j, k);
      }
      if (products > 0) x.add_to(-1, spread.data());
    }
  }

  Indices features_;
  Indices parents_;  // a forest over their places
  Indices sizes_;    // of each root's tree
};

}  // namespace ridgeline::detail
