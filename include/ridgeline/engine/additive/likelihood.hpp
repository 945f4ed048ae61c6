#pragma once

#include <ridgeline/engine/additive/coupling.hpp>
#include <ridgeline/engine/additive/rows.hpp>
#include <ridgeline/engine/inference/information.hpp>

namespace ridgeline::detail {

/// The summed loss of some rows, as a function of the coefficients of a basis.
struct AdditiveLikelihood {
  using Block = AdditiveRows::Block;
  enum class Curvature { none, observed, expected };

  struct Sums {
    double loss;
    Vector gradient;
    Vector gram;        ///< as `add_gram` leaves it
    Matrix coupling{};  ///< the U of `AdditiveCoupling`
  };

  Family family;
  Vector targets;
  Vector weights;  ///< all positive
  Vector offsets;  ///< may be empty
  /// If the loss is coupled. Then only `sums` serves.
  std::shared_ptr<const CoupledLoss> coupled{};

  /// Null unless it is.
  [[nodiscard]] std::shared_ptr<const CoupledPoint> point_at(const AdditiveRows& rows, const Vector& coef) const {
    if (!coupled) return nullptr;
    const Vector scores = rows.times(coef);
    return coupled->at(offsets.size() > 0 ? Vector(scores + offsets) : scores);
  }

  [[nodiscard]] RowBlock of(Range rows) const {
    return RowBlock{0, targets.data(), weights.data(), offsets.size() > 0 ? offsets.data() : nullptr}.after(rows.first);
  }

  [[nodiscard]] Sums sums(const AdditiveRows& rows, const Vector& coef, Curvature curvature) const {
    const Index size = coef.size();
    const Index gram_size = curvature == Curvature::none ? 0 : rows.symmetric_size();
    const auto point = point_at(rows, coef);
    if (point && !std::isfinite(point->value)) return {infinity, {}, {}};
    const Vector all = rows.sum(1 + size + gram_size, [&](const Block& block, double* sum) {
      if (point) {
        block.add_gram(&point->diagonal[block.range().first], sum + 1 + size);
        return block.add_transposed(&point->gradient[block.range().first], sum + 1);
      }
      Matrix scores = block.times(coef);
      if (curvature != Curvature::none) {
        const Matrix h =
            curvature == Curvature::observed ? observed(block.range(), scores) : expected(block.range(), scores);
        block.add_gram(h.data(), sum + 1 + size);
      }
      sum[0] += family.function->differentiate(of(block.range()), scores);
      block.add_transposed(scores.data(), sum + 1);
    });
    Sums found{point ? point->value : all[0], all.segment(1, size), all.tail(gram_size)};
    if (point) found.coupling = AdditiveCoupling(rows, *point).subtract_from(found.gram);
    return found;
  }

  /// The sum of the squared residuals over their variances.
  [[nodiscard]] double pearson(const AdditiveRows& rows, const Vector& coef) const {
    return rows.sum(1, [&](const Block& block, double* sum) {
      Matrix slopes = block.times(coef);
      const Matrix information = expected(block.range(), slopes);
      family.function->differentiate(of(block.range()), slopes);
      for (Index i = 0; i < slopes.size(); ++i)
        *sum += information(i) > 0 ? slopes(i) / information(i) * slopes(i) : 0.0;
    })[0];
  }

  /// The gradients by the coefficients of log det H, and of the same for its block A of the levels, given their
  /// inverses. Only the rows' curvatures depend on the coefficients.
  [[nodiscard]] std::array<Vector, 2> determinant_gradients(const AdditiveRows& rows, const Vector& coef,
                                                            const Vector& inverse, const Vector& level_inverse) const {
    constexpr double step = 1e-5;  // of a score; it leaves the central difference 10 digits
    const Vector both = rows.sum(2 * coef.size(), [&](const Block& block, double* sum) {
      const Matrix scores = block.times(coef);
      const Vector change =
          (observed(block.range(), scores.array() + step) - observed(block.range(), scores.array() - step)) /
          (2 * step);
      block.add_transposed(Vector(change.cwiseProduct(block.quadratic_forms(inverse))).data(), sum);
      if (level_inverse.size() > 0)
        block.add_transposed(Vector(change.cwiseProduct(block.level_forms(level_inverse.data()))).data(),
                             sum + coef.size());
    });
    return {both.head(coef.size()), both.tail(coef.size())};
  }

  // The weighted curvatures at scores that lack their offsets.

  [[nodiscard]] Matrix observed(Range rows, Matrix scores) const {
    family.function->curve(of(rows), scores);
    return scores;
  }

  [[nodiscard]] Matrix expected(Range rows, Matrix scores) const {
    if (offsets.size() > 0) scores += offsets.segment(rows.first, rows.size);
    return expected_information(family, scores).matrix().cwiseProduct(weights.segment(rows.first, rows.size));
  }
};

}  // namespace ridgeline::detail
