#pragma once

#include <ridgeline/engine/problem/hessian.hpp>

namespace ridgeline::detail {

/// The parameters `x` of all outputs, each times the weight of its column.
inline Vector scaled_by_column(Vector x, const Vector& weights) {
  for (Index at = 0; at < x.size(); at += weights.size()) x.segment(at, weights.size()).array() *= weights.array();
  return x;
}

/// What a few passes can tell of a Hessian that is not factored: its diagonal, and the inverse of one small block. The
/// preconditioners and the error bound of conjugate gradients are built from it.
///
/// Features in large units have next to no penalty, which lets two of them, such as a start and an end time, hide their
/// difference from conjugate gradients. So the block holds the largest such features, and the intercepts.
struct HessianSketch {
  HessianSketch(const CurvedRows& rows, const Vector& l2) {
    const StandardizedMatrix& design = rows.matrix();
    const Matrix sums = rows.reduce(by_sum, [](const Design& chunk, const Curvature& curvature) {
      const Vector h = curvature.mean_diagonal();
      return with_last(chunk.gram_diagonal(h), h.sum());
    });
    diagonal = ConstVectorMap(sums.data(), design.cols());
    mean_curvature = sums(design.cols());
    const Indices features = barely_penalized(design, l2);
    if (!features.empty()) block_inverse = Hessian(rows, l2, features).inverse();
    if (block_inverse) block = parameter_places(design, rows.outputs(), features);
  }

  Vector diagonal;        ///< of the loss alone, as the mean over the outputs
  double mean_curvature;  ///< of a row
  Indices block;          ///< the places of its parameters; empty if there is no inverse
  std::optional<Inverse> block_inverse;

 private:
  [[nodiscard]] Indices barely_penalized(const StandardizedMatrix& design, const Vector& l2) const {
    constexpr Index most = 64;           // their Gram matrix costs a few passes
    constexpr double negligible = 1e-8;  // a penalty, relative to the loss's curvature
    Indices features;
    for (Index j = 0; j < design.features(); ++j) {
      if (l2[j] < negligible * diagonal[j] && design.spread()[j] > 0) features.push_back(j);
    }
    std::ranges::sort(features, {}, [&](Index j) { return std::pair(-design.spread()[j], j); });
    if (std::ssize(features) > most) {  // Those that are no larger than all the rest are not worth it.
      const double usual = 8 * design.spread()[features[most]];
      features.erase(std::ranges::find_if(features, [&](Index j) { return design.spread()[j] <= usual; }),
                     features.end());
    }
    std::sort(features.begin(), features.end());
    return features;
  }
};

}  // namespace ridgeline::detail
