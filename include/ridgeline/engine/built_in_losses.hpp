#pragma once

#include <type_traits>

// Applies a macro to each of the library's losses. precompiled/designs.cpp compiles their templates once. A loss that
// is not listed works as a user's does, and is compiled by each file that fits it.
// clang-format off
#define RIDGELINE_DETAIL_FOR_EACH_LOSS(APPLY) \
  APPLY(AbsoluteLoss) \
  APPLY(BinomialLoss) \
  APPLY(ExponentialLoss) \
  APPLY(GammaLoss) \
  APPLY(HingeLoss) \
  APPLY(SquaredHingeLoss) \
  APPLY(HuberLoss) \
  APPLY(LogisticLoss) \
  APPLY(NegativeBinomialLoss) \
  APPLY(PoissonLoss) \
  APPLY(ProbitLoss) \
  APPLY(QuantileLoss) \
  APPLY(SoftmaxLoss) \
  APPLY(SparsemaxLoss) \
  APPLY(SquaredLoss) \
  APPLY(SquaredMarginLoss) \
  APPLY(TweedieLoss)
// clang-format on

namespace ridgeline {

#define RIDGELINE_DETAIL_DECLARE(L) struct L;
RIDGELINE_DETAIL_FOR_EACH_LOSS(RIDGELINE_DETAIL_DECLARE)
#undef RIDGELINE_DETAIL_DECLARE

namespace detail {

#define RIDGELINE_DETAIL_IS_SAME(L) , std::is_same<T, L>
template <class T>
inline constexpr bool is_built_in_loss =
    std::disjunction_v<std::false_type RIDGELINE_DETAIL_FOR_EACH_LOSS(RIDGELINE_DETAIL_IS_SAME)>;
#undef RIDGELINE_DETAIL_IS_SAME

}  // namespace detail
}  // namespace ridgeline
