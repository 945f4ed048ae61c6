#pragma once

#include <numeric>
#include <ridgeline/linalg/cholesky.hpp>
#include <ridgeline/linalg/compressed.hpp>

namespace ridgeline::detail {

/// For each sparse column, the first of a small group of columns that nearly repeat each other, as a word and the pair
/// that it mostly occurs in do. The shorter of two such columns lies mostly within the longer, so a few of its rows
/// name the candidates.
template <OnDemand = {}>
Indices group_similar(const Compressed& columns) {
  constexpr Index probes = 4;
  constexpr Index largest_group = 12;
  constexpr int most_products = 16;      // for each column; in fuller data, unrelated columns share the probed rows
  constexpr double least_cosine = 0.45;  // which a column reaches with at most 5 times its entries
  Indices group = identity_order(columns.lines());
  if (columns.dense) return group;
  Indices sizes(group.size(), 1);
  const auto root = [&](Index j) {
    while (group[j] != j) j = group[j];
    return j;
  };
  const Compressed rows = columns.transposed();
  Indices seen;
  for (Index j = 0; j < columns.lines(); ++j) {
    const Line x = columns[j];
    const Index count = std::min(probes, x.size);
    if (count == 0) continue;
    seen.clear();
    int products_left = most_products;
    for (Index probe = 0; probe < count; ++probe) {
      rows[x.index[probe * x.size / count]].for_each([&](Index k, double) {
        if (k != j && columns[k].size >= x.size && columns[k].size <= 5 * x.size) seen.push_back(k);
      });
    }
    std::sort(seen.begin(), seen.end());
    for (Index at = 0, needed = std::min<Index>(count, 3); at + needed <= std::ssize(seen); ++at) {
      const Index k = seen[at];
      if (seen[at + needed - 1] != k || root(j) == root(k) || sizes[root(j)] + sizes[root(k)] > largest_group) continue;
      if (products_left-- == 0) break;
      if (std::abs(line_product(x, columns[k])) <
          least_cosine * std::sqrt(x.squared_norm() * columns[k].squared_norm()))
        continue;
      sizes[root(k)] += sizes[root(j)];
      group[root(j)] = root(k);
    }
  }
  for (Index j = 0; j < columns.lines(); ++j) group[j] = root(j);
  return group;
}

/// The Hessian  A' A - follows links' + diag(l2)  of some coordinates of a single output, for conjugate gradients. The
/// threads share its products, and each group of similar columns is preconditioned by its own block.
template <OnDemand = {}>
class SupportSystem {
 public:
  SupportSystem(Compressed A, Vector links, Vector follows, Vector l2, Vector diagonal, const Indices& groups)
      : A_(std::move(A)),
        links_(std::move(links)),
        follows_(std::move(follows)),
        l2_(std::move(l2)),
        diagonal_(std::move(diagonal)) {
    constexpr double lift = 1e-4;  // equal columns make a block singular
    Indices order = identity_order(std::ssize(groups));
    std::sort(order.begin(), order.end(),
              [&](Index a, Index b) { return std::pair(groups[a], a) < std::pair(groups[b], b); });
    for (auto first = order.begin(), last = first; first != order.end(); first = last) {
      last = std::find_if(first, order.end(), [&](Index j) { return groups[j] != groups[*first]; });
      if (last - first < 2) continue;
      Block block{{first, last}, Matrix(last - first, last - first)};
      for (Index j = 0; j < last - first; ++j) {
        block.lower(j, j) = (1 + lift) * diagonal_[first[j]];
        for (Index i = j + 1; i < last - first; ++i) {
          block.lower(i, j) = line_product(A_[first[i]], A_[first[j]]) - follows_[first[i]] * links_[first[j]];
        }
      }
      if (factor_cholesky(block.lower)) blocks_.push_back(std::move(block));
    }
  }

  [[nodiscard]] Vector times(const Vector& v) const {
    Vector image = to_vector(A_.times(A_.combined(to_matrix(v, v.size()))));
    add_scaled(image, -dot(links_, v), follows_);
    add_scaled(image, 1, product(l2_, v));
    return image;
  }

  [[nodiscard]] Vector precondition(const Vector& r) const {
    Vector z = r;
    for (Index j = 0; j < z.size(); ++j) z[j] /= diagonal_[j];
    for (const Block& block : blocks_) {
      Vector part = gather(r, block.members);
      solve_cholesky(block.lower, part);
      for (Index i = 0; i < part.size(); ++i) z[block.members[i]] = part[i];
    }
    return z;
  }

 private:
  struct Block {
    Indices members;
    Matrix lower;
  };

  Compressed A_;
  Vector links_;
  Vector follows_;
  Vector l2_;
  Vector diagonal_;
  std::vector<Block> blocks_;
};

}  // namespace ridgeline::detail
