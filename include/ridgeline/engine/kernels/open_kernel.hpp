#pragma once

#include <ridgeline/core/report.hpp>
#include <ridgeline/engine/erased_kernel.hpp>
#include <ridgeline/engine/kernels/kernel_term.hpp>
#include <ridgeline/engine/kernels/typical_lengths.hpp>

namespace ridgeline::detail {

inline bool is_unbounded(const Bounds& bounds) {
  return !bounds.is_fixed() && bounds.lower() == 0 && bounds.upper() == infinity;
}

/// Settles a kernel for one fit, and tells which of its parameters that fit is to choose. If its lengths are given, and
/// so is the model's noise, the model is the textbook's, and what else is left out is assumed. Otherwise it is *open*,
/// and all that is left out is estimated.
class OpenKernel {
 public:
  /// With `tune`, the given parameters are free too. The kernel must outlive this object.
  OpenKernel(ErasedKernel& kernel, const Samples& samples, const Vector& weights, bool lacks_noise, bool tune)
      : parameters_(kernel->parameters(samples.features())) {
    const auto lacks_length = [](const Parameter& one) {
      return !one.is_given && one.role != Role::amplitude && one.role != Role::offset;
    };
    lacks_length_ = std::ranges::any_of(parameters_.list, lacks_length);
    is_open_ = lacks_noise || lacks_length_;
    const LengthScale lengths = lacks_length_ ? typical_lengths(samples, weights) : LengthScale(1.0);
    parameters_ = {.features = samples.features(), .first_lengths = &lengths};
    kernel->describe(parameters_);
    parameters_.first_lengths = nullptr;
    for (Parameter& one : parameters_.list) {
      if (!tune && (one.is_given || !is_open_)) one.bounds = Bounds::fixed();
      // On a straight line the evidence rises with the length until the kernel matrix is singular.
      constexpr double longest = 100;  // times the typical one
      if (!tune && one.role == Role::length && is_unbounded(one.bounds)) one.bounds = {0, longest * *one.value};
    }
    constexpr Index rows_per_length = 5;  // with fewer, free lengths would fit the noise
    if (samples.features() > std::min(most_free_lengths, samples.size() / rows_per_length)) tie_lengths();
  }

  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] bool lacks_length() const { return lacks_length_; }
  /// Those that are not to be chosen have fixed bounds.
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }

  /// The values now of all that was left out or free, which came from this `source` if they were free.
  [[nodiscard]] std::vector<UsedSetting> settings(const std::string& source) const {
    std::vector<UsedSetting> used;
    for (const Parameter& one : parameters_.list) {
      const bool is_free = !one.bounds.is_fixed() || one.leader >= 0;
      if (one.is_given && !is_free) continue;
      if (one.feature <= 0)
        used.push_back({.name = one.name.substr(0, one.name.find('[')), .source = is_free ? source : "assumed"});
      used.back().values.push_back(*one.value);
    }
    return used;
  }

 private:
  void tie_lengths() {
    for (Index at = 0; at < std::ssize(parameters_.list); ++at) {
      Parameter& one = parameters_.list[at];
      if (one.is_given || one.feature <= 0) continue;
      one.leader = at - one.feature;
      one.bounds = Bounds::fixed();
    }
  }

  Parameters parameters_;
  bool lacks_length_ = false;
  bool is_open_ = false;
};

}  // namespace ridgeline::detail
