#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/merge.hpp>

namespace ridgeline::detail {

/// The processes that share a fit's rows. This one is alone. All ranks make the same calls in the same order, and
/// get the same bits.
class Communicator {
 public:
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  /// Merges the ranks' matrices in the order of their ranks. One without rows stands for no data.
  [[nodiscard]] virtual Matrix combine(Matrix own, Merge /*merge*/) const { return own; }

  /// Each rank's number.
  [[nodiscard]] Vector gather(double own) const;

  /// The texts and their numbers of all ranks.
  [[nodiscard]] std::vector<std::pair<std::string, double>> gather(
      const std::vector<std::pair<std::string, double>>& own) const;

  /// The count that all ranks have, leaving out those that give a negative one; negative if all do.
  [[nodiscard]] Index common_count(const char* what, Index own) const;

  /// Throws on all ranks unless they have the same `digest`.
  void agree(const char* what, std::uint64_t digest) const;
};

/// Changes the options of a fit that each of the `ranks` repeats, so that all take the same steps and stop at the same
/// one. `is_wanted` must outlive the fit.
void share_options(const Communicator& ranks, bool allows_threads, FitOptions& options, bool& is_wanted);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/streaming/communicator.ipp>
#endif
