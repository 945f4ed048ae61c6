#pragma once

#include <ridgeline/engine/additive/restricted_likelihood.hpp>

namespace ridgeline::detail {

/// The fit of an additive model in one basis. When a smooth gets more knots, a new stage begins.
class AdditiveStage {
 public:
  /// It starts with only an `intercept`. All that it refers to must outlive it.
  AdditiveStage(AdditiveBasis own, const MixedMatrix& X, const RowPairs& pairs, const AdditiveLikelihood& likelihood,
                const BorderedSystem& system, double intercept, double observations)
      : basis(std::move(own)),
        rows(basis, X, pairs),
        likelihood_(likelihood),
        intercept_(intercept),
        first_(likelihood.sums(rows, only_intercept(basis.size), AdditiveLikelihood::Curvature::observed)),
        parameters(rows, first_.gram, means()),
        fit(likelihood, rows, parameters, system, only_intercept(parameters.size()), std::exchange(first_, {})),
        restricted(likelihood, rows, parameters, fit,
                   observations - static_cast<double>(parameters.unpenalized().size())) {
    for (Index c = 0; c < parameters.curves(); ++c) {
      const Range all = parameters.of_curve(c);
      if (all.size > 1) restricted.blocks.push_back(bends_block({all.first + 1, all.size - 1}));
    }
    for (const AdditiveBasis::Factor& factor : basis.random_factors())
      restricted.blocks.push_back(levels_block(parameters.of_factor(factor)));
  }
  AdditiveStage(const AdditiveStage&) = delete;
  AdditiveStage& operator=(const AdditiveStage&) = delete;

  const AdditiveBasis basis;
  const AdditiveRows rows;

 private:
  const AdditiveLikelihood& likelihood_;
  double intercept_;
  AdditiveLikelihood::Sums first_;

 public:
  const AdditiveParameters parameters;
  PenalizedFit fit;
  RestrictedLikelihood restricted;

  /// Its place among the blocks. A curve through two values is a line, and has none.
  [[nodiscard]] std::optional<Index> block_of_curve(Index c) const {
    if (basis.curves[c].spline.count() == 2) return std::nullopt;
    return std::count_if(basis.curves.begin(), basis.curves.begin() + c,
                         [](const AdditiveBasis::Curve& curve) { return curve.spline.count() > 2; });
  }
  [[nodiscard]] Index block_of_random(Index r) const {
    return std::ssize(restricted.blocks) - std::ssize(basis.random_factors()) + r;
  }

  /// The column of X that an unpenalized parameter other than the intercept belongs to.
  [[nodiscard]] Index column_of_unpenalized(Index place) const {
    const Index plain = std::ssize(parameters.plain());
    return place < plain ? basis.column_of(parameters.plain()[place]) : basis.curves[place - plain].column;
  }

  void start_over() { fit.restart(only_intercept(parameters.size())); }

  /// For each curve, the residuals' sums over cells that are finer than its knots, in standard errors.
  [[nodiscard]] std::vector<Vector> residuals_by_cell() const {
    constexpr Index parts = 8;  // of each piece
    Indices firsts{0};
    for (const AdditiveBasis::Curve& curve : basis.curves)
      firsts.push_back(firsts.back() + parts * std::ssize(curve.spline.pieces()));
    const Vector coef = fit.coefficients();
    const auto point = likelihood_.point_at(rows, coef);
    const Vector sums = rows.sum(3 * firsts.back(), [&](const AdditiveRows::Block& block, double* sum) {
      const auto [first, size] = block.range();
      Matrix slopes = point ? Matrix(point->gradient.segment(first, size)) : block.times(coef);
      const Matrix variances = point ? Matrix(point->diagonal.segment(first, size))
                                     : restricted.dispersion() * likelihood_.expected(block.range(), slopes);
      if (!point) likelihood_.family.function->differentiate(likelihood_.of(block.range()), slopes);
      for (Index i = 0; i < slopes.size(); ++i) {
        for (Index c = 0; c < parameters.curves(); ++c) {
          double* cell = sum + 3 * (firsts[c] + rows.cell_of(c, block.range().first + i, parts));
          cell[0] += slopes(i);
          cell[1] += variances(i);
          cell[2] += slopes(i) * slopes(i);
        }
      }
    });
    // With its own sum of squares as a variance, a cell of one outlier counts for little.
    const auto by_cell = as_matrix(sums, 3);
    const Vector variances = by_cell.row(1).cwiseMax(by_cell.row(2));
    std::vector<Vector> residuals;
    for (Index c = 0; c < parameters.curves(); ++c) {
      Indices filled = positive_entries(variances.segment(firsts[c], firsts[c + 1] - firsts[c]));
      for (Index& cell : filled) cell += firsts[c];
      residuals.emplace_back(gather(by_cell.row(0), filled).cwiseQuotient(gather(variances, filled).cwiseSqrt()));
    }
    return residuals;
  }

 private:
  [[nodiscard]] Vector only_intercept(Index size) const { return intercept_ * Vector::Unit(size, 0); }

  [[nodiscard]] Vector means() const {
    const auto add = [&](const AdditiveRows::Block& block, double* sum) {
      block.add_transposed(&likelihood_.weights[block.range().first], sum);
    };
    return rows.sum(basis.size, add) / likelihood_.weights.sum();
  }

  /// It starts with a third of the bends in use.
  [[nodiscard]] PenaltyBlock bends_block(Range range) const {
    constexpr double widest = 1e10;  // of the information over lambda; there a penalty no longer matters
    const Vector information = fit.hessian().C.diagonal().segment(range.first, range.size);
    const double largest = std::max(information.maxCoeff(), std::numeric_limits<double>::min());
    const double typical = std::max(information[range.size / 3], 1e-60 * largest);
    return {range, largest, std::log1p(widest * largest / typical), std::log1p(largest / typical)};
  }

  [[nodiscard]] PenaltyBlock levels_block(Range range) const {
    constexpr double widest = 1e11;  // beyond it, eliminating the levels leaves too few digits of the intercept
    const Vector information = fit.hessian().A.segment(range.first - parameters.fixed(), range.size);
    return {range, information.sum() / static_cast<double>((information.array() > 0).count()), std::log(widest), 1};
  }
};

}  // namespace ridgeline::detail
