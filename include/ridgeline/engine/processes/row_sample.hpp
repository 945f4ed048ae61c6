#pragma once

#include <map>
#include <ridgeline/engine/kernel_source.hpp>
#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/engine/linalg/merge.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

/// A random sample of the distinct rows, in random order: those of least hash. So it depends neither on the rows' order
/// nor on how they are cut into chunks and shards.
class RowSample {
 public:
  RowSample(Index size, std::uint64_t seed) : size_(size), seed_(seed) {}

  /// `ranks` may give each row a number in [0, 1), so that the lowest come first; or 1, to pass it over.
  void add(const KernelRows& rows, const Vector& ranks = {}) {
    for (Index i = 0; i < rows.samples.size(); ++i) {
      if (ranks.size() > 0 && ranks[i] >= 1) continue;
      const std::uint64_t hash = hash_of_row(rows, i, seed_);
      const double key = ranks.size() > 0 ? std::floor(0x1p20 * ranks[i]) * 0x1p32 + static_cast<double>(hash >> 32U)
                                          : static_cast<double>(hash >> 11U);
      if (std::ssize(records_) == size_ && key >= records_.rbegin()->first) continue;
      Record record{key, 0, static_cast<double>(rows.samples.features()), rows.targets(i), rows.weights[i]};
      rows.samples.points()[i].for_each([&](Index j, double x) {
        if (x != 0) record.insert(record.end(), {static_cast<double>(j), x});
      });
      record[1] = static_cast<double>(record.size());
      keep(std::move(record));
    }
  }

  /// That of all processes' rows. It may be empty.
  [[nodiscard]] Observations take(const KernelSource& source) {
    Record own;
    for (const auto& [key, record] : records_) own.insert(own.end(), record.begin(), record.end());
    const Matrix all = source.combine(ConstVectorMap(own.data(), std::ssize(own)).transpose(), by_columns);
    for (const double* at = all.data(); at < all.data() + all.size(); at += static_cast<Index>(at[1]))
      keep({at, at + static_cast<Index>(at[1])});
    if (records_.empty()) return {};
    const Index n = std::ssize(records_);
    Compressed lines{.length = static_cast<Index>(records_.begin()->second[2])};
    Matrix targets(n, 1);
    Vector weights(n);
    for (const auto& [key, record] : records_) {
      targets(lines.lines()) = record[3];
      weights[lines.lines()] = record[4];
      for (std::size_t at = 5; at < record.size(); at += 2) lines.push(static_cast<Index>(record[at]), record[at + 1]);
      lines.end_line();
    }
    return {Samples(std::move(lines), epsilon), std::move(targets), std::move(weights), identity_order(n)};
  }

 private:
  /// The key, this list's length, the number of features, the target, the weight, and each nonzero's place and value.
  using Record = std::vector<double>;

  void keep(Record record) {
    const double key = record[0];
    records_.try_emplace(key, std::move(record));
    if (std::ssize(records_) > size_) records_.erase(std::prev(records_.end()));
  }

  Index size_;
  std::uint64_t seed_;
  std::map<double, Record> records_;
};

/// Up to `size` of the numbers below `n`, in random order.
inline Indices random_rows(Index n, Index size, std::uint64_t seed) {
  Indices order = identity_order(n);
  Random(seed).shuffle(order.data(), n);
  order.resize(std::min(n, size));
  return order;
}

}  // namespace ridgeline::detail
