// The solvers, compiled once. Eigen's types depend on the compiler's flags, so this file needs the same ones as the
// files that use it.
#undef RIDGELINE_PRECOMPILED
#include <ridgeline/precompiled.hpp>

namespace ridgeline::detail {

template std::shared_ptr<Design> design_over<DenseDesign>(DenseView, const Vector&, bool, double);
template std::shared_ptr<Design> design_over<MixedDesign>(MixedMatrix, const Vector&, bool, double);
template std::shared_ptr<Design> design_over<SparseDesign>(SparseLines, const Vector&, bool, double);
template struct Solvers<Reach::everything>;
template class ErasedLoss<SquaredLoss>;
template class ErasedLoss<LogisticLoss>;
template class ErasedLoss<SoftmaxLoss>;

}  // namespace ridgeline::detail
