#pragma once

// Declares that the solvers are compiled elsewhere: in precompiled.cpp, which the CMake target ridgeline::precompiled
// adds to a program. With RIDGELINE_PRECOMPILED defined, ridgeline.hpp includes this.

#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/losses/softmax_loss.hpp>
#include <ridgeline/regression/elastic_net.hpp>
#include <ridgeline/solvers/lasso.hpp>
#include <ridgeline/solvers/rare_features.hpp>
#include <ridgeline/solvers/squares.hpp>
#include <ridgeline/solvers/svm.hpp>

#ifndef RIDGELINE_EXTERN
#define RIDGELINE_EXTERN extern
#endif

namespace ridgeline::detail {

RIDGELINE_EXTERN template class DenseDesign<>;
RIDGELINE_EXTERN template class SparseDesign<>;
RIDGELINE_EXTERN template class ProximalNewton<>;
RIDGELINE_EXTERN template class LassoSolver<>;
RIDGELINE_EXTERN template class SVMSolver<>;
RIDGELINE_EXTERN template class BoundLoss<SquaredLoss>;
RIDGELINE_EXTERN template class BoundLoss<LogisticLoss>;
RIDGELINE_EXTERN template class BoundLoss<SoftmaxLoss>;

RIDGELINE_EXTERN template Solution solve_squares<false>(Design&, const Matrix&, double, const Auto&, const FitOptions&,
                                                        double);
RIDGELINE_EXTERN template Solution solve_squares<true>(Design&, const Matrix&, double, const Auto&, const FitOptions&,
                                                       double);
RIDGELINE_EXTERN template Solution solve_elastic_net<false>(Design&, const Matrix&, const PenaltyWeights&, const Auto&,
                                                            const FitOptions&);
RIDGELINE_EXTERN template Solution solve_elastic_net<true>(Design&, const Matrix&, const PenaltyWeights&, const Auto&,
                                                           const FitOptions&);
RIDGELINE_EXTERN template Solution solve_auto<>(Design&, const RowLoss&, const PenaltyWeights&, const Auto&, Matrix,
                                                const IterationCallback&);
RIDGELINE_EXTERN template Solution solve_risk<>(Frame&, Risk&, const NullFit&, const PenaltyWeights&, const Auto&,
                                                Matrix, const IterationCallback&);
RIDGELINE_EXTERN template std::optional<Solution> solve_without_rare<>(const Design&, const RowLoss&,
                                                                       const PenaltyWeights&, const Auto&,
                                                                       const Matrix&, const IterationCallback&);
RIDGELINE_EXTERN template std::optional<Solution> try_dual<DualLoss::logistic>(const Design&, Vector, double,
                                                                               const Auto&, const FitOptions&, double);
RIDGELINE_EXTERN template bool settle<>(const Risk&, const Indices&, Vector&, Matrix&);
RIDGELINE_EXTERN template bool factor_cholesky<>(Matrix&);
RIDGELINE_EXTERN template void absorb_vectors<>(Matrix&, Matrix&);
RIDGELINE_EXTERN template Matrix triangular_root<>(Index, Index, FillBlock);
RIDGELINE_EXTERN template Matrix sum_outer_products<>(Index, Index, Precision, FillBlock);

}  // namespace ridgeline::detail
