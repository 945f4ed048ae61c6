#pragma once

// The rows of a kernel method that never needs them all at once.

#include <ridgeline/engine/samples.hpp>

namespace ridgeline::detail {

/// Some rows, all with weight.
struct KernelRows {
  const Samples& samples;
  const Matrix& targets;
  const Vector& weights;
};

struct KernelSource {
  using Use = FunctionRef<void(const KernelRows&)>;

  /// Calls its argument on each chunk of this process's rows.
  std::function<void(Use)> feed;
  /// Merges a result with those of the other processes.
  std::function<Matrix(Matrix own, FunctionRef<void(Matrix&, Matrix&)> merge)> combine;
};

/// `data` must outlive it.
KernelSource source_of(const Observations& data);

/// A request that `Chunks` and `Shard` serve with a `KernelSource`. It has `fit<Scalar>(source, options)`, and
/// `settings()`, which are the numbers that all ranks must agree on.
template <class Request>
concept KernelRequest = requires { typename Request::ReadsKernelRows; };

/// A number that changes with any bit of a row of one output.
std::uint64_t hash_of_row(const KernelRows& rows, Index i, std::uint64_t seed);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/processes/kernel_source.ipp>
#endif
