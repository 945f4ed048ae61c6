#pragma once

// The rows of a kernel method that never needs them all at once.

#include <bit>
#include <map>
#include <ridgeline/engine/linalg/merge.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/kernels/samples.hpp>

namespace ridgeline::detail {

/// Some rows, all with weight.
template <class Samples>
struct KernelRows {
  const Samples& samples;
  const Matrix& targets;
  const Vector& weights;
};

template <class Samples>
struct KernelSource {
  using Use = FunctionRef<void(const KernelRows<Samples>&)>;

  /// Calls its argument on each chunk of this process's rows.
  std::function<void(Use)> feed;
  /// Merges a result with those of the other processes, as `Communicator::combine` does.
  std::function<Matrix(Matrix, Merge)> combine = [](Matrix own, Merge) { return own; };
};

/// `data` must outlive it.
template <class Samples>
KernelSource<Samples> source_of(const Observations<Samples>& data) {
  return {[&data](typename KernelSource<Samples>::Use use) { use({data.samples, data.targets, data.weights}); }};
}

/// A request that `Chunks` and `Shard` serve with a `KernelSource`. It has `fit<Scalar>(source, options)`, and
/// `settings()`, which are the numbers that all ranks must agree on.
template <class Request>
concept KernelRequest = requires { typename Request::ReadsKernelRows; };

/// A number that changes with any bit of a row of one output.
inline std::uint64_t hash_of_row(const KernelRows<Points>& rows, Index i, std::uint64_t seed) {
  std::uint64_t hash = seed;
  const auto add = [&](double number) { hash = Random(hash ^ std::bit_cast<std::uint64_t>(number + 0.0)).bits(); };
  rows.samples[i].for_each([&](Index j, double x) {
    if (x != 0) add(static_cast<double>(j));
    if (x != 0) add(x);
  });
  add(rows.targets(i));
  add(rows.weights[i]);
  return hash;
}

/// A random sample of the distinct rows, in random order: those of least hash. So it depends neither on the rows' order
/// nor on how they are cut into chunks and shards.
class RowSample {
 public:
  RowSample(Index size, std::uint64_t seed) : size_(size), seed_(seed) {}

  void add(const KernelRows<Points>& rows) {
    for (Index i = 0; i < rows.samples.size(); ++i) {
      const auto key = static_cast<double>(hash_of_row(rows, i, seed_) >> 11U);
      if (std::ssize(records_) == size_ && key >= records_.rbegin()->first) continue;
      Record record{key, 0, static_cast<double>(rows.samples.features()), rows.targets(i), rows.weights[i]};
      rows.samples[i].for_each([&](Index j, double x) {
        if (x != 0) record.insert(record.end(), {static_cast<double>(j), x});
      });
      record[1] = static_cast<double>(record.size());
      keep(std::move(record));
    }
  }

  /// That of all processes' rows.
  [[nodiscard]] Observations<Points> take(const KernelSource<Points>& source) {
    Record own;
    for (const auto& [key, record] : records_) own.insert(own.end(), record.begin(), record.end());
    const Matrix all = source.combine(ConstVectorMap(own.data(), std::ssize(own)).transpose(), by_columns);
    for (const double* at = all.data(); at < all.data() + all.size(); at += static_cast<Index>(at[1]))
      keep({at, at + static_cast<Index>(at[1])});
    if (records_.empty()) reject("X is empty: it has no rows with weight");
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
    return {Points::in_best_form(std::move(lines)), std::move(targets), std::move(weights), identity_order(n)};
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
