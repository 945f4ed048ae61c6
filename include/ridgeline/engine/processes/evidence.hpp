#pragma once

#include <ridgeline/engine/kernels/kernel_factor.hpp>

namespace ridgeline::detail {

struct EvidenceSlope {
  double value;
  Vector gradient;  ///< by the logarithms of the kernel's parameters, and last of the noise
  double rounding;  ///< of the value, roughly
};

/// The derivatives of  tr(W K) / 2  by the logarithms of the kernel's parameters, for a symmetric W that is held
/// constant. Neither W nor a derivative of K is ever stored: `tile_of(rows, cols)` forms each tile as it is used.
inline Vector weighted_kernel_slopes(const ErasedKernel& kernel, Index parameters, const Samples& samples,
                                     FunctionRef<Matrix(Range, Range)> tile_of) {
  const Index n = samples.size();
  const Index across = (n + inverse_tile - 1) / inverse_tile;
  Matrix sums = Matrix::Zero(parameters, across * (across + 1) / 2);
  for_lower_tiles(n, inverse_tile, [&](Index tile, Range rows, Range cols) {
    Matrix W = tile_of(rows, cols);
    if (rows.first == cols.first) W *= 0.5;  // the others stand for their mirror images too
    double* gradient = sums.data() + tile * parameters;
    kernel->differentiate({samples, rows, samples, cols}, W, gradient);
  });
  return sums.rowwise().sum();
}

/// The log evidence of a Gaussian process and its gradient, which is  tr(W dK) / 2  for W = alpha alpha' - K^-1, summed
/// over the outputs. `factor` holds K plus the noise, where the diagonal of K is stretched by `1 + nugget`; it is used
/// up. The targets have their prior mean taken off.
inline EvidenceSlope differentiate_evidence(const ErasedKernel& kernel, Index parameters, double noise, double nugget,
                                            const Observations& data, KernelFactor& factor) {
  const Matrix alpha = factor.solve(data.targets);
  const Range outputs{0, alpha.cols()};
  const double value = factor.log_density(data.targets, alpha);
  invert_factor(factor.lower);
  Vector gradient(parameters + 1);
  gradient.head(parameters) = weighted_kernel_slopes(kernel, parameters, data.samples, [&](Range rows, Range cols) {
    Matrix W = -static_cast<double>(outputs.size) * tile_of_inverse(factor.lower, rows, cols);
    add_product(W.data(), W.rows(), 1, panel(alpha, rows, outputs), panel(alpha, cols, outputs));
    if (rows.first == cols.first) W.diagonal() *= 1 + nugget;
    return W;
  });
  const Vector squares = alpha.rowwise().squaredNorm();
  const Vector inverse = static_cast<double>(outputs.size) * diagonal_of_inverse(factor.lower);
  gradient[parameters] = (squares - inverse).dot(row_noises(noise, data.weights)) / 2;
  const double size = (squares + inverse).dot(factor.diagonal);
  return {value, gradient, epsilon * size / std::sqrt(static_cast<double>(data.size()))};
}

}  // namespace ridgeline::detail
