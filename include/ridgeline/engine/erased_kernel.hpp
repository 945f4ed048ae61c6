#pragma once

#include <ridgeline/core/bounds.hpp>
#include <ridgeline/core/from_data.hpp>
#include <ridgeline/engine/samples.hpp>

namespace ridgeline::detail {

class KernelTerm;
using SharedTerm = std::shared_ptr<const KernelTerm>;

/// A kernel with its type erased, for one type of sample. It owns a copy of the user's struct, and a tree of terms that
/// refer to it. So tuning changes that copy, which a model then gives back.
class ErasedKernel {
 public:
  using Copy = ErasedKernel (*)(const void* settings);

  ErasedKernel() = default;
  ErasedKernel(std::shared_ptr<void> settings, SharedTerm term, Copy copy)
      : settings_(std::move(settings)), term_(std::move(term)), copy_(copy) {}
  ErasedKernel(const ErasedKernel& other)
      : ErasedKernel(other.settings_ ? other.copy_(other.settings_.get()) : ErasedKernel()) {}
  ErasedKernel(ErasedKernel&&) = default;
  ErasedKernel& operator=(const ErasedKernel& other) { return *this = ErasedKernel(other); }
  ErasedKernel& operator=(ErasedKernel&&) = default;

  [[nodiscard]] const SharedTerm& term() const { return term_; }
  const KernelTerm* operator->() const { return term_.get(); }

  /// Only for the type that it was made from.
  template <class Kernel>
  [[nodiscard]] const Kernel& as() const {
    return *static_cast<const Kernel*>(settings_.get());
  }

  /// Rejects settings that are wrong, or do not suit that many features.
  void check(Index features) const;

  /// Whether it can meet a single row without allocating.
  [[nodiscard]] bool works_in_place() const;

  /// Between two sets of one sample.
  [[nodiscard]] double value(const Samples& x, const Samples& z) const;

 private:
  std::shared_ptr<void> settings_;
  SharedTerm term_;
  Copy copy_ = nullptr;
};

/// The values of a function that needs the user's types.
using PairFunction = std::function<Matrix(const SamplePairs&)>;

/// Such a function as it stands, and times a parameter.
SharedTerm function_term(PairFunction function);
SharedTerm scaled_term(PairFunction function, FromData<double>& variance, const Bounds& bounds);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/erased_kernel.ipp>
#endif
