#pragma once

#include <ridgeline/engine/additive/layout.hpp>
#include <ridgeline/engine/additive/stage.hpp>

namespace ridgeline::detail {

/// Decides which curves get more knots.
class KnotGrowth {
 public:
  struct Change {
    std::vector<double> lambdas;  ///< to start each block from, or zero for a fresh start
    bool grows;
  };

  /// Changes the layout after a stage has been fitted. Nothing if it stays as it is.
  std::optional<Change> next(const AdditiveStage& stage, AdditiveLayout& layout) {
    const RestrictedLikelihood& restricted = stage.restricted;
    // In a very skewed column, more knots let the long tail set the penalty, and the fit gets worse.
    constexpr double clearly = 10;  // in units of the AIC
    const double worsening =
        2 * ((stage.fit.loss() - loss_) / restricted.dispersion() + restricted.freedoms().sum() - freedom_);
    if (!grown_.empty() && worsening > clearly) {
      for (const Index c : std::exchange(grown_, {})) layout.shrink_for_good(c);
      return Change{lambdas_, false};
    }
    loss_ = stage.fit.loss();
    freedom_ = restricted.freedoms().sum();
    lambdas_.clear();
    for (const PenaltyBlock& block : restricted.blocks) lambdas_.push_back(block.lambda());
    Change change{lambdas_, true};
    grown_ = short_of_knots(stage, layout, change.lambdas);
    for (const Index c : grown_) layout.grow(c);
    return grown_.empty() ? std::nullopt : std::optional(change);
  }

 private:
  static Indices short_of_knots(const AdditiveStage& stage, const AdditiveLayout& layout,
                                std::vector<double>& lambdas) {
    constexpr double most_used = 0.6;  // of its knots; beyond that, more would change a curve
    const Vector& freedoms = stage.restricted.freedoms();
    Indices growing;
    std::vector<std::array<Index, 2>> others;  // curves that could, with their blocks
    for (Index c = 0; c < stage.parameters.curves(); ++c) {
      const std::optional<Index> block = stage.block_of_curve(c);
      if (!block || !layout.can_grow(c)) continue;
      const auto knots = static_cast<double>(stage.basis.curves[c].spline.count());
      1 + freedoms[*block] > most_used* knots ? growing.push_back(c) : others.push_back({c, *block});
    }
    if (!growing.empty() || others.empty()) return growing;
    // A curve that cannot follow a fast wave takes it for noise, and so uses little of its basis.
    const std::vector<Vector> residuals = stage.residuals_by_cell();
    for (const auto [c, block] : others) {
      if (!shows_pattern(residuals[c], 1 + freedoms[block])) continue;
      growing.push_back(c);
      lambdas[block] = 0;
    }
    return growing;
  }

  /// Whether the cells' residuals are clearly too large, or clearly like their neighbours'.
  static bool shows_pattern(const Vector& residuals, double freedom) {
    const double count = static_cast<double>(residuals.size()) - freedom;
    if (count <= 1) return false;
    const double squares = residuals.squaredNorm();
    const Vector products = residuals.head(residuals.size() - 1).cwiseProduct(residuals.tail(residuals.size() - 1));
    return (squares > 1.4 * count && chi_square_tail(squares, count) < 1e-6) ||
           products.sum() > std::max(0.3 * squares, 4.5 * products.norm());
  }

  Indices grown_;  // the curves, last time; the rest is from before that
  double loss_ = 0;
  double freedom_ = 0;
  std::vector<double> lambdas_;
};

}  // namespace ridgeline::detail
