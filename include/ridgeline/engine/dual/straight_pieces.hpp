#pragma once

#include <ridgeline/engine/problem/row_loss.hpp>

namespace ridgeline::detail {

/// A loss that is two straight pieces on each row, perhaps with a parabola between them. With r the score less the
/// `corner`, it is the largest value of  a r - rounding a^2 / 2  over a from `low` to `high`. That
/// covers the hinge, the absolute loss, any quantile's, and Huber's. All are weighted.
struct StraightPieces {
  Eigen::ArrayXd corner;
  Eigen::ArrayXd low;
  Eigen::ArrayXd high;
  Eigen::ArrayXd rounding;

  /// Finds them from the loss's derivatives. Nothing if it has another form.
  static std::optional<StraightPieces> of(const RowLoss& loss, const Vector& weights) {
    if (loss.has_offsets()) {
      std::optional<StraightPieces> pieces = of(loss.without_offsets(), weights);
      for (Index i = 0; pieces && i < weights.size(); ++i) pieces->corner[i] -= loss.offset(i);
      return pieces;
    }
    constexpr double far_score = 1e100;
    const Index n = weights.size();
    const auto slopes_at = [&](const Eigen::ArrayXd& scores) -> Eigen::ArrayXd {
      return flat(loss.derivatives(scores.matrix()));
    };
    // A binary target is -1 or 1, which is also where the margin is 1.
    StraightPieces pieces{loss.targets(), slopes_at(Eigen::ArrayXd::Constant(n, -far_score)),
                          slopes_at(Eigen::ArrayXd::Constant(n, far_score)), Eigen::ArrayXd::Zero(n)};
    const Eigen::ArrayXd range = pieces.high - pieces.low;
    if (!(pieces.low <= 0 && pieces.high >= 0 && range > 0 && range < infinity).all()) return std::nullopt;
    const bool has_kink = loss.properties().smoothness == Smoothness::kinked;
    if (!has_kink) pieces.rounding = flat(loss.curvatures(pieces.corner.matrix())).array().inverse();
    // The derivative never falls, so if it is right at the ends of the middle piece, it is right beyond them. The
    // midpoints tell a parabola from another curve.
    const Eigen::ArrayXd nudge = 4 * epsilon * pieces.corner.abs() + std::numeric_limits<double>::min();
    const auto has_slopes = [&](const Eigen::ArrayXd& slopes, double side) {
      const Eigen::ArrayXd found = slopes_at(pieces.corner + pieces.rounding * slopes + side * nudge);
      return ((found - slopes).abs() <= 1e-6 * range).all();
    };
    const bool fits = loss.value(pieces.corner.matrix()) == 0 && has_slopes(pieces.low, -1) &&
                      has_slopes(pieces.high, 1) &&
                      (has_kink || (has_slopes(pieces.low / 2, 0) && has_slopes(pieces.high / 2, 0)));
    return fits ? std::optional(std::move(pieces)) : std::nullopt;
  }
};

}  // namespace ridgeline::detail
