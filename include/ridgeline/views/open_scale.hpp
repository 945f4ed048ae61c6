#pragma once

#include <ridgeline/engine/loss_scale.hpp>
#include <ridgeline/views/erased_loss.hpp>

namespace ridgeline::detail {

/// The loss with its scale given.
template <class L>
L at_scale(L loss, [[maybe_unused]] double scale) {
  if constexpr (HasScale<L>) loss.*ScaleOf<L>::setting = scale;
  return loss;
}

/// Empty unless the loss has a scale that is left out.
template <class L>
std::optional<OpenScale> open_scale([[maybe_unused]] const L& loss) {
  if constexpr (HasScale<L>) {
    if (!(loss.*ScaleOf<L>::setting).is_given)
      return OpenScale{ScaleOf<L>::rule(), [loss](double scale) { return erased_loss(at_scale(loss, scale)); }};
  }
  return std::nullopt;
}

}  // namespace ridgeline::detail
