#pragma once

#include <ridgeline/core/inputs.hpp>
#include <ridgeline/engine/index_set.hpp>

namespace ridgeline {

/// An `Eigen::VectorXd` that can also be made from a vector or a list of any numbers, or of bools.
class Numbers : public Eigen::VectorXd {
 public:
  Numbers() = default;
  Numbers(std::initializer_list<double> values) : Numbers(std::span(values.begin(), values.size())) {}

  template <Targets List>
  Numbers(const List& values) {
    if constexpr (detail::Dense<List>) {
      if (values.rows() > 1 && values.cols() > 1)
        detail::reject("a list of numbers is needed, but this is ", values.rows(), " x ", values.cols());
    }
    const auto plain = [&]() -> decltype(auto) {
      if constexpr (detail::Dense<List>)
        return values.eval();
      else
        return (values);
    };
    const auto& list = plain();
    resize(static_cast<Eigen::Index>(list.size()));
    for (Eigen::Index i = 0; i < size(); ++i) {
      if constexpr (detail::Dense<List>)
        (*this)[i] = static_cast<double>(list(i));
      else
        (*this)[i] = static_cast<double>(list[i]);
    }
  }
};

/// The y of `CoxLoss`: for how long each row was followed, and whether its event came.
///
///     ridgeline::Survival y{.time = days, .event = died};
struct Survival {
  Numbers time{};
  /// 1 if the event came at that time, and 0 if it had not come by then.
  Numbers event{};
  /// The time after which a row was first at risk. Empty if all were from the start.
  Numbers entry{};
  /// Any number for each row. Rows with the same one share a baseline hazard. Empty if all do.
  Numbers strata{};

  [[nodiscard]] Eigen::Index rows() const { return time.size(); }
  [[nodiscard]] Survival take_rows(const std::vector<Eigen::Index>& rows) const;
};

namespace detail {

/// The columns of a `Survival` as a problem holds it.
enum SurvivalColumn : std::uint8_t { time_column, event_column, entry_column, stratum_column, survival_columns };

/// `y`, checked. Without entries, they are minus infinity.
Matrix checked_targets(const Survival& y, Index rows);

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inputs/survival.ipp>
#endif
