#pragma once

#include <ridgeline/kernels/kernel_factor.hpp>

namespace ridgeline::detail {

struct EvidenceSlope {
  double value;
  Vector gradient;  ///< by the logarithms of the kernel's parameters, and last of the noise
  double rounding;  ///< of the value, roughly
};

/// The log evidence of a Gaussian process and its gradient, which is  tr(W dK) / 2  for W = alpha alpha' - K^-1.
/// Neither W nor a derivative of K is ever stored: each tile is used as it is formed. `factor` holds K plus the noise,
/// where the diagonal of K is stretched by `1 + nugget`; it is used up. The targets have their prior mean taken off.
template <class Kernel, class Samples>
EvidenceSlope differentiate_evidence(const Kernel& kernel, Index parameters, double noise, double nugget,
                                     const Observations<Samples>& data, KernelFactor& factor) {
  const Index n = data.size();
  const Matrix alpha = factor.solve(data.targets);
  const double value = factor.log_density(data.targets, alpha);
  invert_factor(factor.lower);
  const Index across = (n + inverse_tile - 1) / inverse_tile;
  Matrix sums = Matrix::Zero(parameters + 2, across * (across + 1) / 2);
  for_lower_tiles(n, inverse_tile, [&](Index tile, Range rows, Range cols) {
    Matrix W = tile_of_inverse(factor.lower, rows, cols);
    const bool on_diagonal = rows.first == cols.first;
    for (Index i = 0; on_diagonal && i < rows.size; ++i) {
      const Index row = rows.first + i;
      sums(parameters, tile) += (alpha(row) * alpha(row) - W(i, i)) * noise / data.weights[row] / 2;
      sums(parameters + 1, tile) += (alpha(row) * alpha(row) + W(i, i)) * factor.diagonal[row];
    }
    const double share = on_diagonal ? 0.5 : 1.0;  // the others stand for their mirror images too
    for (Index k = 0; k < cols.size; ++k) {
      W.col(k) = share * (alpha(cols.first + k) * alpha.col(0).segment(rows.first, rows.size) - W.col(k));
      if (on_diagonal) W(k, k) *= 1 + nugget;
    }
    double* gradient = &sums(0, tile);
    KernelRules<Kernel>::differentiate(kernel, Pairs<Samples>{data.samples, rows, data.samples, cols}, W, gradient);
  });
  const Vector total = sums.rowwise().sum();
  return {value, total.head(parameters + 1), epsilon * total[parameters + 1] / std::sqrt(static_cast<double>(n))};
}

}  // namespace ridgeline::detail
